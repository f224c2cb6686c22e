/* Records a command as hotasm does, but reads no JIT code and names nothing. Keeps no result. */
#include "live/held_binaries.h"
#include "sampler/recorder.h"

#include <hotasm.h>
#include <stdio.h>
#include <unistd.h>

static ha_error *record(const ha_options *options, char **command)
{
    HA_SCOPED(ha_binary_watch_deinit) struct ha_binary_watch binaries = {0};
    HA_SCOPED(ha_recording_deinit) struct ha_recording recording = {0};
    struct ha_observer observer = ha_binary_watch_observer(&binaries);
    struct ha_recording_request request = {.options = options,
                                           .argv = (const char *const *)command,
                                           .environment = (const char *const *)environ,
                                           .observers = &observer,
                                           .observer_count = 1};
    return ha_record(&request, &recording);
}

int main(int count, char **arguments)
{
    hotasm_options *options = NULL;
    hotasm_error *error = count > 1 ? hotasm_options_create(&options) : ha_fail("give a command");
    if (!error)
        error = record(options, arguments + 1);
    hotasm_options_destroy(options);
    if (!error)
        return 0;
    fprintf(stderr, "sample_only: %s\n", hotasm_error_message(error));
    hotasm_error_destroy(error);
    return 2;
}
