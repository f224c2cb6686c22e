/* Numbers as people read them, in ASCII. */
#pragma once

#include "base/buffer.h"
#include "model/subject.h"

/* "10,012" */
void ha_put_count(struct ha_buffer *out, uint64_t count);
/* "1 byte", "1,200 bytes"; `noun` is singular and takes an s. */
void ha_put_counted(struct ha_buffer *out, uint64_t count, const char *noun);
/* Three figures and a unit: "1.22 s", "360 ms", "200 us". */
void ha_put_seconds(struct ha_buffer *out, double seconds);
/* Three figures and a prefix: "512", "12.3 k", "4.10 G". */
void ha_put_quantity(struct ha_buffer *out, double value);
/* A cost in its event's own measure: time, events or samples. Nothing for percentages. */
void ha_put_cost(struct ha_buffer *out, const struct ha_event *event, struct ha_cost cost);
/* Without the sign: one decimal, or the two that listings state. Nothing for NAN. */
void ha_put_percent(struct ha_buffer *out, const struct ha_event *event, double percent);
/* The heading of a column of ha_put_cost(): "Time", "Events" or "Samples". */
const char *ha_cost_heading(const struct ha_event *event);
