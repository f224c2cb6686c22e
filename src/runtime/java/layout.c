#include "runtime/java/layout.h"

#include <stdio.h>

enum { MAX_ENTRIES = 4096 };

/* Without a field, the size of the type is wanted. */
static const struct {
    enum ha_hotspot_field place;
    const char *type, *field;
} wanted[] = {
    {HA_JVM_CODE_BEGIN, "CodeBlob", "_code_begin"},
    {HA_JVM_CODE_END, "CodeBlob", "_code_end"},
    {HA_JVM_CODE_OFFSET, "CodeBlob", "_code_offset"},
    {HA_JVM_DATA_OFFSET, "CodeBlob", "_data_offset"},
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
    {HA_JVM_HEADER_SIZE, "CodeBlob", "_header_size"},
    {HA_JVM_CONTENT_BEGIN, "CodeBlob", "_content_begin"},
    {HA_JVM_OOP_MAPS, "CodeBlob", "_oop_maps"},
    {HA_JVM_METADATA_OFFSET, "nmethod", "_metadata_offset"},
    {HA_JVM_SCOPES, "CompiledMethod", "_scopes_data_begin"},
    {HA_JVM_DEPENDENCIES_OFFSET, "nmethod", "_dependencies_offset"},
    {HA_JVM_POSITIONS_OFFSET, "nmethod", "_scopes_pcs_offset"},
    {HA_JVM_SCOPES_OFFSET, "nmethod", "_scopes_data_offset"},
    {HA_JVM_FIXED_TABLES, "nmethod", "_immutable_data"},
    {HA_JVM_CHANGING_TABLES, "CodeBlob", "_mutable_data"},
    {HA_JVM_CHANGING_SIZE, "CodeBlob", "_mutable_data_size"},
    {HA_JVM_RELOCATIONS_SIZE, "CodeBlob", "_relocation_size"},
    {HA_JVM_CONTENT_OFFSET, "CodeBlob", "_content_offset"},
    {HA_JVM_VERSION, "Abstract_VM_Version", "_vm_major_version"},
    {HA_JVM_CONSTANTS_SIZE, "ConstMethod", ""},
    {HA_JVM_CONSTANTS_FLAGS, "ConstMethod", "_flags"},
    {HA_JVM_CONSTANTS_FLAGS, "ConstMethod", "_flags._flags"},
    {HA_JVM_BYTECODE_SIZE, "ConstMethod", "_code_size"},
    {HA_JVM_SOURCE_FILE_INDEX, "ConstantPool", "_source_file_name_index"},
    {HA_JVM_CODELET_HEADER_SIZE, "InterpreterCodelet", ""},
    {HA_JVM_CODELET_SIZE, "InterpreterCodelet", "_size"},
    {HA_JVM_FLAGS, "JVMFlag", "flags"},
    {HA_JVM_FLAG_COUNT, "JVMFlag", "numFlags"},
    {HA_JVM_FLAG_SIZE, "JVMFlag", ""},
    {HA_JVM_FLAG_NAME, "JVMFlag", "_name"},
    {HA_JVM_FLAG_VALUE, "JVMFlag", "_addr"},
    {HA_JVM_CLASS_CHECK_OFFSET, "Klass", "_super_check_offset"},
    {HA_JVM_CLASS_SUPER_CACHE, "Klass", "_secondary_super_cache"},
    {HA_JVM_CLASS_LAYOUT, "Klass", "_layout_helper"},
    {HA_JVM_CLASS_POOL, "InstanceKlass", "_constants"},
    {HA_JVM_CLASS_FIELDS, "InstanceKlass", "_fields"},
    {HA_JVM_CLASS_FIELDS, "InstanceKlass", "_fieldinfo_stream"},
    {HA_JVM_POOL_TAGS, "ConstantPool", "_tags"},
    {HA_JVM_POOL_LENGTH, "ConstantPool", "_length"},
    {HA_JVM_MIRROR_CLASS, "java_lang_Class", "_klass_offset"},
    {HA_JVM_OBJECT_BASE, "CompressedOops", "_narrow_oop._base"},
    {HA_JVM_OBJECT_BASE, "CompressedOops", "_base"},
    {HA_JVM_OBJECT_SHIFT, "CompressedOops", "_narrow_oop._shift"},
    {HA_JVM_OBJECT_SHIFT, "CompressedOops", "_shift"},
    {HA_JVM_CLASS_BASE, "CompressedKlassPointers", "_narrow_klass._base"},
    {HA_JVM_CLASS_BASE, "CompressedKlassPointers", "_base"},
    {HA_JVM_CLASS_SHIFT, "CompressedKlassPointers", "_narrow_klass._shift"},
    {HA_JVM_CLASS_SHIFT, "CompressedKlassPointers", "_shift"},
    {HA_JVM_BARRIERS, "BarrierSet", "_barrier_set"},
    {HA_JVM_CARD_TABLE, "CardTableBarrierSet", "_card_table"},
    {HA_JVM_CARD_BASE, "CardTable", "_byte_map_base"},
    {HA_JVM_CLASS_FIELD_COUNT, "InstanceKlass", "_java_fields_count"},
};

static const char *const flag_names[HA_JVM_FLAGS_READ] = {
    "DebugNonSafepoints",      "UseCompressedOops",  "UseCompressedClassPointers",
    "UseCompactObjectHeaders", "CodeEntryAlignment", "StackShadowPages"};

struct exports {
    const struct ha_memory *memory;
    ha_export_finder *find;
    void *context;
};

/* One of the variables that describe the table of "Struct", "Type" or "IntConstant" entries. */
static uint64_t exported(const struct exports *exports, const char *table, const char *suffix)
{
    char name[HA_JVM_MAX_NAME];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, suffix);
    uint64_t address = exports->find(exports->context, name);
    return address ? ha_peek_word(exports->memory, address) : 0;
}

/* False at the end of a table. A name that is too long to be wanted is empty. */
static bool read_name(const struct ha_memory *memory, uint64_t pointer, char name[HA_JVM_MAX_NAME])
{
    uint64_t address = ha_peek_word(memory, pointer);
    if (!address || !ha_peek_text(memory, address, name, HA_JVM_MAX_NAME))
        name[0] = 0;
    return address;
}

static void take_entry(const char *type, const char *field, uint64_t value,
                       struct ha_hotspot_layout *layout)
{
    for (size_t i = 0; i < HA_COUNT(wanted); i++) {
        if (strcmp(type, wanted[i].type) == 0 && strcmp(field, wanted[i].field) == 0) {
            layout->of[wanted[i].place] = value;
            layout->is_known[wanted[i].place] = true;
        }
    }
}

static void read_fields(const struct exports *exports, struct ha_hotspot_layout *layout)
{
    const struct ha_memory *memory = exports->memory;
    uint64_t entry = exported(exports, "Struct", "s");
    uint64_t stride = exported(exports, "Struct", "EntryArrayStride");
    uint64_t type_at = exported(exports, "Struct", "EntryTypeNameOffset");
    uint64_t field_at = exported(exports, "Struct", "EntryFieldNameOffset");
    uint64_t address_at = exported(exports, "Struct", "EntryAddressOffset");
    uint64_t offset_at = exported(exports, "Struct", "EntryOffsetOffset");
    char type[HA_JVM_MAX_NAME], field[HA_JVM_MAX_NAME];
    for (size_t i = 0; entry && i < MAX_ENTRIES && read_name(memory, entry + type_at, type);
         i++, entry += stride) {
        uint64_t address = ha_peek_word(memory, entry + address_at);
        if (read_name(memory, entry + field_at, field) && field[0])
            take_entry(type, field, address ? address : ha_peek_word(memory, entry + offset_at),
                       layout);
    }
}

static void read_sizes(const struct exports *exports, struct ha_hotspot_layout *layout)
{
    uint64_t entry = exported(exports, "Type", "s");
    uint64_t stride = exported(exports, "Type", "EntryArrayStride");
    uint64_t type_at = exported(exports, "Type", "EntryTypeNameOffset");
    uint64_t size_at = exported(exports, "Type", "EntrySizeOffset");
    char type[HA_JVM_MAX_NAME];
    for (size_t i = 0;
         entry && i < MAX_ENTRIES && read_name(exports->memory, entry + type_at, type);
         i++, entry += stride)
        take_entry(type, "", ha_peek_word(exports->memory, entry + size_at), layout);
}

static void read_reasons(const struct exports *exports, struct ha_hotspot_layout *layout)
{
    uint64_t entry = exported(exports, "IntConstant", "s");
    uint64_t stride = exported(exports, "IntConstant", "EntryArrayStride");
    uint64_t name_at = exported(exports, "IntConstant", "EntryNameOffset");
    uint64_t value_at = exported(exports, "IntConstant", "EntryValueOffset");
    char name[HA_JVM_MAX_NAME];
    for (size_t i = 0;
         entry && i < MAX_ENTRIES && read_name(exports->memory, entry + name_at, name);
         i++, entry += stride) {
        ha_str reason = ha_str_of(name);
        uint32_t value = ha_peek_u32(exports->memory, entry + value_at);
        /* Where a number has several names, the first is the usual one. */
        if (ha_str_skip(&reason, "Deoptimization::Reason_") && value < HA_JVM_REASONS &&
            !layout->reasons[value][0])
            memcpy(layout->reasons[value], reason.data, reason.size);
    }
}

static void find_flags(const struct ha_memory *memory, struct ha_hotspot_layout *layout)
{
    const struct ha_jvm jvm = {memory, layout};
    uint64_t flag = ha_jvm_static(jvm, HA_JVM_FLAGS, 8);
    uint64_t count = ha_jvm_static(jvm, HA_JVM_FLAG_COUNT, 8);
    char name[HA_JVM_MAX_NAME];
    for (uint64_t i = 0; i < count && i < MAX_ENTRIES; i++, flag += layout->of[HA_JVM_FLAG_SIZE]) {
        read_name(memory, flag + layout->of[HA_JVM_FLAG_NAME], name);
        for (size_t k = 0; k < HA_JVM_FLAGS_READ; k++) {
            if (strcmp(name, flag_names[k]) == 0)
                layout->flags[k] = ha_jvm_pointer(jvm, flag, HA_JVM_FLAG_VALUE);
        }
    }
}

void ha_hotspot_read_layout(const struct ha_memory *memory, ha_export_finder *find, void *context,
                            struct ha_hotspot_layout *layout)
{
    const struct exports exports = {memory, find, context};
    read_fields(&exports, layout);
    read_sizes(&exports, layout);
    read_reasons(&exports, layout);
    if (ha_jvm_knows((struct ha_jvm){memory, layout}, HA_JVM_FLAGS, HA_JVM_FLAG_VALUE))
        find_flags(memory, layout);
}
