#include "live/counting.h"

#include "base/program.h"
#include "harness/evidence.h"
#include "input/callgrind/join.h"
#include "sampler/clock.h"
#include "sampler/command.h"
#include "sampler/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>

/* Shares of the samples. */
static const double worth_a_warning = 0.05, most_generated = 0.5;

/* The caches are stated, so that results are the same on every machine. */
static const char *const flags[] = {
    "--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--collect-jumps=yes",
    "--compress-pos=no", "--compress-strings=no", "--skip-plt=no", "--cache-sim=yes",
    "--branch-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64",
    "--trace-children=yes", "--vgdb=no", "--command-line-only=yes",
    /* A child would otherwise count all that its parent did once more. */
    "--dump-before=fork", "--dump-before=_Fork"};

struct counting {
    const ha_options *options;
    const struct ha_record_job *job;
    ha_subject *subject;
    char *valgrind, *folder;
    struct ha_arena arena;
    ha_text_list argv;
    struct ha_command command;
    struct ha_count_join join;
    const char *complaint; /* of Valgrind's */
};

static void counting_deinit(struct counting *counting)
{
    ha_command_deinit(&counting->command);
    ha_private_folder_remove(&counting->folder);
    ha_count_join_deinit(&counting->join);
    ha_vec_free(&counting->argv);
    ha_arena_deinit(&counting->arena);
    free(counting->valgrind);
}

static double generated_share(const ha_subject *subject)
{
    double all = 0, generated = 0;
    ha_vec_each (function, &subject->functions) {
        ha_vec_each (hit, &(*function)->hits) {
            all += (double)hit->cost.samples;
            generated += (*function)->image->kind == HA_IMAGE_JIT ? (double)hit->cost.samples : 0;
        }
    }
    return all > 0 ? generated / all : 0;
}

static ha_error *make_arguments(struct counting *counting)
{
    const char *out =
        ha_arena_printf(&counting->arena, "--callgrind-out-file=%s/counts.%%p", counting->folder);
    const char *log = ha_arena_printf(&counting->arena, "--log-file=%s/log.%%p", counting->folder);
    ha_text_list *argv = &counting->argv;
    NEED(out && log && ha_vec_push(argv, counting->valgrind));
    for (size_t i = 0; i < HA_COUNT(flags); i++)
        NEED(ha_vec_push(argv, flags[i]));
    NEED(ha_vec_push(argv, out) && ha_vec_push(argv, log) && ha_vec_push(argv, "--"));
    for (const char *const *argument = counting->job->argv; *argument; argument++)
        NEED(ha_vec_push(argv, *argument));
    NEED(ha_vec_push(argv, NULL));
    return NULL;
}

/* A file on standard input is read again from its start; nothing else can be. */
static int reopen_input(const struct ha_record_job *job)
{
    struct stat status;
    bool is_file = !job->quiet && fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
    return is_file ? open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC) : -1;
}

static ha_error *run(struct counting *counting, int *status)
{
    enum { POLL_MILLISECONDS = 10 };
    struct ha_command *command = &counting->command;
    HA_AUTO_CLOSE int input = reopen_input(counting->job);
    const int files[] = {input < 0 ? HA_NULL_FILE : input, HA_NULL_FILE, HA_NULL_FILE};
    TRY(ha_command_prepare(command, counting->argv.items, (const char *const *)environ, files));
    TRY(ha_command_release(command));
    while (!ha_command_has_ended(command)) {
        if (poll(&(struct pollfd){counting->options->stop_fd, POLLIN, 0}, 1, POLL_MILLISECONDS) >
            0) {
            ha_command_end(command, SIGTERM, &(ha_id_list){0}, NULL);
            return ha_fail("it was stopped");
        }
        TRY(ha_check_cancelled(counting->options));
    }
    *status = ha_command_wait(command, NULL);
    return NULL;
}

static void look_for_complaint(struct counting *counting, ha_str log)
{
    if (ha_str_has(log, "Unrecognised instruction") || ha_str_has(log, "unhandled instruction"))
        counting->complaint = "Valgrind cannot run one of the program's instructions, as with "
                              "AVX-512 or SVE; build it without those";
    else if (ha_str_has(log, "debuginfo reader") && ha_str_has(log, "Giving up"))
        counting->complaint = "Valgrind cannot read the program's debug information; build it "
                              "with -gdwarf-4, or install a later Valgrind";
}

static ha_error *read_file(struct counting *counting, const char *name)
{
    const char *path = ha_arena_printf(&counting->arena, "%s/%s", counting->folder, name);
    HA_AUTO_BLOB struct ha_blob blob = {0};
    NEED(path);
    TRY(ha_blob_open_file(path, &blob));
    if (ha_str_starts(ha_str_of(name), "counts"))
        return ha_join_counts(&counting->join, ha_blob_str(&blob));
    look_for_complaint(counting, ha_blob_str(&blob));
    return NULL;
}

static ha_error *read_files(struct counting *counting)
{
    DIR *folder = opendir(counting->folder);
    if (!folder)
        return ha_fail_errno(errno, "cannot read %s", counting->folder);
    ha_error *error = NULL;
    for (struct dirent *entry; !error && (entry = readdir(folder));)
        error = entry->d_name[0] == '.' ? NULL : read_file(counting, entry->d_name);
    closedir(folder);
    return error;
}

/* Valgrind takes many times as long for the same work. */
static const char *why_work_differs(const struct counting *counting)
{
    enum { LEAST_SLOWDOWN = 3 };
    const struct ha_run *timed = counting->subject->runs.items;
    if (ha_harness_of(counting->subject))
        return "a benchmark harness chooses how often to repeat";
    if (counting->options->delay > 0)
        return "it has no --delay";
    bool is_slower = counting->command.cpu_time > LEAST_SLOWDOWN * timed->cpu_time;
    uint64_t in_binaries = 0, all = 0;
    ha_vec_each (function, &counting->subject->functions) {
        all += (*function)->hits.count;
        in_binaries += (*function)->image->kind == HA_IMAGE_ELF ? (*function)->hits.count : 0;
    }
    return is_slower || 2 * in_binaries < all ? NULL : "the command seems to run for a fixed time";
}

static ha_error *take_counts(struct counting *counting)
{
    ha_subject *subject = counting->subject;
    const struct ha_function *uncovered = NULL;
    double share;
    TRY(ha_finish_joining(&counting->join, &share, &uncovered));
    const char *reason = why_work_differs(counting);
    subject->runs.items->instructions = counting->join.instructions;
    subject->runs.items->count_kinds = 2 * HA_HAS_EXACT_COUNTS - 1;
    subject->runs.items->counts_differ = reason;
    if (reason)
        ha_warn(&subject->warnings,
                "the counted run of %s did another amount of work, since %s; only rates are used",
                subject->name, reason);
    if (share >= worth_a_warning)
        ha_warn(
            &subject->warnings,
            "the counted run of %s differs: code with %.0f%% of the samples, such as %s, did not "
            "run under Valgrind and has no counts",
            subject->name, 100 * share, uncovered->title);
    return NULL;
}

static ha_error *check_countable(struct counting *counting)
{
    double generated = generated_share(counting->subject);
    if (generated > most_generated)
        return ha_fail(
            "most of its time is in JIT code, and under Valgrind a runtime would compile "
            "other code");
    if (!counting->subject->runs.items->is_whole)
        return ha_fail("the timed run did not end by itself");
    if (!(counting->valgrind = ha_find_program("valgrind")))
        return ha_fail("Valgrind is not installed; on Debian, `apt install valgrind`");
    if (generated >= worth_a_warning)
        ha_warn(&counting->subject->warnings,
                "JIT code has no counts, since under Valgrind a runtime compiles other code");
    return NULL;
}

static ha_error *count(struct counting *counting)
{
    int status = 0;
    TRY(check_countable(counting));
    TRY(ha_private_folder_create(&counting->folder));
    TRY(make_arguments(counting));
    TRY(run(counting, &status));
    TRY(read_files(counting));
    if (counting->complaint)
        return ha_fail("%s", counting->complaint);
    if (status != counting->job->status)
        return ha_fail("the run differs: under Valgrind it ended with status %d, and alone with %d",
                       status, counting->job->status);
    return counting->join.instructions ? take_counts(counting) : ha_fail("Valgrind wrote none");
}

ha_error *ha_count_run(const ha_options *options, const struct ha_record_job *job,
                       ha_subject *subject)
{
    HA_SCOPED(counting_deinit)
    struct counting counting = {options, job, subject, .command = HA_COMMAND_INIT,
                                .join = {subject}};
    if (!subject->runs.count)
        return NULL;
    TRY(ha_progress(options, "counting", 0, 1));
    TRY(ha_warn_instead(&subject->warnings,
                        ha_error_prefix(count(&counting), "no counts for %s", subject->name)));
    return ha_progress(options, "counting", 1, 1);
}
