#include "report/words/figures.h"

#include "model/select.h"
#include "report/words/units.h"

#include <math.h>

static double share_of(const ha_subject *subject, uint32_t event, const struct ha_cost *cost)
{
    return cost && cost[event].samples ? ha_share(subject, event, cost[event]) : NAN;
}

double ha_figure_value(const struct ha_worded_figure *figure, const ha_subject *subject,
                       const struct ha_function *function)
{
    const struct ha_symbol *symbol = function->symbol;
    uint32_t event = figure->event;
    switch (figure->kind) {
    case HA_FIGURE_SHARE:
        return share_of(subject, event, function->self);
    case HA_FIGURE_TOTAL:
        return share_of(subject, event, function->total);
    case HA_FIGURE_COST:
        return ha_event_has_counts(&subject->events.items[event]) && function->self[event].samples
                   ? (double)function->self[event].period
                   : NAN;
    case HA_FIGURE_SIZE:
        return symbol->has_size ? (double)symbol->size : NAN;
    case HA_FIGURE_PERF_SCORE:
        return symbol->metrics && symbol->metrics->has_perf_score ? symbol->metrics->perf_score
                                                                  : NAN;
    case HA_FIGURE_CALLS:
        break;
    }
    return function->has_calls ? (double)function->calls : NAN;
}

void ha_put_figure(struct ha_buffer *out, const struct ha_worded_figure *figure,
                   const ha_subject *subject, const struct ha_function *function)
{
    double value = ha_figure_value(figure, subject, function);
    if (isnan(value))
        return;
    switch (figure->kind) {
    case HA_FIGURE_SHARE:
    case HA_FIGURE_TOTAL:
        ha_put_percent(out, &subject->events.items[figure->event], value);
        ha_put_char(out, '%');
        break;
    case HA_FIGURE_COST:
        ha_put_cost(out, &subject->events.items[figure->event], function->self[figure->event]);
        break;
    case HA_FIGURE_SIZE:
        ha_put_count(out, function->symbol->size);
        break;
    case HA_FIGURE_PERF_SCORE:
        ha_put_fixed(out, value, 2);
        break;
    case HA_FIGURE_CALLS:
        ha_put_count(out, function->calls);
        break;
    }
}

static void add_unless_empty(const struct ha_report *report, struct ha_figures *figures,
                             enum ha_figure_kind kind, ha_str heading, uint32_t event)
{
    struct ha_worded_figure figure = {kind, heading, event};
    ha_vec_each (entry, &report->entries) {
        if (!isnan(ha_figure_value(&figure, report->subject, entry->function))) {
            figures->items[figures->count++] = figure;
            return;
        }
    }
}

static void add_costs(const struct ha_report *report, struct ha_figures *figures)
{
    const ha_subject *subject = report->subject;
    uint32_t ranking = report->event;
    const char *share = subject->stacks.count ? "Self" : "Share";
    const char *cost = ha_cost_heading(&subject->events.items[ranking]);
    add_unless_empty(report, figures, HA_FIGURE_SHARE, ha_str_of(share), ranking);
    add_unless_empty(report, figures, HA_FIGURE_COST, ha_str_of(cost), ranking);
    add_unless_empty(report, figures, HA_FIGURE_TOTAL, ha_str_of("Total"), ranking);
    for (uint32_t event = 0; event < subject->events.count; event++) {
        ha_str name = ha_event_bare_name(subject->events.items[event].name);
        if (event != ranking)
            add_unless_empty(report, figures, HA_FIGURE_SHARE, name, event);
    }
}

void ha_choose_figures(const struct ha_report *report, struct ha_figures *figures)
{
    figures->count = 0;
    if (report->event != HA_NONE)
        add_costs(report, figures);
    if (!figures->count) {
        add_unless_empty(report, figures, HA_FIGURE_SIZE, ha_str_of("Bytes"), HA_NONE);
        add_unless_empty(report, figures, HA_FIGURE_PERF_SCORE, ha_str_of("PerfScore"), HA_NONE);
    }
    add_unless_empty(report, figures, HA_FIGURE_CALLS, ha_str_of("Calls"), HA_NONE);
}
