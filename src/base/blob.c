#include "base/blob.h"

#include "base/limits.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum { SPOOL_MEMORY_BYTES = 16 << 20 };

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

static ha_error *map_file(int fd, size_t size, const char *name, struct ha_blob *blob)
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

void ha_spool_deinit(struct ha_spool *spool)
{
    ha_buffer_deinit(&spool->memory);
    ha_close_at(&spool->fd);
    *spool = HA_SPOOL_INIT;
}

static ha_error *spill(struct ha_spool *spool)
{
    if (spool->fd < 0)
        TRY(ha_open_scratch_file(&spool->fd));
    int failure = ha_write_all(spool->fd, spool->memory.data, spool->memory.size);
    spool->memory.size = 0;
    return failure ? ha_fail_errno(failure, "cannot write to %s", ha_temporary_folder()) : NULL;
}

ha_error *ha_spool_add(struct ha_spool *spool, const void *data, size_t size)
{
    ha_put_bytes(&spool->memory, data, size);
    NEED(!spool->memory.failed);
    spool->size += size;
    return spool->memory.size > SPOOL_MEMORY_BYTES ? spill(spool) : NULL;
}

ha_error *ha_spool_finish(struct ha_spool *spool, const char *name, struct ha_blob *blob)
{
    if (spool->fd >= 0) {
        TRY(spill(spool));
        return map_file(spool->fd, spool->size, name, blob);
    }
    TRY(ha_blob_borrow(spool->memory.data, spool->memory.size, name, blob));
    if (blob->size) {
        blob->storage = HA_BLOB_HEAP;
        spool->memory = (struct ha_buffer){0};
    }
    return NULL;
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
        TRY(map_file(fd, (size_t)status.st_size, name, blob));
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
