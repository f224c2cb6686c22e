/* Divides the executable sections into functions and padding, so that each byte is in one. */
#include "base/limits.h"
#include "base/pages.h"
#include "image/elf/binary.h"
#include "image/sort.h"
#include "isa/x86/bounds.h"

enum { FUNCTION_ALIGNMENT = 16 };

/* Walks one section upward, beside the sorted marks and unwind ranges. */
struct walk {
    struct ha_binary *binary;
    const struct ha_section *section;
    const char *problem;
    uint64_t at, end;
    const ha_mark_list *marks;
    const ha_range_list *ranges;
    size_t mark, range; /* the first that do not start before `at` */
};

static const char *positional_name(struct ha_arena *arena, uint64_t address)
{
    char text[sizeof "sub_" + 16];
    char *start = text + sizeof text;
    do
        *--start = "0123456789abcdef"[address % 16];
    while (address /= 16);
    for (const char *prefix = "_bus"; *prefix; prefix++)
        *--start = *prefix;
    return ha_arena_str(arena, (ha_str){start, (size_t)(text + sizeof text - start)});
}

static ha_error *name_symbol(struct walk *walk, struct ha_symbol *symbol,
                             const struct ha_mark *mark)
{
    struct ha_binary *binary = walk->binary;
    ha_str section_name = ha_str_of(walk->at == walk->section->address ? walk->section->name : "");
    if (mark && mark->name) {
        symbol->name = mark->name;
        symbol->variant = mark->file;
        symbol->aliases =
            mark->aliases == HA_NONE ? NULL : &binary->alias_lists.items[mark->aliases];
    } else if (symbol->filler) {
        symbol->name = mark ? "(table)" : "(padding)";
        symbol->positional = true;
    } else if (ha_str_starts(section_name, ".") && !ha_str_is(section_name, ".text")) {
        symbol->name = walk->section->name;
    } else {
        NEED(symbol->name = positional_name(&binary->image->arena, symbol->address));
        symbol->positional = true;
    }
    return NULL;
}

/* Makes a symbol of the bytes from `walk->at` to `end`, or of as many as a function may have. */
static ha_error *add_symbol(struct walk *walk, uint64_t end, const struct ha_mark *mark,
                            bool filler)
{
    struct ha_binary *binary = walk->binary;
    struct ha_image *image = binary->image;
    uint64_t offset = walk->at - walk->section->address;
    struct ha_symbol symbol = {
        .address = image->relocatable ? offset : walk->at,
        .size = walk->problem ? end - walk->at : HA_MIN(end - walk->at, HA_MAX_FUNCTION_BYTES),
        .section = (uint32_t)(walk->section - binary->file.sections.items),
        .has_address = true,
        .has_size = true,
        .filler = filler,
        .problem = walk->problem,
        .arch = image->arch,
    };
    if (!symbol.problem) {
        symbol.bytes = ha_cursor_at(walk->section->bytes, offset, symbol.size).next;
        TRY(ha_binary_set_modes(binary, &symbol, walk->at, mark));
    }
    TRY(name_symbol(walk, &symbol, mark));
    NEED(ha_vec_push(&image->symbols, symbol));
    walk->at += symbol.size;
    return NULL;
}

/* Whether `inner`, which lies after the start of `outer`, is just a label in it. */
static bool is_label_in(const struct ha_mark *inner, const struct ha_mark *outer)
{
    if (outer->size)
        return !inner->size || !ha_mark_is_function(inner);
    if (inner->type != STT_NOTYPE || inner->binding != STB_LOCAL || inner->size)
        return false;
    return ha_mark_is_function(outer) || strchr(inner->name, '.');
}

/* The nearer of `limit` and the start of the next function that has a name. */
static uint64_t next_mark(const struct walk *walk, const struct ha_mark *outer, uint64_t limit)
{
    for (size_t i = walk->mark; i < walk->marks->count; i++) {
        const struct ha_mark *mark = &walk->marks->items[i];
        if (mark->address >= limit)
            break;
        if (mark->address > walk->at && (!outer || !is_label_in(mark, outer)))
            return mark->address;
    }
    return limit;
}

/* What the unwind tables say of the code at `walk->at`. */
enum coverage { UNCOVERED, STARTS, WHOLE };

/* Where they end it. */
static uint64_t end_by_ranges(const struct walk *walk, enum coverage *coverage)
{
    for (size_t i = walk->range; i < walk->ranges->count; i++) {
        const struct ha_range *range = &walk->ranges->items[i];
        if (range->address > walk->at)
            return HA_MIN(range->address, walk->end);
        if (!range->is_padding)
            *coverage = range->size ? WHOLE : STARTS;
        if (range->size)
            return walk->at + HA_MIN(range->size, walk->end - walk->at);
    }
    return walk->end;
}

/*
 * Without section headers, a segment that holds the unwind tables holds constants too: before all
 * the code that those describe, and after it.
 */
static bool is_beside_code(const struct walk *walk, uint64_t end)
{
    const struct ha_elf_file *file = &walk->binary->file;
    if (!file->has_inferred_sections)
        return false;
    const GElf_Phdr *tables = ha_elf_segment_of_type(file, PT_GNU_EH_FRAME);
    bool is_start = walk->at == walk->section->address;
    return tables && ha_section_holds(walk->section, tables->p_vaddr) &&
           is_start != (end == walk->end) && !ha_arch_is_arm32(walk->binary->image->arch);
}

/* Code that uses such a table compares it, so it is no function of its own. */
static ha_error *add_table(struct walk *walk, uint64_t end)
{
    return add_symbol(walk, end, &(struct ha_mark){.type = STT_OBJECT}, true);
}

/* Where the next mode after `address` starts. */
static uint64_t next_mode(const struct walk *walk, uint64_t address)
{
    size_t next = ha_vec_first_from(&walk->binary->modes, address + 1);
    return next < walk->binary->modes.count
               ? HA_MIN(walk->binary->modes.items[next].address, walk->end)
               : walk->end;
}

/* Adds the first of the nameless functions that may lie before `end`. */
static ha_error *add_first_function(struct walk *walk, uint64_t end)
{
    const struct ha_image *image = walk->binary->image;
    struct ha_cursor code = ha_cursor_at(walk->section->bytes, walk->at - walk->section->address,
                                         HA_MIN(end - walk->at, HA_MAX_FUNCTION_BYTES));
    if (!ha_arch_is_x86(image->arch))
        return add_symbol(walk, end, NULL, false);
    if (ha_binary_has_data_at(walk->binary, walk->at))
        return add_table(walk, HA_MIN(end, next_mode(walk, walk->at)));
    if (image->relocatable || code.failed || !ha_section_holds_functions(walk->section))
        return add_symbol(walk, end, NULL, false);
    /* Where static functions have names, what has none may be a table. */
    if (walk->binary->has_local_symbols && !ha_x86_starts_as_code(image->arch, code))
        return add_table(walk, end);
    return add_symbol(walk, walk->at + ha_x86_measure_function(image->arch, code, walk->at), NULL,
                      false);
}

/* How many of the bytes from `start` to `end` are padding before anything else. */
static uint64_t padding_at(const struct walk *walk, uint64_t start, uint64_t end)
{
    struct ha_cursor gap = ha_cursor_at(walk->section->bytes, start - walk->section->address,
                                        HA_MIN(end - start, HA_MAX_FUNCTION_BYTES));
    return gap.failed ? end - start : ha_padding_size(walk->binary->image->arch, gap);
}

/* Bytes that no table accounts for are padding, or code, or the one and then the other. */
static ha_error *add_gap(struct walk *walk, uint64_t end)
{
    if (walk->binary->skips_padding && end % FUNCTION_ALIGNMENT == 0 &&
        end - walk->at < FUNCTION_ALIGNMENT) {
        walk->at = end;
        return NULL;
    }
    uint64_t padding = padding_at(walk, walk->at, end);
    return padding ? add_symbol(walk, walk->at + padding, NULL, true)
                   : add_first_function(walk, end);
}

/* Arm's linker starts an unwind entry wherever a section ends. A function may start with a nop. */
static bool starts_no_function(const struct walk *walk, uint64_t end)
{
    struct ha_cursor first =
        ha_cursor_at(walk->section->bytes, walk->at - walk->section->address, 2);
    return ha_arch_is_arm32(walk->binary->image->arch) && !first.failed &&
           (!ha_read_u16(&first) || padding_at(walk, walk->at, end) == end - walk->at);
}

/* The size that assembly states may leave out the literals which the assembler put after it. */
static uint64_t end_with_pool(const struct walk *walk, uint64_t end)
{
    const struct ha_binary *binary = walk->binary;
    if (ha_arch_is_x86(binary->image->arch) || !ha_binary_has_data_at(binary, end) ||
        ha_binary_has_data_at(binary, end - 1) || ha_binary_mark_at(binary, end))
        return end;
    uint64_t last = next_mode(walk, end);
    return last - end >= 4 && padding_at(walk, end, end + 4) < 4 ? last : end;
}

static ha_error *add_next(struct walk *walk)
{
    while (walk->mark < walk->marks->count && walk->marks->items[walk->mark].address < walk->at)
        walk->mark++;
    while (walk->range < walk->ranges->count && walk->ranges->items[walk->range].address < walk->at)
        walk->range++;
    enum coverage coverage = UNCOVERED;
    uint64_t end = end_by_ranges(walk, &coverage);
    if (walk->mark < walk->marks->count && walk->marks->items[walk->mark].address == walk->at) {
        const struct ha_mark *mark = &walk->marks->items[walk->mark];
        if (mark->size)
            end = end_with_pool(walk, walk->at + HA_MIN(mark->size, walk->end - walk->at));
        return add_symbol(walk, next_mark(walk, mark, end), mark, false);
    }
    end = next_mark(walk, NULL, end);
    if (coverage == WHOLE)
        return add_symbol(walk, end, NULL, false);
    if (coverage == STARTS && !starts_no_function(walk, end))
        return add_first_function(walk, end);
    if (is_beside_code(walk, end))
        return add_symbol(walk, end, &(struct ha_mark){.type = STT_OBJECT}, false);
    return add_gap(walk, end);
}

static const char *problem_of(const struct ha_binary *binary, const struct ha_section *section)
{
    const struct ha_image *image = binary->image;
    if (section->type == SHT_NOBITS)
        return "this is a debug file, which holds no code; give the binary that it belongs to";
    if (!image->arch)
        return "its instruction set is none of x86, Arm, AArch64 and RISC-V";
    if (binary->file.header.e_machine == EM_ARM && image->big_endian &&
        !(binary->file.header.e_flags & EF_ARM_BE8))
        return "its Arm instructions are big-endian (BE32); link it with --be8";
    return NULL;
}

static ha_error *divide_section(struct ha_binary *binary, const struct ha_section *section,
                                const ha_range_list *ranges, uint64_t *done)
{
    HA_AUTO_FREE ha_mark_list entries = {0};
    const ha_range_list no_ranges = {0};
    TRY(ha_binary_read_plt(binary, section, &entries));
    uint64_t size = section->type == SHT_NOBITS ? section->size : section->bytes.left;
    struct walk walk = {
        .binary = binary,
        .section = section,
        .problem = problem_of(binary, section),
        .at = section->address,
        .end = section->address + HA_MIN(size, section->size),
        .marks = entries.count ? &entries : &binary->marks,
        .ranges = entries.count ? &no_ranges : ranges,
    };
    walk.mark = ha_vec_first_from(walk.marks, walk.at);
    walk.range = ha_vec_first_from(walk.ranges, walk.at);
    while (walk.at < walk.end)
        TRY(add_next(&walk));
    *done = walk.end;
    return NULL;
}

ha_error *ha_binary_make_functions(struct ha_binary *binary)
{
    HA_AUTO_FREE ha_range_list ranges = {0};
    TRY(ha_elf_function_ranges(&binary->file, &ranges));
    TRY(ha_binary_read_haskell_tables(binary, &ranges));
    struct ha_image *image = binary->image;
    NEED(ha_vec_reserve(&image->symbols, 2 * HA_MAX(ranges.count, binary->marks.count)));
    ha_prefer_huge_pages(image->symbols.items,
                         image->symbols.capacity * sizeof *image->symbols.items);
    uint64_t done = 0, total = 0;
    ha_vec_each (loaded, &binary->file.loaded) {
        /* Of overlays, which share addresses, only the first is read. */
        if (!ha_section_is_code(loaded->section) || loaded->address < done)
            continue;
        total += loaded->section->bytes.left;
        if (total > binary->file.bytes.left)
            return ha_fail("its executable sections overlap");
        TRY(divide_section(binary, loaded->section, &ranges, &done));
    }
    return NULL;
}
