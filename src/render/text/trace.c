#include "render/text/trace.h"

enum { GAP = 2, X86_OPCODE_WIDTH = 20, OPCODE_WIDTH = 8 };

void ha_put_opcode(struct ha_buffer *out, const struct ha_instruction *row)
{
    if (!row->bytes) { /* an exception return, where the pc itself is the instruction */
        ha_put_hex(out, row->address, OPCODE_WIDTH);
        return;
    }
    bool is_thumb = row->arch == HA_ARCH_THUMB || row->arch == HA_ARCH_CORTEX_M;
    size_t unit = ha_arch_is_x86(row->arch) ? 1 : is_thumb ? 2 : row->size;
    for (size_t start = 0; start < row->size; start += unit) {
        for (size_t i = HA_MIN(start + unit, row->size); i > start; i--)
            ha_put_hex(out, row->bytes[i - 1], 2);
    }
}

void ha_term_trace(struct ha_terminal *terminal, const struct ha_instruction *row,
                   unsigned address_digits)
{
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_put(&terminal->scratch, "0x");
    ha_put_hex(&terminal->scratch, row->address, address_digits);
    ha_term_made(terminal);
    ha_term_space(terminal, GAP);
    size_t end = terminal->column + (ha_arch_is_x86(row->arch) ? X86_OPCODE_WIDTH : OPCODE_WIDTH);
    ha_put_opcode(&terminal->scratch, row);
    ha_term_made(terminal);
    ha_term_tab(terminal, end + GAP, GAP);
    ha_term_style(terminal, HA_STYLE_PLAIN);
    ha_put_instruction(&terminal->scratch, NULL, row);
    ha_term_made(terminal);
    ha_term_newline(terminal);
}
