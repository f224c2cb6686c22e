/* What HotSpot knows of its generated code, and a perf map says late or not at all. */
#pragma once

#include "base/buffer.h"
#include "model/frame_rule.h"
#include "runtime/memory.h"

enum ha_hotspot_field {
    /* Up to Java 22 a header holds the addresses of its code, and from then on the offsets. */
    HA_JVM_CODE_BEGIN,
    HA_JVM_CODE_END,
    HA_JVM_ENTRY,
    HA_JVM_CODE_OFFSET,
    HA_JVM_DATA_OFFSET,
    HA_JVM_ENTRY_OFFSET,
    HA_JVM_LEVEL,
    HA_JVM_ENTRY_BYTECODE,
    HA_JVM_FRAME_WORDS,
    HA_JVM_FRAME_COMPLETE, /* the offset in the code from which the frame has that size */

    /* The rest lead from an address to its header, and from there to a name. */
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
    HA_JVM_FIELD_COUNT
};

struct ha_hotspot_layout {
    uint64_t of[HA_JVM_FIELD_COUNT]; /* an offset, a static field's address, or a type's size */
    uint64_t known;                  /* a bit for each */
};

static inline bool ha_hotspot_knows(const struct ha_hotspot_layout *layout,
                                    enum ha_hotspot_field first, enum ha_hotspot_field last)
{
    uint64_t wanted = (UINT64_C(2) << last) - (UINT64_C(1) << first);
    return (layout->known & wanted) == wanted;
}

/* A number of up to 8 bytes, or 0 if it cannot be read. */
uint64_t ha_hotspot_number(const struct ha_memory *memory, uint64_t address, size_t size);

/* Gives the run-time address of a variable that libjvm exports, or 0. */
typedef uint64_t ha_export_finder(void *context, const char *name);

/* Takes the layout from the tables that HotSpot keeps for debuggers. */
struct ha_hotspot_layout ha_hotspot_read_layout(const struct ha_memory *memory,
                                                ha_export_finder *find, void *context);

/* A compiled method, a stub or the interpreter. */
struct ha_hotspot_blob {
    uint64_t header, start, end;
    uint64_t identity; /* differs once other code has taken its place */
};

/* What the header at this address says; all zero for an unknown layout. */
struct ha_hotspot_blob ha_hotspot_blob_of(const struct ha_memory *memory,
                                          const struct ha_hotspot_layout *layout, uint64_t header);

struct ha_hotspot_method {
    const char *tier; /* such as "C2" or "C1 profiling OSR" */
    uint64_t entry;   /* where calls arrive, and where a jump is written once it is superseded */
};

/* False unless a method's header is found that owns just this code. */
bool ha_hotspot_find_method(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                            uint64_t address, uint64_t size, struct ha_hotspot_method *method);

/* blobs.c. These need the memory of a process that still runs. */

/* False unless `address` is in the code of a blob that is in use. */
bool ha_hotspot_find_blob(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                          uint64_t address, struct ha_hotspot_blob *blob);
/* Writes its name as the perf map would have it. False if anything on the way is not valid. */
bool ha_hotspot_put_name(struct ha_buffer *out, const struct ha_memory *memory,
                         const struct ha_hotspot_layout *layout,
                         const struct ha_hotspot_blob *blob);

/* frames.c, as a runtime's frame_at. */
void ha_hotspot_frame_at(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                         uint64_t pc, bool is_innermost, struct ha_frame_rule *rule);
