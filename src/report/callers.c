#include "report/callers.h"

#include "analysis/lister.h"

enum { MAX_CALLERS = 100 };

static bool is_hot_with_callees(const struct ha_report *report, const struct ha_function *function)
{
    return function->total &&
           !(ha_share(report->subject, report->event, function->total[report->event]) <
             report->options->min_percent);
}

ha_error *ha_entries_with_callers(const struct ha_report *report, ha_entry_list *entries)
{
    const ha_options *options = report->options;
    HA_AUTO_FREE struct ha_map listed = {0};
    ha_vec_each (entry, &report->entries) {
        uint32_t *mark = ha_map_place(&listed, (uintptr_t)entry->function, 0);
        NEED(mark && ha_vec_push(entries, *entry));
        *mark = true;
    }
    if (!report->with_code || report->event == HA_NONE || options->patterns.count || options->top ||
        options->columns)
        return NULL;
    ha_vec_each (function, &report->subject->functions) {
        if (entries->count == report->entries.count + MAX_CALLERS ||
            !is_hot_with_callees(report, *function) ||
            ha_map_get(&listed, (uintptr_t)*function, 0) != HA_NONE)
            continue;
        const char *problem;
        TRY(ha_lister_problem(report->lister, *function, &problem));
        NEED(problem || ha_vec_push(entries, (struct ha_entry){*function, NULL, 1}));
    }
    return NULL;
}
