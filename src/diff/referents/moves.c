/*
 * Works out how nameless variables moved. One address cannot become two, nor two one. And since
 * linkers move whole objects, a place moves with its neighbours or with the code that uses it.
 */
#include "diff/referents/inquiry.h"

/* One address and what it became, with all the findings that say so. */
struct claim {
    uint64_t area; /* the two images, and the section if it is known */
    uint64_t address[HA_SIDES];
    int64_t shift;      /* within its section */
    int64_t growth;     /* of that section; UNKNOWN without one */
    int64_t code_shift; /* of a function that uses it */
    uint32_t witnesses;
    uint32_t first, count; /* among the moves */
    bool is_object, is_read, is_contested;
    enum ha_answer answer;
};

#define UNKNOWN INT64_MIN

typedef HA_VEC(struct claim) claim_list;

struct keyed_move {
    uint64_t area;
    struct ha_move move;
};

static int compare_moves(const void *left, const void *right)
{
    const struct keyed_move *a = left, *b = right;
    if (a->area != b->area)
        return HA_ORDER(a->area, b->area);
    for (int side = 0; side < HA_SIDES; side++) {
        if (a->move.address[side] != b->move.address[side])
            return HA_ORDER(a->move.address[side], b->move.address[side]);
    }
    return HA_ORDER(a->move.finding, b->move.finding);
}

static struct claim claim_of(const struct keyed_move *keyed, const struct ha_question *question)
{
    const struct ha_move *move = &keyed->move;
    uint64_t offset[HA_SIDES], size[HA_SIDES];
    for (int side = 0; side < HA_SIDES; side++) {
        offset[side] = move->address[side] - move->section_start[side];
        size[side] = move->section_end[side] - move->section_start[side];
    }
    return (struct claim){keyed->area,
                          {move->address[HA_BASE], move->address[HA_NEW]},
                          (int64_t)(offset[HA_NEW] - offset[HA_BASE]),
                          size[HA_BASE] ? (int64_t)(size[HA_NEW] - size[HA_BASE]) : UNKNOWN,
                          (int64_t)(question->users[HA_NEW].symbol->address -
                                    question->users[HA_BASE].symbol->address),
                          .is_object = move->is_object};
}

static ha_error *make_claims(const struct ha_inquiry *inquiry, struct keyed_move *moves,
                             claim_list *claims)
{
    for (size_t i = 0; i < inquiry->moves.count; i++) {
        const struct ha_move *move = &inquiry->moves.items[i];
        const struct ha_data_user *users = inquiry->findings.items[move->finding].question.users;
        uint64_t area =
            ha_hash_mix((uintptr_t)users[HA_BASE].image, (uintptr_t)users[HA_NEW].image);
        moves[i] = (struct keyed_move){
            ha_hash_mix(area, move->section_start[HA_BASE] * 2 + move->is_object), *move};
    }
    ha_sort(moves, inquiry->moves.count, sizeof *moves, compare_moves);
    for (uint32_t i = 0; i < inquiry->moves.count; i++) {
        const struct ha_finding *finding = &inquiry->findings.items[moves[i].move.finding];
        if (!i || moves[i].area != moves[i - 1].area ||
            memcmp(moves[i].move.address, moves[i - 1].move.address, sizeof moves->move.address) !=
                0) {
            NEED(ha_vec_push(claims, claim_of(&moves[i], &finding->question)));
            ha_vec_last(claims).first = i;
        }
        ha_vec_last(claims).count++;
        ha_vec_last(claims).witnesses += finding->witnesses;
        ha_vec_last(claims).is_read |= finding->question.uses[HA_BASE].size > 0;
    }
    return NULL;
}

/* The nearest claims on either hand that nothing contests, or the section's ends. */
struct neighbours {
    struct claim before, after;
};

static bool is_firm(const struct claim *claim)
{
    return claim->witnesses && !claim->is_contested && !claim->answer;
}

/* With `past_run`, those that moved as it did are passed over. */
static struct neighbours neighbours_of(const claim_list *claims, const struct claim *claim,
                                       bool past_run)
{
    enum { REACH = 256 };
    struct neighbours found = {{.code_shift = UNKNOWN},
                               {.shift = claim->growth, .code_shift = UNKNOWN}};
    found.after.address[HA_NEW] = UINT64_MAX;
    for (int way = -1; way <= 1; way += 2) {
        for (ptrdiff_t at = claim - claims->items + way, steps = 0;
             (size_t)at < claims->count && claims->items[at].area == claim->area && steps < REACH;
             at += way, steps++) {
            const struct claim *other = &claims->items[at];
            if (!is_firm(other) || (past_run && other->shift == claim->shift && steps + 1 < REACH))
                continue;
            *(way < 0 ? &found.before : &found.after) = *other;
            break;
        }
    }
    return found;
}

/* Witnesses count, and then having moved as a neighbour did. */
static uint64_t strength(const claim_list *claims, const struct claim *claim)
{
    struct neighbours near = neighbours_of(claims, claim, false);
    return 2 * (uint64_t)claim->witnesses +
           (claim->shift == near.before.shift || claim->shift == near.after.shift);
}

/* Of the claims on one address. */
struct contest {
    uint32_t count, best, second_best;
};

static ha_error *hold_contests(claim_list *claims, int side, bool decides)
{
    HA_AUTO_FREE struct ha_map index = {0};
    HA_AUTO_FREE struct contest *contests = calloc(claims->count + 1, sizeof *contests);
    NEED(contests);
    ha_vec_each (claim, claims) {
        uint32_t *place = ha_map_place(&index, claim->area, claim->address[side]);
        NEED(place);
        struct contest *contest =
            &contests[ *place = HA_MIN(*place, (uint32_t)(claim - claims->items))];
        uint32_t own =
            claim->is_contested && claim->witnesses ? (uint32_t)strength(claims, claim) : 0;
        contest->count += claim->witnesses > 0;
        contest->second_best = HA_MAX(contest->second_best, HA_MIN(own, contest->best));
        contest->best = HA_MAX(contest->best, own);
    }
    ha_vec_each (claim, claims) {
        const struct contest *contest =
            &contests[ha_map_get(&index, claim->area, claim->address[side])];
        if (contest->count <= (claim->witnesses > 0))
            continue;
        claim->is_contested = true;
        uint32_t own = decides && claim->witnesses ? (uint32_t)strength(claims, claim) : 0;
        if (decides && (own < contest->best || own <= contest->second_best)) {
            bool is_refuted = claim->is_read && (own < contest->best || !own);
            claim->answer =
                HA_MAX(claim->answer, is_refuted ? HA_ANSWER_DIFFERS : HA_ANSWER_UNVERIFIED);
        }
    }
    return NULL;
}

static bool has_company(const claim_list *claims, const struct claim *claim)
{
    struct neighbours near = neighbours_of(claims, claim, false);
    return claim->witnesses > 1 || claim->shift == near.before.shift ||
           claim->shift == near.after.shift;
}

/* A place that moved while all around it stayed may be another field, or another variable. */
static bool is_explained(const claim_list *claims, const struct claim *claim)
{
    struct neighbours near = neighbours_of(claims, claim, true);
    const struct claim *before = &near.before, *after = &near.after;
    if (claim->is_object || claim->shift == before->shift || claim->shift == after->shift)
        return true;
    if (claim->growth == UNKNOWN)
        return has_company(claims, claim);
    if ((before->code_shift != UNKNOWN && before->code_shift != claim->code_shift) ||
        (after->code_shift != UNKNOWN && after->code_shift != claim->code_shift))
        return true;
    bool is_in_order = before->address[HA_NEW] < claim->address[HA_NEW] &&
                       claim->address[HA_NEW] < after->address[HA_NEW];
    return is_in_order && before->shift != after->shift;
}

ha_error *ha_judge_moves(struct ha_inquiry *inquiry)
{
    HA_AUTO_FREE struct keyed_move *moves = calloc(inquiry->moves.count + 1, sizeof *moves);
    HA_AUTO_FREE claim_list claims = {0};
    NEED(moves);
    TRY(make_claims(inquiry, moves, &claims));
    for (int step = 0; step < 2 * HA_SIDES; step++)
        TRY(hold_contests(&claims, step % HA_SIDES, step >= HA_SIDES));
    ha_vec_each (claim, &claims) {
        enum ha_answer answer = claim->answer;
        if (!answer && claim->witnesses && !is_explained(&claims, claim))
            answer = HA_ANSWER_UNVERIFIED;
        for (uint32_t i = claim->first; i < claim->first + claim->count; i++)
            ha_worsen(&inquiry->findings.items[moves[i].move.finding], answer);
    }
    return NULL;
}
