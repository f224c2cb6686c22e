/* What follows the fixed part of a sample: its call chain, branches, registers and stack. */
#pragma once

#include "image/frames.h"
#include "input/perf/file.h"

struct ha_sample_tail {
    struct ha_cursor chain, branches, registers, stack;
    bool is_32_bit; /* its process */
};

struct ha_sample_tail ha_read_sample_tail(const struct ha_perf_event *event, struct ha_cursor rest);

struct ha_branch {
    uint64_t from, to;
    uint16_t cycles; /* since the branch before; 0 if unknown */
    bool was_mispredicted, was_predicted;
};

/* They come from the latest to the earliest. */
bool ha_next_branch(struct ha_cursor *branches, struct ha_branch *branch);
/* False unless the sample has the two that unwinding starts with. */
bool ha_read_registers(const struct ha_perf_event *event, const struct ha_frame_layout *layout,
                       struct ha_cursor values, struct ha_registers *registers);
