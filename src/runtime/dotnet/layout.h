/* Which runtime a process has, and where the parts of its structures are. */
#pragma once

#include "runtime/cache.h"
#include "runtime/dotnet/library.h"

enum ha_clr_offset {
    HA_TABLE_FLAGS,
    HA_TABLE_BASE_SIZE,
    HA_TABLE_FLAGS2,
    HA_TABLE_VIRTUALS,
    HA_TABLE_MODULE,
    HA_TABLE_AUXILIARY,
    HA_TABLE_CLASS,
    HA_TABLE_INSTANCE, /* for an array, its element type */
    HA_TABLE_SIZE,
    HA_CLASS_TABLE,
    HA_CLASS_FIELDS,
    HA_CLASS_CHUNKS,
    HA_METHOD_TOKEN,
    HA_METHOD_CHUNK_INDEX,
    HA_METHOD_SLOT,
    HA_METHOD_FLAGS,
    HA_CHUNK_TABLE,
    HA_CHUNK_NEXT,
    HA_CHUNK_LENGTH,
    HA_CHUNK_TOKENS,
    HA_CHUNK_SIZE,
    HA_CODE_HEADER_METHOD,
    HA_GENERIC_METHOD_ARGUMENTS,
    HA_GENERIC_METHOD_FLAGS,
    HA_GENERIC_METHOD_COUNT,
    HA_MODULE_BASE,
    HA_MODULE_ASSEMBLY,
    HA_MODULE_TYPES,
    HA_MODULE_INSTANCES,
    HA_LOOKUP_DATA,
    HA_LOOKUP_COUNT,
    HA_HASH_BUCKETS,
    HA_HASH_COUNT,
    HA_HASH_ENTRY_VALUE,
    HA_HASH_ENTRY_NEXT,
    HA_DOMAIN_ASSEMBLIES,
    HA_ASSEMBLY_MODULE,
    HA_STATICS_REFERENCES,
    HA_STATICS_VALUES,
    HA_STATICS_SIZE,
    HA_THREAD_STATICS_SIZE,
    HA_CLR_OFFSET_COUNT
};

/* How the map from machine code to IL is stored. */
enum ha_clr_map_form {
    HA_CLR_MAP_OF_NIBBLES, /* 8 and 9 */
    HA_CLR_MAP_OF_BITS,    /* 10 */
    HA_CLR_MAP_OF_CHUNKS,  /* 11 */
};

enum ha_clr_generation {
    HA_CLR_UNKNOWN,
    HA_CLR_8,
    HA_CLR_9_OR_LATER,
};

struct ha_clr_layout {
    enum ha_clr_generation generation;
    char version[16];              /* "8.0", or "" */
    struct ha_clr_library runtime; /* in a single-file program, that program */
    bool is_single_file;
    enum ha_clr_map_form map_form;
    /* Holds the address of the AppDomain. Before .NET 10 it must be searched for. */
    uint64_t domain_variable;
    uint32_t at[HA_CLR_OFFSET_COUNT];
};

void ha_clr_identify(const struct ha_memory *memory, struct ha_clr_layout *layout);
