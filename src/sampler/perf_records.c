#include "sampler/perf_records.h"

/* The thread, time and id that end every record but a sample. */
enum { TRAILER_BYTES = 24 };

static void read_thread(struct ha_cursor *body, struct ha_notice *notice)
{
    notice->pid = ha_read_u32(body);
    notice->tid = ha_read_u32(body);
}

static void read_event(struct ha_cursor *body, const struct ha_record_reader *reader,
                       struct ha_notice *notice)
{
    uint32_t event = ha_map_get(&reader->event_of_id, ha_read_u64(body), 0);
    notice->event = event == HA_NONE ? 0 : (uint16_t)event;
}

/* Replaces the user's part of the kernel's chain, which is wrong without frame pointers. */
static ha_error *unwind(struct ha_cursor *body, struct ha_record_reader *reader,
                        struct ha_notice *sample)
{
    size_t kept = ha_chain_callers(sample);
    if (!kept || kept > HA_MAX_CALLERS || ha_read_u64(body) != PERF_SAMPLE_REGS_ABI_64)
        return NULL;
    struct ha_stack_source source = {.position.word_size = sizeof(uint64_t),
                                     .chain = sample->chain + kept,
                                     .chain_count = sample->chain_count - kept};
    source.position.frame = ha_read_u64(body);
#ifdef __aarch64__
    source.position.link = ha_read_u64(body);
#endif
    source.position.stack = ha_read_u64(body);
    source.position.pc = ha_read_u64(body);
    source.copy = ha_read_part(body, ha_read_u64(body));
    source.is_partial = source.copy.left && ha_read_u64(body) == source.copy.left;
    size_t found;
    TRY(ha_unwind(&reader->unwinder, sample->pid, &source, reader->chain + kept, &found));
    sample->chain = memcpy(reader->chain, sample->chain, kept * sizeof *sample->chain);
    sample->chain_count = (uint32_t)(kept + found);
    return NULL;
}

static void read_sample(struct ha_cursor *body, uint16_t misc, struct ha_record_reader *reader,
                        struct ha_notice *sample)
{
    sample->kind = HA_NOTICE_SAMPLE;
    sample->in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    read_event(body, reader, sample);
    sample->address = ha_read_u64(body);
    read_thread(body, sample);
    sample->time = ha_read_u64(body);
    sample->amount = ha_read_u64(body);
    if (reader->stream->stacks) {
        sample->chain_count = (uint32_t)ha_read_u64(body);
        sample->chain = (const void *)ha_read_bytes(body, sample->chain_count * sizeof(uint64_t));
    }
    ha_error *error = sample->chain ? unwind(body, reader, sample) : NULL;
    if (error)
        ha_stream_fail(reader->stream, error);
}

static void read_mapping(struct ha_cursor *body, uint16_t misc, struct ha_notice *mapping)
{
    mapping->kind = HA_NOTICE_MAPPING;
    read_thread(body, mapping);
    mapping->address = ha_read_u64(body);
    mapping->size = ha_read_u64(body);
    mapping->file_offset = ha_read_u64(body);
    const uint8_t *file = ha_read_bytes(body, sizeof mapping->file);
    if (!body->failed)
        memcpy(&mapping->file, file, sizeof mapping->file);
    mapping->has_build_id = misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
    ha_skip(body, 2 * sizeof(uint32_t));
    mapping->text = ha_read_text(body).data;
}

static void read_task(struct ha_cursor *body, uint32_t type, struct ha_notice *task)
{
    task->kind = type == PERF_RECORD_FORK ? HA_NOTICE_FORK : HA_NOTICE_EXIT;
    task->pid = ha_read_u32(body);
    task->parent = ha_read_u32(body);
    task->tid = ha_read_u32(body);
    task->parent_tid = ha_read_u32(body);
}

/* False for a record that is of no use. */
static bool read_other(struct ha_cursor *body, struct perf_event_header header,
                       struct ha_record_reader *reader, struct ha_notice *notice)
{
    struct ha_cursor trailer = ha_cursor_at(*body, body->left - TRAILER_BYTES, TRAILER_BYTES);
    read_thread(&trailer, notice);
    notice->time = ha_read_u64(&trailer);
    read_event(&trailer, reader, notice);
    switch (header.type) {
    case PERF_RECORD_MMAP2:
        read_mapping(body, header.misc, notice);
        return true;
    case PERF_RECORD_COMM:
        notice->kind = header.misc & PERF_RECORD_MISC_COMM_EXEC ? HA_NOTICE_EXEC : HA_NOTICE_NAME;
        read_thread(body, notice);
        notice->text = ha_read_text(body).data;
        return true;
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        notice->kind =
            header.type == PERF_RECORD_THROTTLE ? HA_NOTICE_THROTTLE : HA_NOTICE_UNTHROTTLE;
        ha_skip(body, 2 * sizeof(uint64_t));
        notice->address = ha_read_u64(body);
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        read_task(body, header.type, notice);
        return true;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        if (header.type == PERF_RECORD_LOST)
            read_event(body, reader, notice);
        notice->kind = HA_NOTICE_LOST;
        notice->amount = ha_read_u64(body);
        return header.type == PERF_RECORD_LOST_SAMPLES || !reader->losses_are_counted;
    default:
        return false;
    }
}

static void read_record(struct perf_event_header header, struct ha_cursor body,
                        struct ha_record_reader *reader)
{
    struct ha_notice notice = {0};
    if (header.type == PERF_RECORD_SAMPLE)
        read_sample(&body, header.misc, reader, &notice);
    else if (!read_other(&body, header, reader, &notice))
        return;
    if (body.failed)
        return;
    ha_unwinder_notice(&reader->unwinder, &notice);
    ha_stream_add(reader->stream, &notice);
}

static bool next_record(struct ha_cursor *records, struct perf_event_header *header,
                        struct ha_cursor *body)
{
    header->type = ha_read_u32(records);
    header->misc = ha_read_u16(records);
    header->size = ha_read_u16(records);
    *body = ha_read_part(records, header->size - sizeof *header);
    return !records->failed;
}

void ha_read_records(struct ha_record_reader *reader, struct ha_cursor records)
{
    struct perf_event_header header;
    for (struct ha_cursor body; next_record(&records, &header, &body);)
        read_record(header, body, reader);
}

int ha_count_new_threads(struct ha_cursor records)
{
    int count = 0;
    struct perf_event_header header;
    for (struct ha_cursor body; next_record(&records, &header, &body);)
        count += (header.type == PERF_RECORD_FORK) - (header.type == PERF_RECORD_EXIT);
    return count;
}
