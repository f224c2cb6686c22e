/* The layout of perf's records, and what the files of the perf.data reader share. */
#pragma once

#include "input/perf/file.h"

#include <linux/perf_event.h>

/* Records that perf writes itself; the kernel's are in its header. */
enum {
    HA_PERF_ATTR = 64,
    HA_PERF_EVENT_TYPE = 65,
    HA_PERF_TRACING_DATA = 66,
    HA_PERF_BUILD_ID = 67,
    HA_PERF_AUXTRACE = 71,
    HA_PERF_EVENT_UPDATE = 78,
    HA_PERF_FEATURE = 80,
    HA_PERF_COMPRESSED = 81,
    HA_PERF_COMPRESSED2 = 83,
};

enum { HA_PERF_RECORD_HEADER_BYTES = 8, HA_PERF_READ_AHEAD_BYTES = 2048 };

/* The second is missing from older kernel headers. */
enum {
    HA_PERF_FORMAT_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    HA_PERF_FORMAT_LOST = 1 << 4,
};

struct ha_perf_record {
    uint32_t type;
    uint16_t misc;
    struct ha_cursor body;
};

struct ha_perf_sample {
    uint32_t event, pid, tid; /* the last two are HA_NONE if samples do not have them */
    uint64_t address, time, period;
    struct ha_cursor rest; /* what follows the period */
};

/* Steps over a line that perf printed into its own pipe, if one comes next. */
bool ha_perf_skip_message(struct ha_cursor *records);

/* False, leaving `records` as it was, unless a whole record comes next. */
static inline bool ha_perf_next_record(struct ha_cursor *records, struct ha_perf_record *record)
{
    struct ha_cursor rest = *records;
    if (rest.left > HA_PERF_READ_AHEAD_BYTES)
        __builtin_prefetch(rest.next + HA_PERF_READ_AHEAD_BYTES);
    record->type = ha_read_u32(&rest);
    record->misc = ha_read_u16(&rest);
    record->body = ha_read_part(&rest, (uint64_t)ha_read_u16(&rest) - HA_PERF_RECORD_HEADER_BYTES);
    if (record->type >= HA_PERF_TRACING_DATA) {
        struct ha_cursor body = record->body, line = *records;
        if (record->type == HA_PERF_TRACING_DATA)
            ha_skip(&rest, ((uint64_t)ha_read_u32(&body) + 7) / 8 * 8);
        else if (record->type == HA_PERF_AUXTRACE)
            ha_skip(&rest, ha_read_u64(&body));
        else if (ha_perf_skip_message(&line))
            rest = line;
    }
    if (!rest.failed)
        *records = rest;
    return !rest.failed;
}

/* The bytes that those of the 64-bit `fields` take that are among `present`. */
static inline uint64_t ha_perf_field_bytes(uint64_t present, uint64_t fields)
{
    uint64_t bytes = 0;
    for (uint64_t left = present & fields; left; left &= left - 1)
        bytes += 8;
    return bytes;
}

/* The event that `id` belongs to, or HA_NONE. perf's own records have the id 0. */
static inline uint32_t ha_perf_event_of_id(const struct ha_perf_data *profile, uint64_t id)
{
    if (profile->events.count == 0)
        return HA_NONE;
    return profile->events.count == 1 || !id ? 0 : ha_map_get(&profile->event_of_id, id, 0);
}

/* A field of `size` bytes at a place of a sample's layout. */
static inline uint64_t ha_perf_field(struct ha_cursor head, uint8_t at, size_t size,
                                     uint64_t absent)
{
    if (at + size > head.left)
        return absent;
    ha_skip(&head, at);
    return ha_read_uint(&head, size);
}

/* False for a sample that is too short or belongs to no event. */
__attribute__((always_inline)) static inline bool
ha_perf_read_sample(const struct ha_perf_data *profile, struct ha_cursor body,
                    struct ha_perf_sample *sample)
{
    uint64_t id = 0;
    if (profile->events.count > 1 && profile->events.items[0].layout.id != HA_PERF_ABSENT)
        id = ha_perf_field(body, profile->events.items[0].layout.id, 8, UINT64_MAX);
    if ((sample->event = ha_perf_event_of_id(profile, id)) == HA_NONE)
        return false;
    const struct ha_perf_event *event = &profile->events.items[sample->event];
    struct ha_cursor head = ha_read_part(&body, event->layout.size);
    sample->address = ha_perf_field(head, event->layout.address, 8, 0);
    sample->pid = (uint32_t)ha_perf_field(head, event->layout.pid, 4, HA_NONE);
    sample->tid = (uint32_t)ha_perf_field(head, event->layout.tid, 4, HA_NONE);
    sample->time = ha_perf_field(head, event->layout.time, 8, 0);
    sample->period = ha_perf_field(head, event->layout.period, 8, event->usual_period);
    sample->rest = body;
    return !body.failed;
}

/* Gives the chunk's pages back, so that memory does not grow with the file. */
void ha_perf_chunk_release(const struct ha_perf_chunk *chunk);

/* events.c */

/* Adds the event of one perf_event_attr; `ids` are those that its records carry. */
HA_CHECKED ha_error *ha_perf_add_event(struct ha_perf_data *profile, struct ha_cursor attribute,
                                       struct ha_cursor ids);
/* Does nothing for an index that is no event's. */
HA_CHECKED ha_error *ha_perf_name_event(struct ha_perf_data *profile, uint32_t event, ha_str name);
/* Names the events that the profile did not, makes all names differ, and adds up throttling. */
HA_CHECKED ha_error *ha_perf_finish_events(struct ha_perf_data *profile);

/* features.c: sections after a file's records, which are records themselves in a pipe. */

HA_CHECKED ha_error *ha_perf_read_feature(struct ha_perf_data *profile, uint64_t feature,
                                          struct ha_cursor section);
HA_CHECKED ha_error *ha_perf_read_build_id(struct ha_perf_data *profile,
                                           const struct ha_perf_record *record);
/* In hex, from a field of 20 bytes of which `size` are used; NULL if they are all zero. */
HA_CHECKED ha_error *ha_perf_build_id_text(struct ha_perf_data *profile, const uint8_t *field,
                                           size_t size, const char **text);

/* records.c: any record that is not a sample and is not compressed. */

HA_CHECKED ha_error *ha_perf_read_record(struct ha_perf_data *profile,
                                         const struct ha_perf_record *record, uint64_t position);

/* scan.c: the first pass over the records. */

struct ha_perf_scan {
    struct ha_perf_data *profile;
    const ha_options *options;
    uint64_t position, expected; /* bytes of records so far, and in all */
    uint64_t unreadable_samples;
    bool cut_off, damaged;
};

/* Reads `records`, which lie in `blob`, and then what the compressed ones among them hold. */
HA_CHECKED ha_error *ha_perf_scan(struct ha_perf_scan *scan, const struct ha_blob *blob,
                                  struct ha_cursor records);
