/* Walks a function's bytes region by region, and tells code from data and filler. */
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
    ha_vec_free(&decoder->rows);
    free(decoder);
}

ha_error *ha_decoder_check(struct ha_decoder *decoder, enum ha_arch arch)
{
    return ha_arch_is_x86(arch) ? NULL : ha_fail("its instruction set is not supported");
}

struct walk {
    struct ha_decoder *decoder;
    const struct ha_decode_request *request;
    struct ha_site site;
    bool falls_in; /* the previous instruction goes on to here */
};

static size_t count_zeros(const struct ha_site *site)
{
    size_t count = 0;
    while (count < site->size && !site->bytes[count])
        count++;
    return count;
}

static ha_error *decode_data(struct walk *walk, struct ha_instruction *row)
{
    const struct ha_site *site = &walk->site;
    row->size = 4;
    while (row->size > site->size || site->address % row->size)
        row->size /= 2;
    return ha_data_row(site, walk->request->big_endian, row);
}

static ha_error *decode_instruction(struct walk *walk, const struct ha_isa *isa,
                                    struct ha_instruction *row)
{
    const struct ha_site *site = &walk->site;
    size_t zeros = walk->falls_in ? 0 : count_zeros(site);
    /* As x86 code, an odd number of zeros would swallow the start of what follows. */
    if (ha_arch_is_x86(site->arch) && (zeros > 1 || zeros == site->size)) {
        row->size = (uint32_t)zeros;
        return ha_zero_row(site, row);
    }
    TRY(isa->decode(walk->decoder, site, row));
    if (!row->mnemonic) {
        row->undecoded = true;
        TRY(ha_data_row(site, false, row));
        row->flow = HA_FLOW_NEXT;
    }
    if (!walk->falls_in && (zeros >= row->size || strcmp(row->mnemonic, "int3") == 0))
        row->padding = true;
    return NULL;
}

static ha_error *decode_region(struct walk *walk, enum ha_arch arch, size_t start, size_t end)
{
    const struct ha_decode_request *request = walk->request;
    const struct ha_isa *isa = ha_isa_of(arch);
    struct ha_site *site = &walk->site;
    if (isa && start < end)
        TRY(ha_decoder_check(walk->decoder, arch));
    site->arch = isa ? arch : request->arch;
    for (size_t offset = start; offset < end;) {
        site->bytes = request->bytes + offset;
        site->size = end - offset;
        site->address = request->address + offset;
        NEED(ha_vec_reserve(&walk->decoder->rows, walk->decoder->rows.count + 1));
        struct ha_instruction *row = &walk->decoder->rows.items[walk->decoder->rows.count++];
        *row = HA_INSTRUCTION_INIT;
        row->arch = site->arch;
        row->bytes = site->bytes;
        row->address = site->address;
        row->offset = (uint32_t)offset;
        row->has_address = row->has_offset = true;
        TRY(isa ? decode_instruction(walk, isa, row) : decode_data(walk, row));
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
    walk->falls_in = true;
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
    bool has_syntaxes = ha_arch_is_x86(request->arch) && request->syntax != HA_SYNTAX_GO;
    struct walk walk = {decoder, request,
                        .site = {.syntax = has_syntaxes ? request->syntax : HA_SYNTAX_INTEL,
                                 .features = request->features,
                                 .arena = arena}};
    TRY(ha_decoder_check(decoder, request->arch));
    if (request->size >= UINT32_MAX)
        return ha_fail("a function of %zu bytes is too large to decode", request->size);
    TRY(decode_regions(&walk));
    *code = (struct ha_code){.arch = request->arch, .syntax = walk.site.syntax};
    NEED(code->rows = ha_arena_vec(arena, &decoder->rows));
    code->row_count = (uint32_t)decoder->rows.count;
    return NULL;
}
