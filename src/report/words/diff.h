/* The wording that all formats of a diff share. Nothing is escaped; a text may be empty. */
#pragma once

#include "report/words/diff_figures.h"
#include "report/words/verdict.h"

/* The whole diff */

/* "new is 1.58× slower (1.51 to 1.66; 5 runs each)"; without costs, the change in the metric. */
void ha_put_verdict(struct ha_buffer *out, const struct ha_diff *diff);
/* Lines that follow the verdict, each ending in a newline: counts, totals and caveats. */
/* `strict` is what the reader's medium calls that option, here and below. */
void ha_put_diff_notes(struct ha_buffer *out, const struct ha_diff *diff, const char *strict);
/* Those of a lone benchmark, which then needs no table. */
bool ha_notes_have_scores(const struct ha_diff *diff);
/* "12 more functions differ; --min-percent 0 lists all" */
void ha_put_left_out(struct ha_buffer *out, const struct ha_diff *diff);

/* The cells of the table of pairs: Base, New, Change, Code and Function. */

/* The function's cost on that side; without costs, its metric. */
void ha_put_pair_value(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair, int side);
/* "Change"; without costs, the metric's title. */
const char *ha_change_heading(const struct ha_diff *diff);
/* "+243 ms ± 11", "no change", "+5 (+3.1%)" */
void ha_put_pair_change(struct ha_buffer *out, const struct ha_diff *diff,
                        const struct ha_pair *pair);
/* "+2 −1, +5 bytes", "equivalent", "same code, alignment 64 → 16" */
void ha_put_pair_code(struct ha_buffer *out, const struct ha_diff *diff,
                      const struct ha_pair *pair);
/* "checksum", or "old → new" where the sides' names differ. */
void ha_put_pair_name(struct ha_buffer *out, const struct ha_diff *diff,
                      const struct ha_pair *pair);
/* 1 if the pair got worse, -1 if better, else 0: for colour. */
int ha_pair_direction(const struct ha_diff *diff, const struct ha_pair *pair);

/* One pair's code */

/* What follows the name in its heading: " · 412 ms → 655 ms · 71 → 76 bytes" */
void ha_put_pair_facts(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair);
/* Lines under its heading, each ending in a newline: the renaming, loop with loop, caveats. */
void ha_put_pair_notes(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair, const struct ha_pair_code *code,
                       const char *strict);
/* Up to two such lines: "only base calls f ×2, g", "only new calls h". */
void ha_put_changed_calls(struct ha_buffer *out, const struct ha_pair_code *code);
/* For a folded stretch: "14 unchanged", "5 moved down", "12 removed, 40 added" */
void ha_put_stretch(struct ha_buffer *out, const struct ha_pair_code *code,
                    const struct ha_stretch *stretch);
/* Its sign in a unified diff on that side: ' ', '-', '+', '~', '>' or '?', as enum ha_sign has
 * them. */
char ha_row_sign(const struct ha_diff *diff, const struct ha_diff_row *row, int side);
