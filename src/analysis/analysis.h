/* From bare rows to a finished listing. */
#pragma once

#include "base/map.h"
#include "model/subject.h"

/* Bytes of a function, by offset. */
struct ha_data_range {
    uint32_t offset, size;
};

/* One function while it is analysed. */
struct ha_analysis {
    const struct ha_image *image;
    const struct ha_symbol *symbol;
    const struct ha_view *view;
    struct ha_arena *arena;
    struct ha_warnings *warnings;
    struct ha_code *code;
    bool with_data; /* also find how rows use their data */
    /*
     * Constants and tables that lie in the function's own bytes but were decoded as instructions.
     */
    HA_VEC(struct ha_data_range) misread;
    bool loads_distances, has_thread_locals;
    struct ha_map jump_tables; /* by address: whether an entry leads out of the function */
};

void ha_analysis_deinit(struct ha_analysis *analysis);

/* Finds targets, references, labels, blocks and loops. */
HA_CHECKED ha_error *ha_analyse(struct ha_analysis *analysis);

/* The symbol's regions with `misread` cut out as data, for decoding and analysing it again. */
HA_CHECKED ha_error *ha_regions_without_misread(struct ha_analysis *analysis,
                                                struct ha_region **regions, uint32_t *count);

/* Gives each row the source that the view knows. Of sampled code, only sampled rows give warnings.
 */
HA_CHECKED ha_error *ha_add_source(struct ha_analysis *analysis);
/* Leaves the rows their files and lines. */
HA_CHECKED ha_error *ha_remove_source_text(struct ha_analysis *analysis);

/* Puts the function's hits and arcs beside the rows, and adds up blocks, loops and source lines. */
HA_CHECKED ha_error *ha_add_costs(struct ha_code *code, const struct ha_function *function,
                                  uint32_t event_count, struct ha_arena *arena);
/* The sums of blocks and loops, made again after rows were added. */
HA_CHECKED ha_error *ha_add_up_structure(struct ha_code *code, struct ha_arena *arena);
/* The sums of source lines. */
HA_CHECKED ha_error *ha_add_up_lines(struct ha_code *code, struct ha_arena *arena);
/* Puts exact counts, or else what counters sampled, beside the rows. Needs costs. */
HA_CHECKED ha_error *ha_add_counts(struct ha_code *code, const struct ha_function *function,
                                   const ha_subject *subject, struct ha_arena *arena);
/* Gives the loops their iterations and the time for each, if the rows have executions. */
void ha_count_iterations(struct ha_code *code, const ha_subject *subject);
/*
 * Puts a callee's rows, with `share` of their costs and counts, after the call of it in `code`, as
 * if it were inlined; or else at the end. Blocks, loops and their sums are made again.
 */
HA_CHECKED ha_error *ha_splice_callee(struct ha_code *code, const struct ha_code *callee,
                                      const char *name, double share, struct ha_arena *arena);
/* The hottest row that calls or jumps to the function of this name, or HA_NONE. */
uint32_t ha_find_call(const struct ha_code *code, const char *name);
/* A timer's sample lands after the costly instruction. This marks that instruction. */
void ha_mark_waits(struct ha_code *code, const ha_subject *subject);
bool ha_is_load(const struct ha_code *code, const struct ha_instruction *row);
