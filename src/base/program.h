/* The optional programs that count and estimate. */
#pragma once

#include "base/blob.h"

/* The path of an executable file of this name in $PATH, to be freed; else NULL. */
char *ha_find_program(const char *name);

/* Runs argv[0] on `input`, and gathers all that it prints. For several threads at once. */
HA_CHECKED ha_error *ha_run_program(const char *const *argv, ha_str input, struct ha_blob *output,
                                    bool *succeeded);
