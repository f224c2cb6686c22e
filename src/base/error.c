#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hotasm_error {
    const char *message;
    int number;
};

static const ha_error out_of_memory = {"out of memory", ENOMEM};

ha_error *ha_fail_memory(void)
{
    return (ha_error *)&out_of_memory;
}

/* The message lives in the same allocation, right after the error. */
static ha_error *create(int number, const char *cause, const char *format, va_list arguments)
    HA_PRINTF(3, 0);
static ha_error *create(int number, const char *cause, const char *format, va_list arguments)
{
    char *head;
    if (vasprintf(&head, format, arguments) < 0)
        return ha_fail_memory();
    size_t size = strlen(head) + (cause ? strlen(cause) + 2 : 0) + 1;
    ha_error *error = malloc(sizeof *error + size);
    if (error) {
        char *message = (char *)(error + 1);
        snprintf(message, size, "%s%s%s", head, cause ? ": " : "", cause ? cause : "");
        *error = (ha_error){message, number};
    }
    free(head);
    return error ? error : ha_fail_memory();
}

ha_error *ha_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ha_error *error = create(0, NULL, format, arguments);
    va_end(arguments);
    return error;
}

ha_error *ha_fail_errno(int number, const char *format, ...)
{
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    ha_error *error = create(number, strerror_r(number, text, sizeof text), format, arguments);
    va_end(arguments);
    return error;
}

ha_error *ha_error_prefix(ha_error *error, const char *format, ...)
{
    if (!error)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    ha_error *longer = create(error->number, error->message, format, arguments);
    va_end(arguments);
    ha_error_destroy(error);
    return longer;
}

const char *ha_error_message(const ha_error *error)
{
    return error->message;
}

int ha_error_number(const ha_error *error)
{
    return error->number;
}

bool ha_error_is_fatal(const ha_error *error)
{
    return ha_error_number(error) == ENOMEM || ha_error_number(error) == ECANCELED;
}

void ha_error_destroy(ha_error *error)
{
    if (error != &out_of_memory)
        free(error);
}
