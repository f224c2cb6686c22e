/*
 * Whether a profile is of a benchmark harness. Such a program takes about as long whatever its
 * speed, so without its scores nothing can be said about time. Each gives a name, or NULL.
 */
#pragma once

#include "model/subject.h"

/* `command` may be NULL. */
const char *ha_harness_of_command(const char *command);
/* By its runs, its sampled functions and its binaries. */
const char *ha_harness_of(const ha_subject *subject);
