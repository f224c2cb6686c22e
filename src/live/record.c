/* Joins the recorder, the runtimes' switches and the readers of live processes. */
#include "live/record.h"

#include "harness/evidence.h"
#include "harness/scores.h"
#include "input/perf/kallsyms.h"
#include "input/perf/load.h"
#include "live/command_text.h"
#include "live/counting.h"
#include "live/held_binaries.h"
#include "live/helpers.h"
#include "live/live.h"
#include "model/command_name.h"
#include "sampler/clock.h"
#include "sampler/folder.h"
#include "sampler/recorder.h"

#include <stdio.h>

struct recording_parts {
    struct ha_loader loader;
    struct ha_arena arena;
    const char *name, *command; /* what reports call it, and its whole line */
    char *folder;
    struct ha_environment environment;
    struct ha_live live;
    struct ha_binary_watch binaries;
    struct ha_recording recording;
};

static void parts_deinit(struct recording_parts *parts)
{
    ha_recording_deinit(&parts->recording);
    ha_binary_watch_deinit(&parts->binaries);
    ha_live_deinit(&parts->live);
    ha_environment_deinit(&parts->environment);
    ha_private_folder_remove(&parts->folder);
    ha_loader_deinit(&parts->loader);
    ha_arena_deinit(&parts->arena);
}

static ha_error *find_names(struct recording_parts *parts, const struct ha_record_job *job,
                            bool with_arguments)
{
    HA_AUTO_FREE ha_word_list words = {0};
    for (const char *const *argument = job->argv; argument && *argument; argument++)
        NEED(ha_vec_push(&words, ha_str_of(*argument)));
    NEED(parts->command = ha_name_command(&parts->arena, &words, true));
    NEED(parts->name =
             job->name ? job->name : ha_name_command(&parts->arena, &words, with_arguments));
    return NULL;
}

static ha_error *set_switches(struct recording_parts *parts, const char *const *argv)
{
    TRY(ha_warn_instead(&parts->loader.subject->warnings,
                        ha_private_folder_create(&parts->folder)));
    HA_AUTO_FREE char *helpers = ha_find_helpers();
    HA_AUTO_FREE struct ha_buffer text = {0};
    ha_put_command_text(&text, argv);
    NEED(!text.failed);
    struct ha_launch launch = {parts->loader.options->stacks, parts->folder, helpers,
                               ha_buffer_str(&text)};
    return ha_environment_init(&parts->environment, (const char *const *)environ, &launch);
}

static ha_error *sample(struct recording_parts *parts, const struct ha_record_job *job)
{
    const ha_options *options = parts->loader.options;
    struct ha_warnings *warnings = &parts->loader.subject->warnings;
    struct ha_live_setup setup = {0};
    if (job->argv)
        setup = (struct ha_live_setup){&parts->environment, parts->folder, parts->command};
    TRY(ha_live_init(&parts->live, options, setup, warnings));
    const struct ha_observer observers[] = {ha_binary_watch_observer(&parts->binaries),
                                            ha_live_observer(&parts->live)};
    struct ha_recording_request request = {
        .options = options,
        .argv = job->argv,
        .environment = parts->environment.entries.items,
        .quiet = job->quiet,
        .reads_output = job->reads_scores,
        .pid = job->pid,
        .observers = observers,
        .observer_count = HA_COUNT(observers),
        .warnings = warnings,
    };
    return ha_record(&request, &parts->recording);
}

uint64_t ha_new_series(void)
{
    return ha_hash_mix(ha_hash_mix(ha_now(), (uint64_t)time(NULL)), (uint64_t)getpid()) >> 1 | 1;
}

static ha_error *describe_run(struct recording_parts *parts, const struct ha_record_job *job,
                              struct ha_own_run *own)
{
    const struct ha_recording *recording = &parts->recording;
    const char *score = parts->loader.options->score;
    *own = (struct ha_own_run){.run = {.command = parts->name,
                                       .sampler = recording->sampler,
                                       .duration = recording->duration,
                                       .cpu_time = recording->counted.cpu_time,
                                       .is_whole = recording->is_whole,
                                       .status = (uint32_t)recording->status,
                                       .series = job->series ? job->series : ha_new_series(),
                                       .round = job->round,
                                       .is_open_ended = job->is_open_ended},
                               .clocks = {recording->counted.cpu_time, recording->user_time,
                                          recording->counted.on_counter},
                               .begin = recording->begin,
                               .earlier = &parts->binaries.earlier};
    if (job->reads_scores)
        TRY(ha_read_scores(&recording->transcript, ha_compare_text(score, "auto") ? score : NULL,
                           recording->begin, parts->loader.subject, &own->run.harness));
    if (!own->run.harness)
        own->run.harness = ha_harness_of_command(parts->command);
    return NULL;
}

static ha_error *load(struct recording_parts *parts, const struct ha_record_job *job)
{
    TRY(ha_live_finish(&parts->live, &parts->loader));
    TRY(ha_binary_watch_finish(&parts->binaries, &parts->loader));
    struct ha_own_run own;
    TRY(describe_run(parts, job, &own));
    TRY(ha_error_prefix(ha_load_own_samples(&parts->loader, &parts->recording.data, &own), "%s",
                        parts->name));
    return ha_live_name_helpers(&parts->live, parts->loader.subject);
}

ha_error *ha_record_subject(const ha_options *options, struct ha_record_job *job,
                            ha_subject **subject)
{
    HA_SCOPED(parts_deinit) struct recording_parts parts = {0};
    *subject = NULL;
    TRY(find_names(&parts, job, options->with_arguments));
    TRY(ha_loader_init(&parts.loader, options, parts.name));
    if (job->kallsyms) {
        ha_kallsyms_release(parts.loader.kallsyms);
        parts.loader.kallsyms = ha_kallsyms_share(job->kallsyms);
    }
    if (job->argv)
        TRY(set_switches(&parts, job->argv));
    TRY(sample(&parts, job));
    job->status = parts.recording.status;
    job->interrupted = parts.recording.interrupted;
    job->printed = parts.recording.transcript.text.size + parts.recording.transcript.dropped;
    TRY(load(&parts, job));
    if (job->is_counted)
        TRY(ha_count_run(options, job, parts.loader.subject));
    return ha_loader_finish(&parts.loader, subject);
}
