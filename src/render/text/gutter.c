#include "render/text/gutter.h"

enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8 };

ha_error *ha_gutter_init(struct ha_gutter *gutter, const struct ha_code *code, const bool *hidden,
                         struct ha_arena *arena)
{
    *gutter = (struct ha_gutter){.code = code};
    return ha_lay_out_arrows(code, hidden, HA_GUTTER_LANES, arena, &gutter->arrows);
}

size_t ha_gutter_width(const struct ha_gutter *gutter)
{
    return gutter->arrows.lane_count ? gutter->arrows.lane_count + 2 : 0;
}

static const char *piece(unsigned directions, bool ascii)
{
    static const char pieces[][2][4] = {
        [0] = {" ", " "},
        [UP | DOWN] = {"│", "|"},
        [LEFT | RIGHT] = {"─", "-"},
        [DOWN | RIGHT] = {"┌", ","},
        [UP | RIGHT] = {"└", "`"},
        [UP | DOWN | RIGHT] = {"├", "+"},
        [LEFT] = {"►", ">"},
    };
    return pieces[directions][ascii];
}

/* A line on which the arrow in `lane`, if that is not HA_NONE, turns towards the code. */
static struct ha_gutter_line line_of(const struct ha_gutter *gutter, bool ascii, uint32_t lane,
                                     unsigned corner, unsigned tip)
{
    struct ha_gutter_line line = {0};
    /* Nothing stands right of the innermost open lane unless an arrow turns. */
    int last = lane != HA_NONE ? -1 : __builtin_ctz(gutter->open | 1u << HA_GUTTER_LANES);
    for (int at = (int)gutter->arrows.lane_count - 1; at >= last; at--, line.width++) {
        unsigned directions = lane != HA_NONE && at < (int)lane ? LEFT | RIGHT : 0;
        if (at < 0 || at == (int)lane)
            directions = at < 0 ? tip : corner | RIGHT;
        else if (gutter->open & 1u << at)
            directions = UP | DOWN;
        memcpy(line.text + line.size, piece(directions, ascii), 4);
        line.size += directions && !ascii ? 3 : 1;
    }
    return line;
}

static void put_line(const struct ha_gutter *gutter, struct ha_terminal *terminal,
                     const struct ha_gutter_line *line)
{
    size_t end = terminal->column + ha_gutter_width(gutter);
    if (line->width) {
        ha_term_style(terminal, HA_STYLE_DIM);
        ha_term_symbols(terminal, (ha_str){line->text, line->size}, line->width);
        ha_term_style(terminal, HA_STYLE_PLAIN);
    }
    ha_term_tab(terminal, end, 0);
}

static void put_joint(struct ha_gutter *gutter, struct ha_terminal *terminal,
                      const struct ha_arrow *arrow, bool goes_on, unsigned tip)
{
    unsigned bit = 1u << arrow->lane;
    unsigned corner = (gutter->open & bit ? UP : 0) | (goes_on ? DOWN : 0);
    struct ha_gutter_line line = line_of(gutter, terminal->ascii, arrow->lane, corner, tip);
    put_line(gutter, terminal, &line);
    gutter->open = (uint8_t)(goes_on ? gutter->open | bit : gutter->open & ~bit);
}

static const struct ha_arrow *arrow_to(const struct ha_gutter *gutter, uint32_t row)
{
    uint32_t index = row == HA_NONE ? HA_NONE : gutter->arrows.to_row[row];
    return index == HA_NONE ? NULL : &gutter->arrows.items[index];
}

void ha_gutter_label(struct ha_gutter *gutter, struct ha_terminal *terminal, uint32_t row)
{
    const struct ha_arrow *arrow = arrow_to(gutter, row);
    if (arrow)
        put_joint(gutter, terminal, arrow,
                  arrow->last > row || ha_arrow_leaves(gutter->code, arrow, row), LEFT);
    else
        ha_gutter_pass(gutter, terminal);
}

void ha_gutter_instruction(struct ha_gutter *gutter, struct ha_terminal *terminal, uint32_t row)
{
    const struct ha_arrow *arrow = arrow_to(gutter, gutter->code->rows[row].target);
    if (arrow && ha_arrow_leaves(gutter->code, arrow, row))
        put_joint(gutter, terminal, arrow, row < arrow->last, LEFT | RIGHT);
    else
        ha_gutter_pass(gutter, terminal);
}

void ha_gutter_pass(struct ha_gutter *gutter, struct ha_terminal *terminal)
{
    if (gutter->passed != gutter->open)
        gutter->passing = line_of(gutter, terminal->ascii, HA_NONE, 0, 0);
    gutter->passed = gutter->open;
    put_line(gutter, terminal, &gutter->passing);
}
