/* Puts a run's scores and phases together, as its lines come. */
#pragma once

#include "harness/lines.h"
#include "model/subject.h"

struct ha_benchmark_entry {
    const char *name, *variant;
    bool has_score;
};

/* Zero is empty. Benchmarks are numbered by their entries. */
struct ha_timetable {
    HA_VEC(struct ha_benchmark_entry) entries;
    struct ha_map entry_of_key;
    HA_VEC(struct ha_score) scores;
    HA_VEC(struct ha_phase) phases;
    uint64_t mark;      /* when the last phase was told of; set it to the start of the run */
    uint32_t last;      /* the benchmark of that phase */
    size_t last_phases; /* how many phases there were before it */
    bool is_full;
    struct ha_arena arena;
};

void ha_timetable_deinit(struct ha_timetable *timetable);
HA_CHECKED ha_error *ha_timetable_enter(struct ha_timetable *timetable, ha_str name, ha_str variant,
                                        uint32_t *benchmark);
HA_CHECKED ha_error *ha_timetable_add_score(struct ha_timetable *timetable, uint32_t benchmark,
                                            double seconds);
/*
 * A phase that `line` ends. `span` is how long it was, in seconds; NAN if the line does not tell.
 */
HA_CHECKED ha_error *ha_timetable_add_phase(struct ha_timetable *timetable, uint32_t benchmark,
                                            bool is_measured, const struct ha_timed_line *line,
                                            double span);
/* Adds the benchmarks that have a score to the subject's first run, which began at `begin`. */
HA_CHECKED ha_error *ha_timetable_hand_over(const struct ha_timetable *timetable, uint64_t begin,
                                            ha_subject *subject);
