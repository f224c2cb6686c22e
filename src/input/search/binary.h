/* Finding the very binary that a profile sampled. */
#pragma once

#include "input/search/earlier_files.h"
#include "model/options.h"
#include "model/subject.h"

/* Where the binaries of one profile may be. It is valid for as long as the subject is. */
struct ha_search {
    const ha_options *options;
    const ha_subject *subject;
    size_t given_images;
    const char *folder; /* of the profile, or NULL */
    struct stat status; /* of the profile */
    enum ha_arch arch;
    bool is_own;      /* this process has just recorded it */
    bool is_foreign;  /* from another machine, whose paths mean nothing here */
    bool same_kernel; /* as the running one */
};

/* A file as a profile tells of it. */
struct ha_wanted_binary {
    const char *path;
    const char *build_id; /* in hex, perhaps padded with zeros; or NULL */
    uint64_t base;        /* where it was mapped */
    bool is_vdso;
    struct ha_earlier_file earlier;
    const char *kernel_release; /* if it is a vmlinux; else NULL */
};

/* Zero is nothing yet. */
struct ha_found_binary {
    struct ha_image *image; /* or NULL */
    bool owns_image;        /* it is not yet the subject's */
    char *problem;          /* why there is no image, with the remedy */
    struct ha_warnings warnings;
};

void ha_found_binary_deinit(struct ha_found_binary *found);

/* Sets the image, or the problem. May be called from several threads at once. */
HA_CHECKED ha_error *ha_find_binary(const struct ha_search *search, struct ha_wanted_binary wanted,
                                    struct ha_found_binary *found);

/* Whether the recorded build id, which perf cuts or pads to 20 bytes, is a file's. */
bool ha_build_id_matches(const char *recorded, const char *actual);
/* The part of `path` before its last slash, in `arena`; NULL without memory. */
HA_CHECKED const char *ha_folder_of(struct ha_arena *arena, const char *path);

#define HA_RECORDED_ID_DIGITS 40
