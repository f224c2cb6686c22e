/* Turns the bins of a gmon.out histogram into hits on instructions. */
#pragma once

#include "input/gmon/file.h"
#include "model/subject.h"

struct ha_gmon_target {
    ha_subject *subject;
    const struct ha_image *image;
    uint64_t bias; /* the file's addresses less the image's */
    uint16_t event, run;
};

/* What `count` ticks of the file's histograms cost. */
struct ha_cost ha_gmon_cost(const struct ha_gmon *gmon, uint64_t count);
HA_CHECKED ha_error *ha_gmon_add_bins(const struct ha_gmon *gmon,
                                      const struct ha_gmon_target *target);
/* The function that gprof would charge for `address`, which owns the padding after it; or NULL. */
const struct ha_symbol *ha_gmon_function_at(const struct ha_image *image, uint64_t address);
