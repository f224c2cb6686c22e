/* What the files of the live reader share: one watched process, and the steps taken on it. */
#pragma once

#include "image/jit.h"
#include "isa/decoder.h"
#include "model/options.h"
#include "record/process.h"

/* A jitdump or perf map that is followed as it grows. */
struct ha_live_file {
    int fd;
    char *path;     /* as the process knows it; NULL until it is found */
    bool sought;    /* among the files that the process has open */
    bool abandoned; /* it is malformed */
    struct ha_buffer contents;
    struct ha_jit_progress progress;
};

/* An address that was sampled, or was on a sampled stack. */
struct ha_live_spot {
    uint64_t address, time;
    uint32_t fresh; /* samples that no function has been credited with yet */
};

struct ha_live_heat {
    uint32_t symbol;
    uint64_t time; /* of its latest sample */
    uint64_t samples;
    uint64_t due;     /* it is named, or named again, once it has this many */
    bool has_callees; /* they are among the heats */
};

/* A mapped file, opened for its symbols. */
struct ha_live_binary {
    dev_t device;
    ino_t inode;
    struct ha_image *image; /* NULL if it is not ELF */
};

/* What serves all processes. */
struct ha_live_shared {
    const ha_options *options;
    const char *folder;
    struct ha_warnings *warnings;
    time_t began;
    struct ha_decoder *decoder;
    HA_VEC(struct ha_live_binary) binaries;
};

struct ha_live_process {
    struct ha_live_shared *shared;
    struct ha_process process;
    bool watched; /* its present program was seen to make code, and has not ended */
    struct ha_live_file dump, map;
    struct ha_image *image;   /* NULL until a dump or map is found */
    struct ha_dotnet *dotnet; /* NULL for other runtimes */

    HA_VEC(uint64_t) callees; /* the code that cells and stubs were seen to lead to */
    struct ha_map callee_of_call;

    HA_VEC(struct ha_live_spot) spots;
    size_t spots_seen; /* when it was last looked at */
    struct ha_map spot_of_address;
    HA_VEC(uint32_t) fresh_spots;
    size_t homeless;     /* the first fresh spots, which were in none of... */
    size_t symbols_seen; /* ...this many symbols */
    HA_VEC(struct ha_live_heat) heats;
    struct ha_map heat_of_symbol;
    struct ha_text_map symbol_of_name; /* the latest, among... */
    size_t symbols_by_name;            /* ...this many */
    bool remapped;                     /* since its mappings were last read */
    bool sampled;                      /* since it was last looked at */
    bool behind;                       /* functions are due that there was no time for */
};

/* files.c */

/* Takes note of a mapped file if it is a jitdump, which is how runtimes announce theirs. */
HA_CHECKED ha_error *ha_live_notice_dump(struct ha_live_process *live, const char *path);
bool ha_live_is_dump(const char *path);
/* Adds what the process has written since the last call to its image. */
HA_CHECKED ha_error *ha_live_read_files(struct ha_live_process *live, bool last);
void ha_live_close_files(struct ha_live_process *live);

/* view.c */

/* Brings the mappings, and the runtime's reader, up to date. */
HA_CHECKED ha_error *ha_live_refresh(struct ha_live_process *live);
/* Reads memory that is mapped readable and is not a device's. */
bool ha_live_read(const struct ha_live_process *live, uint64_t address, void *bytes, size_t size);

struct ha_live_viewer {
    struct ha_live_process *live;
    const struct ha_image *image;
    uint64_t time; /* when the function that asks was seen to run */
    bool replaced; /* other code has taken its place */
    bool current;  /* it is still in memory, so what is around it now is what it refers to */
};

struct ha_view ha_live_view(struct ha_live_viewer *viewer, const struct ha_symbol *symbol);

/* binaries.c */

/* Names an address in a mapped file by its symbol, or else by its position. */
HA_CHECKED ha_error *ha_live_name_in_file(struct ha_live_process *live,
                                          const struct ha_process_mapping *mapping,
                                          uint64_t address, enum ha_use use, struct ha_arena *arena,
                                          struct ha_referent *referent);

/* names.c */

/* A caller counts once between two looks, or deep stacks would crowd out the code that runs. */
HA_CHECKED ha_error *ha_live_count(struct ha_live_process *live, uint64_t address, uint64_t time,
                                   bool is_caller);
/* Gathers facts for the functions of `image` that are due; past `deadline`, only for hot ones. */
HA_CHECKED ha_error *ha_live_name_functions(struct ha_live_process *live, struct ha_image *image,
                                            uint64_t deadline);
/* Makes every function due that may still gain names. */
void ha_live_name_again(struct ha_live_process *live);
/* The clock of deadlines: this thread's CPU nanoseconds. */
uint64_t ha_live_clock(void);
