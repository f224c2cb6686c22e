/* Puts the counts of a run under callgrind beside the samples of a timed one. */
#pragma once

#include "model/subject.h"

struct ha_count_join {
    ha_subject *subject; /* of one run, and not yet finished */
    uint64_t instructions;

    HA_VEC(struct ha_joined_place) places;
    struct ha_map place_of_address;
    struct ha_buffer object; /* the last one asked about */
    uint32_t image;          /* that it is, or HA_NONE */
};

void ha_count_join_deinit(struct ha_count_join *join);
/* Adds the text of one of callgrind's files. */
HA_CHECKED ha_error *ha_join_counts(struct ha_count_join *join, ha_str text);
/*
 * Gives the functions their counts. `uncovered` gets the share of the samples in binaries that lie
 * in code which the counted run did not reach; such functions get none.
 */
HA_CHECKED ha_error *ha_finish_joining(struct ha_count_join *join, double *uncovered,
                                       const struct ha_function **hottest_uncovered);
