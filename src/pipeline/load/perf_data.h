/* Turning a perf.data file into a run of a subject: what the files that do it share. */
#pragma once

#include "pipeline/load/loader.h"
#include "profile/perf_tally.h"

/*
 * As ha_load_perf_data(), for a stream that this process has just recorded: the kernel is the
 * running one, and all JIT code is among the given images.
 */
HA_CHECKED ha_error *ha_load_own_samples(struct ha_loader *loader, struct ha_blob *blob,
                                         struct ha_run run);

/* Where the binaries of one profile may be. It is valid for as long as the subject is. */
struct ha_search {
    const ha_options *options;
    const ha_subject *subject;
    size_t given_images;
    const char *folder; /* of the profile, or NULL */
    struct stat status; /* of the profile */
    enum ha_arch arch;
    bool is_own;
    bool is_foreign;  /* from another machine, whose paths mean nothing here */
    bool same_kernel; /* as the running one */
};

/* The code of one object of the profile. */
struct ha_target {
    struct ha_image *image; /* or NULL */
    bool owns_image;        /* it is not yet the subject's */
    char *problem;          /* why there is no image, with the remedy */
    struct ha_warnings warnings;
    uint64_t bias; /* in a listing: added to a file offset, it gives the address */
    bool used;
    /* Each 0, or a function's index plus one. */
    uint32_t placeholder;
    uint32_t *functions; /* per symbol of the image */
};

void ha_target_deinit(struct ha_target *target);

/* find_binary.c. These may be called from several threads at once. */

/* Sets the target's image, or its problem. */
HA_CHECKED ha_error *ha_find_binary(const struct ha_search *search, const struct ha_object *object,
                                    struct ha_target *target);
/* The part of `path` before its last slash, in `arena`; NULL without memory. */
HA_CHECKED const char *ha_folder_of(struct ha_arena *arena, const char *path);

/* find_jit.c: gives the sampled processes their JIT code, from the inputs or from files nearby. */
HA_CHECKED ha_error *ha_find_jit_code(ha_subject *subject, const struct ha_search *search,
                                      struct ha_perf_data *profile);

/* stand_in.c: gives targets that have no image a listing among the inputs that fits their samples.
 */
HA_CHECKED ha_error *ha_find_stand_ins(const struct ha_search *search,
                                       const struct ha_perf_data *profile,
                                       const struct ha_tally *tally, struct ha_target *targets);

/* surroundings.c: lets `jit` name the code of the ELF files that are mapped in process `pid`. */
HA_CHECKED ha_error *ha_add_surroundings(ha_subject *subject, const struct ha_search *search,
                                         const struct ha_processes *processes, uint32_t pid,
                                         struct ha_image *jit);

/* attribute.c: adds the tally, whose offsets it overwrites, to the subject's functions and stacks.
 */
HA_CHECKED ha_error *ha_attribute(struct ha_loader *loader, const struct ha_perf_data *profile,
                                  struct ha_tally *tally, struct ha_target *targets, uint16_t run);
