/* What the JIT compiler records of where a method's machine code came from. */
#pragma once

#include "base/vec.h"
#include "runtime/dotnet/layout.h"

/* These stand in the place of an offset in the IL. */
#define HA_IL_NONE UINT32_MAX
#define HA_IL_PROLOG (UINT32_MAX - 1)
#define HA_IL_EPILOG (UINT32_MAX - 2)

/* The method itself, which is the first, or one that was inlined. */
struct ha_inlinee {
    uint64_t method;
    uint32_t call;   /* the offset in its caller's IL */
    uint32_t caller; /* an earlier one; HA_NONE for the first, and where that is not known */
    uint32_t child, sibling;
};

/* The code from `offset` to the next entry. */
struct ha_il_entry {
    uint32_t offset, inlinee, il;
};

typedef HA_VEC(struct ha_il_entry) ha_il_entries;

struct ha_il_map {
    ha_il_entries own; /* in order of offset; inlined code has the place of its outermost call */
    /* Only with DOTNET_RichDebugInfo: the statements, inlined or not. */
    ha_il_entries statements;
    HA_VEC(struct ha_inlinee) inlinees;
};

void ha_il_map_deinit(struct ha_il_map *map);
/* Reads the debug information at `address`. A part that is damaged stays empty. */
HA_CHECKED ha_error *ha_il_map_read(const struct ha_memory *memory, uint64_t address,
                                    enum ha_clr_map_form form, struct ha_il_map *map);
