/* Takes over the terminal, and gives it back on every way out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Gives why it cannot, or NULL. Keys come from the terminal, whatever standard input is. */
const char *terminal_begin(void);
void terminal_end(void);
/* Asks the terminal to put the text in its clipboard, which also works through ssh. */
void terminal_copy(const char *text, size_t size);
/* Zeroed memory. Without any, the process ends. */
void *allocate(size_t count, size_t size);
