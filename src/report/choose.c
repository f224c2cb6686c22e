#include "report/choose.h"

#include "model/function.h"
#include "model/select.h"

#include <math.h>

/* Shown when a profile is so flat that no function reaches the default cut-off. */
enum { FLAT_PROFILE_FUNCTIONS = 5 };

struct candidate {
    const struct ha_function *function;
    uint64_t self, total;
    size_t position;
};

struct choice {
    const struct ha_report *report;
    struct ha_selection *selection;
    const ha_options *options;
    const ha_subject *subject;
    const char *job;
    bool ranked; /* the functions have weights to compare */
    HA_VEC(struct candidate) candidates;
};

static void choice_deinit(struct choice *choice)
{
    ha_vec_free(&choice->candidates);
}

static ha_error *add_candidate(struct choice *choice, const struct ha_function *function)
{
    struct candidate candidate = {function, .position = choice->candidates.count};
    uint32_t event = choice->report->event;
    if (choice->ranked) {
        uint64_t bound = ha_deferred_bound(choice->subject, function, event);
        candidate.self = bound ? bound : function->self[event].period;
        candidate.total = function->total ? function->total[event].period : candidate.self;
    }
    if (!function->symbol->filler || candidate.self || choice->options->all)
        NEED(ha_vec_push(&choice->candidates, candidate));
    return NULL;
}

static bool is_in_job(const struct choice *choice, const struct ha_function *function)
{
    return !choice->job || ha_compare_text(choice->job, function->symbol->job) == 0;
}

/* For a pattern that no sampled function matches: those of the sampled objects that never ran. */
static ha_error *add_unsampled(struct choice *choice, const char *pattern)
{
    size_t before = choice->candidates.count;
    HA_AUTO_ARENA struct ha_arena scratch = {0};
    ha_vec_each (image, &choice->subject->images) {
        ha_vec_each (symbol, &(*image)->symbols) {
            struct ha_function probe;
            const struct ha_function *function;
            ha_arena_reset(&scratch);
            NEED(ha_function_init(&probe, *image, symbol, &scratch));
            if (!ha_function_matches(&probe, pattern) || !is_in_job(choice, &probe))
                continue;
            TRY(ha_selection_function(choice->selection, *image, symbol, &function));
            TRY(add_candidate(choice, function));
        }
    }
    if (choice->candidates.count == before)
        return ha_fail_no_match(choice->subject, pattern);
    ha_warn(choice->report->warnings, "no function that matches '%s' has samples", pattern);
    return NULL;
}

static bool matches_a_candidate(const struct choice *choice, const char *pattern)
{
    ha_vec_each (candidate, &choice->candidates) {
        if (ha_function_matches(candidate->function, pattern))
            return true;
    }
    return false;
}

/* A pattern that matches nothing is an error only if no other one matches. */
static ha_error *gather(struct choice *choice)
{
    const ha_text_list *patterns = &choice->options->patterns;
    struct ha_name_choice names = {patterns};
    ha_note_exact_names(&names, choice->subject);
    ha_vec_each (function, &choice->subject->functions) {
        if (is_in_job(choice, *function) && ha_is_chosen(&names, *function))
            TRY(add_candidate(choice, *function));
    }
    ha_vec_each (pattern, patterns) {
        if (matches_a_candidate(choice, *pattern))
            continue;
        ha_error *error = add_unsampled(choice, *pattern);
        bool last_chance = !choice->candidates.count && pattern == &ha_vec_last(patterns);
        TRY(last_chance ? error : ha_warn_instead(choice->report->warnings, error));
    }
    return NULL;
}

static int hottest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->self != b->self)
        return HA_ORDER(b->self, a->self);
    return a->total != b->total ? HA_ORDER(b->total, a->total) : HA_ORDER(a->position, b->position);
}

/* A table also has room for callers, whose cost lies in their callees; listings do not. */
static bool is_hot_enough(const struct choice *choice, const struct candidate *candidate)
{
    const ha_options *options = choice->options;
    const struct ha_report *report = choice->report;
    if (!choice->ranked || options->all)
        return true;
    struct ha_cost cost = {.period = report->with_code ? candidate->self : candidate->total};
    if (options->has_min_percent || (!options->top && !options->patterns.count))
        return ha_share(choice->subject, report->event, cost) >= options->min_percent;
    return options->patterns.count || cost.period || candidate->function->has_calls;
}

/* Placeholders are shown among the hottest, but do not count towards `limit`. */
static ha_error *add_entries(struct choice *choice, size_t limit, bool any_heat)
{
    ha_vec_each (candidate, &choice->candidates) {
        if (!limit)
            break;
        if (any_heat ? !candidate->self : !is_hot_enough(choice, candidate))
            continue;
        TRY(ha_select(choice->selection, candidate->function, 0));
        limit -= !candidate->function->symbol->placeholder;
    }
    return NULL;
}

static ha_error *explain_empty_choice(struct choice *choice)
{
    ha_warn(choice->report->warnings, "no function has %g%% of the samples; %s",
            choice->options->min_percent,
            choice->options->has_min_percent ? "lower --min-percent"
                                             : "showing the hottest, and --top shows more");
    return choice->options->has_min_percent ? NULL
                                            : add_entries(choice, FLAT_PROFILE_FUNCTIONS, true);
}

ha_error *ha_choose_functions(const struct ha_report *report, struct ha_selection *selection)
{
    HA_SCOPED(choice_deinit)
    struct choice choice = {report, selection, report->options, report->subject};
    choice.ranked = report->event != HA_NONE &&
                    !isnan(ha_share(report->subject, report->event, (struct ha_cost){0}));
    if (choice.options->job)
        TRY(ha_find_job(choice.subject, choice.options->job, &choice.job));
    TRY(gather(&choice));
    if (choice.ranked)
        ha_vec_sort(&choice.candidates, hottest_first);
    TRY(add_entries(&choice, choice.options->top ? choice.options->top : SIZE_MAX, false));
    return !selection->entries.count && choice.candidates.count ? explain_empty_choice(&choice)
                                                                : NULL;
}
