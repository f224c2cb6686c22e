/* Hands lines to a reader and collects what it says about them. */
#include "input/listing/builder.h"

#include "base/limits.h"
#include "input/listing/rows/rows.h"
#include "input/listing/rows/style.h"

enum { LINES_BETWEEN_CHECKS = 1 << 16 };

void ha_builder_deinit(struct ha_builder *builder)
{
    ha_vec_free(&builder->draft.items);
    free(builder->memo.slots);
    ha_labels_deinit(&builder->labels);
    ha_vec_free(&builder->names);
    ha_text_map_deinit(&builder->name_index);
    ha_buffer_deinit(&builder->scratch);
    ha_error_destroy(builder->error);
}

/* Code ends with its block, but a heading may stand before the block. */
static void pass_fence(struct ha_builder *builder)
{
    if (builder->draft.row_items)
        builder->ended_at_fence = ha_end_function(builder);
    builder->after_fence = true;
}

bool ha_next_line(struct ha_builder *builder, ha_str *line)
{
    builder->after_blank = builder->line_number == 0;
    builder->after_fence = false;
    while (!builder->error && builder->line_number < builder->lines->count) {
        if (builder->line_number % LINES_BETWEEN_CHECKS == 0)
            builder->error = ha_check_cancelled(builder->options);
        ha_str whole = builder->lines->items[builder->line_number++];
        *line = ha_skip_space(whole);
        builder->indentation = whole.size - line->size;
        if (ha_str_is(whole, HA_BREAK_LINE))
            ha_end_function(builder);
        else if (ha_str_is(*line, HA_GAP_LINE))
            ha_add_text(builder, HA_ITEM_GAP, *line);
        else if (ha_str_is(*line, HA_FENCE_LINE))
            pass_fence(builder);
        else if (line->size)
            return true;
        builder->after_blank |= whole.data != NULL;
        builder->paragraph += whole.data != NULL;
    }
    return false;
}

void ha_begin_function(struct ha_builder *builder, ha_str name)
{
    ha_end_function(builder);
    if (name.size)
        builder->draft.symbol.name = ha_keep(builder, name);
}

static ha_error *add_symbol(struct ha_builder *builder)
{
    struct ha_draft *draft = &builder->draft;
    struct ha_image *image = builder->listing->image;
    struct ha_symbol *symbol = &draft->symbol;
    const struct ha_metrics *metrics = &draft->metrics;
    if (!symbol->name) {
        unsigned number = ++builder->listing->unnamed_count;
        symbol->name =
            number == 1 ? "(unnamed)" : ha_arena_printf(&image->arena, "(unnamed %u)", number);
        NEED(symbol->name);
    }
    if (metrics->has_prolog_size || metrics->has_instruction_count || metrics->has_perf_score)
        NEED(symbol->metrics = ha_arena_copy(&image->arena, metrics, 1, sizeof *metrics));
    if (!symbol->listed && !symbol->problem)
        symbol->problem = "the listing gives only its size";
    if (!image->arch)
        image->arch = symbol->arch;
    NEED(ha_vec_push(&image->symbols, *symbol));
    return NULL;
}

static ha_error *refuse_foreign(struct ha_builder *builder, const char *name)
{
    struct ha_listing *listing = builder->listing;
    if (!listing->refusal)
        NEED(listing->refusal = ha_arena_printf(
                 &listing->image->arena,
                 "line %u: this code is for %s%san instruction set that hotasm does not know; it "
                 "reads x86, Arm and RISC-V",
                 builder->draft.items.items[0].line, name, *name ? ", " : ""));
    return NULL;
}

static ha_error *finish_draft(struct ha_builder *builder)
{
    struct ha_symbol *symbol = &builder->draft.symbol;
    NEED(!builder->labels.bytes.failed);
    symbol->arch = builder->options->arch ? builder->options->arch : builder->stated_arch;
    if (builder->draft.row_items) {
        struct ha_parse_style style = ha_choose_style(builder);
        if (builder->surveying)
            return NULL;
        const char *foreign = ha_foreign_set(builder);
        if (foreign)
            return refuse_foreign(builder, foreign);
        TRY(ha_make_rows(builder, &style));
    }
    if (symbol->listed || (symbol->name && (symbol->has_size || symbol->problem)))
        return add_symbol(builder);
    return NULL;
}

/* A draft that gave no symbol must not leave its costs to the next one. */
static void drop_stray_costs(struct ha_listing *listing)
{
    while (listing->costs.count &&
           ha_vec_last(&listing->costs).symbol >= listing->image->symbols.count)
        listing->costs.count--;
}

struct ha_symbol *ha_end_function(struct ha_builder *builder)
{
    struct ha_image *image = builder->listing->image;
    struct ha_draft *draft = &builder->draft;
    size_t count = image->symbols.count;
    if (!builder->error)
        ha_builder_fail(builder, finish_draft(builder));
    drop_stray_costs(builder->listing);
    draft->items.count = 0;
    *draft = (struct ha_draft){.items = draft->items};
    bool has_ended = image->symbols.count > count || builder->ended_at_fence;
    builder->ended_at_fence = false;
    return has_ended ? &ha_vec_last(&image->symbols) : NULL;
}

static bool starts_with_address(ha_str line)
{
    enum { FEWEST_DIGITS = 6 };
    ha_str rest = line;
    uint64_t address;
    return ha_cut_hex(&rest, &address) && line.size - rest.size >= FEWEST_DIGITS &&
           (ha_first(rest) == ':' || ha_is_space(ha_first(rest)));
}

void ha_add_item(struct ha_builder *builder, const struct ha_draft_item *item)
{
    struct ha_draft *draft = &builder->draft;
    if (draft->items.count >= HA_NONE / 2)
        ha_builder_fail(builder,
                        ha_fail("line %zu: the function is too long", builder->line_number));
    if (builder->error || !ha_builder_got(builder, ha_vec_push(&draft->items, *item)))
        return;
    struct ha_draft_item *added = &ha_vec_last(&draft->items);
    added->indentation = (uint32_t)builder->indentation;
    added->line = (uint32_t)builder->line_number;
    added->paragraph = builder->paragraph;
    if (ha_item_is_row(item) && ha_is_relocation(item->text))
        added->kind = ha_str_has(item->text, "*ABS*") ? HA_ITEM_NOTE : HA_ITEM_RELOCATION;
    if (item->kind == HA_ITEM_SOURCE_OR_STRAY && starts_with_address(item->text))
        added->kind = HA_ITEM_STRAY;
    draft->row_items += ha_item_is_row(added);
}

void ha_add_text(struct ha_builder *builder, enum ha_item_kind kind, ha_str text)
{
    ha_add_item(builder, &(struct ha_draft_item){.kind = kind, .text = text});
}

void ha_add_label(struct ha_builder *builder, ha_str name)
{
    ha_add_text(builder, HA_ITEM_LABEL, name);
}

void ha_add_loose_line(struct ha_builder *builder, ha_str line)
{
    struct ha_draft_item row = {.kind = HA_ITEM_ROW_OR_PROSE, .text = line};
    row.bytes = ha_cut_code_bytes(&row.text);
    if (row.bytes.size && !ha_may_be_instruction(row.text))
        row = (struct ha_draft_item){.kind = row.kind, .text = line};
    if (!ha_is_letter(ha_first(row.text)) && ha_first(row.text) != '{') {
        if (!ha_is_comment(line))
            ha_add_text(builder, HA_ITEM_STRAY, line);
        return;
    }
    if (builder->after_blank && !builder->draft.symbol.name) {
        enum ha_arch arch = ha_arch_of_paragraph(builder);
        if (arch && builder->draft.voted && !ha_same_family(arch, builder->draft.voted))
            ha_end_function(builder);
        if (arch)
            builder->draft.voted = arch;
    }
    ha_add_item(builder, &row);
}

uint16_t ha_event_index(struct ha_builder *builder, ha_str name, enum ha_precision precision)
{
    struct ha_listing *listing = builder->listing;
    struct ha_event event = {.precision = precision};
    for (size_t i = 0; i < listing->events.count; i++) {
        if (!ha_str_is(name, listing->events.items[i].name))
            continue;
        if (ha_event_has_counts(&listing->events.items[i]) != ha_event_has_counts(&event))
            ha_builder_fail(builder, ha_fail("line %zu: %.*s has both counts and percentages; "
                                             "give these parts separately",
                                             builder->line_number, HA_STR_ARGS(name)));
        return (uint16_t)i;
    }
    if (listing->events.count == HA_MAX_EVENTS) {
        ha_builder_fail(builder, ha_fail("line %zu: more than the limit of %u events",
                                         builder->line_number, HA_MAX_EVENTS));
        return 0;
    }
    event.name = ha_keep(builder, name);
    if (!ha_builder_got(builder, ha_vec_push(&listing->events, event)))
        return 0;
    return (uint16_t)(listing->events.count - 1);
}

void ha_add_cost(struct ha_builder *builder, uint16_t event, struct ha_cost cost)
{
    struct ha_draft_item item = {
        .kind = HA_ITEM_COST, .event = event, .samples = cost.samples, .value = cost.period};
    if (cost.samples || cost.period)
        ha_add_item(builder, &item);
}
