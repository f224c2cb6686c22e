/* Samples a command or a running process, from start to end. */
#pragma once

#include "base/blob.h"
#include "base/warnings.h"
#include "model/options.h"
#include "sampler/observer.h"

struct ha_recording_request {
    const ha_options *options;
    const char *const *argv; /* NULL to attach to `pid` */
    const char *const *environment;
    bool quiet; /* the command gets /dev/null as its standard input and output */
    uint32_t pid;
    const struct ha_observer *observers;
    size_t observer_count;
    struct ha_warnings *warnings;
};

struct ha_recording {
    struct ha_blob data; /* perf.data, in the pipe format */
    const char *sampler;
    uint64_t duration; /* of the sampling, in nanoseconds */
    int status;        /* as hotasm_record() gives it */
    bool interrupted;  /* by the options' stop_fd */
};

/* The caller releases the recording's data, which is empty after a failure. */
HA_CHECKED ha_error *ha_record(const struct ha_recording_request *request,
                               struct ha_recording *recording);
