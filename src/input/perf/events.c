/* The events of a perf.data file: their attributes and their names. */
#include "base/limits.h"
#include "input/perf/format.h"

#include <inttypes.h>
#include <time.h>

/* Places among the bit fields of perf_event_attr. */
enum flag {
    INHERIT = 1,
    EXCLUDE_USER = 4,
    EXCLUDE_KERNEL = 5,
    BY_FREQUENCY = 10,
    SAMPLE_ID_ALL = 18,
    EXCLUDE_CALLCHAIN_USER = 22,
    USE_CLOCKID = 25,
};

static bool has_flag(struct ha_cursor attribute, enum flag flag)
{
    struct ha_cursor field = ha_cursor_at(attribute, 40 + flag / 8, 1);
    return ha_read_u8(&field) >> (attribute.big_endian ? 7 - flag % 8 : flag % 8) & 1;
}

/* Gives the field its place after those before it, if samples have it. */
static uint8_t place_field(uint8_t *size, bool is_present)
{
    return is_present ? (*size += 8) - 8 : HA_PERF_ABSENT;
}

static struct ha_perf_layout lay_out(uint64_t fields)
{
    struct ha_perf_layout layout = {0};
    uint8_t identifier = place_field(&layout.size, fields & PERF_SAMPLE_IDENTIFIER);
    layout.address = place_field(&layout.size, fields & PERF_SAMPLE_IP);
    layout.pid = place_field(&layout.size, fields & PERF_SAMPLE_TID);
    layout.tid = layout.pid == HA_PERF_ABSENT ? HA_PERF_ABSENT : layout.pid + 4;
    layout.time = place_field(&layout.size, fields & PERF_SAMPLE_TIME);
    layout.size += ha_perf_field_bytes(fields, PERF_SAMPLE_ADDR);
    uint8_t id = place_field(&layout.size, fields & PERF_SAMPLE_ID);
    layout.id = HA_MIN(identifier, id);
    layout.size += ha_perf_field_bytes(fields, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
    layout.period = place_field(&layout.size, fields & PERF_SAMPLE_PERIOD);
    return layout;
}

static struct ha_perf_event read_attribute(struct ha_cursor attribute)
{
    struct ha_cursor fields = attribute;
    struct ha_cursor clock = ha_cursor_at(attribute, offsetof(struct perf_event_attr, clockid), 4);
    struct ha_perf_event event = {.type = ha_read_u32(&fields)};
    ha_skip(&fields, 4);
    event.config = ha_read_u64(&fields);
    event.interval = ha_read_u64(&fields);
    event.sample_type = ha_read_u64(&fields);
    event.read_format = ha_read_u64(&fields);
    event.by_frequency = has_flag(attribute, BY_FREQUENCY);
    event.layout = lay_out(event.sample_type);
    event.usual_period = event.by_frequency || !event.interval ? 1 : event.interval;
    event.inherited = has_flag(attribute, INHERIT);
    event.stamps_all = has_flag(attribute, SAMPLE_ID_ALL);
    event.monotonic = has_flag(attribute, USE_CLOCKID) && ha_read_u32(&clock) == CLOCK_MONOTONIC;
    event.in_user = !has_flag(attribute, EXCLUDE_USER);
    event.in_kernel = !has_flag(attribute, EXCLUDE_KERNEL);
    fields = ha_cursor_at(attribute, offsetof(struct perf_event_attr, branch_sample_type), 16);
    event.branch_kinds = ha_read_u64(&fields);
    event.registers = ha_read_u64(&fields);
    if (event.sample_type & PERF_SAMPLE_BRANCH_STACK) {
        event.records_calls = event.branch_kinds & PERF_SAMPLE_BRANCH_CALL_STACK;
        event.records_branches =
            !event.records_calls && event.branch_kinds & PERF_SAMPLE_BRANCH_ANY;
    }
    bool has_chain = event.sample_type & PERF_SAMPLE_CALLCHAIN;
    bool lacks_user = event.in_user && has_flag(attribute, EXCLUDE_CALLCHAIN_USER);
    event.copies_stacks = (lacks_user || !has_chain) && event.sample_type & PERF_SAMPLE_STACK_USER;
    event.has_stacks = (has_chain && !lacks_user) || event.copies_stacks || event.records_calls;
    return event;
}

ha_error *ha_perf_add_event(struct ha_perf_data *profile, struct ha_cursor attribute,
                            struct ha_cursor ids)
{
    if (attribute.left < PERF_ATTR_SIZE_VER0)
        return ha_fail("the description of an event is damaged or cut off");
    if (profile->events.count == HA_MAX_EVENTS)
        return ha_fail("more than the limit of %u events", HA_MAX_EVENTS);
    while (ids.left >= 8) {
        uint32_t *event = ha_map_place(&profile->event_of_id, ha_read_u64(&ids), 0);
        NEED(event);
        *event = (uint32_t)profile->events.count;
    }
    NEED(ha_vec_push(&profile->events, read_attribute(attribute)));
    return NULL;
}

ha_error *ha_perf_name_event(struct ha_perf_data *profile, uint32_t event, ha_str name)
{
    if (event < profile->events.count && name.size && name.size <= HA_MAX_NAME_BYTES)
        NEED(profile->events.items[event].name = ha_arena_str(&profile->arena, name));
    return NULL;
}

static const char *usual_name(const struct ha_perf_event *event)
{
    static const char *const names[][10] = {
        [PERF_TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses",
                                "branches", "branch-misses", "bus-cycles",
                                "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"},
        [PERF_TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                                "cpu-migrations", "minor-faults", "major-faults",
                                "alignment-faults", "emulation-faults", "dummy"},
    };
    uint64_t config = event->config & PERF_HW_EVENT_MASK;
    return event->type < HA_COUNT(names) && config < HA_COUNT(names[0]) ? names[event->type][config]
                                                                        : NULL;
}

static const char *name_from_attribute(struct ha_arena *arena, const struct ha_perf_event *event)
{
    const char *name = usual_name(event);
    const char *modifier = event->in_user == event->in_kernel ? "" : event->in_user ? ":u" : ":k";
    if (name)
        return ha_arena_printf(arena, "%s%s", name, modifier);
    if (event->type == PERF_TYPE_RAW)
        return ha_arena_printf(arena, "r%" PRIx64 "%s", event->config, modifier);
    return ha_arena_printf(arena, "event-%u-0x%" PRIx64 "%s", event->type, event->config, modifier);
}

static int by_counter(const void *left, const void *right)
{
    const struct ha_perf_throttle *a = left, *b = right;
    if (a->counter != b->counter)
        return HA_ORDER(a->counter, b->counter);
    return a->time != b->time ? HA_ORDER(a->time, b->time) : HA_ORDER(a->stops, b->stops);
}

/* The next tick frees a counter. A longer stop means that its thread was not running. */
static void add_up_throttling(struct ha_perf_data *profile)
{
    const uint64_t longest_tick = 10000000;
    ha_vec_sort(&profile->throttles, by_counter);
    for (size_t i = 1; i < profile->throttles.count; i++) {
        const struct ha_perf_throttle *stop = &profile->throttles.items[i - 1], *next = stop + 1;
        if (stop->stops && !next->stops && stop->counter == next->counter)
            profile->events.items[stop->event].throttled +=
                HA_MIN(next->time - stop->time, longest_tick);
    }
}

ha_error *ha_perf_finish_events(struct ha_perf_data *profile)
{
    struct ha_perf_event *events = profile->events.items;
    add_up_throttling(profile);
    ha_vec_each (event, &profile->events)
        NEED(event->name || (event->name = name_from_attribute(&profile->arena, event)));
    for (size_t i = profile->events.count; i-- > 0;) {
        unsigned number = 1;
        for (size_t earlier = 0; earlier < i; earlier++)
            number += strcmp(events[earlier].name, events[i].name) == 0;
        if (number > 1)
            NEED(events[i].name =
                     ha_arena_printf(&profile->arena, "%s#%u", events[i].name, number));
    }
    return NULL;
}

bool ha_perf_event_describe(const struct ha_perf_event *event, struct ha_event *described)
{
    bool software = event->type == PERF_TYPE_SOFTWARE;
    bool has_period = event->sample_type & PERF_SAMPLE_PERIOD ||
                      (!event->by_frequency && event->interval) ||
                      (event->sample_type & PERF_SAMPLE_READ && !event->samples);
    *described = (struct ha_event){
        .name = event->name,
        .is_time = has_period && software && event->config <= PERF_COUNT_SW_TASK_CLOCK,
        .has_period = has_period,
        .has_lost = true,
        .frequency = event->by_frequency ? event->interval : 0,
        .lost = ha_perf_event_lost(event),
    };
    return event->samples || !software || event->config != PERF_COUNT_SW_DUMMY;
}
