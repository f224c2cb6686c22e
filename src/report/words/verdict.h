/* The wording of verdicts on time. Nothing is escaped; a text may be empty. */
#pragma once

#include "base/buffer.h"
#include "model/diff.h"

/* "new is 1.58× slower (1.51 to 1.66; 5 runs each)". The diff must have a lead. */
void ha_put_time_verdict(struct ha_buffer *out, const struct ha_diff *diff);
/* " (5 runs each)" */
void ha_put_runs_of(struct ha_buffer *out, const struct ha_comparison *figure);
/* "no change ± 2%" */
void ha_put_no_change(struct ha_buffer *out, const struct ha_comparison *figure);
/* For the table of benchmarks: "2.34× slower", "no change ± 2%", "only in new". */
void ha_put_benchmark_change(struct ha_buffer *out, const struct ha_benchmark *benchmark);
/* Its time per operation on that side, or nothing. */
void ha_put_benchmark_cost(struct ha_buffer *out, const struct ha_benchmark *benchmark, int side);

/* 1 if it got worse, -1 if better, else 0: for colour. */
static inline int ha_verdict_direction(enum ha_verdict verdict)
{
    return (verdict == HA_VERDICT_SLOWER) - (verdict == HA_VERDICT_FASTER);
}
