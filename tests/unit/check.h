/* What every unit test includes. */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The call succeeds. */
#define assert_ok(call) check_ok((call), __FILE__, __LINE__)
/* The call fails with a message that holds `words`. */
#define assert_fails(call, words) check_fails((call), (words), __FILE__, __LINE__)

void check_ok(ha_error *error, const char *file, int line);
void check_fails(ha_error *error, const char *words, const char *file, int line);

/* A seeded generator for property tests: a number below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);
