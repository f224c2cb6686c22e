/* What rows refer to by themselves: branch targets, relocations and addresses relative to the pc.
 */
#include "analysis/steps.h"
#include "isa/constant.h"

enum { LARGEST_CONSTANT = 64 };

bool ha_makes_a_page(const struct ha_instruction *row)
{
    return strcmp(row->mnemonic, "adrp") == 0 || strcmp(row->mnemonic, "auipc") == 0;
}

uint32_t ha_row_starting_at(const struct ha_analysis *analysis, uint64_t address)
{
    const struct ha_code *code = analysis->code;
    const struct ha_instruction *first = &code->rows[0];
    uint64_t offset = address - (first->address - first->offset);
    if (!(first->has_address || first->bytes) || offset > code->rows[code->row_count - 1].offset)
        return HA_NONE;
    uint32_t row = ha_code_row_at(code, offset);
    return row != HA_NONE && code->rows[row].offset == offset ? row : HA_NONE;
}

bool ha_read_constant(const struct ha_analysis *analysis, uint64_t address, void *bytes,
                      size_t size)
{
    const struct ha_symbol *symbol = analysis->symbol;
    struct ha_cursor own =
        ha_cursor_at(ha_cursor_of(symbol->bytes, symbol->bytes ? symbol->size : 0),
                     address - symbol->address, size);
    if (own.failed || !own.next || analysis->image->relocatable)
        return ha_view_read(analysis->view, address, bytes, size);
    memcpy(bytes, own.next, size);
    return true;
}

bool ha_read_integer(const struct ha_analysis *analysis, uint64_t address, size_t size,
                     uint64_t *value)
{
    uint8_t bytes[8];
    if (size == 0 || size > sizeof bytes || !ha_read_constant(analysis, address, bytes, size))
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
    if (access->size > sizeof bytes || !ha_read_constant(analysis, address, bytes, access->size))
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

/* Some JIT compilers load a wide constant again from the instruction that first had it as an
 * operand. */
static const struct ha_token *shared_immediate(const struct ha_analysis *analysis, uint64_t address)
{
    enum { OPCODE_BYTES = 2, MOVE_BYTES = 10 };
    uint32_t index = ha_row_starting_at(analysis, address - OPCODE_BYTES);
    const struct ha_instruction *row = index == HA_NONE ? NULL : &analysis->code->rows[index];
    if (!row || row->arch != HA_ARCH_X86_64 || row->size != MOVE_BYTES ||
        !ha_str_starts(ha_str_of(row->mnemonic), "mov"))
        return NULL;
    for (const struct ha_token *token = row->tokens; token < row->tokens + row->token_count;
         token++) {
        if (token->kind == HA_TOKEN_IMMEDIATE)
            return token;
    }
    return NULL;
}

static ha_error *describe_memory(struct ha_analysis *analysis,
                                 const struct ha_memory_operand *access,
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
    *reference = (struct ha_reference){use, true, address};
    TRY(ha_view_name(analysis->view, address, use, analysis->arena, &reference->to));
    if (use == HA_USE_CELL && !reference->to.kind)
        TRY(ha_view_name(analysis->view, address, HA_USE_MEMORY, analysis->arena, &reference->to));
    return use == HA_USE_MEMORY ? describe_memory(analysis, access, reference) : NULL;
}

static struct ha_token *address_token(struct ha_instruction *row)
{
    for (unsigned i = row->token_count; i-- > 0;) {
        if (row->tokens[i].kind == HA_TOKEN_ADDRESS)
            return &row->tokens[i];
    }
    return NULL;
}

/* "[rip+0x1d]" becomes "[rip+L03]", so the sign stays behind as a token of its own. */
static ha_error *split_off_sign(struct ha_instruction *row, struct ha_token **token,
                                struct ha_arena *arena)
{
    size_t at = (size_t)(*token - row->tokens);
    struct ha_token *tokens = ha_arena_new(arena, struct ha_token, row->token_count + 1u);
    NEED(tokens);
    memcpy(tokens, row->tokens, (at + 1) * sizeof *tokens);
    memcpy(tokens + at + 1, *token, (row->token_count - at) * sizeof *tokens);
    tokens[at] =
        (struct ha_token){"+", 0, 1, HA_TOKEN_TEXT, tokens[at].operand, tokens[at].in_memory};
    row->tokens = tokens;
    row->token_count++;
    *token = &tokens[at + 1];
    return NULL;
}

static ha_error *point_at_row(struct ha_analysis *analysis, struct ha_instruction *row,
                              uint32_t target)
{
    struct ha_token *token = address_token(row);
    row->target = target;
    row->reference = (struct ha_reference){0};
    if (!token)
        return NULL;
    if (token->in_memory && token > row->tokens && token[-1].kind == HA_TOKEN_REGISTER)
        TRY(split_off_sign(row, &token, analysis->arena));
    token->kind = HA_TOKEN_LABEL;
    token->value = target;
    return NULL;
}

/* The row that a reference leads to, if a label says that better than a name. */
static uint32_t own_target(const struct ha_analysis *analysis, const struct ha_instruction *row)
{
    const struct ha_reference *reference = &row->reference;
    if (!reference->has_address || !(reference->use == HA_USE_BRANCH ||
                                     (reference->use == HA_USE_VALUE && !ha_makes_a_page(row))))
        return HA_NONE;
    uint32_t target = ha_row_starting_at(analysis, reference->address);
    bool jumps = row->flow == HA_FLOW_JUMP || row->flow == HA_FLOW_BRANCH;
    return target == 0 && !jumps ? HA_NONE : target;
}

static ha_error *name_branch_operand(struct ha_instruction *row, struct ha_arena *arena)
{
    const struct ha_referent *callee = &row->reference.to;
    struct ha_token *token = address_token(row);
    if (!token || row->indirect || row->flow == HA_FLOW_NEXT || !callee->name ||
        callee->kind != HA_REFERENT_CODE)
        return NULL;
    token->kind = HA_TOKEN_SYMBOL;
    token->text = callee->name;
    if (callee->offset) {
        HA_AUTO_FREE struct ha_buffer name = {0};
        ha_put_referent_name(&name, callee);
        NEED(!name.failed && (token->text = ha_arena_str(arena, ha_buffer_str(&name))));
    }
    token->size = (uint32_t)strlen(token->text);
    return NULL;
}

static ha_error *name_by_address(struct ha_analysis *analysis, struct ha_instruction *row)
{
    struct ha_reference *reference = &row->reference;
    struct ha_effect effect = {0};
    if (reference->use == HA_USE_MEMORY)
        ha_effect_of(analysis->code->syntax, row, &effect);
    if (reference->has_address && !ha_makes_a_page(row))
        TRY(ha_describe(analysis, reference->address, reference->use, &effect.memory, reference));
    if (!reference->to.kind && address_token(row))
        reference->to.kind = HA_REFERENT_UNNAMED;
    return NULL;
}

/* 32-bit x86 keeps a relocation's addend in the operand: the immediate, if there is a choice. */
static void mark_relocated_number(struct ha_instruction *row, enum ha_use use)
{
    struct ha_token *best = NULL;
    for (struct ha_token *token = row->tokens; token < row->tokens + row->token_count; token++) {
        bool is_number = token->kind == HA_TOKEN_IMMEDIATE || token->kind == HA_TOKEN_DISPLACEMENT;
        if (is_number && (!best || token->in_memory == (use == HA_USE_MEMORY)))
            best = token;
    }
    if (best)
        best->kind = HA_TOKEN_ADDRESS;
}

static ha_error *apply_site(struct ha_analysis *analysis, struct ha_instruction *row)
{
    struct ha_reference site;
    TRY(ha_view_site(analysis->view, row->address, row->size, analysis->arena, &site));
    if (!site.to.kind)
        return NULL;
    if (row->arch == HA_ARCH_X86 && analysis->image->relocatable && !address_token(row))
        mark_relocated_number(row, site.use);
    site.use = row->reference.use ? row->reference.use : site.use;
    row->reference = site;
    if (site.use != HA_USE_MEMORY || !site.has_address)
        return NULL;
    struct ha_effect effect;
    ha_effect_of(analysis->code->syntax, row, &effect);
    return effect.memory.index == HA_NO_REGISTER
               ? describe_memory(analysis, &effect.memory, &row->reference)
               : NULL;
}

static ha_error *resolve_row(struct ha_analysis *analysis, struct ha_instruction *row)
{
    if (row->has_address && row->size)
        TRY(apply_site(analysis, row));
    if (!row->reference.use || row->target != HA_NONE)
        return NULL;
    uint32_t target = own_target(analysis, row);
    if (target != HA_NONE)
        return point_at_row(analysis, row, target);
    if (!row->reference.to.kind)
        TRY(name_by_address(analysis, row));
    return name_branch_operand(row, analysis->arena);
}

ha_error *ha_resolve_references(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    for (uint32_t row = 0; row < code->row_count; row++)
        TRY(resolve_row(analysis, &code->rows[row]));
    return NULL;
}
