/* Whether two places in a function, as where its cold part jumps back to, are one. */
#include "diff/state.h"

/* By the base's row: the new side's row that stands for it, or HA_NONE. */
static uint32_t *map_rows(const struct ha_pair_code *code, struct ha_arena *arena)
{
    uint32_t *partners = ha_arena_new(arena, uint32_t, code->code[HA_BASE].row_count);
    if (!partners)
        return NULL;
    ha_each (row, code->rows, code->row_count) {
        if (row->row[HA_BASE] != HA_NONE)
            partners[row->row[HA_BASE]] =
                (row->twin == HA_NONE ? row : &code->rows[row->twin])->row[HA_NEW];
    }
    return partners;
}

/* The first row from the place on that does something. */
static uint32_t row_of_place(const struct ha_question *question, const struct ha_code *code,
                             int side)
{
    uint64_t place = question->uses[side].address;
    uint64_t row = question->kind == HA_IN_ROWS ? place - 1
                   : code->row_count            ? ha_code_row_at(code, place)
                                                : HA_NONE;
    while (row < code->row_count && code->rows[row].padding)
        row++;
    return row < code->row_count ? (uint32_t)row : HA_NONE;
}

/* All the findings are about this pair. Places in code that changed have moved with it. */
static ha_error *inquire_into(struct ha_diff_state *state, const struct ha_pair *pair,
                              struct ha_finding *const *findings, size_t count)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_pair_code code = {.status = pair->status};
    if (pair->has_code && pair->status != HA_STATUS_CHANGED)
        TRY(ha_load_pair(state, (struct ha_load){0, &arena}, pair, &code));
    const uint32_t *partners = map_rows(&code, &arena);
    NEED(partners);
    for (size_t i = 0; i < count && code.status != HA_STATUS_CHANGED; i++) {
        uint32_t from = row_of_place(&findings[i]->question, &code.code[HA_BASE], HA_BASE);
        uint32_t to = row_of_place(&findings[i]->question, &code.code[HA_NEW], HA_NEW);
        if (from == HA_NONE || to == HA_NONE || partners[from] == HA_NONE)
            ha_worsen(findings[i], HA_ANSWER_UNVERIFIED);
        else if (partners[from] != to)
            ha_worsen(findings[i], HA_ANSWER_DIFFERS);
    }
    return NULL;
}

static int by_function(const void *left, const void *right)
{
    const struct ha_finding *const *a = left, *const *b = right;
    return HA_ORDER((uintptr_t)(*a)->question.function, (uintptr_t)(*b)->question.function);
}

/* The patterns may have left it out of `all`. */
static struct ha_pair pair_of(const struct ha_diff_state *state, const struct ha_map *index,
                              const struct ha_function *function)
{
    uint32_t at = ha_map_get(index, (uintptr_t)function, 0);
    struct ha_pair pair = {.function = {function}, .status = HA_STATUS_UNEXAMINED};
    const struct ha_unit *unit = ha_unit_of(state, &pair, HA_BASE);
    pair.name = function->title;
    pair.namesake = function;
    pair.function[HA_NEW] = unit->partner->function;
    pair.has_code = !unit->problem && !unit->partner->problem;
    return at == HA_NONE ? pair : state->all.items[at];
}

ha_error *ha_inquire_into_code(struct ha_diff_state *state)
{
    HA_AUTO_FREE HA_VEC(struct ha_finding *) open = {0};
    HA_AUTO_FREE struct ha_map index = {0};
    ha_vec_each (finding, &state->inquiry.findings)
        NEED(finding->question.kind < HA_IN_CODE || ha_vec_push(&open, finding));
    ha_vec_sort(&open, by_function);
    for (uint32_t i = 0; open.count && i < state->all.count; i++) {
        uint32_t *place = ha_map_place(&index, (uintptr_t)state->all.items[i].function[HA_BASE], 0);
        NEED(place);
        *place = i;
    }
    for (size_t first = 0, end = 0; first < open.count; first = end) {
        while (end < open.count && !by_function(&open.items[first], &open.items[end]))
            end++;
        struct ha_pair pair = pair_of(state, &index, open.items[first]->question.function);
        TRY(inquire_into(state, &pair, open.items + first, end - first));
    }
    return NULL;
}
