/* The small files of /proc and /sys. */
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef HA_VEC(uint32_t) ha_id_list;

/* Room for the start of a file, which is all of the files that are read this way. */
struct ha_small_file {
    char data[4096];
};

/* The contents, trimmed and followed by a NUL. Empty if the file cannot be read. */
ha_str ha_read_small_file(struct ha_small_file *file, const char *path_format, ...) HA_PRINTF(2, 3);
/* The number in /proc/sys/kernel/NAME. */
bool ha_kernel_setting(const char *name, int64_t *value);
/* The number after `label`, such as "Tgid:", in a thread's status; 0 if there is none. */
uint32_t ha_thread_status(uint32_t tid, const char *label);
/* 'R' for running, 'Z' for ended but not waited for, and so on; 0 if there is no such thread. */
char ha_thread_state(uint32_t pid, uint32_t tid);
/* Whether any thread of the process has not ended. */
bool ha_process_is_alive(uint32_t pid);
/* Adds the ids of the process's threads. */
HA_CHECKED ha_error *ha_list_threads(uint32_t pid, ha_id_list *threads);
/* Adds the numbers of a list such as "0-3,8". */
HA_CHECKED ha_error *ha_parse_id_list(ha_str text, ha_id_list *ids);
