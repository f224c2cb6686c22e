/* Chooses which sampled JIT functions to analyse while their process lives, and keeps the facts. */
#include "base/limits.h"
#include "pipeline/lister.h"
#include "pipeline/live/process.h"
#include "record/clock.h"
#include "runtime/dotnet/dotnet.h"
#include "runtime/stubs.h"

/* A function with gaps in its facts is looked at again once it is this many times hotter. */
enum { RETRY_FACTOR = 4 };
/* With this many samples, a function gets its first names even if there is no time to spare. */
enum { HOT_SAMPLES = 10 };
/* Until there are this many functions to name, newly compiled ones need no sample to be among them.
 */
enum { UNSAMPLED_LIMIT = 128 };

#define NEVER UINT64_MAX
#define AT_THE_END (UINT64_MAX - 1)

uint64_t ha_live_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * HA_SECOND + (uint64_t)now.tv_nsec;
}

ha_error *ha_live_count(struct ha_live_process *live, uint64_t address, uint64_t time,
                        bool is_caller)
{
    uint32_t *at = ha_map_place(&live->spot_of_address, address, 0);
    NEED(at);
    if (*at == HA_NONE) {
        NEED(ha_vec_push(&live->spots, (struct ha_live_spot){.address = address}));
        *at = (uint32_t)live->spots.count - 1;
    }
    struct ha_live_spot *spot = &live->spots.items[*at];
    if (!spot->fresh)
        NEED(ha_vec_push(&live->fresh_spots, *at));
    spot->fresh += spot->fresh < (is_caller ? 1 : UINT32_MAX);
    spot->time = time;
    return NULL;
}

/* Valid until the next call; NULL without memory. A new function is due at once. */
static struct ha_live_heat *heat_of(struct ha_live_process *live, uint32_t symbol, uint64_t time)
{
    uint32_t *at = ha_map_place(&live->heat_of_symbol, symbol, 0);
    if (!at ||
        (*at == HA_NONE && !ha_vec_push(&live->heats, (struct ha_live_heat){.symbol = symbol})))
        return NULL;
    if (*at == HA_NONE)
        *at = (uint32_t)live->heats.count - 1;
    struct ha_live_heat *heat = &live->heats.items[*at];
    heat->time = HA_MAX(heat->time, time);
    return heat;
}

static ha_error *credit(struct ha_live_process *live, uint32_t symbol, struct ha_live_spot *spot)
{
    struct ha_live_heat *heat = heat_of(live, symbol, spot->time);
    NEED(heat);
    heat->samples += spot->fresh;
    spot->fresh = 0;
    return NULL;
}

static ha_error *add_callees(struct ha_live_process *live, const struct ha_image *image,
                             const struct ha_facts *facts, uint64_t time)
{
    for (; live->symbols_by_name < image->symbols.count; live->symbols_by_name++) {
        ha_str name = ha_str_of(image->symbols.items[live->symbols_by_name].name);
        uint32_t *latest = ha_text_map_place(&live->symbol_of_name, name);
        NEED(latest);
        *latest = (uint32_t)live->symbols_by_name;
    }
    ha_vec_each (fact, &facts->names) {
        if (fact->referent.kind != HA_REFERENT_CODE || !fact->referent.name)
            continue;
        uint32_t callee = ha_text_map_get(&live->symbol_of_name, ha_str_of(fact->referent.name));
        NEED(callee == HA_NONE || heat_of(live, callee, time));
    }
    return NULL;
}

/* What a hot function calls can be shown with it, even if that is never sampled. */
static ha_error *add_callees_of_hot_functions(struct ha_live_process *live,
                                              const struct ha_image *image)
{
    for (size_t i = 0; i < live->heats.count; i++) {
        struct ha_live_heat *heat = &live->heats.items[i];
        const struct ha_facts *facts = image->symbols.items[heat->symbol].facts;
        if (heat->has_callees || heat->samples < HOT_SAMPLES || !facts)
            continue;
        heat->has_callees = true;
        TRY(add_callees(live, image, facts, heat->time));
    }
    return NULL;
}

/* A very short program may be gone by the time that its samples arrive. */
static ha_error *add_first_compiled(struct ha_live_process *live, const struct ha_image *image)
{
    for (size_t i = live->symbols_seen;
         i < image->symbols.count && live->heats.count < UNSAMPLED_LIMIT; i++) {
        const struct ha_symbol *symbol = &image->symbols.items[i];
        if (live->watched && symbol->tier && strcmp(symbol->tier, "ReadyToRun") != 0)
            NEED(heat_of(live, (uint32_t)i, symbol->born));
    }
    return NULL;
}

/* Spots in no known function stay fresh, since some runtimes describe their code late. */
static ha_error *credit_fresh_spots(struct ha_live_process *live, const struct ha_image *image)
{
    if (live->symbols_seen != image->symbols.count)
        live->homeless = 0;
    live->symbols_seen = image->symbols.count;
    uint32_t *fresh = live->fresh_spots.items;
    for (size_t i = live->homeless; i < live->fresh_spots.count; i++) {
        struct ha_live_spot *spot = &live->spots.items[fresh[i]];
        const struct ha_symbol *symbol = ha_image_symbol_at(image, spot->address, spot->time);
        if (symbol)
            TRY(credit(live, (uint32_t)(symbol - image->symbols.items), spot));
        else
            fresh[live->homeless++] = fresh[i];
    }
    live->fresh_spots.count = live->homeless;
    return NULL;
}

static bool has_gaps(const struct ha_facts *facts)
{
    ha_vec_each (fact, &facts->names)
        if (!fact->referent.name)
            return true;
    return false;
}

/* Earlier answers come first, so that a name is never lost again. */
static ha_error *gather_facts(struct ha_live_viewer *viewer, const struct ha_symbol *symbol,
                              struct ha_facts *facts, struct ha_arena *arena)
{
    struct ha_live_shared *shared = viewer->live->shared;
    struct ha_view process = ha_live_view(viewer, symbol);
    struct ha_view known = ha_facts_view(facts, symbol, &process);
    struct ha_fact_logger logger = {facts, &known};
    struct ha_view view = ha_logging_view(&logger);
    struct ha_listing_request request = {viewer->image, symbol, &view, shared->options, false};
    struct ha_code code = {0};
    /* Code that cannot be decoded is reported when it is shown. */
    TRY(ha_warn_instead(NULL, ha_list_symbol(shared->decoder, &request, arena, NULL, &code)));
    NEED(!facts->failed);
    return NULL;
}

static ha_error *name_function(struct ha_live_process *live, struct ha_image *image,
                               struct ha_live_heat *heat, struct ha_arena *arena)
{
    struct ha_symbol *symbol = &image->symbols.items[heat->symbol], listed = *symbol;
    heat->due = HA_MAX(heat->samples * RETRY_FACTOR, 1);
    if (!symbol->size || symbol->size > HA_MAX_FUNCTION_BYTES)
        return NULL;
    uint8_t *now = ha_arena_new(arena, uint8_t, symbol->size);
    NEED(now);
    bool readable = ha_live_read(live, symbol->address, now, symbol->size);
    struct ha_live_viewer viewer = {.live = live, .image = image, .time = heat->time};
    viewer.replaced =
        ha_image_symbol_at(image, symbol->address, HA_LATEST) != symbol ||
        (readable && symbol->bytes && !ha_is_same_code(symbol->bytes, now, symbol->size));
    viewer.current = readable && !viewer.replaced;
    if (!symbol->bytes && !viewer.current)
        return NULL;
    if (!symbol->bytes)
        listed.bytes = now;
    if (viewer.current && live->dotnet)
        TRY(ha_dotnet_notice_method(live->dotnet, symbol->address));
    NEED(listed.facts = ha_image_facts(image, symbol));
    TRY(gather_facts(&viewer, &listed, listed.facts, arena));
    /* A small number may yet turn out to be the address of something in a file. */
    if (symbol->bytes && (!live->watched || !has_gaps(listed.facts)))
        heat->due = live->watched ? AT_THE_END : NEVER;
    return NULL;
}

/* Those that have no facts yet come first, then the hottest. */
static int by_urgency(const void *a, const void *b)
{
    const struct ha_live_heat *x = *(struct ha_live_heat *const *)a;
    const struct ha_live_heat *y = *(struct ha_live_heat *const *)b;
    if (!x->due != !y->due)
        return x->due ? 1 : -1;
    return x->samples != y->samples ? HA_ORDER(y->samples, x->samples) : HA_ORDER(x, y);
}

ha_error *ha_live_name_functions(struct ha_live_process *live, struct ha_image *image,
                                 uint64_t deadline)
{
    HA_AUTO_FREE HA_VEC(struct ha_live_heat *) due = {0};
    HA_AUTO_ARENA struct ha_arena arena = {0};
    TRY(add_first_compiled(live, image));
    TRY(credit_fresh_spots(live, image));
    TRY(add_callees_of_hot_functions(live, image));
    ha_vec_each (heat, &live->heats)
        if (heat->samples >= heat->due)
            NEED(ha_vec_push(&due, heat));
    ha_vec_sort(&due, by_urgency);
    size_t done = 0;
    for (; done < due.count; done++) {
        struct ha_live_heat *heat = due.items[done];
        if ((heat->due || heat->samples < HOT_SAMPLES) && ha_live_clock() >= deadline)
            break;
        if (!done)
            TRY(ha_live_refresh(live));
        TRY(name_function(live, image, heat, &arena));
        ha_arena_reset(&arena);
    }
    live->behind = done < due.count;
    return NULL;
}

void ha_live_name_again(struct ha_live_process *live)
{
    ha_vec_each (heat, &live->heats)
        if (heat->due != NEVER)
            heat->due = 0;
}
