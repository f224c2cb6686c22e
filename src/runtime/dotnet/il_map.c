#include "runtime/dotnet/il_map.h"

#include "base/limits.h"

/* The offsets in the IL are stored this much higher, so that the three that are none come first. */
enum { IL_BIAS = 3 };

/* Bits in the process, the lowest of each byte first. It fails for good when it is read too far. */
struct bits {
    const struct ha_memory *memory;
    uint64_t start, next, count;
    bool failed;
};

void ha_il_map_deinit(struct ha_il_map *map)
{
    ha_vec_free(&map->own);
    ha_vec_free(&map->statements);
    ha_vec_free(&map->inlinees);
}

static struct bits bits_at(const struct ha_memory *memory, uint64_t address, uint64_t bytes)
{
    return (struct bits){memory, address, 0, bytes <= HA_MAX_FUNCTION_BYTES ? 8 * bytes : 0};
}

/* Up to 32. */
static uint32_t read_bits(struct bits *bits, unsigned count)
{
    uint64_t word = 0;
    bits->failed |= count > 32 || count > bits->count - bits->next ||
                    !bits->memory->read(bits->memory->self, bits->start + bits->next / 8, &word,
                                        (bits->next % 8 + count + 7) / 8);
    if (bits->failed)
        return 0;
    word >>= bits->next % 8;
    bits->next += count;
    return (uint32_t)(word & ((UINT64_C(1) << count) - 1));
}

static uint64_t next_byte(const struct bits *bits)
{
    return bits->start + (bits->next + 7) / 8;
}

/* Three bits in each half of a byte, the highest first; the fourth says that more follow. */
static uint32_t read_number(struct bits *bits)
{
    uint32_t value = 0, half;
    do {
        half = read_bits(bits, 4);
        value = value << 3 | (half & 7);
    } while (half & 8);
    return value;
}

/* A distance from the last one, with its sign in the lowest bit. */
static uint32_t read_step(struct bits *bits, uint32_t *last)
{
    uint32_t value = read_number(bits);
    return *last += value & 1 ? -(value >> 1) : value >> 1;
}

/* An entry for a call instruction repeats the place of its statement. */
static ha_error *read_own_entries(struct bits bits, enum ha_clr_map_form form,
                                  ha_il_entries *entries)
{
    enum { IS_CALL_IN_NIBBLES = 0x10, IS_CALL_IN_BITS = 1 };
    uint32_t count = read_number(&bits), offset_bits = 0, il_bits = 0;
    if (form != HA_CLR_MAP_OF_NIBBLES) {
        offset_bits = read_number(&bits) + 1;
        il_bits = read_number(&bits) + 1;
        read_bits(&bits, bits.next % 8);
    }
    for (struct ha_il_entry entry = {0}; count-- && !bits.failed;) {
        bool is_call = form != HA_CLR_MAP_OF_NIBBLES &&
                       read_bits(&bits, form == HA_CLR_MAP_OF_BITS ? 2 : 3) & IS_CALL_IN_BITS;
        entry.offset += offset_bits ? read_bits(&bits, offset_bits) : read_number(&bits);
        entry.il = (il_bits ? read_bits(&bits, il_bits) : read_number(&bits)) - IL_BIAS;
        is_call |= form == HA_CLR_MAP_OF_NIBBLES && read_number(&bits) & IS_CALL_IN_NIBBLES;
        NEED(is_call || ha_vec_push(entries, entry));
    }
    entries->count = bits.failed ? 0 : entries->count;
    return NULL;
}

/* Each has its first callee and its next sibling, or 0. */
static void link_callers(struct ha_il_map *map)
{
    struct ha_inlinee *all = map->inlinees.items;
    for (uint32_t caller = 0; caller < map->inlinees.count; caller++) {
        for (uint32_t at = all[caller].child;
             at > caller && at < map->inlinees.count && all[at].caller == HA_NONE;
             at = all[at].sibling)
            all[at].caller = caller;
    }
}

static ha_error *read_statements(struct bits bits, struct ha_il_map *map)
{
    uint32_t inlinees = read_number(&bits), statements = read_number(&bits);
    for (struct ha_inlinee each = {.call = HA_IL_PROLOG, HA_NONE}; inlinees-- && !bits.failed;) {
        each.method = read_bits(&bits, 32);
        each.method |= (uint64_t)read_bits(&bits, 32) << 32;
        read_step(&bits, &each.call);
        read_step(&bits, &each.child);
        read_step(&bits, &each.sibling);
        NEED(ha_vec_push(&map->inlinees, each));
    }
    for (struct ha_il_entry entry = {.il = HA_IL_PROLOG}; statements-- && !bits.failed;) {
        entry.offset += read_number(&bits);
        bits.failed |= read_step(&bits, &entry.inlinee) >= map->inlinees.count;
        read_step(&bits, &entry.il);
        read_number(&bits); /* its kind */
        NEED(ha_vec_push(&map->statements, entry));
    }
    if (bits.failed)
        map->inlinees.count = map->statements.count = 0;
    link_callers(map);
    return NULL;
}

/* Six sizes follow a 0; else there are only the first two parts. */
static void find_chunks(struct bits header, struct bits *own, struct bits *statements)
{
    enum { OWN, VARIABLES, OWN_BEFORE_PROFILER, PATCHPOINTS, STATEMENTS, ASYNC, CHUNKS };
    uint64_t sizes[CHUNKS] = {read_number(&header)};
    bool has_all = !sizes[OWN];
    for (size_t i = has_all ? OWN : VARIABLES; i <= (has_all ? ASYNC : VARIABLES); i++)
        sizes[i] = read_number(&header);
    uint64_t at = next_byte(&header);
    *own = bits_at(header.memory, at, sizes[OWN]);
    for (size_t i = 0; i < STATEMENTS; i++)
        at += sizes[i];
    *statements = bits_at(header.memory, at, sizes[STATEMENTS]);
}

/* A byte of flags, what they announce, and the sizes of the map and of the variables. */
static void find_parts(struct bits header, enum ha_clr_map_form form, struct bits *own,
                       struct bits *statements)
{
    enum { HAS_PATCHPOINTS = 1, HAS_STATEMENTS = 2, FROM_COUNT_TO_LOCALS = 24 };
    const struct ha_memory *memory = header.memory;
    uint32_t flags = read_bits(&header, 8);
    uint64_t at = next_byte(&header);
    /* Patchpoints have one or two words, the number of locals, other numbers, and each local's. */
    uint64_t count = at + (form == HA_CLR_MAP_OF_BITS ? 16 : 8);
    if (flags & HAS_PATCHPOINTS)
        at = count + FROM_COUNT_TO_LOCALS + 4 * (uint64_t)ha_peek_u32(memory, count);
    *statements = bits_at(memory, at + 4, flags & HAS_STATEMENTS ? ha_peek_u32(memory, at) : 0);
    header.start = flags & HAS_STATEMENTS ? at + 4 + statements->count / 8 : at;
    header.next = 0;
    uint32_t size = read_number(&header);
    read_number(&header);
    *own = bits_at(memory, next_byte(&header), size);
}

ha_error *ha_il_map_read(const struct ha_memory *memory, uint64_t address,
                         enum ha_clr_map_form form, struct ha_il_map *map)
{
    enum { LONGEST_HEADER = 64 };
    struct bits header = bits_at(memory, address, LONGEST_HEADER), own, statements;
    if (form == HA_CLR_MAP_OF_CHUNKS)
        find_chunks(header, &own, &statements);
    else
        find_parts(header, form, &own, &statements);
    TRY(read_own_entries(own, form, &map->own));
    return read_statements(statements, map);
}
