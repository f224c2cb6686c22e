#include "sampler/drain.h"

#include "sampler/clock.h"
#include "sampler/own_session.h"
#include "sampler/sampler.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>

/* A ring whose own thread has ended cannot be polled, but other threads still write to it. */
enum { UNPOLLED_MILLISECONDS = 5 };
enum { THREADS_PER_HELPER = 12, HELPERS_PER_TURN = 3, RECORDS_PER_RING_AND_TURN = 48 };
enum { BACKLOG_BYTES = 32 << 20, BACKLOG_BYTES_WITH_STACKS = 256 << 20 };
#define TURN_TIME (4 * HA_MILLISECOND)

/* False if nothing was taken. Without room, records stay, and the kernel counts what it loses. */
static bool take_block(struct ha_drain *drain, const struct ha_ring *ring)
{
    struct ha_block_of_records *block = ha_backlog_claim(&drain->backlog);
    if (!block)
        return false;
    struct ha_buffer *records = &block->records;
    if (!(block->count = ha_ring_take(ring, drain->reader.stream->stacks, records))) {
        ha_backlog_release(block);
        return false;
    }
    drain->live_threads += ha_count_new_threads(ha_cursor_of(records->data, records->size));
    ha_backlog_add(&drain->backlog, block);
    return true;
}

static bool take_records(struct ha_drain *drain)
{
    bool has_taken = false;
    for (size_t i = 0; i < drain->ring_count; i++)
        while (take_block(drain, &drain->rings[i]))
            has_taken = true;
    return has_taken;
}

static void read_records(struct ha_drain *drain, size_t most)
{
    if (pthread_mutex_trylock(&drain->lock))
        return;
    struct ha_block_of_records *block;
    for (size_t done = 0; done < most && (block = ha_backlog_next(&drain->backlog));) {
        ha_read_records(&drain->reader, ha_cursor_of(block->records.data, block->records.size));
        done += block->count;
        ha_backlog_release(block);
    }
    pthread_mutex_unlock(&drain->lock);
}

static void *help(void *self);

static void add_helper_if_needed(struct ha_drain *drain)
{
    unsigned count = drain->helper_count;
    int needed = drain->reader.stream->stacks ? drain->live_threads / THREADS_PER_HELPER : 0;
    if ((int)count >= HA_MIN(needed, HA_MAX_DRAIN_HELPERS) ||
        !atomic_compare_exchange_strong(&drain->helper_count, &count, count + 1))
        return;
    struct ha_drain_helper *helper = &drain->helpers[count];
    helper->drain = drain;
    ha_error *error = ha_start_sampler_thread(&helper->thread, help, helper);
    helper->is_started = !error;
    ha_error_destroy(error);
}

/* A long turn would be cut short with the lock held, so a backlog is read a little at a time. */
void ha_drain_now(struct ha_drain *drain)
{
    take_records(drain);
    for (int i = 0; i < HELPERS_PER_TURN; i++)
        add_helper_if_needed(drain);
    read_records(drain,
                 drain->helper_count ? drain->ring_count * RECORDS_PER_RING_AND_TURN : SIZE_MAX);
}

static void *help(void *self)
{
    struct ha_drain_helper *helper = self;
    struct ha_drain *drain = helper->drain;
    uint64_t turn = (uint64_t)(helper - drain->helpers) * TURN_TIME;
    ha_be_punctual();
    for (;;) {
        ha_drain_now(drain);
        uint64_t round = drain->helper_count * TURN_TIME, wait = round - (ha_now() - turn) % round;
        struct timespec span = {(time_t)(wait / HA_SECOND), (long)(wait % HA_SECOND)};
        if (ppoll(&(struct pollfd){drain->quit_fd, POLLIN, 0}, 1, &span, NULL) > 0)
            return NULL;
    }
}

static void keep_rings_empty(void *self)
{
    struct ha_drain *drain = self;
    struct pollfd *polled = drain->polled;
    ha_be_punctual();
    for (int timeout = -1; !polled[drain->ring_count].revents;) {
        poll(polled, drain->ring_count + 1, timeout);
        for (size_t i = 0; i < drain->ring_count; i++) {
            if (polled[i].revents & ~POLLIN) {
                polled[i].fd = -1;
                timeout = UNPOLLED_MILLISECONDS;
            }
        }
        take_records(drain);
    }
}

static void *run_first_thread(void *self)
{
    struct ha_drain *drain = self;
    if (drain->reader.stream->stacks)
        ha_run_in_own_session(keep_rings_empty, drain);
    else
        keep_rings_empty(drain);
    return NULL;
}

void ha_drain_init(struct ha_drain *drain, struct ha_stream *stream)
{
    drain->quit_fd = -1;
    drain->reader.stream = stream;
    pthread_mutex_init(&drain->lock, NULL);
}

ha_error *ha_drain_start(struct ha_drain *drain, const struct ha_ring *rings, size_t count)
{
    drain->rings = rings;
    drain->ring_count = count;
    if ((drain->quit_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return ha_fail_errno(errno, "cannot start the sampler");
    TRY(ha_backlog_init(&drain->backlog,
                        drain->reader.stream->stacks ? BACKLOG_BYTES_WITH_STACKS : BACKLOG_BYTES));
    NEED(drain->polled = calloc(count + 1, sizeof *drain->polled));
    for (size_t i = 0; i <= count; i++)
        drain->polled[i] = (struct pollfd){i < count ? rings[i].fd : drain->quit_fd, POLLIN, 0};
    TRY(ha_start_sampler_thread(&drain->thread, run_first_thread, drain));
    drain->has_thread = true;
    return NULL;
}

/* A helper is started by the caller or by an earlier helper, so each is known in
 * time. */
void ha_drain_stop(struct ha_drain *drain)
{
    eventfd_write(drain->quit_fd, 1);
    pthread_join(drain->thread, NULL);
    for (unsigned i = 0; i < drain->helper_count; i++)
        if (drain->helpers[i].is_started)
            pthread_join(drain->helpers[i].thread, NULL);
    do
        read_records(drain, SIZE_MAX);
    while (take_records(drain));
}

void ha_drain_deinit(struct ha_drain *drain)
{
    free(drain->polled);
    ha_backlog_deinit(&drain->backlog);
    ha_close_at(&drain->quit_fd);
    pthread_mutex_destroy(&drain->lock);
    ha_map_deinit(&drain->reader.event_of_id);
    ha_unwinder_deinit(&drain->reader.unwinder);
}
