/* Collects a recording's notices from the threads that make them. */
#include "sampler/stream.h"

#include "sampler/encode.h"

/* While the observers are this far behind, they are not told of further samples. */
enum { MAX_WAITING_SAMPLES = 1 << 17 };
enum { LEAST_WORTH_KEEPING = 1 << 20 }; /* bytes of a recording that found no more room */

void ha_batch_deinit(struct ha_batch *batch)
{
    ha_vec_free(&batch->notices);
    ha_arena_deinit(&batch->arena);
}

static void keep_failure(struct ha_stream *stream, ha_error *error)
{
    if (stream->failure)
        ha_error_destroy(error);
    else
        stream->failure = error;
}

static void spool_record(struct ha_stream *stream)
{
    struct ha_buffer *record = &stream->record;
    if (record->failed)
        keep_failure(stream, ha_fail_memory());
    else if (!stream->overflow)
        stream->overflow = ha_spool_add(&stream->spool, record->data, record->size);
    record->size = 0;
}

void ha_stream_init(struct ha_stream *stream, bool stacks)
{
    *stream = (struct ha_stream){
        .lock = PTHREAD_MUTEX_INITIALIZER, .stacks = stacks, .spool = HA_SPOOL_INIT};
    ha_encode_header(&stream->record);
    spool_record(stream);
}

void ha_stream_deinit(struct ha_stream *stream)
{
    pthread_mutex_destroy(&stream->lock);
    ha_buffer_deinit(&stream->record);
    ha_spool_deinit(&stream->spool);
    ha_batch_deinit(&stream->waiting);
    ha_error_destroy(stream->overflow);
    ha_error_destroy(stream->failure);
}

void ha_stream_add_event(struct ha_stream *stream, uint16_t event, struct perf_event_attr attr,
                         const char *name)
{
    pthread_mutex_lock(&stream->lock);
    ha_encode_event(&stream->record, event, attr, name, stream->stacks);
    spool_record(stream);
    pthread_mutex_unlock(&stream->lock);
}

static ha_error *queue(struct ha_batch *batch, struct ha_notice notice)
{
    if (notice.kind == HA_NOTICE_SAMPLE && batch->notices.count >= MAX_WAITING_SAMPLES)
        return NULL;
    if (notice.text)
        NEED(notice.text = ha_arena_text(&batch->arena, notice.text));
    if (notice.chain_count)
        NEED(notice.chain =
                 ha_arena_copy(&batch->arena, notice.chain, notice.chain_count, sizeof(uint64_t)));
    NEED(ha_vec_push(&batch->notices, notice));
    return NULL;
}

void ha_stream_add(struct ha_stream *stream, const struct ha_notice *notice)
{
    bool is_cost = notice->kind >= HA_NOTICE_SAMPLE && notice->kind <= HA_NOTICE_UNTHROTTLE;
    pthread_mutex_lock(&stream->lock);
    if (!is_cost || notice->time >= stream->begin) {
        ha_encode_notice(&stream->record, notice, stream->stacks);
        spool_record(stream);
        keep_failure(stream, queue(&stream->waiting, *notice));
    }
    pthread_mutex_unlock(&stream->lock);
}

void ha_stream_fail(struct ha_stream *stream, ha_error *error)
{
    pthread_mutex_lock(&stream->lock);
    keep_failure(stream, error);
    pthread_mutex_unlock(&stream->lock);
}

void ha_stream_begin_at(struct ha_stream *stream, uint64_t time)
{
    pthread_mutex_lock(&stream->lock);
    stream->begin = time;
    pthread_mutex_unlock(&stream->lock);
}

ha_error *ha_stream_take(struct ha_stream *stream, struct ha_batch *batch)
{
    struct ha_batch emptied = *batch;
    emptied.notices.count = 0;
    ha_arena_reset(&emptied.arena);
    pthread_mutex_lock(&stream->lock);
    *batch = stream->waiting;
    stream->waiting = emptied;
    ha_error *failure = HA_TAKE(stream->failure);
    pthread_mutex_unlock(&stream->lock);
    return failure;
}

ha_error *ha_stream_finish(struct ha_stream *stream, struct ha_warnings *warnings,
                           struct ha_blob *blob)
{
    TRY(HA_TAKE(stream->failure));
    if (stream->overflow && stream->spool.size < LEAST_WORTH_KEEPING)
        return HA_TAKE(stream->overflow);
    if (stream->overflow)
        ha_warn(warnings, "the samples cover only the first part of the run: %s",
                ha_error_message(stream->overflow));
    return ha_spool_finish(&stream->spool, "the recording", blob);
}
