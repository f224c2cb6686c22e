#include "image/frames.h"

#include "image/elf/file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <pthread.h>

enum { MOST_OPERATIONS = 32 };

/* Without operations, a register is the same in the caller, unless it is lost. */
struct expression {
    const Dwarf_Op *operations;
    size_t count;
    bool is_lost;
};

struct ha_unwind_rule {
    struct expression frame_address, kept[HA_KEPT_REGISTERS];
    bool is_signal;
};

struct ha_frame_table {
    const struct ha_frame_layout *layout;
    pthread_mutex_t lock; /* over libdw, which fills caches as it reads, and the arena */
    Elf *elf;
    Dwarf_CFI *information;
    struct ha_arena arena;
};

struct ha_frame_table *ha_frame_table_create(const struct ha_image *image,
                                             const struct ha_frame_layout *layout)
{
    struct ha_frame_table *table = malloc(sizeof *table);
    if (!table)
        return NULL;
    *table = (struct ha_frame_table){layout, PTHREAD_MUTEX_INITIALIZER};
    ha_error *error = ha_libelf_open(image->blob.data, image->blob.size, &table->elf);
    if (error) {
        ha_error_destroy(error);
        free(table);
        return NULL;
    }
    table->information = table->elf ? dwarf_getcfi_elf(table->elf) : NULL;
    return table;
}

void ha_frame_table_destroy(struct ha_frame_table *table)
{
    if (!table)
        return;
    dwarf_cfi_end(table->information);
    elf_end(table->elf);
    ha_arena_deinit(&table->arena);
    free(table);
}

static ha_error *keep(struct ha_frame_table *table, int status, const Dwarf_Op *operations,
                      size_t count, struct expression *kept)
{
    *kept =
        (struct expression){.is_lost = status || count > MOST_OPERATIONS || (operations && !count)};
    if (kept->is_lost || !count)
        return NULL;
    kept->count = count;
    NEED(kept->operations = ha_arena_copy(&table->arena, operations, count, sizeof *operations));
    return NULL;
}

static ha_error *read_rule(struct ha_frame_table *table, uint64_t address,
                           const struct ha_unwind_rule **found)
{
    HA_AUTO_FREE Dwarf_Frame *frame = NULL;
    Dwarf_Op room[3], *operations = NULL;
    size_t count = 0;
    if (!table->information || dwarf_cfi_addrframe(table->information, address, &frame))
        return NULL;
    struct ha_unwind_rule *rule = ha_arena_new(&table->arena, struct ha_unwind_rule, 1);
    NEED(rule);
    dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);
    int status = dwarf_frame_cfa(frame, &operations, &count);
    TRY(keep(table, status, operations, count, &rule->frame_address));
    for (size_t i = 0; i < HA_KEPT_REGISTERS; i++) {
        status = dwarf_frame_register(frame, table->layout->kept[i], room, &operations, &count);
        TRY(keep(table, status, operations, count, &rule->kept[i]));
        /* libdw calls some registers undefined that a function simply has not touched. */
        rule->kept[i].is_lost &= i == HA_RETURN_ADDRESS && !table->layout->has_link_register;
    }
    *found = rule;
    return NULL;
}

ha_error *ha_find_frame_rule(struct ha_frame_table *table, uint64_t address,
                             const struct ha_unwind_rule **rule)
{
    *rule = NULL;
    pthread_mutex_lock(&table->lock);
    ha_error *error = read_rule(table, address, rule);
    pthread_mutex_unlock(&table->lock);
    return error;
}

struct machine {
    const struct ha_frame_layout *layout;
    struct ha_stack_copy stack;
    const struct ha_registers *registers;
    uint64_t frame_address, values[MOST_OPERATIONS + 2];
    size_t depth;
    bool failed;
};

static uint64_t load(struct machine *machine, uint64_t address)
{
    struct ha_cursor word = ha_cursor_at(machine->stack.bytes, address - machine->stack.start,
                                         machine->layout->word_bytes);
    uint64_t value = ha_read_uint(&word, machine->layout->word_bytes);
    machine->failed |= word.failed;
    return value;
}

static uint64_t value_of(struct machine *machine, uint64_t number)
{
    if (number == machine->layout->kept[HA_RETURN_ADDRESS] && !machine->layout->has_link_register)
        return machine->registers->pc;
    machine->failed |= number >= HA_FRAME_REGISTERS || !(machine->registers->known >> number & 1);
    return machine->failed ? 0 : machine->registers->values[number];
}

static uint64_t pop(struct machine *machine)
{
    machine->failed |= !machine->depth;
    return machine->depth ? machine->values[--machine->depth] : 0;
}

/* What linkers use for PLT entries. */
static uint64_t combine(struct machine *machine, uint8_t operation)
{
    uint64_t right = pop(machine), left = pop(machine);
    switch (operation) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_and:
        return left & right;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    case DW_OP_shl:
        return left << right % 64;
    default:
        machine->failed = true;
        return 0;
    }
}

static uint64_t result_of(struct machine *machine, const Dwarf_Op *operation)
{
    uint8_t code = operation->atom;
    if (code == DW_OP_call_frame_cfa)
        return machine->frame_address;
    if (code == DW_OP_plus_uconst)
        return pop(machine) + operation->number;
    if (code == DW_OP_bregx || code == DW_OP_regx)
        return value_of(machine, operation->number) + operation->number2;
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
        return value_of(machine, code - DW_OP_breg0) + operation->number;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
        return code - DW_OP_lit0;
    if (code >= DW_OP_const1u && code <= DW_OP_consts)
        return operation->number;
    if (code == DW_OP_deref)
        return load(machine, pop(machine));
    return code == DW_OP_stack_value ? pop(machine) : combine(machine, code);
}

static uint64_t evaluate(struct machine *machine, struct expression expression)
{
    machine->depth = 0;
    for (size_t i = 0; i < expression.count; i++) {
        uint64_t result = result_of(machine, &expression.operations[i]);
        machine->values[machine->depth++] = result;
    }
    return pop(machine);
}

static uint64_t recover(struct machine *machine, struct expression expression, uint8_t number)
{
    machine->failed = expression.is_lost;
    if (!expression.count)
        return value_of(machine, number);
    uint8_t last = expression.operations[expression.count - 1].atom;
    uint64_t result = evaluate(machine, expression);
    return last == DW_OP_stack_value || last == DW_OP_regx ? result : load(machine, result);
}

/* The frame pointer points to its own earlier value, and the return address follows that. */
static struct ha_unwind_rule rule_of_frame_pointer(const struct ha_frame_layout *layout,
                                                   Dwarf_Op room[3])
{
    uint64_t pointer = layout->kept[HA_FRAME_POINTER], word = layout->word_bytes;
    for (uint64_t i = 0; i < 3; i++)
        room[i] = (Dwarf_Op){DW_OP_bregx, pointer, i * word - layout->record_below};
    return (struct ha_unwind_rule){.frame_address = {room + 2, 1},
                                   .kept = {[HA_RETURN_ADDRESS] = {room + 1, 1},
                                            [HA_FRAME_POINTER] = {room, 1},
                                            [HA_SPARE_BASE] = {.is_lost = true}}};
}

bool ha_unwind_frame(const struct ha_frame_layout *layout, const struct ha_unwind_rule *rule,
                     struct ha_stack_copy stack, struct ha_registers *registers)
{
    Dwarf_Op room[3];
    struct ha_unwind_rule usual;
    struct machine machine;
    uint64_t values[HA_KEPT_REGISTERS], known = 0;
    if (!rule) {
        usual = rule_of_frame_pointer(layout, room);
        rule = &usual;
    }
    machine.layout = layout;
    machine.stack = stack;
    machine.registers = registers;
    machine.failed = false;
    machine.frame_address = 0;
    machine.frame_address = evaluate(&machine, rule->frame_address);
    /* Only a leaf can leave the stack pointer as it was. */
    if (machine.failed || machine.frame_address + registers->was_interrupted <=
                              registers->values[layout->stack_pointer])
        return false;
    for (size_t i = 0; i < HA_KEPT_REGISTERS; i++) {
        values[i] = recover(&machine, rule->kept[i], layout->kept[i]);
        /* An epilogue may have taken it off the stack already, which its rule does not say. */
        if (machine.failed && i != HA_RETURN_ADDRESS && registers->was_interrupted)
            values[i] = recover(&machine, (struct expression){0}, layout->kept[i]);
        known |= (uint64_t)!machine.failed << layout->kept[i];
    }
    for (size_t i = 0; i < HA_KEPT_REGISTERS; i++)
        registers->values[layout->kept[i]] = values[i];
    registers->values[layout->stack_pointer] = machine.frame_address;
    uint64_t link = UINT64_C(1) << layout->kept[HA_RETURN_ADDRESS];
    registers->known = (known & ~link) | UINT64_C(1) << layout->stack_pointer;
    registers->pc = values[HA_RETURN_ADDRESS] & layout->address_mask;
    registers->was_interrupted = rule->is_signal;
    return known & link && registers->pc;
}
