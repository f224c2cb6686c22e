/* Reads the headers of HotSpot's compiled methods. */
#include "runtime/hotspot.h"

enum { MAX_FIELDS = 4096, MAX_NAME = 32, MAX_HEADER_DISTANCE = 8192 };
/* The entry bytecode of code that is entered by a call, and not in the middle of a loop. */
enum { NOT_OSR = -1 };

static const struct {
    const char *type, *field;
    size_t place;
} WANTED[] = {
    {"CodeBlob", "_code_begin", offsetof(struct ha_hotspot_layout, code_begin)},
    {"CodeBlob", "_code_end", offsetof(struct ha_hotspot_layout, code_end)},
    {"nmethod", "_verified_entry_point", offsetof(struct ha_hotspot_layout, entry)},
    {"nmethod", "_comp_level", offsetof(struct ha_hotspot_layout, level)},
    {"nmethod", "_entry_bci", offsetof(struct ha_hotspot_layout, entry_bytecode)},
};

static const char *const TIERS[][2] = {
    [1] = {"C1", "C1 OSR"},
    [2] = {"C1 counting", "C1 counting OSR"},
    [3] = {"C1 profiling", "C1 profiling OSR"},
    [4] = {"C2", "C2 OSR"},
};

static uint64_t word_at(const struct ha_memory *memory, uint64_t address)
{
    uint64_t word;
    return address && ha_memory_word(memory, address, &word) ? word : 0;
}

static bool read_name(const struct ha_memory *memory, uint64_t pointer, char name[MAX_NAME])
{
    uint64_t address = word_at(memory, pointer);
    return address && memory->read(memory->self, address, name, MAX_NAME);
}

struct ha_hotspot_layout ha_hotspot_read_layout(const struct ha_memory *memory,
                                                ha_export_finder *find, void *context)
{
    uint64_t entry = word_at(memory, find(context, "gHotSpotVMStructs"));
    uint64_t stride = word_at(memory, find(context, "gHotSpotVMStructEntryArrayStride"));
    uint64_t type_at = word_at(memory, find(context, "gHotSpotVMStructEntryTypeNameOffset"));
    uint64_t field_at = word_at(memory, find(context, "gHotSpotVMStructEntryFieldNameOffset"));
    uint64_t offset_at = word_at(memory, find(context, "gHotSpotVMStructEntryOffsetOffset"));
    struct ha_hotspot_layout layout = {0};
    char type[MAX_NAME], field[MAX_NAME];
    for (size_t i = 0;
         entry && stride && i < MAX_FIELDS && read_name(memory, entry + field_at, field);
         i++, entry += stride) {
        for (size_t k = 0; k < HA_COUNT(WANTED); k++) {
            if (strncmp(field, WANTED[k].field, MAX_NAME) == 0 &&
                read_name(memory, entry + type_at, type) &&
                strncmp(type, WANTED[k].type, MAX_NAME) == 0)
                *(uint64_t *)((char *)&layout + WANTED[k].place) =
                    word_at(memory, entry + offset_at);
        }
    }
    return layout;
}

static const char *tier_in_header(const struct ha_memory *memory,
                                  const struct ha_hotspot_layout *layout, uint64_t header)
{
    uint8_t level;
    int32_t entry;
    bool is_valid =
        memory->read(memory->self, header + layout->level, &level, sizeof level) &&
        memory->read(memory->self, header + layout->entry_bytecode, &entry, sizeof entry) &&
        level < HA_COUNT(TIERS) && entry >= NOT_OSR && entry <= UINT16_MAX;
    return is_valid ? TIERS[level][entry != NOT_OSR] : NULL;
}

bool ha_hotspot_find_method(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                            uint64_t address, uint64_t size, struct ha_hotspot_method *method)
{
    if (!layout->code_begin || !layout->code_end || !layout->entry || !layout->level ||
        !layout->entry_bytecode)
        return false;
    /* Relocations lie in between. Stubs have a header too short to hold a level. */
    uint64_t nearest = HA_MAX(layout->level, layout->entry_bytecode) / 8 * 8 + 8;
    for (uint64_t distance = nearest; distance < MAX_HEADER_DISTANCE; distance += 8) {
        uint64_t header = address - distance;
        if (word_at(memory, header + layout->code_begin) != address ||
            word_at(memory, header + layout->code_end) != address + size)
            continue;
        method->tier = tier_in_header(memory, layout, header);
        method->entry = word_at(memory, header + layout->entry);
        return method->tier && method->entry - address < size;
    }
    return false;
}
