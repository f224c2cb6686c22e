/* Makes a row from an x86 form and the numbers in the instruction's bytes. */
#include "base/cursor.h"
#include "isa/backends.h"
#include "isa/number.h"
#include "isa/x86/form.h"

static uint64_t read_number(const uint8_t *bytes, const struct ha_x86_number *number)
{
    struct ha_cursor cursor = ha_cursor_of(bytes + number->offset, number->size);
    uint64_t value = number->size == 1   ? ha_read_u8(&cursor)
                     : number->size == 4 ? ha_read_u32(&cursor)
                                         : ha_read_uint(&cursor, number->size);
    if (number->is_signed)
        value = (uint64_t)ha_sign_extend(value, 8 * number->size);
    return value << number->shift;
}

static void write_number(struct ha_token *token, const struct ha_x86_number *number,
                         enum ha_syntax syntax, char *end)
{
    bool negative = number->is_signed && !number->is_target && (int64_t)token->value < 0 &&
                    (token->kind != HA_TOKEN_ADDRESS || number->relative);
    char *start = ha_write_hex_before(end, negative ? -token->value : token->value, syntax);
    if (negative || number->plus)
        *--start = negative ? '-' : '+';
    if (number->dollar)
        *--start = '$';
    token->text = start;
    token->size = (uint32_t)(end - start);
}

static void fill_number(const struct ha_site *site, const struct ha_x86_form *form,
                        const struct ha_x86_number *number, char *text, struct ha_instruction *row)
{
    struct ha_token *token = &row->tokens[number->token];
    token->value = read_number(site->bytes, number);
    if (number->drops_zero && !token->value) {
        memmove(token, token + 1, (--row->token_count - number->token) * sizeof *token);
        return;
    }
    if (token->kind == HA_TOKEN_ADDRESS) {
        uint64_t address = token->value + (number->relative ? site->address + form->size : 0);
        row->reference.use = form->use;
        row->reference.has_address = true;
        row->reference.address = site->arch == HA_ARCH_X86 ? (uint32_t)address : address;
        if (number->is_target)
            token->value = row->reference.address;
    }
    write_number(token, number, site->syntax, text + HA_NUMBER_TEXT);
}

static ha_error *fill_row(const struct ha_site *site, const struct ha_x86_form *form,
                          struct ha_instruction *row)
{
    NEED(row->mnemonic =
             form->mnemonic ? form->mnemonic : ha_arena_text(site->arena, form->spelling));
    row->prefix = form->prefix;
    row->size = form->size;
    row->flow = form->flow;
    row->indirect = form->indirect;
    row->padding = form->padding;
    row->token_count = form->token_count;
    _Static_assert(sizeof(struct ha_token) >= HA_NUMBER_TEXT, "a number's text fits in a token");
    NEED(row->tokens = ha_arena_copy(site->arena, form->tokens,
                                     form->token_count + form->number_count, sizeof *form->tokens));
    /* Last to first, as a dropped token moves those after it. */
    for (unsigned i = form->number_count; i--;)
        fill_number(site, form, &form->numbers[i], (char *)&row->tokens[form->token_count + i],
                    row);
    return NULL;
}

ha_error *ha_x86_decode(struct ha_decoder *decoder, const struct ha_site *site,
                        struct ha_instruction *row)
{
    const struct ha_x86_form *form;
    TRY(ha_x86_cache_find(&decoder->x86, site, &form));
    return form ? fill_row(site, form, row) : ha_x86_decode_newer(decoder, site, row);
}
