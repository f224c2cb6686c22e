/* What is known about the general registers on each row, by data flow over the blocks. */
#pragma once

#include "analysis/steps.h"

enum ha_value_kind {
    HA_VALUE_UNKNOWN,
    HA_VALUE_CONSTANT, /* `number` */
    HA_VALUE_INDEXED,  /* `number` plus something unknown */
    HA_VALUE_LOADED,   /* what was stored at the address `number` */
    HA_VALUE_ENTRY,    /* `number` plus (some entry of `table` << `shift`) */
    HA_VALUE_THREAD,   /* the thread pointer plus `number`, and any distance in the cell `table` */
};

/*
 * A value is known by the row that made it, so a chain of them leads back over an address's parts.
 */
struct ha_value {
    enum ha_value_kind kind;
    uint64_t number;
    uint32_t made_from[2]; /* rows, or HA_NONE */
    bool partial;          /* a page or a base, to which its users add the rest of an address */
    bool shared;           /* the base of all data, which is no part of any one address */
    bool from_pc;          /* so it is an address for certain */
    bool derived;          /* by arithmetic on a finished constant, with a real offset */
    bool completes;        /* this row added an index and the rest of an address to a base */
    bool literal;          /* loaded from a pool in the function */
    bool is_pair;          /* `table` is that of __tls_get_addr */
    bool is_signed;
    uint8_t entry_size, shift;
    uint64_t table;
};

/* One row: what it does, what it makes, and the rows that made its inputs, or HA_NONE. */
struct ha_step {
    struct ha_effect effect;
    struct ha_value value;
    uint32_t base, index, branches;
    uint32_t replaced;  /* under a condition: what the destination keeps if that is not met */
    uint8_t thread_use; /* enum ha_thread_use */
};

/* A step for each row, and one more that stands for what the global pointer holds on entry. */
HA_CHECKED ha_error *ha_prepare_steps(const struct ha_analysis *analysis, struct ha_step **steps);

/*
 * Fills in the steps' values and inputs. With `cautious`, an indirect jump without cases is taken
 * to reach every block that nothing else reaches; without, nothing is assumed about those.
 */
HA_CHECKED ha_error *ha_solve_values(const struct ha_analysis *analysis, struct ha_step *steps,
                                     bool cautious);

/* What a memory operand is known to address: a CONSTANT, an INDEXED or an UNKNOWN value. */
struct ha_value ha_address_of_operand(const struct ha_analysis *analysis,
                                      const struct ha_step *steps, const struct ha_step *step);
/* What loading that operand gives. */
struct ha_value ha_value_loaded(const struct ha_analysis *analysis, const struct ha_step *steps,
                                const struct ha_step *step);

static inline struct ha_value ha_value_of(const struct ha_step *steps, uint32_t row)
{
    return row == HA_NONE ? (struct ha_value){.made_from = {HA_NONE, HA_NONE}} : steps[row].value;
}

/* Whether the row finishes an address that may be that of data. */
static inline bool ha_takes_address(const struct ha_instruction *row, const struct ha_step *step)
{
    return step->value.kind == HA_VALUE_CONSTANT && !step->value.partial && !row->address_part &&
           row->reference.has_address && ha_may_be_to_data(&row->reference);
}

static inline bool ha_takes_data_address(const struct ha_instruction *row)
{
    return row->reference.use == HA_USE_VALUE && ha_may_be_to_data(&row->reference) &&
           !row->address_part && !ha_has_role(row, HA_ROLE_PAGE);
}

static inline bool ha_has_index(const struct ha_instruction *row)
{
    unsigned registers = 0;
    for (unsigned i = 0; i < row->token_count; i++)
        registers += row->tokens[i].in_memory && row->tokens[i].kind == HA_TOKEN_REGISTER;
    return registers > 1;
}

/* Whether the row made a page or the GOT's address, which serve only to build addresses. */
static inline bool ha_is_base(const struct ha_step *steps, uint32_t row)
{
    return row != HA_NONE && steps[row].value.kind == HA_VALUE_CONSTANT &&
           steps[row].value.partial && steps[row].value.from_pc;
}

static inline bool ha_has_number(const struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind >= HA_TOKEN_IMMEDIATE && token->kind <= HA_TOKEN_ADDRESS)
            return true;
    }
    return false;
}

/* Wraps a number to the width of an address. */
static inline uint64_t ha_wrap(const struct ha_analysis *analysis, uint64_t number)
{
    return ha_arch_pointer_size(analysis->code->arch) == 4 ? (uint32_t)number : number;
}

/*
 * evaluate.c: sets the step's inputs and value. Returns the row whose value its destination gets.
 */
uint32_t ha_evaluate(const struct ha_analysis *analysis, struct ha_step *steps, uint32_t row,
                     const uint32_t registers[HA_FIRST_VECTOR_REGISTER]);

/* The row that made what a row with this effect reads from a register, or HA_NONE. */
uint32_t ha_input(const struct ha_step *steps, const struct ha_effect *effect,
                  const uint32_t *registers, unsigned family);

/* threads.c */

bool ha_may_use_thread_locals(const struct ha_analysis *analysis);
/* What the row makes, if that is of HA_VALUE_THREAD; it may set the step's destination for that. */
struct ha_value ha_thread_value(const struct ha_analysis *analysis, struct ha_step *steps,
                                uint32_t index, const uint32_t *registers);
HA_CHECKED ha_error *ha_name_thread_locals(struct ha_analysis *analysis,
                                           const struct ha_step *steps);

/* tables.c: adds the cases of indirect jumps that have none. */
HA_CHECKED ha_error *ha_find_tables(struct ha_analysis *analysis, const struct ha_step *steps,
                                    bool *found);

/* Names the tables in the rows that take their addresses again, or from the GOT. */
void ha_name_other_table_uses(const struct ha_analysis *analysis);

/* indexed.c */

/* Whether it takes the address of some data, and then reads through an index. */
bool ha_may_index_data(const struct ha_code *code);

/* edges.c: gives a pointer that starts before an array the name of what it first reaches. */
HA_CHECKED ha_error *ha_name_first_elements(struct ha_analysis *analysis,
                                            const struct ha_step *steps);
/* Tells the rows that take a table's address what its entries are. */
void ha_note_table_uses(const struct ha_analysis *analysis, const struct ha_step *steps);

/* anchors.c: gives the rows their `anchoring`, once addresses are folded. */
HA_CHECKED ha_error *ha_note_anchors(struct ha_analysis *analysis, const struct ha_step *steps);

/* chains.c */

enum { HA_LONGEST_CHAIN = 12 };

/* The rows that built one value, the last one first, and any literal that they loaded. */
struct ha_chain {
    struct ha_instruction *rows[HA_LONGEST_CHAIN];
    size_t count;
};

/* Appends those of the value of `row`. */
void ha_gather_chain(const struct ha_analysis *analysis, const struct ha_step *steps, uint32_t row,
                     struct ha_chain *chain);

/* Gives the reference to the rows that built the value of row `last`, which gets the comment. */
void ha_attach_to_chain(struct ha_analysis *analysis, const struct ha_step *steps, uint32_t last,
                        const struct ha_reference *reference, bool with_comment);
/* Makes the row's number stand for its reference. */
void ha_mark_number_as_address(struct ha_instruction *row, bool in_memory);
/* The value of a literal is no name, and gives way to what it is the address of. */
bool ha_is_row_named(const struct ha_instruction *row);
/* A listing or a relocation may have named any one row of a chain. */
const struct ha_instruction *ha_named_row_of_chain(const struct ha_analysis *analysis,
                                                   const struct ha_step *steps, uint32_t last);
/* Whether a number that is used as an address may vary by itself. A board's registers do not. */
bool ha_address_varies(const struct ha_analysis *analysis, const struct ha_value *address);
HA_CHECKED ha_error *ha_describe_value(struct ha_analysis *analysis, const struct ha_value *address,
                                       enum ha_use use, const struct ha_memory_operand *access,
                                       struct ha_reference *reference);
/* Shares the reference of a row that uses `address` with the rows that built it. */
void ha_share_with_builders(struct ha_analysis *analysis, const struct ha_step *steps,
                            struct ha_instruction *user, const struct ha_value *address,
                            const struct ha_reference *reference);

/* branches.c: names the callees of calls and jumps through registers. */
HA_CHECKED ha_error *ha_name_indirect_branches(struct ha_analysis *analysis,
                                               const struct ha_step *steps);

/* fold.c: folds the rows that build an address into one reference. */
HA_CHECKED ha_error *ha_fold_addresses(struct ha_analysis *analysis, const struct ha_step *steps);
