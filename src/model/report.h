/* The functions chosen from a subject, and every percentage that is printed about them. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

struct ha_entry {
    const struct ha_function *function;
    const char *problem; /* why its code cannot be shown, with the remedy; else NULL */
    unsigned depth;      /* 0 if it was chosen for itself, else how many calls away it is */
    bool is_warm_up; /* an early tier of code that was compiled again; for people, one line has all
                      */
};

typedef HA_VEC(struct ha_entry) ha_entry_list;

/* The entries that cannot be shown for one reason. */
struct ha_problem {
    const char *reason;
    HA_VEC(const struct ha_function *) functions;
};

struct ha_report {
    const ha_subject *subject;
    const ha_options *options;
    struct ha_lister *lister; /* code is loaded while it is written, never all at once */
    bool with_code;           /* false for `top` */
    enum ha_grouping by;      /* what its functions stand for */
    bool fold;                /* long cold stretches may be left out */
    uint32_t event;           /* the one that ranks; HA_NONE without costs */
    /* Hottest first, else in input order. Placeholders are among them, each with its problem. */
    ha_entry_list entries;
    HA_VEC(struct ha_problem) problems;
    size_t left_out;              /* functions that were not chosen */
    bool leaves_out_kernel;       /* and the kernel's, which were not looked up, since none could be
                                     chosen */
    struct ha_cost left_out_cost; /* theirs, by the ranking event */
    struct ha_cost *shown;        /* per event: the sum of the entries but for placeholders */
    struct ha_warnings *warnings; /* writing adds those that loading the code gives */
};

/* These give NAN where the input does not tell. */

/* A cost as a percentage of its event's total. */
double ha_share(const ha_subject *subject, uint32_t event, struct ha_cost cost);
double ha_seconds(const ha_subject *subject, uint32_t event, struct ha_cost cost);
/* A cost inside `function`, such as a row's or a loop's, as a percentage of `basis`. */
double ha_percent(const struct ha_report *report, const struct ha_function *function,
                  uint32_t event, struct ha_cost cost, enum ha_basis basis);

static inline bool ha_entry_has_listing(const struct ha_report *report,
                                        const struct ha_entry *entry)
{
    return report->with_code && !entry->problem;
}
