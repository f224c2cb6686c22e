#include "report/columns.h"

struct split {
    const struct ha_report *report;
    struct ha_columns *columns;
    bool several_files_have_jobs;
    struct ha_text_map line_of_title;
    struct ha_map entry_of_function;
    struct ha_map next_line; /* by column and line: where another function of that title goes */
    struct ha_map taken;     /* by column and line */
};

static void split_deinit(struct split *split)
{
    ha_text_map_deinit(&split->line_of_title);
    ha_map_deinit(&split->entry_of_function);
    ha_map_deinit(&split->next_line);
    ha_map_deinit(&split->taken);
}

void ha_columns_deinit(struct ha_columns *columns)
{
    ha_vec_each (column, &columns->list) {
        ha_vec_free(&(*column)->report.entries);
        ha_vec_free(&(*column)->lines);
    }
    ha_vec_free(&columns->list);
    ha_arena_deinit(&columns->arena);
}

static ha_error *add_column(struct split *split, const char *name)
{
    const ha_subject *whole = split->report->subject;
    struct ha_arena *arena = &split->columns->arena;
    if (split->columns->list.count == HA_MAX_COLUMNS)
        return ha_fail("--columns has room for %d jobs or inputs, and there are more",
                       HA_MAX_COLUMNS);
    struct ha_column *column;
    NEED(column = ha_arena_new(arena, struct ha_column, 1));
    column->subject = (ha_subject){.name = name, .arch = whole->arch, .events = whole->events};
    column->report = (struct ha_report){.subject = &column->subject,
                                        .options = split->report->options,
                                        .lister = split->report->lister,
                                        .with_code = split->report->with_code,
                                        .event = split->report->event,
                                        .warnings = split->report->warnings};
    NEED(column->subject.events.items = ha_arena_vec(arena, &whole->events));
    NEED(column->report.shown = ha_arena_new(arena, struct ha_cost, whole->events.count));
    ha_vec_each (event, &column->subject.events)
        event->total = (struct ha_cost){0};
    NEED(ha_vec_push(&split->columns->list, column));
    return NULL;
}

/* Made on first use. A NULL name means that memory ran out. */
static ha_error *column_named(struct split *split, const char *name, size_t *index)
{
    *index = 0;
    NEED(name);
    for (; *index < split->columns->list.count; ++*index) {
        if (strcmp(split->columns->list.items[*index]->subject.name, name) == 0)
            return NULL;
    }
    return add_column(split, name);
}

/* Overloads and statics can share a title; each further one in a column gets a further line. */
static ha_error *take_line(struct split *split, struct ha_column *column, uint32_t first)
{
    uint32_t *last, *next;
    NEED(last = ha_map_place(&split->taken, (uintptr_t)column, first));
    if (*last == HA_NONE) {
        *last = first;
    } else {
        NEED(next = ha_map_place(&split->next_line, *last, 0));
        if (*next == HA_NONE)
            *next = split->columns->line_count++;
        *last = *next;
    }
    NEED(ha_vec_push(&column->lines, *last));
    return NULL;
}

static struct ha_entry entry_of(const struct split *split, const struct ha_function *function)
{
    uint32_t index = ha_map_get(&split->entry_of_function, (uintptr_t)function, 0);
    if (index != HA_NONE)
        return split->report->entries.items[index];
    const char *problem = function->symbol->problem;
    if (!problem && !ha_function_has_code(function))
        problem = HA_NO_CODE_PROBLEM;
    return (struct ha_entry){function, problem};
}

/* Adds the function with its hits in `run`, or all of them for HA_NONE. */
static ha_error *add_part(struct split *split, const char *name, const struct ha_function *function,
                          uint32_t run)
{
    struct ha_arena *arena = &split->columns->arena;
    struct ha_function *part;
    size_t index;
    TRY(column_named(split, name, &index));
    struct ha_column *column = split->columns->list.items[index];
    size_t event_count = column->subject.events.count;
    NEED(part = ha_arena_copy(arena, function, 1, sizeof *part));
    NEED(part->self = ha_arena_new(arena, struct ha_cost, event_count));
    NEED(part->hits.items = ha_arena_new(arena, struct ha_hit, function->hits.count));
    part->hits.count = part->arcs.count = 0;
    part->total = NULL;
    part->has_calls = false;
    ha_vec_each (hit, &function->hits) {
        if (run != HA_NONE && hit->run != run)
            continue;
        part->hits.items[part->hits.count++] = *hit;
        ha_cost_add(&part->self[hit->event], hit->cost);
        ha_cost_add(&column->subject.events.items[hit->event].total, hit->cost);
    }
    uint32_t line = ha_text_map_get(&split->line_of_title, ha_str_of(function->title));
    if (line == HA_NONE)
        return NULL;
    struct ha_entry entry = entry_of(split, function);
    entry.function = part;
    NEED(ha_vec_push(&column->report.entries, entry));
    for (size_t event = 0; event < event_count && !function->symbol->placeholder; event++)
        ha_cost_add(&column->report.shown[event], part->self[event]);
    return take_line(split, column, line);
}

static const char *run_name(struct split *split, uint32_t run)
{
    const ha_subject *subject = split->report->subject;
    const char *name = run < subject->runs.count ? subject->runs.items[run].name : NULL;
    size_t namesakes = 0;
    ha_vec_each (other, &subject->runs)
        namesakes += ha_compare_text(other->name, name) == 0;
    if (name && namesakes == 1)
        return name;
    return ha_arena_printf(&split->columns->arena, "%s, run %u", name ? name : subject->name,
                           run + 1);
}

static ha_error *add_function(struct split *split, const struct ha_function *function)
{
    const char *job = function->symbol->job;
    const char *file = function->image->path ? function->image->path : function->image->name;
    if (job && split->several_files_have_jobs)
        NEED(job = ha_arena_printf(&split->columns->arena, "%s, in %s", job, file));
    if (job || !function->hits.count) {
        /* One that only calls others has no run to go by. */
        bool has_no_column =
            !job && function->image->kind != HA_IMAGE_LISTING && split->report->subject->runs.count;
        return has_no_column ? NULL : add_part(split, job ? job : file, function, HA_NONE);
    }
    uint64_t runs = 0;
    ha_vec_each (hit, &function->hits)
        runs |= 1ull << HA_MIN(hit->run, HA_MAX_COLUMNS);
    for (uint32_t run = 0; run <= HA_MAX_COLUMNS; run++) {
        if (runs >> run & 1)
            TRY(add_part(split, run_name(split, run), function, run));
    }
    return NULL;
}

static ha_error *index_entries(struct split *split)
{
    for (uint32_t i = 0; i < split->report->entries.count; i++) {
        const struct ha_function *function = split->report->entries.items[i].function;
        uint32_t *place;
        NEED(place = ha_map_place(&split->entry_of_function, (uintptr_t)function, 0));
        *place = i;
        NEED(place = ha_text_map_place(&split->line_of_title, ha_str_of(function->title)));
        if (*place == HA_NONE)
            *place = split->columns->line_count++;
    }
    return NULL;
}

ha_error *ha_split_into_columns(const struct ha_report *report, struct ha_columns *columns)
{
    const ha_subject *subject = report->subject;
    HA_SCOPED(split_deinit) struct split split = {report, columns};
    const struct ha_image *with_jobs = NULL;
    ha_vec_each (function, &subject->functions) {
        if (!(*function)->symbol->job)
            continue;
        split.several_files_have_jobs |= with_jobs && with_jobs != (*function)->image;
        with_jobs = (*function)->image;
    }
    TRY(index_entries(&split));
    size_t column;
    /* So that the columns stand in the order of the inputs. */
    for (uint32_t run = 0; run < subject->runs.count && !with_jobs; run++)
        TRY(column_named(&split, run_name(&split, run), &column));
    ha_vec_each (function, &subject->functions)
        TRY(add_function(&split, *function));
    return NULL;
}
