/*
 * Records two commands in pairs of runs. Each run is saved as a capture before the next begins, so
 * a command may rebuild or replace the binaries of earlier runs.
 */
#pragma once

#include "model/options.h"
#include "model/subject.h"

HA_CHECKED ha_error *ha_record_sides(const ha_options *options, const char *base_command,
                                     const char *new_command, ha_subject **base,
                                     ha_subject **changed);
