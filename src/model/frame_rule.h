/* How to get from a function's frame to its caller's. */
#pragma once

#include "base/util.h"

/* The frame ends, and the caller's begins, at a register plus `offset`. Places are from there. */
struct ha_frame_rule {
    enum { HA_RULE_UNKNOWN, HA_RULE_FROM_STACK, HA_RULE_FROM_FRAME, HA_RULE_OUTERMOST } kind;
    int32_t offset;
    int32_t saved_frame;  /* of the caller's frame pointer; 0 if it is unchanged */
    int32_t saved_return; /* 0 if the return address is still in the link register */
    int32_t saved_stack;  /* of the caller's stack pointer; 0 if that is where its frame begins */
};
