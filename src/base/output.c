#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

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
    output->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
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
    output->replaces = true;
    if (access("/proc/self/fd", X_OK) == 0)
        output->fd = open(*folder ? folder : ".", O_RDWR | O_TMPFILE | O_CLOEXEC, 0666);
    return output->fd >= 0 ? NULL : take_temporary_name(output, create_by_name);
}

ha_error *ha_output_open(struct ha_output *output, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool regular = exists && S_ISREG(status.st_mode);
    *output = HA_OUTPUT_INIT;
    /* Through a symbolic link, the file is replaced and the link stays. */
    output->path = regular ? realpath(path, NULL) : NULL;
    if (!output->path)
        NEED(output->path = strdup(path));
    output->sink = (struct ha_sink){write_output, output, output->path};
    if (exists && !regular) {
        output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        return output->fd < 0 ? ha_fail_errno(errno, "cannot write %s", path) : NULL;
    }
    if (!*path || (exists && access(path, W_OK)))
        return ha_fail_errno(*path ? errno : ENOENT, "cannot write %s", path);
    TRY(create_temporary(output));
    if (exists)
        fchmod(output->fd, status.st_mode & 0777);
    return NULL;
}

ha_error *ha_output_commit(struct ha_output *output)
{
    if (!output->replaces)
        return NULL;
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
    ha_close_at(&output->fd);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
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
