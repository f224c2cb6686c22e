#include "input/listing/rows/rows.h"

ha_error *ha_add_note(struct ha_rows *rows, struct ha_instruction *row, ha_str note)
{
    if (!note.size)
        return NULL;
    const char *kept = ha_keep(rows->builder, note);
    NEED(row->note = row->note ? ha_arena_printf(rows->arena, "%s; %s", row->note, kept) : kept);
    return NULL;
}

ha_error *ha_unshare_tokens(struct ha_rows *rows, struct ha_instruction *row)
{
    NEED(row->tokens =
             ha_arena_copy(rows->arena, row->tokens, row->token_count, sizeof *row->tokens));
    return NULL;
}
