/* Reads and compares the code of pairs, a few at a time. */
#include "analysis/analysis.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "diff/compare.h"
#include "diff/glance.h"
#include "diff/state.h"

#include <math.h>

enum { BATCH_PAIRS = 2048 };

/* The hottest copy, with the costs of all that have its code. Gives how many have other code. */
static ha_error *load_unit(struct ha_lister *lister, struct ha_load load,
                           const struct ha_unit *unit, struct ha_code *code, uint32_t *left_out)
{
    TRY(ha_lister_load(lister, load, unit->copies[0], code));
    HA_AUTO_ARENA struct ha_arena scratch = {0};
    load = (struct ha_load){load.worker, &scratch, .with_data = load.with_data};
    *left_out = 0;
    for (uint32_t i = 1; i < unit->copy_count; i++) {
        struct ha_code copy;
        bool is_added;
        ha_arena_reset(&scratch);
        TRY(ha_lister_load(lister, load, unit->copies[i], &copy));
        TRY(ha_add_costs_of_copy(code, &copy, unit->function->symbol->positional, &is_added));
        *left_out += !is_added;
    }
    return NULL;
}

static ha_error *load_with_guests(struct ha_lister *lister, struct ha_load load,
                                  const struct ha_unit *unit, struct ha_code *code,
                                  uint32_t *left_out)
{
    TRY(load_unit(lister, load, unit, code, left_out));
    for (const struct ha_guest *guest = unit->guests; guest; guest = guest->next) {
        struct ha_code callee;
        uint32_t others;
        TRY(load_unit(lister, load, guest->unit, &callee, &others));
        TRY(ha_splice_callee(code, &callee, guest->unit->function->name, guest->share, load.arena));
        *left_out += others;
    }
    return unit->guests || unit->copy_count > 1
               ? ha_lister_sum_up(lister, load, unit->function, code)
               : NULL;
}

/* From the period of a row to its cost, such that the rows add up to the function. */
static double scale_within(const struct ha_diff *diff, const struct ha_pair *pair, int side,
                           const struct ha_unit *unit, const struct ha_code *code,
                           uint32_t left_out)
{
    const struct ha_diff_side *about = &diff->sides[side];
    if (about->event == HA_NONE)
        return 0;
    if (about->subject->events.items[about->event].precision == HA_PERCENT_OF_FUNCTION)
        return 1.0 / HA_PERCENT_UNIT / (unit->copy_count - left_out);
    uint64_t period = left_out ? 0 : unit->function->self[about->event].period;
    for (uint32_t row = 0; left_out && code->costs && row < code->row_count; row++)
        period += ha_row_cost(code, row)[about->event].period;
    double cost = diff->unit == HA_COST_FUNCTION_SHARE ? 100 : pair->cost.cost[side];
    return period ? cost / (double)period : 0;
}

static bool is_linker_stub(const struct ha_pair *pair)
{
    ha_str name = ha_str_of(pair->name);
    return pair->function[HA_BASE] && pair->function[HA_NEW] &&
           ha_str_is(name, pair->function[HA_BASE]->title) &&
           (ha_str_ends(name, "@plt") || ha_str_starts(name, ".plt"));
}

static ha_error *load_pair(const struct ha_diff_state *state, struct ha_load load,
                           const struct ha_pair *pair, struct ha_compare_request request,
                           struct ha_pair_code *result)
{
    const struct ha_diff *diff = &state->diff;
    struct ha_view views[HA_SIDES] = {0};
    request.views = views;
    request.options = diff->options;
    request.links = &state->links;
    request.inquiry = &state->inquiry;
    request.is_stub = is_linker_stub(pair);
    load.with_data = true;
    *result = (struct ha_pair_code){0};
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_unit *unit = ha_unit_of(state, pair, side);
        request.event[side] = diff->sides[side].event;
        /* A reader may still see the side that has code. */
        if (!unit || (!pair->has_code && (!load.is_shown || unit->problem)))
            continue;
        request.is_guessed_pair |= unit->is_guessed;
        uint32_t *left_out = &result->other_copies[side];
        TRY(load_with_guests(state->sides[side].lister, load, unit, &result->code[side], left_out));
        views[side] = ha_image_view(unit->function->image, unit->function->symbol);
        request.users[side] = (struct ha_data_user){unit->function->image, unit->function->symbol};
        request.scale[side] = scale_within(diff, pair, side, unit, &result->code[side], *left_out);
        request.callee_scale[side] = diff->sides[side].scale;
        request.size[side] =
            unit->function->symbol->has_size && !unit->guests ? unit->function->symbol->size : 0;
    }
    return ha_compare_code(&request, load.arena, result);
}

ha_error *ha_load_pair(const struct ha_diff_state *state, struct ha_load load,
                       const struct ha_pair *pair, struct ha_pair_code *result)
{
    return load_pair(state, load, pair, (struct ha_compare_request){0}, result);
}

/* A pair, and a finding that its status depends on. */
struct reliance {
    uint32_t pair, finding;
};

struct examiner {
    struct ha_diff_state *state;
    struct ha_pair *pairs;
    bool is_cursory;
    double least_listed_change;
    HA_VEC(struct reliance) reliances;
    struct ha_warnings warnings[BATCH_PAIRS];
    ha_question_list questions[BATCH_PAIRS];
    struct ha_arena arenas[HA_MAX_THREADS];
};

static void examiner_destroy_at(struct examiner **examiner)
{
    if (!*examiner)
        return;
    for (size_t i = 0; i < BATCH_PAIRS; i++) {
        ha_warnings_deinit(&(*examiner)->warnings[i]);
        ha_vec_free(&(*examiner)->questions[i]);
    }
    for (size_t i = 0; i < HA_MAX_THREADS; i++)
        ha_arena_deinit(&(*examiner)->arenas[i]);
    ha_vec_free(&(*examiner)->reliances);
    free(*examiner);
}

static double count_instructions(const struct ha_code *code)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < code->row_count; i++)
        count += !code->rows[i].padding && !ha_instruction_is_data(&code->rows[i]);
    return count;
}

static ha_error *glance(struct examiner *examiner, unsigned worker, struct ha_pair *pair)
{
    bool differs;
    if (!(fabs(pair->metric[HA_NEW] - pair->metric[HA_BASE]) < examiner->least_listed_change) ||
        is_linker_stub(pair))
        return NULL;
    ha_arena_reset(&examiner->arenas[worker]);
    TRY(ha_glance_at(examiner->state, (struct ha_load){worker, &examiner->arenas[worker]}, pair,
                     &differs));
    pair->status = differs ? HA_STATUS_CHANGED : pair->status;
    return NULL;
}

static ha_error *examine(void *context, unsigned worker, size_t index)
{
    struct examiner *examiner = context;
    struct ha_pair *pair = &examiner->pairs[index];
    bool needs_count = examiner->state->diff.metric == HA_METRIC_INSTRUCTIONS && pair->has_code &&
                       (isnan(pair->metric[HA_BASE]) || isnan(pair->metric[HA_NEW]));
    if (pair->status == HA_STATUS_UNEXAMINED)
        TRY(glance(examiner, worker, pair));
    if (pair->status != HA_STATUS_UNEXAMINED && !needs_count)
        return NULL;
    struct ha_pair_code code;
    ha_arena_reset(&examiner->arenas[worker]);
    struct ha_load load = {worker, &examiner->arenas[worker], &examiner->warnings[index]};
    struct ha_compare_request request = {.questions = &examiner->questions[index],
                                         .is_cursory = examiner->is_cursory};
    TRY(load_pair(examiner->state, load, pair, request, &code));
    for (int side = 0; needs_count && side < HA_SIDES; side++)
        pair->metric[side] = count_instructions(&code.code[side]);
    if (pair->status != HA_STATUS_UNEXAMINED)
        return NULL;
    if (ha_status_differs(code.status) && pair->function[HA_NEW]->symbol->varies) {
        pair->status = HA_STATUS_NOT_SAMPLED;
        pair->has_code = false;
        pair->varies = true;
        pair->problem = "the runtime makes different code of this name in each run";
    } else {
        pair->status = code.status;
        pair->tally = code.tally;
    }
    return NULL;
}

static ha_error *pass_on_questions(struct examiner *examiner, size_t index, uint32_t pair)
{
    ha_question_list *questions = &examiner->questions[index];
    ha_vec_each (question, questions) {
        struct reliance reliance = {pair};
        question->is_witness &= examiner->pairs[index].status < HA_STATUS_CHANGED;
        TRY(ha_inquiry_add(&examiner->state->inquiry, question, &reliance.finding));
        NEED(ha_vec_push(&examiner->reliances, reliance));
    }
    ha_vec_free(questions);
    return NULL;
}

/* Reads the code of those that are unexamined. */
static ha_error *examine_all(struct examiner *examiner, ha_pair_list *pairs)
{
    struct ha_diff_state *state = examiner->state;
    for (size_t first = 0, size; first < pairs->count; first += size) {
        size = HA_MIN(pairs->count - first, BATCH_PAIRS);
        examiner->pairs = pairs->items + first;
        TRY(ha_parallel_for(state->diff.threads, size, examine, examiner));
        for (size_t i = 0; i < size; i++) {
            TRY(pass_on_questions(examiner, i, (uint32_t)(first + i)));
            ha_warnings_add(state->diff.warnings, &examiner->warnings[i]);
            ha_warnings_deinit(&examiner->warnings[i]);
        }
        if (!state->inquiry.is_closed)
            TRY(ha_progress(state->diff.options, "comparing", first + size, pairs->count));
    }
    return NULL;
}

static bool is_all_as_it_was(const struct ha_diff_state *state)
{
    ha_vec_each (pair, &state->all) {
        if (pair->status != HA_STATUS_IDENTICAL ||
            pair->function[HA_BASE]->symbol->address != pair->function[HA_NEW]->symbol->address)
            return false;
    }
    ha_vec_each (finding, &state->inquiry.findings) {
        if (finding->answer)
            return false;
    }
    return !ha_is_narrowed(state->diff.options) && !state->sides[HA_BASE].is_sampled;
}

ha_error *ha_examine_pairs(struct ha_diff_state *state)
{
    HA_SCOPED(examiner_destroy_at) struct examiner *examiner = calloc(1, sizeof *examiner);
    NEED(examiner);
    examiner->state = state;
    examiner->is_cursory = state->diff.options->top;
    TRY(ha_least_listed_change(state, &examiner->least_listed_change));
    TRY(examine_all(examiner, &state->all));
    examiner->least_listed_change = 0;
    TRY(ha_inquire_into_data(&state->inquiry));
    TRY(ha_inquire_into_code(state));
    if (is_all_as_it_was(state))
        ha_look_for_strays(&state->inquiry);
    TRY(ha_inquiry_close(&state->inquiry));
    ha_vec_each (reliance, &examiner->reliances) {
        struct ha_pair *pair = &state->all.items[reliance->pair];
        bool is_settled =
            !pair->has_code || (examiner->is_cursory && pair->status == HA_STATUS_CHANGED);
        if (state->inquiry.findings.items[reliance->finding].answer && !is_settled)
            pair->status = HA_STATUS_UNEXAMINED;
    }
    return examine_all(examiner, &state->all);
}

ha_error *ha_tally_pairs(struct ha_diff_state *state, ha_pair_list *pairs)
{
    if (!state->diff.options->top)
        return NULL;
    HA_SCOPED(examiner_destroy_at) struct examiner *examiner = calloc(1, sizeof *examiner);
    NEED(examiner);
    examiner->state = state;
    ha_vec_each (pair, pairs) {
        if (pair->status == HA_STATUS_CHANGED && pair->has_code)
            pair->status = HA_STATUS_UNEXAMINED;
    }
    return examine_all(examiner, pairs);
}
