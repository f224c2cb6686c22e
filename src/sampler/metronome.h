/*
 * A traced child that stops at a steady rate. A tracer that waits for its threads can be woken by
 * nothing else, short of a signal handler.
 */
#pragma once

#include "base/error.h"
#include "base/util.h"

/* The calling thread becomes its tracer, and must resume it without its signal. */
HA_CHECKED ha_error *ha_metronome_start(uint64_t period, int *pid);
/* From any thread: makes it stop now. */
void ha_metronome_strike(int pid);
void ha_metronome_end(int pid);
