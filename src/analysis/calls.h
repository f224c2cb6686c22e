/* Who calls a function and whom it calls, as stacks or call counts show it. */
#pragma once

#include "model/subject.h"

/* All calls between one function and another. */
struct ha_call {
    const struct ha_function *function; /* the other one */
    uint64_t count;                     /* 0 if unknown */
    struct ha_cost *cost; /* per event: spent in the callee and below; NULL without stacks */
};

typedef HA_VEC(struct ha_call) ha_call_list;

/* The most costly first, by the subject's first event, and then the most frequent. */
HA_CHECKED ha_error *ha_list_calls(const ha_subject *subject, const struct ha_function *function,
                                   bool callers, struct ha_arena *arena, ha_call_list *calls);
