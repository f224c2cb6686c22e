/* A profile divided otherwise than by function, for `top --by`. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

/*
 * Makes a part of the subject whose functions are the groups, with the samples of the functions
 * that the patterns choose. The subject must outlive it.
 */
HA_CHECKED ha_error *ha_group_samples(const ha_subject *subject, const ha_options *options,
                                      struct ha_warnings *warnings, ha_subject **groups);

/* "line" */
const char *ha_grouping_noun(enum ha_grouping by);
/* The headings of the table's last two columns. */
const char *ha_name_heading(enum ha_grouping by);
const char *ha_object_heading(enum ha_grouping by);
