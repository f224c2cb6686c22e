/* From a harness's figures to the time per operation that samples stand for. */
#pragma once

#include "model/subject.h"

/* Sets one figure for each run: the mean of the benchmark's scores there, or NAN. */
void ha_scores_by_run(const ha_subject *subject, uint32_t benchmark, double *seconds);
/* Over all runs; NAN if it has no score. */
double ha_mean_score(const ha_subject *subject, uint32_t benchmark);

/*
 * Sets one weight for each phase: the seconds per operation that a unit of the event's period
 * stands for there, or 0 outside the measured ones. The samples of a benchmark's measured phases
 * divide its score, but for the part of those phases in which no thread ran. For an event that does
 * not measure time, the weights give events per operation.
 */
HA_CHECKED ha_error *ha_weigh_phases(const ha_subject *subject, uint32_t event, double *weights);
