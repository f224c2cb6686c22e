#include "input/perf/tail.h"

#include "input/perf/format.h"

enum { BRANCH_BYTES = 24 };
/* Missing from older kernel headers. */
enum { BRANCHES_HAVE_INDEX = 1 << 17, BRANCHES_HAVE_COUNTERS = 1 << 19 };

static struct ha_cursor read_items(struct ha_cursor *rest, uint64_t count, uint64_t size)
{
    return ha_read_part(rest, HA_MIN(count, rest->left / size) * size);
}

static struct ha_cursor read_branches(const struct ha_perf_event *event, struct ha_cursor *rest)
{
    uint64_t count = ha_read_u64(rest);
    ha_skip(rest, event->branch_kinds & BRANCHES_HAVE_INDEX ? 8 : 0);
    struct ha_cursor branches = read_items(rest, count, BRANCH_BYTES);
    ha_skip_items(rest, count, event->branch_kinds & BRANCHES_HAVE_COUNTERS ? 8 : 0);
    return branches;
}

struct ha_sample_tail ha_read_sample_tail(const struct ha_perf_event *event, struct ha_cursor rest)
{
    struct ha_sample_tail tail = {0};
    uint64_t fields = event->sample_type, format = event->read_format;
    if (fields & PERF_SAMPLE_READ) {
        uint64_t count = format & PERF_FORMAT_GROUP ? ha_read_u64(&rest) : 1;
        ha_skip(&rest, ha_perf_field_bytes(format, HA_PERF_FORMAT_TIMES));
        ha_skip_items(&rest, count,
                      8 + ha_perf_field_bytes(format, PERF_FORMAT_ID | HA_PERF_FORMAT_LOST));
    }
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        uint64_t depth = ha_read_u64(&rest);
        tail.chain = read_items(&rest, depth, 8);
    }
    if (fields & PERF_SAMPLE_RAW)
        ha_skip(&rest, ha_read_u32(&rest));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        tail.branches = read_branches(event, &rest);
    uint64_t abi = fields & PERF_SAMPLE_REGS_USER ? ha_read_u64(&rest) : 0;
    tail.is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    if (abi)
        tail.registers = read_items(&rest, (uint64_t)__builtin_popcountll(event->registers), 8);
    if (fields & PERF_SAMPLE_STACK_USER) {
        uint64_t room = ha_read_u64(&rest);
        tail.stack = ha_read_part(&rest, room);
        uint64_t used = ha_read_u64(&rest);
        tail.stack.left = HA_MIN(tail.stack.left, used);
    }
    return tail;
}

/* Its flags are bit fields, which a big-endian machine counts from the top. */
bool ha_next_branch(struct ha_cursor *branches, struct ha_branch *branch)
{
    branch->from = ha_read_u64(branches);
    branch->to = ha_read_u64(branches);
    uint64_t flags = ha_read_u64(branches);
    bool is_big = branches->big_endian;
    branch->was_mispredicted = flags >> (is_big ? 63 : 0) & 1;
    branch->was_predicted = flags >> (is_big ? 62 : 1) & 1;
    branch->cycles = (uint16_t)(flags >> (is_big ? 44 : 4));
    return !branches->failed && branch->from;
}

bool ha_read_registers(const struct ha_perf_event *event, const struct ha_frame_layout *layout,
                       struct ha_cursor values, struct ha_registers *registers)
{
    registers->known = registers->pc = 0;
    registers->was_interrupted = true;
    for (unsigned i = 0; i < layout->sampled_count && values.left; i++) {
        if (!(event->registers >> i & 1))
            continue;
        uint64_t value = ha_read_u64(&values);
        unsigned number = layout->of_sampled ? layout->of_sampled[i] : i;
        if (i == layout->sampled_pc) {
            registers->pc = value;
        } else if (number < HA_FRAME_REGISTERS) {
            registers->values[number] = value;
            registers->known |= UINT64_C(1) << number;
        }
    }
    return registers->pc && registers->known >> layout->stack_pointer & 1;
}
