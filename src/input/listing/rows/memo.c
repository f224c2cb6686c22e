/* A table of parsed instructions in which a newcomer takes the place of what it collides with. */
#include "input/listing/rows/memo.h"

#include "base/map.h"

enum { MOST_SLOTS = 1 << 12 };

/* The text is kept here, since fetching it from far back in the input costs as much as parsing. */
struct ha_memo_slot {
    uint16_t style;
    uint8_t size;
    bool convincing;
    char text[52];
    struct ha_instruction row;
};

ha_error *ha_memo_init(struct ha_memo *memo, size_t line_count)
{
    for (memo->count = 1; memo->count < HA_MIN(line_count / 2, MOST_SLOTS);)
        memo->count *= 2;
    NEED(memo->slots = calloc(memo->count, sizeof *memo->slots));
    return NULL;
}

ha_error *ha_memo_parse(struct ha_memo *memo, const struct ha_parse_style *style, ha_str text,
                        bool doubtful, struct ha_arena *arena, struct ha_instruction *row)
{
    struct ha_memo_slot *slot = &memo->slots[ha_hash_str(text) & (memo->count - 1)];
    uint16_t bits = (uint16_t)(style->arch << 8 | style->syntax << 2 | style->bare_hex << 1 |
                               style->bare_hex_targets);
    bool known = slot->style == bits && ha_str_same((ha_str){slot->text, slot->size}, text);
    if (doubtful && !(known && slot->convincing) && !ha_looks_like_instruction(style, text)) {
        row->mnemonic = NULL;
        return NULL;
    }
    if (known) {
        slot->convincing |= doubtful;
        *row = slot->row;
        return NULL;
    }
    *row = HA_INSTRUCTION_INIT;
    TRY(ha_parse_instruction(style, text, arena, row));
    if (text.size <= sizeof slot->text && !row->reference.has_address) {
        *slot = (struct ha_memo_slot){bits, (uint8_t)text.size, doubtful, .row = *row};
        memcpy(slot->text, text.data, text.size);
    }
    return NULL;
}
