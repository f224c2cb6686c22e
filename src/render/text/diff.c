/* A diff as text: the verdict, the table of pairs, and a section for each that differs. */
#include "render/text/diff.h"

#include "render/diff_stream.h"
#include "render/text/diff_row.h"
#include "render/text/terminal.h"
#include "render/writers.h"
#include "report/words/causes.h"
#include "report/words/diff.h"
#include "report/words/names.h"

enum { BASE, NEW, CHANGE, CODE, COLUMNS };
enum { GAP = 3, WIDEST_CODE = 34, FLUSH_BYTES = 1 << 16 };

/* Without costs, the table is divided as jit-analyze divides it. */
enum group { REGRESSED, IMPROVED, OTHER, ADDED, REMOVED, GROUPS };

struct table {
    const struct ha_diff *diff;
    struct ha_terminal *terminal;
    const char *headings[COLUMNS];
    size_t widths[COLUMNS];
};

static enum ha_style style_of(int direction)
{
    return direction > 0 ? HA_STYLE_REMOVED : direction < 0 ? HA_STYLE_ADDED : HA_STYLE_PLAIN;
}

static void make_cell(const struct table *table, const struct ha_pair *pair, int column)
{
    struct ha_buffer *cell = &table->terminal->scratch;
    if (!pair)
        ha_put(cell, table->headings[column]);
    else if (column == CHANGE)
        ha_put_pair_change(cell, table->diff, pair);
    else if (column == CODE)
        ha_put_pair_code(cell, table->diff, pair);
    else
        ha_put_pair_value(cell, table->diff, pair, column);
}

static void widen(struct table *table, const struct ha_pair *pair)
{
    struct ha_buffer *cell = &table->terminal->scratch;
    for (int column = 0; column < COLUMNS; column++) {
        make_cell(table, pair, column);
        size_t width = ha_term_width(table->terminal, ha_buffer_str(cell));
        table->widths[column] = HA_MAX(table->widths[column], HA_MIN(width, WIDEST_CODE));
        cell->size = 0;
    }
}

/* Arguments and parameters go before the name is cut, unless they tell two rows apart. */
static void make_name(const struct table *table, const struct ha_pair *pair, size_t room)
{
    enum { MOST_COMPARED = 200 };
    const ha_pair_list *pairs = &table->diff->pairs;
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_put_pair_name(&name, table->diff, pair);
    unsigned level = ha_level_to_fit(ha_buffer_text(&name), room);
    for (size_t i = 0; level && i < HA_MIN(pairs->count, MOST_COMPARED); i++) {
        while (ha_collapse_alike(pair->name, pairs->items[i].name, level))
            level--;
    }
    ha_put_collapsed(&table->terminal->scratch, ha_buffer_text(&name), level);
    table->terminal->scratch.failed |= name.failed;
}

/* With no pair, the headings. */
static void put_table_row(const struct table *table, const struct ha_pair *pair)
{
    struct ha_terminal *terminal = table->terminal;
    enum ha_style plain = !pair || pair->is_context ? HA_STYLE_DIM : HA_STYLE_PLAIN;
    size_t start = 2;
    for (int column = 0; column < COLUMNS; start += table->widths[column++] + GAP) {
        int direction = pair && column == CHANGE ? ha_pair_direction(table->diff, pair) : 0;
        ha_term_tab(terminal, start, 0);
        ha_term_style(terminal, direction ? style_of(direction) : plain);
        make_cell(table, pair, column);
        ha_term_made_right(terminal, column < CHANGE ? table->widths[column] : 0);
    }
    ha_term_tab(terminal, start, 2);
    size_t room = terminal->width - HA_MIN(terminal->width, terminal->column);
    if (pair)
        make_name(table, pair, room);
    else
        ha_put(&terminal->scratch, "Function");
    ha_term_made_within(terminal, room);
    ha_term_newline(terminal);
}

static enum group group_of(const struct ha_diff *diff, const struct ha_pair *pair)
{
    if (diff->unit != HA_COST_NONE)
        return OTHER;
    if (pair->status == HA_STATUS_ADDED || pair->status == HA_STATUS_REMOVED)
        return pair->status == HA_STATUS_ADDED ? ADDED : REMOVED;
    int direction = ha_pair_direction(diff, pair);
    return direction > 0 ? REGRESSED : direction < 0 ? IMPROVED : OTHER;
}

static ha_error *put_groups(const struct table *table, const struct ha_sink *sink)
{
    static const char *const titles[GROUPS] = {"Regressions", "Improvements", "Others",
                                               "Only in new", "Only in base"};
    const struct ha_diff *diff = table->diff;
    struct ha_terminal *terminal = table->terminal;
    size_t counts[GROUPS] = {0};
    ha_vec_each (pair, &diff->pairs)
        counts[group_of(diff, pair)]++;
    for (enum group group = 0; group < GROUPS; group++) {
        if (counts[group] && counts[group] < diff->pairs.count) {
            ha_term_style(terminal, HA_STYLE_BOLD);
            ha_term_text(terminal, titles[group]);
            ha_term_newline(terminal);
        }
        ha_vec_each (pair, &diff->pairs) {
            if (group_of(diff, pair) == group)
                put_table_row(table, pair);
            if (terminal->out->size > FLUSH_BYTES)
                TRY(ha_sink_flush(sink, terminal->out));
        }
    }
    return NULL;
}

static ha_error *put_table(const struct ha_diff *diff, struct ha_terminal *terminal,
                           const struct ha_sink *sink)
{
    struct table table = {diff, terminal, {"Base", "New", ha_change_heading(diff), "Code"}};
    widen(&table, NULL);
    ha_vec_each (pair, &diff->pairs)
        widen(&table, pair);
    ha_term_newline(terminal);
    put_table_row(&table, NULL);
    return put_groups(&table, sink);
}

/* With no benchmark, the heading. */
static void make_benchmark_cell(struct ha_buffer *cell, const struct ha_benchmark *benchmark,
                                int column)
{
    static const char *const headings[] = {"Base", "New", "Change"};
    if (!benchmark)
        ha_put(cell, headings[column]);
    else if (column == CHANGE)
        ha_put_benchmark_change(cell, benchmark);
    else
        ha_put_benchmark_cost(cell, benchmark, column);
}

static void put_benchmarks(const struct ha_diff *diff, struct ha_terminal *terminal)
{
    struct ha_buffer *cell = &terminal->scratch;
    size_t widths[CODE] = {0};
    for (size_t row = 0; row <= diff->benchmarks.count; row++) {
        for (int column = 0; column < CODE; column++, cell->size = 0) {
            make_benchmark_cell(cell, row ? &diff->benchmarks.items[row - 1] : NULL, column);
            widths[column] = HA_MAX(widths[column], ha_term_width(terminal, ha_buffer_str(cell)));
        }
    }
    ha_term_newline(terminal);
    for (size_t row = 0; row <= diff->benchmarks.count; row++) {
        const struct ha_benchmark *benchmark = row ? &diff->benchmarks.items[row - 1] : NULL;
        size_t start = 2;
        for (int column = 0; column < CODE; start += widths[column++] + GAP) {
            ha_term_tab(terminal, start, 0);
            ha_term_style(terminal,
                          !benchmark ? HA_STYLE_DIM
                                     : style_of(column == CHANGE
                                                    ? ha_verdict_direction(benchmark->cost.verdict)
                                                    : 0));
            make_benchmark_cell(cell, benchmark, column);
            ha_term_made_right(terminal, column < CHANGE ? widths[column] : 0);
        }
        ha_term_tab(terminal, start, 2);
        ha_term_style(terminal, benchmark ? HA_STYLE_PLAIN : HA_STYLE_DIM);
        ha_put(cell, benchmark ? benchmark->name : "Benchmark");
        ha_term_made_within(terminal, terminal->width - HA_MIN(terminal->width, terminal->column));
        ha_term_newline(terminal);
    }
}

/* Writes and empties `lines`. Only the wording ends lines: a name's newline just makes one more. */
static void put_notes(struct ha_terminal *terminal, struct ha_buffer *lines, size_t indent,
                      enum ha_style style)
{
    size_t width = terminal->width;
    terminal->width = SIZE_MAX;
    for (ha_str rest = ha_buffer_str(lines); rest.size;) {
        ha_term_space(terminal, indent);
        ha_term_style(terminal, style);
        ha_term_str(terminal, ha_str_cut(&rest, '\n'));
        ha_term_newline(terminal);
    }
    terminal->width = width;
    terminal->out->failed |= lines->failed;
    lines->size = 0;
}

static ha_error *put_summary(const struct ha_diff *diff, struct ha_buffer *out,
                             const struct ha_sink *sink)
{
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(out, diff->options);
    HA_AUTO_FREE struct ha_buffer lines = {0};
    ha_term_style(&terminal, HA_STYLE_BOLD);
    ha_put_verdict(&lines, diff);
    ha_term_prose(&terminal, ha_buffer_text(&lines));
    ha_term_newline(&terminal);
    lines.size = 0;
    ha_put_diff_notes(&lines, diff, "--strict");
    put_notes(&terminal, &lines, 0, HA_STYLE_DIM);
    if (diff->benchmarks.count && !ha_notes_have_scores(diff))
        put_benchmarks(diff, &terminal);
    if (diff->pairs.count)
        TRY(put_table(diff, &terminal, sink));
    ha_put_left_out(&lines, diff);
    put_notes(&terminal, &lines, 2, HA_STYLE_DIM);
    return NULL;
}

void ha_put_pair_rows(struct ha_buffer *out, const struct ha_diff *diff,
                      const struct ha_pair_code *code, bool plain)
{
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(out, diff->options);
    terminal.color &= !plain;
    terminal.width = plain ? SIZE_MAX : terminal.width;
    struct ha_row_view view = {diff, code, &terminal};
    if (diff->options->side_by_side && !plain)
        ha_put_split_rows(&view);
    else
        ha_put_unified_rows(&view, plain);
}

static ha_error *put_section(const struct ha_diff *diff, const struct ha_pair *pair,
                             const struct ha_stream_item *item)
{
    if (!ha_pair_has_section(diff, pair))
        return NULL;
    struct ha_pair_code code;
    TRY(ha_diff_load(diff, ha_load_for(item, false), pair, &code));
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(item->out, diff->options);
    HA_AUTO_FREE struct ha_buffer lines = {0};
    terminal.width = SIZE_MAX; /* the heading may wrap, so that the name is whole somewhere */
    ha_term_newline(&terminal);
    ha_term_style(&terminal, HA_STYLE_BOLD);
    ha_put_pair_name(&terminal.scratch, diff, pair);
    ha_term_made(&terminal);
    ha_term_style(&terminal, HA_STYLE_PLAIN);
    ha_put_pair_facts(&terminal.scratch, diff, pair);
    ha_term_made(&terminal);
    ha_term_newline(&terminal);
    ha_put_why(&lines, diff, pair);
    put_notes(&terminal, &lines, 2, HA_STYLE_PLAIN);
    ha_put_pair_notes(&lines, diff, pair, &code, "--strict");
    put_notes(&terminal, &lines, 2, HA_STYLE_DIM);
    ha_term_newline(&terminal);
    ha_put_pair_rows(item->out, diff, &code, false);
    return NULL;
}

ha_error *ha_write_diff_text(const struct ha_diff *diff, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    TRY(put_summary(diff, &out, sink));
    TRY(ha_sink_flush(sink, &out));
    return ha_stream_pairs(diff, &diff->pairs, put_section, sink);
}
