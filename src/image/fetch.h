/* Files from debuginfod servers, through libdebuginfod, which is loaded only if it is asked for. */
#pragma once

#include "base/warnings.h"
#include "model/options.h"

enum ha_fetched_kind { HA_FETCH_BINARY, HA_FETCH_DEBUG_FILE, HA_FETCH_SOURCE };

struct ha_fetch {
    enum ha_fetched_kind kind;
    const char *build_id; /* in hex; may be NULL */
    const char *path;     /* of the source, as the debug information has it */
};

/*
 * `path` gets the file's place in the user's cache, in `arena`. It is NULL unless the options allow
 * fetching and a server has the file. Any other trouble is a warning.
 */
HA_CHECKED ha_error *ha_fetch(const ha_options *options, struct ha_fetch wanted,
                              struct ha_arena *arena, struct ha_warnings *warnings,
                              const char **path);
