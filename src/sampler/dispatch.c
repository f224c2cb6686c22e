/* Turns notices into calls of observers. */
#include "sampler/dispatch.h"

#include "sampler/clock.h"

/* Calls one function of each observer that has it. */
#define TELL(dispatcher, function, ...)                                     \
    for (size_t i_ = 0; i_ < (dispatcher)->observer_count; i_++) {          \
        const struct ha_observer *observer_ = &(dispatcher)->observers[i_]; \
        if (observer_->function)                                            \
            TRY(observer_->function(observer_->self, __VA_ARGS__));         \
    }

void ha_dispatcher_deinit(struct ha_dispatcher *dispatcher)
{
    ha_batch_deinit(&dispatcher->batch);
    ha_map_deinit(&dispatcher->thread_counts);
    ha_vec_free(&dispatcher->processes);
}

/* A sample in the kernel is told by the user code that entered it, if its stack shows that. */
static ha_error *tell_sample(struct ha_dispatcher *dispatcher, const struct ha_notice *notice)
{
    struct ha_observed_sample sample = {notice->pid, notice->time, notice->address};
    uint32_t first = ha_chain_callers(notice);
    if (first) {
        sample.address = notice->in_kernel ? notice->chain[first - 1] : notice->address;
        sample.callers = notice->chain + first;
        sample.caller_count = notice->chain_count - first;
    } else if (notice->in_kernel) {
        return NULL;
    }
    TELL(dispatcher, sample, &sample);
    return NULL;
}

static ha_error *tell_mapping(struct ha_dispatcher *dispatcher, const struct ha_notice *notice)
{
    struct ha_observed_mapping mapping = {notice->pid,  notice->time,        notice->address,
                                          notice->size, notice->file_offset, notice->text};
    TELL(dispatcher, mapping, &mapping);
    return NULL;
}

static ha_error *tell_task(struct ha_dispatcher *dispatcher, const struct ha_notice *notice)
{
    uint32_t *threads = ha_map_place(&dispatcher->thread_counts, notice->pid, 0);
    NEED(threads);
    if (*threads == HA_NONE) {
        *threads = 0;
        NEED(ha_vec_push(&dispatcher->processes, notice->pid));
    }
    if (notice->kind == HA_NOTICE_EXEC) {
        *threads = 1;
        TELL(dispatcher, exec, notice->pid, notice->time);
    } else if (notice->kind == HA_NOTICE_FORK && notice->tid == notice->pid) {
        *threads = 1;
        TELL(dispatcher, fork, notice->pid, notice->parent);
    } else if (notice->kind == HA_NOTICE_FORK) {
        ++*threads;
    } else if (*threads && --*threads == 0) {
        TELL(dispatcher, exit, notice->pid, notice->time);
    }
    return NULL;
}

static int compare_times(const void *left, const void *right)
{
    const struct ha_notice *a = left, *b = right;
    return a->time != b->time ? HA_ORDER(a->time, b->time) : HA_ORDER(a->kind, b->kind);
}

ha_error *ha_dispatcher_update(struct ha_dispatcher *dispatcher, struct ha_stream *stream)
{
    TRY(ha_stream_take(stream, &dispatcher->batch));
    ha_vec_sort(&dispatcher->batch.notices, compare_times);
    ha_vec_each (notice, &dispatcher->batch.notices) {
        if (notice->kind == HA_NOTICE_SAMPLE)
            TRY(tell_sample(dispatcher, notice));
        else if (notice->kind == HA_NOTICE_MAPPING)
            TRY(tell_mapping(dispatcher, notice));
        else if (notice->kind <= HA_NOTICE_FORK || notice->kind == HA_NOTICE_EXIT)
            TRY(tell_task(dispatcher, notice));
    }
    TELL(dispatcher, tick, ha_now());
    return NULL;
}

ha_error *ha_dispatcher_survivors(const struct ha_dispatcher *dispatcher, ha_id_list *pids)
{
    ha_vec_each (pid, &dispatcher->processes)
        if (ha_map_get(&dispatcher->thread_counts, *pid, 0))
            NEED(ha_vec_push(pids, *pid));
    return NULL;
}
