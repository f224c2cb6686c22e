#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/blob.h"

int ha_write_all(int fd, const void *data, size_t size)
{
    for (const char *next = data; size;) {
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return errno;
        next += written;
        size -= (size_t)written;
    }
    return 0;
}

ha_error *ha_sink_flush(const struct ha_sink *sink, struct ha_buffer *buffer)
{
    NEED(!buffer->failed);
    int failure = buffer->size ? sink->write(sink->context, buffer->data, buffer->size) : 0;
    buffer->size = 0;
    return failure ? ha_fail_errno(failure, "cannot write %s", sink->name) : NULL;
}

static int write_output(void *output, const void *data, size_t size)
{
    return ha_write_all(((struct ha_output *)output)->fd, data, size);
}

static bool link_to_name(struct ha_output *output, const char *name)
{
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", output->fd);
    return linkat(AT_FDCWD, open_file, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Not mkstemp(), whose files ignore the umask. */
static bool create_by_name(struct ha_output *output, const char *name)
{
    output->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, output->readers);
    return output->fd >= 0;
}

static ha_error *take_temporary_name(struct ha_output *output,
                                     bool (*take)(struct ha_output *output, const char *name))
{
    int folder = (int)(ha_basename(output->path) - output->path);
    for (unsigned attempt = 0;; attempt++) {
        HA_AUTO_FREE struct ha_buffer name = {0};
        ha_putf(&name, "%.*s.hotasm-%d-%u.tmp", folder, output->path, (int)getpid(), attempt);
        NEED(*ha_buffer_text(&name));
        if (take(output, name.data)) {
            output->temporary = HA_TAKE(name.data);
            return NULL;
        }
        if (errno != EEXIST || attempt == 1000)
            return ha_fail_errno(errno, "cannot write %s", output->path);
    }
}

/* Without a name where the file system allows it, so that a killed process leaves nothing. */
static ha_error *create_temporary(struct ha_output *output)
{
    HA_AUTO_FREE char *folder =
        strndup(output->path, (size_t)(ha_basename(output->path) - output->path));
    NEED(folder);
    output->way = HA_OUTPUT_RENAMED;
    if (access("/proc/self/fd", X_OK) == 0)
        output->fd = open(*folder ? folder : ".", O_RDWR | O_TMPFILE | O_CLOEXEC, output->readers);
    return output->fd >= 0 ? NULL : take_temporary_name(output, create_by_name);
}

int ha_own_descriptor(const char *path, const struct stat *file)
{
    ha_str rest = ha_str_of(path);
    uint64_t number;
    if ((ha_str_skip(&rest, "/dev/fd/") || ha_str_skip(&rest, "/proc/self/fd/")) &&
        ha_str_number(&rest, 10, &number) && !rest.size && number <= INT_MAX)
        return (int)number;
    struct stat status;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &status) == 0 && ha_is_same_file(&status, file))
            return fd;
    return -1;
}

/* Also a link to a file that does not exist yet. NULL without memory. */
static char *follow_links(const char *path)
{
    enum { MAX_LINKS = 40 };
    char *found = strdup(path), target[PATH_MAX];
    ssize_t size;
    for (int i = 0; found && i < MAX_LINKS && (size = readlink(found, target, PATH_MAX)) > 0; i++) {
        HA_AUTO_FREE char *link = found;
        int folder = target[0] == '/' ? 0 : (int)(ha_basename(link) - link);
        if (asprintf(&found, "%.*s%.*s", folder, link, (int)size, target) < 0)
            return NULL;
    }
    return found;
}

static void discard_temporary(struct ha_output *output)
{
    ha_close_at(&output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(HA_TAKE(output->temporary));
}

/* Whether a new file could be made that is like the old one in all but its contents. */
static bool create_alike(struct ha_output *output, const struct stat *old)
{
    ha_error *error = create_temporary(output);
    ha_error_destroy(error);
    return !error && fchown(output->fd, old->st_uid, old->st_gid) == 0 &&
           fchmod(output->fd,
                  old->st_mode & (output->readers == HA_FOR_OWNER ? HA_FOR_OWNER : 0777)) == 0 &&
           old->st_nlink == 1 &&
           listxattr(output->path, NULL, 0) == flistxattr(output->fd, NULL, 0);
}

static ha_error *open_existing(struct ha_output *output, const struct stat *old)
{
    if (access(output->path, W_OK))
        return ha_fail_errno(errno, "cannot write %s", output->path);
    if (create_alike(output, old))
        return NULL;
    discard_temporary(output);
    output->way = HA_OUTPUT_IN_PLACE;
    return ha_open_scratch_file(&output->fd);
}

ha_error *ha_output_open(struct ha_output *output, const char *path, enum ha_readers readers)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!*path || (!exists && errno != ENOENT))
        return ha_fail_errno(errno, "cannot write %s", path);
    int own = exists ? ha_own_descriptor(path, &status) : -1;
    bool is_direct = exists && (own >= 0 || !S_ISREG(status.st_mode));
    *output =
        (struct ha_output){-1, is_direct ? strdup(path) : follow_links(path), .readers = readers};
    NEED(output->path);
    output->sink = (struct ha_sink){write_output, output, output->path};
    if (!is_direct)
        return exists ? open_existing(output, &status) : create_temporary(output);
    output->fd =
        own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return output->fd < 0 ? ha_fail_errno(errno, "cannot write %s", path) : NULL;
}

/* Takes the room first, so that a full disk leaves the old contents. Gives 0 or an errno value. */
static int copy_in_place(const struct ha_output *output)
{
    HA_AUTO_CLOSE int target = open(output->path, O_WRONLY | O_CLOEXEC);
    off_t size = lseek(output->fd, 0, SEEK_END), done = 0;
    if (target < 0 ||
        (size && fallocate(target, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP))
        return errno;
    if (output->readers == HA_FOR_OWNER)
        fchmod(target, HA_FOR_OWNER);
    while (done < size)
        if (sendfile(target, output->fd, &done, (size_t)(size - done)) <= 0)
            return errno;
    return ftruncate(target, size) || fdatasync(target) ? errno : 0;
}

ha_error *ha_output_commit(struct ha_output *output)
{
    int failure = output->way == HA_OUTPUT_IN_PLACE ? copy_in_place(output) : 0;
    if (output->way != HA_OUTPUT_RENAMED)
        return failure ? ha_fail_errno(failure, "cannot write %s", output->path) : NULL;
    if (fdatasync(output->fd))
        return ha_fail_errno(errno, "cannot write %s", output->path);
    if (!output->temporary)
        TRY(take_temporary_name(output, link_to_name));
    if (rename(output->temporary, output->path))
        return ha_fail_errno(errno, "cannot write %s", output->path);
    free(HA_TAKE(output->temporary));
    return NULL;
}

void ha_output_deinit(struct ha_output *output)
{
    discard_temporary(output);
    free(output->path);
    *output = HA_OUTPUT_INIT;
}

const char *ha_temporary_folder(void)
{
    const char *folder = secure_getenv("TMPDIR");
    return folder && access(folder, W_OK | X_OK) == 0 ? folder : "/tmp";
}

ha_error *ha_open_scratch_file(int *fd)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_putf(&name, "%s/hotasm-XXXXXX", ha_temporary_folder());
    NEED(*ha_buffer_text(&name));
    *fd = mkostemp(name.data, O_CLOEXEC);
    if (*fd < 0)
        return ha_fail_errno(errno, "cannot create a file in %s", ha_temporary_folder());
    unlink(name.data);
    return NULL;
}
