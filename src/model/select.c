#include "model/select.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/brackets.h"

enum { SUGGESTIONS = 3, COMPARED_CHARACTERS = 200, LONGEST_STRIPPED = 1024 };

bool ha_text_matches(const char *text, const char *pattern)
{
    return strcasestr(text, pattern) ||
           (strpbrk(pattern, "*?[") && fnmatch(pattern, text, FNM_CASEFOLD) == 0);
}

/* "Map<K, V>::get" and "List`1[int]::Add" without their arguments. False if there are none. */
static bool strip_generic_arguments(ha_str name, char bare[LONGEST_STRIPPED + 1])
{
    size_t size = 0;
    ha_each_part (part, name, "<[") {
        bool is_tier = part.bracket == '[' && (!part.start || name.data[part.start - 1] == ' ');
        ha_str text = part.bracket && !is_tier ? (ha_str){0} : part.text;
        for (size_t i = 0; i < text.size && size < LONGEST_STRIPPED; i++) {
            if (text.data[i] == '`' && i + 1 < text.size && ha_is_digit(text.data[i + 1]))
                i++;
            else
                bare[size++] = text.data[i];
        }
    }
    bare[size] = '\0';
    return size != name.size;
}

static bool title_matches(const char *title, const char *pattern)
{
    char bare[LONGEST_STRIPPED + 1];
    return ha_text_matches(title, pattern) ||
           (strip_generic_arguments(ha_str_of(title), bare) && ha_text_matches(bare, pattern));
}

/* A table that had to fit a terminal prints "start…end". */
static bool shortened_matches(const char *title, const char *pattern)
{
    const char *dots = strstr(pattern, "…") ? "…" : "...";
    const char *gap = strstr(pattern, dots);
    return gap && strncasecmp(title, pattern, (size_t)(gap - pattern)) == 0 &&
           strcasestr(title + (gap - pattern), gap + strlen(dots));
}

bool ha_function_matches(const struct ha_function *function, const char *pattern)
{
    const struct ha_symbol *symbol = function->symbol;
    if (title_matches(function->title, pattern) || shortened_matches(function->title, pattern) ||
        (symbol->tier && ha_text_matches(function->name, pattern)) ||
        (symbol->signature && ha_text_matches(symbol->signature, pattern)))
        return true;
    if (symbol->name != function->name && strcasecmp(symbol->name, pattern) == 0)
        return true;
    for (const char *const *alias = symbol->aliases; alias && *alias; alias++) {
        if (ha_text_matches(*alias, pattern))
            return true;
    }
    return false;
}

bool ha_function_is_named(const struct ha_function *function, const char *name)
{
    const struct ha_symbol *symbol = function->symbol;
    for (const char *const *alias = symbol->aliases; alias && *alias; alias++) {
        if (strcmp(*alias, name) == 0)
            return true;
    }
    ha_str own = ha_str_of(function->name);
    return strcmp(function->title, name) == 0 || strcmp(symbol->name, name) == 0 ||
           (ha_str_skip(&own, name) && (!own.size || own.data[0] == '('));
}

/* A compiler's copy, such as "sum.constprop.0", is that function too. */
static bool is_or_copies(const struct ha_function *function, const char *name)
{
    ha_str rest = ha_str_of(function->name);
    return ha_function_is_named(function, name) ||
           (function->image->kind == HA_IMAGE_ELF && ha_str_skip(&rest, name) &&
            ha_str_starts(rest, ".") && ha_is_digit(rest.data[rest.size - 1]) &&
            ha_str_find_last(rest, ".") > 0);
}

void ha_note_exact_names(struct ha_name_choice *choice, const ha_subject *subject)
{
    for (size_t i = 0; i < HA_MIN(choice->patterns->count, 64); i++) {
        ha_vec_each (function, &subject->functions)
            choice->exact |= (uint64_t)is_or_copies(*function, choice->patterns->items[i]) << i;
    }
}

bool ha_is_chosen(const struct ha_name_choice *choice, const struct ha_function *function)
{
    for (size_t i = 0; i < choice->patterns->count; i++) {
        bool is_exact = i < 64 && choice->exact >> i & 1;
        if ((is_exact ? is_or_copies : ha_function_matches)(function, choice->patterns->items[i]))
            return true;
    }
    return !choice->patterns->count;
}

/* The fewest edits that make `pattern` a part of `name`. */
static size_t edits_to_match(ha_str pattern, ha_str name)
{
    size_t column[COMPARED_CHARACTERS + 1], best = pattern.size;
    for (size_t i = 0; i <= pattern.size; i++)
        column[i] = i;
    for (size_t j = 0; j < name.size; j++) {
        for (size_t i = 1, diagonal = 0; i <= pattern.size; i++) {
            size_t replaced = diagonal + (ha_lower(pattern.data[i - 1]) != ha_lower(name.data[j]));
            diagonal = column[i];
            column[i] = HA_MIN(replaced, HA_MIN(column[i], column[i - 1]) + 1);
        }
        best = HA_MIN(best, column[pattern.size]);
    }
    return best;
}

struct suggestion {
    const char *name;
    size_t score; /* lower is nearer */
};

static void consider(struct suggestion best[SUGGESTIONS], struct suggestion candidate)
{
    for (size_t i = 0; i < SUGGESTIONS && candidate.name; i++) {
        if (best[i].name && strcmp(best[i].name, candidate.name) == 0)
            return;
        if (!best[i].name || candidate.score < best[i].score) {
            struct suggestion displaced = best[i];
            best[i] = candidate;
            candidate = displaced;
        }
    }
}

/* Of the files whose functions are not known, the one with the most samples; or NULL. */
static const struct ha_function *hottest_missing(const ha_subject *subject)
{
    const struct ha_function *hottest = NULL;
    ha_vec_each (function, &subject->functions) {
        const struct ha_image *image = (*function)->image;
        if (image->kind == HA_IMAGE_MISSING && (*function)->symbol->placeholder && image->path &&
            strchr(image->path, '/') && (*function)->symbol->problem && (*function)->self &&
            (!hottest || (*function)->self->samples > hottest->self->samples))
            hottest = *function;
    }
    return hottest;
}

ha_error *ha_fail_no_match(const ha_subject *subject, const char *pattern)
{
    const struct ha_function *missing = hottest_missing(subject);
    ha_str wanted = ha_str_slice(ha_str_of(pattern), 0, COMPARED_CHARACTERS);
    struct suggestion best[SUGGESTIONS] = {0};
    ha_vec_each (function, &subject->functions) {
        ha_str name = ha_str_slice(ha_str_of((*function)->name), 0, COMPARED_CHARACTERS);
        size_t edits = edits_to_match(wanted, name);
        if (edits <= wanted.size / 2 && !(*function)->symbol->placeholder)
            consider(best, (struct suggestion){(*function)->name,
                                               edits * (COMPARED_CHARACTERS + 1) + name.size});
    }
    HA_AUTO_FREE struct ha_buffer advice = {0};
    for (size_t i = 0; i < SUGGESTIONS && best[i].name; i++)
        ha_putf(&advice, "%s'%s'", i ? ", " : "did you mean ", best[i].name);
    if (missing)
        return ha_fail(
            "cannot look for '%s' in all of %s, since the functions of %s are not known: "
            "%s%s%s%s",
            pattern, subject->name, missing->image->name, missing->symbol->problem,
            advice.size ? "; or " : "", ha_buffer_text(&advice), advice.size ? "?" : "");
    ha_put(&advice, advice.size ? "?" : "`hotasm top --all` lists the names");
    return ha_fail("no function in %s matches '%s'; %s", subject->name, pattern,
                   ha_buffer_text(&advice));
}

static ha_str without_modifiers(ha_str name)
{
    size_t end = name.size;
    while (end && strchr("ukhIGHpPSDWe", name.data[end - 1]))
        end--;
    return end > 1 && name.data[end - 1] == ':' ? ha_str_slice(name, 0, end - 1) : name;
}

ha_str ha_event_bare_name(const char *name)
{
    ha_str rest = ha_str_of(name), outside = ha_str_cut(&rest, '/');
    ha_str inside = ha_str_cut(&rest, '/'), first = ha_str_cut(&inside, ',');
    return without_modifiers(first.size && !ha_str_has(first, "=") ? first : outside);
}

/* What follows the name of a core's PMU in "cpu_core/cycles/P"; else nothing. */
static ha_str after_core_pmu(const char *name)
{
    ha_str rest = ha_str_of(name), pmu = ha_str_cut(&rest, '/');
    bool is_core =
        ha_str_starts(pmu, "cpu_") || ha_str_starts(pmu, "armv") || ha_str_starts(pmu, "apple_");
    return is_core ? rest : (ha_str){0};
}

ha_error *ha_unify_core_events(struct ha_event *events, size_t count, struct ha_arena *arena)
{
    for (size_t i = 0; i < count; i++) {
        ha_str shared = after_core_pmu(events[i].name), modifiers = shared;
        ha_str terms = ha_str_cut(&modifiers, '/');
        const char *name = NULL;
        for (size_t other = i + 1; shared.size && other < count; other++) {
            if (!ha_str_same(after_core_pmu(events[other].name), shared))
                continue;
            NEED(name = ha_arena_printf(arena, "%.*s%s%.*s", HA_STR_ARGS(terms),
                                        modifiers.size ? ":" : "", HA_STR_ARGS(modifiers)));
            events[i].name = events[other].name = name;
        }
    }
    return NULL;
}

static ha_error *fail_no_event(const ha_subject *subject, const char *name)
{
    HA_AUTO_FREE struct ha_buffer known = {0};
    ha_vec_each (event, &subject->events)
        ha_putf(&known, "%s%s", known.size ? ", " : "", event->name);
    return ha_fail("%s has no event '%s'; it has %s", subject->name, name,
                   known.size ? ha_buffer_text(&known) : "no samples at all");
}

ha_error *ha_find_event(const ha_subject *subject, const char *name, uint32_t *event)
{
    const struct ha_event *events = subject->events.items;
    *event = HA_NONE;
    for (uint32_t i = 0; i < subject->events.count; i++) {
        if (name ? strcmp(events[i].name, name) == 0
                 : events[i].total.samples || !ha_event_has_counts(&events[i])) {
            *event = i;
            return NULL;
        }
        if (name && ha_str_same(ha_event_bare_name(events[i].name), ha_event_bare_name(name)) &&
            (*event == HA_NONE || events[i].total.samples > events[*event].total.samples))
            *event = i;
    }
    return name && *event == HA_NONE ? fail_no_event(subject, name) : NULL;
}

static ha_error *list_jobs(const ha_subject *subject, ha_text_list *jobs)
{
    HA_AUTO_FREE struct ha_text_map seen = {0};
    ha_vec_each (function, &subject->functions) {
        const char *job = (*function)->symbol->job;
        uint32_t *number = job ? ha_text_map_place(&seen, ha_str_of(job)) : NULL;
        NEED(!job || number);
        if (job && *number == HA_NONE) {
            *number = (uint32_t)jobs->count;
            NEED(ha_vec_push(jobs, job));
        }
    }
    return NULL;
}

/* How many jobs `choice` could mean; `job` is one of them. */
static size_t match_jobs(const ha_text_list *jobs, const char *choice, const char **job)
{
    ha_str digits = ha_str_of(choice);
    uint64_t number;
    if (ha_str_number(&digits, 10, &number) && !digits.size && number - 1 < jobs->count) {
        *job = jobs->items[number - 1];
        return 1;
    }
    size_t matches = 0;
    ha_vec_each (candidate, jobs) {
        if (strcasestr(*candidate, choice)) {
            *job = *candidate;
            matches++;
        }
        if (strcmp(*candidate, choice) == 0)
            return 1;
    }
    return matches;
}

ha_error *ha_find_job(const ha_subject *subject, const char *choice, const char **job)
{
    HA_AUTO_FREE ha_text_list jobs = {0};
    TRY(list_jobs(subject, &jobs));
    size_t matches = match_jobs(&jobs, choice, job);
    if (matches == 1)
        return NULL;
    HA_AUTO_FREE struct ha_buffer known = {0};
    for (size_t i = 0; i < jobs.count; i++)
        ha_putf(&known, "%s%zu '%s'", i ? ", " : "", i + 1, jobs.items[i]);
    return ha_fail("%s has %s job like '%s'; it has %s", subject->name,
                   matches ? "more than one" : "no", choice,
                   jobs.count ? ha_buffer_text(&known) : "no jobs");
}
