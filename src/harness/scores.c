#include "harness/scores.h"

#include "base/limits.h"
#include "harness/figures.h"
#include "harness/pattern.h"
#include "harness/timetable.h"

#include <math.h>

enum { MOST_RULES = HA_COUNT(ha_any_harness.rules) };

/* One harness, while lines are tried on it. */
struct follower {
    const struct ha_harness *harness;
    struct ha_regex *patterns[MOST_RULES];
    struct ha_buffer notes[HA_SCORE_FIELDS];
};

struct reading {
    HA_VEC(struct follower) followers;
    bool is_users; /* the one pattern is the user's */
    struct ha_timetable timetable;
    struct ha_warnings *warnings;
    const char *scorer;
};

static void reading_deinit(struct reading *reading)
{
    ha_vec_each (follower, &reading->followers) {
        for (size_t i = 0; i < MOST_RULES; i++)
            ha_regex_destroy(follower->patterns[i]);
        for (size_t i = 0; i < HA_SCORE_FIELDS; i++)
            ha_buffer_deinit(&follower->notes[i]);
    }
    ha_vec_free(&reading->followers);
    ha_timetable_deinit(&reading->timetable);
}

static ha_error *follow(struct reading *reading, const struct ha_harness *harness)
{
    NEED(ha_vec_push(&reading->followers, (struct follower){harness}));
    for (size_t i = 0; i < MOST_RULES && harness->rules[i].pattern; i++)
        TRY(ha_regex_create(harness->rules[i].pattern,
                            &ha_vec_last(&reading->followers).patterns[i]));
    return NULL;
}

static ha_error *take_notes(struct follower *follower, const ha_str *fields)
{
    if (fields[HA_SCORE_NAME].size)
        follower->notes[HA_SCORE_DETAIL].size = 0;
    if (fields[HA_SCORE_UNIT].size)
        follower->notes[HA_SCORE_PER].size = 0;
    for (size_t i = 0; i < HA_SCORE_FIELDS; i++) {
        if (!fields[i].size)
            continue;
        follower->notes[i].size = 0;
        ha_put_str(&follower->notes[i], fields[i]);
        NEED(!follower->notes[i].failed);
    }
    return NULL;
}

/* HA_NONE for a line of a harness that names its benchmarks, before it has named one. */
static ha_error *find_benchmark(struct reading *reading, const struct ha_harness *harness,
                                const ha_str *fields, uint32_t *benchmark)
{
    ha_str name =
        harness->find_name ? harness->find_name(fields[HA_SCORE_NAME]) : fields[HA_SCORE_NAME];
    *benchmark = HA_NONE;
    if (!name.size && !harness->find_name)
        return NULL;
    HA_AUTO_FREE struct ha_buffer whole = {0};
    ha_put_str(&whole, name.size ? name : ha_str_of("benchmark"));
    if (fields[HA_SCORE_DETAIL].size)
        ha_putf(&whole, " %.*s", HA_STR_ARGS(fields[HA_SCORE_DETAIL]));
    NEED(!whole.failed);
    return ha_timetable_enter(&reading->timetable, ha_buffer_str(&whole), fields[HA_SCORE_VARIANT],
                              benchmark);
}

static ha_error *tell(struct reading *reading, const struct ha_harness *harness,
                      enum ha_line_kind kind, const struct ha_timed_line *line, ha_str *fields)
{
    struct ha_timetable *timetable = &reading->timetable;
    double seconds = ha_seconds_of_fields(fields, harness->has_decimal_commas);
    bool has_score = kind == HA_LINE_RESULT || kind >= HA_LINE_SCORE;
    if (has_score && !(seconds >= 0 && seconds <= HA_MAX_SCORE_SECONDS))
        return NULL;
    uint32_t benchmark;
    TRY(find_benchmark(reading, harness, fields, &benchmark));
    if (benchmark == HA_NONE ||
        (kind == HA_LINE_SUMMARY && timetable->entries.items[benchmark].has_score))
        return NULL;
    if (has_score) {
        TRY(ha_timetable_add_score(timetable, benchmark, seconds));
        reading->scorer = harness->name;
    }
    double span = seconds * ha_take_figure(&fields[HA_SCORE_COUNT], false);
    return kind == HA_LINE_RESULT
               ? NULL
               : ha_timetable_add_phase(timetable, benchmark, kind != HA_LINE_WARM_UP, line, span);
}

static ha_error *apply(struct reading *reading, struct follower *follower, enum ha_line_kind kind,
                       const struct ha_timed_line *line, ha_str *fields)
{
    if (kind == HA_LINE_IGNORED)
        follower->notes[HA_SCORE_NAME].size = 0;
    if (kind == HA_LINE_NOTE || kind == HA_LINE_MEASURED)
        TRY(take_notes(follower, kind == HA_LINE_NOTE
                                     ? fields
                                     : (ha_str[HA_SCORE_FIELDS]){fields[HA_SCORE_NAME]}));
    if (kind == HA_LINE_NOTE || kind == HA_LINE_IGNORED)
        return NULL;
    for (size_t i = 0; i < HA_SCORE_FIELDS; i++)
        fields[i] = fields[i].size ? fields[i] : ha_buffer_str(&follower->notes[i]);
    return tell(reading, follower->harness, kind, line, fields);
}

static bool match_users(struct reading *reading, struct ha_regex *pattern, ha_str text,
                        ha_str *fields)
{
    if (!ha_pattern_match_freely(pattern, text, fields))
        return false;
    if (!fields[HA_SCORE_UNIT].size && !fields[HA_SCORE_PER].size) {
        ha_warn(reading->warnings, "--score matches a figure without a unit, which is taken for "
                                   "seconds; if more is better, match it with (?<rate>...)");
        fields[HA_SCORE_UNIT] = ha_str_of("s");
    }
    return true;
}

static ha_error *read_line(void *context, const struct ha_timed_line *line)
{
    struct reading *reading = context;
    ha_vec_each (follower, &reading->followers) {
        for (size_t i = 0; i < MOST_RULES && follower->patterns[i]; i++) {
            ha_str fields[HA_SCORE_FIELDS];
            if (reading->is_users ? match_users(reading, follower->patterns[i], line->text, fields)
                                  : ha_pattern_match(follower->patterns[i], line->text, fields)) {
                TRY(apply(reading, follower, follower->harness->rules[i].kind, line, fields));
                break;
            }
        }
    }
    return NULL;
}

/* Tries `count` harnesses, or all up to the one without a name. */
static ha_error *read_with(const struct ha_harness *harnesses, size_t count, bool is_users,
                           const struct ha_transcript *transcript, uint64_t begin,
                           ha_subject *subject, const char **scorer)
{
    HA_SCOPED(reading_deinit)
    struct reading reading = {
        .is_users = is_users, .timetable.mark = begin, .warnings = &subject->warnings};
    for (size_t i = 0; i < count && harnesses[i].name; i++)
        TRY(follow(&reading, &harnesses[i]));
    TRY(ha_visit_lines(transcript, read_line, &reading));
    *scorer = reading.scorer;
    return ha_timetable_hand_over(&reading.timetable, begin, subject);
}

ha_error *ha_read_scores(const struct ha_transcript *transcript, const char *pattern,
                         uint64_t begin, ha_subject *subject, const char **harness)
{
    const struct ha_harness users = {
        "a harness that --score reads", {{HA_LINE_SCORE, pattern}}, .find_name = ha_str_trim};
    *harness = NULL;
    if (pattern) {
        TRY(read_with(&users, 1, true, transcript, begin, subject, harness));
        if (!*harness)
            ha_warn(&subject->warnings, "--score matches no line of what %s printed",
                    subject->name);
        *harness = users.name;
    } else if (transcript->pieces.count) {
        TRY(read_with(ha_harnesses, SIZE_MAX, false, transcript, begin, subject, harness));
        if (!*harness)
            TRY(read_with(&ha_any_harness, 1, false, transcript, begin, subject, harness));
    }
    if (subject->scores.count && transcript->dropped)
        ha_warn(&subject->warnings, "%s printed so much that only its last scores were read",
                subject->name);
    return NULL;
}
