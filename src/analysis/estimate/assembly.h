/* A loop's path as text that LLVM's assembler reads. */
#pragma once

#include "analysis/estimate/path.h"

/* One line for each row. Names and targets are replaced, since they do not change the cost. */
void ha_put_path_as_assembly(struct ha_buffer *out, const struct ha_loop_path *path);
