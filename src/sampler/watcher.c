#include "sampler/watcher.h"

#include "base/output.h"
#include "sampler/clock.h"
#include "sampler/sampler.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, PIECE_BYTES = 1 << 16, KEPT_BYTES = 16 << 20, KEPT_PIECES = 1 << 20 };

ha_error *ha_watcher_add_pipe(struct ha_watcher *watcher, int stream, bool relays, int *end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return ha_fail_errno(errno, "cannot read the command's output");
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    watcher->pipes[stream] = ends[0];
    watcher->relays[stream] = relays;
    *end = ends[1];
    return NULL;
}

static void drop_older_half(struct ha_transcript *transcript)
{
    size_t count = transcript->pieces.count / 2, size = 0;
    for (size_t i = 0; i < count; i++)
        size += transcript->pieces.items[i].size;
    transcript->dropped += size;
    transcript->text.size -= size;
    transcript->pieces.count -= count;
    memmove(transcript->text.data, transcript->text.data + size, transcript->text.size);
    memmove(transcript->pieces.items, transcript->pieces.items + count,
            transcript->pieces.count * sizeof *transcript->pieces.items);
}

static void keep(struct ha_transcript *transcript, struct ha_output_piece piece, const char *bytes)
{
    if (transcript->text.size > KEPT_BYTES || transcript->pieces.count > KEPT_PIECES)
        drop_older_half(transcript);
    ha_put_bytes(&transcript->text, bytes, piece.size);
    transcript->text.failed = transcript->text.failed || !ha_vec_push(&transcript->pieces, piece);
}

/* If our own stream takes no more, the pipe is closed, so that the command finds the same. */
static void read_piece(struct ha_watcher *watcher, int stream)
{
    char bytes[PIECE_BYTES];
    ssize_t size = read(watcher->pipes[stream], bytes, sizeof bytes);
    if (size > 0)
        keep(&watcher->transcript,
             (struct ha_output_piece){ha_now(), (uint32_t)size, (uint8_t)stream}, bytes);
    if (size <= 0 || (watcher->relays[stream] &&
                      ha_write_all(STDOUT_FILENO + stream, bytes, (size_t)size) == EPIPE)) {
        close(watcher->pipes[stream]);
        watcher->pipes[stream] = -1;
    }
}

static void *watch(void *self)
{
    struct ha_watcher *watcher = self;
    ha_be_punctual();
    /* Once asked to quit, it reads no more than a pipe holds, whoever goes on writing. */
    for (size_t last_reads = 0; last_reads <= PIPE_BYTES / PIECE_BYTES;) {
        struct pollfd fds[] = {{watcher->pipes[0], POLLIN},
                               {watcher->pipes[1], POLLIN},
                               {watcher->end ? -1 : watcher->pid_fd, POLLIN},
                               {watcher->quit_fd, POLLIN}};
        if (poll(fds, HA_COUNT(fds), -1) < 0)
            continue;
        if (fds[HA_STREAMS].revents)
            watcher->end = ha_now();
        for (int stream = 0; stream < HA_STREAMS; stream++) {
            if (fds[stream].revents)
                read_piece(watcher, stream);
        }
        last_reads += fds[HA_STREAMS + 1].revents != 0;
    }
    return NULL;
}

ha_error *ha_watcher_start(struct ha_watcher *watcher, int pid_fd)
{
    watcher->pid_fd = pid_fd;
    if ((watcher->quit_fd = eventfd(0, EFD_CLOEXEC)) < 0)
        return ha_fail_errno(errno, "cannot start the sampler");
    TRY(ha_start_sampler_thread(&watcher->thread, watch, watcher));
    watcher->has_thread = true;
    return NULL;
}

static _Noreturn void be_relay(int from, int to)
{
    char bytes[4096];
    prctl(PR_SET_NAME, "output-relay");
    dup2(from, STDIN_FILENO);
    if (to < 0 || dup2(to, STDOUT_FILENO) < 0)
        close(STDOUT_FILENO);
    closefrom(STDERR_FILENO);
    for (ssize_t size; (size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;)
        ha_write_all(STDOUT_FILENO, bytes, (size_t)size);
    _exit(0);
}

/*
 * A server that the command started would die of its next word if the pipe were closed. So a
 * process of nobody's takes over the pipe, until all its writers are gone.
 */
static void leave_relay(int from, int to)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = fork();
    if (child == 0 && fork() == 0)
        be_relay(from, to);
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ha_watcher_stop(struct ha_watcher *watcher)
{
    if (!watcher->has_thread)
        return;
    watcher->has_thread = false;
    eventfd_write(watcher->quit_fd, 1);
    pthread_join(watcher->thread, NULL);
    for (int stream = 0; stream < HA_STREAMS; stream++) {
        if (watcher->pipes[stream] >= 0)
            leave_relay(watcher->pipes[stream],
                        watcher->relays[stream] ? STDOUT_FILENO + stream : -1);
    }
}

void ha_watcher_deinit(struct ha_watcher *watcher)
{
    ha_watcher_stop(watcher);
    ha_close_at(&watcher->quit_fd);
    for (int stream = 0; stream < HA_STREAMS; stream++)
        ha_close_at(&watcher->pipes[stream]);
    ha_transcript_deinit(&watcher->transcript);
}
