#include "live/compare.h"

#include "input/capture/capture.h"
#include "input/capture/save.h"
#include "input/loader.h"
#include "live/record.h"
#include "sampler/folder.h"

#include <errno.h>
#include <poll.h>

enum { BASE, NEW, SIDES };
enum { STATUS_NOT_FOUND = 127 };

static const char *const SIDE_NAMES[SIDES] = {"base", "new"};

struct comparison {
    const ha_options *options;
    ha_options silent; /* the same, but warnings are told only once, and progress is ours */
    const char *commands[SIDES];
    const char *folder;
    char *private_folder;
    ha_text_list captures[SIDES];
    struct ha_warnings warnings;
    struct ha_arena arena;
    bool interrupted;
};

static void comparison_deinit(struct comparison *comparison)
{
    ha_private_folder_remove(&comparison->private_folder);
    ha_vec_free(&comparison->captures[BASE]);
    ha_vec_free(&comparison->captures[NEW]);
    ha_warnings_deinit(&comparison->warnings);
    ha_arena_deinit(&comparison->arena);
}

static void warn_once(void *warnings, const char *message)
{
    ha_warn(warnings, "%s", message);
}

static ha_error *choose_folder(struct comparison *comparison)
{
    const char *keep = comparison->options->keep;
    struct stat status;
    if (!keep)
        TRY(ha_private_folder_create(&comparison->private_folder));
    else if ((mkdir(keep, 0777) && errno != EEXIST) || stat(keep, &status) || access(keep, W_OK))
        return ha_fail_errno(errno, "cannot keep captures in %s", keep);
    else if (!S_ISDIR(status.st_mode))
        return ha_fail_errno(ENOTDIR, "cannot keep captures in %s", keep);
    comparison->folder = keep ? keep : comparison->private_folder;
    return NULL;
}

/* Under the first number that is free, so that earlier captures in the folder stay. */
static ha_error *save_run(struct comparison *comparison, int side, const ha_subject *subject)
{
    ha_text_list *captures = &comparison->captures[side];
    const char *path;
    size_t number = captures->count;
    do
        NEED(path = ha_arena_printf(&comparison->arena, "%s/%s-%zu.hotasm", comparison->folder,
                                    SIDE_NAMES[side], ++number));
    while (access(path, F_OK) == 0);
    TRY(ha_save_capture(&comparison->silent, subject, path));
    NEED(ha_vec_push(captures, path));
    return NULL;
}

static ha_error *check_status(struct comparison *comparison, const char *command, int status)
{
    if (status && !comparison->options->ignore_failure)
        return ha_fail("'%s' failed with status %d%s", command, status,
                       status == STATUS_NOT_FOUND ? ": command not found"
                                                  : "; to compare anyway, add --ignore-failure");
    if (status)
        ha_warn(&comparison->warnings, "'%s' failed with status %d", command, status);
    return NULL;
}

static bool stop_was_requested(const ha_options *options)
{
    return poll(&(struct pollfd){options->stop_fd, POLLIN, 0}, 1, 0) > 0;
}

static ha_error *run_once(struct comparison *comparison, int side, bool counts)
{
    const char *command = comparison->commands[side];
    struct ha_record_job job = {
        .name = command, .argv = (const char *[]){"/bin/sh", "-c", command, NULL}, .quiet = true};
    if ((comparison->interrupted = stop_was_requested(comparison->options)))
        return NULL;
    ha_subject *subject;
    TRY(ha_record_subject(&comparison->silent, &job, &subject));
    comparison->interrupted = job.interrupted;
    ha_error *error = job.interrupted ? NULL : check_status(comparison, command, job.status);
    if (!error && counts && !job.interrupted)
        error = save_run(comparison, side, subject);
    ha_subject_destroy(subject);
    return error;
}

static ha_error *run_all(struct comparison *comparison)
{
    const ha_options *options = comparison->options;
    uint64_t warmups = (uint64_t)SIDES * options->warmup;
    uint64_t total = warmups + (uint64_t)SIDES * options->runs;
    for (uint64_t i = 0; i < total && !comparison->interrupted; i++) {
        TRY(ha_progress(options, "recording", i, total));
        TRY(run_once(comparison, (int)(i % SIDES), i >= warmups));
    }
    TRY(ha_progress(options, "recording", total, total));
    size_t complete = comparison->captures[NEW].count;
    if (!complete)
        return ha_fail("stopped before both commands had run once");
    if (comparison->interrupted)
        ha_warn(&comparison->warnings, "stopped after %zu of %u runs", complete, options->runs);
    return NULL;
}

static ha_error *load_side(struct comparison *comparison, int side, ha_subject **subject)
{
    HA_AUTO_LOADER struct ha_loader loader = {0};
    TRY(ha_loader_init(&loader, &comparison->silent, comparison->commands[side]));
    ha_vec_each (path, &comparison->captures[side]) {
        HA_AUTO_BLOB struct ha_blob capture = {0};
        TRY(ha_blob_open_file(*path, &capture));
        TRY(ha_error_prefix(ha_load_capture(&loader, &capture), "%s", *path));
    }
    ha_warnings_add(&loader.subject->warnings, &comparison->warnings);
    TRY(ha_loader_finish(&loader, subject));
    (*subject)->warnings.listener = comparison->options->on_warning;
    (*subject)->warnings.context = comparison->options->warning_context;
    return NULL;
}

ha_error *ha_record_sides(const ha_options *options, const char *base_command,
                          const char *new_command, ha_subject **base, ha_subject **changed)
{
    *base = *changed = NULL;
    HA_SCOPED(comparison_deinit)
    struct comparison comparison = {
        .options = options,
        .silent = *options,
        .commands = {base_command, new_command},
        .warnings = {.listener = options->on_warning, .context = options->warning_context},
    };
    comparison.silent.on_progress = NULL;
    comparison.silent.on_warning = warn_once;
    comparison.silent.warning_context = &comparison.warnings;
    TRY(choose_folder(&comparison));
    TRY(run_all(&comparison));
    TRY(load_side(&comparison, BASE, base));
    ha_error *error = load_side(&comparison, NEW, changed);
    if (error)
        ha_subject_destroy(HA_TAKE(*base));
    return error;
}
