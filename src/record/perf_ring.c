/* Reads the kernel's records out of a ring buffer. */
#include "record/perf_ring.h"

#include <errno.h>
#include <sys/mman.h>

/* An ordinary user may have the smaller size on each processor, whatever `ulimit -l` says. */
enum { PLAIN_RING_BYTES = 512 << 10, STACK_RING_BYTES = 2 << 20 };
/* The thread, time and id that end every record but a sample. */
enum { TRAILER_BYTES = 24 };

ha_error *ha_ring_map(struct ha_ring *ring, int fd, bool stacks)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t size = stacks ? STACK_RING_BYTES : PLAIN_RING_BYTES; size >= page_size; size /= 2) {
        void *page = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (page != MAP_FAILED) {
            *ring = (struct ha_ring){fd, page, page_size + size};
            return NULL;
        }
    }
    return ha_fail_errno(errno, "cannot map a buffer for samples; raise `ulimit -l` or "
                                "kernel.perf_event_mlock_kb");
}

void ha_ring_unmap(struct ha_ring *ring)
{
    if (ring->page)
        munmap(ring->page, ring->mapped_size);
}

static void read_thread(struct ha_cursor *body, struct ha_notice *notice)
{
    notice->pid = ha_read_u32(body);
    notice->tid = ha_read_u32(body);
}

static void read_event(struct ha_cursor *body, const struct ha_ring_reader *reader,
                       struct ha_notice *notice)
{
    uint32_t event = ha_map_get(&reader->event_of_id, ha_read_u64(body), 0);
    notice->event = event == HA_NONE ? 0 : (uint16_t)event;
}

static void read_sample(struct ha_cursor *body, uint16_t misc, const struct ha_ring_reader *reader,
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
}

static void read_mapping(struct ha_cursor *body, uint16_t misc, struct ha_notice *mapping)
{
    mapping->kind = HA_NOTICE_MAPPING;
    read_thread(body, mapping);
    mapping->address = ha_read_u64(body);
    mapping->size = ha_read_u64(body);
    mapping->file_offset = ha_read_u64(body);
    const uint8_t *file = ha_read_bytes(body, sizeof mapping->file);
    if (file)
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
}

/* False for a record that is of no use. */
static bool read_other(struct ha_cursor *body, struct perf_event_header header,
                       struct ha_ring_reader *reader, struct ha_notice *notice)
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
        notice->kind = HA_NOTICE_EXEC;
        read_thread(body, notice);
        notice->text = ha_read_text(body).data;
        return header.misc & PERF_RECORD_MISC_COMM_EXEC;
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
        reader->lost += notice->amount;
        return true;
    default:
        return false;
    }
}

static void read_record(struct perf_event_header header, struct ha_ring_reader *reader)
{
    struct ha_cursor body = ha_cursor_of(reader->record, header.size - sizeof header);
    struct ha_notice notice = {0};
    if (header.type == PERF_RECORD_SAMPLE)
        read_sample(&body, header.misc, reader, &notice);
    else if (!read_other(&body, header, reader, &notice))
        return;
    if (!body.failed)
        ha_stream_add(reader->stream, &notice);
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *to,
                     size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = position & (page->data_size - 1);
    size_t before_wrap = HA_MIN(size, page->data_size - start);
    memcpy(to, data + start, before_wrap);
    memcpy((char *)to + before_wrap, data, size - before_wrap);
}

void ha_ring_drain(struct ha_ring *ring, struct ha_ring_reader *reader)
{
    struct perf_event_mmap_page *page = ring->page;
    if (!page)
        return;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = page->data_tail; tail < head;) {
        struct perf_event_header header;
        copy_out(page, tail, &header, sizeof header);
        if (header.size < sizeof header)
            break;
        copy_out(page, tail + sizeof header, reader->record, header.size - sizeof header);
        tail += header.size;
        __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
        read_record(header, reader);
    }
}
