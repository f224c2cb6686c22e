#include "input/perf/count.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "input/perf/format.h"
#include "input/perf/tail.h"
#include "isa/descriptor.h"

#include <stdatomic.h>

/* Each share has a tally of its own, so more of them cost memory and merging. */
enum { MAX_SHARES = 8, CHUNKS_PER_SHARE = 2, REMEMBERED_MAPPINGS = 512 };
/* Missing from older kernel headers: PERF_CONTEXT_USER_DEFERRED. */
enum { CONTEXT_DEFERRED = -640 };

struct place {
    uint64_t offset;
    uint32_t object;
};

struct caller {
    struct place place;
    uint32_t node;
};

struct remembered {
    const struct ha_sampled_process *process;
    struct ha_validity valid;
    uint64_t base;
    uint32_t object;
    bool is_file;
};

/* The thread and the phase of the last sample, which the next one mostly shares. */
struct last_origin {
    uint32_t tid;
    uint64_t first_time, last_time;
    uint16_t thread, phase;
};

/* Consecutive chunks, counted by one thread. */
struct share {
    const struct ha_perf_data *profile;
    struct ha_tally tally;
    struct ha_stretches stretches;
    struct ha_copy_unwinder *unwinder;
    struct ha_known_rules rules;
    bool jit_clock;
    /* Of the sample at hand. */
    const struct ha_sampled_process *process;
    uint64_t time;
    bool may_have_jit;
    struct last_origin origin;
    struct place frames[HA_MAX_STACK_DEPTH]; /* innermost first */
    /* The callers of the last stack, outermost first; the next one mostly starts the same. */
    struct caller path[HA_MAX_STACK_DEPTH];
    size_t path_length;
    uint32_t path_event;
    struct ha_tally_node batch[HA_TALLY_BATCH]; /* samples that are not in the tally yet */
    size_t batch_size;
    struct remembered mappings[REMEMBERED_MAPPINGS];
    /* The last value of each counter that is read along with samples. */
    HA_VEC(uint64_t) counts;
    struct ha_map count_of_id;
};

struct counting {
    const struct ha_perf_data *profile;
    const ha_options *options;
    struct ha_copy_unwinder *unwinder;
    struct share *shares;
    size_t share_count;
    atomic_size_t chunks_done;
};

bool ha_perf_has_jit_clock(const struct ha_perf_data *profile)
{
    ha_vec_each (event, &profile->events) {
        if (event->samples && !event->monotonic)
            return false;
    }
    return profile->timed;
}

static void remember_mapping(const struct share *share, uint64_t address, struct remembered *known)
{
    *known = (struct remembered){.process = share->process, .valid = HA_ALWAYS_VALID};
    const struct ha_recorded_mapping *mapping =
        ha_sampled_mapping(share->process, address, share->time, &known->valid);
    if (!mapping)
        return;
    enum ha_object_kind kind = share->profile->processes.objects.items[mapping->object].kind;
    known->object = mapping->object;
    known->base = mapping->start - mapping->file_offset;
    known->is_file = kind != HA_OBJECT_ANONYMOUS;
}

static inline const struct remembered *find_mapping(struct share *share, uint64_t address)
{
    struct remembered *known = &share->mappings[(address >> 18) % REMEMBERED_MAPPINGS];
    if (known->process != share->process || address < known->valid.first_address ||
        address > known->valid.last_address || share->time < known->valid.first_time ||
        share->time > known->valid.last_time)
        remember_mapping(share, address, known);
    return known;
}

/*
 * Runtimes also list code that lies in their own binaries. There, a name without bytes, or one that
 * was given only later, is worth less than the file.
 */
static bool find_own_jit_code(const struct share *share, const struct ha_sampled_process *process,
                              uint64_t address, uint64_t time, struct place *place)
{
    const struct ha_object *objects = share->profile->processes.objects.items;
    for (unsigned i = 0; i < HA_JIT_IMAGES_PER_PROCESS && process->jit[i]; i++) {
        const struct ha_image *image = objects[process->jit[i]].jit;
        const struct ha_symbol *symbol = ha_image_symbol_at(image, address, time);
        uint64_t found = ha_symbol_place(image, symbol, address);
        if (found == HA_NO_PLACE || (objects[place->object].kind == HA_OBJECT_FILE &&
                                     (!symbol->bytes || symbol->born > time)))
            continue;
        *place = (struct place){found, process->jit[i]};
        return true;
    }
    return false;
}

static struct place prefer_jit_code(const struct share *share, uint64_t address, struct place place)
{
    const struct ha_sampled_process *process = share->process;
    uint64_t time = share->time;
    for (unsigned depth = 0; process && depth < HA_MAX_FORK_DEPTH; depth++) {
        if (find_own_jit_code(share, process, address, share->jit_clock ? time : HA_LATEST, &place))
            break;
        time = process->born.time;
        process = process->parent;
    }
    return place;
}

__attribute__((always_inline)) static inline struct place locate(struct share *share, unsigned mode,
                                                                 uint64_t address)
{
    if (mode == PERF_RECORD_MISC_KERNEL || (!mode && (int64_t)address < 0))
        return (struct place){address, HA_OBJECT_KERNEL};
    if (mode > PERF_RECORD_MISC_USER)
        return (struct place){0, HA_OBJECT_GUEST};
    if (!share->process)
        return (struct place){0, HA_OBJECT_UNKNOWN};
    const struct remembered *mapping = find_mapping(share, address);
    struct place place = {mapping->is_file ? address - mapping->base : 0, mapping->object};
    return share->may_have_jit ? prefer_jit_code(share, address, place) : place;
}

static unsigned mode_of_context(uint64_t context)
{
    if (context == (uint64_t)PERF_CONTEXT_KERNEL)
        return PERF_RECORD_MISC_KERNEL;
    bool is_user = context == (uint64_t)PERF_CONTEXT_USER || context == (uint64_t)CONTEXT_DEFERRED;
    return is_user ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_GUEST_KERNEL;
}

/* Empty if its record was lost. */
static struct ha_cursor deferred_chain(const struct ha_perf_data *profile, uint64_t cookie)
{
    uint32_t index = ha_map_get(&profile->chain_of_cookie, cookie, 0);
    return index == HA_NONE ? (struct ha_cursor){0} : profile->deferred_chains.items[index];
}

/*
 * Puts the callers after frames[0], and gives the depth. Each context starts with the place where
 * it was interrupted, the first of which is the sample itself; the others are return addresses.
 * Code without frame pointers leaves rubbish, which is cut off where nothing known follows it.
 */
static size_t locate_callers(struct share *share, unsigned sample_mode, struct ha_cursor stack)
{
    uint64_t thumb_bit = ha_traits_of(share->profile->arch)->mode_bit;
    unsigned mode = sample_mode;
    size_t depth = 1;
    bool was_deferred = false;
    for (bool first = true, interrupted = true; stack.left && depth < HA_MAX_STACK_DEPTH;) {
        uint64_t address = ha_read_u64(&stack);
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            if (address == (uint64_t)CONTEXT_DEFERRED)
                stack = was_deferred ? (struct ha_cursor){0}
                                     : deferred_chain(share->profile, ha_read_u64(&stack));
            was_deferred |= address == (uint64_t)CONTEXT_DEFERRED;
            mode = mode_of_context(address);
            interrupted = true;
            continue;
        }
        if (!first || (sample_mode && mode != sample_mode)) {
            share->frames[depth] = locate(share, mode, (address & ~thumb_bit) - !interrupted);
            depth += share->frames[depth].object || share->frames[depth - 1].object;
        }
        first = interrupted = false;
    }
    return depth - (depth > 1 && share->frames[depth - 1].object == HA_OBJECT_UNKNOWN);
}

/* These two add the frames of user code. If the sample was taken there, it is the first of them. */

static ha_error *unwind(struct share *share, const struct ha_perf_event *event,
                        const struct ha_sample_tail *tail, bool in_user, size_t *depth)
{
    enum ha_arch arch = share->profile->arch;
    const struct ha_frame_layout *layout =
        ha_frame_layout_of(!tail->is_32_bit       ? arch
                           : ha_arch_is_x86(arch) ? HA_ARCH_X86
                                                  : HA_ARCH_UNKNOWN);
    struct ha_registers registers;
    if (!layout || !ha_read_registers(event, layout, tail->registers, &registers))
        return NULL;
    struct ha_stack_copy stack = {tail->stack, registers.values[layout->stack_pointer]};
    const struct ha_unwind_rule *rule;
    for (bool is_sample = in_user; *depth < HA_MAX_STACK_DEPTH; is_sample = false) {
        struct place place =
            locate(share, PERF_RECORD_MISC_USER, registers.pc - !registers.was_interrupted);
        if (place.object == HA_OBJECT_UNKNOWN)
            break;
        if (!is_sample)
            share->frames[(*depth)++] = place;
        TRY(ha_rule_at(share->unwinder, &share->rules, place.object, place.offset, &rule));
        if (!ha_unwind_frame(layout, rule, stack, &registers))
            break;
    }
    return NULL;
}

static void add_recorded_calls(struct share *share, struct ha_cursor calls, bool in_user,
                               size_t *depth)
{
    for (struct ha_branch call; *depth + 1 < HA_MAX_STACK_DEPTH && ha_next_branch(&calls, &call);) {
        if (!in_user)
            share->frames[(*depth)++] = locate(share, PERF_RECORD_MISC_USER, call.to);
        share->frames[(*depth)++] = locate(share, PERF_RECORD_MISC_USER, call.from);
        in_user = true;
    }
}

/* Of a call chain that has user code as well, the part before that. */
static struct ha_cursor kernel_part(struct ha_cursor chain)
{
    struct ha_cursor rest = chain;
    while (rest.left) {
        if (ha_read_u64(&rest) == (uint64_t)PERF_CONTEXT_USER)
            return ha_read_part(&chain, chain.left - rest.left - 8);
    }
    return chain;
}

static ha_error *find_frames(struct share *share, const struct ha_perf_event *event, unsigned mode,
                             const struct ha_sample_tail *tail, size_t *depth)
{
    bool in_user = mode == PERF_RECORD_MISC_USER,
         has_calls = event->records_calls && tail->branches.left;
    *depth = locate_callers(share, mode, has_calls ? kernel_part(tail->chain) : tail->chain);
    if (has_calls)
        add_recorded_calls(share, tail->branches, in_user, depth);
    return event->copies_stacks && !has_calls ? unwind(share, event, tail, in_user, depth) : NULL;
}

/* Between the target of one branch and the next branch, all code ran once. */
static ha_error *add_branches(struct share *share, struct ha_cursor branches)
{
    struct ha_branch later, earlier;
    for (ha_next_branch(&branches, &later); ha_next_branch(&branches, &earlier); later = earlier) {
        struct place first = locate(share, 0, earlier.to), last = locate(share, 0, later.from);
        share->stretches.kinds |=
            (later.cycles ? HA_HAS_CYCLES : 0) |
            (later.was_mispredicted || later.was_predicted ? HA_HAS_MISPREDICTS : 0);
        if (first.object == last.object)
            TRY(ha_stretches_add(&share->stretches,
                                 &(struct ha_stretch_of_code){
                                     first.object,
                                     first.offset,
                                     last.offset,
                                     {1, 1, later.was_mispredicted, .cycles = later.cycles}}));
    }
    return NULL;
}

/* Finds the node of the innermost caller, or HA_NONE if there are no callers. */
static ha_error *add_callers(struct share *share, size_t depth, uint32_t event, uint32_t *node)
{
    if (event != share->path_event)
        share->path_length = 0;
    share->path_event = event;
    *node = HA_NONE;
    for (size_t level = 0; level + 1 < depth; level++) {
        struct place place = share->frames[depth - 1 - level];
        struct caller *caller = &share->path[level];
        if (level >= share->path_length || caller->place.offset != place.offset ||
            caller->place.object != place.object) {
            struct ha_tally_node frame = {place.offset, *node, place.object, event};
            *caller = (struct caller){place, ha_tally_add(&share->tally, &frame)};
            NEED(caller->node != HA_NONE);
            share->path_length = level + 1;
        }
        *node = caller->node;
    }
    return NULL;
}

/* Samples without a pid can only be of the one process that mapped something. */
static inline void enter_process(struct share *share, uint32_t pid)
{
    const struct ha_processes *processes = &share->profile->processes;
    const struct ha_sampled_process *process = share->process;
    if (process && process->pid == pid && share->time >= process->born.time &&
        share->time <= process->last_time)
        return;
    if (pid == HA_NONE && processes->mappings.count &&
        processes->mappings.items[0].pid == ha_vec_last(&processes->mappings).pid)
        pid = processes->mappings.items[0].pid;
    process = share->process = ha_processes_find(processes, pid, share->time);
    share->may_have_jit =
        process && (process->jit[0] || process->parent) && ha_processes_have_jit(processes);
}

static void find_origin(struct share *share, uint32_t tid)
{
    struct last_origin *origin = &share->origin;
    const struct ha_phase *phases = share->profile->phases;
    size_t count = share->profile->phase_count;
    origin->tid = tid;
    origin->thread = (uint16_t)ha_threads_group(&share->profile->threads, tid, share->time,
                                                &origin->first_time, &origin->last_time);
    size_t at = HA_FIRST_WHERE(i, count, phases[i].end > share->time);
    origin->phase = at < count && phases[at].begin <= share->time ? (uint16_t)(at + 1) : 0;
    if (count)
        origin->first_time = origin->last_time = share->time;
}

static ha_error *add_batch(struct share *share)
{
    uint32_t indexes[HA_TALLY_BATCH];
    size_t count = share->batch_size;
    share->batch_size = 0;
    return ha_tally_add_batch(&share->tally, share->batch, count, indexes);
}

__attribute__((always_inline)) static inline ha_error *
add_sample(struct share *share, unsigned mode, const struct ha_perf_sample *sample)
{
    const struct ha_perf_event *event = &share->profile->events.items[sample->event];
    enter_process(share, sample->pid);
    struct place place = locate(share, mode, sample->address);
    uint32_t caller = HA_NONE;
    if (event->has_stacks || event->records_branches) {
        struct ha_sample_tail tail = ha_read_sample_tail(event, sample->rest);
        size_t depth = 1;
        share->frames[0] = place;
        TRY(event->has_stacks ? find_frames(share, event, mode, &tail, &depth) : NULL);
        TRY(add_callers(share, depth, sample->event, &caller));
        TRY(event->records_branches && event->samples ? add_branches(share, tail.branches) : NULL);
    }
    const struct last_origin *origin = &share->origin;
    if (origin->tid != sample->tid || share->time < origin->first_time ||
        share->time > origin->last_time)
        find_origin(share, sample->tid);
    share->batch[share->batch_size++] =
        (struct ha_tally_node){place.offset,  caller, place.object,  sample->event, origin->thread,
                               origin->phase, 1,      sample->period};
    return share->batch_size == HA_TALLY_BATCH ? add_batch(share) : NULL;
}

static bool reads_its_group(const struct ha_perf_event *event)
{
    const uint64_t needed = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
    return event->sample_type & PERF_SAMPLE_READ && (event->read_format & needed) == needed;
}

static ha_error *gain_of(struct share *share, uint64_t id, uint32_t thread, uint64_t count,
                         uint64_t *gain)
{
    uint32_t *index = ha_map_place(&share->count_of_id, id, thread);
    NEED(index);
    if (*index == HA_NONE) {
        *index = (uint32_t)share->counts.count;
        NEED(ha_vec_push(&share->counts, 0));
    }
    *gain = count - HA_MIN(count, share->counts.items[*index]);
    share->counts.items[*index] = count;
    return NULL;
}

/* Each counter that takes no samples of its own gets one, if it has gained since the last. */
static ha_error *add_group(struct share *share, struct ha_perf_record record,
                           struct ha_perf_sample sample)
{
    const struct ha_perf_event *events = share->profile->events.items,
                               *leader = &events[sample.event];
    uint32_t thread = leader->inherited ? sample.tid : 0;
    struct ha_cursor values = sample.rest;
    uint64_t count = ha_read_u64(&values);
    ha_skip(&values, ha_perf_field_bytes(leader->read_format, HA_PERF_FORMAT_TIMES));
    while (count--) {
        uint64_t value = ha_read_u64(&values), id = ha_read_u64(&values);
        ha_skip(&values, ha_perf_field_bytes(leader->read_format, HA_PERF_FORMAT_LOST));
        if (values.failed)
            break;
        sample.event = ha_perf_event_of_id(share->profile, id);
        if (sample.event == HA_NONE || events[sample.event].samples)
            continue;
        TRY(gain_of(share, id, thread, value, &sample.period));
        if (sample.period)
            TRY(add_sample(share, record.misc & PERF_RECORD_MISC_CPUMODE_MASK, &sample));
    }
    return NULL;
}

/* A batch never spans two chunks, so the order of nodes does not depend on how they are shared. */
static ha_error *count_chunk(struct share *share, const struct ha_perf_chunk *chunk)
{
    const struct ha_perf_data *profile = share->profile;
    uint64_t last_position = chunk->position + chunk->records.left - 1;
    struct ha_cursor records = chunk->records;
    struct ha_perf_sample sample;
    for (struct ha_perf_record record; ha_perf_next_record(&records, &record);) {
        if (record.type != PERF_RECORD_SAMPLE ||
            !ha_perf_read_sample(profile, record.body, &sample))
            continue;
        share->time = profile->timed ? sample.time : last_position - records.left;
        TRY(add_sample(share, record.misc & PERF_RECORD_MISC_CPUMODE_MASK, &sample));
        if (reads_its_group(&profile->events.items[sample.event]))
            TRY(add_group(share, record, sample));
    }
    return add_batch(share);
}

static ha_error *count_share(void *context, unsigned worker, size_t index)
{
    struct counting *counting = context;
    struct share *share = &counting->shares[index];
    share->profile = counting->profile;
    share->unwinder = counting->unwinder;
    share->origin.first_time = UINT64_MAX;
    share->jit_clock = ha_perf_has_jit_clock(share->profile);
    size_t chunks = share->profile->chunks.count;
    size_t end = chunks * (index + 1) / counting->share_count;
    for (size_t i = chunks * index / counting->share_count; i < end; i++) {
        TRY(count_chunk(share, &share->profile->chunks.items[i]));
        ha_perf_chunk_release(&share->profile->chunks.items[i]);
        size_t done = atomic_fetch_add(&counting->chunks_done, 1);
        if (worker == 0)
            TRY(ha_progress(counting->options, "reading samples", chunks + done, 2 * chunks));
    }
    return NULL;
}

ha_error *ha_perf_tally(const struct ha_perf_data *profile, const ha_options *options,
                        struct ha_copy_unwinder *unwinder, struct ha_tally *tally,
                        struct ha_stretches *stretches)
{
    unsigned threads = ha_thread_count(options->threads);
    size_t count = HA_MIN(HA_MIN(threads, MAX_SHARES), profile->chunks.count / CHUNKS_PER_SHARE);
    count = HA_MAX(count, 1);
    /* A counter's gain is known only by reading in order. */
    ha_vec_each (event, &profile->events)
        count = reads_its_group(event) ? 1 : count;
    HA_AUTO_FREE struct share *shares = calloc(count, sizeof *shares);
    NEED(shares);
    struct counting counting = {profile, options, unwinder, shares, count, 0};
    ha_error *error = ha_parallel_for(threads, count, count_share, &counting);
    *tally = shares[0].tally;
    ha_vec_free(&shares[0].counts);
    ha_map_deinit(&shares[0].count_of_id);
    for (size_t i = 1; i < count; i++) {
        if (!error)
            error = ha_tally_merge(tally, &shares[i].tally);
        ha_tally_deinit(&shares[i].tally);
    }
    for (size_t i = 0; i < count; i++) {
        error = error ? error : ha_stretches_merge(stretches, &shares[i].stretches);
        ha_stretches_deinit(&shares[i].stretches);
        ha_known_rules_deinit(&shares[i].rules);
    }
    ha_tally_close(tally);
    return error ? error : ha_progress(options, "reading samples", 1, 1);
}
