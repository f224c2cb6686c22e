/* The columns of figures in a report's function table, the same in every format. */
#pragma once

#include "base/limits.h"
#include "model/report.h"

enum ha_figure_kind {
    HA_FIGURE_SHARE,
    HA_FIGURE_COST,
    HA_FIGURE_TOTAL, /* the share with callees included */
    HA_FIGURE_SIZE,
    HA_FIGURE_PERF_SCORE,
    HA_FIGURE_CALLS,
};

struct ha_worded_figure {
    enum ha_figure_kind kind;
    ha_str heading;
    uint32_t event;
};

enum { HA_MAX_FIGURES = HA_MAX_EVENTS + 8 };

struct ha_figures {
    struct ha_worded_figure items[HA_MAX_FIGURES];
    size_t count;
};

/* The columns in which some entry has a figure. */
void ha_choose_figures(const struct ha_report *report, struct ha_figures *figures);
/* What the cell stands for, to sort or colour by; NAN if it is empty. */
double ha_figure_value(const struct ha_worded_figure *figure, const ha_subject *subject,
                       const struct ha_function *function);
void ha_put_figure(struct ha_buffer *out, const struct ha_worded_figure *figure,
                   const ha_subject *subject, const struct ha_function *function);
