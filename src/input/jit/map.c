/* Reads perf maps, whose lines are "START SIZE NAME" in hex. */
#include "image/jit.h"
#include "input/jit/jit.h"
#include "isa/parse.h"
#include "runtime/runtimes.h"

enum { JUDGED_LINES = 32, JUDGED_BYTES = 64 << 10, MAX_VERSIONS_AT_AN_ADDRESS = 64 };

struct line {
    uint64_t address, size;
    size_t size_digits;
    ha_str name;
};

static bool read_hex(ha_str *text, uint64_t *value, size_t *digits)
{
    ha_str word = ha_str_word(text);
    if (!ha_str_skip(&word, "0x"))
        ha_str_skip(&word, "0X");
    *digits = word.size;
    return ha_str_number(&word, 16, value) && !word.size;
}

static bool parse_line(ha_str text, struct line *line)
{
    size_t address_digits;
    if (!read_hex(&text, &line->address, &address_digits) ||
        !read_hex(&text, &line->size, &line->size_digits))
        return false;
    line->name = ha_str_trim(text);
    return address_digits >= 4 && line->name.size && line->size <= UINT32_MAX &&
           line->address + line->size >= line->address;
}

/* In a listing the second column is an instruction's bytes, or its offset in hex or decimal. */
static bool is_like_code(const struct line *line, const struct line *previous)
{
    struct ha_style_votes votes = {0};
    ha_str rest = line->name, first = ha_str_word(&rest);
    uint64_t number;
    ha_style_vote(&votes, line->name);
    return ha_style_winner(&votes).arch || ha_str_starts(first, "(") ||
           (first.size % 2 == 0 && ha_str_number(&first, 16, &number) && !first.size &&
            rest.size) ||
           (line->address == previous->address + previous->size_digits / 2 &&
            line->address != previous->address + previous->size);
}

bool ha_perf_map_recognise(struct ha_cursor bytes)
{
    ha_str text = ha_read_field(&bytes, HA_MIN(bytes.left, (size_t)JUDGED_BYTES));
    size_t lines = 0, entries = 0, like_code = 0;
    struct line line, previous = {0};
    while (text.size && lines < JUDGED_LINES) {
        ha_str row = ha_str_trim(ha_str_cut(&text, '\n'));
        lines += row.size != 0;
        if (!parse_line(row, &line)) {
            /* The hex dump of objdump -s would pass for entries. */
            if (ha_str_starts(row, "Contents of section "))
                return false;
            continue;
        }
        entries++;
        like_code += is_like_code(&line, &previous);
        previous = line;
    }
    /* A name may have line breaks in it, and a runtime may have been killed in mid-line. */
    size_t others = lines - entries;
    return entries && others <= HA_MIN(entries, 4 + lines / 8) && like_code * 4 < entries;
}

static bool is_given_by_dump(const struct ha_image *image, const struct line *line)
{
    const struct ha_extent *extents = image->extents.items;
    size_t first = HA_FIRST_WHERE(i, image->extents.count, extents[i].start >= line->address);
    size_t end = HA_MIN(image->extents.count, first + MAX_VERSIONS_AT_AN_ADDRESS);
    for (size_t i = first; i < end && extents[i].start == line->address; i++) {
        const struct ha_symbol *symbol = &image->symbols.items[extents[i].symbol];
        const char *text = symbol->signature ? symbol->signature : symbol->name;
        if (symbol->bytes &&
            (ha_str_is(line->name, text) || (symbol->born && symbol->size == line->size)))
            return true;
    }
    return false;
}

/* Blocks that are far from the rest of their function come in between. */
static bool joins_earlier_block(struct ha_image *image, const struct ha_symbol *block)
{
    enum { REACH = 8, LONGEST_GAP = 16 };
    for (size_t i = image->symbols.count; i-- && image->symbols.count - i <= REACH;) {
        struct ha_symbol *earlier = &image->symbols.items[i];
        if (!ha_compare_text(earlier->signature, block->signature) && !earlier->bytes &&
            block->address - earlier->address <= earlier->size + LONGEST_GAP) {
            earlier->size = HA_MAX(earlier->size, block->address + block->size - earlier->address);
            return true;
        }
    }
    return false;
}

static ha_error *add_line(struct ha_image *image, const struct line *line)
{
    if (!line->size || is_given_by_dump(image, line))
        return NULL;
    struct ha_symbol symbol = {
        .problem = "a perf map has names but no code bytes; record with `hotasm record`, or have "
                   "the runtime write a jitdump",
        .address = line->address,
        .size = line->size,
        .arch = image->arch,
        .has_address = true,
        .has_size = true,
    };
    TRY(ha_name_jit_symbol(&image->arena, line->name, &symbol));
    if (!symbol.runtime || !symbol.runtime->map_has_blocks || !joins_earlier_block(image, &symbol))
        NEED(ha_vec_push(&image->symbols, symbol));
    return NULL;
}

ha_error *ha_perf_map_read(struct ha_image *image, ha_str rest, struct ha_jit_progress *progress,
                           struct ha_warnings *warnings)
{
    const char *last_newline = rest.size ? memrchr(rest.data, '\n', rest.size) : NULL;
    size_t whole = last_newline ? (size_t)(last_newline - rest.data) + 1 : 0;
    progress->offset += whole;
    progress->cut_off = whole < rest.size;
    rest.size = whole;
    size_t broken = 0;
    bool in_pattern = false; /* the last name may go on over several lines */
    while (rest.size) {
        ha_str text = ha_str_cut(&rest, '\n');
        struct line line;
        if (parse_line(text, &line)) {
            in_pattern = ha_is_runtime_pattern(line.name);
            TRY(add_line(image, &line));
        } else {
            broken += !in_pattern && ha_str_trim(text).size;
        }
    }
    if (broken)
        ha_warn(warnings, "lines that are not \"START SIZE NAME\" were left out: %zu", broken);
    return ha_image_index(image);
}
