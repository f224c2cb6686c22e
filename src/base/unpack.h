/* gzip and zstd around any input. */
#pragma once

#include "base/blob.h"

/* Replaces gzip or zstd contents by what they hold; leaves anything else alone. */
HA_CHECKED ha_error *ha_blob_unpack(struct ha_blob *blob);
/* For a path that the user gave: may be a pipe or "-", and is unpacked. */
HA_CHECKED ha_error *ha_blob_open_input(const char *path, struct ha_blob *blob);
