/* Both sides of a comparison from one input: a unified diff, or two of its jobs or functions. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

HA_CHECKED ha_error *ha_open_sides(const ha_options *options, const char *path, ha_subject **base,
                                   ha_subject **changed);
