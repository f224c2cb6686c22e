/* The files that runtimes write only because of our switches, and which are removed afterwards. */
#pragma once

#include "live/program.h"

/* Notes what the user asked of a program that has just been seen to host a runtime. */
HA_CHECKED ha_error *ha_leftovers_begin(struct ha_program *program);
/* Notes a folder that the program writes to. */
HA_CHECKED ha_error *ha_leftovers_add_folder(struct ha_program *program, ha_str folder);
void ha_leftovers_remove(const struct ha_program *program);
