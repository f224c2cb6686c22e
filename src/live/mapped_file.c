#include "live/mapped_file.h"

#include "base/blob.h"
#include "sampler/clock.h"
#include "sampler/process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

/* Root can open whatever is mapped; others only the program itself. */
static int open_through_process(const struct ha_observed_mapping *mapping)
{
    char links[2][96], target[PATH_MAX];
    snprintf(links[0], sizeof links[0], "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
             mapping->start, mapping->start + mapping->size);
    snprintf(links[1], sizeof links[1], "/proc/%u/exe", mapping->pid);
    for (size_t i = 0; i < HA_COUNT(links); i++) {
        struct stat status;
        ssize_t size = readlink(links[i], target, sizeof target);
        if (size > 0 && stat(links[i], &status) == 0 && S_ISREG(status.st_mode) &&
            ha_str_same(ha_without_deleted((ha_str){target, (size_t)size}),
                        ha_without_deleted(ha_str_of(mapping->path))))
            return open(links[i], O_RDONLY | O_CLOEXEC);
    }
    return -1;
}

static int open_by_path(const struct ha_observed_mapping *mapping)
{
    char root[32];
    snprintf(root, sizeof root, "/proc/%u/root", mapping->pid);
    HA_SCOPED(ha_process_deinit) struct ha_process process = HA_PROCESS_INIT;
    process.root_fd = open(root, O_PATH | O_CLOEXEC);
    return ha_process_open(&process, mapping->path);
}

/* A time in the future is that of a file server with another clock, and tells nothing. */
static bool has_changed_since(int fd, uint64_t time)
{
    struct stat status;
    struct timespec now;
    if (fstat(fd, &status) || clock_gettime(CLOCK_REALTIME, &now))
        return true;
    double age = (double)(now.tv_sec - status.st_ctim.tv_sec) * HA_SECOND +
                 (double)(now.tv_nsec - status.st_ctim.tv_nsec);
    return age >= 0 && age < (double)(ha_now() - time);
}

int ha_open_mapped_file(const struct ha_observed_mapping *mapping)
{
    int fd = open_by_path(mapping);
    if (fd >= 0 && has_changed_since(fd, mapping->time))
        ha_close_at(&fd);
    return fd >= 0 ? fd : open_through_process(mapping);
}
