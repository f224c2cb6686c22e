/* Walks a function's bytes region by region, and tells code from data and filler. */
#include "isa/arm/exception.h"
#include "isa/backends.h"
#include "isa/data.h"

struct ha_decoder *ha_decoder_create(void)
{
    return calloc(1, sizeof(struct ha_decoder));
}

void ha_decoder_destroy(struct ha_decoder *decoder)
{
    if (!decoder)
        return;
    ha_x86_cache_deinit(&decoder->x86);
    ha_llvm_deinit(&decoder->llvm);
    ha_vec_free(&decoder->pools.units);
    ha_vec_free(&decoder->rows);
    free(decoder);
}

ha_error *ha_decoder_check(struct ha_decoder *decoder, enum ha_arch arch)
{
    if (!ha_isa_of(arch)->decode)
        return ha_fail("its instruction set is not supported");
    return ha_arch_is_x86(arch) ? NULL : ha_llvm_check(&decoder->llvm, arch);
}

static void start_row(const struct ha_site *site, struct ha_instruction *row)
{
    *row = HA_INSTRUCTION_INIT;
    row->arch = site->arch;
    row->bytes = site->bytes;
    row->address = site->address;
    row->has_address = row->has_offset = true;
}

static ha_error *decode_instruction(struct ha_decoder *decoder, const struct ha_site *site,
                                    struct ha_instruction *row)
{
    TRY(ha_isa_of(site->arch)->decode(decoder, site, row));
    return row->mnemonic ? NULL : ha_undecoded_row(site, row);
}

static struct ha_site site_of(const struct ha_decode_request *request, struct ha_arena *arena)
{
    bool has_syntaxes = ha_arch_is_x86(request->arch) && request->syntax != HA_SYNTAX_GO;
    return (struct ha_site){request->arch,
                            has_syntaxes ? request->syntax : HA_SYNTAX_INTEL,
                            request->features,
                            request->bytes,
                            request->size,
                            request->address,
                            arena};
}

struct ha_decode_request ha_request_to_decode(const struct ha_image *image,
                                              const struct ha_symbol *symbol)
{
    return (struct ha_decode_request){.arch = symbol->arch,
                                      .features = image->features,
                                      .bytes = symbol->bytes,
                                      .size = symbol->size,
                                      .address = symbol->address,
                                      .regions = symbol->regions,
                                      .region_count = symbol->region_count,
                                      .big_endian = image->big_endian,
                                      .part_offset = symbol->part_offset,
                                      .part_address = symbol->part_address};
}

ha_error *ha_decode_one(struct ha_decoder *decoder, const struct ha_decode_request *request,
                        struct ha_arena *arena, struct ha_instruction *row)
{
    struct ha_site site = site_of(request, arena);
    if (request->arch == HA_ARCH_CORTEX_M && ha_is_exception_return(site.address)) {
        start_row(&site, row);
        return ha_exception_return_row(&site, row);
    }
    if (request->arch == HA_ARCH_THUMB || request->arch == HA_ARCH_CORTEX_M)
        site.address &= ~1ull;
    start_row(&site, row);
    if (!request->size)
        return ha_fail("there are no bytes to decode");
    TRY(ha_decoder_check(decoder, request->arch));
    return decode_instruction(decoder, &site, row);
}

struct walk {
    struct ha_decoder *decoder;
    const struct ha_decode_request *request;
    struct ha_site site;
    uint32_t region_size;
    bool falls_in; /* the previous instruction goes on to here */
};

static ha_error *decode_data(struct walk *walk, struct ha_instruction *row)
{
    const struct ha_site *site = &walk->site;
    unsigned unit = ha_pools_unit_at(&walk->decoder->pools, row->offset);
    /* Each entry of a table that analysis has found is a region of its own. */
    bool is_pointer = walk->region_size == ha_arch_pointer_size(site->arch);
    row->size = unit ? unit : is_pointer ? walk->region_size : 4;
    while (row->size > site->size || (!unit && site->address % row->size))
        row->size /= 2;
    return ha_data_row(site, walk->request->big_endian, row);
}

/* Where nothing falls in, zeros and int3 are filler. */
static ha_error *decode_unreached(struct walk *walk, struct ha_instruction *row)
{
    const struct ha_site *site = &walk->site;
    bool is_x86 = ha_arch_is_x86(site->arch);
    size_t zeros = 0, limit = is_x86 || !row->offset ? site->size : HA_MIN(site->size, 4);
    while (zeros < limit && !site->bytes[zeros] &&
           !ha_pools_unit_at(&walk->decoder->pools, row->offset + zeros))
        zeros++;
    /* As x86 code, an odd number of zeros would swallow the start of what follows. */
    if (is_x86 ? zeros > 1 || zeros == site->size : zeros == walk->request->size) {
        row->size = (uint32_t)zeros;
        return ha_zero_row(site, row);
    }
    if (zeros >= 4 && ha_arch_is_arm32(site->arch) && row->offset &&
        ha_instruction_is_data(row - 1))
        return decode_data(walk, row); /* an entry of a pool that no row was seen to use */
    TRY(decode_instruction(walk->decoder, site, row));
    row->padding |= zeros >= row->size || (is_x86 && site->bytes[0] == 0xcc);
    return NULL;
}

/* V8 loads a wide constant again from the instruction that has it as its last operand. */
static ha_error *ends_with_datum(struct walk *walk, size_t room, struct ha_instruction *row,
                                 bool *ends)
{
    struct ha_instruction trial = *row;
    TRY(decode_instruction(walk->decoder, &walk->site, &trial));
    *ends = ha_has_role(&trial, HA_ROLE_MOVE) &&
            trial.size == room + ha_pools_unit_at(&walk->decoder->pools, row->offset + room);
    return NULL;
}

static ha_error *decode_code(struct walk *walk, struct ha_instruction *row)
{
    enum { LONGEST_INSTRUCTION = 22 };
    struct ha_pools *pools = &walk->decoder->pools;
    struct ha_site *site = &walk->site;
    /* Arm's pools often follow a call that does not return. x86 code may read its own bytes. */
    if (pools->units.count && (!walk->falls_in || !ha_arch_is_x86(site->arch))) {
        size_t near = HA_MIN(site->size, LONGEST_INSTRUCTION);
        size_t room = ha_pools_room(pools, row->offset, near);
        if (!room)
            return decode_data(walk, row);
        bool is_operand = false;
        if (room < near && ha_arch_is_x86(site->arch))
            TRY(ends_with_datum(walk, room, row, &is_operand));
        if (room < near && !is_operand)
            site->size = room;
    }
    TRY(walk->falls_in ? decode_instruction(walk->decoder, site, row)
                       : decode_unreached(walk, row));
    /* A compiler that splits a function keeps no data in it. */
    if (!walk->request->part_offset &&
        (row->reference.use > HA_USE_BRANCH || ha_arch_is_arm32(site->arch)))
        TRY(ha_pools_note(pools, walk->request, site->syntax, row));
    return NULL;
}

static ha_error *decode_region(struct walk *walk, enum ha_arch arch, size_t start, size_t end)
{
    const struct ha_decode_request *request = walk->request;
    struct ha_decoder *decoder = walk->decoder;
    struct ha_site *site = &walk->site;
    if (arch != HA_ARCH_UNKNOWN && start < end)
        TRY(ha_decoder_check(decoder, arch));
    site->arch = arch != HA_ARCH_UNKNOWN ? arch : request->arch;
    uint64_t base = request->part_offset && start >= request->part_offset
                        ? request->part_address - request->part_offset
                        : request->address;
    if (start < request->part_offset && end > request->part_offset) {
        TRY(decode_region(walk, arch, start, request->part_offset));
        return decode_region(walk, arch, request->part_offset, end);
    }
    decoder->llvm.next_address = ~(base + start);
    walk->region_size = (uint32_t)(end - start);
    for (size_t offset = start; offset < end;) {
        site->bytes = request->bytes + offset;
        site->size = end - offset;
        site->address = base + offset;
        NEED(ha_vec_reserve(&decoder->rows, decoder->rows.count + 1));
        struct ha_instruction *row = &decoder->rows.items[decoder->rows.count++];
        start_row(site, row);
        row->offset = (uint32_t)offset;
        TRY(arch != HA_ARCH_UNKNOWN ? decode_code(walk, row) : decode_data(walk, row));
        if (walk->falls_in || !row->padding)
            walk->falls_in = ha_flow_goes_on(row->flow);
        offset += row->size;
    }
    return NULL;
}

static ha_error *decode_regions(struct walk *walk)
{
    const struct ha_decode_request *request = walk->request;
    enum ha_arch arch = request->arch;
    size_t start = 0;
    walk->decoder->rows.count = 0;
    /* A function is entered at its start, unless it is only the zeros between two others. */
    walk->falls_in = !request->size || request->bytes[0] ||
                     memcmp(request->bytes, request->bytes + 1, request->size - 1) != 0;
    for (uint32_t i = 0; i < request->region_count; i++) {
        size_t end = HA_MAX(start, HA_MIN(request->regions[i].offset, request->size));
        TRY(decode_region(walk, arch, start, end));
        arch = request->regions[i].arch;
        start = end;
    }
    return decode_region(walk, arch, start, request->size);
}

ha_error *ha_decode(struct ha_decoder *decoder, const struct ha_decode_request *request,
                    struct ha_arena *arena, struct ha_code *code)
{
    struct walk walk = {decoder, request, site_of(request, arena)};
    TRY(ha_decoder_check(decoder, request->arch));
    if (request->size >= UINT32_MAX)
        return ha_fail("a function of %zu bytes is too large to decode", request->size);
    decoder->pools.units.count = 0;
    decoder->pools.marked_behind = false;
    TRY(decode_regions(&walk));
    if (decoder->pools.marked_behind)
        TRY(decode_regions(&walk));
    *code = (struct ha_code){.arch = request->arch, .syntax = walk.site.syntax};
    NEED(code->rows = ha_arena_vec(arena, &decoder->rows));
    code->row_count = (uint32_t)decoder->rows.count;
    /* The room for a huge function would stay taken beside its copy. */
    enum { KEPT_ROWS = 1 << 15 };
    if (decoder->rows.count > KEPT_ROWS)
        ha_vec_free(&decoder->rows);
    return NULL;
}
