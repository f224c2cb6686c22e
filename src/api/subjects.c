/* The public functions that make, save and destroy subjects. */
#include "base/unpack.h"
#include "hotasm.h"
#include "input/capture/save.h"
#include "input/open.h"
#include "input/sides.h"
#include "live/compare.h"
#include "live/record.h"

#include <stdio.h>

hotasm_error *hotasm_open(const hotasm_options *options, const char *const *paths, size_t count,
                          hotasm_subject **subject)
{
    return ha_open_paths(options, paths, count, subject);
}

hotasm_error *hotasm_open_memory(const hotasm_options *options, const void *data, size_t size,
                                 const char *name, hotasm_subject **subject)
{
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_borrow(data, size, name, &blob));
    TRY(ha_blob_unpack(&blob));
    return ha_open_blob(options, &blob, subject);
}

hotasm_error *hotasm_open_sides(const hotasm_options *options, const char *path,
                                hotasm_subject **base, hotasm_subject **changed)
{
    return ha_open_sides(options, path, base, changed);
}

ha_error *hotasm_record(const ha_options *options, const char *const *argv, ha_subject **subject,
                        int *status)
{
    *subject = NULL;
    if (!argv || !argv[0])
        return ha_fail("no command to record");
    struct ha_record_job job = {
        .argv = argv, .reads_scores = options->score != NULL, .is_counted = options->count};
    ha_error *error = ha_record_subject(options, &job, subject);
    if (status)
        *status = job.status;
    return error;
}

ha_error *hotasm_record_process(const ha_options *options, int pid, ha_subject **subject)
{
    char name[32];
    if (options->score)
        return ha_fail("--score reads a command's output, which a running process does not give");
    if (options->count)
        return ha_fail("--count runs a command again, which a running process does not allow");
    snprintf(name, sizeof name, "process %d", pid);
    return ha_record_subject(options, &(struct ha_record_job){.name = name, .pid = (uint32_t)pid},
                             subject);
}

hotasm_error *hotasm_record_sides(const hotasm_options *options, const char *base_command,
                                  const char *new_command, hotasm_subject **base,
                                  hotasm_subject **changed)
{
    return ha_record_sides(options, base_command, new_command, base, changed);
}

hotasm_error *hotasm_save(const hotasm_options *options, const hotasm_subject *subject,
                          const char *path)
{
    return ha_save_capture(options, subject, path, false);
}

hotasm_error *hotasm_save_keeping_old(const hotasm_options *options, const hotasm_subject *subject,
                                      const char *path)
{
    return ha_save_capture(options, subject, path, true);
}

void hotasm_subject_destroy(hotasm_subject *subject)
{
    ha_subject_destroy(subject);
}
