/*
 * Numbers that may be distances to data. Assembly finds its data in ways of its own, and a
 * listing does not tell what lies beside a section anchor. So nothing marks such a number, and it
 * changes with the layout.
 */
#pragma once

#include "diff/classify/judge.h"

/* Whether both addresses are equally far into nameless functions of one size. */
bool ha_lie_in_like_functions(const struct ha_data_user users[HA_SIDES],
                              const uint64_t addresses[HA_SIDES]);
/*
 * Whether two numbers lead to the same place between the same symbols, counted from where they are
 * or from the GOT. Small ones are never taken for distances.
 */
bool ha_may_be_distances(const struct ha_data_user users[HA_SIDES], const uint64_t places[HA_SIDES],
                         const int64_t numbers[HA_SIDES]);

/*
 * If such numbers are all that differs in the functions, makes their rows unverified. So it does
 * with what the functions of a guessed pair refer to.
 */
HA_CHECKED ha_error *ha_doubt_distances(struct ha_judgement *judgement);
