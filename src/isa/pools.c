#include "isa/pools.h"

#include "base/cursor.h"

struct search {
    struct ha_pools *pools;
    const struct ha_decode_request *request;
    enum ha_syntax syntax;
    const struct ha_instruction *row;
};

size_t ha_pools_room(const struct ha_pools *pools, size_t offset, size_t size)
{
    size_t room = 0;
    if (!pools->units.count)
        return size;
    while (room < size && !ha_pools_unit_at(pools, offset + room))
        room++;
    return room;
}

/* Whether a datum of that size may start there. It is not marked yet. */
static bool is_free(const struct search *search, uint64_t offset, unsigned size)
{
    return offset < search->request->size && size <= search->request->size - offset &&
           !ha_pools_unit_at(search->pools, offset);
}

static void mark(const struct search *search, uint64_t offset, unsigned unit, unsigned count)
{
    for (; count-- && is_free(search, offset, unit); offset += unit) {
        search->pools->units.items[offset] = (uint8_t)unit;
        search->pools->marked_behind |= offset < search->row->offset;
    }
}

static uint64_t read_entry(const struct search *search, uint64_t offset, unsigned unit)
{
    const struct ha_decode_request *request = search->request;
    struct ha_cursor all = {request->bytes, request->size, request->big_endian};
    struct ha_cursor entry = ha_cursor_at(all, offset, unit);
    return ha_read_uint(&entry, unit);
}

/* The effect of the nearest of the few rows before that sets the register or compares it. */
static bool find_earlier(const struct search *search, unsigned family, struct ha_effect *effect)
{
    enum { ROWS_LOOKED_AT = 8 };
    const struct ha_instruction *row = search->row;
    for (unsigned i = 0; i < ROWS_LOOKED_AT && row->offset && family < 32; i++) {
        ha_effect_of(search->syntax, --row, effect);
        if (effect->clobbers >> family & 1 ||
            (effect->operation == HA_OP_COMPARE && effect->source == family))
            return true;
    }
    return false;
}

/* Nothing reaches across the start of a region. */
static uint64_t region_end(const struct ha_decode_request *request, uint64_t offset)
{
    uint32_t next = HA_FIRST_WHERE(i, request->region_count, request->regions[i].offset > offset);
    return next < request->region_count ? request->regions[next].offset : request->size;
}

/* The table of tbb or tbh counts halfwords from its start. It ends by its bound or first case. */
static void mark_branch_table(const struct search *search, uint64_t start,
                              const struct ha_memory_operand *entry)
{
    uint64_t end = region_end(search->request, start), offset = start;
    unsigned unit = entry->size;
    struct ha_effect bound;
    if (find_earlier(search, entry->index, &bound) && bound.operation == HA_OP_COMPARE)
        end = HA_MIN(end, start + ((uint32_t)bound.value + 1ull) * unit);
    for (; offset < end && is_free(search, offset, unit); offset += unit) {
        uint64_t target = start + 2 * read_entry(search, offset, unit);
        if (target < offset + unit || target >= search->request->size)
            break;
        end = HA_MIN(end, target);
        mark(search, offset, unit, 1);
    }
    mark(search, offset, 1, offset % 2);
}

/* Entries that lead into the function: addresses, or with `origin` distances from that offset. */
static unsigned count_entries(const struct search *search, uint64_t start, unsigned unit,
                              uint64_t origin)
{
    uint64_t end = region_end(search->request, start);
    unsigned count = 0;
    for (uint64_t offset = start; offset + unit <= end && is_free(search, offset, unit);
         offset += unit, count++) {
        uint64_t target =
            origin + (uint64_t)ha_sign_extend(read_entry(search, offset, unit), 8 * unit);
        if (ha_arch_is_arm32(search->row->arch))
            target = (uint32_t)target & ~1u;
        if (!target || target >= search->request->size ||
            (target >= start && target < offset + unit))
            break;
        if (target > start)
            end = HA_MIN(end, target);
    }
    return count;
}

static void mark_jump_table(const struct search *search, uint64_t start)
{
    unsigned pointer_size = ha_arch_pointer_size(search->row->arch);
    unsigned absolute = count_entries(search, start, pointer_size, -search->request->address);
    unsigned relative = count_entries(search, start, 4, start);
    if (absolute >= 2)
        mark(search, start, pointer_size, absolute);
    else if (relative >= 2)
        mark(search, start, 4, relative);
}

static void mark_constant(const struct search *search, uint64_t offset, unsigned size)
{
    unsigned unit = HA_MIN(size & -size, ha_arch_is_x86(search->row->arch) ? 8 : 4);
    if (unit)
        mark(search, offset, unit, size / unit);
}

/* Arm loads a wide constant through a register that adr has set. */
static bool is_wide_load(const struct ha_instruction *row)
{
    return ha_arch_is_arm32(row->arch) && (ha_str_starts(ha_str_of(row->mnemonic), "ldrd") ||
                                           ha_str_starts(ha_str_of(row->mnemonic), "vld"));
}

static bool may_use_pool(const struct ha_decode_request *request, const struct ha_instruction *row)
{
    if (ha_arch_is_arm32(row->arch) && (row->indirect || is_wide_load(row)))
        return true;
    uint64_t offset = row->reference.address - request->address;
    if (!row->reference.has_address || row->reference.use == HA_USE_BRANCH ||
        offset >= request->size || ha_arch_is_riscv(row->arch) ||
        strcmp(row->mnemonic, "adrp") == 0)
        return false;
    /* In an object file, an open relocation points at its own row, its end, or near address 0. */
    return (request->address || request->arch != HA_ARCH_X86) &&
           (offset < row->offset || offset >= row->offset + row->size + ha_arch_is_x86(row->arch));
}

static void mark_loaded(const struct search *search, const struct ha_memory_operand *memory)
{
    uint64_t offset = (uint64_t)memory->displacement - search->request->address;
    struct ha_effect base;
    if (memory->base != HA_NO_REGISTER) {
        if (is_wide_load(search->row) && find_earlier(search, memory->base, &base) && base.from_pc)
            mark_constant(search, offset + base.value, memory->size ? memory->size : 8);
    } else if (memory->index == HA_NO_REGISTER) {
        mark_constant(search, offset, memory->size);
    } else if (memory->size == 1 || memory->size == 2) {
        mark_branch_table(search, offset, memory);
    } else {
        mark_jump_table(search, offset);
    }
}

ha_error *ha_pools_note(struct ha_pools *pools, const struct ha_decode_request *request,
                        enum ha_syntax syntax, const struct ha_instruction *row)
{
    if (!may_use_pool(request, row))
        return NULL;
    if (!pools->units.count) {
        NEED(ha_vec_reserve(&pools->units, request->size));
        memset(pools->units.items, 0, pools->units.count = request->size);
    }
    struct search search = {pools, request, syntax, row};
    struct ha_effect effect;
    ha_effect_of(syntax, row, &effect);
    if (row->reference.use == HA_USE_VALUE)
        mark_jump_table(&search, row->reference.address - request->address);
    else if (effect.memory.present && !effect.memory.is_opaque && !effect.memory.is_store)
        mark_loaded(&search, &effect.memory);
    return NULL;
}
