#include "harness/timetable.h"

#include "base/limits.h"

#include <math.h>

/* In nanoseconds: lines that are closer than this were printed together. */
enum { AT_ONCE = 2000000 };

void ha_timetable_deinit(struct ha_timetable *timetable)
{
    ha_vec_free(&timetable->entries);
    ha_map_deinit(&timetable->entry_of_key);
    ha_vec_free(&timetable->scores);
    ha_vec_free(&timetable->phases);
    ha_arena_deinit(&timetable->arena);
}

ha_error *ha_timetable_enter(struct ha_timetable *timetable, ha_str name, ha_str variant,
                             uint32_t *benchmark)
{
    uint32_t *place =
        ha_map_place(&timetable->entry_of_key, ha_hash_str(name), ha_hash_str(variant));
    NEED(place);
    if (*place == HA_NONE) {
        struct ha_benchmark_entry entry = {ha_arena_str(&timetable->arena, name),
                                           ha_arena_str(&timetable->arena, variant)};
        NEED(entry.name && entry.variant && ha_vec_push(&timetable->entries, entry));
        *place = (uint32_t)timetable->entries.count - 1;
    }
    *benchmark = *place;
    return NULL;
}

ha_error *ha_timetable_add_score(struct ha_timetable *timetable, uint32_t benchmark, double seconds)
{
    if (timetable->scores.count == HA_MAX_PHASES) {
        timetable->is_full = true;
        return NULL;
    }
    timetable->entries.items[benchmark].has_score = true;
    NEED(ha_vec_push(&timetable->scores, (struct ha_score){0, benchmark, seconds}));
    return NULL;
}

static ha_error *add(struct ha_timetable *timetable, struct ha_phase phase)
{
    timetable->is_full |= timetable->phases.count == HA_MAX_PHASES;
    NEED(phase.begin >= phase.end || timetable->is_full || ha_vec_push(&timetable->phases, phase));
    return NULL;
}

ha_error *ha_timetable_add_phase(struct ha_timetable *timetable, uint32_t benchmark,
                                 bool is_measured, const struct ha_timed_line *line, double span)
{
    uint64_t from = timetable->mark, end = HA_MAX(line->end, from), begin = from;
    timetable->mark = end;
    /*
     * A line that comes with the one before it was held back. If the two are of different
     * benchmarks, nothing tells when either ran.
     */
    if (end - from < AT_ONCE && !(span * 1e9 <= (double)(end - from))) {
        if (benchmark != timetable->last)
            timetable->phases.count = timetable->last_phases;
        return NULL;
    }
    timetable->last = benchmark;
    timetable->last_phases = timetable->phases.count;
    /* Some harnesses print the start of the line before they begin. */
    if (line->begin > from && end - line->begin >= AT_ONCE)
        begin = line->begin;
    if (span * 1e9 < (double)(end - begin))
        begin = end - (uint64_t)(span * 1e9);
    if (!is_measured)
        begin = end;
    TRY(add(timetable, (struct ha_phase){0, benchmark, false, from, begin}));
    return add(timetable, (struct ha_phase){0, benchmark, true, begin, end});
}

/* Sets the subject's number for each entry, or HA_NONE for one without a score. */
static ha_error *add_benchmarks(const struct ha_timetable *timetable, ha_subject *subject,
                                uint32_t *numbers)
{
    HA_AUTO_FREE struct ha_text_map namesakes = {0};
    ha_vec_each (entry, &timetable->entries) {
        uint32_t *count = ha_text_map_place(&namesakes, ha_str_of(entry->name));
        NEED(count);
        *count = (*count == HA_NONE ? 0 : *count) + entry->has_score;
    }
    ha_vec_each (entry, &timetable->entries) {
        HA_AUTO_FREE struct ha_buffer name = {0};
        ha_put(&name, entry->name);
        if (ha_text_map_get(&namesakes, ha_str_of(entry->name)) > 1)
            ha_putf(&name, " (%s)", entry->variant);
        const char *text = ha_buffer_text(&name);
        NEED(!name.failed);
        *numbers = HA_NONE;
        if (entry->has_score)
            TRY(ha_subject_add_benchmark(subject, text, numbers));
        numbers++;
    }
    return NULL;
}

ha_error *ha_timetable_hand_over(const struct ha_timetable *timetable, uint64_t begin,
                                 ha_subject *subject)
{
    HA_AUTO_FREE uint32_t *numbers = calloc(timetable->entries.count + 1, sizeof *numbers);
    NEED(numbers);
    TRY(add_benchmarks(timetable, subject, numbers));
    ha_vec_each (score, &timetable->scores)
        NEED(ha_vec_push(&subject->scores,
                         (struct ha_score){0, numbers[score->benchmark], score->seconds}));
    ha_vec_each (phase, &timetable->phases) {
        struct ha_phase own = {0, numbers[phase->benchmark], phase->is_measured,
                               phase->begin - begin, phase->end - begin};
        NEED(own.benchmark == HA_NONE || ha_vec_push(&subject->phases, own));
    }
    if (timetable->is_full)
        ha_warn(&subject->warnings, "the scores past the limit of %u are left out", HA_MAX_PHASES);
    return NULL;
}
