/* Turns notices into calls of observers. */
#include "record/audience.h"

#include "record/clock.h"

/* Calls one function of each observer that has it. */
#define TELL(audience, function, ...)                                     \
    for (size_t i_ = 0; i_ < (audience)->observer_count; i_++) {          \
        const struct ha_observer *observer_ = &(audience)->observers[i_]; \
        if (observer_->function)                                          \
            TRY(observer_->function(observer_->self, __VA_ARGS__));       \
    }

void ha_audience_deinit(struct ha_audience *audience)
{
    ha_batch_deinit(&audience->batch);
    ha_map_deinit(&audience->thread_counts);
    ha_vec_free(&audience->processes);
}

/* A sample in the kernel is told by the user code that entered it, if its stack shows that. */
static ha_error *tell_sample(struct ha_audience *audience, const struct ha_notice *notice)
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
    TELL(audience, sample, &sample);
    return NULL;
}

static ha_error *tell_mapping(struct ha_audience *audience, const struct ha_notice *notice)
{
    struct ha_observed_mapping mapping = {notice->pid, notice->address, notice->size,
                                          notice->file_offset, notice->text};
    TELL(audience, mapping, &mapping);
    return NULL;
}

static ha_error *tell_task(struct ha_audience *audience, const struct ha_notice *notice)
{
    uint32_t *threads = ha_map_place(&audience->thread_counts, notice->pid, 0);
    NEED(threads);
    if (*threads == HA_NONE) {
        *threads = 0;
        NEED(ha_vec_push(&audience->processes, notice->pid));
    }
    if (notice->kind == HA_NOTICE_EXEC) {
        *threads = 1;
        TELL(audience, exec, notice->pid, notice->time);
    } else if (notice->kind == HA_NOTICE_FORK && notice->tid == notice->pid) {
        *threads = 1;
        TELL(audience, fork, notice->pid, notice->parent);
    } else if (notice->kind == HA_NOTICE_FORK) {
        ++*threads;
    } else if (*threads && --*threads == 0) {
        TELL(audience, exit, notice->pid, notice->time);
    }
    return NULL;
}

static int compare_times(const void *left, const void *right)
{
    const struct ha_notice *a = left, *b = right;
    return a->time != b->time ? HA_ORDER(a->time, b->time) : HA_ORDER(a->kind, b->kind);
}

ha_error *ha_audience_update(struct ha_audience *audience, struct ha_stream *stream)
{
    TRY(ha_stream_take(stream, &audience->batch));
    ha_vec_sort(&audience->batch.notices, compare_times);
    ha_vec_each (notice, &audience->batch.notices) {
        if (notice->kind == HA_NOTICE_SAMPLE)
            TRY(tell_sample(audience, notice));
        else if (notice->kind == HA_NOTICE_MAPPING)
            TRY(tell_mapping(audience, notice));
        else if (notice->kind != HA_NOTICE_LOST)
            TRY(tell_task(audience, notice));
    }
    TELL(audience, tick, ha_now());
    return NULL;
}

ha_error *ha_audience_survivors(const struct ha_audience *audience, ha_id_list *pids)
{
    ha_vec_each (pid, &audience->processes)
        if (ha_map_get(&audience->thread_counts, *pid, 0))
            NEED(ha_vec_push(pids, *pid));
    return NULL;
}
