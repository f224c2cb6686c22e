/* One recording, made into a subject. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

struct ha_record_job {
    const char *name;        /* of the subject; NULL to name it after `argv` */
    const char *const *argv; /* NULL to attach to `pid` */
    uint32_t pid;
    bool quiet; /* the command has no standard input, and its standard output is not shown */
    bool reads_scores;
    bool is_counted; /* it is run once more, under Valgrind */
    /* As a run has them; a recording without a series is one of its own. */
    uint64_t series;
    uint32_t round;
    bool is_open_ended;
    struct ha_kallsyms *kallsyms; /* to share with other recordings; or NULL */

    int status;       /* as hotasm_record() gives it */
    bool interrupted; /* by the options' stop_fd */
    uint64_t printed; /* bytes, if scores were read */
};

/* Fills in the job's last three fields. */
HA_CHECKED ha_error *ha_record_subject(const ha_options *options, struct ha_record_job *job,
                                       ha_subject **subject);

/* A number for a series that no other has. */
uint64_t ha_new_series(void);
