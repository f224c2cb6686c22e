/* The wording of causes, counts and estimates. Nothing is escaped. */
#pragma once

#include "model/diff.h"

/* "same code, run 5.0× as often (52 M → 262 M iterations, 1.0 ns each)" */
void ha_put_cause(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_cause *cause);
/* "Why: ..." for each cause. Each line ends in a newline, here and below. */
void ha_put_causes(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair);
/* The lines or handlers whose cost moved most, in columns that spaces align; may be nothing. */
void ha_put_part_table(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair);
/* Both of those, for a medium that keeps spaces. */
void ha_put_why(struct ha_buffer *out, const struct ha_diff *diff, const struct ha_pair *pair);

/* ", 52.4 M iterations of 1.31 ns, modelled 4.1 cycles by dependency on znver3"; may be nothing. */
void ha_put_loop_counts(struct ha_buffer *out, const struct ha_loop *loop);
/* The same of two sides, either of which may be NULL. */
void ha_put_loops_counts(struct ha_buffer *out, const struct ha_loop *const loops[HA_SIDES]);
/* What counts, samples and the model say of a row, after "; " if `out` is longer than `start`. */
void ha_put_row_evidence(struct ha_buffer *out, size_t start, const struct ha_code *code,
                         uint32_t row);
/* The same of a diff's row, as it is drawn for one side, with what its callees cost. */
void ha_put_diff_row_evidence(struct ha_buffer *out, size_t start, const struct ha_diff *diff,
                              const struct ha_pair_code *code, const struct ha_diff_row *row,
                              int side);
