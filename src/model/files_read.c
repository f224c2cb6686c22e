#include "model/files_read.h"

#include <limits.h>
#include <stdio.h>

static const ha_subject *whole_of(const ha_subject *subject)
{
    while (subject->whole)
        subject = subject->whole;
    return subject;
}

ha_error *ha_note_file_read(ha_subject *subject, const struct stat *status)
{
    uint32_t *mark = ha_map_place(&subject->files_read, status->st_dev, status->st_ino);
    NEED(mark);
    *mark = true;
    return NULL;
}

static bool is_mapped(const struct stat *file)
{
    HA_AUTO_BLOB struct ha_blob maps = {0};
    ha_error_destroy(ha_blob_open_file("/proc/self/maps", &maps));
    for (ha_str rest = ha_blob_str(&maps); rest.size;) {
        ha_str line = ha_str_cut(&rest, '\n');
        ha_str name = ha_str_from(line, ha_str_find(line, "/"));
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%.*s", HA_STR_ARGS(name));
        if (name.size && stat(path, &status) == 0 && ha_is_same_file(&status, file))
            return true;
    }
    return false;
}

ha_error *ha_check_not_read(const ha_subject *subject, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
        return NULL;
    if (ha_map_get(&whole_of(subject)->files_read, status.st_dev, status.st_ino) != HA_NONE ||
        is_mapped(&status))
        return ha_fail("%s is also an input, and would be overwritten", path);
    return NULL;
}

ha_error *ha_check_images_unchanged(const ha_subject *subject)
{
    ha_vec_each (image, &whole_of(subject)->images) {
        const struct ha_blob *blob = &(*image)->blob;
        if (blob->storage == HA_BLOB_MAPPED)
            TRY(ha_check_unchanged(blob->name, &blob->status));
    }
    return NULL;
}
