/* What the steps of reading a capture share. */
#pragma once

#include "input/capture/fetch.h"

/* What became of one record of the table of functions. */
struct ha_read_function {
    struct ha_image *image;
    struct ha_symbol *symbol;
    struct ha_code *listed;       /* the symbol's, or NULL */
    struct ha_function *function; /* NULL for an extra one */
};

struct ha_capture_reader {
    ha_subject *subject; /* whose arena holds everything that the symbols point at */
    struct ha_capture_tables tables;
    struct ha_read_function *functions;
    const struct ha_source *lines;
};

/* images.c: makes the images and their symbols, with their facts and source. */
HA_CHECKED ha_error *ha_capture_read_images(struct ha_capture_reader *reader);
/* data.c: gives the capture's images the data that it keeps of them. */
HA_CHECKED ha_error *ha_capture_read_data(struct ha_capture_reader *reader,
                                          struct ha_image **images);
/* listings.c: fills in the rows of the symbols that were read from text. */
HA_CHECKED ha_error *ha_capture_read_listings(struct ha_capture_reader *reader);

/* Whether it has a name just if its kind does. */
static inline bool ha_referent_is_whole(const struct ha_referent *referent)
{
    return !referent->name ==
           (referent->kind == HA_REFERENT_NONE || referent->kind == HA_REFERENT_UNNAMED ||
            referent->kind == HA_REFERENT_TABLE);
}
