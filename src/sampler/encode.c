/* Writes the records of perf's pipe format. */
#include "sampler/encode.h"

#include <limits.h>
#include <sys/mman.h>
#include <time.h>

enum { RECORD_ATTR = 64, RECORD_EVENT_UPDATE = 78 };
enum { UPDATE_NAME = 2 };

static void put_u32(struct ha_buffer *out, uint32_t value)
{
    ha_put_bytes(out, &value, sizeof value);
}

static void put_u64(struct ha_buffer *out, uint64_t value)
{
    ha_put_bytes(out, &value, sizeof value);
}

/* With one to eight NULs, so that what follows is aligned. */
static void put_text(struct ha_buffer *out, const char *text)
{
    size_t size = strnlen(text, PATH_MAX);
    ha_put_bytes(out, text, size);
    ha_put_repeat(out, 0, 8 - size % 8);
}

/* Gives the record's position, for end_record(). */
static size_t begin_record(struct ha_buffer *out, uint32_t type, uint16_t misc)
{
    size_t start = out->size;
    ha_put_bytes(out, &(struct perf_event_header){type, misc, 0}, sizeof(struct perf_event_header));
    return start;
}

static void end_record(struct ha_buffer *out, size_t start)
{
    uint16_t size = (uint16_t)(out->size - start);
    if (!out->failed)
        memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof size);
}

static uint64_t id_of(uint16_t event)
{
    return event + 1u;
}

void ha_encode_header(struct ha_buffer *out)
{
    ha_put(out, "PERFILE2");
    put_u64(out, 16);
}

void ha_encode_event(struct ha_buffer *out, uint16_t event, struct perf_event_attr attr,
                     const char *name, bool stacks)
{
    attr.size = sizeof attr;
    attr.sample_type = ha_sample_type(stacks);
    attr.read_format = attr.sample_regs_user = attr.sample_stack_user = 0;
    attr.sample_id_all = attr.use_clockid = true;
    attr.clockid = CLOCK_MONOTONIC;
    size_t start = begin_record(out, RECORD_ATTR, 0);
    ha_put_bytes(out, &attr, sizeof attr);
    put_u64(out, id_of(event));
    end_record(out, start);

    start = begin_record(out, RECORD_EVENT_UPDATE, 0);
    put_u64(out, UPDATE_NAME);
    put_u64(out, id_of(event));
    put_text(out, name);
    end_record(out, start);
}

static void put_thread(struct ha_buffer *out, const struct ha_notice *notice)
{
    put_u32(out, notice->pid);
    put_u32(out, notice->tid);
}

static void put_sample(struct ha_buffer *out, const struct ha_notice *sample, bool stacks)
{
    begin_record(out, PERF_RECORD_SAMPLE,
                 sample->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
    put_u64(out, id_of(sample->event));
    put_u64(out, sample->address);
    put_thread(out, sample);
    put_u64(out, sample->time);
    put_u64(out, sample->amount);
    if (stacks) {
        put_u64(out, sample->chain_count);
        ha_put_bytes(out, sample->chain, sample->chain_count * sizeof *sample->chain);
    }
}

static void put_lost(struct ha_buffer *out, const struct ha_notice *lost)
{
    begin_record(out, PERF_RECORD_LOST, 0);
    put_u64(out, id_of(lost->event));
    put_u64(out, lost->amount);
}

static void put_mapping(struct ha_buffer *out, const struct ha_notice *mapping)
{
    begin_record(out, PERF_RECORD_MMAP2,
                 PERF_RECORD_MISC_USER |
                     (mapping->has_build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
    put_thread(out, mapping);
    put_u64(out, mapping->address);
    put_u64(out, mapping->size);
    put_u64(out, mapping->file_offset);
    ha_put_bytes(out, &mapping->file, sizeof mapping->file);
    put_u32(out, PROT_READ | PROT_EXEC);
    put_u32(out, MAP_PRIVATE);
    put_text(out, mapping->text);
}

static void put_name(struct ha_buffer *out, const struct ha_notice *name)
{
    begin_record(out, PERF_RECORD_COMM,
                 name->kind == HA_NOTICE_EXEC ? PERF_RECORD_MISC_COMM_EXEC : 0);
    put_thread(out, name);
    put_text(out, name->text);
}

static void put_throttle(struct ha_buffer *out, const struct ha_notice *throttle)
{
    begin_record(
        out, throttle->kind == HA_NOTICE_THROTTLE ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE,
        0);
    put_u64(out, throttle->time);
    put_u64(out, id_of(throttle->event));
    put_u64(out, throttle->address);
}

static void put_task(struct ha_buffer *out, const struct ha_notice *task)
{
    begin_record(out, task->kind == HA_NOTICE_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0);
    put_u32(out, task->pid);
    put_u32(out, task->parent);
    put_u32(out, task->tid);
    put_u32(out, task->parent_tid ? task->parent_tid : task->parent);
    put_u64(out, task->time);
}

void ha_encode_notice(struct ha_buffer *out, const struct ha_notice *notice, bool stacks)
{
    static void (*const writers[])(struct ha_buffer *, const struct ha_notice *) = {
        [HA_NOTICE_LOST] = put_lost,         [HA_NOTICE_MAPPING] = put_mapping,
        [HA_NOTICE_EXEC] = put_name,         [HA_NOTICE_NAME] = put_name,
        [HA_NOTICE_THROTTLE] = put_throttle, [HA_NOTICE_UNTHROTTLE] = put_throttle,
        [HA_NOTICE_FORK] = put_task,         [HA_NOTICE_EXIT] = put_task,
    };
    size_t start = out->size;
    if (notice->kind == HA_NOTICE_SAMPLE) {
        put_sample(out, notice, stacks);
    } else {
        writers[notice->kind](out, notice);
        put_thread(out, notice);
        put_u64(out, notice->time);
        put_u64(out, id_of(notice->event));
    }
    end_record(out, start);
}
