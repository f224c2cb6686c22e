/* Makes from /proc the notices that the kernel gives only for what happens while it samples. */
#pragma once

#include "base/map.h"
#include "sampler/process.h"
#include "sampler/stream.h"

/* One program that a process runs. */
struct ha_survey {
    struct ha_process process;
    struct ha_map told; /* by start address: a hash of the mapping that was last told there */
    uint64_t time;      /* of the last look */
    uint64_t patience;  /* how long after it an unknown caller is no reason for another */
};

void ha_survey_init(struct ha_survey *survey, uint32_t pid);
void ha_survey_deinit(struct ha_survey *survey);

/* Tells of the executable mappings that are new since the last call, as made at `time`. */
HA_CHECKED ha_error *ha_survey_mappings(struct ha_survey *survey, uint64_t time,
                                        struct ha_stream *stream);
/* Tells that the process runs its present program from `time` on. */
void ha_survey_program(uint32_t pid, uint64_t time, struct ha_stream *stream);

/* Tells the thread's name, unless its hash is `*told`, which it then sets. */
void ha_survey_name(uint32_t pid, uint32_t tid, uint64_t *told, struct ha_stream *stream);
