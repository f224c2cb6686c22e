/*
 * A thread that notes just when a process ends, and what it prints and when, however busy the rest
 * of the recorder is.
 */
#pragma once

#include "model/transcript.h"

#include <pthread.h>

struct ha_watcher {
    int pid_fd; /* readable once the process has ended, or -1; not owned */
    int quit_fd;
    int pipes[HA_STREAMS];   /* their reading ends, or -1 */
    bool relays[HA_STREAMS]; /* what comes is passed on to our own stream */
    bool has_thread;
    pthread_t thread;
    /* To be read after ha_watcher_stop(). */
    uint64_t end; /* 0 unless the process was seen to end */
    struct ha_transcript transcript;
};

#define HA_WATCHER_INIT ((struct ha_watcher){.pid_fd = -1, .quit_fd = -1, .pipes = {-1, -1}})

/* Gives the end that the command is to have as that stream. The caller closes it. */
HA_CHECKED ha_error *ha_watcher_add_pipe(struct ha_watcher *watcher, int stream, bool relays,
                                         int *end);
HA_CHECKED ha_error *ha_watcher_start(struct ha_watcher *watcher, int pid_fd);
/* Reads what has been printed. Processes that the command left behind can go on printing. */
void ha_watcher_stop(struct ha_watcher *watcher);
void ha_watcher_deinit(struct ha_watcher *watcher);
