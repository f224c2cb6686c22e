/* Keeps the books of traced threads. */
#include "sampler/tracees.h"

#include "sampler/clock.h"
#include "sampler/procfs.h"

/* How old a list of mappings may be, even if it explains a sample. */
#define SURVEY_TIME (50 * HA_MILLISECOND)

enum { GAP_SHARERS = 4, FIRST_WATCH_TICKS = 2 };

static void forget_survey(struct ha_tracee *thread)
{
    if (thread->survey)
        ha_survey_deinit(thread->survey);
    free(HA_TAKE(thread->survey));
}

void ha_tracees_deinit(struct ha_tracees *tracees)
{
    ha_vec_each (thread, &tracees->threads) {
        forget_survey(thread);
        ha_vec_free(&thread->last_chain);
    }
    ha_vec_free(&tracees->threads);
    ha_map_deinit(&tracees->index_of_tid);
    ha_unwinder_deinit(&tracees->unwinder);
}

struct ha_tracee *ha_tracees_find(const struct ha_tracees *tracees, uint32_t tid)
{
    uint32_t index = ha_map_get(&tracees->index_of_tid, tid, 0);
    bool found = index < tracees->threads.count && tracees->threads.items[index].tid == tid;
    return found ? &tracees->threads.items[index] : NULL;
}

/* 0 where the kernel does not tell. Also notes the thread's turns. */
static uint64_t read_cpu_time(struct ha_tracee *thread)
{
    struct ha_small_file file;
    ha_str text = ha_read_small_file(&file, "/proc/%u/task/%u/schedstat", thread->pid, thread->tid);
    ha_str turns = ha_str_from(text, ha_str_find_last(text, " ") + 1);
    uint64_t time;
    ha_str_number(&turns, 10, &thread->turns);
    return ha_str_number(&text, 10, &time) ? time : 0;
}

bool ha_tracee_has_run(struct ha_tracee *thread)
{
    uint64_t turns = thread->turns;
    return !read_cpu_time(thread) || thread->turns != turns;
}

static struct ha_notice notice_of(const struct ha_tracee *thread, enum ha_notice_kind kind)
{
    return (struct ha_notice){.kind = kind,
                              .pid = thread->pid,
                              .tid = thread->tid,
                              .parent = thread->pid,
                              .time = ha_now()};
}

ha_error *ha_tracees_add(struct ha_tracees *tracees, uint32_t tid, bool is_new)
{
    uint32_t pid = ha_thread_status(tid, "Tgid:");
    struct ha_tracee thread = {
        .tid = tid, .pid = pid ? pid : tid, .watch_ticks = FIRST_WATCH_TICKS};
    thread.cpu_time = read_cpu_time(&thread);
    uint32_t *index = ha_map_place(&tracees->index_of_tid, tid, 0);
    NEED(index && ha_vec_push(&tracees->threads, thread));
    *index = (uint32_t)tracees->threads.count - 1;
    if (is_new) {
        struct ha_notice birth = notice_of(&thread, HA_NOTICE_FORK);
        if (thread.pid == tid)
            birth.parent = ha_thread_status(tid, "PPid:");
        ha_stream_add(tracees->stream, &birth);
    }
    return NULL;
}

void ha_tracees_remove(struct ha_tracees *tracees, uint32_t tid)
{
    struct ha_tracee *thread = ha_tracees_find(tracees, tid);
    if (!thread)
        return;
    struct ha_notice end = notice_of(thread, HA_NOTICE_EXIT);
    ha_stream_add(tracees->stream, &end);
    ha_unwinder_notice(&tracees->unwinder, &end);
    ha_tracees_forget(tracees, tid);
}

void ha_tracees_forget(struct ha_tracees *tracees, uint32_t tid)
{
    struct ha_tracee *thread = ha_tracees_find(tracees, tid);
    forget_survey(thread);
    ha_vec_free(&thread->last_chain);
    *thread = tracees->threads.items[--tracees->threads.count];
    uint32_t *index = ha_map_place(&tracees->index_of_tid, thread->tid, 0);
    if (index)
        *index = (uint32_t)(thread - tracees->threads.items);
    else
        ha_stream_fail(tracees->stream, ha_fail_memory());
}

ha_error *ha_tracees_survey(struct ha_tracees *tracees, uint32_t pid)
{
    struct ha_tracee *first = ha_tracees_find(tracees, pid);
    if (!first)
        return NULL;
    if (!first->survey) {
        NEED(first->survey = malloc(sizeof *first->survey));
        ha_survey_init(first->survey, pid);
    }
    ha_unwinder_notice(&tracees->unwinder, &(struct ha_notice){HA_NOTICE_MAPPING, pid});
    return ha_survey_mappings(first->survey, ha_now(), tracees->stream);
}

ha_error *ha_tracees_exec(struct ha_tracees *tracees, uint32_t pid)
{
    struct ha_tracee *first = ha_tracees_find(tracees, pid);
    if (first) {
        forget_survey(first);
        first->last_chain.count = first->samples = 0;
        first->cpu_time = read_cpu_time(first);
    }
    ha_unwinder_notice(&tracees->unwinder, &(struct ha_notice){HA_NOTICE_EXEC, pid});
    ha_survey_program(pid, ha_now(), tracees->stream);
    return ha_tracees_survey(tracees, pid);
}

/*
 * A thread that waits for a processor counts as running, and a tick may come late, so a sample
 * stands for the processor time that the thread really had. 0 if that is too little for one.
 */
static uint64_t take_cpu_time(struct ha_tracee *thread, uint64_t period)
{
    uint64_t total = read_cpu_time(thread);
    if (!total)
        return period;
    if (total < thread->cpu_time + (thread->samples ? period / 2 : period / 8))
        return 0;
    thread->owed += total - thread->cpu_time;
    thread->cpu_time = total;
    /* One sample after a long gap says little about all of it, so the next few share the time. */
    uint64_t spent = HA_MIN(thread->owed, HA_MAX(2 * period, thread->owed / GAP_SHARERS));
    thread->owed -= spent;
    return spent;
}

static bool needs_survey(const struct ha_survey *survey, uint64_t pc)
{
    return !survey || !ha_process_code_at(&survey->process, pc) ||
           ha_now() - survey->time > SURVEY_TIME;
}

/*
 * A caller may be in a library that was loaded since the last survey. It may also be a false
 * address, so each survey that finds nothing new puts off the next.
 */
static ha_error *find_callers(struct ha_tracees *tracees, const struct ha_tracee *first,
                              struct ha_thread_position position, uint64_t *callers, size_t *count)
{
    struct ha_survey *survey = first->survey;
    const struct ha_stack_source source = {position, .is_stopped = true};
    TRY(ha_unwind(&tracees->unwinder, first->pid, &source, callers, count));
    bool is_known = !tracees->unwinder.went_astray;
    for (size_t i = 0; is_known && i < *count; i++)
        is_known = ha_process_code_at(&survey->process, callers[i]);
    if (is_known || ha_now() - survey->time < survey->patience)
        return NULL;
    size_t told = survey->told.count;
    TRY(ha_tracees_survey(tracees, first->pid));
    survey->patience =
        survey->told.count > told ? 0 : HA_MIN(2 * survey->patience + HA_MILLISECOND, SURVEY_TIME);
    return ha_unwind(&tracees->unwinder, first->pid, &source, callers, count);
}

static void tell_sample(struct ha_tracees *tracees, const struct ha_tracee *thread, uint64_t time)
{
    struct ha_notice sample = notice_of(thread, HA_NOTICE_SAMPLE);
    sample.address = thread->last_chain.items[1];
    sample.amount = time;
    if (tracees->stream->stacks) {
        sample.chain = thread->last_chain.items;
        sample.chain_count = (uint32_t)thread->last_chain.count;
    }
    ha_stream_add(tracees->stream, &sample);
}

void ha_tracees_settle(struct ha_tracees *tracees, struct ha_tracee *thread)
{
    uint64_t total = HA_MAX(read_cpu_time(thread), thread->cpu_time);
    uint64_t left = thread->owed + total - thread->cpu_time;
    thread->owed = 0;
    thread->cpu_time = total;
    if (!thread->last_chain.count)
        tracees->unplaced += left;
    else if (left)
        tell_sample(tracees, thread, left);
}

ha_error *ha_tracees_sample(struct ha_tracees *tracees, struct ha_tracee *thread,
                            struct ha_thread_position position)
{
    const struct ha_tracee *first = ha_tracees_find(tracees, thread->pid);
    uint64_t spent = first ? take_cpu_time(thread, tracees->period) : 0;
    if (!spent)
        return NULL;
    if (needs_survey(first->survey, position.pc))
        TRY(ha_tracees_survey(tracees, thread->pid));
    /* A young thread that was caught in time stands for those that were not. */
    if (!thread->samples && !thread->guard.in_call) {
        spent += tracees->unplaced;
        tracees->unplaced = 0;
    }
    /* Threads mostly get their names as they start. */
    if (__builtin_popcount(++thread->samples) == 1)
        ha_survey_name(thread->pid, thread->tid, &thread->name, tracees->stream);

    uint64_t chain[2 + HA_MAX_CALLERS] = {(uint64_t)PERF_CONTEXT_USER, position.pc};
    size_t count = 0;
    if (tracees->stream->stacks)
        TRY(find_callers(tracees, first, position, chain + 2, &count));
    NEED(ha_vec_reserve(&thread->last_chain, 2 + count));
    memcpy(thread->last_chain.items, chain, (thread->last_chain.count = 2 + count) * sizeof *chain);
    tell_sample(tracees, thread, spent);
    return NULL;
}
