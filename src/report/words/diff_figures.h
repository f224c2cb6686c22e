/* The figures of a diff, as its wording uses them. */
#pragma once

#include "model/diff.h"

struct ha_metric_words {
    const char *title; /* "Size" */
    const char *unit;  /* "byte" */
    const char *more, *less;
};

const struct ha_metric_words *ha_metric_words(const struct ha_diff *diff);

/* In the diff's unit: "412 ms", "1.2 G", "12.5%". Nothing for NAN. */
void ha_put_diff_cost(struct ha_buffer *out, const struct ha_diff *diff, double cost);
/* "412 ms → 655 ms", or the one that is known. */
void ha_put_diff_costs(struct ha_buffer *out, const struct ha_diff *diff, const double *costs);
/* Nothing for NAN. */
void ha_put_metric(struct ha_buffer *out, const struct ha_diff *diff, double value);
/* "71 → 76" */
void ha_put_metrics(struct ha_buffer *out, const struct ha_diff *diff, const double *values);
/* Writes the sign, and gives the size. */
double ha_put_sign(struct ha_buffer *out, double value);
/* "+7.0%" between `before` and `after`; nothing unless both values are above 0. */
void ha_put_growth(struct ha_buffer *out, const double *values, const char *before,
                   const char *after);
