#include "render/text/trace.h"

#include "isa/descriptor.h"
#include "render/text/terminal.h"

enum { GAP = 2, OPCODE_WIDTH = 8, LEAST_ADDRESS_DIGITS = 8 };
enum { FLUSH_AT = 64 << 10 };

void ha_put_opcode(struct ha_buffer *out, const struct ha_instruction *row)
{
    if (!row->bytes) { /* an exception return, where the pc itself is the instruction */
        ha_put_hex(out, row->address, OPCODE_WIDTH);
        return;
    }
    size_t unit = ha_traits_of(row->arch)->opcode_unit;
    unit = unit ? unit : row->size;
    for (size_t start = 0; start < row->size; start += unit) {
        for (size_t i = HA_MIN(start + unit, row->size); i > start; i--)
            ha_put_hex(out, row->bytes[i - 1], 2);
    }
}

static void put_line(struct ha_terminal *terminal, const struct ha_instruction *row,
                     unsigned address_digits)
{
    ha_term_style(terminal, HA_STYLE_DIM);
    ha_put(&terminal->scratch, "0x");
    ha_put_hex(&terminal->scratch, row->address, address_digits);
    ha_term_made(terminal);
    ha_term_space(terminal, GAP);
    size_t end =
        terminal->column + HA_MAX(ha_traits_of(row->arch)->opcode_digits, (size_t)OPCODE_WIDTH);
    ha_put_opcode(&terminal->scratch, row);
    ha_term_made(terminal);
    ha_term_tab(terminal, end + GAP, GAP);
    ha_term_style(terminal, HA_STYLE_PLAIN);
    ha_put_instruction(&terminal->scratch, NULL, row);
    ha_term_made(terminal);
    ha_term_newline(terminal);
}

ha_error *ha_write_trace_text(struct ha_trace *trace, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(&out, trace->options);
    unsigned digits = LEAST_ADDRESS_DIGITS;
    while (digits < 16 && (trace->options->pc + trace->size - (trace->size > 0)) >> 4 * digits)
        digits++;
    size_t offset = 0;
    do {
        struct ha_instruction row;
        ha_arena_reset(&arena);
        TRY(ha_trace_next_row(trace, &offset, &arena, &row));
        put_line(&terminal, &row, digits);
        NEED(!terminal.scratch.failed);
        if (out.size >= FLUSH_AT)
            TRY(ha_sink_flush(sink, &out));
    } while (offset < trace->size);
    return ha_sink_flush(sink, &out);
}
