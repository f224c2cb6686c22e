/* The phrases of a report that read the same in every format. None of it is escaped. */
#pragma once

#include "model/report.h"

/* Whether an event has anything to show. */
bool ha_event_is_shown(const struct ha_event *event);
/* "cpu-clock · 4999 Hz · 10,012 samples · 2.00 s · x86-64"; without events, "14 functions". */
void ha_put_report_summary(struct ha_buffer *out, const struct ha_report *report);
/* A line for each event that the summary does not tell of, ending in a newline. */
void ha_put_other_events(struct ha_buffer *out, const struct ha_report *report);
/* What follows a function's title: " · 61.2% · 1.22 s · 71 bytes". */
void ha_put_function_summary(struct ha_buffer *out, const struct ha_report *report,
                             const struct ha_function *function);
/* "loop, 97.1%, 1.18 s" */
void ha_put_loop_summary(struct ha_buffer *out, const struct ha_report *report,
                         const struct ha_function *function, const struct ha_loop *loop);
/*
 * "sum.c:12 (inlined add, 31.0%)", with the line's total. The row must have a source. With
 * `is_own`, the function's own line instead, whose total has all that was inlined into it.
 */
void ha_put_source_summary(struct ha_buffer *out, const struct ha_report *report,
                           const struct ha_function *function, const struct ha_code *code,
                           uint32_t row, bool is_own);
/* The row's comment, and for a call what it was seen to reach and what that cost. */
void ha_put_row_remarks(struct ha_buffer *out, const struct ha_report *report,
                        const struct ha_code *code, uint32_t row);
/* "3 early tiers of code that was compiled again: 9.1%; ...", or nothing. */
void ha_put_warm_up(struct ha_buffer *out, const struct ha_report *report);
/* "14 more functions: 3.1%", or nothing if the report leaves none out. */
void ha_put_remainder(struct ha_buffer *out, const struct ha_report *report);
