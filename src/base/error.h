/* Errors. A function that can fail returns NULL or an error that its caller then owns. */
#pragma once

#include <stdbool.h>

typedef struct hotasm_error ha_error;

#define HA_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define HA_CHECKED __attribute__((warn_unused_result))
#define HA_FAILURE __attribute__((warn_unused_result, returns_nonnull))

/* A message is lower case, has no full stop, and names the cause and, if it can, the remedy. */
HA_FAILURE ha_error *ha_fail(const char *format, ...) HA_PRINTF(1, 2);
/* The message, then a colon and the text of the errno value `number`. */
HA_FAILURE ha_error *ha_fail_errno(int number, const char *format, ...) HA_PRINTF(2, 3);
HA_FAILURE ha_error *ha_fail_memory(void);

/* Consumes `error` and puts "PREFIX: " before its message. NULL stays NULL. */
HA_CHECKED ha_error *ha_error_prefix(ha_error *error, const char *format, ...) HA_PRINTF(2, 3);

const char *ha_error_message(const ha_error *error);
/* The errno value behind the error, or 0. ENOMEM means that memory ran out. */
int ha_error_number(const ha_error *error);
/* Whether memory ran out or the work was cancelled, which no step may pass over as a warning. */
bool ha_error_is_fatal(const ha_error *error);
void ha_error_destroy(ha_error *error);

/* Returns from the calling function if `call` fails. */
#define TRY(call)                    \
    do {                             \
        ha_error *failure_ = (call); \
        if (failure_)                \
            return failure_;         \
    } while (0)

/* Returns "out of memory" from the calling function unless an allocation succeeded. */
#define NEED(allocated)              \
    do {                             \
        if (!(allocated))            \
            return ha_fail_memory(); \
    } while (0)
