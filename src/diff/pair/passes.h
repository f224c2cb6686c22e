/* One go at the units that are still alone: those of both sides that share a key are paired. */
#pragma once

#include "diff/pair/likeness.h"

/* 0 keeps a unit out. */
typedef uint64_t ha_unit_key(const struct ha_unit *unit);

struct ha_pass {
    ha_unit_key *key, *second_key; /* both must agree; the second may be NULL */
    /* What to do where several share a key. */
    enum {
        HA_ONLY_ONES,   /* none pair */
        HA_IN_ORDER,    /* the first with the first, and so on */
        HA_BY_GUESS,    /* the same, and they are marked as guessed */
        HA_BY_LIKENESS, /* the most alike */
    } choice;
};

/*
 * Both take a list for each side, and leave in it those without a partner. A pass adds to `unsure`,
 * if that is given, the units of groups that it cannot settle.
 */
HA_CHECKED ha_error *ha_run_pass(ha_unit_list *lists, struct ha_pass pass, ha_unit_list *unsure);
void ha_drop_paired(ha_unit_list *lists);
