/*
 * What captures and reports call a command. They get posted and passed on, and arguments and
 * variables may hold secrets, so those are left out unless the user asks for them.
 */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

typedef HA_VEC(ha_str) ha_word_list;

/* The program, after any `env` and variables; or all the words. NULL without memory. */
HA_CHECKED const char *ha_name_command(struct ha_arena *arena, const ha_word_list *words,
                                       bool with_arguments);
/*
 * The program of a shell command, with the words that `other` lacks. Of a variable's value only a
 * small number is kept. NULL without memory.
 */
HA_CHECKED const char *ha_name_compared_command(struct ha_arena *arena, const char *command,
                                                const char *other);
