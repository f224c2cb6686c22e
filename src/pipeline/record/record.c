/* Joins the recorder, the runtimes' switches and the readers of live processes. */
#include "pipeline/record/record.h"

#include "hotasm.h"
#include "pipeline/live/live.h"
#include "pipeline/load/perf_data.h"
#include "pipeline/record/binaries.h"
#include "pipeline/record/code.h"
#include "pipeline/record/runtimes.h"
#include "record/folder.h"
#include "record/recorder.h"

#include <stdio.h>

struct recording_parts {
    struct ha_loader loader;
    char *folder;
    struct ha_environment environment;
    struct ha_runtime_watch runtimes;
    struct ha_live *live;
    struct ha_code_watch code;
    struct ha_binary_watch binaries;
    struct ha_recording recording;
};

static void parts_deinit(struct recording_parts *parts)
{
    ha_blob_deinit(&parts->recording.data);
    ha_binary_watch_deinit(&parts->binaries);
    ha_code_watch_deinit(&parts->code);
    ha_live_destroy(parts->live);
    ha_runtime_watch_deinit(&parts->runtimes);
    ha_environment_deinit(&parts->environment);
    ha_private_folder_remove(&parts->folder);
    ha_loader_deinit(&parts->loader);
}

static ha_error *set_switches(struct recording_parts *parts, const struct ha_record_job *job)
{
    TRY(ha_warn_instead(&parts->loader.subject->warnings,
                        ha_private_folder_create(&parts->folder)));
    unsigned conditions = (parts->loader.options->stacks ? HA_WITH_STACKS : 0) |
                          (parts->folder ? HA_WITH_FOLDER : 0) |
                          (access(".", W_OK) == 0 ? HA_IN_WRITABLE_PLACE : 0);
    TRY(ha_environment_init(&parts->environment, (const char *const *)environ, conditions,
                            parts->folder));
    parts->runtimes.environment = &parts->environment;
    parts->runtimes.command = job->name;
    return NULL;
}

static ha_error *sample(struct recording_parts *parts, const struct ha_record_job *job)
{
    const ha_options *options = parts->loader.options;
    struct ha_warnings *warnings = &parts->loader.subject->warnings;
    struct ha_observer live;
    TRY(ha_live_create(options, parts->folder, warnings, &parts->live));
    ha_live_observer(parts->live, &live);
    const struct ha_observer observers[] = {ha_runtime_watch_observer(&parts->runtimes),
                                            ha_binary_watch_observer(&parts->binaries), live,
                                            ha_code_watch_observer(&parts->code, parts->live)};
    struct ha_recording_request request = {
        .options = options,
        .argv = job->argv,
        .environment = parts->environment.entries.items,
        .quiet = job->quiet,
        .pid = job->pid,
        .observers = observers,
        .observer_count = HA_COUNT(observers),
        .warnings = warnings,
    };
    return ha_record(&request, &parts->recording);
}

static ha_error *load(struct recording_parts *parts, const struct ha_record_job *job)
{
    ha_subject *subject = parts->loader.subject;
    TRY(ha_live_finish(parts->live, &parts->loader));
    TRY(ha_code_watch_finish(&parts->code, &parts->loader));
    ha_runtime_watch_advise(&parts->runtimes, parts->loader.options->stacks, subject);
    ha_runtime_watch_name_images(&parts->runtimes, subject);
    TRY(ha_live_name_rest(parts->live, &parts->loader));
    TRY(ha_binary_watch_finish(&parts->binaries, &parts->loader));
    struct ha_run run = {NULL, job->name, parts->recording.sampler, parts->recording.duration};
    return ha_error_prefix(ha_load_own_samples(&parts->loader, &parts->recording.data, run), "%s",
                           job->name);
}

ha_error *ha_record_subject(const ha_options *options, struct ha_record_job *job,
                            ha_subject **subject)
{
    HA_SCOPED(parts_deinit) struct recording_parts parts = {0};
    *subject = NULL;
    TRY(ha_loader_init(&parts.loader, options, job->name));
    if (job->argv)
        TRY(set_switches(&parts, job));
    TRY(sample(&parts, job));
    job->status = parts.recording.status;
    job->interrupted = parts.recording.interrupted;
    TRY(load(&parts, job));
    return ha_loader_finish(&parts.loader, subject);
}

ha_error *hotasm_record(const ha_options *options, const char *const *argv, ha_subject **subject,
                        int *status)
{
    *subject = NULL;
    if (!argv || !argv[0])
        return ha_fail("no command to record");
    HA_AUTO_FREE struct ha_buffer line = {0};
    for (const char *const *argument = argv; *argument; argument++)
        ha_putf(&line, "%s%s", argument == argv ? "" : " ", *argument);
    struct ha_record_job job = {.name = ha_buffer_text(&line), .argv = argv};
    NEED(!line.failed);
    ha_error *error = ha_record_subject(options, &job, subject);
    if (status)
        *status = job.status;
    return error;
}

ha_error *hotasm_record_process(const ha_options *options, int pid, ha_subject **subject)
{
    char name[32];
    snprintf(name, sizeof name, "process %d", pid);
    return ha_record_subject(options, &(struct ha_record_job){.name = name, .pid = (uint32_t)pid},
                             subject);
}
