/* Memory that is released all at once. Zero is an empty arena. One thread at a time. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct ha_arena {
    struct ha_arena_block *blocks;
    char *next;
    size_t left;
};

#define HA_AUTO_ARENA HA_SCOPED(ha_arena_deinit)

void ha_arena_deinit(struct ha_arena *arena);
/* Releases everything but keeps the newest block, for an arena that is reused in a loop. */
void ha_arena_reset(struct ha_arena *arena);

/* These give NULL only when memory runs out, also for a count of zero. */
HA_CHECKED void *ha_arena_zeroed(struct ha_arena *arena, size_t count, size_t size);
HA_CHECKED void *ha_arena_copy(struct ha_arena *arena, const void *items, size_t count,
                               size_t size);
/* A copy that ends in a NUL. */
HA_CHECKED char *ha_arena_str(struct ha_arena *arena, ha_str text);
HA_CHECKED char *ha_arena_text(struct ha_arena *arena, const char *text);
HA_CHECKED char *ha_arena_printf(struct ha_arena *arena, const char *format, ...) HA_PRINTF(2, 3);

#define ha_arena_new(arena, type, count) ((type *)ha_arena_zeroed(arena, count, sizeof(type)))
#define ha_arena_vec(arena, vec) \
    ha_arena_copy(arena, (vec)->items, (vec)->count, sizeof *(vec)->items)
