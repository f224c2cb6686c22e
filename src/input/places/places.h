/*
 * A profile that tells each place by a file, an address and a name, as perf script's text and the
 * files of pprof and callgrind do. A reader adds what it finds; then the files are looked for.
 */
#pragma once

#include "input/loader.h"
#include "input/search/binary.h"

enum ha_address_kind {
    HA_NO_ADDRESS,
    HA_LINKED_ADDRESS,
    HA_FILE_OFFSET,
    HA_ANY_ADDRESS, /* either of those, or a run-time one; a function's name and start tell which */
};

struct ha_told_place {
    uint32_t file;
    uint32_t process; /* a run-time address means the same within one */
    enum ha_address_kind kind;
    uint64_t address;
    ha_str name;    /* of its function; may be empty. Borrowed until the end. */
    uint64_t start; /* of that function, in the same terms, if `has_start` */
    bool has_start;
    bool is_return; /* the call is just before it */

    /* Found in the end. */
    uint32_t symbol, offset;
    struct ha_function *function;
};

struct ha_told_file {
    struct ha_wanted_binary wanted;
    struct ha_found_binary found;
    HA_VEC(uint32_t) places;
};

/* A node of the call tree. */
struct ha_told_frame {
    uint32_t parent, place;
};

/* Zero, but for the loader and the run, is empty. */
struct ha_told_profile {
    struct ha_loader *loader;
    uint16_t run;
    bool has_stacks;
    const char *without_addresses; /* the remedy, if places may have none */
    HA_VEC(struct ha_told_file) files;
    HA_VEC(struct ha_told_place) places;
    HA_VEC(struct ha_told_frame) frames;
    HA_VEC(struct ha_stack) costs;
    struct ha_text_map file_of_key;
    struct ha_map place_of_key, frame_of_key, cost_of_key;
    struct ha_arena arena;
};

void ha_told_profile_deinit(struct ha_told_profile *profile);

/* These give the index of the equal thing, which is added if need be. */
HA_CHECKED ha_error *ha_tell_file(struct ha_told_profile *profile, ha_str path, ha_str build_id,
                                  uint32_t *file);
HA_CHECKED ha_error *ha_tell_place(struct ha_told_profile *profile,
                                   const struct ha_told_place *place, uint32_t *index);
/* `frame` is the caller's, or HA_NONE, and becomes the callee's. */
HA_CHECKED ha_error *ha_tell_frame(struct ha_told_profile *profile, uint32_t place,
                                   uint32_t *frame);
/* The event and the thread, which may be HA_NONE, are the subject's. */
HA_CHECKED ha_error *ha_tell_cost(struct ha_told_profile *profile, uint32_t frame, uint16_t event,
                                  uint32_t thread, struct ha_cost cost);

/* Gives each place its function, and adds the costs to the subject. `blob` is the profile. */
HA_CHECKED ha_error *ha_finish_told_profile(struct ha_told_profile *profile,
                                            const struct ha_blob *blob);

/* match.c: sets the symbols of a file's places. False if the file is not the one that they are in.
 */
bool ha_match_places(struct ha_told_profile *profile, const struct ha_told_file *file);
