/* Reads the kernel's records out of a ring buffer. */
#include "sampler/perf_ring.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* An ordinary user may have the smallest size on each processor, whatever `ulimit -l` says. */
enum { SMALLEST_RING = 512 << 10, LARGEST_RING = 4 << 20, ALL_RINGS = 128 << 20 };
/* A ring holds the samples of at least this part of a second. */
enum { RING_FILLS_PER_SECOND = 20, SMALLEST_STACK_COPY = 8 << 10, LARGEST_STACK_COPY = 16 << 10 };
/* The thread, time and id that end every record but a sample. */
enum { TRAILER_BYTES = 24 };

size_t ha_ring_size(bool stacks, size_t cpu_count)
{
    struct rlimit lockable = {ALL_RINGS};
    if (geteuid() != 0)
        getrlimit(RLIMIT_MEMLOCK, &lockable);
    size_t size = stacks ? LARGEST_RING : SMALLEST_RING;
    while (size > SMALLEST_RING &&
           (size - SMALLEST_RING) * cpu_count > HA_MIN(lockable.rlim_cur, ALL_RINGS))
        size /= 2;
    return size;
}

void ha_ring_ask_for_stack(struct perf_event_attr *attr, size_t ring_size)
{
    size_t room = attr->freq ? ring_size * RING_FILLS_PER_SECOND / attr->sample_freq
                             : ring_size / (LARGEST_RING / LARGEST_STACK_COPY);
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_stack_user =
        (uint32_t)HA_MIN(HA_MAX(room, SMALLEST_STACK_COPY), LARGEST_STACK_COPY) & ~7u;
    attr->watermark = true;
    attr->wakeup_watermark = (uint32_t)ring_size / 4;
#ifdef __aarch64__
    attr->sample_regs_user = 1 << PERF_REG_ARM64_X29 | 1 << PERF_REG_ARM64_LR |
                             1ull << PERF_REG_ARM64_SP | 1ull << PERF_REG_ARM64_PC;
#else
    attr->sample_regs_user = 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP;
#endif
}

ha_error *ha_ring_map(struct ha_ring *ring, int fd, size_t size)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    for (; size >= page_size; size /= 2) {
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

/* Replaces the user's part of the kernel's chain, which is wrong without frame pointers. */
static ha_error *unwind(struct ha_cursor *body, struct ha_ring_reader *reader,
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
    uint64_t room = source.copy.left, filled = room ? ha_read_u64(body) : 0;
    source.copy = ha_cursor_at(source.copy, 0, filled);
    source.is_partial = room && filled == room;
    size_t found;
    TRY(ha_unwind(&reader->unwinder, sample->pid, &source, reader->chain + kept, &found));
    sample->chain = memcpy(reader->chain, sample->chain, kept * sizeof *sample->chain);
    sample->chain_count = (uint32_t)(kept + found);
    return NULL;
}

static void read_sample(struct ha_cursor *body, uint16_t misc, struct ha_ring_reader *reader,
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

static void read_record(struct perf_event_header header, const void *bytes,
                        struct ha_ring_reader *reader)
{
    struct ha_cursor body = ha_cursor_of(bytes, header.size - sizeof header);
    struct ha_notice notice = {0};
    if (header.type == PERF_RECORD_SAMPLE)
        read_sample(&body, header.misc, reader, &notice);
    else if (!read_other(&body, header, reader, &notice))
        return;
    if (body.failed)
        return;
    if (notice.kind == HA_NOTICE_FORK || notice.kind == HA_NOTICE_EXIT)
        reader->live_threads += notice.kind == HA_NOTICE_FORK ? 1 : -1;
    ha_unwinder_notice(&reader->unwinder, &notice);
    ha_stream_add(reader->stream, &notice);
}

/* The bytes where they are, or if they wrap around, joined in `room`. */
static const void *bytes_at(const struct perf_event_mmap_page *page, uint64_t position, size_t size,
                            void *room)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = position & (page->data_size - 1), before_wrap = page->data_size - start;
    if (size <= before_wrap)
        return data + start;
    memcpy(room, data + start, before_wrap);
    memcpy((char *)room + before_wrap, data, size - before_wrap);
    return room;
}

void ha_ring_drain(struct ha_ring *ring, struct ha_ring_reader *reader)
{
    struct perf_event_mmap_page *page = ring->page;
    if (!page)
        return;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = page->data_tail; tail < head;) {
        struct perf_event_header header;
        memcpy(&header, bytes_at(page, tail, sizeof header, reader->record), sizeof header);
        if (header.size < sizeof header)
            break;
        read_record(
            header,
            bytes_at(page, tail + sizeof header, header.size - sizeof header, reader->record),
            reader);
        tail += header.size;
        __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
    }
}
