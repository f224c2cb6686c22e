/* Reads a text listing of any dialect. */
#pragma once

#include "input/listing/text.h"
#include "model/image.h"
#include "model/options.h"

/* What one row cost. */
struct ha_listed_cost {
    uint32_t symbol, row, event;
    struct ha_cost cost;
};

struct ha_listing {
    struct ha_image *image;
    HA_VEC(struct ha_event) events; /* their names live in the image */
    HA_VEC(struct ha_listed_cost) costs;
    const char *refusal; /* why some code was left out, with its line; or NULL */
    unsigned unnamed_count;
    const char *benchmark; /* what was run and its score, if the text tells of just one */
};

#define HA_AUTO_LISTING HA_SCOPED(ha_listing_deinit)

void ha_listing_deinit(struct ha_listing *listing);

/*
 * Uses the "arch" and "dialect" options. `listing` must be zero, and needs ha_listing_deinit()
 * anyway. Text that is no listing gives an image without symbols. Warnings name `path`.
 */
HA_CHECKED ha_error *ha_listing_read(const ha_line_list *lines, const char *path,
                                     const ha_options *options, struct ha_warnings *warnings,
                                     struct ha_listing *listing);

/* Whether a line, without its indentation, is clearly part of some listing. */
bool ha_is_listing_line(ha_str line);
