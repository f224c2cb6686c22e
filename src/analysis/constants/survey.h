/*
 * Where nameless data ends. Nothing states that, but the next thing starts where some code or
 * pointer refers to it, so all of an image is read for those places.
 */
#pragma once

#include "model/image.h"
#include "model/options.h"

struct ha_constant_survey;

/* The image must have `data_ops`. */
HA_CHECKED ha_error *ha_survey_create(const ha_options *options, const struct ha_image *image,
                                      struct ha_constant_survey **survey);
void ha_survey_destroy(struct ha_constant_survey *survey);

/*
 * The size of the data at `address`, from `least` to `most`: up to the next address that is taken,
 * without the constants at its end that instructions read directly.
 */
uint64_t ha_survey_size(const struct ha_constant_survey *survey, uint64_t address, uint64_t least,
                        uint64_t most);
