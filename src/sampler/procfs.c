/* Reads the small files of /proc and /sys. */
#include "sampler/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

ha_str ha_read_small_file(struct ha_small_file *file, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    HA_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, file->data, sizeof file->data - 1);
    ha_str text = ha_str_trim((ha_str){file->data, got > 0 ? (size_t)got : 0});
    file->data[text.data - file->data + text.size] = 0;
    return text;
}

bool ha_kernel_setting(const char *name, int64_t *value)
{
    struct ha_small_file file;
    ha_str text = ha_read_small_file(&file, "/proc/sys/kernel/%s", name);
    bool negative = ha_str_skip(&text, "-");
    uint64_t number;
    if (!ha_str_number(&text, 10, &number))
        return false;
    *value = negative ? -(int64_t)number : (int64_t)number;
    return true;
}

uint32_t ha_thread_status(uint32_t tid, const char *label)
{
    struct ha_small_file file;
    ha_str text = ha_read_small_file(&file, "/proc/%u/status", tid);
    while (text.size) {
        ha_str line = ha_str_cut(&text, '\n');
        uint64_t number;
        if (!ha_str_skip(&line, label))
            continue;
        line = ha_str_trim(line);
        return ha_str_number(&line, 10, &number) ? (uint32_t)number : 0;
    }
    return 0;
}

char ha_thread_state(uint32_t pid, uint32_t tid)
{
    struct ha_small_file file;
    ha_str text = ha_read_small_file(&file, "/proc/%u/task/%u/stat", pid, tid);
    const char *name_end = strrchr(text.data, ')');
    return name_end && name_end[1] ? name_end[2] : 0;
}

bool ha_process_is_alive(uint32_t pid)
{
    char state = ha_thread_state(pid, pid);
    return state == 'Z' ? ha_thread_status(pid, "Threads:") > 1 : state && state != 'X';
}

ha_error *ha_list_threads(uint32_t pid, ha_id_list *threads)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/task", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return ha_fail_errno(errno, "cannot list the threads of process %u", pid);
    bool added = true;
    for (struct dirent *entry; added && (entry = readdir(folder));) {
        ha_str name = ha_str_of(entry->d_name);
        uint64_t tid;
        if (ha_str_number(&name, 10, &tid))
            added = ha_vec_push(threads, (uint32_t)tid);
    }
    closedir(folder);
    NEED(added);
    return NULL;
}

ha_error *ha_parse_id_list(ha_str text, ha_id_list *ids)
{
    for (uint64_t first; ha_str_number(&text, 10, &first); ha_str_skip(&text, ",")) {
        uint64_t last = first;
        if (ha_str_skip(&text, "-") && !ha_str_number(&text, 10, &last))
            break;
        for (uint64_t id = first; id <= last && id <= UINT16_MAX; id++)
            NEED(ha_vec_push(ids, (uint32_t)id));
    }
    return NULL;
}
