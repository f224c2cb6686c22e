/* One function's annotated code, as text. */
#include "model/select.h"
#include "render/text/gutter.h"
#include "render/text/text.h"
#include "report/fold.h"
#include "report/words/report.h"
#include "report/words/units.h"

enum {
    PERCENT_WIDTH = 7,
    TIME_WIDTH = 9,
    COUNT_WIDTH = 8,
    INDENT = 4,
    MNEMONIC_WIDTH = 8,
    COMMENT_COLUMN = 44, /* counted from the labels' column */
    BYTES_WIDTH = 24,
};

struct listing {
    const struct ha_report *report;
    const struct ha_function *function;
    const struct ha_code *code;
    struct ha_terminal *terminal;
    struct ha_gutter gutter;
    const bool *folded;
    struct ha_row_span lead; /* it is shown first */
    struct ha_cost *sum;     /* room for one cost per event */
    size_t count_width, address_width, bytes_width;
    size_t gutter_column, code_column;
    uint32_t next_block;
    const struct ha_source *source; /* the last one shown */
};

/* The event in a column, the ranking one first; HA_NONE if it has nothing for this function. */
static uint32_t column_event(const struct listing *listing, uint32_t column)
{
    uint32_t ranking = listing->report->event;
    if (ranking == HA_NONE || column == 0)
        return ranking;
    uint32_t event = column <= ranking ? column - 1 : column;
    return listing->function->self[event].samples ? event : HA_NONE;
}

static size_t percent_width(const struct listing *listing, uint32_t column, uint32_t event)
{
    const char *name = listing->report->subject->events.items[event].name;
    return column ? HA_MAX(PERCENT_WIDTH, ha_event_bare_name(name).size + 2) : PERCENT_WIDTH;
}

static bool has_time(const struct listing *listing, uint32_t column, uint32_t event)
{
    const struct ha_event *about = &listing->report->subject->events.items[event];
    return column == 0 && ha_event_tells_time(about);
}

static void put_cost(struct listing *listing, uint32_t column, uint32_t event, struct ha_cost cost)
{
    const struct ha_report *report = listing->report;
    const struct ha_event *about = &report->subject->events.items[event];
    struct ha_terminal *terminal = listing->terminal;
    if (cost.samples) {
        double heat = ha_percent(report, listing->function, event, cost, HA_BASIS_FUNCTION);
        ha_term_style(terminal, ha_heat_style(heat));
        ha_put(&terminal->scratch, about->precision == HA_ESTIMATED ? "~" : "");
        ha_put_percent(&terminal->scratch, about,
                       ha_percent(report, listing->function, event, cost, report->options->basis));
    }
    ha_term_made_right(terminal, percent_width(listing, column, event));
    if (has_time(listing, column, event)) {
        if (cost.samples) {
            ha_term_style(terminal, HA_STYLE_DIM);
            ha_put_cost(&terminal->scratch, about, cost);
        }
        ha_term_made_right(terminal, TIME_WIDTH);
    }
    ha_term_style(terminal, HA_STYLE_PLAIN);
}

static void put_costs(struct listing *listing, const struct ha_cost *cost)
{
    for (uint32_t column = 0; column < listing->code->event_count; column++) {
        uint32_t event = column_event(listing, column);
        if (event != HA_NONE)
            put_cost(listing, column, event, cost[event]);
    }
}

/* The total of the rows from `first` up to `end`, until the next call. */
static const struct ha_cost *sum_of(struct listing *listing, uint32_t first, uint32_t end)
{
    const struct ha_code *code = listing->code;
    for (uint32_t event = 0; event < code->event_count; event++) {
        listing->sum[event] = (struct ha_cost){0};
        for (uint32_t row = first; row < end; row++)
            ha_cost_add(&listing->sum[event], ha_row_cost(code, row)[event]);
    }
    return listing->sum;
}

static void plan_columns(struct listing *listing)
{
    const ha_options *options = listing->report->options;
    const struct ha_code *code = listing->code;
    for (uint32_t i = 0; (options->addresses || options->bytes) && i < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        uint64_t place = row->has_address ? row->address : row->offset;
        if (options->addresses && (row->has_address || row->has_offset))
            listing->address_width =
                HA_MAX(listing->address_width, 2 + (67 - (size_t)__builtin_clzll(place | 1)) / 4);
        if (options->bytes && row->bytes)
            listing->bytes_width =
                HA_MAX(listing->bytes_width, HA_MIN(2 + 2 * (size_t)row->size, BYTES_WIDTH));
    }
    listing->count_width =
        code->count_kinds & (HA_HAS_EXACT_COUNTS | HA_HAS_SAMPLED_COUNTS) ? COUNT_WIDTH : 0;
    listing->gutter_column =
        listing->count_width + listing->address_width + listing->bytes_width + 2;
    for (uint32_t column = 0; column < code->event_count; column++) {
        uint32_t event = column_event(listing, column);
        if (event != HA_NONE)
            listing->gutter_column += percent_width(listing, column, event) +
                                      (has_time(listing, column, event) ? TIME_WIDTH : 0);
    }
    listing->code_column = listing->gutter_column + ha_gutter_width(&listing->gutter);
}

static void put_title(struct listing *listing)
{
    struct ha_terminal *terminal = listing->terminal;
    size_t width = terminal->width;
    ha_term_newline(terminal);
    terminal->width = SIZE_MAX; /* it may wrap, so that the name is whole somewhere */
    ha_term_style(terminal, HA_STYLE_BOLD);
    ha_term_text(terminal, listing->function->title);
    ha_term_style(terminal, HA_STYLE_PLAIN);
    ha_put_function_summary(&terminal->scratch, listing->report, listing->function);
    ha_term_made(terminal);
    terminal->width = width;
    ha_term_newline(terminal);
    ha_term_newline(terminal);
}

/* Only where there are several columns to tell apart. */
static void put_event_names(struct listing *listing)
{
    struct ha_terminal *terminal = listing->terminal;
    uint32_t shown = 0;
    for (uint32_t column = 0; column < listing->code->event_count; column++)
        shown += column_event(listing, column) != HA_NONE;
    if (shown < 2 && !listing->count_width)
        return;
    ha_term_style(terminal, HA_STYLE_DIM);
    for (uint32_t column = 0; column < listing->code->event_count; column++) {
        uint32_t event = column_event(listing, column);
        if (event == HA_NONE)
            continue;
        ha_put_str(&terminal->scratch,
                   ha_event_bare_name(listing->report->subject->events.items[event].name));
        ha_term_made_right(terminal, percent_width(listing, column, event) +
                                         (has_time(listing, column, event) ? TIME_WIDTH : 0));
    }
    ha_put(&terminal->scratch, listing->count_width ? "ran" : "");
    ha_term_made_right(terminal, listing->count_width);
    ha_term_newline(terminal);
}

/* Writes the scratch buffer, if it holds anything, as the line's comment. */
static void end_with_comment(struct listing *listing)
{
    struct ha_terminal *terminal = listing->terminal;
    if (terminal->scratch.size) {
        size_t wanted = terminal->scratch.size + 2;
        size_t latest = terminal->width - HA_MIN(terminal->width, wanted);
        ha_term_tab(terminal, HA_MIN(listing->code_column + COMMENT_COLUMN, latest), 2);
        ha_term_style(terminal, HA_STYLE_DIM);
        ha_term_text(terminal, "; ");
        ha_term_made(terminal);
    }
    ha_term_newline(terminal);
}

/* The innermost loop that is marked on this row. Rows must be asked about in order. */
static const struct ha_loop *loop_marked_at(struct listing *listing, uint32_t row)
{
    const struct ha_code *code = listing->code;
    while (listing->next_block < code->block_count && code->blocks[listing->next_block].first < row)
        listing->next_block++;
    uint32_t loop =
        listing->next_block < code->block_count ? code->blocks[listing->next_block].loop : HA_NONE;
    return loop != HA_NONE && code->loops[loop].head == row ? &code->loops[loop] : NULL;
}

static void put_label(struct listing *listing, uint32_t row)
{
    struct ha_terminal *terminal = listing->terminal;
    const struct ha_code *code = listing->code;
    ha_term_tab(terminal, listing->gutter_column, 0);
    ha_gutter_label(&listing->gutter, terminal, row);
    ha_term_style(terminal, HA_STYLE_LABEL);
    ha_put_label(&terminal->scratch, &code->rows[row]);
    ha_put_char(&terminal->scratch, ':');
    ha_term_made(terminal);
    for (const struct ha_loop *loop = loop_marked_at(listing, row); loop && loop->head == row;
         loop = loop->parent == HA_NONE ? NULL : &code->loops[loop->parent]) {
        ha_put(&terminal->scratch, terminal->scratch.size ? "; in " : "");
        ha_put_loop_summary(&terminal->scratch, listing->report, listing->function, loop);
    }
    end_with_comment(listing);
}

static void put_source_line(struct listing *listing)
{
    struct ha_terminal *terminal = listing->terminal;
    ha_term_tab(terminal, listing->gutter_column, 0);
    ha_gutter_pass(&listing->gutter, terminal);
    ha_term_style(terminal, HA_STYLE_SOURCE);
    ha_term_text(terminal, "; ");
    ha_term_made(terminal);
    ha_term_newline(terminal);
}

/* "; sum.c:12 (inlined add, 31.0%)  total += x;" with the total of that line in the function. */
static void put_source_of(struct listing *listing, uint32_t row, const struct ha_source *source)
{
    struct ha_buffer *line = &listing->terminal->scratch;
    ha_put(line, source->caller ? "  " : "");
    ha_put_source_summary(line, listing->report, listing->function, listing->code, row,
                          !source->caller);
    ha_str text = ha_str_of(source->text ? source->text : "");
    do {
        ha_str part = ha_str_trim(ha_str_cut(&text, '\n'));
        ha_put(line, line->size && part.size ? "  " : "");
        ha_put_str(line, part);
        if (line->size)
            put_source_line(listing);
    } while (text.size && listing->report->options->source);
}

/* An inlined line stands under the function's own. */
static void put_source(struct listing *listing, uint32_t row)
{
    const struct ha_source *source = listing->code->rows[row].source, *own = ha_own_source(source);
    if (own != source && own->line &&
        !(listing->source && ha_source_same(own, ha_own_source(listing->source))))
        put_source_of(listing, row, own);
    put_source_of(listing, row, source);
    listing->source = source;
}

static void put_place(struct listing *listing, const struct ha_instruction *row)
{
    struct ha_terminal *terminal = listing->terminal;
    ha_term_style(terminal, HA_STYLE_DIM);
    if (listing->address_width && (row->has_address || row->has_offset))
        ha_put_hex(&terminal->scratch, row->has_address ? row->address : row->offset, 1);
    ha_term_made_right(terminal, listing->address_width);
    if (listing->bytes_width && row->bytes) {
        ha_term_space(terminal, 2);
        ha_put_hex_bytes(&terminal->scratch, row->bytes, row->size);
        ha_term_made(terminal);
    }
    ha_term_style(terminal, HA_STYLE_PLAIN);
}

static void put_instruction(struct listing *listing, uint32_t index)
{
    struct ha_terminal *terminal = listing->terminal;
    struct ha_buffer *text = &terminal->scratch;
    const struct ha_instruction *row = &listing->code->rows[index];
    if (listing->code->event_count)
        put_costs(listing, ha_row_cost(listing->code, index));
    if (listing->count_width) {
        if (listing->code->counts[index].executions)
            ha_put_quantity(text, (double)listing->code->counts[index].executions);
        ha_term_made_right(terminal, listing->count_width);
    }
    if (listing->address_width || listing->bytes_width)
        put_place(listing, row);
    ha_term_tab(terminal, listing->gutter_column, 1);
    ha_gutter_instruction(&listing->gutter, terminal, index);
    ha_term_space(terminal, INDENT);
    ha_put_mnemonic(text, row);
    if (row->token_count)
        ha_put_repeat(text, ' ', text->size < MNEMONIC_WIDTH ? MNEMONIC_WIDTH - text->size : 1);
    ha_put_operands(text, listing->code, row);
    ha_term_style(terminal, row->padding ? HA_STYLE_DIM : HA_STYLE_PLAIN);
    ha_term_made(terminal);
    ha_put_row_remarks(text, listing->report, listing->code, index);
    end_with_comment(listing);
}

/* A line in the place of rows, with their cost. Without `text`, it counts them. */
static void put_gap(struct listing *listing, const char *text, struct ha_row_span rows)
{
    struct ha_terminal *terminal = listing->terminal;
    const char *dots = terminal->ascii ? "..." : "···";
    put_costs(listing, sum_of(listing, rows.first, rows.end));
    ha_term_tab(terminal, listing->gutter_column, 1);
    ha_gutter_pass(&listing->gutter, terminal);
    ha_term_space(terminal, INDENT);
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_putf(&terminal->scratch, "%s %s", dots, text ? text : "");
    if (!text)
        ha_put_counted(&terminal->scratch, rows.end - rows.first, "cold instruction");
    ha_putf(&terminal->scratch, " %s", dots);
    ha_term_made(terminal);
    ha_term_newline(terminal);
    listing->source = NULL;
}

/* Returns the row after the stretch. */
static uint32_t put_fold(struct listing *listing, uint32_t first)
{
    struct ha_row_span lead = listing->lead, rows = {first, first + 1};
    bool is_lead = lead.end && first == lead.first;
    while (rows.end < listing->code->row_count && listing->folded[rows.end] &&
           rows.end != lead.first)
        rows.end++;
    put_gap(listing, is_lead ? "shown above" : NULL, is_lead ? lead : rows);
    return is_lead ? lead.end : rows.end;
}

static void put_rows(struct listing *listing, struct ha_row_span rows)
{
    const struct ha_code *code = listing->code;
    listing->next_block = 0;
    for (uint32_t index = rows.first; index < rows.end;) {
        const struct ha_instruction *row = &code->rows[index];
        if (listing->folded[index]) {
            index = put_fold(listing, index);
            continue;
        }
        if (row->label)
            put_label(listing, index);
        if (row->source && !ha_source_same(row->source, listing->source))
            put_source(listing, index);
        put_instruction(listing, index++);
    }
}

static ha_error *set_folds(struct listing *listing, const bool *folded, struct ha_arena *arena)
{
    listing->folded = folded;
    TRY(ha_gutter_init(&listing->gutter, listing->code, folded, arena));
    plan_columns(listing);
    return NULL;
}

/* Leaves those rows folded. */
static ha_error *put_lead(struct listing *listing, bool *folded, struct ha_arena *arena)
{
    struct ha_row_span lead = listing->lead;
    bool *others = ha_arena_new(arena, bool, listing->code->row_count);
    NEED(others);
    for (uint32_t row = 0; row < listing->code->row_count; row++) {
        others[row] = row < lead.first || row >= lead.end;
        folded[row] |= !others[row];
    }
    TRY(set_folds(listing, others, arena));
    put_rows(listing, lead);
    put_gap(listing, "that was the hottest region; now from the start", (struct ha_row_span){0});
    return set_folds(listing, folded, arena);
}

ha_error *ha_put_text_listing(const void *context, const struct ha_report *report,
                              const struct ha_code *code, const struct ha_stream_item *item)
{
    if (!code || report->entries.items[item->index].is_warm_up)
        return NULL;
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(item->out, report->options);
    struct listing listing = {.report = report,
                              .function = report->entries.items[item->index].function,
                              .code = code,
                              .terminal = &terminal};
    bool *folded = ha_fold_cold_rows(report, listing.function, code, item->arena);
    NEED(folded && (listing.sum = ha_arena_new(item->arena, struct ha_cost, code->event_count)));
    TRY(set_folds(&listing, folded, item->arena));
    ha_buffer_reserve(item->out, (size_t)code->row_count * 64);
    put_title(&listing);
    put_event_names(&listing);
    listing.lead = ha_leading_rows(report, code, folded);
    if (listing.lead.end)
        TRY(put_lead(&listing, folded, item->arena));
    put_rows(&listing, (struct ha_row_span){0, code->row_count});
    return NULL;
}
