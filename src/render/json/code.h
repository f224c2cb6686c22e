/* The JSON of events, functions and instructions, which reports and diffs share. */
#pragma once

#include "model/report.h"
#include "render/json/writer.h"

/* Of the report, these use only `subject`, `shown` and the options' `basis`. */

/* An array of the subject's events. */
void ha_json_events(struct ha_buffer *out, const char *key, const ha_subject *subject);
/* The members of a function, without braces or instructions. */
void ha_json_function_members(struct ha_buffer *out, const ha_subject *subject,
                              const struct ha_function *function);

struct ha_json_listing {
    const struct ha_report *report;
    const struct ha_function *function;
    const struct ha_code *code;
    struct ha_buffer *scratch;
};

/* The members of an instruction, without braces. */
void ha_json_instruction_members(struct ha_buffer *out, const struct ha_json_listing *listing,
                                 uint32_t row);
/* The "samples", "period" and "percent" of a row or a loop, as far as they are known. */
void ha_json_cost_members(struct ha_buffer *out, const struct ha_json_listing *listing,
                          const struct ha_cost *cost);
/* Its iterations, the time of each, and its estimate, as far as those are known. */
void ha_json_loop_counts(struct ha_buffer *out, const struct ha_code *code,
                         const struct ha_loop *loop);
