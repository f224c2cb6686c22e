/* A report split into one for each job or input, to stand side by side. */
#pragma once

#include "model/report.h"

struct ha_column {
    ha_subject subject;      /* has only a name, and events with this column's totals */
    struct ha_report report; /* its functions are copies that hold this column's hits */
    HA_VEC(uint32_t) lines;  /* for each entry; functions of one title share a line */
};

/* Zero is empty. It borrows from the report. */
struct ha_columns {
    HA_VEC(struct ha_column *) list;
    uint32_t line_count;
    struct ha_arena arena;
};

#define HA_AUTO_COLUMNS HA_SCOPED(ha_columns_deinit)

enum { HA_MAX_COLUMNS = 32 };

/*
 * A function's column is its job, else each run that sampled it, else its file. A function that
 * the report shows is shown in every column that has one of its title, however cold it is there.
 */
HA_CHECKED ha_error *ha_split_into_columns(const struct ha_report *report,
                                           struct ha_columns *columns);
void ha_columns_deinit(struct ha_columns *columns);
