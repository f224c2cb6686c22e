#include "input/backup.h"

#include "base/output.h"
#include "input/open.h"

static bool has_failed(const ha_subject *subject)
{
    return subject && subject->runs.count == 1 && subject->runs.items[0].status;
}

static bool is_of_failed_command(const char *path)
{
    ha_subject *subject = NULL;
    ha_error_destroy(ha_open_paths(&HA_OPTIONS_INIT, &path, 1, &subject));
    bool failed = has_failed(subject);
    ha_subject_destroy(subject);
    return failed;
}

ha_error *ha_back_up(const char *path, const ha_subject *next)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size ||
        ha_own_descriptor(path, &status) >= 0)
        return NULL;
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_putf(&name, "%s.old", path);
    NEED(*ha_buffer_text(&name));
    if (has_failed(next) && access(name.data, F_OK) == 0 && is_of_failed_command(path))
        return NULL;
    HA_AUTO_BLOB struct ha_blob old = {0};
    HA_AUTO_OUTPUT struct ha_output output = HA_OUTPUT_INIT;
    TRY(ha_blob_open_file(path, &old));
    TRY(ha_output_open(&output, name.data, HA_FOR_OWNER));
    TRY(ha_sink_flush(&output.sink, &(struct ha_buffer){(char *)old.data, old.size, old.size}));
    return ha_output_commit(&output);
}
