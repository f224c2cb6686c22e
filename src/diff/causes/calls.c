/* Tells a change in a library by the call that led there. */
#include "diff/causes/causes.h"
#include "diff/pair/traces.h"

/* A call into a library, by the names of the caller and of what it entered. */
struct call {
    double cost[HA_SIDES], of_pair[HA_SIDES]; /* of all under it, and of the pair's function */
    uint32_t frame[HA_SIDES];                 /* the caller's, with the most samples; or HA_NONE */
    double most[HA_SIDES];
    const struct ha_function *entered;
};

struct calls {
    struct ha_map index;
    HA_VEC(struct call) all;
};

static void calls_deinit(struct calls *calls)
{
    ha_map_deinit(&calls->index);
    ha_vec_free(&calls->all);
}

static const struct ha_function *function_of(const ha_subject *subject, uint32_t frame)
{
    return subject->functions.items[subject->frames.items[frame].function];
}

/* The outermost frame that is still in the leaf's library, or in one of the system's. */
static uint32_t entry_of(const ha_subject *subject, uint32_t leaf)
{
    const struct ha_image *own = function_of(subject, leaf)->image;
    for (uint32_t at = leaf, parent; (parent = subject->frames.items[at].parent) != HA_NONE;
         at = parent) {
        const struct ha_image *image = function_of(subject, parent)->image;
        if (!ha_image_is_library(image) ||
            (strcmp(image->name, own->name) != 0 && image->kind == HA_IMAGE_ELF &&
             !ha_image_is_of_system(image)))
            return at;
    }
    return HA_NONE;
}

static ha_error *add_stack(struct calls *calls, const struct ha_diff_state *state, int side,
                           const struct ha_pair *pair, const struct ha_stack *stack)
{
    const ha_subject *subject = state->diff.sides[side].subject;
    const struct ha_function *leaf = function_of(subject, stack->frame);
    struct ha_hit hit = {0, stack->event, stack->run, stack->cost, stack->origin};
    double cost = (double)stack->cost.period * ha_hit_weight(state, side, &hit) /
                  state->diff.sides[side].run_count;
    uint32_t entry =
        cost > 0 && ha_image_is_library(leaf->image) ? entry_of(subject, stack->frame) : HA_NONE;
    if (entry == HA_NONE)
        return NULL;
    uint32_t caller = subject->frames.items[entry].parent;
    const struct ha_function *entered = function_of(subject, entry);
    uint32_t *place =
        ha_map_place(&calls->index, ha_stem_key(function_of(subject, caller)->name, false),
                     ha_mix_text(0, entered->image->name) + ha_mix_text(0, entered->name));
    NEED(place && (*place != HA_NONE ||
                   ha_vec_push(&calls->all,
                               (struct call){.frame = {HA_NONE, HA_NONE}, .entered = entered})));
    *place = HA_MIN(*place, (uint32_t)calls->all.count - 1);
    struct call *call = &calls->all.items[*place];
    call->cost[side] += cost;
    call->of_pair[side] +=
        pair->function[side] && strcmp(leaf->title, pair->function[side]->title) == 0 ? cost : 0;
    call->frame[side] = cost > call->most[side] ? caller : call->frame[side];
    call->most[side] = fmax(call->most[side], cost);
    return NULL;
}

/* The row names the callee as the source does; the stack may show only what that jumped to. */
static ha_error *name_call(struct ha_diff_state *state, const struct ha_function *caller,
                           const struct ha_instruction *row, const char *entered,
                           struct ha_cause *cause)
{
    const struct ha_referent *to = &row->reference.to;
    ha_str name = ha_str_of(
        row->flow == HA_FLOW_CALL && to->kind == HA_REFERENT_CODE && to->name ? to->name : entered);
    const struct ha_source *source = row->source && row->source->file ? row->source : NULL;
    NEED(cause->what = ha_arena_str(&state->arena, ha_str_cut(&name, '@')));
    NEED(cause->where = source ? ha_arena_printf(&state->arena, "%s, %s:%u", caller->name,
                                                 ha_basename(source->file), source->line)
                               : caller->name);
    return NULL;
}

static ha_error *describe(struct ha_diff_state *state, const struct call *call,
                          struct ha_cause *cause, const struct ha_function **caller)
{
    int side = call->cost[HA_NEW] > call->cost[HA_BASE];
    const ha_subject *subject = state->diff.sides[side].subject;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_code code = {0};
    *caller = function_of(subject, call->frame[side]);
    TRY(ha_lister_load_if_readable(state->sides[side].lister, &arena, *caller, &code));
    uint32_t index = code.row_count
                         ? ha_code_row_at(&code, subject->frames.items[call->frame[side]].offset)
                         : HA_NONE;
    *cause = (struct ha_cause){HA_CAUSE_CALLEE, .weight = 2, .is_measured = true,
                               .figure = {call->cost[HA_BASE], call->cost[HA_NEW]}};
    return name_call(state, *caller,
                     index == HA_NONE ? &(struct ha_instruction){0} : &code.rows[index],
                     call->entered->name, cause);
}

static bool is_in(const struct ha_pair *pair, int side, const struct ha_image *library)
{
    return pair->function[side] && strcmp(pair->function[side]->image->name, library->name) == 0;
}

/* What a search for calls into a library has found. */
struct guess {
    int side; /* on which the library costs more */
    const struct ha_image *library;
    struct ha_cause cause;
    const struct ha_function *caller;
    unsigned count;
};

/* A call counts if its block has samples, and its callee has some too. */
static ha_error *look_in_caller(struct ha_diff_state *state, const struct ha_function *caller,
                                struct guess *guess)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_code code = {0};
    uint32_t event = state->diff.sides[guess->side].event;
    TRY(ha_lister_load_if_readable(state->sides[guess->side].lister, &arena, caller, &code));
    ha_vec_each (pair, &state->all) {
        if (!is_in(pair, guess->side, guess->library) || !(pair->cost.cost[guess->side] > 0))
            continue;
        const char *name = pair->function[guess->side]->name;
        uint32_t row = ha_find_warm_call(&code, event, name);
        if (row == HA_NONE)
            continue;
        guess->count++;
        guess->caller = caller;
        TRY(name_call(state, caller, &code.rows[row], name, &guess->cause));
    }
    return NULL;
}

/* Without stacks, a library's change is likely under the only call into it that was seen to run. */
static ha_error *guess_call(struct ha_diff_state *state, const struct ha_pair *moved,
                            struct ha_cause *cause, const struct ha_function **caller)
{
    const double least_share = 0.01;
    int side = ha_delta(moved->cost.cost) > 0;
    struct guess guess = {side, moved->function[side]->image, {HA_CAUSE_CALLEE, .weight = 2}};
    ha_vec_each (pair, &state->all) {
        for (int each = 0; each < HA_SIDES; each++)
            guess.cause.figure[each] +=
                is_in(pair, each, guess.library) ? fmax(pair->cost.cost[each], 0) : 0;
    }
    /* A library that only got slower keeps its calls, which then explain nothing. */
    if (guess.cause.figure[!side] >= 0.1 * guess.cause.figure[side])
        return NULL;
    ha_vec_each (pair, &state->all) {
        const struct ha_function *own = pair->function[side];
        if (own && !ha_image_is_library(own->image) &&
            pair->cost.cost[side] > least_share * state->diff.cost.cost[side])
            TRY(look_in_caller(state, ha_unit_of(state, pair, side)->copies[0], &guess));
    }
    *cause = guess.cause;
    *caller = guess.count == 1 ? guess.caller : NULL;
    return NULL;
}

ha_error *ha_find_calling_cause(struct ha_diff_state *state, const struct ha_pair *pair,
                                struct ha_cause *cause, const struct ha_function **caller)
{
    HA_SCOPED(calls_deinit) struct calls calls = {0};
    const struct call *best = NULL;
    double change = ha_delta(pair->cost.cost);
    *caller = NULL;
    if (!ha_image_is_library(pair->function[pair->function[HA_NEW] != NULL]->image))
        return NULL;
    if (!state->diff.sides[change > 0].subject->stacks.count)
        return pair->function[change > 0] ? guess_call(state, pair, cause, caller) : NULL;
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (stack, &state->diff.sides[side].subject->stacks)
            TRY(add_stack(&calls, state, side, pair, stack));
    }
    ha_vec_each (call, &calls.all) {
        if (ha_delta(call->of_pair) / change > (best ? ha_delta(best->of_pair) / change : 0.5) &&
            ha_delta(call->cost) * change > 0)
            best = call;
    }
    return best ? describe(state, best, cause, caller) : NULL;
}
