/* Where the parts of HotSpot's structures are, by the tables that it keeps for debuggers. */
#pragma once

#include "runtime/cache.h"

/* Fields that are needed together stand together. */
enum ha_hotspot_field {
    /* Up to Java 22 a header holds the addresses of its code, and from then on the offsets. */
    HA_JVM_CODE_BEGIN,
    HA_JVM_CODE_END,
    HA_JVM_CODE_OFFSET,
    HA_JVM_DATA_OFFSET,
    HA_JVM_LEVEL,
    HA_JVM_ENTRY_BYTECODE,
    HA_JVM_FRAME_WORDS,
    HA_JVM_FRAME_COMPLETE, /* the offset in the code from which the frame has that size */

    /* From an address to its header, and from there to a name */
    HA_JVM_HEAPS,
    HA_JVM_ARRAY_LENGTH,
    HA_JVM_ARRAY_ITEMS,
    HA_JVM_HEAP_MEMORY,
    HA_JVM_HEAP_SEGMENT_MAP,
    HA_JVM_HEAP_SEGMENT_SHIFT,
    HA_JVM_SPACE_LOW,
    HA_JVM_SPACE_HIGH,
    HA_JVM_BLOCK_IS_USED,
    HA_JVM_BLOCK_SIZE,
    HA_JVM_BLOB_NAME,
    HA_JVM_METHOD,
    HA_JVM_METHOD_CONSTANTS,
    HA_JVM_POOL,
    HA_JVM_NAME_INDEX,
    HA_JVM_SIGNATURE_INDEX,
    HA_JVM_POOL_HOLDER,
    HA_JVM_POOL_SIZE,
    HA_JVM_CLASS_NAME,
    HA_JVM_SYMBOL_LENGTH,
    HA_JVM_SYMBOL_BODY,

    /* Up to Java 22, a compiled method's tables follow its header... */
    HA_JVM_HEADER_SIZE,
    HA_JVM_CONTENT_BEGIN,
    HA_JVM_OOP_MAPS,
    HA_JVM_METADATA_OFFSET,
    HA_JVM_SCOPES,
    HA_JVM_DEPENDENCIES_OFFSET,
    HA_JVM_POSITIONS_OFFSET,
    /* ...and in 25 they lie apart. */
    HA_JVM_SCOPES_OFFSET,
    HA_JVM_FIXED_TABLES,
    HA_JVM_CHANGING_TABLES,
    HA_JVM_CHANGING_SIZE,
    HA_JVM_RELOCATIONS_SIZE,
    HA_JVM_CONTENT_OFFSET,

    /* From a method to its lines */
    HA_JVM_VERSION,
    HA_JVM_CONSTANTS_SIZE,
    HA_JVM_CONSTANTS_FLAGS,
    HA_JVM_BYTECODE_SIZE,
    HA_JVM_SOURCE_FILE_INDEX,

    HA_JVM_CODELET_HEADER_SIZE,
    HA_JVM_CODELET_SIZE,

    HA_JVM_FLAGS,
    HA_JVM_FLAG_COUNT,
    HA_JVM_FLAG_SIZE,
    HA_JVM_FLAG_NAME,
    HA_JVM_FLAG_VALUE,

    /* Classes and objects */
    HA_JVM_CLASS_CHECK_OFFSET,
    HA_JVM_CLASS_SUPER_CACHE,
    HA_JVM_CLASS_LAYOUT,
    HA_JVM_CLASS_POOL,
    HA_JVM_CLASS_FIELDS,
    HA_JVM_POOL_TAGS,
    HA_JVM_POOL_LENGTH,
    HA_JVM_MIRROR_CLASS,
    HA_JVM_OBJECT_BASE,
    HA_JVM_OBJECT_SHIFT,
    HA_JVM_CLASS_BASE,
    HA_JVM_CLASS_SHIFT,
    HA_JVM_BARRIERS,
    HA_JVM_CARD_TABLE,
    HA_JVM_CARD_BASE,
    HA_JVM_CLASS_FIELD_COUNT, /* up to Java 20, whose fields all have one size */
    HA_JVM_FIELD_COUNT
};

enum ha_hotspot_flag {
    HA_JVM_HAS_ALL_POSITIONS,
    HA_JVM_HAS_NARROW_OBJECTS,
    HA_JVM_HAS_NARROW_CLASSES,
    HA_JVM_HAS_COMPACT_HEADERS,
    HA_JVM_ENTRY_ALIGNMENT,
    HA_JVM_SHADOW_PAGES,
    HA_JVM_FLAGS_READ
};

enum { HA_JVM_REASONS = 32, HA_JVM_MAX_NAME = 64 };

struct ha_hotspot_layout {
    uint64_t of[HA_JVM_FIELD_COUNT]; /* an offset, a static field's address, or a type's size */
    bool is_known[HA_JVM_FIELD_COUNT];
    uint64_t flags[HA_JVM_FLAGS_READ];             /* their addresses; 0 for one that it lacks */
    char reasons[HA_JVM_REASONS][HA_JVM_MAX_NAME]; /* for leaving compiled code */
};

/* Gives the run-time address of a variable that libjvm exports, or 0. */
typedef uint64_t ha_export_finder(void *context, const char *name);

void ha_hotspot_read_layout(const struct ha_memory *memory, ha_export_finder *find, void *context,
                            struct ha_hotspot_layout *layout);

/* A JVM, and one way to read it. What cannot be read is 0, so a chain of pointers just ends. */
struct ha_jvm {
    const struct ha_memory *memory;
    const struct ha_hotspot_layout *layout;
};

static inline bool ha_jvm_knows(struct ha_jvm jvm, enum ha_hotspot_field first,
                                enum ha_hotspot_field last)
{
    return !memchr(jvm.layout->is_known + first, false, last - first + 1u);
}

static inline uint64_t ha_jvm_number(struct ha_jvm jvm, uint64_t object,
                                     enum ha_hotspot_field field, size_t size)
{
    return object ? ha_peek(jvm.memory, object + jvm.layout->of[field], size) : 0;
}

static inline uint64_t ha_jvm_pointer(struct ha_jvm jvm, uint64_t object,
                                      enum ha_hotspot_field field)
{
    return ha_jvm_number(jvm, object, field, sizeof(uint64_t));
}

static inline uint64_t ha_jvm_static(struct ha_jvm jvm, enum ha_hotspot_field field, size_t size)
{
    return jvm.layout->of[field] ? ha_peek(jvm.memory, jvm.layout->of[field], size) : 0;
}

static inline bool ha_jvm_flag(struct ha_jvm jvm, enum ha_hotspot_flag flag)
{
    return jvm.layout->flags[flag] && ha_peek(jvm.memory, jvm.layout->flags[flag], 1);
}

static inline unsigned ha_jvm_version(struct ha_jvm jvm)
{
    return (unsigned)ha_jvm_static(jvm, HA_JVM_VERSION, 4);
}
