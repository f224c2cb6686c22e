/* The command that is recorded: starting it once a sampler is ready, and ending it early. */
#pragma once

#include "base/warnings.h"
#include "sampler/procfs.h"

struct ha_command {
    const char *name;
    int pid;     /* 0 if there is none to wait for */
    int witness; /* a process that shows whether a signal went to the whole process group, or 0 */
    int channel; /* to the child, until it runs the command */
    /* Once it has been waited for: nanoseconds, with the descendants that it waited for. */
    uint64_t cpu_time, user_time;
};

#define HA_COMMAND_INIT ((struct ha_command){.channel = -1})

enum { HA_OUR_FILE = -1, HA_NULL_FILE = -2, HA_STANDARD_FILES = 3 };

/* Makes a child that waits. Each of its standard `files` is a descriptor or one of the above. */
HA_CHECKED ha_error *ha_command_prepare(struct ha_command *command, const char *const *argv,
                                        const char *const *environment, const int *files);
/* Lets the child run the command, and fails if it cannot. */
HA_CHECKED ha_error *ha_command_release(struct ha_command *command);
bool ha_command_has_ended(const struct ha_command *command);
/*
 * Ends the command and those of `family` that share its process group or ours. They are sent
 * `signal`, unless it is 0 or they got it as we did, then SIGTERM and at last SIGKILL, with time
 * in between.
 */
void ha_command_end(struct ha_command *command, int signal, ha_id_list *family,
                    struct ha_warnings *warnings);
/* Waits for the command, and gives what a shell would report. */
int ha_command_wait(struct ha_command *command, struct ha_warnings *warnings);
/* Kills a command that has not been waited for. */
void ha_command_deinit(struct ha_command *command);
