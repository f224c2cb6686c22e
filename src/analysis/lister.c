#include "analysis/lister.h"

#include "analysis/analysis.h"
#include "analysis/estimate/estimator.h"
#include "base/limits.h"
#include "isa/descriptor.h"
#include "runtime/runtime.h"

struct ha_lister {
    const ha_options *options;
    const ha_subject *subject;
    struct ha_estimator *estimator; /* NULL if no estimates are wanted */
    struct ha_decoder *decoders[HA_MAX_THREADS];
    struct {
        bool asked;
        ha_error *error;
    } decodable[HA_ARCH_COUNT];
};

/* Text is kept as it was written, unless there are bytes and another syntax is asked for. */
static bool uses_text(const struct ha_symbol *symbol, const ha_options *options)
{
    return symbol->listed && !(symbol->bytes && ha_traits_of(symbol->arch)->has_syntaxes &&
                               options->has_syntax && options->syntax != symbol->listed->syntax);
}

/* The only data that the ELF reader marks within x86 code are the tables of Haskell's collector. */
static void mark_tables_as_padding(const struct ha_listing_request *request, struct ha_code *code)
{
    const struct ha_symbol *symbol = request->symbol;
    if (request->image->kind != HA_IMAGE_ELF || !ha_arch_is_x86(symbol->arch) ||
        symbol->region_count < 2)
        return;
    ha_each (row, code->rows, code->row_count)
        row->padding |= ha_symbol_holds_data_at(symbol, row->offset);
}

static ha_error *decode(struct ha_decoder *decoder, const struct ha_listing_request *request,
                        const struct ha_region *regions, uint32_t region_count,
                        struct ha_arena *arena, struct ha_code *code)
{
    const struct ha_symbol *symbol = request->symbol;
    struct ha_decode_request bytes = ha_request_to_decode(request->image, symbol);
    if (ha_traits_of(symbol->arch)->has_syntaxes)
        bytes.syntax = request->options->syntax;
    bytes.regions = regions;
    bytes.region_count = region_count;
    *code = (struct ha_code){0};
    TRY(ha_decode(decoder, &bytes, arena, code));
    mark_tables_as_padding(request, code);
    for (uint32_t row = 0; !symbol->has_address && row < code->row_count; row++)
        code->rows[row].has_address = false;
    return NULL;
}

ha_error *ha_list_symbol(struct ha_decoder *decoder, const struct ha_listing_request *request,
                         struct ha_arena *arena, struct ha_warnings *warnings, struct ha_code *code)
{
    const struct ha_symbol *symbol = request->symbol;
    HA_SCOPED(ha_analysis_deinit)
    struct ha_analysis analysis = {.image = request->image,
                                   .symbol = symbol,
                                   .view = request->view,
                                   .arena = arena,
                                   .warnings = warnings,
                                   .code = code,
                                   .with_data = request->with_data};
    *code = (struct ha_code){.arch = symbol->arch};
    if (uses_text(symbol, request->options))
        TRY(ha_code_copy(symbol->listed, arena, code));
    else if (symbol->bytes && symbol->size <= HA_MAX_FUNCTION_BYTES)
        TRY(decode(decoder, request, symbol->regions, symbol->region_count, arena, code));
    TRY(ha_analyse(&analysis));
    if (analysis.misread.count && !uses_text(symbol, request->options)) {
        struct ha_region *regions;
        uint32_t region_count;
        TRY(ha_regions_without_misread(&analysis, &regions, &region_count));
        TRY(decode(decoder, request, regions, region_count, arena, code));
        TRY(ha_analyse(&analysis));
    }
    if (request->with_data && symbol->runtime && symbol->runtime->mark_addresses)
        TRY(symbol->runtime->mark_addresses(symbol, code));
    return NULL;
}

/* NULL without memory. */
static struct ha_decoder *decoder_of(struct ha_lister *lister, unsigned worker)
{
    if (!lister->decoders[worker])
        lister->decoders[worker] = ha_decoder_create();
    return lister->decoders[worker];
}

ha_error *ha_lister_sum_up(struct ha_lister *lister, struct ha_load load,
                           const struct ha_function *function, struct ha_code *code)
{
    TRY(ha_add_up_lines(code, load.arena));
    if (!load.is_shown)
        return NULL;
    ha_count_iterations(code, lister->subject);
    ha_mark_waits(code, lister->subject);
    return lister->estimator ? ha_add_estimates(lister->estimator, load, function, code) : NULL;
}

/* In an object file, a cold part is analysed at a made-up address, which is not for readers. */
static void hide_made_up_addresses(const struct ha_symbol *symbol, struct ha_code *code)
{
    for (uint32_t row = 0; symbol->part_offset && row < code->row_count; row++)
        code->rows[row].has_address &= code->rows[row].offset < symbol->part_offset;
}

ha_error *ha_lister_decode(struct ha_lister *lister, struct ha_load load,
                           const struct ha_function *function, struct ha_code *code)
{
    struct ha_decoder *decoder = decoder_of(lister, load.worker);
    const struct ha_symbol *symbol = function->symbol;
    struct ha_listing_request request = {function->image, symbol, .options = lister->options};
    NEED(decoder);
    return decode(decoder, &request, symbol->regions, symbol->region_count, load.arena, code);
}

ha_error *ha_lister_load(struct ha_lister *lister, struct ha_load load,
                         const struct ha_function *function, struct ha_code *code)
{
    struct ha_decoder *decoder = decoder_of(lister, load.worker);
    NEED(decoder);
    struct ha_view view = ha_image_view(function->image, function->symbol);
    const ha_options *options = lister->options;
    struct ha_listing_request request = {function->image, function->symbol, &view, options,
                                         load.with_data};
    TRY(ha_list_symbol(decoder, &request, load.arena, NULL, code));
    TRY(ha_add_costs(code, function, (uint32_t)lister->subject->events.count, load.arena));
    struct ha_analysis analysis = {function->image,
                                   function->symbol,
                                   &view,
                                   load.arena,
                                   options->source ? load.warnings : NULL,
                                   code};
    if (load.with_source || (options->source && load.is_shown))
        TRY(ha_add_source(&analysis));
    if (options->no_source)
        TRY(ha_remove_source_text(&analysis));
    if (load.is_shown && function->image->relocatable)
        hide_made_up_addresses(function->symbol, code);
    if (load.is_shown && code->row_count)
        TRY(ha_add_counts(code, function, lister->subject, load.arena));
    return ha_lister_sum_up(lister, load, function, code);
}

ha_error *ha_lister_create(const ha_options *options, const ha_subject *subject,
                           struct ha_lister **lister)
{
    NEED(*lister = calloc(1, sizeof **lister));
    (*lister)->options = options;
    (*lister)->subject = subject;
    if (options->estimate || options->cpu || ha_counted_runs(subject))
        NEED((*lister)->estimator = ha_estimator_create(options));
    return NULL;
}

void ha_lister_destroy(struct ha_lister *lister)
{
    if (!lister)
        return;
    for (size_t i = 0; i < HA_COUNT(lister->decoders); i++)
        ha_decoder_destroy(lister->decoders[i]);
    for (size_t i = 0; i < HA_COUNT(lister->decodable); i++)
        ha_error_destroy(lister->decodable[i].error);
    ha_estimator_destroy(lister->estimator);
    free(lister);
}

static ha_error *decoding_problem(struct ha_lister *lister, enum ha_arch arch, const char **problem)
{
    if (!lister->decodable[arch].asked) {
        struct ha_decoder *decoder = decoder_of(lister, 0);
        NEED(decoder);
        lister->decodable[arch].error = ha_decoder_check(decoder, arch);
        lister->decodable[arch].asked = true;
    }
    const ha_error *error = lister->decodable[arch].error;
    *problem = error ? ha_error_message(error) : NULL;
    return NULL;
}

ha_error *ha_lister_problem(struct ha_lister *lister, const struct ha_function *function,
                            const char **problem)
{
    const struct ha_symbol *symbol = function->symbol;
    *problem = NULL;
    if (uses_text(symbol, lister->options))
        return NULL;
    if (!symbol->bytes)
        *problem = symbol->problem ? symbol->problem : HA_NO_CODE_PROBLEM;
    else if (symbol->size > HA_MAX_FUNCTION_BYTES)
        *problem = "it is larger than the limit of 16 MiB for one function";
    else if (symbol->runtime && symbol->runtime->problem_of)
        *problem = symbol->runtime->problem_of(symbol);
    return *problem ? NULL : decoding_problem(lister, symbol->arch, problem);
}

ha_error *ha_lister_load_if_readable(struct ha_lister *lister, struct ha_arena *arena,
                                     const struct ha_function *function, struct ha_code *code)
{
    const char *problem;
    *code = (struct ha_code){0};
    TRY(ha_lister_problem(lister, function, &problem));
    return problem ? NULL
                   : ha_lister_load(lister, (struct ha_load){0, arena, .with_source = true},
                                    function, code);
}
