/* Finds and names HotSpot's code while it runs, since its perf map needs an orderly exit. */
#include "runtime/java/hotspot.h"

#include "base/limits.h"
#include "base/printable.h"

enum { MAX_HEAPS = 8, MAX_HOPS = 1024, FREE_SEGMENT = 0xff, MAX_SHIFT = 12 };
enum { MAX_BLOB_NAME = 96, MAX_HEADER_DISTANCE = 8192 };
/* The entry bytecode of code that is entered by a call, and not in the middle of a loop. */
enum { NOT_OSR = -1 };

static const char *const tiers[][2] = {
    [0] = {HA_JVM_NATIVE_TIER},
    [1] = {"C1", "C1 OSR"},
    [2] = {"C1 counting", "C1 counting OSR"},
    [3] = {"C1 profiling", "C1 profiling OSR"},
    [4] = {"C2", "C2 OSR"},
};

static bool holds_addresses(struct ha_jvm jvm)
{
    return ha_jvm_knows(jvm, HA_JVM_CODE_BEGIN, HA_JVM_CODE_END);
}

/* What the header at this address says; all zero for an unknown layout. */
static struct ha_hotspot_blob blob_of(struct ha_jvm jvm, uint64_t header)
{
    if (holds_addresses(jvm))
        return (struct ha_hotspot_blob){header, ha_jvm_pointer(jvm, header, HA_JVM_CODE_BEGIN),
                                        ha_jvm_pointer(jvm, header, HA_JVM_CODE_END)};
    if (!ha_jvm_knows(jvm, HA_JVM_CODE_OFFSET, HA_JVM_DATA_OFFSET))
        return (struct ha_hotspot_blob){0};
    return (struct ha_hotspot_blob){header,
                                    header + ha_jvm_number(jvm, header, HA_JVM_CODE_OFFSET, 4),
                                    header + ha_jvm_number(jvm, header, HA_JVM_DATA_OFFSET, 4)};
}

/* A heap has a byte for each of its segments, which says how far back to look for the block. */
static uint64_t header_in_heap(struct ha_jvm jvm, uint64_t heap, uint64_t address)
{
    const uint64_t *of = jvm.layout->of;
    uint64_t space = heap + of[HA_JVM_HEAP_MEMORY];
    uint64_t low = ha_jvm_pointer(jvm, space, HA_JVM_SPACE_LOW);
    if (address < low || address >= ha_jvm_pointer(jvm, space, HA_JVM_SPACE_HIGH))
        return 0;
    uint64_t shift = ha_jvm_number(jvm, heap, HA_JVM_HEAP_SEGMENT_SHIFT, 4);
    uint64_t map = ha_jvm_pointer(jvm, heap + of[HA_JVM_HEAP_SEGMENT_MAP], HA_JVM_SPACE_LOW);
    if (shift > MAX_SHIFT)
        return 0;
    uint64_t segment = (address - low) >> shift, back = 0;
    for (unsigned hop = 0; hop < MAX_HOPS && back != FREE_SEGMENT && back <= segment; hop++) {
        segment -= back;
        back = ha_peek(jvm.memory, map + segment, 1);
        uint64_t block = low + (segment << shift);
        if (!back)
            return ha_jvm_number(jvm, block, HA_JVM_BLOCK_IS_USED, 1)
                       ? block + of[HA_JVM_BLOCK_SIZE]
                       : 0;
    }
    return 0;
}

bool ha_hotspot_find_blob(struct ha_jvm jvm, uint64_t address, struct ha_hotspot_blob *blob)
{
    if (!ha_jvm_knows(jvm, HA_JVM_HEAPS, HA_JVM_SYMBOL_BODY))
        return false;
    uint64_t array = ha_jvm_static(jvm, HA_JVM_HEAPS, 8), header = 0;
    uint64_t heaps = ha_jvm_pointer(jvm, array, HA_JVM_ARRAY_ITEMS);
    uint64_t count = ha_jvm_number(jvm, array, HA_JVM_ARRAY_LENGTH, 4);
    for (uint64_t i = 0; !header && count <= MAX_HEAPS && i < count; i++)
        header = header_in_heap(jvm, ha_peek_word(jvm.memory, heaps + 8 * i), address);
    if (!header)
        return false;
    *blob = blob_of(jvm, header);
    /* A stub has no method, and whatever lies in that place serves as well. */
    blob->identity = ha_hash_mix(blob->end, ha_jvm_pointer(jvm, header, HA_JVM_METHOD));
    return header < blob->start && blob->start <= address && address < blob->end &&
           blob->end - blob->start <= HA_MAX_FUNCTION_BYTES;
}

static ha_str kind_of(struct ha_jvm jvm, const struct ha_hotspot_blob *blob,
                      char room[MAX_BLOB_NAME])
{
    uint64_t address = ha_jvm_pointer(jvm, blob->header, HA_JVM_BLOB_NAME);
    bool is_read = jvm.memory->read(jvm.memory->self, address, room, MAX_BLOB_NAME);
    size_t size = is_read ? strnlen(room, MAX_BLOB_NAME) : 0;
    return (ha_str){room, size < MAX_BLOB_NAME ? size : 0};
}

bool ha_hotspot_blob_is(struct ha_jvm jvm, const struct ha_hotspot_blob *blob, const char *start)
{
    char room[MAX_BLOB_NAME];
    return ha_str_starts(kind_of(jvm, blob, room), start);
}

bool ha_hotspot_put_name(struct ha_buffer *out, struct ha_jvm jvm,
                         const struct ha_hotspot_blob *blob)
{
    char room[MAX_BLOB_NAME];
    ha_str name = kind_of(jvm, blob, room);
    if (ha_str_ends(name, "nmethod"))
        return ha_jvm_put_signature(out, jvm, ha_jvm_pointer(jvm, blob->header, HA_JVM_METHOD));
    ha_put_str(out, name);
    return name.size && ha_is_plain_line(name);
}

static const char *tier_in_header(struct ha_jvm jvm, uint64_t header)
{
    uint64_t level = ha_jvm_number(jvm, header, HA_JVM_LEVEL, 1);
    int32_t entry = (int32_t)ha_jvm_number(jvm, header, HA_JVM_ENTRY_BYTECODE, 4);
    bool is_valid = level < HA_COUNT(tiers) && entry >= NOT_OSR && entry <= UINT16_MAX;
    return is_valid ? tiers[level][entry != NOT_OSR] : NULL;
}

const char *ha_hotspot_tier_of(struct ha_jvm jvm, const struct ha_hotspot_blob *blob)
{
    bool has_tier = ha_jvm_knows(jvm, HA_JVM_LEVEL, HA_JVM_ENTRY_BYTECODE) &&
                    (ha_hotspot_blob_is(jvm, blob, "nmethod") ||
                     ha_hotspot_blob_is(jvm, blob, "native nmethod"));
    return has_tier ? tier_in_header(jvm, blob->header) : NULL;
}

const char *ha_hotspot_find_tier(struct ha_jvm jvm, uint64_t address, uint64_t size)
{
    const uint64_t *of = jvm.layout->of;
    if (!ha_jvm_knows(jvm, HA_JVM_LEVEL, HA_JVM_ENTRY_BYTECODE))
        return NULL;
    /* Relocations lie in between. Stubs have a header too short to hold a level. */
    uint64_t nearest = HA_MAX(of[HA_JVM_LEVEL], of[HA_JVM_ENTRY_BYTECODE]) / 8 * 8 + 8;
    for (uint64_t distance = nearest; distance < MAX_HEADER_DISTANCE; distance += 8) {
        struct ha_hotspot_blob blob = blob_of(jvm, address - distance);
        if (blob.start == address && blob.end == address + size)
            return tier_in_header(jvm, blob.header);
    }
    return NULL;
}

static uint64_t place_of(struct ha_jvm jvm, uint64_t header, uint64_t base,
                         enum ha_hotspot_field offset)
{
    return base + ha_jvm_number(jvm, header, offset, 4);
}

/* No table tells where the relocations start and end, but those two fields precede this one. */
static struct ha_hotspot_tables tables_after_header(struct ha_jvm jvm, uint64_t header)
{
    struct ha_hotspot_range relocations = {ha_jvm_pointer(jvm, header - 16, HA_JVM_OOP_MAPS),
                                           ha_jvm_pointer(jvm, header - 8, HA_JVM_OOP_MAPS)};
    if (relocations.start != place_of(jvm, header, header, HA_JVM_HEADER_SIZE))
        relocations = (struct ha_hotspot_range){0};
    uint64_t scopes = ha_jvm_pointer(jvm, header, HA_JVM_SCOPES);
    return (struct ha_hotspot_tables){
        .content = ha_jvm_pointer(jvm, header, HA_JVM_CONTENT_BEGIN),
        .relocations = relocations,
        .positions = {place_of(jvm, header, header, HA_JVM_POSITIONS_OFFSET),
                      place_of(jvm, header, header, HA_JVM_DEPENDENCIES_OFFSET)},
        .metadata = {place_of(jvm, header, header, HA_JVM_METADATA_OFFSET), scopes},
        .scopes = scopes};
}

static struct ha_hotspot_tables tables_apart(struct ha_jvm jvm, uint64_t header)
{
    uint64_t fixed = ha_jvm_pointer(jvm, header, HA_JVM_FIXED_TABLES);
    uint64_t changing = ha_jvm_pointer(jvm, header, HA_JVM_CHANGING_TABLES);
    uint64_t metadata = place_of(jvm, header, changing, HA_JVM_RELOCATIONS_SIZE);
    uint64_t scopes = place_of(jvm, header, fixed, HA_JVM_SCOPES_OFFSET);
    return (struct ha_hotspot_tables){
        .content = place_of(jvm, header, header, HA_JVM_CONTENT_OFFSET),
        .relocations = {changing, metadata},
        .positions = {place_of(jvm, header, fixed, HA_JVM_POSITIONS_OFFSET), scopes},
        .metadata = {metadata, place_of(jvm, header, changing, HA_JVM_CHANGING_SIZE)},
        .scopes = scopes};
}

bool ha_hotspot_find_tables(struct ha_jvm jvm, const struct ha_hotspot_blob *blob,
                            struct ha_hotspot_tables *tables)
{
    if (ha_jvm_knows(jvm, HA_JVM_HEADER_SIZE, HA_JVM_POSITIONS_OFFSET))
        *tables = tables_after_header(jvm, blob->header);
    else if (ha_jvm_knows(jvm, HA_JVM_POSITIONS_OFFSET, HA_JVM_CONTENT_OFFSET))
        *tables = tables_apart(jvm, blob->header);
    else
        return false;
    tables->code = blob->start;
    const struct ha_hotspot_range ranges[] = {tables->relocations, tables->positions,
                                              tables->metadata};
    for (size_t i = 0; i < HA_COUNT(ranges); i++) {
        if (ranges[i].end - ranges[i].start > HA_MAX_FUNCTION_BYTES)
            return false;
    }
    return ha_jvm_knows(jvm, HA_JVM_VERSION, HA_JVM_SOURCE_FILE_INDEX);
}
