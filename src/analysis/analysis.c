#include "analysis/analysis.h"

#include "analysis/steps.h"
#include "runtime/runtime.h"

void ha_analysis_deinit(struct ha_analysis *analysis)
{
    ha_vec_free(&analysis->misread);
    ha_map_deinit(&analysis->jump_tables);
}

ha_error *ha_analyse(struct ha_analysis *analysis)
{
    analysis->misread.count = 0;
    if (!analysis->code->row_count)
        return NULL;
    TRY(ha_resolve_references(analysis));
    const struct ha_runtime *runtime = analysis->symbol->runtime;
    if (runtime && runtime->label_rows)
        runtime->label_rows(analysis->symbol, analysis->code);
    TRY(ha_find_blocks(analysis->code, analysis->arena));
    TRY(ha_follow_registers(analysis));
    TRY(ha_find_absolute_addresses(analysis));
    ha_confirm_handles(analysis);
    if (analysis->image->kind == HA_IMAGE_JIT && !runtime)
        ha_find_boxed_pointers(analysis->code);
    TRY(ha_find_counted_strings(analysis));
    TRY(ha_confirm_data(analysis));
    TRY(ha_find_loops(analysis->code, analysis->arena));
    return ha_find_bounds(analysis);
}

static bool is_sampled(const struct ha_code *code, uint32_t row)
{
    for (uint32_t event = 0; event < code->event_count; event++) {
        if (ha_row_cost(code, row)[event].samples)
            return true;
    }
    return false;
}

/* A runtime's stubs have no source. */
static void explain_missing_lines(const struct ha_analysis *analysis)
{
    const struct ha_symbol *symbol = analysis->symbol;
    const struct ha_runtime *runtime = symbol->runtime;
    if (analysis->image->kind != HA_IMAGE_JIT || symbol->varies)
        return;
    if (runtime && runtime->lines_advice)
        ha_warn(analysis->warnings, "some %s code has no source lines: %s", runtime->name,
                runtime->lines_advice);
    else
        ha_warn(analysis->warnings,
                "some JIT code has no source lines, since its runtime wrote none into a jitdump");
}

ha_error *ha_add_source(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    bool has_samples = false;
    for (uint32_t row = 0; row < code->row_count && code->event_count && !has_samples; row++)
        has_samples = is_sampled(code, row);
    const struct ha_source *last = NULL;
    HA_AUTO_WARNINGS struct ha_warnings reasons = {0};
    ha_each (row, code->rows, code->row_count) {
        struct ha_source source;
        if (row->source || !row->has_address)
            continue;
        bool warns = !has_samples || is_sampled(code, (uint32_t)(row - code->rows));
        TRY(ha_view_source(analysis->view, row->address, analysis->arena,
                           warns && analysis->warnings ? &reasons : NULL, &source));
        if (!ha_source_is_known(&source))
            continue;
        if (!ha_source_same(&source, last))
            NEED(last = ha_arena_copy(analysis->arena, &source, 1, sizeof source));
        row->source = last;
    }
    ha_warnings_add(analysis->warnings, &reasons);
    if (!last && code->row_count && !reasons.list.count)
        explain_missing_lines(analysis);
    return NULL;
}

static ha_error *remove_text(struct ha_source *source, struct ha_arena *arena)
{
    for (struct ha_source *caller; source->text = NULL, source->caller; source = caller)
        NEED(source->caller = caller = ha_arena_copy(arena, source->caller, 1, sizeof *caller));
    return NULL;
}

ha_error *ha_remove_source_text(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    const struct ha_source *last = NULL;
    ha_each (row, code->rows, code->row_count) {
        if (!row->source)
            continue;
        struct ha_source source = *row->source;
        TRY(remove_text(&source, analysis->arena));
        if (!ha_source_same(&source, last))
            NEED(last = ha_arena_copy(analysis->arena, &source, 1, sizeof source));
        row->source = ha_source_is_known(&source) ? last : NULL;
    }
    return NULL;
}
