#include "diff/pair/passes.h"

#include <math.h>

/* The units of each side that share a key, linked through `next`. */
struct group {
    uint32_t first[HA_SIDES], count[HA_SIDES];
};

struct groups {
    struct ha_map places;
    HA_VEC(struct group) all;
    uint32_t *next[HA_SIDES];
};

static void groups_deinit(struct groups *groups)
{
    ha_map_deinit(&groups->places);
    ha_vec_free(&groups->all);
    for (int side = 0; side < HA_SIDES; side++)
        free(groups->next[side]);
}

static ha_error *make_groups(const ha_unit_list *lists, struct ha_pass pass, struct groups *groups)
{
    for (int side = 0; side < HA_SIDES; side++) {
        NEED(groups->next[side] = calloc(lists[side].count + 1, sizeof(uint32_t)));
        for (uint32_t i = (uint32_t)lists[side].count; i-- > 0;) {
            const struct ha_unit *unit = lists[side].items[i];
            uint64_t second = pass.second_key ? pass.second_key(unit) : 1;
            uint64_t key = second ? pass.key(unit) : 0;
            second += unit->binary_key;
            if (!key || (side == HA_NEW && ha_map_get(&groups->places, key, second) == HA_NONE))
                continue;
            uint32_t *place = ha_map_place(&groups->places, key, second);
            NEED(place);
            if (*place == HA_NONE) {
                NEED(ha_vec_push(&groups->all, (struct group){.first = {HA_NONE, HA_NONE}}));
                *place = (uint32_t)groups->all.count - 1;
            }
            struct group *group = &groups->all.items[*place];
            groups->next[side][i] = group->first[side];
            group->first[side] = i;
            group->count[side]++;
        }
    }
    return NULL;
}

void ha_drop_paired(ha_unit_list *lists)
{
    for (int side = 0; side < HA_SIDES; side++) {
        size_t count = 0;
        ha_vec_each (unit, &lists[side]) {
            if (!(*unit)->partner)
                lists[side].items[count++] = *unit;
        }
        lists[side].count = count;
    }
}

/* Of a JIT's versions of one function, or of static functions. Among equals, the hottest. */
static void pair_most_alike(const ha_unit_list *lists, const struct groups *groups,
                            const struct group *group)
{
    enum { MOST_TRIED = 1024 };
    for (bool goes_on = (uint64_t)group->count[HA_BASE] * group->count[HA_NEW] <= MOST_TRIED;
         goes_on;) {
        struct ha_unit *best[HA_SIDES] = {NULL};
        double most = 0;
        for (uint32_t i = group->first[HA_BASE]; i != HA_NONE; i = groups->next[HA_BASE][i]) {
            for (uint32_t k = group->first[HA_NEW]; k != HA_NONE; k = groups->next[HA_NEW][k]) {
                struct ha_unit *a = lists[HA_BASE].items[i], *b = lists[HA_NEW].items[k];
                double merit = a->partner || b->partner
                                   ? 0
                                   : ha_likeness(a->fingerprint, b->fingerprint) +
                                         fmax(fmin(a->share, b->share), 0);
                if (merit > most) {
                    most = merit;
                    best[HA_BASE] = a;
                    best[HA_NEW] = b;
                }
            }
        }
        if ((goes_on = best[HA_BASE] && best[HA_NEW]))
            ha_pair_up(best[HA_BASE], best[HA_NEW]);
    }
}

ha_error *ha_run_pass(ha_unit_list *lists, struct ha_pass pass, ha_unit_list *unsure)
{
    HA_SCOPED(groups_deinit) struct groups groups = {0};
    TRY(make_groups(lists, pass, &groups));
    ha_vec_each (group, &groups.all) {
        uint32_t a = group->first[HA_BASE], b = group->first[HA_NEW];
        if (pass.choice == HA_BY_LIKENESS) {
            pair_most_alike(lists, &groups, group);
        } else if (pass.choice != HA_ONLY_ONES ||
                   (group->count[HA_BASE] == 1 && group->count[HA_NEW] == 1)) {
            bool is_guess =
                pass.choice == HA_BY_GUESS && group->count[HA_BASE] + group->count[HA_NEW] > 2;
            for (; a != HA_NONE && b != HA_NONE;
                 a = groups.next[HA_BASE][a], b = groups.next[HA_NEW][b]) {
                ha_pair_up(lists[HA_BASE].items[a], lists[HA_NEW].items[b]);
                lists[HA_BASE].items[a]->is_guessed = is_guess;
            }
            continue;
        }
        for (int side = 0; unsure && a != HA_NONE && b != HA_NONE && side < HA_SIDES; side++) {
            for (uint32_t i = group->first[side]; i != HA_NONE; i = groups.next[side][i])
                NEED(lists[side].items[i]->problem ||
                     ha_vec_push(&unsure[side], lists[side].items[i]));
        }
    }
    ha_drop_paired(lists);
    return NULL;
}
