#include "isa/from_text.h"

#include "isa/backends.h"
#include "isa/number.h"
#include "isa/operands.h"
#include "isa/parse.h"

static void resolve_pc(const struct ha_site *site, struct ha_instruction *row)
{
    struct ha_effect effect;
    if (row->reference.has_address ||
        (!row->reference.use && !(ha_row_registers(row) & HA_REGISTER(HA_REGISTER_PC))))
        return;
    ha_effect_of(site->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    if (memory->present && !memory->is_opaque && memory->base == HA_NO_REGISTER &&
        memory->index == HA_NO_REGISTER) {
        row->reference = (struct ha_reference){row->indirect ? HA_USE_CELL : HA_USE_MEMORY, true,
                                               .address = (uint64_t)memory->displacement};
    } else if (effect.operation == HA_OP_SET && effect.from_pc) {
        row->reference = (struct ha_reference){HA_USE_VALUE, true, .address = effect.value};
        if (row->tokens[row->token_count - 1].kind == HA_TOKEN_IMMEDIATE)
            row->tokens[row->token_count - 1].kind = HA_TOKEN_ADDRESS;
    }
}

ha_error *ha_row_from_text(const struct ha_site *site, ha_str text, struct ha_instruction *row)
{
    struct ha_parse_style style = {site->arch, site->syntax};
    TRY(ha_parse_instruction(&style, text, site->arena, row));
    resolve_pc(site, row);
    return NULL;
}

/* LLVM prints a target as a distance, and as its last operand. Returns the new size. */
static size_t replace_last_operand(char *text, size_t size, uint64_t value)
{
    char number[HA_NUMBER_TEXT], *end = number + sizeof number;
    const char *start = ha_write_hex_before(end, value, HA_SYNTAX_INTEL);
    while (size && !ha_is_space(text[size - 1]))
        size--;
    memcpy(text + size, start, (size_t)(end - start));
    return size + (size_t)(end - start);
}

ha_error *ha_decode_with_llvm(struct ha_decoder *decoder, const struct ha_site *site,
                              struct ha_instruction *row)
{
    char text[HA_LLVM_TEXT + HA_NUMBER_TEXT];
    struct ha_encoding encoding = ha_isa_of(site->arch)->examine(site);
    row->size = (uint32_t)HA_MIN(encoding.size, site->size);
    if (encoding.size > site->size ||
        ha_llvm_disassemble(&decoder->llvm, site, text) != encoding.size)
        return NULL;
    ha_str printed = ha_str_of(text);
    printed = ha_str_trim(ha_str_slice(printed, 0, ha_str_find(printed, "//")));
    if (!printed.size || !ha_is_letter(printed.data[0]))
        return NULL;
    if (ha_arch_pointer_size(site->arch) == 4)
        encoding.operand = (uint32_t)encoding.operand;
    /* Some forms of adr are printed as a sum with the pc, which is resolved like any other. */
    if (encoding.has_operand && !ha_str_has(printed, " pc, #"))
        printed.size =
            replace_last_operand(text + (printed.data - text), printed.size, encoding.operand);
    return ha_row_from_text(site, printed, row);
}
