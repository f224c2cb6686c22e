/* Makes functions of generated code that nothing describes, by following it from its samples. */
#include "live/copies/match.h"
#include "live/flow.h"

#include <inttypes.h>

enum { LONGEST_REGION = 8192, FIRST_TRY_BYTES = 512, LONGEST_INSTRUCTION = 15 };

/* The room around an address that a region may take: a stale symbol's, or that between symbols. */
static struct ha_code_span room_at(const struct ha_image *image, uint64_t address)
{
    const struct ha_extent *extents = image->extents.items;
    const struct ha_symbol *stale = ha_image_symbol_at(image, address, HA_LATEST);
    if (stale)
        return (struct ha_code_span){stale->address, stale->address + stale->size};
    size_t next = HA_FIRST_WHERE(i, image->extents.count, extents[i].start > address);
    return (struct ha_code_span){next ? extents[next - 1].reach : 0,
                                 next < image->extents.count ? extents[next].start : UINT64_MAX};
}

/* A sampled address is the start of an instruction, and so is every target of a branch. */
static ha_error *find_span(struct ha_code_match *match, const struct ha_sighting *sighting,
                           struct ha_code_span room, struct ha_code_span *span)
{
    size_t limit = ha_snapshots_extent(match->snapshots, sighting->address, 0,
                                       HA_MIN(LONGEST_REGION, room.end - sighting->address));
    uint8_t *bytes = ha_arena_new(&match->scratch, uint8_t, limit);
    NEED(bytes);
    ha_snapshots_read(match->snapshots, sighting->address, sighting->seen, bytes, limit);
    struct ha_decode_request request = {
        .arch = ha_arch_host(), .bytes = bytes, .address = sighting->address};
    for (size_t size = FIRST_TRY_BYTES; request.size < limit; size *= 4) {
        struct ha_code code = {0};
        request.size = HA_MIN(size, limit);
        *span = (struct ha_code_span){sighting->address, sighting->address + 1};
        TRY(ha_decode(match->decoder, &request, &match->scratch, &code));
        /* The last instruction may only be cut off. */
        if (ha_follow_flow(&code, room, span) &&
            span->end + LONGEST_INSTRUCTION < request.address + request.size)
            break;
    }
    span->end = HA_MIN(span->end, sighting->address + limit);
    if (!ha_snapshots_extent(match->snapshots, span->start, 0, 1))
        span->start = sighting->address;
    return NULL;
}

static ha_error *add_region(struct ha_code_match *match, const struct ha_sighting *sighting,
                            uint64_t *taken_until)
{
    struct ha_image *image = match->image;
    struct ha_code_span room = room_at(image, sighting->address), span = {0};
    if (*taken_until <= sighting->address)
        room.start = HA_MAX(room.start, *taken_until);
    TRY(find_span(match, sighting, room, &span));
    *taken_until = span.end;
    struct ha_symbol symbol = {
        .name = ha_arena_printf(&image->arena, "%s%" PRIx64,
                                match->has_dump ? "stub at 0x" : "jit_", span.start),
        .address = span.start,
        .size = span.end - span.start,
        .has_address = true,
        .has_size = true,
        .positional = true,
        .is_stub = match->has_dump,
        .varies = match->has_dump,
    };
    NEED(symbol.name);
    TRY(ha_claim_sightings(match, &symbol, sighting->seen));
    NEED(ha_vec_push(&image->symbols, symbol));
    ha_arena_reset(&match->scratch);
    return NULL;
}

ha_error *ha_add_regions(struct ha_code_match *match)
{
    uint64_t taken_until = 0;
    for (size_t i = 0; i < match->snapshots->sightings.count; i++) {
        const struct ha_sighting *sighting = &match->snapshots->sightings.items[i];
        if (!match->explained[i] && !sighting->is_call)
            TRY(add_region(match, sighting, &taken_until));
    }
    return NULL;
}
