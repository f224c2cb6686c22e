/* Reading a listing whose lines are at hand. */
#pragma once

#include "dialect/text.h"
#include "pipeline/load/loader.h"

/* As ha_load_listing(), for cleaned lines; `path` names them in warnings. */
HA_CHECKED ha_error *ha_load_lines(struct ha_loader *loader, const ha_line_list *lines,
                                   const char *path);
