#include "base/blob.h"

#include "base/limits.h"
#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

void ha_blob_deinit(struct ha_blob *blob)
{
    if (blob->storage == HA_BLOB_MAPPED)
        munmap((void *)blob->data, blob->size);
    else if (blob->storage == HA_BLOB_HEAP)
        free((void *)blob->data);
    free(blob->name);
    *blob = (struct ha_blob){0};
}

ha_error *ha_blob_borrow(const void *data, size_t size, const char *name, struct ha_blob *blob)
{
    *blob = (struct ha_blob){.data = size ? data : "", .size = size, .name = strdup(name)};
    NEED(blob->name);
    return NULL;
}

ha_error *ha_blob_copy(const void *data, size_t size, const char *name, struct ha_blob *blob)
{
    TRY(ha_blob_borrow(data, size, name, blob));
    if (!size)
        return NULL;
    void *copy = malloc(size);
    NEED(copy);
    blob->data = memcpy(copy, data, size);
    blob->storage = HA_BLOB_HEAP;
    return NULL;
}

ha_error *ha_blob_map(int fd, size_t size, const char *name, struct ha_blob *blob)
{
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return ha_fail_errno(errno, "%s: cannot map its %zu bytes", name, size);
    ha_error *error = ha_blob_borrow(data, size, name, blob);
    blob->storage = HA_BLOB_MAPPED;
    if (error)
        ha_blob_deinit(blob);
    return error;
}

static ha_error *read_stream(int fd, const char *name, uint64_t limit, struct ha_blob *blob)
{
    HA_SCOPED(ha_spool_deinit) struct ha_spool spool = HA_SPOOL_INIT;
    char chunk[1 << 16];
    for (ssize_t got; (got = read(fd, chunk, sizeof chunk)) != 0;) {
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return ha_fail_errno(errno, "%s", name);
        TRY(ha_error_prefix(ha_spool_add(&spool, chunk, (size_t)got), "%s", name));
        if (spool.size > limit)
            return ha_fail("%s: longer than the limit of %llu MiB for input of unknown size", name,
                           (unsigned long long)(limit >> 20));
    }
    return ha_spool_finish(&spool, name, blob);
}

ha_error *ha_blob_open_fd(int fd, const char *name, struct ha_blob *blob)
{
    *blob = (struct ha_blob){0};
    struct stat status;
    if (fstat(fd, &status))
        return ha_fail_errno(errno, "%s", name);
    if (S_ISREG(status.st_mode) && status.st_size > 0)
        TRY(ha_blob_map(fd, (size_t)status.st_size, name, blob));
    else
        TRY(read_stream(fd, name,
                        S_ISREG(status.st_mode) ? HA_MAX_KERNEL_FILE_BYTES : HA_MAX_STREAM_BYTES,
                        blob));
    blob->status = status;
    return NULL;
}

static ha_error *open_path(const char *path, int flags, struct ha_blob *blob)
{
    HA_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
    return fd < 0 ? ha_fail_errno(errno, "%s", path) : ha_blob_open_fd(fd, path, blob);
}

ha_error *ha_blob_open_file(const char *path, struct ha_blob *blob)
{
    *blob = (struct ha_blob){0};
    struct stat status;
    if (stat(path, &status))
        return ha_fail_errno(errno, "%s", path);
    if (!S_ISREG(status.st_mode))
        return ha_fail("%s: not a regular file", path);
    return open_path(path, O_NONBLOCK, blob);
}

ha_error *ha_blob_open_given(const char *path, struct ha_blob *blob)
{
    *blob = (struct ha_blob){0};
    struct stat status;
    if (strcmp(path, "-") == 0)
        return ha_blob_open_fd(STDIN_FILENO, "standard input", blob);
    if (stat(path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)))
        return ha_fail("%s: is a device, not a file", path);
    return open_path(path, 0, blob);
}

ha_error *ha_check_unchanged(const char *path, const struct stat *status)
{
    struct stat now;
    if (!S_ISREG(status->st_mode) || stat(path, &now) || !ha_is_same_file(&now, status) ||
        now.st_size > status->st_size ||
        (now.st_size == status->st_size && ha_compare_times(now.st_mtim, status->st_mtim) == 0))
        return NULL;
    return ha_fail("%s: changed while it was being read; try again", path);
}
