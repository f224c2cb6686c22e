/*
 * Megamorphic calls go through small stubs that share a chunk. Each has a header that no table
 * describes, and between them lies whatever the memory held before.
 */
#include "runtime/java/hotspot.h"

enum { HEADER_BYTES = 16, HEADER_ALIGNMENT = 8, LONGEST_STUB = 1024 };
enum { METHOD_JUMP = 0x63ff, METHOD_JUMP_BYTES = 3, JUMP_OPCODE = 0xe9, JUMP_BYTES = 5 };

/*
 * The size of the code after this header, or 0 if it is none. After a link and an index, a header
 * says where the stub jumps to the method, where it loads the class, and whether it serves a class
 * or an interface. The latter ends with a jump for receivers that lack the interface.
 */
static size_t stub_size(struct ha_cursor header)
{
    ha_skip(&header, sizeof(uint64_t) + sizeof(uint16_t));
    size_t jump = ha_read_u16(&header), load = ha_read_u16(&header);
    uint8_t is_of_class = ha_read_u8(&header);
    ha_skip(&header, 1 + jump);
    if (load >= jump || jump > LONGEST_STUB || is_of_class > 1 ||
        ha_read_u16(&header) != METHOD_JUMP)
        return 0;
    ha_skip(&header, 1);
    bool has_exit = !is_of_class && ha_read_u8(&header) == JUMP_OPCODE;
    return jump + METHOD_JUMP_BYTES + (has_exit ? JUMP_BYTES : 0);
}

ha_error *ha_hotspot_divide_chunk(struct ha_arena *arena, struct ha_symbol *symbol)
{
    HA_AUTO_FREE HA_VEC(struct ha_region) regions = {0};
    NEED(ha_vec_push(&regions, (struct ha_region){0, HA_ARCH_UNKNOWN}));
    for (size_t at = 0; at + HEADER_BYTES < symbol->size; at += HEADER_ALIGNMENT) {
        size_t size = stub_size(ha_cursor_of(symbol->bytes + at, symbol->size - at));
        size_t start = at + HEADER_BYTES, end = start + size;
        if (!size || end >= symbol->size)
            continue;
        NEED(ha_vec_push(&regions, (struct ha_region){(uint32_t)start, symbol->arch}));
        NEED(ha_vec_push(&regions, (struct ha_region){(uint32_t)end, HA_ARCH_UNKNOWN}));
        at = (end - 1) / HEADER_ALIGNMENT * HEADER_ALIGNMENT;
    }
    if (regions.count == 1)
        return NULL;
    symbol->region_count = (uint32_t)regions.count;
    NEED(symbol->regions = ha_arena_vec(arena, &regions));
    return NULL;
}
