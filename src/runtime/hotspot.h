/* What HotSpot knows of a compiled Java method, and its perf map does not say. */
#pragma once

#include "runtime/memory.h"

/* Offsets in the header that lies before each compiled method. Zero is unknown. */
struct ha_hotspot_layout {
    uint64_t code_begin, code_end, entry, level, entry_bytecode;
};

/* Gives the run-time address of a variable that libjvm exports, or 0. */
typedef uint64_t ha_export_finder(void *context, const char *name);

/* Takes the offsets from the table that HotSpot keeps for debuggers. */
struct ha_hotspot_layout ha_hotspot_read_layout(const struct ha_memory *memory,
                                                ha_export_finder *find, void *context);

struct ha_hotspot_method {
    const char *tier; /* such as "C2" or "C1 profiling OSR" */
    uint64_t entry;   /* where calls arrive, and where a jump is written once it is superseded */
};

/* False unless a method's header is found that owns just this code. */
bool ha_hotspot_find_method(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                            uint64_t address, uint64_t size, struct ha_hotspot_method *method);
