/* Joins the copies of a program's generated code with the symbols of its image. */
#pragma once

#include "isa/decoder.h"
#include "model/options.h"
#include "record/snapshots.h"
#include "runtime/hotspot.h"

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

/* java.c */

/* What was read from a running HotSpot. It stays empty for any other program. */
struct ha_java {
    struct ha_hotspot_layout layout;
    HA_VEC(struct ha_symbol) symbols; /* of the code that was sampled */
    struct ha_map known_blobs;
    size_t sightings_done;
    struct ha_arena arena;
};

void ha_java_deinit(struct ha_java *java);
/* Names the code of the sightings that are new since the last call. */
HA_CHECKED ha_error *ha_java_update(struct ha_java *java, struct ha_snapshots *snapshots);
/* Adds the symbols whose place the perf map, if there is one, leaves empty. */
HA_CHECKED ha_error *ha_add_java_symbols(struct ha_image *image, const struct ha_java *java);
HA_CHECKED ha_error *ha_describe_java_methods(struct ha_code_match *match,
                                              const struct ha_hotspot_layout *layout);
