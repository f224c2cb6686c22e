/* What can be read of a command before it runs, to tell which runtimes it may start. */
#pragma once

#include "base/buffer.h"

/*
 * Writes the command line, the start of each script that it names, and that of the working
 * folder's build files, with their names.
 */
void ha_put_command_text(struct ha_buffer *out, const char *const *argv);
