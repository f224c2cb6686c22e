/* Joins decoding and analysis: from a symbol to its finished listing. */
#pragma once

#include "isa/decoder.h"
#include "model/options.h"
#include "model/subject.h"

struct ha_listing_request {
    const struct ha_image *image;
    const struct ha_symbol *symbol;
    const struct ha_view *view; /* usually ha_image_view(); a logging view gathers facts */
    const ha_options *options;  /* for the syntax */
    bool with_data;             /* for ha_data_use_of() */
};

/* Rows with their labels, references, blocks and loops, but no costs. */
HA_CHECKED ha_error *ha_list_symbol(struct ha_decoder *decoder,
                                    const struct ha_listing_request *request,
                                    struct ha_arena *arena, struct ha_warnings *warnings,
                                    struct ha_code *code);

struct ha_lister;

/* A lister for the subject's functions. The options and the subject must outlive it. */
HA_CHECKED ha_error *ha_lister_create(const ha_options *options, const ha_subject *subject,
                                      struct ha_lister **lister);
void ha_lister_destroy(struct ha_lister *lister);

/* Analysed code with costs. A function without code gives no rows. */
HA_CHECKED ha_error *ha_lister_load(struct ha_lister *lister, struct ha_load load,
                                    const struct ha_function *function, struct ha_code *code);

/* The same with source, and with no rows for code that cannot be read. For one thread. */
HA_CHECKED ha_error *ha_lister_load_if_readable(struct ha_lister *lister, struct ha_arena *arena,
                                                const struct ha_function *function,
                                                struct ha_code *code);

/* The last step of loading: what follows from the rows' costs. For code whose rows have changed. */
HA_CHECKED ha_error *ha_lister_sum_up(struct ha_lister *lister, struct ha_load load,
                                      const struct ha_function *function, struct ha_code *code);
/* Why the function's code cannot be shown, with the remedy; else NULL. For one thread. */
HA_CHECKED ha_error *ha_lister_problem(struct ha_lister *lister, const struct ha_function *function,
                                       const char **problem);

/* The rows of a function that has bytes, with nothing that analysis adds. */
HA_CHECKED ha_error *ha_lister_decode(struct ha_lister *lister, struct ha_load load,
                                      const struct ha_function *function, struct ha_code *code);
