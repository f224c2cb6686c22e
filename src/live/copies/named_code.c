/* Gives the symbols of a perf map the bytes that were at their addresses when they ran. */
#include "analysis/lister.h"
#include "base/limits.h"
#include "live/copies/match.h"
#include "runtime/stubs.h"
#include "sampler/clock.h"

/* How long before the end the pages of code that was never sampled must have been read. */
#define FRESH_TIME (500 * HA_MILLISECOND)

/* Memory that starts with this many equal bytes is taken to be filler. */
enum { FILLER_BYTES = 8 };

size_t ha_first_sighting(const struct ha_snapshots *snapshots, uint64_t address)
{
    return HA_FIRST_WHERE(i, snapshots->sightings.count,
                          snapshots->sightings.items[i].address >= address);
}

/* The symbol's range as one reading of memory found it. */
struct state {
    uint64_t seen;
    bool is_same;
    bool is_late;     /* for all its sightings */
    uint64_t samples; /* that are the symbol's by their time too */
};

struct claim {
    const struct ha_snapshots *snapshots;
    const struct ha_symbol *symbol;
    uint8_t *described, *other;
    HA_VEC(struct state) states;
    struct ha_map state_of_time;
};

static void claim_deinit(struct claim *claim)
{
    ha_vec_free(&claim->states);
    ha_map_deinit(&claim->state_of_time);
}

/* NULL without memory. */
static struct state *state_at(struct claim *claim, uint64_t seen)
{
    const struct ha_symbol *symbol = claim->symbol;
    uint32_t *index = ha_map_place(&claim->state_of_time, seen, 0);
    if (!index || !ha_vec_reserve(&claim->states, claim->states.count + 1))
        return NULL;
    if (*index == HA_NONE) {
        bool is_same = ha_snapshots_read(claim->snapshots, symbol->address, seen, claim->other,
                                         symbol->size) &&
                       ha_is_same_code(claim->described, claim->other, symbol->size);
        *index = (uint32_t)claim->states.count++;
        claim->states.items[*index] = (struct state){seen, is_same, true};
    }
    return &claim->states.items[*index];
}

static ha_error *set_bytes(struct ha_code_match *match, struct ha_symbol *symbol, uint64_t time)
{
    uint8_t *bytes = ha_arena_new(&match->image->arena, uint8_t, symbol->size);
    NEED(bytes);
    ha_snapshots_read(match->snapshots, symbol->address, time, bytes, symbol->size);
    symbol->bytes = bytes;
    symbol->problem = NULL;
    symbol->arch = ha_arch_host();
    return NULL;
}

/* A copy from before the symbol was known and ran may hold older code, or half of its own. */
static const struct state *most_sampled(const struct claim *claim, uint64_t then)
{
    const struct ha_symbol *symbol = claim->symbol;
    bool is_read_since =
        ha_snapshots_extent(claim->snapshots, symbol->address, then, symbol->size) == symbol->size;
    const struct state *best = NULL;
    ha_vec_each (state, &claim->states)
        if (state->is_same && (is_read_since || !state->is_late) &&
            (!best || state->samples > best->samples))
            best = state;
    return best;
}

ha_error *ha_claim_sightings(struct ha_code_match *match, struct ha_symbol *symbol, uint64_t then)
{
    const struct ha_snapshots *snapshots = match->snapshots;
    HA_SCOPED(claim_deinit) struct claim claim = {snapshots, symbol};
    NEED(claim.described = ha_arena_new(&match->scratch, uint8_t, symbol->size));
    NEED(claim.other = ha_arena_new(&match->scratch, uint8_t, symbol->size));
    /* A function too large to have been copied still has its name. */
    bool is_whole =
        ha_snapshots_read(snapshots, symbol->address, then, claim.described, symbol->size);
    uint64_t first_run = UINT64_MAX;
    bool shares_place = false;
    size_t end = ha_first_sighting(snapshots, symbol->address + symbol->size);
    for (size_t i = ha_first_sighting(snapshots, symbol->address); i < end; i++) {
        const struct ha_sighting *sighting = &snapshots->sightings.items[i];
        struct state *state = state_at(&claim, sighting->seen);
        NEED(state);
        state->is_late &= sighting->is_late;
        match->explained[i] |= state->is_same || !is_whole;
        shares_place |= !state->is_same;
        if (state->is_same)
            first_run = HA_MIN(first_run, sighting->first);
        if (symbol->positional ||
            ha_image_symbol_at(match->image, sighting->address, sighting->last) == symbol)
            state->samples += sighting->count;
    }
    const struct state *best = most_sampled(&claim, then);
    if (best && (shares_place || symbol->positional))
        symbol->born = first_run;
    return best ? set_bytes(match, symbol, best->seen) : NULL;
}

struct constant_reader {
    const struct ha_snapshots *snapshots;
    struct ha_facts *facts;
    uint64_t time;
};

static bool keep_constant(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct constant_reader *reader = view->self;
    if (!ha_snapshots_read(reader->snapshots, address, reader->time, bytes, size))
        return false;
    ha_error *error =
        ha_facts_add_bytes(reader->facts, (struct ha_fact_bytes){address, size, bytes});
    reader->facts->failed |= error != NULL;
    ha_error_destroy(error);
    return true;
}

/* Keeps the constants and jump tables beside the code that its analysis asks for. */
static ha_error *keep_constants(struct ha_code_match *match, struct ha_symbol *symbol,
                                uint64_t then)
{
    static const struct ha_view_ops ops = {.read = keep_constant};
    struct constant_reader reader = {match->snapshots, ha_image_facts(match->image, symbol), then};
    NEED(reader.facts);
    struct ha_view view = {&ops, &reader, symbol};
    struct ha_listing_request request = {match->image, symbol, &view, match->options};
    struct ha_code code = {0};
    TRY(ha_warn_instead(NULL,
                        ha_list_symbol(match->decoder, &request, &match->scratch, NULL, &code)));
    NEED(!reader.facts->failed);
    return NULL;
}

/* Code that never ran may still be shown as a callee, if it was read after it was written. */
static ha_error *fill_unsampled(struct ha_code_match *match, struct ha_symbol *symbol,
                                uint64_t then)
{
    const struct ha_snapshots *snapshots = match->snapshots;
    uint64_t fresh = then <= snapshots->last_read ? then : snapshots->last_read - FRESH_TIME;
    uint8_t start[FILLER_BYTES];
    if (!ha_snapshots_read(snapshots, symbol->address, then, start, sizeof start) ||
        memcmp(start, start + 1, sizeof start - 1) == 0)
        return NULL;
    fresh = HA_MAX(fresh, ha_snapshots_since(snapshots, symbol->address, then));
    bool is_there =
        ha_snapshots_extent(snapshots, symbol->address, fresh, symbol->size) == symbol->size;
    return is_there ? set_bytes(match, symbol, then) : NULL;
}

ha_error *ha_fill_symbols(struct ha_code_match *match)
{
    ha_vec_each (symbol, &match->image->symbols) {
        if (symbol->bytes || !symbol->size || symbol->size > HA_MAX_FUNCTION_BYTES)
            continue;
        /*
         * A line describes what was there when it was written; some runtimes write all of them
         * last.
         */
        uint64_t then = symbol->born ? symbol->born : HA_LATEST;
        if (ha_first_sighting(match->snapshots, symbol->address) ==
            ha_first_sighting(match->snapshots, symbol->address + symbol->size)) {
            TRY(fill_unsampled(match, symbol, then));
            continue;
        }
        TRY(ha_claim_sightings(match, symbol, then));
        if (symbol->bytes && !(symbol->facts && symbol->facts->bytes.count))
            TRY(keep_constants(match, symbol, then));
        ha_arena_reset(&match->scratch);
    }
    return NULL;
}
