/* Saving a subject with all that showing it will ask of its binaries. */
#pragma once

#include "analysis/constants/finder.h"
#include "base/output.h"
#include "model/options.h"
#include "model/subject.h"

HA_CHECKED ha_error *ha_write_capture(const ha_options *options, const ha_subject *subject,
                                      struct ha_data_finder *finder, const struct ha_sink *sink);
/*
 * For its owner alone. On failure, an earlier file at `path` stays as it was; on success it
 * becomes PATH.old if that is asked for.
 */
HA_CHECKED ha_error *ha_save_capture(const ha_options *options, const ha_subject *subject,
                                     const char *path, bool keeps_old);
