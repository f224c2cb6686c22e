#include "diff/referents/changes.h"

#include "isa/constant.h"

#include <inttypes.h>

enum { WIDE_CHARACTER = 4, SHOWN_CHARACTERS = 48, SHOWN_BEFORE = 16, CHANGES_IN_A_COMMENT = 4 };
/* Sizes of entries that stand for a whole text, of bytes or of wide characters. */
enum { TEXT = 1 << 30, WIDE_TEXT };

static uint64_t number_at(const struct ha_data *data, uint64_t offset, size_t size)
{
    struct ha_cursor bytes =
        ha_cursor_at(ha_cursor_of(data->bytes, data->bytes ? data->size : 0), offset, size);
    return ha_read_uint(&bytes, size);
}

/* Letters that mostly follow each other, and a NUL after them. */
static bool reads_as_text(const struct ha_data *data, size_t width)
{
    uint64_t runs = 0, letters = 0, before = 0, c = 0;
    for (uint64_t at = 0; at + width <= data->size && !data->link_count; at += width, before = c) {
        c = number_at(data, at, width);
        if (c && (c < ' ' ? !ha_is_space((char)c) : width > 1 && c > '~'))
            return false;
        letters += c != 0;
        runs += c && !before;
    }
    return !data->link_count && !c && data->size >= width &&
           (letters > runs || letters <= (width == 1));
}

uint32_t ha_entry_size_of(const struct ha_data_use *uses, const struct ha_data *data)
{
    const struct ha_data *a = &data[HA_BASE], *b = &data[HA_NEW];
    uint32_t stated = uses[HA_NEW].entry_size;
    if (a->link_count)
        return HA_MAX(a->links[0].size, 1);
    /* Go's and Rust's strings have no NUL. */
    if (stated <= 1 &&
        (uses[HA_NEW].text_size == b->size || (reads_as_text(a, 1) && reads_as_text(b, 1))))
        return TEXT;
    if (!stated && reads_as_text(a, WIDE_CHARACTER) && reads_as_text(b, WIDE_CHARACTER))
        return WIDE_TEXT;
    if (stated && stated <= 8)
        return stated;
    return a->size % 4 || b->size % 4 ? 1 : 4;
}

static void put_text(struct ha_buffer *out, const struct ha_data *data, uint64_t offset,
                     size_t width)
{
    uint64_t count = data->size / width,
             first = offset / width < SHOWN_CHARACTERS ? 0 : offset / width - SHOWN_BEFORE;
    while (count && !number_at(data, (count - 1) * width, width))
        count--;
    ha_putf(out, "%s%s\"", first ? "..." : "", width > 1 ? "L" : "");
    for (uint64_t i = first; i < HA_MIN(count, first + SHOWN_CHARACTERS); i++) {
        unsigned c = (unsigned)number_at(data, i * width, width);
        if (!c)
            ha_put(out, "\\0");
        else if (c < ' ' || c > '~' || c == '"' || c == '\\')
            ha_putf(out, "\\x%02x", c);
        else
            ha_put_char(out, (char)c);
    }
    ha_put(out, count > first + SHOWN_CHARACTERS ? "\"..." : "\"");
}

static void put_number(struct ha_buffer *out, const struct ha_data *data, uint64_t offset,
                       size_t size, bool is_real)
{
    uint64_t bits = number_at(data, offset, size);
    int64_t value = size == 1 ? (int64_t)bits : ha_sign_extend(bits, 8 * (unsigned)size);
    struct ha_memory_operand real = {.size = (uint8_t)size,
                                     .element = size == 4 ? HA_ELEMENT_FLOAT : HA_ELEMENT_DOUBLE};
    if (is_real && size >= 4)
        ha_put_constant(out, ha_cursor_of(&bits, size), &real);
    else if (value > -100000 && value < 100000)
        ha_putf(out, "%" PRId64, value);
    else
        ha_putf(out, "0x%" PRIx64, bits);
}

static void put_entry(struct ha_buffer *out, const struct ha_finding *finding,
                      const struct ha_data *data, uint64_t offset)
{
    uint32_t size = finding->entry_size;
    uint32_t at = HA_FIRST_WHERE(i, data->link_count, data->links[i].offset >= offset);
    const struct ha_data_link *link =
        at < data->link_count && data->links[at].offset == offset ? &data->links[at] : NULL;
    if (size >= TEXT)
        put_text(out, data, offset, size == TEXT ? 1 : WIDE_CHARACTER);
    else if (link && link->to.to.name)
        ha_put_referent_name(out, &link->to.to);
    else if (link)
        ha_put(out, HA_NAMELESS_POINTER);
    else if (offset >= data->size)
        ha_put(out, "(none)");
    else
        put_number(out, data, offset - offset % size, HA_MIN(size, 8),
                   finding->question.uses[HA_NEW].is_real);
}

/* NULL in `change` once the finding has as many as are kept. */
static ha_error *next_change(struct ha_arena *arena, struct ha_finding *finding,
                             struct ha_data_change **change)
{
    NEED(finding->changes || (finding->changes = ha_arena_new(arena, struct ha_data_changes, 1)));
    uint32_t index = finding->changes->count++;
    *change = index < HA_MOST_DATA_CHANGES ? &finding->changes->first[index] : NULL;
    return NULL;
}

/* Text, and what one instruction reads, need no index. */
static const char *index_text(struct ha_arena *arena, const struct ha_finding *finding,
                              uint64_t offset, const char *rest)
{
    if (offset == HA_SAME_PLACE || finding->entry_size >= TEXT ||
        finding->entry_size == finding->question.uses[HA_NEW].size)
        return rest;
    return ha_arena_printf(arena, "[%" PRIu64 "]%s", offset / HA_MAX(finding->entry_size, 1), rest);
}

ha_error *ha_add_change(struct ha_arena *arena, struct ha_finding *finding,
                        const struct ha_data *data, uint64_t offset)
{
    struct ha_data_change *change = NULL;
    if (finding->entry_size < TEXT || !finding->changes)
        TRY(next_change(arena, finding, &change));
    if (!change)
        return NULL;
    NEED(change->entry = index_text(arena, finding, offset, ""));
    for (int side = 0; side < HA_SIDES; side++) {
        HA_AUTO_FREE struct ha_buffer text = {0};
        put_entry(&text, finding, &data[side], offset);
        NEED(!text.failed && (change->value[side] = ha_arena_str(arena, ha_buffer_str(&text))));
    }
    return NULL;
}

ha_error *ha_add_nested_changes(struct ha_arena *arena, struct ha_finding *finding, uint64_t offset,
                                const struct ha_data_changes *nested)
{
    enum { LONGEST_PATH = 40 };
    for (uint32_t i = 0; nested && i < HA_MIN(nested->count, HA_MOST_DATA_CHANGES); i++) {
        struct ha_data_change *change = NULL;
        TRY(next_change(arena, finding, &change));
        if (!change)
            return NULL;
        *change = nested->first[i];
        if (strlen(change->entry) < LONGEST_PATH)
            NEED(change->entry = index_text(arena, finding, offset, change->entry));
    }
    if (nested && nested->count > HA_MOST_DATA_CHANGES)
        finding->changes->count +=
            HA_MIN(nested->count - HA_MOST_DATA_CHANGES, INT32_MAX - finding->changes->count);
    return NULL;
}

const char *ha_describe_changes(struct ha_arena *arena, const struct ha_data_changes *changes,
                                int side)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    for (uint32_t i = 0; i < HA_MIN(changes->count, CHANGES_IN_A_COMMENT); i++) {
        const struct ha_data_change *change = &changes->first[i];
        ha_putf(&text, "%s%s%s= %s", i ? ", " : "", change->entry, *change->entry ? " " : "",
                change->value[side]);
    }
    if (changes->count > CHANGES_IN_A_COMMENT)
        ha_putf(&text, ", and %u more", changes->count - CHANGES_IN_A_COMMENT);
    return text.failed ? NULL : ha_arena_str(arena, ha_buffer_str(&text));
}
