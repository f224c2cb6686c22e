#include "pipeline/show/show.h"

#include "hotasm.h"
#include "model/function.h"
#include "model/select.h"
#include "pipeline/lister.h"
#include "render/render.h"

/* With fewer, a function's share is uncertain by more than 5 points. */
enum { FEW_SAMPLES = 300 };

ha_error *ha_show_add(struct ha_show *show, const struct ha_function *function, unsigned depth)
{
    uint32_t *index = ha_map_place(&show->chosen, (uintptr_t)function->symbol, 0);
    NEED(index);
    if (*index != HA_NONE)
        return NULL;
    *index = (uint32_t)show->report.entries.count;
    struct ha_entry entry = {function, NULL, depth};
    if (show->report.with_code || function->symbol->placeholder)
        TRY(ha_lister_problem(show->lister, function, &entry.problem));
    NEED(ha_vec_push(&show->report.entries, entry));
    return NULL;
}

ha_error *ha_show_function(struct ha_show *show, const struct ha_image *image,
                           const struct ha_symbol *symbol, const struct ha_function **function)
{
    const ha_subject *subject = show->report.subject;
    if ((*function = ha_subject_find(subject, symbol)))
        return NULL;
    struct ha_function *made = ha_arena_new(&show->arena, struct ha_function, 1);
    NEED(made && ha_function_init(made, image, symbol, &show->arena));
    NEED(made->self = ha_arena_new(&show->arena, struct ha_cost, subject->events.count));
    *function = made;
    return NULL;
}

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
    NEED(report->shown = ha_arena_new(&show->arena, struct ha_cost, subject->events.count));
    ha_vec_each (at, &subject->functions) {
        const struct ha_function *function = *at;
        if (ha_map_get(&show->chosen, (uintptr_t)function->symbol, 0) != HA_NONE) {
            for (size_t i = 0; !function->symbol->placeholder && i < subject->events.count; i++)
                ha_cost_add(&report->shown[i], function->self[i]);
        } else if (report->event == HA_NONE) {
            report->left_out += !function->symbol->filler;
        } else if (function->self[report->event].samples) {
            report->left_out++;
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
    if (samples == 0)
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

static ha_error *fill(struct ha_show *show)
{
    struct ha_report *report = &show->report;
    const ha_options *options = report->options;
    ha_warnings_add(&show->warnings, &report->subject->warnings);
    show->warnings.listener = options->on_warning;
    show->warnings.context = options->warning_context;
    TRY(ha_lister_create(options, report->subject, &show->lister));
    report->lister = show->lister;
    report->fold = !options->all && !options->patterns.count;
    TRY(ha_find_event(report->subject, options->event, &report->event));
    warn_of_few_samples(show);
    TRY(ha_choose_functions(show));
    TRY(ha_choose_callees(show));
    TRY(check_something_shows(report));
    TRY(group_problems(report));
    TRY(add_up(show));
    return ha_choose_callers(show);
}

static ha_error *write_show(struct hotasm_report *handle, const struct ha_sink *sink)
{
    static ha_report_writer *const writers[] = {
        [HA_FORMAT_TEXT] = ha_write_text,     [HA_FORMAT_MARKDOWN] = ha_write_markdown,
        [HA_FORMAT_HTML] = ha_write_html,     [HA_FORMAT_JSON] = ha_write_json,
        [HA_FORMAT_FOLDED] = ha_write_folded, [HA_FORMAT_PPROF] = ha_write_pprof,
        [HA_FORMAT_GMON] = ha_write_gmon,
    };
    const struct ha_report *report = &((struct ha_show *)handle)->report;
    return writers[report->options->format](report, sink);
}

static void destroy_show(struct hotasm_report *handle)
{
    struct ha_show *show = (struct ha_show *)handle;
    ha_vec_each (problem, &show->report.problems)
        ha_vec_free(&problem->functions);
    ha_vec_free(&show->report.problems);
    ha_vec_free(&show->report.entries);
    ha_lister_destroy(show->lister);
    ha_warnings_deinit(&show->warnings);
    ha_arena_deinit(&show->arena);
    ha_map_deinit(&show->chosen);
    free(show);
}

static ha_error *create(const ha_options *options, const ha_subject *subject, bool with_code,
                        hotasm_report **report)
{
    struct ha_show *show = calloc(1, sizeof *show);
    NEED(show);
    show->handle = (struct hotasm_report){write_show, destroy_show};
    show->report = (struct ha_report){.subject = subject,
                                      .options = options,
                                      .with_code = with_code,
                                      .warnings = &show->warnings};
    ha_error *error = fill(show);
    if (error)
        destroy_show(&show->handle);
    else
        *report = &show->handle;
    return error;
}

hotasm_error *hotasm_show(const hotasm_options *options, const hotasm_subject *subject,
                          hotasm_report **report)
{
    return create(options, subject, true, report);
}

hotasm_error *hotasm_top(const hotasm_options *options, const hotasm_subject *subject,
                         hotasm_report **report)
{
    return create(options, subject, false, report);
}
