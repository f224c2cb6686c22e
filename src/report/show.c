#include "report/show.h"

#include "analysis/callees.h"
#include "model/narrow.h"
#include "model/select.h"
#include "report/choose.h"
#include "report/groups.h"
#include "runtime/runtime.h"

/* With fewer, a function's share is uncertain by more than 5 points. */
enum { FEW_SAMPLES = 300 };

static ha_error *group_problems(struct ha_report *report)
{
    HA_AUTO_FREE struct ha_text_map known = {0};
    ha_vec_each (entry, &report->entries) {
        if (!entry->problem)
            continue;
        uint32_t *index = ha_text_map_place(&known, ha_str_of(entry->problem));
        NEED(index);
        if (*index == HA_NONE) {
            *index = (uint32_t)report->problems.count;
            NEED(ha_vec_push(&report->problems, (struct ha_problem){entry->problem}));
        }
        NEED(ha_vec_push(&report->problems.items[*index].functions, entry->function));
    }
    return NULL;
}

static ha_error *add_up(struct ha_show *show)
{
    struct ha_report *report = &show->report;
    const ha_subject *subject = report->subject;
    NEED(report->shown =
             ha_arena_new(&show->selection.arena, struct ha_cost, subject->events.count));
    ha_vec_each (at, &subject->functions) {
        const struct ha_function *function = *at;
        if (ha_is_selected(&show->selection, function)) {
            for (size_t i = 0; !function->symbol->placeholder && i < subject->events.count; i++)
                ha_cost_add(&report->shown[i], function->self[i]);
        } else if (report->event == HA_NONE) {
            report->left_out += !function->symbol->filler;
        } else if (function->self[report->event].samples) {
            bool is_kernel = ha_deferred_bound(subject, function, report->event);
            report->leaves_out_kernel |= is_kernel;
            report->left_out += !is_kernel;
            ha_cost_add(&report->left_out_cost, function->self[report->event]);
        }
    }
    return NULL;
}

static void warn_of_few_samples(struct ha_show *show)
{
    const ha_subject *subject = show->report.subject;
    if (!subject->events.count)
        return;
    uint32_t index = show->report.event == HA_NONE ? 0 : show->report.event;
    const struct ha_event *event = &subject->events.items[index];
    unsigned long long samples = event->total.samples;
    if (!ha_event_has_counts(event) || samples >= FEW_SAMPLES)
        return;
    if (samples == 0 && subject->whole)
        ha_warn(&show->warnings, "no samples are of those threads or benchmarks; a harness that "
                                 "prints its scores all at once does not tell which are whose");
    else if (samples == 0)
        ha_warn(&show->warnings, "no samples: the program used too little processor time to be "
                                 "sampled; run it for longer, or raise -F");
    else
        ha_warn(&show->warnings,
                "only %llu sample%s, too few to trust; run the program for longer, or raise -F",
                samples, samples == 1 ? "" : "s");
}

/* A profile is a result without its code, but code that cannot be decoded at all is none. */
static ha_error *check_something_shows(const struct ha_report *report)
{
    if (report->subject->events.count || !report->entries.count)
        return NULL;
    ha_vec_each (entry, &report->entries) {
        if (!entry->problem || !entry->function->symbol->bytes)
            return NULL;
    }
    return ha_fail("%s: %s", report->subject->name, report->entries.items[0].problem);
}

static bool has_later_tier(const ha_subject *subject, const struct ha_function *early)
{
    ha_vec_each (function, &subject->functions) {
        const struct ha_symbol *symbol = (*function)->symbol;
        if (symbol->tier && !ha_is_warm_up(symbol) && strcmp((*function)->name, early->name) == 0)
            return true;
    }
    return false;
}

/* Unless such code is the hottest of all, or the user chose the functions. */
static void mark_warm_up(struct ha_report *report)
{
    if (!report->fold || report->options->top || report->options->has_min_percent ||
        report->event == HA_NONE)
        return;
    ha_vec_each (entry, &report->entries) {
        entry->is_warm_up = entry != report->entries.items && !entry->depth &&
                            ha_is_warm_up(entry->function->symbol) &&
                            has_later_tier(report->subject, entry->function);
    }
}

static ha_error *choose(struct ha_show *show)
{
    struct ha_report *report = &show->report;
    struct ha_selection *selection = &show->selection;
    TRY(ha_selection_init(selection, report->options, report->subject));
    report->lister = selection->lister;
    selection->event = report->event;
    selection->skips_code = !report->with_code;
    return ha_choose_functions(report, selection);
}

static bool needs_deferred_names(const struct ha_show *show)
{
    ha_vec_each (entry, &show->selection.entries) {
        if (ha_deferred_bound(show->report.subject, entry->function, show->report.event))
            return true;
    }
    return false;
}

static ha_error *fill(struct ha_show *show)
{
    struct ha_report *report = &show->report;
    const ha_options *options = report->options;
    ha_warnings_add(&show->warnings, &report->subject->warnings);
    show->warnings.listener = options->on_warning;
    show->warnings.context = options->warning_context;
    if (options->all || options->patterns.count || options->by != HA_BY_FUNCTION)
        TRY(ha_subject_load_deferred(report->subject));
    TRY(ha_narrow(report->subject, options, &show->part));
    if (show->part)
        report->subject = show->part;
    if (options->by != HA_BY_FUNCTION && !report->with_code) {
        TRY(ha_group_samples(report->subject, options, &show->warnings, &show->groups));
        show->group_options = *options;
        show->group_options.patterns.count = 0;
        report->subject = show->groups;
        report->options = options = &show->group_options;
        report->by = options->by;
    }
    struct ha_selection *selection = &show->selection;
    report->fold = !options->all && !options->patterns.count;
    TRY(ha_find_event(report->subject, options->event, &report->event));
    warn_of_few_samples(show);
    TRY(choose(show));
    if (needs_deferred_names(show)) {
        TRY(ha_subject_load_deferred(report->subject));
        ha_selection_deinit(selection);
        TRY(choose(show));
    }
    TRY(ha_select_callees(selection, options->depth));
    report->entries = selection->entries;
    ha_vec_each (entry, &report->entries)
        entry->problem = show->groups ? NULL : entry->problem;
    mark_warm_up(report);
    TRY(check_something_shows(report));
    TRY(group_problems(report));
    return add_up(show);
}

ha_error *ha_show_create(const ha_options *options, const ha_subject *subject, bool with_code,
                         struct ha_show **show)
{
    struct ha_show *made = calloc(1, sizeof *made);
    NEED(made);
    made->report = (struct ha_report){.subject = subject,
                                      .options = options,
                                      .with_code = with_code,
                                      .warnings = &made->warnings};
    ha_error *error = fill(made);
    if (error)
        ha_show_destroy(made);
    else
        *show = made;
    return error;
}

void ha_show_destroy(struct ha_show *show)
{
    if (!show)
        return;
    ha_vec_each (problem, &show->report.problems)
        ha_vec_free(&problem->functions);
    ha_vec_free(&show->report.problems);
    ha_selection_deinit(&show->selection);
    ha_subject_destroy(show->groups);
    ha_subject_destroy(show->part);
    ha_warnings_deinit(&show->warnings);
    free(show);
}
