/* Reads HotSpot's description of its own structures, and the headers of its compiled methods. */
#include "runtime/java/hotspot.h"

#include <stdio.h>

enum { MAX_FIELDS = 4096, MAX_NAME = 32, MAX_HEADER_DISTANCE = 8192 };
/* The entry bytecode of code that is entered by a call, and not in the middle of a loop. */
enum { NOT_OSR = -1 };

/* Without a field, the size of the type is wanted. */
static const struct {
    enum ha_hotspot_field place;
    const char *type, *field;
} WANTED[] = {
    {HA_JVM_CODE_BEGIN, "CodeBlob", "_code_begin"},
    {HA_JVM_CODE_END, "CodeBlob", "_code_end"},
    {HA_JVM_ENTRY, "nmethod", "_verified_entry_point"},
    {HA_JVM_CODE_OFFSET, "CodeBlob", "_code_offset"},
    {HA_JVM_DATA_OFFSET, "CodeBlob", "_data_offset"},
    {HA_JVM_ENTRY_OFFSET, "nmethod", "_verified_entry_offset"},
    {HA_JVM_LEVEL, "nmethod", "_comp_level"},
    {HA_JVM_ENTRY_BYTECODE, "nmethod", "_entry_bci"},
    {HA_JVM_FRAME_WORDS, "CodeBlob", "_frame_size"},
    {HA_JVM_FRAME_COMPLETE, "CodeBlob", "_frame_complete_offset"},
    {HA_JVM_HEAPS, "CodeCache", "_heaps"},
    {HA_JVM_ARRAY_LENGTH, "GrowableArrayBase", "_len"},
    {HA_JVM_ARRAY_LENGTH, "GenericGrowableArray", "_len"},
    {HA_JVM_ARRAY_ITEMS, "GrowableArray<int>", "_data"},
    {HA_JVM_HEAP_MEMORY, "CodeHeap", "_memory"},
    {HA_JVM_HEAP_SEGMENT_MAP, "CodeHeap", "_segmap"},
    {HA_JVM_HEAP_SEGMENT_SHIFT, "CodeHeap", "_log2_segment_size"},
    {HA_JVM_SPACE_LOW, "VirtualSpace", "_low"},
    {HA_JVM_SPACE_HIGH, "VirtualSpace", "_high"},
    {HA_JVM_BLOCK_IS_USED, "HeapBlock::Header", "_used"},
    {HA_JVM_BLOCK_SIZE, "HeapBlock", ""},
    {HA_JVM_BLOB_NAME, "CodeBlob", "_name"},
    {HA_JVM_METHOD, "CompiledMethod", "_method"},
    {HA_JVM_METHOD, "nmethod", "_method"},
    {HA_JVM_METHOD_CONSTANTS, "Method", "_constMethod"},
    {HA_JVM_POOL, "ConstMethod", "_constants"},
    {HA_JVM_NAME_INDEX, "ConstMethod", "_name_index"},
    {HA_JVM_SIGNATURE_INDEX, "ConstMethod", "_signature_index"},
    {HA_JVM_POOL_HOLDER, "ConstantPool", "_pool_holder"},
    {HA_JVM_POOL_SIZE, "ConstantPool", ""},
    {HA_JVM_CLASS_NAME, "Klass", "_name"},
    {HA_JVM_SYMBOL_LENGTH, "Symbol", "_length"},
    {HA_JVM_SYMBOL_BODY, "Symbol", "_body"},
};

static const char *const TIERS[][2] = {
    [1] = {"C1", "C1 OSR"},
    [2] = {"C1 counting", "C1 counting OSR"},
    [3] = {"C1 profiling", "C1 profiling OSR"},
    [4] = {"C2", "C2 OSR"},
};

uint64_t ha_hotspot_number(const struct ha_memory *memory, uint64_t address, size_t size)
{
    uint64_t number = 0;
    return address && memory->read(memory->self, address, &number, size) ? number : 0;
}

static uint64_t word_at(const struct ha_memory *memory, uint64_t address)
{
    return ha_hotspot_number(memory, address, sizeof(uint64_t));
}

static bool read_name(const struct ha_memory *memory, uint64_t pointer, char name[MAX_NAME])
{
    uint64_t address = word_at(memory, pointer);
    return address && memory->read(memory->self, address, name, MAX_NAME);
}

struct exports {
    const struct ha_memory *memory;
    ha_export_finder *find;
    void *context;
};

/* One of the variables that describe the table of "Struct" or of "Type" entries. */
static uint64_t exported(const struct exports *exports, const char *table, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, suffix);
    return word_at(exports->memory, exports->find(exports->context, name));
}

static void read_table(const struct exports *exports, const char *table,
                       struct ha_hotspot_layout *layout)
{
    const struct ha_memory *memory = exports->memory;
    bool has_fields = strcmp(table, "Struct") == 0;
    uint64_t entry = exported(exports, table, "s");
    uint64_t stride = exported(exports, table, "EntryArrayStride");
    uint64_t type_at = exported(exports, table, "EntryTypeNameOffset");
    uint64_t field_at = exported(exports, table, "EntryFieldNameOffset");
    uint64_t address_at = exported(exports, table, "EntryAddressOffset");
    uint64_t value_at =
        exported(exports, table, has_fields ? "EntryOffsetOffset" : "EntrySizeOffset");
    char type[MAX_NAME], field[MAX_NAME] = "";
    for (size_t i = 0;
         entry && stride && i < MAX_FIELDS && read_name(memory, entry + type_at, type);
         i++, entry += stride) {
        for (size_t k = 0; k < HA_COUNT(WANTED); k++) {
            if (strncmp(type, WANTED[k].type, MAX_NAME) != 0 ||
                (has_fields && !read_name(memory, entry + field_at, field)) ||
                strncmp(field, WANTED[k].field, MAX_NAME) != 0)
                continue;
            enum ha_hotspot_field place = WANTED[k].place;
            layout->of[place] =
                word_at(memory, entry + (place == HA_JVM_HEAPS ? address_at : value_at));
            layout->known |= UINT64_C(1) << place;
        }
    }
}

struct ha_hotspot_layout ha_hotspot_read_layout(const struct ha_memory *memory,
                                                ha_export_finder *find, void *context)
{
    struct ha_hotspot_layout layout = {0};
    read_table(&(struct exports){memory, find, context}, "Struct", &layout);
    read_table(&(struct exports){memory, find, context}, "Type", &layout);
    return layout;
}

static bool holds_addresses(const struct ha_hotspot_layout *layout)
{
    return ha_hotspot_knows(layout, HA_JVM_CODE_BEGIN, HA_JVM_ENTRY);
}

struct ha_hotspot_blob ha_hotspot_blob_of(const struct ha_memory *memory,
                                          const struct ha_hotspot_layout *layout, uint64_t header)
{
    const uint64_t *of = layout->of;
    if (holds_addresses(layout))
        return (struct ha_hotspot_blob){header, word_at(memory, header + of[HA_JVM_CODE_BEGIN]),
                                        word_at(memory, header + of[HA_JVM_CODE_END])};
    if (!ha_hotspot_knows(layout, HA_JVM_CODE_OFFSET, HA_JVM_ENTRY_OFFSET))
        return (struct ha_hotspot_blob){0};
    return (struct ha_hotspot_blob){
        header, header + ha_hotspot_number(memory, header + of[HA_JVM_CODE_OFFSET], 4),
        header + ha_hotspot_number(memory, header + of[HA_JVM_DATA_OFFSET], 4)};
}

static const char *tier_in_header(const struct ha_memory *memory,
                                  const struct ha_hotspot_layout *layout, uint64_t header)
{
    uint64_t level = ha_hotspot_number(memory, header + layout->of[HA_JVM_LEVEL], 1);
    int32_t entry =
        (int32_t)ha_hotspot_number(memory, header + layout->of[HA_JVM_ENTRY_BYTECODE], 4);
    bool is_valid = level < HA_COUNT(TIERS) && entry >= NOT_OSR && entry <= UINT16_MAX;
    return is_valid ? TIERS[level][entry != NOT_OSR] : NULL;
}

bool ha_hotspot_find_method(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                            uint64_t address, uint64_t size, struct ha_hotspot_method *method)
{
    const uint64_t *of = layout->of;
    if (!ha_hotspot_knows(layout, HA_JVM_LEVEL, HA_JVM_ENTRY_BYTECODE))
        return false;
    /* Relocations lie in between. Stubs have a header too short to hold a level. */
    uint64_t nearest = HA_MAX(of[HA_JVM_LEVEL], of[HA_JVM_ENTRY_BYTECODE]) / 8 * 8 + 8;
    for (uint64_t distance = nearest; distance < MAX_HEADER_DISTANCE; distance += 8) {
        struct ha_hotspot_blob blob = ha_hotspot_blob_of(memory, layout, address - distance);
        if (blob.start != address || blob.end != address + size)
            continue;
        method->tier = tier_in_header(memory, layout, blob.header);
        method->entry =
            holds_addresses(layout)
                ? word_at(memory, blob.header + of[HA_JVM_ENTRY])
                : address + ha_hotspot_number(memory, blob.header + of[HA_JVM_ENTRY_OFFSET], 2);
        return method->tier && method->entry - address < size;
    }
    return false;
}
