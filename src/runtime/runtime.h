/* The runtimes that make code as they run, and how each is made to describe that code. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

/* What a switch depends on. A switch that depends on nothing is always set. */
enum ha_condition {
    HA_WITH_STACKS = 1 << 0,
    HA_WITH_FOLDER = 1 << 1,      /* there is a private folder; its path ends the value */
    HA_IN_WRITABLE_PLACE = 1 << 2 /* files can be made in the working folder */
};

/* A file that a switch makes the runtime leave behind. */
struct ha_leftover {
    /* A glob, in which '@' is the process id. A relative one is where the process writes. */
    const char *pattern;
    /* With one of these in a command line or environment, the user wants the file too. */
    const char *asked_by[5];
};

/* An environment variable that a runtime reads. Its arrays end at the first NULL. */
struct ha_switch {
    const char *variable;
    const char *value;
    unsigned conditions;
    /* A list of options gets the value before the user's own, which therefore win. Any other
       variable is left alone if it is set, or if one of `unless` is. */
    bool is_list;
    const char *unless[4];
    struct ha_leftover leftovers[6];
};

struct ha_runtime {
    const char *name;
    const char *files[5];             /* globs for the names of files that only it maps */
    const struct ha_switch *switches; /* ends with one that has no variable */
    bool only_in_stacks;              /* its generated code does no work itself */
    const char *advice;               /* how to get names for a process that will be attached to */
};

/* Ends with NULL. */
extern const struct ha_runtime *const ha_runtimes[];

/* The runtime that the mapped file at `path` belongs to, or NULL. */
const struct ha_runtime *ha_runtime_of_file(const char *path);
