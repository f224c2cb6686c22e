/*
 * Labels the exits to the deoptimiser. They end the code of an optimised function, one call for
 * each check, through the first entries of the table of built-ins that lies just below the root
 * register.
 */
#include "runtime/addresses.h"
#include "runtime/v8/v8.h"

static bool is_exit(const struct ha_instruction *row)
{
    enum { EXIT_BYTES = 4 };
    return row->flow == HA_FLOW_CALL && row->size == EXIT_BYTES && row->bytes &&
           ha_has_base_register(row, "r13") && (int8_t)row->bytes[EXIT_BYTES - 1] < 0;
}

void ha_v8_label_exits(const struct ha_symbol *symbol, struct ha_code *code)
{
    if (code->arch != HA_ARCH_X86_64 || !ha_v8_is_compiled(symbol) || ha_is_warm_up(symbol))
        return;
    ha_each (row, code->rows, code->row_count) {
        if (is_exit(row)) {
            row->note = "exit to the deoptimiser";
            row->flow = HA_FLOW_STOP;
        } else if (row->target != HA_NONE && is_exit(&code->rows[row->target])) {
            row->note = "deoptimises";
        }
    }
}
