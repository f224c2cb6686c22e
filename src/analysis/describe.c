/* What is at an address: its name, the constant there, or nothing, for a number that is none. */
#include "analysis/steps.h"
#include "isa/constant.h"
#include "isa/operands.h"
#include "runtime/addresses.h"
#include "runtime/runtime.h"

enum { LARGEST_CONSTANT = 64 };

uint32_t ha_row_starting_at(const struct ha_analysis *analysis, uint64_t address)
{
    const struct ha_code *code = analysis->code;
    const struct ha_instruction *first = &code->rows[0];
    uint64_t offset = analysis->symbol->part_offset ? ha_symbol_offset(analysis->symbol, address)
                                                    : address - (first->address - first->offset);
    if (!(first->has_address || first->bytes) || offset > code->rows[code->row_count - 1].offset)
        return HA_NONE;
    uint32_t row = ha_code_row_at(code, offset);
    if (row == HA_NONE || code->rows[row].offset != offset)
        return HA_NONE;
    /* The cold part in an object's listing has the next offsets, but addresses of its own. */
    return !code->rows[row].has_address || code->rows[row].address == address ? row : HA_NONE;
}

/* A listing may lack some bytes of a function, as objdump's does where they are zero. */
static struct ha_cursor own_bytes(const struct ha_analysis *analysis, uint64_t address, size_t size)
{
    const struct ha_symbol *symbol = analysis->symbol;
    if (symbol->bytes)
        return ha_cursor_at(ha_cursor_of(symbol->bytes, symbol->size),
                            ha_symbol_offset(symbol, address), size);
    uint32_t index = ha_row_starting_at(analysis, address);
    const struct ha_instruction *row = index == HA_NONE ? NULL : &analysis->code->rows[index];
    bool is_literal = row && row->bytes && ha_instruction_is_data(row);
    return ha_cursor_at(ha_cursor_of(is_literal ? row->bytes : NULL, is_literal ? row->size : 0), 0,
                        size);
}

static bool read_constant(const struct ha_analysis *analysis, uint64_t address, void *bytes,
                          size_t size)
{
    struct ha_cursor own = own_bytes(analysis, address, size);
    if (own.failed || !own.next || analysis->image->relocatable)
        return ha_view_read(analysis->view, address, bytes, size);
    memcpy(bytes, own.next, size);
    return true;
}

bool ha_read_integer(const struct ha_analysis *analysis, uint64_t address, size_t size,
                     uint64_t *value)
{
    uint8_t bytes[8];
    if (size == 0 || size > sizeof bytes || !read_constant(analysis, address, bytes, size))
        return false;
    struct ha_cursor cursor = ha_cursor_of(bytes, size);
    cursor.big_endian = analysis->image->big_endian;
    *value = ha_read_uint(&cursor, size);
    return true;
}

/* `text` is NULL if the constant cannot be read. */
static ha_error *constant_text(const struct ha_analysis *analysis, uint64_t address,
                               const struct ha_memory_operand *access, const char **text)
{
    uint8_t bytes[LARGEST_CONSTANT];
    *text = NULL;
    if (access->size > sizeof bytes || !read_constant(analysis, address, bytes, access->size))
        return NULL;
    struct ha_cursor cursor = ha_cursor_of(bytes, access->size);
    cursor.big_endian = analysis->image->big_endian;
    HA_AUTO_FREE struct ha_buffer out = {0};
    ha_put_constant(&out, cursor, access);
    NEED(!out.failed && (*text = ha_arena_str(analysis->arena, ha_buffer_str(&out))));
    return NULL;
}

/* A value says more than no name, than the function that it lies in, and than a chance string. */
static bool is_better_by_value(const struct ha_referent *named,
                               const struct ha_memory_operand *access)
{
    bool is_float = access->element == HA_ELEMENT_FLOAT || access->element == HA_ELEMENT_DOUBLE;
    return !named->name || named->positional || named->kind == HA_REFERENT_CODE ||
           (named->kind == HA_REFERENT_STRING && is_float);
}

/*
 * Some JIT compilers load a wide constant again from the instruction that first had it as an
 * operand.
 */
static const struct ha_token *shared_immediate(const struct ha_analysis *analysis, uint64_t address)
{
    enum { OPCODE_BYTES = 2, MOVE_BYTES = 10 };
    uint32_t index = ha_row_starting_at(analysis, address - OPCODE_BYTES);
    const struct ha_instruction *row = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (!row || !ha_traits_of(row->arch)->direct_addresses || row->size != MOVE_BYTES ||
        !ha_has_role(row, HA_ROLE_MOVE))
        return NULL;
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_IMMEDIATE || token->kind == HA_TOKEN_ADDRESS)
            return token;
    }
    return NULL;
}

/* A JIT compiler may keep an address in a pool. Then the entry's own row stands for that too. */
static ha_error *describe_pooled(struct ha_analysis *analysis, uint64_t address,
                                 const struct ha_memory_operand *access, struct ha_reference *found)
{
    uint32_t index =
        analysis->image->kind == HA_IMAGE_JIT ? ha_row_starting_at(analysis, address) : HA_NONE;
    struct ha_instruction *row = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (!row || !ha_instruction_is_data(row) || access->size != 8 || row->size != 8 ||
        row->token_count != 1 || access->element == HA_ELEMENT_DOUBLE ||
        !ha_traits_of(row->arch)->direct_addresses)
        return NULL;
    TRY(ha_describe_number(analysis, row->tokens->value, found));
    if (found->to.kind) {
        row->tokens->kind = HA_TOKEN_ADDRESS;
        row->reference = *found;
    }
    return NULL;
}

ha_error *ha_describe_memory(struct ha_analysis *analysis, const struct ha_memory_operand *access,
                             struct ha_reference *reference)
{
    const char *value = NULL;
    if (!access || access->is_store || !access->size)
        return NULL;
    const struct ha_token *shared =
        access->size == 8 ? shared_immediate(analysis, reference->address) : NULL;
    struct ha_reference number = {0};
    TRY(shared ? ha_describe_number(analysis, shared->value, &number)
               : ha_note_data(analysis, reference->address, access->size));
    TRY(shared ? NULL : describe_pooled(analysis, reference->address, access, &number));
    if (number.to.kind) {
        reference->to = number.to;
        return NULL;
    }
    if (is_better_by_value(&reference->to, access))
        TRY(constant_text(analysis, reference->address, access, &value));
    if (value)
        reference->to = (struct ha_referent){.kind = HA_REFERENT_CONSTANT, .name = value};
    return NULL;
}

ha_error *ha_describe(struct ha_analysis *analysis, uint64_t address, enum ha_use use,
                      const struct ha_memory_operand *access, struct ha_reference *reference)
{
    *reference = (struct ha_reference){use, true, .address = address};
    TRY(ha_view_name(analysis->view, address, use, analysis->arena, &reference->to));
    if (use == HA_USE_CELL && !reference->to.kind)
        TRY(ha_view_name(analysis->view, address, HA_USE_MEMORY, analysis->arena, &reference->to));
    return use == HA_USE_MEMORY ? ha_describe_memory(analysis, access, reference) : NULL;
}

/* A live process answers for every address, so its silence means that a number is none. */
static bool may_guess(const struct ha_analysis *analysis)
{
    const struct ha_facts *facts = analysis->symbol->facts;
    return analysis->image->kind == HA_IMAGE_LISTING ||
           (analysis->image->kind == HA_IMAGE_JIT && !(facts && facts->names.count));
}

static bool is_round(uint64_t number)
{
    return number % 10000 == 0 || number % 0x10000 == 0 || number % 0x10000 == 0xffff;
}

ha_error *ha_describe_number(struct ha_analysis *analysis, uint64_t number,
                             struct ha_reference *reference)
{
    *reference = (struct ha_reference){0};
    if (number < HA_LOWEST_ADDRESS || analysis->image->position_independent ||
        analysis->image->relocatable)
        return NULL;
    TRY(ha_describe(analysis, number, HA_USE_VALUE, NULL, reference));
    /* A number that falls into its own function, and is none of its labels, does so by chance. */
    if (analysis->image->kind == HA_IMAGE_ELF && reference->to.kind == HA_REFERENT_CODE &&
        reference->to.offset > 1 &&
        ha_symbol_offset(analysis->symbol, number) < analysis->symbol->size)
        reference->to = (struct ha_referent){0};
    const struct ha_runtime *runtime = analysis->symbol->runtime;
    if (!reference->to.kind && runtime && runtime->is_address &&
        runtime->is_address(analysis->symbol, number))
        reference->to.kind = HA_REFERENT_UNNAMED;
    reference->is_guess =
        !reference->to.kind && may_guess(analysis) && ha_looks_like_a_pointer(number);
    if (reference->is_guess)
        reference->to.kind = HA_REFERENT_UNNAMED;
    /* A round number is likelier to fall into the middle of an array than to point there. */
    reference->is_guess |= analysis->image->kind == HA_IMAGE_ELF &&
                           reference->to.kind == HA_REFERENT_DATA && reference->to.offset &&
                           is_round(number);
    return NULL;
}

/* An address may be masked by a constant, but is itself no mask. */
static bool masks_by_register(const struct ha_instruction *row)
{
    static const char *const names[] = {"and", "bic", "test", "tst"};
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_IMMEDIATE && !token->in_memory)
            return false;
    }
    return ha_str_starts_any(ha_str_of(row->mnemonic), names, HA_COUNT(names));
}

static bool reads_through(const struct ha_instruction *row, ha_register_set registers)
{
    ha_each (token, row->tokens, row->token_count) {
        if (token->kind == HA_TOKEN_REGISTER && token->in_memory &&
            ha_register_bit((unsigned)token->value) & registers)
            return true;
    }
    return false;
}

/* Whether the next row to read what this one makes takes it as a factor, a divisor or a mask. */
static bool is_calculated_with(const struct ha_code *code, const struct ha_instruction *maker)
{
    enum { REACH = 16 };
    const struct ha_instruction *end =
        code->rows + HA_MIN(code->row_count, maker - code->rows + REACH);
    struct ha_register_use made, use;
    ha_register_use_of(code->syntax, maker, &made);
    for (const struct ha_instruction *row = maker + 1; row < end && row->flow == HA_FLOW_NEXT;
         row++) {
        ha_register_use_of(code->syntax, row, &use);
        if (use.reads & made.writes)
            return !reads_through(row, made.writes) &&
                   (ha_has_role(row, HA_ROLE_MULTIPLIES) || ha_has_role(row, HA_ROLE_DIVIDES) ||
                    masks_by_register(row));
        if (use.writes & made.writes)
            break;
    }
    return false;
}

ha_error *ha_describe_made_number(struct ha_analysis *analysis, const struct ha_instruction *row,
                                  uint64_t number, struct ha_reference *reference)
{
    TRY(ha_describe_number(analysis, number, reference));
    if (analysis->image->kind != HA_IMAGE_ELF || !reference->to.kind)
        return NULL;
    reference->is_guess |= ha_has_role(row, HA_ROLE_COMPARES)
                               ? reference->to.kind != HA_REFERENT_DATA && is_round(number)
                               : is_calculated_with(analysis->code, row);
    return NULL;
}
