/* Which rows of a listing are worth the reader's time. */
#pragma once

#include "model/report.h"

/* For each row, whether it lies in a long cold stretch; none does unless the report folds. */
HA_CHECKED bool *ha_fold_cold_rows(const struct ha_report *report,
                                   const struct ha_function *function, const struct ha_code *code,
                                   struct ha_arena *arena);

struct ha_row_span {
    uint32_t first, end;
};

/* The hottest run of shown rows, if it would come after the first screen; else none. */
struct ha_row_span ha_leading_rows(const struct ha_report *report, const struct ha_code *code,
                                   const bool *folded);
