/* Jump arrows, laid out in a bounded number of lanes. */
#pragma once

#include "model/code.h"

/* All the jumps to one row, drawn as one line. */
struct ha_arrow {
    uint32_t target;      /* a row */
    uint32_t first, last; /* the rows that it spans, the target included */
    uint32_t lane;        /* 0 is next to the code */
};

enum { HA_MAX_LANES = 8 };

struct ha_arrows {
    struct ha_arrow *items;
    uint32_t count;
    uint32_t lane_count;
    uint32_t *to_row; /* for each row, the arrow that points at it, or HA_NONE */
};

/* Whether the jump on this row, which is not hidden, is part of the arrow. */
bool ha_arrow_leaves(const struct ha_code *code, const struct ha_arrow *arrow, uint32_t row);

/*
 * Loops and short jumps get a lane first; what does not fit has only its label. Jumps from or to a
 * row that is `hidden`, which may be NULL, are left out. Two arrows of a lane share no row.
 */
HA_CHECKED ha_error *ha_lay_out_arrows(const struct ha_code *code, const bool *hidden,
                                       unsigned lanes, struct ha_arena *arena,
                                       struct ha_arrows *arrows);
