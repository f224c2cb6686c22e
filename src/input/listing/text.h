/* Undoes what saving and pasting do to a text, so that no reader has to know of it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vec.h"

/* Lines that stand for more than their text. */
#define HA_FENCE_LINE "```"
#define HA_GAP_LINE "..."  /* something is left out here */
#define HA_BREAK_LINE "\f" /* another file starts here */

/*
 * Line N of the file is item N - 1, in UTF-8, without escapes, quote marks, a line number or white
 * space at its end. Indentation is kept, but may have been lost before. A line whose `data` is NULL
 * is not part of the text, and only keeps the others at their numbers.
 */
typedef HA_VEC(ha_str) ha_line_list;

struct ha_text {
    ha_line_list lines; /* none if the input is not text */
    struct ha_buffer converted;
    struct ha_arena arena;
};

#define HA_AUTO_TEXT HA_SCOPED(ha_text_deinit)

void ha_text_deinit(struct ha_text *text);
/* The lines may point into `contents`. `text` must be zero, and needs ha_text_deinit() anyway. */
HA_CHECKED ha_error *ha_text_read(ha_str contents, struct ha_text *text);
