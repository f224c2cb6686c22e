/* The steps of naming what a program's JIT code refers to, while its memory can be read. */
#pragma once

#include "live/program.h"

/* names.c */

/* A caller counts once between two looks, or deep stacks would crowd out the code that runs. */
HA_CHECKED ha_error *ha_naming_count(struct ha_naming *naming, uint64_t address, uint64_t time,
                                     bool is_caller);
/* Gathers facts for the functions that are due; past `deadline`, only for sampled ones. */
HA_CHECKED ha_error *ha_name_functions(struct ha_program *program, uint64_t deadline);
/* Makes every function due that may still gain names. */
void ha_naming_renew(struct ha_naming *naming);
/* Whether there is time to spare for a search of the whole process. */
bool ha_naming_may_search(const struct ha_naming *naming);
/* The clock of deadlines: this thread's CPU nanoseconds. */
uint64_t ha_naming_clock(void);

/* stubs.c */

/* Gives a stub of a dump the bytes and the size that it has in the process, if that still runs. */
HA_CHECKED ha_error *ha_read_stub(struct ha_program *program, struct ha_symbol *stub,
                                  struct ha_arena *scratch);
/* Makes a function of a helper that the runtime has generated. The image's symbols may move. */
HA_CHECKED ha_error *ha_add_stub(struct ha_program *program, const struct ha_named_address *helper);

/* view.c */

struct ha_live_viewer {
    struct ha_program *program;
    uint64_t time;      /* when the function that asks was seen to run */
    bool replaced;      /* other code has taken its place */
    bool was_read;      /* it is current, or was at an earlier look */
    bool current;       /* it is still in memory, so what is around it now is what it refers to */
    bool is_stub;       /* it uses none of the program's variables */
    bool is_hot;        /* its names are worth a search, whatever that costs */
    bool awaits_search; /* one was put off */
};

struct ha_view ha_live_view(struct ha_live_viewer *viewer, const struct ha_symbol *symbol);

/* binaries.c */

/* Names an address in a mapped file by its symbol, or else by its position. */
HA_CHECKED ha_error *ha_live_name_in_file(struct ha_program *program,
                                          const struct ha_mapping *mapping, uint64_t address,
                                          enum ha_use use, struct ha_arena *arena,
                                          struct ha_referent *referent);

/* helpers.c */

/* Asks the runtimes for the names of their helpers, until they have told. */
HA_CHECKED ha_error *ha_find_helper_names(struct ha_program *program);
