/* One recording, made into a subject. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

struct ha_record_job {
    const char *name;        /* of the subject: the command as one line, or the process */
    const char *const *argv; /* NULL to attach to `pid` */
    uint32_t pid;
    bool quiet; /* the command gets /dev/null as its standard input and output */

    int status;       /* as hotasm_record() gives it */
    bool interrupted; /* by the options' stop_fd */
};

/* Fills in the job's last two fields. */
HA_CHECKED ha_error *ha_record_subject(const ha_options *options, struct ha_record_job *job,
                                       ha_subject **subject);
