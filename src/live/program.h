/*
 * The table of a recording's processes: one entry for each program that may make code as it runs.
 */
#pragma once

#include "input/jit/jit.h"
#include "isa/decoder.h"
#include "live/copies/found_code.h"
#include "live/copies/snapshots.h"
#include "runtime/environment.h"
#include "sampler/process.h"

/* A jitdump or perf map that is followed as it grows. */
struct ha_live_file {
    int fd;
    char *path;              /* as the process knows it; NULL until it is found */
    bool sought;             /* among the files that the process has open */
    bool abandoned;          /* it is malformed */
    struct ha_buffer unread; /* what was fetched from the offset of `progress` on */
    struct ha_jit_progress progress;
};

/* An address that was sampled, or was on a sampled stack. */
struct ha_sampled_address {
    uint64_t address, time;
    uint32_t fresh; /* samples that no function has been credited with yet */
};

/* A function whose references are to be named. */
struct ha_naming_task {
    uint32_t symbol;
    uint64_t time; /* of its latest sample */
    uint64_t samples;
    uint64_t due;       /* it is named, or named again, once it has this many */
    bool has_callees;   /* they have tasks too */
    bool was_read;      /* it was looked at while it was in memory */
    bool awaits_search; /* it is due as soon as there is time for one */
};

/* A function of a runtime's library that has no symbol there. */
struct ha_helper {
    const char *name, *path;
    uint64_t file_offset;
};

/* How far the naming of a program's code has come. */
struct ha_naming {
    bool is_on;               /* the program was seen to make code, and has not ended */
    HA_VEC(uint64_t) callees; /* the code that cells and stubs were seen to lead to */
    struct ha_map callee_of_call;

    HA_VEC(struct ha_sampled_address) addresses;
    size_t addresses_seen; /* when it was last looked at */
    struct ha_map index_of_address;
    HA_VEC(uint32_t) fresh; /* the addresses that have fresh samples */
    size_t unplaced;        /* the first fresh ones, which were in none of... */
    size_t symbols_seen;    /* ...this many symbols */
    HA_VEC(struct ha_naming_task) tasks;
    uint64_t samples; /* of all tasks */
    struct ha_map task_of_symbol;
    struct ha_text_map symbol_of_name; /* the latest, among... */
    size_t symbols_by_name;            /* ...this many */
    size_t symbols_completed;          /* whose names their runtime has looked at */
    HA_VEC(struct ha_helper) helpers;
    uint64_t began;       /* when its first function was looked at */
    uint64_t search_time; /* spent on searches of the whole process since then */
    bool sampled;         /* since it was last looked at */
    bool behind;          /* functions are due that there was no time for */
};

/* Generated code that is copied from memory, because no dump holds it. */
struct ha_copies {
    bool is_on; /* the program has anonymous code, or a dump */
    bool has_dump;
    struct ha_snapshots snapshots;
    size_t sightings_asked;     /* of its runtimes */
    struct ha_found_code found; /* what they answered */
};

/* One program may host several runtimes, as Python that loads a JVM does. */
struct ha_hosted_runtime {
    const struct ha_runtime *runtime;
    void *reader; /* NULL if the runtime has none */
};

/* What a process runs from a fork or an exec until the next exec, or its end. */
struct ha_program {
    struct ha_live *live;
    uint32_t pid;
    bool is_open, has_ended;
    uint64_t samples;
    struct ha_process process; /* see ha_program_open() */
    HA_VEC(struct ha_hosted_runtime) runtimes;
    struct ha_image *image; /* NULL until it has code; the programs of one pid share theirs */

    struct ha_live_file dump, map;
    struct ha_naming naming;
    struct ha_copies copies;

    /* For clearing up after its runtimes. */
    bool has_own_tmp;
    const char *settings;         /* the user's part of its command line and environment */
    HA_VEC(const char *) folders; /* where it may have written */
};

/* A mapped file, opened for its symbols. */
struct ha_live_binary {
    dev_t device;
    ino_t inode;
    struct ha_image *image; /* NULL if it is not ELF */
};

/* What the runtimes of a command were told. It is all NULL when attaching. */
struct ha_live_setup {
    const struct ha_environment *environment;
    const char *folder;  /* the private one for their files; may be NULL */
    const char *command; /* as one line */
};

struct ha_live {
    const ha_options *options;
    struct ha_warnings *warnings;
    struct ha_live_setup setup;
    time_t began;
    struct ha_decoder *decoder;
    struct ha_arena arena;

    HA_VEC(struct ha_program *) programs;
    struct ha_map program_of_pid; /* the latest */
    ha_image_list images;         /* owned until they go to the subject */
    HA_VEC(struct ha_live_binary) binaries;
    size_t copy_budget; /* bytes that snapshots may still take */

    /* The schedule of naming. */
    int64_t allowance;
    uint64_t first_tick, last_tick, last_round;
    size_t next_turn;
};

/* The program that the process runs now, or NULL if it has no entry. */
struct ha_program *ha_program_of(const struct ha_live *live, uint32_t pid);
/* The same, with an entry made if need be. */
HA_CHECKED ha_error *ha_program_enter(struct ha_live *live, uint32_t pid,
                                      struct ha_program **program);
void ha_program_destroy(struct ha_program *program);

/*
 * Opens the way to its memory and files, once. A build starts too many processes to do so for all.
 */
void ha_program_open(struct ha_program *program);
/* Adds the runtime, with its reader, unless the program has it. */
HA_CHECKED ha_error *ha_program_host(struct ha_program *program, const struct ha_runtime *runtime);
/* Gives the program an image, if its pid has none. */
HA_CHECKED ha_error *ha_program_need_image(struct ha_program *program, const char *path);
void ha_program_close_files(struct ha_program *program);
