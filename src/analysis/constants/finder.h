/* Finds the data that code refers to, with its bounds and its pointers. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

struct ha_constant_survey;

/* Zero but for the options is a new one. For one thread, though it starts others. */
struct ha_data_finder {
    const ha_options *options;
    /* In more code than this, nameless data is given without its bytes. 0 for no limit. */
    uint64_t most_surveyed;
    /* Images are gone once this changes, and only a build id tells that a later one is the same. */
    uint32_t generation;
    struct ha_map survey_of_image;
    HA_VEC(struct ha_constant_survey *) surveys;
};

void ha_data_finder_deinit(struct ha_data_finder *finder);

/* Code that uses data. Only the image tells where it is. */
struct ha_data_user {
    const struct ha_image *image;
    const struct ha_symbol *symbol;
};

/*
 * The whole object or, for a use with a size, just that part. A variable without a name or a size
 * has only its first byte, or pointer. Without a finder, nameless constants but strings have no
 * bytes.
 */
HA_CHECKED ha_error *ha_find_data(struct ha_data_finder *finder, struct ha_data_user user,
                                  struct ha_data_use use, struct ha_arena *arena,
                                  struct ha_data *data);

/* Whether some code or pointer takes that address. False if the image does not tell. */
HA_CHECKED ha_error *ha_is_start_of_data(struct ha_data_finder *finder,
                                         const struct ha_image *image, uint64_t address,
                                         bool *is_start);

/* False if the row refers to no data, or leaves that to other rows. Needs `with_data`. */
bool ha_data_use_of(const struct ha_code *code, const struct ha_instruction *row,
                    struct ha_data_use *use);
