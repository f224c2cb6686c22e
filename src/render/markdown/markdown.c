/* A report as Markdown. */
#include "analysis/lister.h"
#include "render/markdown/listing.h"
#include "render/writers.h"
#include "report/groups.h"
#include "report/words/figures.h"
#include "report/words/report.h"

struct listed {
    const struct ha_report *report;
    HA_VEC(const struct ha_function *) functions; /* those with a listing */
};

static void listed_deinit(struct listed *listed)
{
    ha_vec_free(&listed->functions);
}

static void put_head(struct ha_buffer *out, const struct ha_report *report,
                     struct ha_buffer *scratch)
{
    const ha_subject *subject = report->subject;
    ha_put(out, "### ");
    ha_markdown_code(out, ha_str_of(subject->name), false);
    ha_put(out, "\n\n");
    ha_put_report_summary(scratch, report);
    ha_markdown_made_paragraph(out, scratch);
    ha_put_other_events(scratch, report);
    ha_markdown_made_list(out, scratch);
}

static void put_table(struct ha_buffer *out, const struct ha_report *report)
{
    struct ha_figures figures;
    bool has_jobs = false;
    ha_choose_figures(report, &figures);
    ha_vec_each (entry, &report->entries)
        has_jobs |= entry->function->symbol->job != NULL;
    for (size_t i = 0; i < figures.count; i++) {
        ha_put(out, "| ");
        ha_markdown_prose(out, figures.items[i].heading, true);
        ha_put_char(out, ' ');
    }
    ha_putf(out, "| %s | %s |\n", ha_name_heading(report->by),
            has_jobs ? "Job" : ha_object_heading(report->by));
    for (size_t i = 0; i < figures.count; i++)
        ha_put(out, "|--:");
    ha_put(out, "|:--|:--|\n");
    ha_vec_each (entry, &report->entries) {
        const struct ha_function *function = entry->function;
        if (entry->is_warm_up)
            continue;
        for (size_t i = 0; i < figures.count; i++) {
            ha_put(out, "| ");
            ha_put_figure(out, &figures.items[i], report->subject, function);
            ha_put_char(out, ' ');
        }
        const char *origin = has_jobs ? function->symbol->job : ha_function_object(function);
        ha_put(out, "| ");
        ha_markdown_code(out, ha_str_of(function->title), true);
        ha_put(out, " | ");
        ha_markdown_prose(out, ha_str_of(origin ? origin : ""), true);
        ha_put(out, " |\n");
    }
}

static uint64_t listing_weight(const void *context, size_t index)
{
    const struct listed *listed = context;
    return ha_code_weight(listed->functions.items[index]);
}

static ha_error *fill_section(const void *context, const struct ha_stream_item *item,
                              struct ha_markdown_section *section)
{
    const struct listed *listed = context;
    const struct ha_function *const *function = &listed->functions.items[item->index];
    const char *job = (*function)->symbol->job;
    if (job && (!item->index || ha_compare_text(job, function[-1]->symbol->job) != 0)) {
        ha_put(&section->lead, "## ");
        ha_markdown_prose(&section->lead, ha_str_of(job), false);
        ha_put(&section->lead, "\n\n");
    }
    struct ha_code code;
    TRY(ha_lister_load(listed->report->lister, ha_load_for(item, false), *function, &code));
    return ha_markdown_listing(section, listed->report, *function, &code, item->index, item->arena);
}

ha_error *ha_write_markdown(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_SCOPED(listed_deinit) struct listed listed = {report};
    HA_AUTO_FREE struct ha_buffer scratch = {0};
    HA_AUTO_MARKDOWN struct ha_markdown document = {report->options, report->warnings};
    put_head(&document.head, report, &scratch);
    put_table(&document.table, report);
    ha_put_warm_up(&scratch, report);
    ha_markdown_made_paragraph(&document.remainder, &scratch);
    ha_put_remainder(&scratch, report);
    ha_markdown_made_paragraph(&document.remainder, &scratch);
    ha_vec_each (problem, &report->problems) {
        for (size_t i = 0; i < problem->functions.count; i++)
            ha_markdown_problem(&document, problem->reason, i == 0,
                                problem->functions.items[i]->title);
    }
    ha_vec_each (entry, &report->entries) {
        if (ha_entry_has_listing(report, entry) && !entry->is_warm_up)
            NEED(ha_vec_push(&listed.functions, entry->function));
    }
    document.sections = (struct ha_ordered_writer){
        .count = listed.functions.count, .weight = listing_weight, .context = &listed};
    document.fill = fill_section;
    return ha_markdown_write(&document, sink);
}
