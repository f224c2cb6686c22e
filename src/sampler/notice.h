/* What a sampler finds out, one thing at a time. */
#pragma once

#include "base/vec.h"

#include <linux/perf_event.h>

/* Notices of the same time take effect in this order. */
enum ha_notice_kind {
    HA_NOTICE_EXEC,
    HA_NOTICE_FORK, /* of a process or a thread */
    HA_NOTICE_NAME, /* of a thread */
    HA_NOTICE_MAPPING,
    HA_NOTICE_SAMPLE,
    HA_NOTICE_LOST,
    HA_NOTICE_THROTTLE, /* the kernel has stopped a counter that interrupts too often */
    HA_NOTICE_UNTHROTTLE,
    HA_NOTICE_EXIT, /* of a thread */
};

enum { HA_BUILD_ID_BYTES = 20 };

/* Which file is mapped, laid out as the kernel's PERF_RECORD_MMAP2 has it. */
union ha_file_identity {
    struct {
        uint32_t major, minor;
        uint64_t inode, generation;
    };
    struct {
        uint8_t build_id_size, reserved[3];
        uint8_t build_id[HA_BUILD_ID_BYTES];
    };
};

struct ha_notice {
    enum ha_notice_kind kind;
    uint32_t pid, tid;
    uint32_t parent, parent_tid; /* of a fork: the process and the thread that made it */
    uint64_t time;
    uint64_t address; /* of a sample or a mapping; or the id of a throttled counter */
    uint64_t size, file_offset;
    uint64_t amount; /* a sample's period, or how many samples were lost */
    uint16_t event;
    bool in_kernel;
    bool has_build_id;
    uint32_t chain_count;
    const uint64_t *chain; /* innermost first, with perf's marks of the kernel's and user's parts */
    const char *text;      /* a mapping's path, or the name of a program or a thread */
    union ha_file_identity file;
};

typedef HA_VEC(struct ha_notice) ha_notice_list;

/* Where the callers in user code start in a sample's chain: after a mark and the pc. 0 if none. */
static inline uint32_t ha_chain_callers(const struct ha_notice *sample)
{
    for (uint32_t mark = 0; mark + 1 < sample->chain_count; mark++)
        if (sample->chain[mark] == (uint64_t)PERF_CONTEXT_USER)
            return mark + 2;
    return 0;
}
