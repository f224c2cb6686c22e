/* The state of turning inputs into one subject. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

/*
 * Inputs that hold code are read first, and become images of the subject. Then each profile becomes
 * a run: it takes its code from those images if it can, and else looks where it was recorded. With
 * no profile, every symbol of the images becomes a function.
 */
struct ha_loader {
    const ha_options *options;
    ha_subject *subject;
    struct ha_kallsyms *kallsyms; /* one list serves all profiles */
    size_t given_images;  /* the subject's first images, which came as inputs or from a recording */
    bool without_profile; /* so every symbol of the given images becomes a function */
};

#define HA_AUTO_LOADER HA_SCOPED(ha_loader_deinit)

HA_CHECKED ha_error *ha_loader_init(struct ha_loader *loader, const ha_options *options,
                                    const char *name);
void ha_loader_deinit(struct ha_loader *loader);
/* Adds up the subject and hands it over. The loader still needs ha_loader_deinit(). */
HA_CHECKED ha_error *ha_loader_finish(struct ha_loader *loader, ha_subject **subject);

/*
 * Each kind of input has a reader, which may take the blob. Its errors do not name the file, which
 * the caller adds; its warnings do.
 */
typedef ha_error *ha_input_reader(struct ha_loader *loader, struct ha_blob *blob);
