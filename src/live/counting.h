/* The run under Valgrind that gives exact counts. */
#pragma once

#include "live/record.h"

/*
 * Runs the job's command again, and adds the counts to `subject`, which has the timed run and is
 * not yet finished. Whatever goes wrong becomes a warning, and leaves it without counts.
 */
HA_CHECKED ha_error *ha_count_run(const ha_options *options, const struct ha_record_job *job,
                                  ha_subject *subject);
