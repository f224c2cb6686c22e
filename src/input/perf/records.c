/* The records beside the samples: mappings, new processes, losses, and a pipe's headers. */
#include "input/perf/format.h"

enum { LOST_BY_FILTER = 1 << 15, UPDATE_OF_NAME = 2 };
enum { RECORD_CALLCHAIN_DEFERRED = 22 }; /* missing from older kernel headers */

/* What the end of one of the kernel's records tells. */
struct stamp {
    uint32_t event;
    struct ha_moment moment;
};

/* The 64-bit field that starts `distance` bytes before the end. */
static uint64_t field_from_end(struct ha_cursor body, uint64_t distance)
{
    ha_skip(&body, body.left - distance);
    return ha_read_u64(&body);
}

static struct stamp read_stamp(const struct ha_perf_data *profile, struct ha_cursor body,
                               uint64_t position)
{
    const uint64_t from_id =
        PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    struct stamp stamp = {0, {0, position}};
    if (!profile->events.count || !profile->events.items[0].stamps_all)
        return stamp;
    uint64_t fields = profile->events.items[0].sample_type;
    if (fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) {
        uint64_t at = fields & PERF_SAMPLE_IDENTIFIER ? 8 : ha_perf_field_bytes(fields, from_id);
        uint32_t event = ha_perf_event_of_id(profile, field_from_end(body, at));
        stamp.event = event == HA_NONE ? 0 : event;
        fields = profile->events.items[stamp.event].sample_type;
    }
    if (fields & PERF_SAMPLE_TIME) {
        uint64_t time = field_from_end(body, 8 + ha_perf_field_bytes(fields, from_id));
        stamp.moment.time = time == UINT64_MAX ? 0 : time;
    }
    return stamp;
}

/* The fields that PERF_RECORD_MMAP2 has before the path. */
static ha_error *read_file_identity(struct ha_perf_data *profile, uint16_t misc,
                                    struct ha_cursor *body, const char **build_id)
{
    const uint8_t *identity = ha_read_bytes(body, 24);
    ha_skip(body, 8);
    if (!identity || !(misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
        return NULL;
    return ha_perf_build_id_text(profile, identity + 4, identity[0], build_id);
}

static ha_error *read_mapping(struct ha_perf_data *profile, const struct ha_perf_record *record,
                              struct ha_moment moment)
{
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode > PERF_RECORD_MISC_USER ||
        (mode != PERF_RECORD_MISC_KERNEL && record->misc & PERF_RECORD_MISC_MMAP_DATA))
        return NULL;
    struct ha_cursor body = record->body;
    struct ha_recorded_mapping mapping = {.pid = ha_read_u32(&body), .moment = moment};
    ha_skip(&body, 4);
    mapping.start = ha_read_u64(&body);
    if (__builtin_add_overflow(mapping.start, ha_read_u64(&body), &mapping.end))
        mapping.end = UINT64_MAX;
    mapping.file_offset = ha_read_u64(&body);
    const char *build_id = NULL;
    if (record->type == PERF_RECORD_MMAP2)
        TRY(read_file_identity(profile, record->misc, &body, &build_id));
    ha_str path = ha_read_field(&body, body.left);
    if (body.failed)
        return NULL;
    if (mode == PERF_RECORD_MISC_KERNEL)
        return ha_processes_map_kernel(&profile->processes, mapping, path, build_id);
    return ha_processes_map(&profile->processes, mapping, path, build_id);
}

/* A fork that perf made up for a process that was already running brings no mappings with it. */
static ha_error *read_start(struct ha_perf_data *profile, const struct ha_perf_record *record,
                            struct ha_moment moment)
{
    struct ha_cursor body = record->body;
    uint32_t pid = ha_read_u32(&body), parent = ha_read_u32(&body);
    if (body.failed)
        return NULL;
    if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        return ha_processes_start(&profile->processes, pid, HA_NONE, moment);
    if (record->type == PERF_RECORD_FORK && pid != parent &&
        !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
        return ha_processes_start(&profile->processes, pid, parent, moment);
    return NULL;
}

static ha_error *read_thread(struct ha_perf_data *profile, const struct ha_perf_record *record,
                             struct ha_moment moment)
{
    struct ha_cursor body = record->body;
    struct ha_thread_life life = {
        .pid = ha_read_u32(&body), .parent_tid = HA_NONE, .moment = moment};
    if (record->type == PERF_RECORD_FORK) {
        ha_skip(&body, 4);
        life.tid = ha_read_u32(&body);
        life.parent_tid = ha_read_u32(&body);
    } else {
        life.tid = ha_read_u32(&body);
        life.only_renames = !(record->misc & PERF_RECORD_MISC_COMM_EXEC);
        NEED(life.name = ha_arena_str(&profile->arena, ha_read_field(&body, body.left)));
    }
    NEED(body.failed || ha_vec_push(&profile->threads.lives, life));
    return NULL;
}

static ha_error *read_throttle(struct ha_perf_data *profile, const struct ha_perf_record *record)
{
    struct ha_cursor body = record->body;
    struct ha_perf_throttle throttle = {.time = ha_read_u64(&body),
                                        .stops = record->type == PERF_RECORD_THROTTLE};
    throttle.event = ha_perf_event_of_id(profile, ha_read_u64(&body));
    throttle.counter = ha_read_u64(&body);
    NEED(body.failed || throttle.event == HA_NONE || ha_vec_push(&profile->throttles, throttle));
    return NULL;
}

static ha_error *read_deferred_chain(struct ha_perf_data *profile, struct ha_cursor body)
{
    uint64_t cookie = ha_read_u64(&body), depth = ha_read_u64(&body);
    if (body.failed || depth > body.left / 8)
        return NULL;
    uint32_t *index = ha_map_place(&profile->chain_of_cookie, cookie, 0);
    NEED(index && ha_vec_push(&profile->deferred_chains, ha_read_part(&body, depth * 8)));
    *index = (uint32_t)profile->deferred_chains.count - 1;
    return NULL;
}

static void count_loss(struct ha_perf_data *profile, const struct ha_perf_record *record,
                       struct stamp stamp)
{
    struct ha_cursor body = record->body;
    if (!profile->events.count || record->misc & LOST_BY_FILTER)
        return;
    struct ha_perf_event *events = profile->events.items;
    if (record->type == PERF_RECORD_LOST) {
        uint32_t event = ha_perf_event_of_id(profile, ha_read_u64(&body));
        events[event == HA_NONE ? 0 : event].overflowed += ha_read_u64(&body);
    } else if (stamp.moment.time) {
        events[stamp.event].dropped += ha_read_u64(&body);
    } else {
        events[stamp.event].overflowed_by_end += ha_read_u64(&body);
    }
}

static ha_error *read_attribute(struct ha_perf_data *profile, struct ha_cursor body)
{
    struct ha_cursor field = ha_cursor_at(body, 4, 4);
    uint32_t size = ha_read_u32(&field);
    struct ha_cursor attribute = ha_read_part(&body, size ? size : PERF_ATTR_SIZE_VER0);
    return ha_perf_add_event(profile, attribute, body);
}

/* How old versions of perf name events in a pipe. */
static ha_error *read_event_type(struct ha_perf_data *profile, struct ha_cursor body)
{
    uint64_t config = ha_read_u64(&body);
    for (uint32_t i = 0; i < profile->events.count; i++) {
        if (profile->events.items[i].config == config && !profile->events.items[i].name)
            return ha_perf_name_event(profile, i, ha_read_field(&body, body.left));
    }
    return NULL;
}

static ha_error *read_event_update(struct ha_perf_data *profile, struct ha_cursor body)
{
    if (ha_read_u64(&body) != UPDATE_OF_NAME)
        return NULL;
    uint32_t event = ha_perf_event_of_id(profile, ha_read_u64(&body));
    return ha_perf_name_event(profile, event, ha_read_field(&body, body.left));
}

static ha_error *read_feature(struct ha_perf_data *profile, struct ha_cursor body)
{
    uint64_t feature = ha_read_u64(&body);
    return ha_perf_read_feature(profile, feature, body);
}

ha_error *ha_perf_read_record(struct ha_perf_data *profile, const struct ha_perf_record *record,
                              uint64_t position)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return read_mapping(profile, record, read_stamp(profile, record->body, position).moment);
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK: {
        struct ha_moment moment = read_stamp(profile, record->body, position).moment;
        TRY(read_thread(profile, record, moment));
        return read_start(profile, record, moment);
    }
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        return read_throttle(profile, record);
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        count_loss(profile, record, read_stamp(profile, record->body, position));
        return NULL;
    case RECORD_CALLCHAIN_DEFERRED:
        return read_deferred_chain(profile, record->body);
    case HA_PERF_ATTR:
        return read_attribute(profile, record->body);
    case HA_PERF_EVENT_TYPE:
        return read_event_type(profile, record->body);
    case HA_PERF_BUILD_ID:
        return ha_perf_read_build_id(profile, record);
    case HA_PERF_EVENT_UPDATE:
        return read_event_update(profile, record->body);
    case HA_PERF_FEATURE:
        return read_feature(profile, record->body);
    default:
        return NULL;
    }
}
