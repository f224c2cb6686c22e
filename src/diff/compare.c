#include "diff/compare.h"

#include "diff/align/match.h"
#include "diff/classify/judge.h"
#include "diff/layout/layout.h"
#include "diff/values/renaming.h"

static int compare_forms(const struct ha_form *a, const struct ha_form *b)
{
    if (a->count != b->count)
        return HA_ORDER(a->count, b->count);
    for (uint32_t i = 0; i < a->count; i++) {
        const struct ha_item *x = &a->items[i], *y = &b->items[i];
        if (x->exact != y->exact)
            return HA_ORDER(x->exact, y->exact);
        ptrdiff_t to_x = x->target ? x->target - a->items : -1;
        ptrdiff_t to_y = y->target ? y->target - b->items : -1;
        if (to_x != to_y)
            return HA_ORDER(to_x, to_y);
    }
    return 0;
}

static enum ha_status status_of_item(const struct ha_item *item)
{
    if (!item->partner)
        return item->layout ? HA_STATUS_REORDERED : HA_STATUS_CHANGED;
    if (item->change == HA_CHANGE_OPERAND || item->change == HA_CHANGE_REPLACED)
        return HA_STATUS_CHANGED;
    if (item->moved || item->inverted)
        return HA_STATUS_REORDERED;
    if (item->change == HA_CHANGE_REGISTER)
        return HA_STATUS_RENAMED;
    if (item->unverified)
        return HA_STATUS_UNVERIFIED;
    return item->change == HA_CHANGE_SAME ? HA_STATUS_IDENTICAL : HA_STATUS_EQUIVALENT;
}

static enum ha_status status_of(const struct ha_judgement *judgement)
{
    enum ha_status status = HA_STATUS_IDENTICAL;
    ha_each_item (item, judgement->a)
        status = HA_MAX(status, status_of_item(item));
    ha_each_item (item, judgement->b)
        status = HA_MAX(status, status_of_item(item));
    /* A jump that moves on its own changes what runs. */
    if (judgement->flow_differs || judgement->values_differ ||
        (status == HA_STATUS_REORDERED && !judgement->reordered))
        return HA_STATUS_CHANGED;
    return status;
}

typedef ha_error *matcher(struct ha_form *a, struct ha_form *b);

/* A line that was not read may be an instruction. The doubt stands on the row after it. */
static void doubt_unread_lines(const struct ha_form *form)
{
    uint32_t row = 0;
    struct ha_item *last = NULL;
    ha_each_item (item, form) {
        for (last = item; row <= item->row; row++)
            item->unverified |= form->code->rows[row].after_unread;
    }
    for (; last && row < form->code->row_count; row++)
        last->unverified |= form->code->rows[row].after_unread;
    ha_each_item (item, form) {
        if (item->unverified && item->partner)
            item->partner->unverified = true;
    }
}

static ha_error *judge_matches(struct ha_judgement *judgement, enum ha_status *status)
{
    ha_judge_flow(judgement);
    TRY(ha_judge_rows(judgement));
    doubt_unread_lines(judgement->a);
    doubt_unread_lines(judgement->b);
    *status = status_of(judgement);
    return NULL;
}

static ha_error *judge_with(matcher *match, struct ha_judgement *judgement, enum ha_status *status)
{
    ha_form_reset(judgement->a);
    ha_form_reset(judgement->b);
    TRY(match(judgement->a, judgement->b));
    return judge_matches(judgement, status);
}

static ha_error *judge(struct ha_judgement *judgement, enum ha_status *status)
{
    TRY(judge_with(ha_match_by_text, judgement, status));
    if (*status != HA_STATUS_CHANGED || !ha_may_be_reordered(judgement->a, judgement->b))
        return NULL;
    TRY(judge_with(ha_match_by_flow, judgement, status));
    return *status == HA_STATUS_REORDERED ? NULL : judge_with(ha_match_by_text, judgement, status);
}

/* The innermost loop that takes most of the function's time. */
static bool find_hot_loop(const struct ha_code *code, uint32_t event, struct ha_row_range *range)
{
    uint64_t all = 0;
    bool is_found = false;
    for (uint32_t row = 0; code->costs && event < code->event_count && row < code->row_count; row++)
        all += ha_row_cost(code, row)[event].period;
    ha_each (loop, code->loops, code->loop_count) {
        if (all && loop->cost && loop->cost[event].period > all / 2) {
            *range = (struct ha_row_range){loop->head, loop->last};
            is_found = true;
        }
    }
    return is_found;
}

/* Of several copies of a loop, the one that ran is the counterpart, even if another is more alike.
 */
static ha_error *bring_hot_loops_together(const struct ha_compare_request *request,
                                          struct ha_judgement *judgement)
{
    struct ha_form *a = judgement->a, *b = judgement->b;
    struct ha_row_range in_a, in_b;
    enum ha_status status;
    if (!find_hot_loop(a->code, request->event[judgement->swapped], &in_a) ||
        !find_hot_loop(b->code, request->event[!judgement->swapped], &in_b) ||
        ha_ranges_meet(a, in_a, in_b))
        return NULL;
    ha_form_reset(a);
    ha_form_reset(b);
    TRY(ha_match_around(a, in_a, b, in_b));
    return judge_matches(judgement, &status);
}

/* With equal text and equal padding, nothing but the encoding explains another size. */
static void find_other_encodings(const struct ha_layout *layout)
{
    const struct ha_form *forms = layout->forms;
    struct ha_pair_code *result = layout->result;
    ha_each (row, result->rows, result->row_count) {
        const struct ha_instruction *a = ha_diff_instruction(result, row, HA_BASE);
        const struct ha_instruction *b = ha_diff_instruction(result, row, HA_NEW);
        if (!a->size || !b->size || a->size == b->size)
            continue;
        struct ha_item *item = ha_item_at(&forms[HA_BASE], row->row[HA_BASE]);
        /* How far away another function is depends on the linker. */
        if (item->target || a->flow == HA_FLOW_NEXT) {
            item->reencoded = item->partner->reencoded = true;
            ha_set_change(item, HA_CHANGE_REPLACED, 0);
        } else {
            ha_set_change(item, HA_CHANGE_ADDRESS, 0);
        }
        row->change = item->change;
        result->status = HA_MAX(result->status, status_of_item(item));
    }
}

static void settle_status(const struct ha_layout *layout)
{
    struct ha_pair_code *result = layout->result;
    for (uint32_t i = 0; result->status == HA_STATUS_IDENTICAL && i < result->row_count; i++) {
        if (result->rows[i].change != HA_CHANGE_SAME)
            result->status = HA_STATUS_EQUIVALENT;
    }
    if (result->status == HA_STATUS_IDENTICAL)
        find_other_encodings(layout);
    const uint64_t *size = layout->request->size;
    if (result->status == HA_STATUS_IDENTICAL && size[0] && size[1] && size[0] != size[1])
        result->status = HA_STATUS_CHANGED;
}

static void excuse_changes(struct ha_pair_code *result)
{
    result->status = HA_MIN(result->status, HA_STATUS_EQUIVALENT);
    for (uint32_t i = 0; i < result->row_count; i++) {
        if (result->rows[i].change >= HA_CHANGE_REGISTER)
            result->rows[i].change = HA_CHANGE_ADDRESS;
        result->rows[i].unverified = false;
    }
}

static ha_error *lay_out(struct ha_layout *layout)
{
    TRY(ha_lay_out_rows(layout));
    settle_status(layout);
    if (layout->request->is_stub)
        excuse_changes(layout->result);
    TRY(ha_measure_loops(layout));
    TRY(ha_find_rewrites(layout));
    TRY(ha_pair_loops(layout));
    ha_count_rows(layout);
    ha_add_callee_costs(layout);
    TRY(ha_add_up_blocks(layout));
    TRY(ha_fold_rows(layout));
    ha_share_labels(layout);
    return ha_note_data_changes(layout);
}

static void judgement_deinit(struct ha_judgement *judgement)
{
    ha_vec_free(&judgement->renamings);
}

ha_error *ha_compare_code(const struct ha_compare_request *request, struct ha_arena *arena,
                          struct ha_pair_code *result)
{
    struct ha_form forms[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++)
        TRY(ha_form_init(&forms[side], &result->code[side], arena));
    ha_match(ha_form_end(&forms[HA_BASE]), ha_form_end(&forms[HA_NEW]));
    bool swapped = compare_forms(&forms[HA_BASE], &forms[HA_NEW]) > 0;
    HA_SCOPED(judgement_deinit)
    struct ha_judgement judgement = {.a = &forms[swapped],
                                     .b = &forms[!swapped],
                                     .swapped = swapped,
                                     .links = request->links,
                                     .views = request->views,
                                     .users = request->users,
                                     .inquiry = request->inquiry,
                                     .questions = request->questions,
                                     .is_cursory = request->is_cursory,
                                     .is_guessed_pair = request->is_guessed_pair,
                                     .arena = arena};
    TRY(judge(&judgement, &result->status));
    if (request->is_cursory && result->status == HA_STATUS_CHANGED && !request->is_stub)
        return NULL;
    if (result->status == HA_STATUS_CHANGED)
        TRY(bring_hot_loops_together(request, &judgement));
    TRY(ha_list_renamings(&judgement));
    NEED(result->renamings = ha_arena_vec(arena, &judgement.renamings));
    result->renaming_count = (uint32_t)judgement.renamings.count;
    result->tally = (struct ha_row_counts){.renamed_registers = judgement.renamed_registers,
                                           .has_unread_data = judgement.has_unread_data};
    return lay_out(
        &(struct ha_layout){.request = request, .arena = arena, .forms = forms, .result = result});
}
