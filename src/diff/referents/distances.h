/*
 * Numbers that may be distances in a linked file. Assembly finds its data in ways of its own, so
 * that nothing marks such a number, and it changes with the layout.
 */
#pragma once

#include "diff/classify/judge.h"

/*
 * Whether two numbers, each added to its side's base, lead to the same place between the same
 * symbols. Small ones are never taken for distances.
 */
bool ha_lead_to_one_place(const struct ha_data_user users[HA_SIDES], const uint64_t bases[HA_SIDES],
                          const int64_t numbers[HA_SIDES]);

/* If such numbers are all that differs in the functions, makes their rows unverified. */
void ha_doubt_distances(struct ha_judgement *judgement);
