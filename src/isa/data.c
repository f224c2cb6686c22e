#include "isa/data.h"

#include "base/cursor.h"
#include "isa/number.h"

static ha_error *number_token(const struct ha_site *site, uint64_t value, unsigned operand,
                              struct ha_token *token)
{
    char *text = ha_arena_zeroed(site->arena, 1, HA_NUMBER_TEXT);
    NEED(text);
    char *start = ha_write_hex_before(text + HA_NUMBER_TEXT, value, site->syntax);
    if (value < 16 && site->syntax != HA_SYNTAX_MASM) { /* bytes are read in pairs of digits */
        start[1] = '0';
        start[0] = 'x';
        *--start = '0';
    }
    *token = (struct ha_token){start, value, (uint32_t)(text + HA_NUMBER_TEXT - start),
                               HA_TOKEN_IMMEDIATE, (uint8_t)operand};
    return NULL;
}

static ha_error *list_units(const struct ha_site *site, unsigned unit, bool big_endian,
                            struct ha_instruction *row)
{
    const char *word = ha_arch_is_x86(site->arch) ? ".long" : ".word";
    unsigned count = row->size / unit;
    struct ha_cursor cursor = {site->bytes, row->size, big_endian};
    row->mnemonic = unit == 8 ? ".quad" : unit == 4 ? word : unit == 2 ? ".short" : ".byte";
    row->token_count = (uint16_t)(2 * count - 1);
    NEED(row->tokens = ha_arena_new(site->arena, struct ha_token, row->token_count));
    for (unsigned i = 0; i < count; i++) {
        if (i)
            row->tokens[2 * i - 1] =
                (struct ha_token){", ", 0, 2, HA_TOKEN_TEXT, HA_BETWEEN_OPERANDS};
        TRY(number_token(site, ha_read_uint(&cursor, unit), i, &row->tokens[2 * i]));
    }
    return NULL;
}

ha_error *ha_data_row(const struct ha_site *site, bool big_endian, struct ha_instruction *row)
{
    row->flow = HA_FLOW_STOP;
    return list_units(site, row->size, big_endian, row);
}

ha_error *ha_undecoded_row(const struct ha_site *site, struct ha_instruction *row)
{
    row->undecoded = true;
    return list_units(site, 1, false, row);
}

ha_error *ha_zero_row(const struct ha_site *site, struct ha_instruction *row)
{
    row->mnemonic = ".zero";
    row->flow = HA_FLOW_STOP;
    row->padding = true;
    row->token_count = 1;
    NEED(row->tokens = ha_arena_new(site->arena, struct ha_token, 1));
    return number_token(site, row->size, 0, row->tokens);
}
