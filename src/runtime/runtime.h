/* The runtimes that make code as they run, and how each is made to describe that code. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

/* An environment variable that a runtime reads. */
struct ha_switch {
    const char *variable;
    const char *value; /* "%s" stands for the recording's private folder */
    bool is_list;      /* of options: the value goes before those of the user */
    /* A list is left alone if it has this word; any other variable, if it or this one is set. */
    const char *unless;
};

struct ha_runtime {
    const char *name; /* "Node" */
    /* A process runs it if the name of a mapped file starts with one of these. Ends with NULL. */
    const char *const *files;
    const struct ha_switch *switches; /* ends with one that has no variable */
    /* What the switches make it leave outside the private folder, as globs in which "%u" is the
       process id. A relative one is in the folder where the process started. Ends with NULL. */
    const char *const *leftovers;
    bool map_at_exit;   /* it writes its map only as it ends */
    const char *advice; /* what to set when starting a process that will be attached to */
};

/* Ends with NULL. */
extern const struct ha_runtime *const ha_runtimes[];

/* The runtime that the mapped file at `path` belongs to, or NULL. */
const struct ha_runtime *ha_runtime_of_file(const char *path);
