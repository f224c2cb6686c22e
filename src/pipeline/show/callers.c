/* The code that the wide frames of a page's flame graph lead to. */
#include "pipeline/lister.h"
#include "pipeline/show/show.h"

enum { MAX_CALLERS = 100 };

ha_error *ha_choose_callers(struct ha_show *show)
{
    const struct ha_report *report = &show->report;
    const ha_options *options = report->options;
    if (options->format != HA_FORMAT_HTML || !report->with_code || report->event == HA_NONE ||
        options->patterns.count || options->top || options->columns)
        return NULL;
    size_t limit = report->entries.count + MAX_CALLERS;
    ha_vec_each (at, &report->subject->functions) {
        const struct ha_function *function = *at;
        if (!function->total || report->entries.count == limit ||
            ha_share(report->subject, report->event, function->total[report->event]) <
                options->min_percent)
            continue;
        const char *problem;
        TRY(ha_lister_problem(show->lister, function, &problem));
        if (!problem)
            TRY(ha_show_add(show, function, 1));
    }
    return NULL;
}
