/* Samples a command or a running process, from start to end. */
#pragma once

#include "base/blob.h"
#include "base/warnings.h"
#include "model/options.h"
#include "model/transcript.h"
#include "sampler/observer.h"
#include "sampler/sampler.h"

struct ha_recording_request {
    const ha_options *options;
    const char *const *argv; /* NULL to attach to `pid` */
    const char *const *environment;
    bool quiet;        /* the command has no standard input, and its standard output is not shown */
    bool reads_output; /* into the transcript */
    uint32_t pid;
    const struct ha_observer *observers;
    size_t observer_count;
    struct ha_warnings *warnings;
};

struct ha_recording {
    struct ha_blob data; /* perf.data, in the pipe format */
    const char *sampler;
    uint64_t begin, duration; /* of the sampling, in nanoseconds */
    bool is_whole;            /* the command ended by itself */
    struct ha_counted counted;
    uint64_t user_time; /* 0 if unknown */
    struct ha_transcript transcript;
    int status;       /* as hotasm_record() gives it */
    bool interrupted; /* by the options' stop_fd */
};

void ha_recording_deinit(struct ha_recording *recording);

/* The recording needs a deinit, also after a failure. */
HA_CHECKED ha_error *ha_record(const struct ha_recording_request *request,
                               struct ha_recording *recording);
