#include "diff/align/form.h"

#include "analysis/no_return.h"
#include "diff/align/keys.h"
#include "isa/descriptor.h"

enum { CHAIN_REACH = 64, PROLOG_REACH = 32, ALIGNMENT = 16 };

/* Rows from `first` up to `end` are no-ops. One that aligns nothing was put there on purpose. */
static bool aligns(const struct ha_code *code, uint32_t first, uint32_t end)
{
    if (end == code->row_count || (first && !ha_flow_goes_on(code->rows[first - 1].flow)))
        return true;
    const struct ha_instruction *next = &code->rows[end];
    if (next->label || ha_instruction_is_data(next))
        return true;
    /* By the offset, since a function that is not aligned itself may lie anywhere. */
    if (next->has_address && (next->has_offset ? next->offset : next->address) % ALIGNMENT == 0 &&
        ha_traits_of(code->arch)->wide_operands)
        return true;
    const struct ha_instruction *row = &code->rows[first];
    return row->token_count || strcmp(row->mnemonic, "nop") != 0 ||
           (ha_traits_of(code->arch)->wide_operands && row->size > 1);
}

static bool is_address_step(const struct ha_instruction *row)
{
    if (!ha_has_role(row, HA_ROLE_MOVE))
        return false;
    for (unsigned i = 1; i < row->token_count; i++) {
        if (row->tokens[i].kind == HA_TOKEN_ADDRESS)
            return true;
    }
    return false;
}

/* A movk that adds to the address that an earlier row began. How many it takes is chance. */
static bool continues_address(const struct ha_code *code, uint32_t index)
{
    const struct ha_instruction *row = &code->rows[index];
    if (!ha_has_role(row, HA_ROLE_NEXT_PART) || !is_address_step(row))
        return false;
    for (uint32_t back = 1; back <= HA_MIN(index, CHAIN_REACH); back++) {
        const struct ha_instruction *earlier = row - back;
        if (earlier->token_count && earlier->tokens[0].kind == HA_TOKEN_REGISTER &&
            earlier->tokens[0].value == row->tokens[0].value)
            return is_address_step(earlier);
    }
    return false;
}

static uint8_t find_frame_pointer(const struct ha_code *code)
{
    const struct ha_convention *convention = ha_convention_of(code->arch);
    for (uint32_t i = 0; i < HA_MIN(code->row_count, PROLOG_REACH); i++) {
        const struct ha_instruction *row = &code->rows[i];
        bool names_it = false;
        for (unsigned t = 0; t < row->token_count; t++)
            names_it |= row->tokens[t].kind == HA_TOKEN_REGISTER &&
                        row->tokens[t].value == convention->frame_pointer;
        if (!names_it)
            continue;
        struct ha_effect effect;
        ha_effect_of(code->syntax, row, &effect);
        if (effect.operation == HA_OP_ADD && effect.source == convention->stack_pointer &&
            effect.destination == convention->frame_pointer)
            return convention->frame_pointer;
    }
    return HA_NO_REGISTER;
}

static void choose_rows(struct ha_form *form)
{
    const struct ha_code *code = form->code;
    uint32_t padding_end = 0;
    bool is_alignment = false;
    for (uint32_t i = 0; i < code->row_count; i++) {
        if (code->rows[i].padding && i >= padding_end) {
            for (padding_end = i; padding_end < code->row_count && code->rows[padding_end].padding;)
                padding_end++;
            is_alignment = aligns(code, i, padding_end);
        }
        form->item_of_row[i] = form->count;
        if (code->rows[i].padding ? !is_alignment : !continues_address(code, i))
            form->items[form->count++].row = i;
    }
    *ha_form_end(form) = (struct ha_item){.row = code->row_count, .flow = HA_FLOW_STOP};
}

/* The row as if its number or target were an address without a name, which matches any other. */
static ha_error *without_transient(const struct ha_instruction *row, struct ha_arena *arena,
                                   struct ha_instruction *plain)
{
    const struct ha_token *tokens = row->tokens;
    *plain = *row;
    plain->target = HA_NONE;
    plain->reference = (struct ha_reference){
        row->flow == HA_FLOW_NEXT ? HA_USE_VALUE : HA_USE_BRANCH, .to.kind = HA_REFERENT_UNNAMED};
    NEED(plain->tokens = ha_arena_copy(arena, tokens, plain->token_count, sizeof *tokens));
    ha_each (token, plain->tokens, plain->token_count) {
        if (token->kind > HA_TOKEN_REGISTER && !token->in_memory)
            token->kind = HA_TOKEN_ADDRESS;
    }
    return NULL;
}

/* Most code has no row to respell, and is not copied. */
static ha_error *respell_rows(struct ha_form *form, struct ha_arena *arena)
{
    struct ha_code *copy = NULL;
    ha_each_item (item, form) {
        const struct ha_instruction *row = ha_item_row(form, item);
        struct ha_instruction plain;
        TRY(ha_plain_row(form->code->syntax, row, arena, &plain, &item->order));
        if (row->is_transient)
            TRY(without_transient(plain.mnemonic ? &plain : row, arena, &plain));
        if (!plain.mnemonic)
            continue;
        if (!copy) {
            NEED(form->code = copy = ha_arena_copy(arena, form->code, 1, sizeof *copy));
            NEED(copy->rows = ha_arena_copy(arena, copy->rows, copy->row_count, sizeof plain));
        }
        copy->rows[item->row] = plain;
    }
    return NULL;
}

ha_error *ha_form_init(struct ha_form *form, const struct ha_code *code, struct ha_arena *arena)
{
    *form = (struct ha_form){.code = code,
                             .stack_pointer = ha_convention_of(code->arch)->stack_pointer,
                             .frame_pointer = find_frame_pointer(code)};
    NEED(form->items = ha_arena_new(arena, struct ha_item, (size_t)code->row_count + 1));
    NEED(form->item_of_row = ha_arena_new(arena, uint32_t, code->row_count));
    choose_rows(form);
    TRY(respell_rows(form, arena));
    ha_each_item (item, form) {
        const struct ha_instruction *row = ha_item_row(form, item);
        item->flow = ha_never_returns(row) ? HA_FLOW_STOP : row->flow;
        item->condition = ha_condition_of(row);
        if (row->target != HA_NONE) {
            item->target = ha_item_at(form, row->target);
            item->target->labelled = true;
        }
        ha_item_set_keys(form, item);
    }
    for (uint32_t i = 0; i < code->case_count; i++)
        ha_item_at(form, code->cases[i].to)->labelled = true;
    return NULL;
}

void ha_form_reset(struct ha_form *form)
{
    ha_each_item (item, form) {
        ha_unmatch(item);
        item->label_twin = NULL;
        item->layout = false;
    }
}

/* Where control goes from an item that is passed over, or NULL if it stops there. */
static struct ha_item *step(struct ha_item *item, bool past_unmatched)
{
    if (ha_item_is_jump(item))
        return item->target;
    return past_unmatched && !item->partner && ha_flow_goes_on(item->flow) ? item + 1 : NULL;
}

void ha_form_follow(struct ha_form *form, bool past_unmatched)
{
    struct ha_item unknown, *end = ha_form_end(form);
    for (struct ha_item *item = form->items; item <= end; item++)
        item->lands = step(item, past_unmatched) ? &unknown : item;
    ha_each_item (item, form) {
        struct ha_item *at = item;
        size_t steps = 0;
        for (; at->lands == &unknown; at = step(at, past_unmatched), steps++)
            at->lands = NULL;
        struct ha_item *lands = at->lands;
        for (at = item; steps--; at = step(at, past_unmatched))
            at->lands = lands;
    }
}

const struct ha_case *ha_item_cases(const struct ha_form *form, const struct ha_item *item,
                                    uint32_t *count)
{
    const struct ha_code *code = form->code;
    uint32_t first = HA_FIRST_WHERE(i, code->case_count, code->cases[i].from >= item->row);
    *count = HA_FIRST_WHERE(i, code->case_count, code->cases[i].from > item->row) - first;
    return *count ? &code->cases[first] : NULL;
}
