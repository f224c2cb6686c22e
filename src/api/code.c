/* One function's rows, tokens and loops as data. */
#include "analysis/callees.h"
#include "api/report.h"
#include "report/words/causes.h"

struct ha_row_words {
    const char *label, *text, *comment, *remarks;
};

_Static_assert(HOTASM_FLOW_STOP == (int)HA_FLOW_STOP && HOTASM_TOKEN_LABEL == (int)HA_TOKEN_LABEL,
               "the public numbers are the model's");

/* Moves what was put in `made` to the arena. Nothing becomes NULL. */
static ha_error *keep(struct ha_buffer *made, struct ha_arena *arena, const char **text)
{
    NEED(!made->failed && (!made->size || (*text = ha_arena_str(arena, ha_buffer_str(made)))));
    made->size = 0;
    return NULL;
}

ha_error *ha_spell_code(struct hotasm_code *code)
{
    HA_AUTO_FREE struct ha_buffer made = {0};
    NEED(code->words = ha_arena_new(&code->arena, struct ha_row_words, code->code.row_count));
    for (uint32_t i = 0; i < code->code.row_count; i++) {
        const struct ha_instruction *row = &code->code.rows[i];
        if (row->label)
            ha_put_label(&made, row);
        TRY(keep(&made, &code->arena, &code->words[i].label));
        ha_put_instruction(&made, &code->code, row);
        TRY(keep(&made, &code->arena, &code->words[i].text));
        ha_put_comment(&made, row);
        TRY(keep(&made, &code->arena, &code->words[i].comment));
        ha_put_row_evidence(&made, 0, &code->code, i);
        TRY(keep(&made, &code->arena, &code->words[i].remarks));
    }
    return NULL;
}

static ha_error *load(struct ha_show *show, hotasm_code *code)
{
    const char *problem;
    TRY(ha_lister_problem(show->report.lister, code->function, &problem));
    if (problem)
        return ha_fail("%s: %s", code->function->title, problem);
    struct ha_load where = {0, &code->arena, &show->warnings, .with_source = true,
                            .is_shown = true};
    TRY(ha_lister_load(show->report.lister, where, code->function, &code->code));
    return ha_spell_code(code);
}

hotasm_error *hotasm_code_load(hotasm_report *report, const hotasm_function *function,
                               hotasm_code **code)
{
    if (!report->show)
        return ha_fail("code is loaded from a report of hotasm_show() or hotasm_top()");
    hotasm_code *made = malloc(sizeof *made);
    NEED(made);
    *made = (hotasm_code){.subject = report->show->report.subject,
                          .function = ha_function_in(function),
                          .selection = &report->show->selection};
    ha_error *error = load(report->show, made);
    if (error)
        hotasm_code_destroy(made);
    else
        *code = made;
    return error;
}

void hotasm_code_destroy(hotasm_code *code)
{
    if (code)
        ha_arena_deinit(&code->arena);
    free(code);
}

int hotasm_get_row(const hotasm_code *code, size_t index, hotasm_row *row)
{
    if (index >= code->code.row_count)
        return 0;
    const struct ha_instruction *own = &code->code.rows[index];
    const struct ha_row_words *words = &code->words[index];
    const struct ha_source *source = own->source ? own->source : &(struct ha_source){0};
    uint32_t loop = code->code.blocks[ha_code_block_of(&code->code, (uint32_t)index)].loop;
    return HA_HAND_OVER(row, .label = words->label, .prefix = own->prefix,
                        .mnemonic = own->mnemonic, .text = words->text, .comment = words->comment,
                        .has_address = own->has_address, .has_offset = own->has_offset,
                        .address = own->address, .offset = own->offset, .byte_count = own->size,
                        .bytes = own->bytes, .flow = own->flow, .is_padding = own->padding,
                        .target = ha_index_out(own->target), .loop = ha_index_out(loop),
                        .file = source->file, .line = source->line, .source = source->text,
                        .inlined = source->inlined, .remarks = words->remarks,
                        .is_in_chain = own->is_in_chain, .is_waited_for = own->is_waited_for);
}

int hotasm_get_inlined_call(const hotasm_code *code, size_t row, size_t index,
                            hotasm_inlined_call *call)
{
    const struct ha_source *source =
        row < code->code.row_count ? code->code.rows[row].source : NULL;
    for (size_t i = 0; source && i <= index; i++)
        source = source->caller;
    return source && HA_HAND_OVER(call, source->inlined, source->file, source->line, source->text);
}

static double count_if(const hotasm_code *code, enum ha_count_kind kind, uint64_t count)
{
    return code->code.count_kinds & kind ? (double)count : NAN;
}

int hotasm_get_row_counts(const hotasm_code *code, size_t row, hotasm_counts *counts)
{
    const struct ha_counts *own =
        code->code.counts && row < code->code.row_count ? &code->code.counts[row] : NULL;
    return own && HA_HAND_OVER(counts, count_if(code, HA_HAS_EXECUTIONS, own->executions),
                               count_if(code, HA_HAS_TAKEN, own->taken),
                               count_if(code, HA_HAS_MISPREDICTS, own->mispredicts),
                               count_if(code, HA_HAS_MISSES, own->misses),
                               count_if(code, HA_HAS_FAR_MISSES, own->far_misses));
}

int hotasm_get_token(const hotasm_code *code, size_t row, size_t index, hotasm_token *token)
{
    if (row >= code->code.row_count || index >= code->code.rows[row].token_count)
        return 0;
    const struct ha_token *own = &code->code.rows[row].tokens[index];
    ha_str text =
        own->kind == HA_TOKEN_LABEL ? ha_str_of(code->words[own->value].label) : ha_token_str(own);
    return HA_HAND_OVER(token, text.data, text.size, own->kind, own->value,
                        own->operand == HA_BETWEEN_OPERANDS ? HOTASM_NONE : own->operand,
                        own->in_memory);
}

int hotasm_get_row_cost(const hotasm_code *code, size_t row, size_t event, hotasm_cost *cost)
{
    return row < code->code.row_count && code->code.costs &&
           ha_hand_over_cost(code->subject, code->function, ha_row_cost(&code->code, (uint32_t)row),
                             event, cost);
}

int hotasm_get_loop(const hotasm_code *code, size_t index, hotasm_loop *loop)
{
    if (index >= code->code.loop_count)
        return 0;
    const struct ha_loop *own = &code->code.loops[index];
    const struct ha_estimate *estimate = own->estimate ? own->estimate : &(struct ha_estimate){0};
    return HA_HAND_OVER(loop, own->head, own->last, ha_index_out(own->parent), own->depth,
                        own->row_count, own->iterations, own->seconds_each, estimate->cycles,
                        estimate->cpu, own->estimate ? ha_bound_name(estimate) : NULL);
}

int hotasm_get_loop_cost(const hotasm_code *code, size_t loop, size_t event, hotasm_cost *cost)
{
    return loop < code->code.loop_count &&
           ha_hand_over_cost(code->subject, code->function, code->code.loops[loop].cost, event,
                             cost);
}

hotasm_error *hotasm_find_callee(const hotasm_code *code, size_t row,
                                 const hotasm_function **callee)
{
    const struct ha_function *found = NULL;
    *callee = NULL;
    if (row >= code->code.row_count)
        return NULL;
    uint32_t seen;
    const struct ha_callee *callees = ha_code_callees(&code->code, (uint32_t)row, &seen);
    if (seen)
        found = callees->function;
    else
        TRY(ha_find_callee(code->selection, code->function, &code->code.rows[row], &found));
    *callee = ha_function_out(found);
    return NULL;
}
