/* Notices as the records of perf's pipe format. `stacks` must be the same throughout a stream. */
#pragma once

#include "base/buffer.h"
#include "sampler/notice.h"

#include <linux/perf_event.h>

void ha_encode_header(struct ha_buffer *out);
void ha_encode_event(struct ha_buffer *out, uint16_t event, struct perf_event_attr attr,
                     const char *name, bool stacks);
void ha_encode_notice(struct ha_buffer *out, const struct ha_notice *notice, bool stacks);

/* The fields of an encoded sample, which are also those that the kernel is asked for. */
static inline uint64_t ha_sample_type(bool stacks)
{
    return PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
           PERF_SAMPLE_PERIOD | (stacks ? PERF_SAMPLE_CALLCHAIN : 0);
}
