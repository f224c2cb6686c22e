/* Chooses which sampled JIT functions to analyse while their process lives, and keeps the facts. */
#include "analysis/lister.h"
#include "base/limits.h"
#include "image/jit.h"
#include "live/naming/naming.h"
#include "runtime/stubs.h"
#include "sampler/clock.h"

/* A function with gaps in its facts is looked at again once it is this many times hotter. */
enum { RETRY_FACTOR = 4 };
/* With this many samples, a function's callees are named too. */
enum { HOT_SAMPLES = 10 };
/*
 * Until there are this many functions to name, newly compiled ones need no sample to be among them.
 */
enum { UNSAMPLED_LIMIT = 128 };

/*
 * Most addresses that seem to need a search never get a name, such as the counters of code that is
 * warming up. So in a program with many functions to name, where a search is slow too, those with
 * few samples share a part of the run for theirs.
 */
enum { MANY_FUNCTIONS = 200, SHARE_WORTH_A_SEARCH = 200, TIME_PER_SEARCH_TIME = 100 };

#define NEVER UINT64_MAX
#define AT_THE_END (UINT64_MAX - 1)

uint64_t ha_naming_clock(void)
{
    return ha_thread_time();
}

bool ha_naming_may_search(const struct ha_naming *naming)
{
    return naming->tasks.count < MANY_FUNCTIONS ||
           naming->search_time < (ha_now() - naming->began) / TIME_PER_SEARCH_TIME;
}

static bool is_worth_a_search(const struct ha_naming *naming, const struct ha_naming_task *task)
{
    return task->samples >= HA_MAX(HOT_SAMPLES, naming->samples / SHARE_WORTH_A_SEARCH);
}

ha_error *ha_naming_count(struct ha_naming *naming, uint64_t address, uint64_t time, bool is_caller)
{
    uint32_t *at = ha_map_place(&naming->index_of_address, address, 0);
    NEED(at);
    if (*at == HA_NONE) {
        NEED(ha_vec_push(&naming->addresses, (struct ha_sampled_address){.address = address}));
        *at = (uint32_t)naming->addresses.count - 1;
    }
    struct ha_sampled_address *sampled = &naming->addresses.items[*at];
    if (!sampled->fresh)
        NEED(ha_vec_push(&naming->fresh, *at));
    sampled->fresh += sampled->fresh < (is_caller ? 1 : UINT32_MAX);
    sampled->time = time;
    return NULL;
}

/* Valid until the next call; NULL without memory. A new function is due at once. */
static struct ha_naming_task *task_of(struct ha_naming *naming, uint32_t symbol, uint64_t time)
{
    uint32_t *at = ha_map_place(&naming->task_of_symbol, symbol, 0);
    if (!at ||
        (*at == HA_NONE && !ha_vec_push(&naming->tasks, (struct ha_naming_task){.symbol = symbol})))
        return NULL;
    if (*at == HA_NONE)
        *at = (uint32_t)naming->tasks.count - 1;
    struct ha_naming_task *task = &naming->tasks.items[*at];
    task->time = HA_MAX(task->time, time);
    return task;
}

static ha_error *credit(struct ha_naming *naming, uint32_t symbol,
                        struct ha_sampled_address *sampled)
{
    struct ha_naming_task *task = task_of(naming, symbol, sampled->time);
    NEED(task);
    task->samples += sampled->fresh;
    naming->samples += sampled->fresh;
    sampled->fresh = 0;
    return NULL;
}

static ha_error *add_callees(struct ha_naming *naming, const struct ha_image *image,
                             const struct ha_facts *facts, uint64_t time)
{
    for (; naming->symbols_by_name < image->symbols.count; naming->symbols_by_name++) {
        ha_str name = ha_str_of(image->symbols.items[naming->symbols_by_name].name);
        uint32_t *latest = ha_text_map_place(&naming->symbol_of_name, name);
        NEED(latest);
        *latest = (uint32_t)naming->symbols_by_name;
    }
    ha_vec_each (fact, &facts->names) {
        if (fact->referent.kind != HA_REFERENT_CODE || !fact->referent.name)
            continue;
        uint32_t callee = ha_text_map_get(&naming->symbol_of_name, ha_str_of(fact->referent.name));
        NEED(callee == HA_NONE || task_of(naming, callee, time));
    }
    return NULL;
}

/* What a hot function calls can be shown with it, even if that is never sampled. */
static ha_error *add_callees_of_hot_functions(struct ha_naming *naming,
                                              const struct ha_image *image)
{
    for (size_t i = 0; i < naming->tasks.count; i++) {
        struct ha_naming_task *task = &naming->tasks.items[i];
        const struct ha_facts *facts = image->symbols.items[task->symbol].facts;
        if (task->has_callees || task->samples < HOT_SAMPLES || !facts)
            continue;
        task->has_callees = true;
        TRY(add_callees(naming, image, facts, task->time));
    }
    return NULL;
}

/* A very short program may be gone by the time that its samples arrive. */
static ha_error *add_first_compiled(struct ha_naming *naming, const struct ha_image *image)
{
    for (size_t i = naming->symbols_seen;
         i < image->symbols.count && naming->tasks.count < UNSAMPLED_LIMIT; i++) {
        const struct ha_symbol *symbol = &image->symbols.items[i];
        if (naming->is_on && symbol->tier && !symbol->precompiled)
            NEED(task_of(naming, (uint32_t)i, symbol->born));
    }
    return NULL;
}

/* Addresses in no known function stay fresh, since some runtimes describe their code late. */
static ha_error *credit_fresh_samples(struct ha_naming *naming, const struct ha_image *image)
{
    if (naming->symbols_seen != image->symbols.count)
        naming->unplaced = 0;
    naming->symbols_seen = image->symbols.count;
    uint32_t *fresh = naming->fresh.items;
    for (size_t i = naming->unplaced; i < naming->fresh.count; i++) {
        struct ha_sampled_address *sampled = &naming->addresses.items[fresh[i]];
        const struct ha_symbol *symbol = ha_image_symbol_at(image, sampled->address, sampled->time);
        if (symbol)
            TRY(credit(naming, (uint32_t)(symbol - image->symbols.items), sampled));
        else
            fresh[naming->unplaced++] = fresh[i];
    }
    naming->fresh.count = naming->unplaced;
    return NULL;
}

static bool has_gaps(const struct ha_facts *facts)
{
    ha_vec_each (fact, &facts->names)
        if (!fact->referent.name || fact->referent.positional)
            return true;
    return false;
}

/* Earlier answers come first, so that a name is never lost again, but for provisional ones. */
static ha_error *gather_facts(struct ha_live_viewer *viewer, const struct ha_symbol *symbol,
                              struct ha_facts *facts, struct ha_arena *arena)
{
    const struct ha_program *program = viewer->program;
    ha_vec_each (fact, &facts->names)
        if (fact->referent.positional && viewer->current)
            fact->referent = (struct ha_referent){HA_REFERENT_UNNAMED};
    struct ha_view process = ha_live_view(viewer, symbol);
    struct ha_view known = ha_facts_view(facts, symbol, &process);
    struct ha_fact_logger logger = {facts, &known};
    struct ha_view view = ha_logging_view(&logger);
    struct ha_listing_request request = {program->image, symbol, &view,
                                         &(const ha_options){.syntax = HA_SYNTAX_INTEL}};
    struct ha_code code = {0};
    /* Code that cannot be decoded is reported when it is shown. */
    TRY(ha_warn_instead(NULL,
                        ha_list_symbol(program->live->decoder, &request, arena, NULL, &code)));
    NEED(!facts->failed);
    ha_vec_each (hosted, &program->runtimes) {
        if (viewer->current && hosted->runtime->name_rows)
            TRY(hosted->runtime->name_rows(hosted->reader, &code, facts));
    }
    return NULL;
}

static ha_error *read_function(struct ha_program *program, struct ha_symbol *symbol)
{
    struct ha_image *image = program->image;
    struct ha_jit_code *code = image->view.self;
    HA_AUTO_FREE ha_str_list maps = {0};
    ha_vec_each (hosted, &program->runtimes) {
        const struct ha_runtime *runtime = hosted->runtime;
        if (runtime->read_function)
            TRY(runtime->read_function(hosted->reader, &image->arena, symbol));
        if (runtime->find_source_maps)
            TRY(runtime->find_source_maps(hosted->reader, symbol, &image->arena, &maps));
    }
    NEED(ha_vec_append(&code->scripts.maps_in_memory, &maps));
    return NULL;
}

static ha_error *name_function(struct ha_program *program, struct ha_naming_task *task,
                               struct ha_arena *arena)
{
    struct ha_image *image = program->image;
    const struct ha_naming *naming = &program->naming;
    struct ha_symbol *symbol = &image->symbols.items[task->symbol];
    if (symbol->is_stub && symbol->bytes)
        TRY(ha_read_stub(program, symbol, arena));
    struct ha_symbol listed = *symbol;
    task->due = HA_MAX(task->samples * RETRY_FACTOR, 1);
    task->awaits_search = false;
    if (!symbol->size || symbol->size > HA_MAX_FUNCTION_BYTES)
        return NULL;
    uint8_t *now = ha_arena_new(arena, uint8_t, symbol->size);
    NEED(now);
    bool readable = ha_process_read_mapped(&program->process, symbol->address, now, symbol->size);
    struct ha_live_viewer viewer = {
        .program = program, .time = task->time, .is_stub = symbol->is_stub};
    viewer.is_hot = is_worth_a_search(naming, task);
    viewer.replaced =
        ha_image_symbol_at(image, symbol->address, HA_LATEST) != symbol ||
        (readable && symbol->bytes && !ha_is_same_code(symbol->bytes, now, symbol->size));
    ha_vec_each (hosted, &program->runtimes) {
        if (readable && !viewer.replaced && hosted->runtime->is_freed)
            TRY(hosted->runtime->is_freed(hosted->reader, symbol, &viewer.replaced));
    }
    viewer.current = readable && !viewer.replaced;
    viewer.was_read = task->was_read |= viewer.current;
    if (!symbol->bytes && !viewer.current)
        return NULL;
    if (!symbol->bytes)
        listed.bytes = now;
    if (viewer.current)
        TRY(read_function(program, symbol));
    NEED(listed.facts = ha_image_facts(image, symbol));
    TRY(gather_facts(&viewer, &listed, listed.facts, arena));
    task->awaits_search = viewer.awaits_search;
    /* A small number may yet turn out to be the address of something in a file. */
    if (symbol->bytes && (!naming->is_on || !has_gaps(listed.facts)))
        task->due = naming->is_on ? AT_THE_END : NEVER;
    return NULL;
}

/* Sampled functions come first: those that have no facts yet, then the hottest. */
static int by_urgency(const void *a, const void *b)
{
    const struct ha_naming_task *x = *(struct ha_naming_task *const *)a;
    const struct ha_naming_task *y = *(struct ha_naming_task *const *)b;
    if (x->samples && y->samples && !x->due != !y->due)
        return x->due ? 1 : -1;
    return x->samples != y->samples ? HA_ORDER(y->samples, x->samples) : HA_ORDER(x, y);
}

/* Brings the mappings, and the runtimes' readers, up to date. */
static ha_error *refresh(struct ha_program *program)
{
    if (program->process.memory_fd < 0)
        return NULL;
    TRY(ha_process_refresh(&program->process));
    ha_vec_each (hosted, &program->runtimes) {
        if (hosted->runtime->refresh)
            hosted->runtime->refresh(hosted->reader);
    }
    return NULL;
}

static ha_error *complete_names(struct ha_program *program, bool *is_fresh)
{
    struct ha_image *image = program->image;
    size_t first = program->naming.symbols_completed;
    program->naming.symbols_completed = image->symbols.count;
    ha_vec_each (hosted, &program->runtimes) {
        for (size_t i = first; hosted->runtime->complete_name && i < image->symbols.count; i++) {
            if (!*is_fresh)
                TRY(refresh(program));
            *is_fresh = true;
            TRY(hosted->runtime->complete_name(hosted->reader, &image->arena,
                                               &image->symbols.items[i]));
        }
    }
    return NULL;
}

ha_error *ha_name_functions(struct ha_program *program, uint64_t deadline)
{
    const struct ha_image *image = program->image;
    struct ha_naming *naming = &program->naming;
    if (!image)
        return NULL;
    HA_AUTO_FREE HA_VEC(struct ha_naming_task *) due = {0};
    HA_AUTO_ARENA struct ha_arena arena = {0};
    bool is_fresh = false;
    TRY(complete_names(program, &is_fresh));
    TRY(add_first_compiled(naming, image));
    TRY(credit_fresh_samples(naming, image));
    TRY(add_callees_of_hot_functions(naming, image));
    naming->began = naming->began ? naming->began : ha_now();
    bool may_search = ha_naming_may_search(naming);
    ha_vec_each (task, &naming->tasks)
        if (task->samples >= task->due ||
            (task->awaits_search && (may_search || is_worth_a_search(naming, task))))
            NEED(ha_vec_push(&due, task));
    ha_vec_sort(&due, by_urgency);
    size_t done = 0;
    for (; done < due.count; done++) {
        struct ha_naming_task *task = due.items[done];
        if (!task->samples && ha_naming_clock() >= deadline)
            break;
        if (!done && !is_fresh)
            TRY(refresh(program));
        TRY(name_function(program, task, &arena));
        ha_arena_reset(&arena);
    }
    naming->behind = done < due.count;
    return done ? ha_find_helper_names(program) : NULL;
}

void ha_naming_renew(struct ha_naming *naming)
{
    ha_vec_each (task, &naming->tasks)
        if (task->due != NEVER)
            task->due = 0;
}
