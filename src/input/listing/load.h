/* A text listing as an input: its code becomes an image, and its figures a run. */
#pragma once

#include "input/listing/text.h"
#include "input/loader.h"

/* Takes anything that no other reader recognises. It adds functions only for rows with costs. */
ha_input_reader ha_load_listing;
/* The same for cleaned lines; `path` names them in warnings. */
HA_CHECKED ha_error *ha_load_lines(struct ha_loader *loader, const ha_line_list *lines,
                                   const char *path);
