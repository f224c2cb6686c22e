/* Recognising inputs by their content, and reading them in the right order. */
#pragma once

#include "model/options.h"
#include "model/subject.h"

/* One subject of files and folders; "-" is standard input. */
HA_CHECKED ha_error *ha_open_paths(const ha_options *options, const char *const *paths,
                                   size_t count, ha_subject **subject);
/* A subject of one unpacked input of any kind. The blob may be taken. */
HA_CHECKED ha_error *ha_open_blob(const ha_options *options, struct ha_blob *blob,
                                  ha_subject **subject);
