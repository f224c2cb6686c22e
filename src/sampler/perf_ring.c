#include "sampler/perf_ring.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifdef __aarch64__
#define REGISTERS                                                                   \
    (1 << PERF_REG_ARM64_X29 | 1 << PERF_REG_ARM64_LR | 1ull << PERF_REG_ARM64_SP | \
     1ull << PERF_REG_ARM64_PC)
#else
#define REGISTERS (1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP)
#endif

/* After a sample's header come its id, address, thread, time and period. */
enum { WORD = 8, CHAIN_AT = 6 * WORD };
/* An ordinary user may have the smallest size on each processor, whatever `ulimit -l` says. */
enum { SMALLEST_RING = 512 << 10, LARGEST_RING = 4 << 20, ALL_RINGS = 128 << 20 };
/* A ring holds the samples of at least this part of a second. */
enum { RING_FILLS_PER_SECOND = 20, SMALLEST_STACK_COPY = 8 << 10, LARGEST_STACK_COPY = 16 << 10 };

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
    attr->sample_regs_user = REGISTERS;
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

/* Records are made of whole words, so a word never wraps around. */
static uint64_t word_at(const struct perf_event_mmap_page *page, uint64_t position)
{
    uint64_t word;
    memcpy(&word, (const char *)page + page->data_offset + (position & (page->data_size - WORD)),
           WORD);
    return word;
}

static void put_part(struct ha_buffer *out, const struct perf_event_mmap_page *page,
                     uint64_t position, size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = position & (page->data_size - 1), first = HA_MIN(size, page->data_size - start);
    ha_put_bytes(out, data + start, first);
    ha_put_bytes(out, data, size - first);
}

/* False for a sample without a copy of the stack. Most of one is room that was not filled. */
static bool put_short_sample(struct ha_buffer *out, const struct perf_event_mmap_page *page,
                             uint64_t position, struct perf_event_header header)
{
    uint64_t at = CHAIN_AT + WORD + WORD * (uint16_t)word_at(page, position + CHAIN_AT);
    at += WORD + (word_at(page, position + at) ? WORD * __builtin_popcountll(REGISTERS) : 0);
    uint64_t room = (uint16_t)word_at(page, position + at);
    if (at + WORD + room + WORD != header.size)
        return false;
    uint64_t filled = word_at(page, position + at + WORD + room);
    filled = HA_MIN(filled, room) / WORD * WORD;
    header.size = (uint16_t)(header.size - (room - filled));
    ha_put_bytes(out, &header, WORD);
    put_part(out, page, position + WORD, at - WORD);
    ha_put_bytes(out, &filled, WORD);
    put_part(out, page, position + at + WORD, filled);
    ha_put_bytes(out, &room, WORD);
    return true;
}

/*
 * The records are copied first and claimed afterwards. If another thread was quicker, the kernel
 * may have written over them meanwhile, and the copy is dropped.
 */
size_t ha_ring_take(const struct ha_ring *ring, bool stacks, struct ha_buffer *out)
{
    struct perf_event_mmap_page *page = ring->page;
    if (!page)
        return 0;
    __u64 first = __atomic_load_n(&page->data_tail, __ATOMIC_ACQUIRE), tail = first;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    size_t count = 0;
    for (struct perf_event_header header; tail < head; tail += header.size, count++) {
        memcpy(&header, &(uint64_t){word_at(page, tail)}, WORD);
        if (header.size < WORD || header.size > HA_MIN(page->data_size, out->capacity - out->size))
            break;
        if (!stacks || header.type != PERF_RECORD_SAMPLE ||
            !put_short_sample(out, page, tail, header))
            put_part(out, page, tail, header.size);
    }
    bool is_ours = count && __atomic_compare_exchange_n(&page->data_tail, &first, tail, false,
                                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return is_ours ? count : 0;
}
