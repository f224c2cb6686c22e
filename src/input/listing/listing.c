/* Has the reader of each dialect in a text add its functions to one image. */
#include "input/listing/dialect/form.h"
#include "input/listing/passages.h"
#include "input/listing/refusals.h"

enum { SURVEYED_LINES = 400 };

void ha_listing_deinit(struct ha_listing *listing)
{
    ha_image_destroy(listing->image);
    ha_vec_free(&listing->events);
    ha_vec_free(&listing->costs);
}

static ha_error *run_reader(const struct ha_dialect *dialect, struct ha_builder *builder)
{
    builder->habits = dialect->habits;
    size_t count = builder->listing->image->symbols.count;
    if (dialect->rules)
        ha_read_form(builder, dialect->rules);
    else
        dialect->read(builder);
    ha_end_function(builder);
    builder->listing->image->is_of_jit |=
        dialect->habits.of_jit && builder->listing->image->symbols.count > count;
    return HA_TAKE(builder->error);
}

/* The first function may be too short to tell its instruction set, so later ones vote first. */
static ha_error *survey(struct ha_listing_passage part, struct ha_builder *real)
{
    ha_line_list start = {real->lines->items + part.first};
    start.count = HA_MIN(real->lines->count - part.first, SURVEYED_LINES);
    HA_AUTO_LISTING struct ha_listing listing = {ha_image_create(HA_IMAGE_LISTING, "")};
    NEED(listing.image);
    HA_SCOPED(ha_builder_deinit)
    struct ha_builder builder = {
        .lines = &start, .listing = &listing, .options = real->options, .surveying = true};
    ha_error *error = run_reader(part.dialect, &builder);
    real->votes = builder.votes;
    return ha_warn_instead(NULL, error);
}

/* A reader takes all its parts at once, since one may tell of another, as a heading does. */
static ha_error *read_dialect(struct ha_builder blank, const ha_passage_list *parts,
                              const struct ha_listing_passage *first)
{
    HA_AUTO_FREE ha_line_list own = {0};
    HA_SCOPED(ha_builder_deinit) struct ha_builder builder = blank;
    if (parts->count > 1) {
        NEED(ha_vec_reserve(&own, blank.lines->count));
        ha_vec_each (part, parts) {
            for (size_t i = part->first; i < part->end; i++)
                own.items[own.count++] = part->dialect == first->dialect ? blank.lines->items[i]
                                         : i == part->first              ? ha_str_of(HA_BREAK_LINE)
                                                                         : (ha_str){0};
        }
        builder.lines = &own;
    }
    TRY(survey(*first, &builder));
    TRY(ha_memo_init(&builder.memo, builder.lines->count));
    return run_reader(first->dialect, &builder);
}

static bool is_first_of_dialect(const ha_passage_list *parts, const struct ha_listing_passage *part)
{
    const struct ha_listing_passage *first = parts->items;
    while (first->dialect != part->dialect)
        first++;
    return first == part;
}

static const struct ha_instruction *listed_row(const struct ha_view *view, uint64_t address)
{
    const struct ha_symbol *symbol = view->symbol;
    if (!symbol || !symbol->listed || !symbol->bytes)
        return NULL;
    uint32_t row = ha_code_row_at(symbol->listed, ha_symbol_offset(symbol, address));
    return row == HA_NONE ? NULL : &symbol->listed->rows[row];
}

static ha_error *listed_site(const struct ha_view *view, uint64_t address, size_t size,
                             struct ha_arena *arena, struct ha_reference *reference)
{
    const struct ha_instruction *row = listed_row(view, address);
    if (row && row->reference.to.kind)
        *reference = row->reference;
    return NULL;
}

static ha_error *listed_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                               struct ha_warnings *warnings, struct ha_source *source)
{
    const struct ha_instruction *row = listed_row(view, address);
    if (row && row->source)
        *source = *row->source;
    return NULL;
}

ha_error *ha_listing_read(const ha_line_list *lines, const char *path, const ha_options *options,
                          struct ha_warnings *warnings, struct ha_listing *listing)
{
    /* Bytes that are decoded again keep the names and source lines that the text gave them. */
    static const struct ha_view_ops view = {.site = listed_site, .source = listed_source};
    HA_AUTO_FREE ha_passage_list parts = {0};
    TRY(ha_find_dialects(lines, options->dialect, &parts));
    if (!options->dialect && parts.count && parts.items[0].dialect != &ha_dialect_benchmark)
        TRY(ha_refuse_known_forms(lines));
    NEED(listing->image = ha_image_create(HA_IMAGE_LISTING, path));
    struct ha_builder blank = {
        .lines = lines, .listing = listing, .options = options, .warnings = warnings};
    ha_vec_each (part, &parts) {
        if (is_first_of_dialect(&parts, part))
            TRY(read_dialect(blank, &parts, part));
    }
    if (listing->refusal && !listing->image->symbols.count)
        return ha_fail("%s", listing->refusal);
    if (listing->refusal)
        ha_warn(warnings, "%s: %s", path, listing->refusal);
    listing->image->view.ops = &view;
    return ha_image_index(listing->image);
}
