/* The wording around one pair's rows. */
#include "report/words/causes.h"
#include "report/words/diff.h"
#include "report/words/units.h"

#include <math.h>

enum { RENAMINGS_SHOWN = 8, LOOPS_SHOWN = 5 };

/* A loop with less of the function's cost is not worth a line. */
static const double least_loop_share = 0.02;

static void put_renamings(struct ha_buffer *out, const struct ha_pair_code *code)
{
    for (uint32_t i = 0; i < HA_MIN(code->renaming_count, RENAMINGS_SHOWN); i++)
        ha_putf(out, "%s%s → %s", i ? ", " : "renamed: ", code->renamings[i].name[HA_BASE],
                code->renamings[i].name[HA_NEW]);
    if (code->renaming_count > RENAMINGS_SHOWN)
        ha_putf(out, " and %u more", code->renaming_count - RENAMINGS_SHOWN);
    ha_put(out, code->renaming_count ? "\n" : "");
}

static bool is_lone(const struct ha_loop_pair *loop)
{
    return loop->loop[HA_BASE] == HA_NONE || loop->loop[HA_NEW] == HA_NONE;
}

/* ", 5 → 12 loads" for a pair of loops that differ in it, ", 5 loads" for a lone one. */
static void put_measure(struct ha_buffer *out, const struct ha_loop_pair *loop, uint32_t base,
                        uint32_t changed, const char *noun)
{
    bool lone = is_lone(loop);
    if (base == changed)
        return;
    ha_put(out, ", ");
    if (!lone)
        ha_putf(out, "%u → ", base);
    ha_put_counted(out, lone ? base + changed : changed, noun);
}

static void put_vectors(struct ha_buffer *out, const struct ha_loop_pair *loop)
{
    const char *before = ", ";
    if (loop->mix[HA_BASE].vector_bytes == loop->mix[HA_NEW].vector_bytes)
        return;
    for (int side = 0; side < HA_SIDES; side++) {
        if (loop->loop[side] == HA_NONE)
            continue;
        if (loop->mix[side].vector_bytes)
            ha_putf(out, "%s%u-bit vectors", before, 8 * loop->mix[side].vector_bytes);
        else
            ha_putf(out, "%sscalar", before);
        before = " → ";
    }
}

/* The inlined function that most of the loop's rows with a known source come from, or NULL. */
static const char *origin_of(const struct ha_code *code, const struct ha_loop *loop)
{
    const char *leader = NULL;
    int64_t lead = 0, majority = 0;
    for (uint32_t i = loop->head; i <= loop->last; i++) {
        const struct ha_source *source = code->rows[i].source;
        leader = source && !lead ? source->inlined : leader;
        lead += !source ? 0 : ha_compare_text(source->inlined, leader) == 0 ? 1 : -1;
    }
    for (uint32_t i = loop->head; i <= loop->last; i++) {
        const struct ha_source *source = code->rows[i].source;
        majority += !source ? 0 : ha_compare_text(source->inlined, leader) == 0 ? 1 : -1;
    }
    return majority > 0 ? leader : NULL;
}

static const struct ha_loop *own_loop(const struct ha_pair_code *code,
                                      const struct ha_loop_pair *loop, int side)
{
    return loop->loop[side] == HA_NONE ? NULL : &code->code[side].loops[loop->loop[side]];
}

static void put_loop(struct ha_buffer *out, const struct ha_diff *diff,
                     const struct ha_pair_code *code, const struct ha_loop_pair *loop)
{
    const struct ha_loop_mix *a = &loop->mix[HA_BASE], *b = &loop->mix[HA_NEW];
    const struct ha_loop *own[] = {own_loop(code, loop, HA_BASE), own_loop(code, loop, HA_NEW)};
    const char *origins[HA_SIDES] = {0};
    uint32_t named = 0;
    ha_put(out, loop->loop[HA_BASE] == HA_NONE  ? "new loop"
                : loop->loop[HA_NEW] == HA_NONE ? "removed loop"
                                                : "loop");
    for (int side = 0; side < HA_SIDES; side++) {
        const struct ha_instruction *head =
            own[side] ? &code->code[side].rows[own[side]->head] : NULL;
        if (head && head->label && head->label != named) {
            ha_put(out, named ? " → " : " ");
            ha_put_label(out, head);
            named = head->label;
        }
        origins[side] = head ? origin_of(&code->code[side], own[side]) : NULL;
    }
    const char *origin = origins[loop->loop[HA_NEW] != HA_NONE];
    if (origin && (is_lone(loop) || ha_compare_text(origins[HA_BASE], origin) == 0))
        ha_putf(out, " of inlined %s", origin);
    ha_put(out, isnan(fmax(loop->cost[HA_BASE], loop->cost[HA_NEW])) ? "" : ", ");
    ha_put_diff_costs(out, diff, loop->cost);
    put_vectors(out, loop);
    put_measure(out, loop, a->instructions, b->instructions, "instruction");
    put_measure(out, loop, a->loads, b->loads, "load");
    put_measure(out, loop, a->stores, b->stores, "store");
    put_measure(out, loop, a->branches, b->branches, "conditional jump");
    put_measure(out, loop, a->calls, b->calls, "call");
    ha_put_loops_counts(out, own);
    ha_put_char(out, '\n');
}

/* A loop that only wraps another has nothing of its own to tell. */
static bool only_wraps(const struct ha_pair_code *code, const struct ha_loop_pair *loop)
{
    const double nearly_all = 0.97;
    int side = loop->loop[HA_NEW] != HA_NONE;
    ha_each (inner, code->loops, code->loop_count) {
        const struct ha_loop *own = own_loop(code, inner, side);
        if (own && own->parent == loop->loop[side] && is_lone(inner) == is_lone(loop) &&
            inner->cost[side] > nearly_all * loop->cost[side] &&
            !(inner->cost[!side] < nearly_all * loop->cost[!side]))
            return true;
    }
    return false;
}

static bool is_worth_a_line(const struct ha_pair_code *code, const struct ha_loop_pair *loop,
                            double hottest)
{
    const struct ha_loop *own = own_loop(code, loop, loop->loop[HA_NEW] != HA_NONE);
    double cost = fmax(loop->cost[HA_BASE], loop->cost[HA_NEW]);
    if (cost >= least_loop_share * hottest && cost > 0 && only_wraps(code, loop))
        return false;
    if ((own->iterations || own->estimate) && !(cost < hottest / 4))
        return true;
    return code->status == HA_STATUS_CHANGED &&
           memcmp(&loop->mix[HA_BASE], &loop->mix[HA_NEW], sizeof *loop->mix) != 0 &&
           !(cost < least_loop_share * hottest);
}

/* Of many loops without costs, nothing says which of those without a partner matter. */
static void put_loops(struct ha_buffer *out, const struct ha_diff *diff,
                      const struct ha_pair_code *code)
{
    const struct ha_loop_pair *end = code->loops + code->loop_count;
    double hottest = 0;
    uint32_t differing = 0, shown = 0;
    for (const struct ha_loop_pair *loop = code->loops; loop < end; loop++)
        hottest = fmax(hottest, fmax(loop->cost[HA_BASE], loop->cost[HA_NEW]));
    for (const struct ha_loop_pair *loop = code->loops; loop < end; loop++)
        differing += is_worth_a_line(code, loop, hottest);
    bool pairs_only = differing > LOOPS_SHOWN && hottest == 0;
    for (const struct ha_loop_pair *loop = code->loops; loop < end && shown < LOOPS_SHOWN; loop++) {
        if (is_worth_a_line(code, loop, hottest) && !(pairs_only && is_lone(loop))) {
            put_loop(out, diff, code, loop);
            shown++;
        }
    }
    if (differing == shown)
        return;
    ha_put(out, shown ? "and " : "");
    ha_put_counted(out, differing - shown, shown ? "more loop" : "loop");
    ha_putf(out, " differ%s; base has %u and new has %u\n", differing - shown == 1 ? "s" : "",
            code->code[HA_BASE].loop_count, code->code[HA_NEW].loop_count);
}

static bool shows_rewritten_rows(const struct ha_pair_code *code)
{
    for (uint32_t i = 0; i < code->stretch_count; i++) {
        const struct ha_stretch *stretch = &code->stretches[i];
        for (uint32_t k = 0; stretch->kind == HA_STRETCH_SHOWN && k < stretch->count; k++) {
            if (code->rows[stretch->first + k].rewritten)
                return true;
        }
    }
    return false;
}

static void put_finding(struct ha_buffer *out, uint32_t count, const char *noun, const char *rest)
{
    if (count) {
        ha_put_counted(out, count, noun);
        ha_putf(out, " %s\n", rest);
    }
}

void ha_put_pair_notes(struct ha_buffer *out, const struct ha_diff *diff,
                       const struct ha_pair *pair, const struct ha_pair_code *code,
                       const char *strict)
{
    const struct ha_row_counts *tally = &code->tally;
    if (!pair->function[HA_BASE] || !pair->function[HA_NEW])
        return;
    if (code->status == HA_STATUS_RENAMED)
        put_renamings(out, code);
    put_loops(out, diff, code);
    if (tally->rewritten)
        ha_put_changed_calls(out, code);
    if (tally->rewritten && !diff->options->strict)
        ha_putf(out, "%s; %s shows all\n",
                shows_rewritten_rows(code) ? "of rewritten code only the main loops are shown"
                                           : "rewritten code is folded",
                strict);
    for (int side = 0; side < HA_SIDES; side++) {
        if (code->other_copies[side]) {
            ha_putf(out, "%s also ran ", side == HA_BASE ? "base" : "new");
            ha_put_counted(out, code->other_copies[side], "version");
            ha_put(out, " with other code; the rows divide the cost as the one shown does\n");
        }
    }
    put_finding(out, tally->inverted, "conditional jump", "inverted, with the two ways swapped");
    put_finding(out, tally->encodings, "instruction", "with the same text in another encoding");
    put_finding(out, tally->signs[HA_SIGN_UNVERIFIED], "row",
                "marked ? may refer to something else; the inputs do not tell");
    put_finding(out, tally->uncompared, "row",
                "with an address that has no name and was not compared");
    if (tally->padding[HA_BASE] != tally->padding[HA_NEW] && !tally->rewritten)
        ha_putf(out, "padding %u → %u bytes\n", tally->padding[HA_BASE], tally->padding[HA_NEW]);
}

static void put_rewritten(struct ha_buffer *out, const uint32_t *count)
{
    for (int side = 0; side < HA_SIDES; side++) {
        if (count[side]) {
            ha_put(out, side == HA_NEW && count[HA_BASE] ? ", " : "");
            ha_put_count(out, count[side]);
            ha_put(out, side == HA_NEW ? " added" : " removed");
        }
    }
}

void ha_put_stretch(struct ha_buffer *out, const struct ha_pair_code *code,
                    const struct ha_stretch *stretch)
{
    const struct ha_diff_row *rows = &code->rows[stretch->first];
    uint32_t differing = 0;
    for (uint32_t i = 0; i < stretch->count; i++)
        differing += rows[i].change >= HA_CHANGE_REGISTER || rows[i].unverified;
    if (stretch->kind == HA_STRETCH_REWRITTEN) {
        put_rewritten(out, stretch->instructions);
        return;
    }
    ha_put_count(out, stretch->kind == HA_STRETCH_MOVED_AWAY ? differing : stretch->count);
    if (stretch->kind == HA_STRETCH_MOVED_AWAY) {
        ha_put(out, rows->twin > stretch->first ? " moved down" : " moved up");
    } else if (!differing) {
        ha_put(out, " unchanged");
    } else {
        ha_put(out, " more, of which ");
        ha_put_count(out, differing);
        ha_put(out, " differ; -f NAME shows them");
    }
}

char ha_row_sign(const struct ha_diff *diff, const struct ha_diff_row *row, int side)
{
    return "+-~>? "[ha_sign_of(diff->options, row, side)];
}
