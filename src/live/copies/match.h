/* Joins the copies of a program's generated code with the symbols of its image. */
#pragma once

#include "isa/decoder.h"
#include "live/copies/snapshots.h"
#include "model/options.h"

struct ha_code_match {
    const struct ha_snapshots *snapshots; /* with sightings in order of address */
    struct ha_image *image;
    const ha_options *options;
    struct ha_decoder *decoder;
    bool has_dump;   /* which lists all methods, so any other code is a stub */
    bool *explained; /* for each sighting: whether a symbol holds the code that it saw */
    struct ha_arena scratch;
};

/* The first sighting at or after `address`. */
size_t ha_first_sighting(const struct ha_snapshots *snapshots, uint64_t address);
/*
 * Marks the sightings in the symbol's range that saw its code, as that was at the time `then`, and
 * gives it the bytes that were sampled most. It stays without if there are no such sightings.
 */
HA_CHECKED ha_error *ha_claim_sightings(struct ha_code_match *match, struct ha_symbol *symbol,
                                        uint64_t then);
/* named_code.c: for the symbols of a perf map. */
HA_CHECKED ha_error *ha_fill_symbols(struct ha_code_match *match);
/* nameless_code.c: for the sightings that are still not explained. */
HA_CHECKED ha_error *ha_add_regions(struct ha_code_match *match);
