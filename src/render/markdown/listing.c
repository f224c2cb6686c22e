/* Costs go into comments, so that every line is one that BenchmarkDotNet could have written. */
#include "render/markdown/listing.h"

#include "base/glyph.h"
#include "report/words/report.h"
#include "report/words/units.h"

enum { INDENT = 7, MNEMONIC_WIDTH = 10, COMMENT_COLUMN = 48, PERCENT_WIDTH = 6 };

struct listing {
    const struct ha_report *report;
    const struct ha_function *function;
    const struct ha_code *code;
    size_t number;
    struct ha_buffer line; /* not yet escaped */
    uint32_t *first_loop;  /* for each row, the outermost loop that is marked there, plus 1 */
};

static void listing_deinit(struct listing *listing)
{
    ha_buffer_deinit(&listing->line);
}

static void end_line(struct listing *listing, struct ha_buffer *out)
{
    ha_str line = ha_buffer_str(&listing->line);
    while (ha_str_ends(line, " "))
        line.size--;
    ha_put_printable(out, line);
    ha_put_char(out, '\n');
    out->failed |= listing->line.failed;
    listing->line.size = 0;
}

/* Pads the line to `column`, or adds one space. */
static void tab(struct ha_buffer *line, size_t column)
{
    ha_put_repeat(line, ' ', line->size < column ? column - line->size : 1);
}

static void put_label(struct listing *listing, const struct ha_instruction *row)
{
    ha_putf(&listing->line, "M%02zu_", listing->number);
    ha_put_label(&listing->line, row);
}

static void put_event(struct listing *listing, uint32_t index)
{
    const ha_subject *subject = listing->report->subject;
    const struct ha_event *event = &subject->events.items[index];
    struct ha_cost cost = listing->function->self[index];
    struct ha_buffer *line = &listing->line;
    ha_putf(line, "; Event %s: ", event->name);
    if (event->precision == HA_PERCENT_OF_FUNCTION) {
        ha_put(line, "percent of function");
        return;
    }
    ha_put_percent(line, event, ha_share(subject, index, cost));
    ha_put(line, "%, ");
    if (event->precision == HA_PERCENT_OF_TOTAL) {
        ha_put(line, "percent of total");
        return;
    }
    if (ha_event_tells_time(event)) {
        ha_put_cost(line, event, cost);
        ha_put(line, ", ");
    }
    ha_putf(line, "%llu of %llu samples", (unsigned long long)cost.samples,
            (unsigned long long)event->total.samples);
    if (event->has_period)
        ha_putf(line, ", period %llu of %llu", (unsigned long long)cost.period,
                (unsigned long long)event->total.period);
    ha_put(line, event->precision == HA_ESTIMATED ? ", estimated" : "");
}

/* An event that never struck in this function would be a column of dashes. */
static bool has_column(const struct listing *listing, uint32_t event)
{
    return event == listing->report->event || listing->function->self[event].samples;
}

static void put_opening(struct listing *listing, struct ha_buffer *out)
{
    const ha_subject *subject = listing->report->subject;
    const char *arch = ha_arch_name(listing->code->arch);
    ha_putf(&listing->line, "; %s", listing->function->title);
    end_line(listing, out);
    ha_putf(&listing->line, "; Code for %s in %s syntax, from %s", arch ? arch : "unknown",
            ha_syntax_name(listing->code->syntax), ha_function_object(listing->function));
    end_line(listing, out);
    for (uint32_t event = 0; event < subject->events.count; event++) {
        if (has_column(listing, event)) {
            put_event(listing, event);
            end_line(listing, out);
        }
    }
}

static size_t digits_of(uint64_t value)
{
    return value < 10 ? 1 : 1 + digits_of(value / 10);
}

/* " 80.2% (4915)". Where percentages are stated, they stay those of the listing's own basis. */
static void put_cell(struct listing *listing, uint32_t index, struct ha_cost cost, bool any)
{
    const struct ha_report *report = listing->report;
    const struct ha_event *event = &report->subject->events.items[index];
    struct ha_buffer *line = &listing->line;
    bool counts = ha_event_has_counts(event);
    size_t percent_end = line->size + PERCENT_WIDTH + !counts;
    size_t end = percent_end + (counts ? 3 + digits_of(listing->function->self[index].samples) : 0);
    if (cost.samples) {
        double percent = ha_percent(report, listing->function, index, cost,
                                    counts ? report->options->basis : HA_BASIS_TOTAL);
        ha_put_repeat(line, ' ', (percent < 99.95) + (percent < 9.95));
        ha_put_percent(line, event, percent);
        ha_put_char(line, '%');
        if (counts)
            ha_putf(line, " (%llu)", (unsigned long long)cost.samples);
    } else if (any) {
        tab(line, percent_end - 1);
        ha_put_char(line, '-');
    }
    tab(line, end + 1);
}

static void put_comment(struct listing *listing, uint32_t index)
{
    const struct ha_report *report = listing->report;
    const struct ha_instruction *row = &listing->code->rows[index];
    const struct ha_cost *cost = ha_row_cost(listing->code, index);
    struct ha_buffer *line = &listing->line;
    size_t without = line->size;
    bool any = false;
    for (uint32_t event = 0; event < listing->code->event_count; event++)
        any |= cost[event].samples != 0;
    tab(line, COMMENT_COLUMN);
    ha_put(line, "; ");
    for (uint32_t event = 0; event < listing->code->event_count; event++) {
        if (has_column(listing, event))
            put_cell(listing, event, cost[event], any);
    }
    size_t after_costs = line->size;
    ha_put_row_remarks(line, report, listing->code, index);
    if (report->options->addresses && row->has_address)
        ha_putf(line, "%s@0x%llx", line->size > after_costs ? " " : "",
                (unsigned long long)row->address);
    if (report->options->bytes && row->bytes) {
        ha_put(line, line->size > after_costs ? " =" : "=");
        ha_put_hex_bytes(line, row->bytes, row->size);
    }
    if (!any && line->size == after_costs)
        line->size = without;
}

static void put_instruction(struct listing *listing, uint32_t index)
{
    const struct ha_code *code = listing->code;
    const struct ha_instruction *row = &code->rows[index];
    tab(&listing->line, INDENT);
    ha_put_mnemonic(&listing->line, row);
    if (row->token_count)
        tab(&listing->line, INDENT + MNEMONIC_WIDTH);
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_LABEL)
            put_label(listing, &code->rows[token->value]);
        else
            ha_put_token(&listing->line, code, token);
    }
    put_comment(listing, index);
}

static void put_source(struct listing *listing, const struct ha_source *source,
                       struct ha_buffer *out)
{
    ha_str text = ha_str_of(source->text ? source->text : "");
    ha_put(&listing->line, "; Source");
    if (source->file)
        ha_putf(&listing->line, " %s:%u", ha_basename(source->file), source->line);
    do {
        ha_put(&listing->line, listing->line.size ? ": " : "; Source: ");
        ha_put_str(&listing->line, ha_str_trim(ha_str_cut(&text, '\n')));
        end_line(listing, out);
    } while (text.size);
}

/* Loops that share a head are nested, and follow each other from the outside in. */
static void put_loops(struct listing *listing, uint32_t row, struct ha_buffer *out)
{
    const struct ha_code *code = listing->code;
    for (uint32_t i = listing->first_loop[row];
         i && i <= code->loop_count && code->loops[i - 1].head == row; i++) {
        tab(&listing->line, INDENT);
        ha_put(&listing->line, "; ");
        ha_put_loop_summary(&listing->line, listing->report, listing->function,
                            &code->loops[i - 1]);
        end_line(listing, out);
    }
}

static ha_error *put_rows(struct listing *listing, struct ha_markdown_section *section)
{
    const struct ha_code *code = listing->code;
    uint32_t event = listing->report->event;
    const struct ha_source *source = NULL;
    for (uint32_t i = 0; i < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        if (row->label) {
            put_label(listing, row);
            ha_put_char(&listing->line, ':');
            end_line(listing, &section->body);
        }
        put_loops(listing, i, &section->body);
        if (row->source && row->source->caller &&
            !(source && ha_source_same(ha_own_source(row->source), ha_own_source(source))))
            put_source(listing, ha_own_source(row->source), &section->body);
        if (row->source && !ha_source_same(row->source, source))
            put_source(listing, source = row->source, &section->body);
        put_instruction(listing, i);
        end_line(listing, &section->body);
        TRY(ha_section_mark(section,
                            event == HA_NONE ? 0 : (double)ha_row_cost(code, i)[event].period));
    }
    return NULL;
}

ha_error *ha_markdown_listing(struct ha_markdown_section *section, const struct ha_report *report,
                              const struct ha_function *function, const struct ha_code *code,
                              size_t number, struct ha_arena *arena)
{
    HA_SCOPED(listing_deinit) struct listing listing = {report, function, code, number};
    NEED(listing.first_loop = ha_arena_new(arena, uint32_t, code->row_count));
    for (uint32_t i = code->loop_count; i > 0; i--)
        listing.first_loop[code->loops[i - 1].head] = i;
    ha_put(&section->name, function->title);
    ha_put_function_summary(&section->facts, report, function);
    section->block_names_it = true;
    section->language = "assembly";
    section->gap_start = "       ; ";
    section->passage_noun = "instruction";
    put_opening(&listing, &section->opening);
    if (function->symbol->has_size)
        ha_putf(&section->closing, "; Total bytes of code %llu\n",
                (unsigned long long)function->symbol->size);
    return put_rows(&listing, section);
}
