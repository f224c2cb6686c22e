/* Notes which recorded processes run a runtime, to clear up after them and to give advice. */
#pragma once

#include "model/subject.h"
#include "record/observer.h"
#include "runtime/environment.h"

#include <time.h>

struct ha_runtime_process {
    const struct ha_runtime *runtime;
    uint32_t pid, inner_pid;
    int root_fd; /* -1 if its root folder is ours */
    bool has_ended;
    const char *settings;         /* the user's part of its command line and environment */
    HA_VEC(const char *) folders; /* where it may have written */
};

struct ha_runtime_watch {
    const struct ha_environment *environment; /* NULL if no switch was set */
    const char *command;                      /* as one line */
    time_t start;
    HA_VEC(struct ha_runtime_process) processes;
    struct ha_map index_of_pid;
    struct ha_arena arena;
};

struct ha_observer ha_runtime_watch_observer(struct ha_runtime_watch *watch);
/* Says what to set for each runtime whose process has no names among the subject's JIT images. */
void ha_runtime_watch_advise(const struct ha_runtime_watch *watch, bool stacks,
                             ha_subject *subject);
/* Names the JIT images after their runtimes, since the names of their files differ in each run. */
void ha_runtime_watch_name_images(const struct ha_runtime_watch *watch, ha_subject *subject);
/* Also removes the files that the processes left only because of our switches. */
void ha_runtime_watch_deinit(struct ha_runtime_watch *watch);
