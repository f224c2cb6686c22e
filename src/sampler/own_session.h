/*
 * Where the kernel shares processors out by session (sched(7), "autogroup"), code that runs in a
 * session of its own need not queue behind each of a program's threads.
 */
#pragma once

/*
 * Calls `run` in a process that shares this one's memory and files, while the calling thread waits
 * and lends it its thread-local state. It must start no thread, and may not read other processes.
 * Where that cannot be done, the calling thread runs it.
 */
void ha_run_in_own_session(void (*run)(void *self), void *self);
