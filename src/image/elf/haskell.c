/*
 * GHC puts a table for its garbage collector right before each closure's code, and before each
 * place that a call returns to. Nothing marks them, and most closures have no symbol.
 */
#include "image/elf/binary.h"
#include "image/sort.h"

/* A table ends in a layout, a closure type and a distance to the static closures that it keeps. */
enum { WORD = 8, COMMON_BYTES = 2 * WORD, MOST_FIELDS = 0x1000, MOST_ARGUMENTS = 0x100 };

enum {
    LAST_CONSTRUCTOR = 7,
    LAST_FUNCTION = 14,
    SMALL_FRAME = 30,
    LARGE_FRAME = 31,
    LAST_TYPE = 68,
};

/* These calling patterns need a slow entry and a bitmap too. */
enum { LAST_GENERIC_PATTERN = 1 };

struct table {
    uint64_t start, entry;
    uint32_t type; /* 0 if there is no table */
};

/* Packages lose the compiler's note, but keep its check of the heap: "cmp r12, [r13+0x358]". */
static bool is_from_ghc(const struct ha_binary *binary)
{
    enum { SEARCHED_BYTES = 1 << 17 };
    static const char note[] = "GHC ", check[] = "\x4d\x3b\xa5\x58\x03\0\0";
    const struct ha_elf_file *file = &binary->file;
    return binary->image->arch == HA_ARCH_X86_64 &&
           (ha_section_contains(ha_elf_section_named(file, ".comment"), SEARCHED_BYTES, note,
                                sizeof note - 1) ||
            ha_section_contains(ha_elf_section_named(file, ".text"), SEARCHED_BYTES, check,
                                sizeof check - 1));
}

/* A frame's is its size in 6 bits and a bit for each word, or the distance to such a bitmap. */
static bool is_layout(uint32_t type, uint64_t layout)
{
    if (type == LARGE_FRAME)
        return layout && layout >> 32 == 0;
    unsigned most_words = type == SMALL_FRAME ? 58 : 8; /* the others are the runtime's own */
    if (type >= SMALL_FRAME && layout % 64 <= most_words && layout >> 6 >> layout % 64 == 0)
        return true;
    return (uint32_t)layout < MOST_FIELDS && layout >> 32 < MOST_FIELDS;
}

/* The table whose common part is at this offset. Instructions seldom have so many zeros. */
static struct table table_at(const struct ha_section *section, uint64_t offset)
{
    struct ha_cursor common = ha_cursor_at(section->bytes, offset, COMMON_BYTES);
    uint64_t layout = ha_read_u64(&common), extra = 0;
    uint32_t type = ha_read_u32(&common);
    if (!type || type > LAST_TYPE || !is_layout(type, layout))
        return (struct table){0};
    if (type <= LAST_FUNCTION) {
        struct ha_cursor before = ha_cursor_at(section->bytes, offset - WORD, WORD);
        uint32_t pattern = ha_read_u32(&before), arity = ha_read_u32(&before);
        bool is_function = type > LAST_CONSTRUCTOR;
        if (before.failed || (is_function ? !arity || arity >= MOST_ARGUMENTS : arity))
            return (struct table){0};
        extra = is_function && pattern <= LAST_GENERIC_PATTERN ? 3 * WORD : WORD;
    }
    return (struct table){section->address + offset - HA_MIN(extra, offset),
                          section->address + offset + COMMON_BYTES, type};
}

/* The first words of a longer table may pass for a short one. */
static struct table longest_table_at(const struct ha_section *section, uint64_t offset)
{
    struct table first = table_at(section, offset);
    for (uint64_t ahead = 3 * WORD; first.type && ahead; ahead -= WORD) {
        struct table later = table_at(section, offset + ahead);
        if (later.type && later.start < first.entry)
            return later;
    }
    return first;
}

/* The runtime's own routines are declared as objects. */
static ha_error *add_table(struct ha_binary *binary, struct table table)
{
    struct ha_mark *mark = ha_vec_last_upto(&binary->marks, table.entry);
    if (mark && mark->address == table.entry)
        mark->type = STT_FUNC;
    NEED(ha_vec_push(&binary->modes, (struct ha_mode){table.start, HA_ARCH_UNKNOWN}) &&
         ha_vec_push(&binary->modes, (struct ha_mode){table.entry, HA_ARCH_X86_64}));
    return NULL;
}

/* Reads code that has no unwind entries. A closure's code goes on through its return points. */
static ha_error *read_stretch(struct ha_binary *binary, const struct ha_section *section,
                              uint64_t start, uint64_t end, ha_range_list *closures)
{
    size_t first = closures->count;
    for (uint64_t at = start + -start % WORD; at >= start && at < end; at += WORD) {
        struct table table = longest_table_at(section, at - section->address);
        if (!table.type || table.start < start || table.entry >= end)
            continue;
        TRY(add_table(binary, table));
        start = table.entry;
        at = table.entry - WORD; /* the loop goes on at the entry */
        if (table.type == SMALL_FRAME || table.type == LARGE_FRAME)
            continue;
        if (closures->count > first)
            ha_vec_last(closures).size = table.start - ha_vec_last(closures).address;
        NEED(ha_vec_push(closures, (struct ha_range){table.entry, end - table.entry}));
    }
    return NULL;
}

static ha_error *read_section(struct ha_binary *binary, const struct ha_section *section,
                              const ha_range_list *ranges, ha_range_list *closures)
{
    uint64_t at = section->address, end = at + section->bytes.left;
    for (size_t i = ha_vec_first_from(ranges, at);
         i < ranges->count && ranges->items[i].address < end; i++) {
        const struct ha_range *range = &ranges->items[i];
        TRY(read_stretch(binary, section, at, range->address, closures));
        at = HA_MAX(at, range->address + HA_MIN(range->size, end - range->address));
    }
    return read_stretch(binary, section, at, end, closures);
}

/* A static closure has no stated size, and pointers to it have a tag in their low bits. */
static void give_closures_a_size(struct ha_binary *binary)
{
    ha_vec_each (mark, &binary->marks) {
        if (!mark->size && ha_str_ends(ha_str_of(mark->name), "_closure"))
            mark->size = WORD;
    }
}

ha_error *ha_binary_read_haskell_tables(struct ha_binary *binary, ha_range_list *ranges)
{
    HA_AUTO_FREE ha_range_list closures = {0};
    uint64_t done = 0;
    if (!is_from_ghc(binary))
        return NULL;
    give_closures_a_size(binary);
    ha_vec_each (loaded, &binary->file.loaded) {
        if (!ha_section_holds_functions(loaded->section) || loaded->address < done)
            continue;
        TRY(read_section(binary, loaded->section, ranges, &closures));
        done = loaded->address + loaded->section->bytes.left;
    }
    NEED(ha_vec_append(ranges, &closures) && ha_vec_sort_by_address(ranges) &&
         ha_vec_sort_by_address(&binary->modes));
    return NULL;
}
