#include "runtime/dotnet/layout.h"

#include <cjson/cJSON.h>

/*
 * Each offset's name in a contract descriptor, where "!" is a size; its value on .NET 8, which has
 * no descriptor; and its value on .NET 9 if that differs. There the descriptor lacks many, and a
 * single-file program lacks the descriptor.
 */
static const struct {
    const char *type, *field;
    uint32_t on_8, on_9;
    const char *later_field; /* its name from .NET 11 on */
} offsets[HA_CLR_OFFSET_COUNT] = {
    [HA_TABLE_FLAGS] = {"MethodTable", "MTFlags", 0},
    [HA_TABLE_BASE_SIZE] = {"MethodTable", "BaseSize", 4},
    [HA_TABLE_FLAGS2] = {"MethodTable", "MTFlags2", 8},
    [HA_TABLE_VIRTUALS] = {"MethodTable", "NumVirtuals", 12},
    [HA_TABLE_MODULE] = {"MethodTable", "Module", 24},
    [HA_TABLE_AUXILIARY] = {"MethodTable", "AuxiliaryData", 32},
    [HA_TABLE_CLASS] = {"MethodTable", "EEClassOrCanonMT", 40},
    [HA_TABLE_INSTANCE] = {"MethodTable", "PerInstInfo", 48},
    [HA_TABLE_SIZE] = {"MethodTable", "!", 64},
    [HA_CLASS_TABLE] = {"EEClass", "MethodTable", 16},
    [HA_CLASS_FIELDS] = {"EEClass", "FieldDescList", 24},
    [HA_CLASS_CHUNKS] = {"EEClass", "MethodDescChunk", 32},
    [HA_METHOD_TOKEN] = {"MethodDesc", "Flags3AndTokenRemainder", 0},
    [HA_METHOD_CHUNK_INDEX] = {"MethodDesc", "ChunkIndex", 2},
    [HA_METHOD_SLOT] = {"MethodDesc", "Slot", 4},
    [HA_METHOD_FLAGS] = {"MethodDesc", "Flags", 6},
    [HA_CHUNK_TABLE] = {"MethodDescChunk", "MethodTable", 0},
    [HA_CHUNK_NEXT] = {"MethodDescChunk", "Next", 8},
    [HA_CHUNK_LENGTH] = {"MethodDescChunk", "Size", 16},
    [HA_CHUNK_TOKENS] = {"MethodDescChunk", "FlagsAndTokenRange", 18},
    [HA_CHUNK_SIZE] = {"MethodDescChunk", "!", 24},
    [HA_CODE_HEADER_METHOD] = {"RealCodeHeader", "MethodDesc", 24},
    [HA_GENERIC_METHOD_ARGUMENTS] = {"InstantiatedMethodDesc", "PerInstInfo", 16, 24},
    [HA_GENERIC_METHOD_FLAGS] = {"InstantiatedMethodDesc", "Flags2", 24, 32},
    [HA_GENERIC_METHOD_COUNT] = {"InstantiatedMethodDesc", "NumGenericArgs", 26, 34},
    [HA_MODULE_BASE] = {"Module", "Base", 0, 288},
    [HA_MODULE_ASSEMBLY] = {"Module", "Assembly", 296, 312},
    [HA_MODULE_TYPES] = {"Module", "TypeDefToMethodTableMap", 752, 624},
    [HA_MODULE_INSTANCES] = {"Module", "AvailableTypeParams", 968, 808},
    [HA_LOOKUP_DATA] = {"ModuleLookupMap", "TableData", 8},
    [HA_LOOKUP_COUNT] = {"ModuleLookupMap", "Count", 16},
    [HA_HASH_BUCKETS] = {"EETypeHashTable", "Buckets", 16},
    [HA_HASH_COUNT] = {"EETypeHashTable", "Count", 24},
    [HA_HASH_ENTRY_VALUE] = {"EETypeHashTable", "VolatileEntryValue", 0},
    [HA_HASH_ENTRY_NEXT] = {"EETypeHashTable", "VolatileEntryNextEntry", 8},
    [HA_DOMAIN_ASSEMBLIES] = {"AppDomain", "DomainAssemblyList", 2544, 1824, "AssemblyList"},
    [HA_ASSEMBLY_MODULE] = {"Assembly", "Module", 24, 16},
    /* .NET 8 keeps statics by module instead. */
    [HA_STATICS_REFERENCES] = {"DynamicStaticsInfo", "GCStatics", 0},
    [HA_STATICS_VALUES] = {"DynamicStaticsInfo", "NonGCStatics", 0, 8},
    [HA_STATICS_SIZE] = {"DynamicStaticsInfo", "!", 0, 24},
    [HA_THREAD_STATICS_SIZE] = {"ThreadStaticsInfo", "!", 0, 40},
};

static void read_version(const struct ha_memory *memory, struct ha_clr_layout *layout)
{
    static const char mark[] = "@(#)Version ";
    char text[128];
    uint64_t found = ha_clr_search(memory, layout->runtime, true, mark, strlen(mark));
    if (!found || !ha_peek_text(memory, found + strlen(mark), text, sizeof text))
        return;
    ha_str rest = ha_str_of(text);
    uint64_t part;
    if (ha_str_number(&rest, 10, &part) && ha_str_skip(&rest, ".") &&
        ha_str_number(&rest, 10, &part))
        memcpy(layout->version, text,
               HA_MIN((size_t)(rest.data - text), sizeof layout->version - 1));
}

static const cJSON *member(const cJSON *root, const char *group, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(root, group), name);
}

/* A number, which may be the first in an array that also gives its type; else -1. */
static int small_number(const cJSON *value)
{
    while (cJSON_IsArray(value))
        value = value->child;
    return cJSON_IsNumber(value) && value->valueint <= UINT16_MAX ? value->valueint : -1;
}

/* From .NET 11 on, it is written "c1". -1 if there is no such contract. */
static int version_of(const cJSON *root, const char *contract)
{
    const cJSON *value = member(root, "contracts", contract);
    ha_str text = ha_str_of(cJSON_IsString(value) ? value->valuestring : "");
    uint64_t number;
    return ha_str_skip(&text, "c") && ha_str_number(&text, 10, &number) && number <= UINT16_MAX
               ? (int)number
               : small_number(value);
}

static bool take_offsets(const cJSON *root, struct ha_clr_layout *layout)
{
    for (size_t i = 0; i < HA_COUNT(offsets); i++) {
        const cJSON *type = member(root, "types", offsets[i].type);
        int offset = small_number(cJSON_GetObjectItemCaseSensitive(type, offsets[i].field));
        if (offset < 0 && offsets[i].later_field)
            offset = small_number(cJSON_GetObjectItemCaseSensitive(type, offsets[i].later_field));
        if (offset < 0)
            return false;
        layout->at[i] = (uint32_t)offset;
    }
    layout->map_form =
        version_of(root, "DebugInfo") >= 0 ? HA_CLR_MAP_OF_CHUNKS : HA_CLR_MAP_OF_BITS;
    return version_of(root, "RuntimeTypeSystem") == 1 && version_of(root, "Loader") == 1;
}

/*
 * The descriptor is a magic word, flags, the size and address of its JSON, and a list of pointers.
 */
static bool read_descriptor(const struct ha_memory *memory, uint64_t descriptor,
                            struct ha_clr_layout *layout)
{
    enum { MAX_JSON_BYTES = 1 << 20 };
    uint32_t size = ha_peek_u32(memory, descriptor + 12);
    HA_AUTO_FREE char *json = size && size <= MAX_JSON_BYTES ? malloc(size) : NULL;
    if (!json || !memory->read(memory->self, ha_peek_word(memory, descriptor + 16), json, size))
        return false;
    cJSON *root = cJSON_ParseWithLength(json, size);
    int domain = small_number(member(root, "globals", "AppDomain"));
    bool known = take_offsets(root, layout);
    cJSON_Delete(root);
    if (!known || domain < 0 || (uint32_t)domain >= ha_peek_u32(memory, descriptor + 24))
        return false;
    uint64_t pointers = ha_peek_word(memory, descriptor + 32);
    layout->domain_variable = ha_peek_word(memory, pointers + 8 * (uint64_t)domain);
    return true;
}

void ha_clr_identify(const struct ha_memory *memory, struct ha_clr_layout *layout)
{
    static const char magic[] = "DNCCDAC";
    *layout = (struct ha_clr_layout){.runtime = ha_clr_find_library(memory, HA_CLR_RUNTIME_FILE)};
    if ((layout->is_single_file = !layout->runtime.end))
        layout->runtime = ha_clr_find_program(memory);
    read_version(memory, layout);
    bool is_9 = strcmp(layout->version, "9.0") == 0;
    if (is_9 || strcmp(layout->version, "8.0") == 0) {
        layout->generation = is_9 ? HA_CLR_9_OR_LATER : HA_CLR_8;
        layout->map_form = HA_CLR_MAP_OF_NIBBLES;
        for (size_t i = 0; i < HA_COUNT(offsets); i++)
            layout->at[i] = is_9 && offsets[i].on_9 ? offsets[i].on_9 : offsets[i].on_8;
        return;
    }
    uint64_t descriptor = ha_clr_search(memory, layout->runtime, true, magic, sizeof magic);
    if (descriptor && read_descriptor(memory, descriptor, layout))
        layout->generation = HA_CLR_9_OR_LATER;
}
