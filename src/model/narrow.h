/* A part of a subject: the samples of some threads, or of some benchmarks' measured phases. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

/*
 * Each gives a subject that borrows from `subject`, and has the same runs, events, threads, phases
 * and numbers of benchmarks. With a single benchmark, its times are per operation.
 */

/* By the options' patterns. `part` is NULL if they have none; one that matches nothing fails. */
HA_CHECKED ha_error *ha_narrow(const ha_subject *subject, const ha_options *options,
                               ha_subject **part);
HA_CHECKED ha_error *ha_narrow_to_benchmark(const ha_subject *subject, uint32_t benchmark,
                                            ha_subject **part);
