/* The interpreter is a row of small routines, each after a header that is no code. */
#include "runtime/java/hotspot.h"

ha_error *ha_hotspot_divide_interpreter(struct ha_jvm jvm, uint64_t alignment,
                                        struct ha_arena *arena, struct ha_symbol *symbol)
{
    HA_AUTO_FREE HA_VEC(struct ha_region) regions = {0};
    struct ha_held_memory held = {ha_cursor_of(symbol->bytes, symbol->size), symbol->address};
    struct ha_memory memory = ha_memory_of(&held);
    jvm.memory = &memory;
    if (!alignment || !ha_jvm_knows(jvm, HA_JVM_CODELET_HEADER_SIZE, HA_JVM_CODELET_SIZE))
        return NULL;
    for (uint64_t offset = 0, size; offset < symbol->size; offset += size) {
        uint64_t header = symbol->address + offset;
        uint64_t header_size = jvm.layout->of[HA_JVM_CODELET_HEADER_SIZE];
        header_size += -(header + header_size) % alignment;
        size = ha_jvm_number(jvm, header, HA_JVM_CODELET_SIZE, 4);
        if (!size && offset) {
            NEED(ha_vec_push(&regions, (struct ha_region){(uint32_t)offset, HA_ARCH_UNKNOWN}));
            break;
        }
        if (size < header_size || size > symbol->size - offset)
            return NULL;
        NEED(ha_vec_push(&regions, (struct ha_region){(uint32_t)offset, HA_ARCH_UNKNOWN}));
        if (size > header_size)
            NEED(ha_vec_push(&regions,
                             (struct ha_region){(uint32_t)(offset + header_size), symbol->arch}));
    }
    symbol->region_count = (uint32_t)regions.count;
    NEED(symbol->regions = ha_arena_vec(arena, &regions));
    return NULL;
}
