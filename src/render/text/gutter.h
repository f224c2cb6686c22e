/* Draws jump arrows beside a text listing, one line at a time from the top. */
#pragma once

#include "render/text/terminal.h"
#include "report/arrows.h"

enum { HA_GUTTER_LANES = 4 };

struct ha_gutter_line {
    char text[(HA_GUTTER_LANES + 1) * 4];
    size_t size, width;
};

struct ha_gutter {
    const struct ha_code *code;
    struct ha_arrows arrows;
    uint8_t open; /* the lanes that run on below the last line */
    /* Most lines only continue those, so the last such line is kept. */
    uint8_t passed;
    struct ha_gutter_line passing;
};

HA_CHECKED ha_error *ha_gutter_init(struct ha_gutter *gutter, const struct ha_code *code,
                                    const bool *hidden, struct ha_arena *arena);
/* The columns that each line of it takes. */
size_t ha_gutter_width(const struct ha_gutter *gutter);

/* For the line of a row's label, of its instruction, and for any other line. */
void ha_gutter_label(struct ha_gutter *gutter, struct ha_terminal *terminal, uint32_t row);
void ha_gutter_instruction(struct ha_gutter *gutter, struct ha_terminal *terminal, uint32_t row);
void ha_gutter_pass(struct ha_gutter *gutter, struct ha_terminal *terminal);
