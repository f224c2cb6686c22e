/* The course of one recording. */
#include "sampler/recorder.h"

#include "sampler/clock.h"
#include "sampler/command.h"
#include "sampler/dispatch.h"
#include "sampler/sampler.h"
#include "sampler/watcher.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>

#define TICK_TIME (10 * HA_MILLISECOND)

struct recorder {
    const struct ha_recording_request *request;
    struct ha_recording *recording;
    uint32_t pid;
    int pid_fd; /* readable once the process has ended; -1 where the kernel has no such thing */
    struct ha_command command;
    struct ha_watcher watcher;
    struct ha_stream stream;
    struct ha_dispatcher dispatcher;
    const struct ha_sampler_kind *kind;
    void *sampler;
    uint64_t begin, deadline, end;
    int signal;        /* that came with a request to stop, or 0 */
    ha_error *failure; /* which waits until the command has ended */
};

static void stop_sampler(struct recorder *recorder)
{
    if (recorder->sampler)
        recorder->kind->destroy(HA_TAKE(recorder->sampler));
}

static void recorder_deinit(struct recorder *recorder)
{
    stop_sampler(recorder);
    ha_command_deinit(&recorder->command);
    ha_watcher_deinit(&recorder->watcher);
    ha_dispatcher_deinit(&recorder->dispatcher);
    ha_stream_deinit(&recorder->stream);
    ha_close_at(&recorder->pid_fd);
    ha_error_destroy(recorder->failure);
}

static ha_error *start_kind(struct recorder *recorder, const struct ha_sampler_kind *kind)
{
    const struct ha_recording_request *request = recorder->request;
    struct ha_sampler_target target = {recorder->pid,     request->argv != NULL,
                                       request->options,  &recorder->stream,
                                       request->warnings, &recorder->recording->counted};
    stop_sampler(recorder);
    recorder->kind = kind;
    recorder->recording->sampler = kind->name;
    return kind->start(&target, &recorder->sampler);
}

static ha_error *start_sampler(struct recorder *recorder)
{
    enum ha_sampler choice = recorder->request->options->sampler;
    if (choice == HA_SAMPLER_PTRACE)
        return start_kind(recorder, &ha_ptrace_sampler);
    ha_error *refusal = start_kind(recorder, &ha_perf_sampler);
    if (!refusal || choice == HA_SAMPLER_PERF || ha_error_number(refusal) == ENOMEM)
        return refusal;
    ha_error *second = start_kind(recorder, &ha_ptrace_sampler);
    if (second) {
        ha_error_destroy(second);
        return refusal;
    }
    ha_warn(recorder->request->warnings,
            "sampling with ptrace, which is slower and coarser than perf events: %s",
            ha_error_message(refusal));
    ha_error_destroy(refusal);
    return NULL;
}

/* Kept to a few decades, so that sums of times do not overflow. */
static uint64_t nanoseconds(double seconds)
{
    return (uint64_t)(HA_MIN(seconds, 1e9) * HA_SECOND);
}

static void set_times(struct recorder *recorder)
{
    const ha_options *options = recorder->request->options;
    recorder->begin = ha_now() + nanoseconds(options->delay);
    recorder->deadline =
        options->duration > 0 ? recorder->begin + nanoseconds(options->duration) : UINT64_MAX;
    ha_stream_begin_at(&recorder->stream, recorder->begin);
}

static ha_error *prepare_command(struct recorder *recorder)
{
    const struct ha_recording_request *request = recorder->request;
    int unread = request->quiet ? HA_NULL_FILE : HA_OUR_FILE;
    HA_AUTO_CLOSE int output = unread;
    HA_AUTO_CLOSE int errors = HA_OUR_FILE;
    if (request->reads_output) {
        TRY(ha_watcher_add_pipe(&recorder->watcher, 0, !request->quiet, &output));
        TRY(ha_watcher_add_pipe(&recorder->watcher, 1, true, &errors));
    }
    return ha_command_prepare(&recorder->command, request->argv, request->environment,
                              (const int[]){unread, output, errors});
}

static ha_error *start(struct recorder *recorder)
{
    const struct ha_recording_request *request = recorder->request;
    if (request->argv) {
        TRY(prepare_command(recorder));
        recorder->pid = (uint32_t)recorder->command.pid;
    } else {
        recorder->pid = ha_thread_status(request->pid, "Tgid:");
        if (!ha_process_is_alive(recorder->pid))
            return ha_fail("no process with the id %u is running", request->pid);
    }
    recorder->pid_fd = (int)syscall(SYS_pidfd_open, recorder->pid, 0);
    ha_stream_begin_at(&recorder->stream, UINT64_MAX);
    TRY(start_sampler(recorder));
    if (request->argv)
        TRY(ha_watcher_start(&recorder->watcher, recorder->pid_fd));
    set_times(recorder);
    return request->argv ? ha_command_release(&recorder->command) : NULL;
}

static bool has_ended(const struct recorder *recorder)
{
    return recorder->command.pid ? ha_command_has_ended(&recorder->command)
                                 : !ha_process_is_alive(recorder->pid);
}

/* Waits for the next tick, the end of the process or a request to stop, and takes the request. */
static void wait_for_tick(struct recorder *recorder, uint64_t time)
{
    struct pollfd fds[] = {{recorder->request->options->stop_fd, POLLIN, 0},
                           {recorder->pid_fd, POLLIN, 0}};
    struct timespec span = {.tv_nsec = (long)time};
    if (TEMP_FAILURE_RETRY(ppoll(fds, HA_COUNT(fds), &span, NULL)) <= 0 || !fds[0].revents)
        return;
    uint8_t number = 0;
    recorder->recording->interrupted = true;
    if (read(fds[0].fd, &number, 1) == 1 && number < NSIG)
        recorder->signal = number;
}

/* Trouble of our own never ends the command. Only a lack of memory ends the recording. */
static void tell_observers(struct recorder *recorder)
{
    if (recorder->failure)
        return;
    ha_error *error = ha_dispatcher_update(&recorder->dispatcher, &recorder->stream);
    recorder->failure =
        ha_warn_instead(recorder->request->warnings,
                        ha_error_prefix(error, "the recording may lack samples or names"));
    if (recorder->failure)
        stop_sampler(recorder);
}

static void watch(struct recorder *recorder)
{
    for (uint64_t now; (now = ha_now()) < recorder->deadline;) {
        wait_for_tick(recorder, HA_MIN(TICK_TIME, recorder->deadline - now));
        if (recorder->recording->interrupted || has_ended(recorder) ||
            (recorder->failure && !recorder->command.pid))
            break;
        if (recorder->sampler && recorder->kind->flush)
            recorder->kind->flush(recorder->sampler);
        tell_observers(recorder);
    }
}

static void finish_sampling(struct recorder *recorder)
{
    recorder->end = ha_now();
    stop_sampler(recorder);
    /* The signal that has ended the process may have reached us just after. */
    if (!recorder->recording->interrupted)
        wait_for_tick(recorder, 0);
    tell_observers(recorder);
}

/*
 * The usage that waiting tells leaves out the time that a virtual machine was not running, so it
 * varies less than the sampler's clock. But it lacks the processes that nobody waited for.
 */
static void take_usage(struct recorder *recorder)
{
    struct ha_recording *recording = recorder->recording;
    uint64_t used = recorder->command.cpu_time;
    if (!recording->is_whole || recorder->request->options->delay > 0 ||
        recording->counted.cpu_time > used + used / 4 + 5 * HA_MILLISECOND)
        return;
    recording->counted.cpu_time = used;
    recording->user_time = recorder->command.user_time;
}

static ha_error *finish_command(struct recorder *recorder)
{
    struct ha_warnings *warnings = recorder->request->warnings;
    HA_AUTO_FREE ha_id_list family = {0};
    bool cut_short = !has_ended(recorder);
    if (cut_short || recorder->signal) {
        TRY(ha_dispatcher_survivors(&recorder->dispatcher, &family));
        ha_command_end(&recorder->command, recorder->signal, &family, warnings);
    }
    int status = ha_command_wait(&recorder->command, warnings);
    recorder->recording->status = cut_short && !recorder->signal ? 0 : status;
    recorder->recording->is_whole = !cut_short && !recorder->recording->interrupted;
    take_usage(recorder);
    ha_watcher_stop(&recorder->watcher);
    recorder->recording->transcript = recorder->watcher.transcript;
    recorder->watcher.transcript = (struct ha_transcript){0};
    NEED(!recorder->recording->transcript.text.failed);
    return NULL;
}

static void set_duration(struct recorder *recorder)
{
    uint64_t end =
        recorder->watcher.end ? HA_MIN(recorder->watcher.end, recorder->end) : recorder->end;
    recorder->recording->begin = recorder->begin;
    if (end > recorder->begin)
        recorder->recording->duration = end - recorder->begin;
    else
        ha_warn(recorder->request->warnings, "the recording ended before --delay was over");
}

void ha_recording_deinit(struct ha_recording *recording)
{
    ha_blob_deinit(&recording->data);
    ha_transcript_deinit(&recording->transcript);
}

ha_error *ha_record(const struct ha_recording_request *request, struct ha_recording *recording)
{
    *recording = (struct ha_recording){0};
    HA_SCOPED(recorder_deinit)
    struct recorder recorder = {
        .request = request,
        .recording = recording,
        .pid_fd = -1,
        .command = HA_COMMAND_INIT,
        .watcher = HA_WATCHER_INIT,
        .dispatcher = {request->observers, request->observer_count},
    };
    ha_stream_init(&recorder.stream, request->options->stacks);
    TRY(start(&recorder));
    watch(&recorder);
    finish_sampling(&recorder);
    if (request->argv)
        TRY(finish_command(&recorder));
    TRY(HA_TAKE(recorder.failure));
    set_duration(&recorder);
    return ha_stream_finish(&recorder.stream, request->warnings, &recording->data);
}
