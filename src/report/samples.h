/* A subject's costs as one list, whether or not it has stacks, for formats that are such lists. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

struct ha_sampled {
    /* Its parent is one of the subject's frames; its function is HA_NONE if nothing is known. */
    struct ha_frame frame;
    uint32_t event;
    struct ha_cost cost;
};

typedef HA_VEC(struct ha_sampled) ha_sampled_list;

#define HA_UNKNOWN_FUNCTION "[unknown]"

/* The costs add up to each event's total. `patterns`, if any, keep stacks that hold a match. */
HA_CHECKED ha_error *ha_list_sampled(const ha_subject *subject, const ha_text_list *patterns,
                                     ha_sampled_list *list);
/* Fails unless `event`, which may be HA_NONE, has counts to write in `format`. */
HA_CHECKED ha_error *ha_need_counts(const ha_subject *subject, uint32_t event, const char *format);
