/* Code with a callee's rows in the place of the call, to compare with code that inlined it. */
#include "analysis/steps.h"

#include <math.h>

struct splice {
    uint32_t call;      /* or HA_NONE */
    uint32_t at, count; /* where the callee's rows go, and how many they are */
    double share;
};

static double heat_at(const struct ha_code *code, uint32_t row)
{
    uint32_t count;
    const struct ha_callee *callees = ha_code_callees(code, row, &count);
    const struct ha_block *block = &code->blocks[ha_code_block_of(code, row)];
    double heat = block->loop == HA_NONE ? 0 : code->loops[block->loop].depth;
    if (code->counts)
        return heat + (double)code->counts[row].executions;
    if (code->event_count)
        heat += (double)block->cost->samples +
                (count && callees->cost ? (double)callees->cost->samples : 0);
    return heat;
}

static bool reaches(const struct ha_code *code, uint32_t index, const char *name)
{
    const struct ha_instruction *row = &code->rows[index];
    const struct ha_referent *to = &row->reference.to;
    if (row->flow == HA_FLOW_NEXT || row->target != HA_NONE)
        return false;
    ha_str rest = ha_str_of(to->kind == HA_REFERENT_CODE && to->name ? to->name : "");
    if (ha_str_skip(&rest, name) && (!rest.size || ha_str_is(rest, "@plt")))
        return true;
    uint32_t count;
    const struct ha_callee *callees = ha_code_callees(code, index, &count);
    return count && strcmp(callees->function->name, name) == 0;
}

uint32_t ha_find_call(const struct ha_code *code, const char *name)
{
    uint32_t best = HA_NONE;
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (reaches(code, row, name) &&
            (best == HA_NONE || heat_at(code, row) > heat_at(code, best)))
            best = row;
    }
    return best;
}

static uint32_t moved(const struct splice *splice, bool is_callee, uint32_t row)
{
    if (row == HA_NONE)
        return row;
    return is_callee ? splice->at + row : row + (row < splice->at ? 0 : splice->count);
}

static uint64_t part_of(uint64_t number, double share)
{
    return share < 1 ? (uint64_t)llround((double)number * share) : number;
}

static void copy_figures(const struct ha_code *from, uint32_t row, double share, struct ha_code *to,
                         uint32_t place)
{
    for (uint32_t event = 0; event < from->event_count; event++) {
        struct ha_cost cost = ha_row_cost(from, row)[event];
        ha_row_cost(to, place)[event] =
            (struct ha_cost){part_of(cost.samples, share), part_of(cost.period, share)};
    }
    if (!from->counts)
        return;
    struct ha_counts counts = from->counts[row];
    to->counts[place] =
        (struct ha_counts){part_of(counts.executions, share),  part_of(counts.taken, share),
                           part_of(counts.mispredicts, share), part_of(counts.misses, share),
                           part_of(counts.far_misses, share),  part_of(counts.cycles, share)};
}

static void copy_rows(const struct splice *splice, const struct ha_code *from, bool is_callee,
                      struct ha_code *to)
{
    for (uint32_t i = 0; i < from->row_count; i++) {
        uint32_t place = moved(splice, is_callee, i);
        struct ha_instruction *row = &to->rows[place];
        *row = from->rows[i];
        row->target = moved(splice, is_callee, row->target);
        ha_each (token, row->tokens, row->token_count) {
            if (token->kind == HA_TOKEN_LABEL)
                token->value = moved(splice, is_callee, (uint32_t)token->value);
        }
        copy_figures(from, i, is_callee ? splice->share : 1, to, place);
    }
}

/* Those of the rows from `first` up to `end`. */
static void copy_ways(const struct splice *splice, const struct ha_code *from, bool is_callee,
                      uint32_t first, uint32_t end, struct ha_code *to)
{
    ha_each (way, from->cases, from->case_count) {
        if (first <= way->from && way->from < end)
            to->cases[to->case_count++] = (struct ha_case){moved(splice, is_callee, way->from),
                                                           moved(splice, is_callee, way->to)};
    }
    ha_each (callee, from->callees, from->callee_count) {
        if (callee->row < first || callee->row >= end ||
            (!is_callee && callee->row == splice->call))
            continue;
        to->callees[to->callee_count] = *callee;
        to->callees[to->callee_count++].row = moved(splice, is_callee, callee->row);
    }
}

/* Offsets keep their order, since places are looked up by them. */
static void link_rows(const struct splice *splice, struct ha_code *code)
{
    struct ha_instruction *rows = code->rows,
                          *call = splice->call == HA_NONE ? NULL : &rows[splice->call];
    uint32_t after = splice->at + splice->count;
    if (call && call->flow != HA_FLOW_CALL)
        call->target = splice->at;
    for (struct ha_instruction *row = rows + splice->at; row < rows + after; row++) {
        row->offset = splice->at ? rows[splice->at - 1].offset : 0;
        row->has_offset = false;
        if (call && call->flow == HA_FLOW_CALL && row->flow == HA_FLOW_RETURN &&
            after < code->row_count) {
            row->flow = HA_FLOW_JUMP;
            row->target = after;
        }
    }
}

/* A copy of the chain that goes on to `call`, as a compiler would have written it. */
static const struct ha_source *chain_to(const struct ha_source *source, const char *name,
                                        const struct ha_source *call, struct ha_arena *arena)
{
    struct ha_source *first = NULL;
    for (struct ha_source *last = NULL; source; source = source->caller) {
        struct ha_source *copy = ha_arena_copy(arena, source, 1, sizeof *copy);
        if (!copy)
            return NULL;
        if (!source->caller) {
            copy->inlined = name;
            copy->caller = call;
        }
        if (last)
            last->caller = copy;
        first = first ? first : copy;
        last = copy;
    }
    return first;
}

static ha_error *link_sources(const struct splice *splice, struct ha_code *code, const char *name,
                              struct ha_arena *arena)
{
    const struct ha_source *call = splice->call == HA_NONE ? NULL : code->rows[splice->call].source;
    for (uint32_t i = splice->at; call && i < splice->at + splice->count; i++) {
        struct ha_instruction *row = &code->rows[i];
        NEED(!row->source || (row->source = chain_to(row->source, name, call, arena)));
    }
    return NULL;
}

ha_error *ha_splice_callee(struct ha_code *code, const struct ha_code *callee, const char *name,
                           double share, struct ha_arena *arena)
{
    struct splice splice = {ha_find_call(code, name), code->row_count, callee->row_count, share};
    if (!callee->row_count)
        return NULL;
    if (splice.call != HA_NONE && code->rows[splice.call].flow != HA_FLOW_BRANCH)
        splice.at = splice.call + 1;
    struct ha_code made = {
        code->arch, code->syntax, .row_count = code->row_count + callee->row_count,
        .event_count = code->event_count, .count_kinds = code->count_kinds | callee->count_kinds};
    NEED((made.rows = ha_arena_new(arena, struct ha_instruction, made.row_count)) &&
         (made.costs =
              ha_arena_new(arena, struct ha_cost, (size_t)made.row_count * made.event_count)) &&
         (made.cases =
              ha_arena_new(arena, struct ha_case, (size_t)code->case_count + callee->case_count)) &&
         (made.callees = ha_arena_new(arena, struct ha_callee,
                                      (size_t)code->callee_count + callee->callee_count)));
    NEED(!made.count_kinds ||
         (made.counts = ha_arena_new(arena, struct ha_counts, made.row_count)));
    copy_rows(&splice, code, false, &made);
    copy_rows(&splice, callee, true, &made);
    copy_ways(&splice, code, false, 0, splice.at, &made);
    copy_ways(&splice, callee, true, 0, callee->row_count, &made);
    copy_ways(&splice, code, false, splice.at, code->row_count, &made);
    link_rows(&splice, &made);
    TRY(link_sources(&splice, &made, name, arena));
    struct ha_instruction *first = &made.rows[splice.at];
    NEED(first->note = ha_arena_printf(arena, "%s starts here", name));
    for (uint32_t row = 0; row < made.row_count; row++)
        made.rows[row].label = 0;
    *code = made;
    TRY(ha_find_blocks(code, arena));
    TRY(ha_find_loops(code, arena));
    return ha_add_up_structure(code, arena);
}
