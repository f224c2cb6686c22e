#include "live/compare.h"

#include "base/spool.h"
#include "harness/evidence.h"
#include "input/capture/capture.h"
#include "input/capture/save.h"
#include "input/loader.h"
#include "input/perf/kallsyms.h"
#include "live/record.h"
#include "model/command_name.h"
#include "model/select.h"
#include "sampler/clock.h"
#include "timing/stopping.h"

#include <errno.h>
#include <poll.h>

enum { STATUS_NOT_FOUND = 127 };
/* Without --runs: however long they take, however short they are, and where no clock decides. */
enum { FEWEST_RUNS = 3, MOST_RUNS = 500, USUAL_RUNS = 5 };
/* Reading more than this from a command would show in its time. */
enum { MOST_IDLE_OUTPUT = 1 << 20 };

static const char *const SIDE_NAMES[HA_SIDES] = {"base", "new"};

struct extent {
    uint64_t start, size;
};

struct comparison {
    const ha_options *options;
    ha_options silent; /* the same, but warnings are told only once, and progress is ours */
    const char *commands[HA_SIDES];
    const char *names[HA_SIDES];  /* for captures and reports */
    struct ha_data_finder finder; /* for all captures, so that a binary is surveyed once */
    struct ha_kallsyms *kallsyms; /* and the kernel's names are read once */
    struct ha_spool spool;        /* the runs' captures, one after another */
    HA_VEC(struct extent) captures[HA_SIDES];
    size_t last_kept[HA_SIDES];  /* the number in its file's name */
    ha_subject *timed[HA_SIDES]; /* they have only the runs and their scores */
    bool is_unread[HA_SIDES];    /* it prints much, and no scores */
    bool has_harness;
    uint64_t series, began;
    struct ha_warnings warnings;
    struct ha_arena arena;
    bool interrupted;
};

static void comparison_deinit(struct comparison *comparison)
{
    ha_spool_deinit(&comparison->spool);
    ha_kallsyms_release(comparison->kallsyms);
    ha_data_finder_deinit(&comparison->finder);
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_free(&comparison->captures[side]);
        ha_subject_destroy(comparison->timed[side]);
    }
    ha_warnings_deinit(&comparison->warnings);
    ha_arena_deinit(&comparison->arena);
}

static void warn_once(void *warnings, const char *message)
{
    ha_warn(warnings, "%s", message);
}

static ha_error *make_folder(const char *keep)
{
    struct stat status;
    if ((mkdir(keep, 0777) && errno != EEXIST) || stat(keep, &status) || access(keep, W_OK))
        return ha_fail_errno(errno, "cannot keep captures in %s", keep);
    return S_ISDIR(status.st_mode) ? NULL
                                   : ha_fail_errno(ENOTDIR, "cannot keep captures in %s", keep);
}

/* Under the first number that is free, so that earlier captures in the folder stay. */
static ha_error *keep_capture(struct comparison *comparison, int side, struct ha_buffer *capture)
{
    const char *path;
    do
        NEED(path =
                 ha_arena_printf(&comparison->arena, "%s/%s-%zu.hotasm", comparison->options->keep,
                                 SIDE_NAMES[side], ++comparison->last_kept[side]));
    while (access(path, F_OK) == 0);
    HA_AUTO_OUTPUT struct ha_output output = HA_OUTPUT_INIT;
    TRY(ha_output_open(&output, path, HA_FOR_OWNER));
    TRY(ha_sink_flush(&output.sink, capture));
    return ha_output_commit(&output);
}

static int collect(void *buffer, const void *data, size_t size)
{
    ha_put_bytes(buffer, data, size);
    return ((struct ha_buffer *)buffer)->failed ? ENOMEM : 0;
}

static ha_error *save_run(struct comparison *comparison, int side, const ha_subject *subject)
{
    HA_AUTO_FREE struct ha_buffer capture = {0};
    comparison->finder.generation++;
    TRY(ha_write_capture(&comparison->silent, subject, &comparison->finder,
                         &(struct ha_sink){collect, &capture, "a capture"}));
    struct extent extent = {comparison->spool.size, capture.size};
    TRY(ha_spool_add(&comparison->spool, capture.data, capture.size));
    NEED(ha_vec_push(&comparison->captures[side], extent));
    return comparison->options->keep ? keep_capture(comparison, side, &capture) : NULL;
}

static ha_error *check_status(struct comparison *comparison, int side, int status)
{
    if (status && !comparison->options->ignore_failure)
        return ha_fail("'%s' failed with status %d%s", comparison->commands[side], status,
                       status == STATUS_NOT_FOUND ? ": command not found"
                                                  : "; to compare anyway, add --ignore-failure");
    if (status)
        ha_warn(&comparison->warnings, "'%s' failed with status %d", comparison->names[side],
                status);
    return NULL;
}

static bool stop_was_requested(const ha_options *options)
{
    return poll(&(struct pollfd){options->stop_fd, POLLIN, 0}, 1, 0) > 0;
}

static ha_error *note_times(struct comparison *comparison, int side, const ha_subject *subject)
{
    ha_subject *timed = comparison->timed[side];
    const ha_text_list *patterns = &comparison->options->benchmark_patterns;
    struct ha_score own;
    comparison->has_harness = comparison->has_harness || ha_harness_of(subject);
    TRY(ha_subject_add_run(timed, subject->runs.items[0], &own.run));
    ha_vec_each (score, &subject->scores) {
        const char *name = subject->benchmarks.items[score->benchmark];
        bool is_wanted = !patterns->count;
        ha_vec_each (pattern, patterns)
            is_wanted |= ha_text_matches(name, *pattern);
        own.seconds = score->seconds;
        TRY(ha_subject_add_benchmark(timed, name, &own.benchmark));
        NEED(!is_wanted || ha_vec_push(&timed->scores, own));
    }
    return NULL;
}

/* A warm-up has the round HA_NONE. */
static ha_error *run_once(struct comparison *comparison, int side, uint32_t round)
{
    const char *command = comparison->commands[side];
    struct ha_record_job job = {.name = comparison->names[side],
                                .argv = (const char *[]){"/bin/sh", "-c", command, NULL},
                                .quiet = true,
                                .reads_scores = !comparison->is_unread[side],
                                .is_counted = comparison->options->count && round == 0,
                                .series = comparison->series,
                                .round = round,
                                .is_open_ended = !comparison->options->runs,
                                .kallsyms = comparison->kallsyms};
    if ((comparison->interrupted = stop_was_requested(comparison->options)))
        return NULL;
    HA_AUTO_SUBJECT ha_subject *subject = NULL;
    TRY(ha_record_subject(&comparison->silent, &job, &subject));
    if ((comparison->interrupted = job.interrupted))
        return NULL;
    TRY(check_status(comparison, side, job.status));
    if (job.printed > MOST_IDLE_OUTPUT && !subject->scores.count &&
        !comparison->captures[side].count) {
        comparison->is_unread[side] = true;
        return round == HA_NONE ? NULL : run_once(comparison, side, round);
    }
    if (round == HA_NONE)
        return NULL;
    TRY(note_times(comparison, side, subject));
    return save_run(comparison, side, subject);
}

/* The Thue-Morse order, AB BA BA AB and so on, gives neither side the better part of any drift. */
static ha_error *run_pair(struct comparison *comparison, uint32_t round)
{
    int first = round == HA_NONE ? HA_BASE : __builtin_parity(round);
    TRY(run_once(comparison, first, round));
    return comparison->interrupted ? NULL : run_once(comparison, !first, round);
}

static double seconds_spent(const struct comparison *comparison)
{
    return (double)(ha_now() - comparison->began) / HA_SECOND;
}

static ha_error *has_enough(const struct comparison *comparison, uint32_t rounds, bool *is_enough)
{
    const ha_options *options = comparison->options;
    bool is_late = seconds_spent(comparison) >= options->max_time;
    *is_enough = options->runs ? rounds == options->runs
                               : rounds == MOST_RUNS || (is_late && rounds >= FEWEST_RUNS);
    if (*is_enough || options->runs)
        return NULL;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_timing timing;
    TRY(ha_time_sides((const ha_subject *const *)comparison->timed, &arena, &timing));
    bool has_figures = timing.shared_count ||
                       (!comparison->has_harness && (ha_was_tested(&timing.wall.comparison) ||
                                                     ha_was_tested(&timing.cpu.comparison)));
    *is_enough =
        has_figures ? ha_timing_is_settled(&timing, options->fail_on_slower) : rounds >= USUAL_RUNS;
    return NULL;
}

static ha_error *tell_progress(const struct comparison *comparison, uint32_t rounds)
{
    const ha_options *options = comparison->options;
    enum { STEPS = 100 };
    if (options->runs)
        return ha_progress(options, "recording", rounds, options->runs);
    double part = fmin(seconds_spent(comparison) / options->max_time, 1);
    return ha_progress(options, "recording", (uint64_t)(part * (STEPS - 1)), STEPS);
}

static ha_error *run_all(struct comparison *comparison)
{
    const ha_options *options = comparison->options;
    for (unsigned i = 0; i < options->warmup && !comparison->interrupted; i++) {
        TRY(ha_progress(options, "warming up", i, options->warmup + 1));
        TRY(run_pair(comparison, HA_NONE));
    }
    comparison->began = ha_now();
    uint32_t rounds = 0;
    for (bool is_enough = false; !is_enough && !comparison->interrupted;) {
        TRY(tell_progress(comparison, rounds));
        TRY(run_pair(comparison, rounds));
        if (!rounds && options->count)
            comparison->began = ha_now();
        rounds += !comparison->interrupted;
        TRY(has_enough(comparison, rounds, &is_enough));
    }
    TRY(ha_progress(options, "recording", 1, 1));
    if (!rounds)
        return ha_fail("stopped before both commands had run once");
    if (comparison->interrupted && options->runs)
        ha_warn(&comparison->warnings, "stopped after %u of %u runs", rounds, options->runs);
    else if (comparison->interrupted)
        ha_warn(&comparison->warnings, "stopped before the verdict was clear");
    comparison->captures[HA_BASE].count = comparison->captures[HA_NEW].count = rounds;
    return NULL;
}

static ha_error *load_side(struct comparison *comparison, const struct ha_blob *captures, int side,
                           ha_subject **subject)
{
    HA_AUTO_LOADER struct ha_loader loader = {0};
    TRY(ha_loader_init(&loader, &comparison->silent, comparison->names[side]));
    ha_vec_each (extent, &comparison->captures[side]) {
        HA_AUTO_BLOB struct ha_blob capture = {0};
        TRY(ha_blob_borrow(captures->data + extent->start, extent->size, SIDE_NAMES[side],
                           &capture));
        TRY(ha_load_capture(&loader, &capture));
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
        .finder = {options},
        .spool = HA_SPOOL_INIT,
        .warnings = {.listener = options->on_warning, .context = options->warning_context},
    };
    for (int side = 0; side < HA_SIDES; side++) {
        const char *own = comparison.commands[side], *other = comparison.commands[!side];
        NEED(comparison.names[side] =
                 options->with_arguments ? own
                                         : ha_name_compared_command(&comparison.arena, own, other));
        NEED(comparison.timed[side] = ha_subject_create());
    }
    NEED(comparison.kallsyms = ha_kallsyms_create(HA_KALLSYMS));
    comparison.series = ha_new_series();
    comparison.silent.on_progress = NULL;
    comparison.silent.on_warning = warn_once;
    comparison.silent.warning_context = &comparison.warnings;
    if (options->keep)
        TRY(make_folder(options->keep));
    TRY(run_all(&comparison));
    HA_AUTO_BLOB struct ha_blob captures = {0};
    TRY(ha_spool_finish(&comparison.spool, "the captures", &captures));
    TRY(load_side(&comparison, &captures, HA_BASE, base));
    ha_error *error = load_side(&comparison, &captures, HA_NEW, changed);
    if (error)
        ha_subject_destroy(HA_TAKE(*base));
    return error;
}
