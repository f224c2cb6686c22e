/* Finds the dialect of a text and has its reader make an image of it. */
#include "input/listing/dialect/readers.h"
#include "input/listing/rows/style.h"

enum {
    LINES_AFTER_CLAIM = 300, /* are searched for a claim that weighs more */
    SURVEYED_LINES = 400,
};

static const struct ha_dialect *const dialects[] = {HA_DIALECTS};

void ha_listing_deinit(struct ha_listing *listing)
{
    ha_image_destroy(listing->image);
    ha_vec_free(&listing->events);
    ha_vec_free(&listing->costs);
}

/* Claims in the order of the table, then suspicions. */
enum { RANKS = 2 * HA_COUNT(dialects) };

/* The first rank before `limit` that the line has, or `limit`. */
static size_t rank_of(ha_str line, size_t limit)
{
    for (size_t rank = 0; line.size && rank < limit; rank++) {
        const struct ha_dialect *dialect = dialects[rank % HA_COUNT(dialects)];
        bool (*test)(ha_str) = rank < HA_COUNT(dialects) ? dialect->claims : dialect->suspects;
        if (test && test(line))
            return rank;
    }
    return limit;
}

bool ha_is_listing_line(ha_str line)
{
    ha_str code = line, label;
    ha_cut_assembly_label(&code, &label);
    return rank_of(line, RANKS) < RANKS || ha_may_be_instruction(code);
}

static const struct ha_dialect *detect(const ha_line_list *lines)
{
    size_t best = RANKS, end = lines->count;
    for (size_t i = 0; i < end; i++) {
        size_t found = rank_of(ha_skip_space(lines->items[i]), best);
        if (found < best)
            end = HA_MIN(lines->count, i + LINES_AFTER_CLAIM);
        best = found;
    }
    return best < RANKS ? dialects[best % HA_COUNT(dialects)] : &ha_dialect_assembly;
}

/* Its heading ends in the instruction set. Its columns vary too much to be told apart. */
static bool is_own_text_report(const ha_line_list *lines)
{
    for (size_t i = 0; i < HA_MIN(lines->count, 3); i++) {
        ha_str fields = ha_after(lines->items[i], " · ");
        ha_str last = ha_str_from(fields, ha_str_find_last(fields, " · "));
        if (last.size < sizeof " · RISC-V 64 " && ha_arch_mentioned(last))
            return true;
    }
    return false;
}

static ha_error *find_dialect(const char *name, const struct ha_dialect **dialect)
{
    HA_AUTO_FREE struct ha_buffer known = {0};
    for (size_t i = 0; i < HA_COUNT(dialects); i++) {
        *dialect = dialects[i];
        if (strcmp(dialects[i]->name, name) == 0)
            return NULL;
        ha_putf(&known, "%s%s", i ? ", " : "", dialects[i]->name);
    }
    return ha_fail("there is no dialect \"%s\"; choose from %s", name, ha_buffer_text(&known));
}

static ha_error *run_reader(const struct ha_dialect *dialect, const char *path,
                            struct ha_builder *builder)
{
    NEED(builder->listing->image = ha_image_create(HA_IMAGE_LISTING, path));
    builder->habits = dialect->habits;
    builder->listing->image->is_of_jit = dialect->habits.of_jit;
    dialect->read(builder);
    ha_end_function(builder);
    return HA_TAKE(builder->error);
}

/* The first function may be too short to tell its instruction set, so later ones vote first. */
static ha_error *survey(const struct ha_dialect *dialect, const char *path, struct ha_builder *real)
{
    ha_line_list start = *real->lines;
    start.count = HA_MIN(start.count, SURVEYED_LINES);
    HA_AUTO_LISTING struct ha_listing listing = {0};
    HA_SCOPED(ha_builder_deinit)
    struct ha_builder builder = {
        .lines = &start, .listing = &listing, .options = real->options, .surveying = true};
    ha_error *error = run_reader(dialect, path, &builder);
    real->votes = builder.votes;
    return ha_warn_instead(NULL, error);
}

static const struct ha_instruction *listed_row(const struct ha_view *view, uint64_t address)
{
    const struct ha_symbol *symbol = view->symbol;
    if (!symbol || !symbol->listed || !symbol->bytes)
        return NULL;
    uint32_t row = ha_code_row_at(symbol->listed, address - symbol->address);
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
    const struct ha_dialect *dialect;
    if (options->dialect)
        TRY(find_dialect(options->dialect, &dialect));
    else
        dialect = detect(lines);
    if (!options->dialect && dialect != &ha_dialect_benchmark && is_own_text_report(lines))
        return ha_fail("this is hotasm's text output, which it does not read; use --format "
                       "markdown, or `hotasm save`");
    HA_SCOPED(ha_builder_deinit)
    struct ha_builder builder = {
        .lines = lines, .listing = listing, .options = options, .warnings = warnings};
    TRY(survey(dialect, path, &builder));
    TRY(ha_memo_init(&builder.memo, lines->count));
    TRY(run_reader(dialect, path, &builder));
    listing->image->view.ops = &view;
    return ha_image_index(listing->image);
}
