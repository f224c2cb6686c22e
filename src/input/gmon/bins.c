/*
 * A bin that straddles functions is divided as gprof divides it, so that their times agree. Inside
 * a function, it is divided evenly over the instructions that start in it.
 */
#include "input/gmon/bins.h"

#include "isa/decoder.h"

enum { MAX_FUNCTIONS_IN_A_BIN = 16, MAX_ROWS_IN_A_BIN = 16 };

struct spreader {
    const struct ha_gmon_target *target;
    struct ha_decoder *decoder;
    struct ha_arena arena;
    struct ha_map code_of_function; /* indexes of `codes` */
    HA_VEC(struct ha_code) codes;
};

/* From `start` up to `end`, in the image's addresses. */
struct range {
    uint64_t start, end;
};

static void spreader_deinit(struct spreader *spreader)
{
    ha_decoder_destroy(spreader->decoder);
    ha_arena_deinit(&spreader->arena);
    ha_map_deinit(&spreader->code_of_function);
    ha_vec_free(&spreader->codes);
}

struct ha_cost ha_gmon_cost(const struct ha_gmon *gmon, uint64_t count)
{
    uint64_t period = ha_str_is(gmon->unit, "seconds") ? 1000000000 / gmon->rate : 1;
    return (struct ha_cost){count, count * HA_MAX(period, 1)};
}

const struct ha_symbol *ha_gmon_function_at(const struct ha_image *image, uint64_t address)
{
    const struct ha_symbol *symbol = ha_image_symbol_at(image, address, HA_LATEST);
    return symbol && symbol->filler && symbol > image->symbols.items ? symbol - 1 : symbol;
}

/* Removes and returns `part` out of `whole` of the cost. The last part gets all that is left. */
static struct ha_cost take_share(struct ha_cost *left, uint64_t part, uint64_t whole)
{
    double fraction = (double)part / (double)whole;
    struct ha_cost share = *left;
    if (part < whole)
        share = (struct ha_cost){(uint64_t)((double)left->samples * fraction),
                                 (uint64_t)((double)left->period * fraction)};
    left->samples -= share.samples;
    left->period -= share.period;
    return share;
}

/* No rows if it cannot be decoded; the report says why. */
static ha_error *code_of(struct spreader *spreader, const struct ha_function *function,
                         struct ha_code *code)
{
    const struct ha_symbol *symbol = function->symbol;
    uint32_t *index = ha_map_place(&spreader->code_of_function, function->index, 0);
    NEED(index);
    *code = *index == HA_NONE ? (struct ha_code){0} : spreader->codes.items[*index];
    if (*index != HA_NONE || !symbol->bytes)
        return NULL;
    struct ha_decode_request request = ha_request_to_decode(function->image, symbol);
    TRY(ha_warn_instead(NULL, ha_decode(spreader->decoder, &request, &spreader->arena, code)));
    NEED(ha_vec_push(&spreader->codes, *code));
    *index = (uint32_t)spreader->codes.count - 1;
    return NULL;
}

static ha_error *add_to_function(struct spreader *spreader, const struct ha_symbol *symbol,
                                 struct range bin, struct ha_cost cost)
{
    const struct ha_gmon_target *target = spreader->target;
    struct ha_function *function;
    struct ha_code code;
    TRY(ha_subject_function(target->subject, target->image, symbol, &function));
    TRY(code_of(spreader, function, &code));
    bool is_in_part = symbol->part_offset && bin.end > symbol->part_address &&
                      bin.start < ha_symbol_address(symbol, symbol->size);
    uint64_t base = is_in_part ? symbol->part_address : symbol->address;
    uint64_t before = is_in_part ? symbol->part_offset : 0;
    uint64_t start = HA_MIN(before + HA_MAX(bin.start, base) - base, symbol->size - 1);
    uint64_t end = before + HA_MAX(bin.end, base) - base;
    uint32_t first = HA_FIRST_WHERE(i, code.row_count, code.rows[i].offset >= start);
    uint32_t after = HA_FIRST_WHERE(i, code.row_count, code.rows[i].offset >= end);
    struct ha_hit hit = {(uint32_t)start, target->event, target->run, cost};
    NEED(first < after || ha_vec_push(&function->hits, hit));
    for (uint32_t row = first; row < HA_MIN(after, first + MAX_ROWS_IN_A_BIN); row++) {
        hit.offset = code.rows[row].offset;
        hit.cost = take_share(&cost, 1, HA_MIN(after, first + MAX_ROWS_IN_A_BIN) - row);
        NEED(ha_vec_push(&function->hits, hit));
    }
    return NULL;
}

/* gprof counts in units of two bytes, and gives a unit to the function that holds its second. */
static ha_error *add_bin(struct spreader *spreader, struct range charged, struct range counted,
                         struct ha_cost cost)
{
    const struct ha_image *image = spreader->target->image;
    const struct ha_extent *extents = image->extents.items;
    uint64_t at = charged.start, end = HA_MAX(charged.end, at + 2);
    for (unsigned parts = 1; at < end; parts++) {
        const struct ha_symbol *symbol = ha_gmon_function_at(image, at + 1);
        size_t next = HA_FIRST_WHERE(i, image->extents.count, extents[i].start > at + 1);
        next += next < image->extents.count && image->symbols.items[extents[next].symbol].filler;
        uint64_t until = end;
        if (next < image->extents.count && parts < MAX_FUNCTIONS_IN_A_BIN)
            until = HA_MIN(end, extents[next].start / 2 * 2);
        struct ha_cost share = take_share(&cost, until - at, end - at);
        if (symbol)
            TRY(add_to_function(spreader, symbol, counted, share));
        at = until;
    }
    return NULL;
}

ha_error *ha_gmon_add_bins(const struct ha_gmon *gmon, const struct ha_gmon_target *target)
{
    HA_SCOPED(spreader_deinit) struct spreader spreader = {target, ha_decoder_create()};
    NEED(spreader.decoder);
    ha_vec_each (stated, &gmon->histograms) {
        struct ha_gmon_histogram histogram = *stated;
        histogram.low -= target->bias;
        histogram.high -= target->bias;
        for (uint64_t bin = 0; histogram.counters.left; bin++) {
            uint16_t count = ha_read_u16(&histogram.counters);
            if (!count)
                continue;
            struct range charged = {ha_gmon_gprof_bin_start(&histogram, bin),
                                    ha_gmon_gprof_bin_start(&histogram, bin + 1)};
            struct range counted = {ha_gmon_bin_start(&histogram, bin),
                                    ha_gmon_bin_start(&histogram, bin + 1)};
            TRY(add_bin(&spreader, charged, counted, ha_gmon_cost(gmon, count)));
        }
    }
    return NULL;
}
