#include "isa/pools.h"

#include "base/cursor.h"

struct search {
    struct ha_pools *pools;
    const struct ha_decode_request *request;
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

/* The table of tbb or tbh counts halfwords from its start, and ends before its first case. */
static void mark_branch_table(const struct search *search, uint64_t start, unsigned unit)
{
    uint64_t end = search->request->size, offset = start;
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
    uint64_t end = search->request->size;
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

static bool mark_jump_table(const struct search *search, uint64_t start)
{
    unsigned pointer_size = ha_arch_pointer_size(search->row->arch);
    unsigned absolute = count_entries(search, start, pointer_size, -search->request->address);
    unsigned relative = count_entries(search, start, 4, start);
    if (absolute >= 2)
        mark(search, start, pointer_size, absolute);
    else if (relative >= 2)
        mark(search, start, 4, relative);
    return absolute >= 2 || relative >= 2;
}

static void mark_constant(const struct search *search, uint64_t offset, unsigned size)
{
    unsigned unit = HA_MIN(size & -size, ha_arch_is_x86(search->row->arch) ? 8 : 4);
    if (unit)
        mark(search, offset, unit, size / unit);
}

/* Whether it may use data in the function. A relocation that is still open points at its own row.
 */
static bool may_use_pool(const struct ha_decode_request *request, const struct ha_instruction *row)
{
    uint64_t offset = row->reference.address - request->address;
    if (row->indirect && ha_arch_is_arm32(row->arch))
        return true;
    return row->reference.has_address && row->reference.use != HA_USE_BRANCH &&
           offset < request->size && (request->address || request->arch != HA_ARCH_X86) &&
           (offset < row->offset || offset >= row->offset + row->size + ha_arch_is_x86(row->arch));
}

ha_error *ha_pools_note(struct ha_pools *pools, const struct ha_decode_request *request,
                        enum ha_syntax syntax, const struct ha_instruction *row)
{
    if (ha_arch_is_riscv(row->arch) || !may_use_pool(request, row) ||
        strcmp(row->mnemonic, "adrp") == 0)
        return NULL;
    if (!pools->units.count) {
        NEED(ha_vec_reserve(&pools->units, request->size));
        memset(pools->units.items, 0, pools->units.count = request->size);
    }
    struct search search = {pools, request, row};
    struct ha_effect effect;
    ha_effect_of(syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    uint64_t offset = (uint64_t)memory->displacement - request->address;
    if (row->reference.use == HA_USE_VALUE) {
        offset = row->reference.address - request->address;
        /* Thumb takes the address of a 64-bit constant to load it; that of code would be odd. */
        if (!mark_jump_table(&search, offset) && ha_arch_is_arm32(row->arch) &&
            row->arch != HA_ARCH_ARM && row->reference.address % 4 == 0 &&
            strcmp(row->mnemonic, "mov") != 0)
            mark_constant(&search, offset, 8);
    } else if (!memory->present || memory->is_opaque || memory->base != HA_NO_REGISTER) {
        return NULL;
    } else if (memory->index == HA_NO_REGISTER) {
        mark_constant(&search, offset, memory->size);
    } else if (memory->size == 1 || memory->size == 2) {
        mark_branch_table(&search, offset, memory->size);
    } else {
        mark_jump_table(&search, offset);
    }
    return NULL;
}
