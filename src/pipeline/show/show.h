/* Reports of one subject. */
#pragma once

#include "model/report.h"
#include "pipeline/report.h"

/* A report while it is being put together. */
struct ha_show {
    struct hotasm_report handle;
    struct ha_report report;
    struct ha_lister *lister;
    struct ha_warnings warnings;
    struct ha_arena arena;
    struct ha_map chosen; /* the symbols that have an entry */
};

/* Adds an entry unless the function has one. */
HA_CHECKED ha_error *ha_show_add(struct ha_show *show, const struct ha_function *function,
                                 unsigned depth);
/* The function of a symbol; one that was never sampled is made for this report, with no cost. */
HA_CHECKED ha_error *ha_show_function(struct ha_show *show, const struct ha_image *image,
                                      const struct ha_symbol *symbol,
                                      const struct ha_function **function);

/* Adds the entries that the options select. */
HA_CHECKED ha_error *ha_choose_functions(struct ha_show *show);
/* Adds what the entries call, breadth first, as deep as the options say. */
HA_CHECKED ha_error *ha_choose_callees(struct ha_show *show);
/*
 * For a page, adds the functions that are hot only with their callees. Call it last: they are not
 * part of the shown total, so that percentages are the same in every format.
 */
HA_CHECKED ha_error *ha_choose_callers(struct ha_show *show);
