/* When code from two images, such as those of two runs, is one function. */
#pragma once

#include "model/subject.h"

/*
 * Like ha_subject_function(), but gives a function of another image if that is the same code and is
 * among the subject's first `earlier` functions. ELF code must be at the same place in the same
 * build; JIT code must agree in name and tier, and in all but the numbers that may be addresses.
 */
HA_CHECKED ha_error *ha_subject_same_function(ha_subject *subject, const struct ha_image *image,
                                              const struct ha_symbol *symbol, uint32_t earlier,
                                              struct ha_function **function);
