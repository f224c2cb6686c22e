/* What a recording tells, while it goes on, to code that needs the processes alive. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Executable memory: mapped just now, or found when attaching. */
struct ha_observed_mapping {
    uint32_t pid;
    uint64_t time;
    uint64_t start, size, file_offset;
    const char *path; /* as the process sees it; "//anon" for no file. Valid during the call */
};

/* A sample in user code. */
struct ha_observed_sample {
    uint32_t pid;
    uint64_t time;
    uint64_t address;
    const uint64_t *callers; /* return addresses, innermost first. Valid during the call */
    uint32_t caller_count;
};

/*
 * Calls come on the thread that called the library, in batches that are in order of time and end
 * with a tick. Sampling goes on meanwhile, so a slow call loses nothing, but the process may be
 * gone by then. Any function may be NULL; an error becomes a warning, and the rest of its batch is
 * not told. Process ids are those of the recorder's namespace, and times are CLOCK_MONOTONIC
 * nanoseconds.
 */
struct ha_observer {
    void *self;
    ha_error *(*mapping)(void *self, const struct ha_observed_mapping *mapping);
    /* A new process, which starts with its parent's mappings. */
    ha_error *(*fork)(void *self, uint32_t pid, uint32_t parent);
    /* The process runs a new program from now on. Also told of a process that is attached to. */
    ha_error *(*exec)(void *self, uint32_t pid, uint64_t time);
    /* The last thread of the process has ended. */
    ha_error *(*exit)(void *self, uint32_t pid, uint64_t time);
    ha_error *(*sample)(void *self, const struct ha_observed_sample *sample);
    /* About every 10 ms, and once more before a command is ended by the duration or a signal. */
    ha_error *(*tick)(void *self, uint64_t time);
};
