#include "base/arena.h"

#include "base/pages.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>

enum { ALIGNMENT = 8, FIRST_BLOCK = 4 << 10, LARGEST_BLOCK = 8 << 20 };

/* Under AddressSanitizer a poisoned gap follows each allocation, so overruns are caught. */
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
enum { GAP = 16 };
#else
enum { GAP = 0 };
#endif

struct ha_arena_block {
    struct ha_arena_block *older;
    size_t size;
    char data[];
};

static void free_blocks(struct ha_arena_block *block)
{
    while (block) {
        struct ha_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

static void start_block(struct ha_arena *arena, struct ha_arena_block *block)
{
    ASAN_POISON_MEMORY_REGION(block->data, block->size);
    *arena = (struct ha_arena){block, block->data, block->size};
}

void ha_arena_deinit(struct ha_arena *arena)
{
    free_blocks(arena->blocks);
    *arena = (struct ha_arena){0};
}

void ha_arena_reset(struct ha_arena *arena)
{
    struct ha_arena_block *newest = arena->blocks;
    if (!newest)
        return;
    free_blocks(HA_TAKE(newest->older));
    start_block(arena, newest);
}

static bool add_block(struct ha_arena *arena, size_t wanted)
{
    size_t size = arena->blocks ? HA_MIN(arena->blocks->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
    size = HA_MAX(size, wanted);
    struct ha_arena_block *block = malloc(sizeof *block + size);
    if (!block)
        return false;
    ha_prefer_huge_pages(block, size);
    *block = (struct ha_arena_block){arena->blocks, size};
    start_block(arena, block);
    return true;
}

static void *allocate(struct ha_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
        return NULL;
    size_t padded = (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if ((padded > arena->left || !arena->next) && !add_block(arena, padded))
        return NULL;
    void *memory = arena->next;
    arena->next += padded;
    arena->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *ha_arena_zeroed(struct ha_arena *arena, size_t count, size_t size)
{
    void *memory = allocate(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *ha_arena_copy(struct ha_arena *arena, const void *items, size_t count, size_t size)
{
    void *memory = allocate(arena, count, size);
    return memory && count ? memcpy(memory, items, count * size) : memory;
}

char *ha_arena_str(struct ha_arena *arena, ha_str text)
{
    char *copy = allocate(arena, text.size + 1, 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

char *ha_arena_text(struct ha_arena *arena, const char *text)
{
    return ha_arena_str(arena, ha_str_of(text));
}

char *ha_arena_printf(struct ha_arena *arena, const char *format, ...)
{
    char small[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    if ((size_t)length < sizeof small)
        return ha_arena_str(arena, (ha_str){small, (size_t)length});
    char *text = allocate(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}
