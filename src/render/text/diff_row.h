/* The pieces of a diff's lines of text, which the unified and the side-by-side layout share. */
#pragma once

#include "model/diff.h"
#include "render/text/terminal.h"

enum { HA_COST_WIDTH = 9, HA_COMMENT_COLUMN = 40 /* counted from the mnemonic */ };

struct ha_row_view {
    const struct ha_diff *diff;
    const struct ha_pair_code *code;
    struct ha_terminal *terminal;
    const struct ha_source *source[HA_SIDES]; /* the last one shown */
};

void ha_row_view_sign(struct ha_row_view *view, char sign);
/* In a column of its own, unless the diff has no costs. */
void ha_row_view_cost(struct ha_row_view *view, double cost);
/* "L03:" */
void ha_row_view_label(struct ha_row_view *view, const struct ha_instruction *row);
/* With its address and bytes if they are asked for, its marks and its comment. */
void ha_row_view_instruction(struct ha_row_view *view, const struct ha_diff_row *row, int side);
/* Writes the scratch buffer, if it holds anything, as a comment. */
void ha_row_view_comment(struct ha_row_view *view, size_t column, enum ha_style style);
void ha_row_view_fold_text(struct ha_row_view *view, const struct ha_stretch *stretch);

/* The source of the row's instruction, unless that side has just shown it. `row` may be NULL. */
const struct ha_source *ha_row_view_fresh_source(struct ha_row_view *view,
                                                 const struct ha_diff_row *row, int side);
/* Its place, and of a listing's several lines of text the first. */
void ha_row_view_source(struct ha_row_view *view, const struct ha_source *source);

/* The two layouts. `sign_first` puts the sign before the costs. */
void ha_put_unified_rows(struct ha_row_view *view, bool sign_first);
void ha_put_split_rows(struct ha_row_view *view);
