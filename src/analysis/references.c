/*
 * What rows refer to by themselves: branch targets, relocations and addresses relative to the pc.
 */
#include "analysis/steps.h"
#include "isa/operands.h"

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
    if (!reference->has_address ||
        !(reference->use == HA_USE_BRANCH ||
          (reference->use == HA_USE_VALUE && !ha_has_role(row, HA_ROLE_PAGE))))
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

static bool is_absolute(const struct ha_instruction *row, const struct ha_token *token)
{
    return token->in_memory && ha_traits_of(row->arch)->wide_operands &&
           !(ha_row_registers(row) & ha_register_bit(HA_REGISTER_PC));
}

static ha_error *name_by_address(struct ha_analysis *analysis, struct ha_instruction *row)
{
    struct ha_reference *reference = &row->reference;
    struct ha_effect effect = {0};
    if (reference->use == HA_USE_MEMORY)
        ha_effect_of(analysis->code->syntax, row, &effect);
    const struct ha_image *image = analysis->image;
    struct ha_token *token = address_token(row);
    bool is_fixed = token && is_absolute(row, token) && !ha_is_generated(image, analysis->symbol);
    bool is_outside = is_fixed && (image->relocatable || image->position_independent);
    if (reference->has_address && !is_outside && !ha_has_role(row, HA_ROLE_PAGE))
        TRY(ha_describe(analysis, reference->address, reference->use, &effect.memory, reference));
    if (!token || reference->to.kind)
        return NULL;
    /* What lies outside a binary, such as a device, stays where it is. */
    if (is_fixed) {
        token->kind = HA_TOKEN_DISPLACEMENT;
        *reference = (struct ha_reference){0};
    } else {
        reference->to.kind = HA_REFERENT_UNNAMED;
    }
    return NULL;
}

/*
 * 32-bit x86 keeps a relocation's addend in the operand, and JIT code the address itself: in the
 * immediate, if there is a choice.
 */
static void mark_relocated_number(struct ha_instruction *row, enum ha_use use)
{
    struct ha_token *best = NULL;
    ha_each (token, row->tokens, row->token_count) {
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
    bool is_in_operand = analysis->image->relocatable
                             ? ha_traits_of(row->arch)->uses_got_register
                             : analysis->image->kind == HA_IMAGE_JIT && site.has_address;
    if (is_in_operand && !address_token(row))
        mark_relocated_number(row, site.use);
    site.use = row->reference.use ? row->reference.use : site.use;
    row->reference = site;
    if (site.use != HA_USE_MEMORY || !site.has_address)
        return NULL;
    struct ha_effect effect;
    ha_effect_of(analysis->code->syntax, row, &effect);
    return effect.memory.index == HA_NO_REGISTER
               ? ha_describe_memory(analysis, &effect.memory, &row->reference)
               : NULL;
}

/* Fixed-address code has a label's address as a number, for a computed goto or to return to. */
static ha_error *resolve_own_address(struct ha_analysis *analysis, struct ha_instruction *row)
{
    const struct ha_image *image = analysis->image;
    if (image->kind != HA_IMAGE_ELF || image->position_independent ||
        !ha_traits_of(row->arch)->wide_operands)
        return NULL;
    ha_each (token, row->tokens, row->token_count) {
        bool may_be = token->kind == HA_TOKEN_IMMEDIATE && token->value >= HA_LOWEST_ADDRESS;
        uint32_t target = may_be ? ha_row_starting_at(analysis, token->value) : HA_NONE;
        if (target != HA_NONE && target && ha_has_role(row, HA_ROLE_TAKES_ADDRESS)) {
            token->kind = HA_TOKEN_ADDRESS;
            return point_at_row(analysis, row, target);
        }
    }
    return NULL;
}

static ha_error *resolve_row(struct ha_analysis *analysis, struct ha_instruction *row)
{
    if (row->target != HA_NONE)
        return NULL;
    if (!row->reference.use)
        return resolve_own_address(analysis, row);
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
    bool has_sites = ha_view_has_sites(analysis->view);
    ha_each (row, code->rows, code->row_count) {
        if (has_sites && row->has_address && row->size)
            TRY(apply_site(analysis, row));
        TRY(resolve_row(analysis, row));
    }
    return NULL;
}
