/* Most instructions of a listing have stood in it before, so their rows are remembered. */
#pragma once

#include "isa/parse.h"

/* Zero is empty. HA_AUTO_FREE releases it. */
struct ha_memo {
    struct ha_memo_slot *slots;
    size_t count; /* a power of two */
};

/* Makes room that suits a text of so many lines. */
HA_CHECKED ha_error *ha_memo_init(struct ha_memo *memo, size_t line_count);

/*
 * As ha_parse_instruction(), but rows of the same text share their tokens. If `doubtful`, a text
 * that reads as prose gives a row without a mnemonic.
 */
HA_CHECKED ha_error *ha_memo_parse(struct ha_memo *memo, const struct ha_parse_style *style,
                                   ha_str text, bool doubtful, struct ha_arena *arena,
                                   struct ha_instruction *row);
