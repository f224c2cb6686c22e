/* How rows use the tables whose addresses they take. */
#include "analysis/values/values.h"
#include "isa/operands.h"

bool ha_may_index_data(const struct ha_code *code)
{
    bool takes = false, indexes = false;
    ha_each (row, code->rows, code->row_count) {
        takes = takes || ha_takes_data_address(row);
        indexes = indexes || (takes && ha_has_index(row));
    }
    return indexes;
}

/* The row that took the address which `row` built on. */
static struct ha_instruction *taker_of(const struct ha_code *code, const struct ha_step *steps,
                                       uint32_t row)
{
    while (row < code->row_count && !ha_takes_data_address(&code->rows[row]) &&
           steps[row].value.made_from[0] < row)
        row = steps[row].value.made_from[0];
    return row < code->row_count && ha_takes_data_address(&code->rows[row]) ? &code->rows[row]
                                                                            : NULL;
}

/* The first bytes of a table of numbers may happen to read as text. */
static void forget_text(struct ha_instruction *taker)
{
    if (taker->reference.to.kind == HA_REFERENT_STRING &&
        strlen(taker->reference.to.name) < taker->entry_size + 4u)
        taker->reference.to = (struct ha_referent){HA_REFERENT_UNNAMED};
}

void ha_note_table_uses(const struct ha_analysis *analysis, const struct ha_step *steps)
{
    const struct ha_code *code = analysis->code;
    ha_each (step, steps, code->row_count) {
        struct ha_value address = ha_address_of_operand(analysis, steps, step);
        const struct ha_value *value = &step->value;
        struct ha_instruction *taker;
        if (address.kind == HA_VALUE_INDEXED &&
            (taker = taker_of(code, steps, address.made_from[0]))) {
            enum ha_element element = step->effect.memory.element;
            taker->entry_size = step->effect.memory.size;
            if (taker->entry_size > 1)
                forget_text(taker);
            taker->to_reals = element == HA_ELEMENT_FLOAT || element == HA_ELEMENT_DOUBLE;
        }
        if (value->kind == HA_VALUE_ENTRY && value->number == value->table && !value->shift &&
            value->entry_size == 4 && (taker = taker_of(code, steps, value->made_from[0])) &&
            taker->reference.address == value->table)
            taker->to_offsets = true;
    }
}
