#include "base/warnings.h"

#include "base/limits.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void ha_warnings_deinit(struct ha_warnings *warnings)
{
    ha_vec_each (message, &warnings->list)
        free(*message);
    ha_vec_free(&warnings->list);
}

static bool already_said(const struct ha_warnings *warnings, const char *message)
{
    ha_vec_each (earlier, &warnings->list) {
        if (strcmp(*earlier, message) == 0)
            return true;
    }
    return false;
}

void ha_warn(struct ha_warnings *warnings, const char *format, ...)
{
    if (!warnings || warnings->list.count > HA_MAX_WARNINGS)
        return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int length = warnings->list.count < HA_MAX_WARNINGS
                     ? vasprintf(&message, format, arguments)
                     : asprintf(&message, "further warnings are left out");
    va_end(arguments);
    if (length < 0)
        return;
    if (already_said(warnings, message) || !ha_vec_push(&warnings->list, message))
        free(message);
    else if (warnings->listener)
        warnings->listener(warnings->context, message);
}

ha_error *ha_warn_instead(struct ha_warnings *warnings, ha_error *error)
{
    if (!error || ha_error_is_fatal(error))
        return error;
    ha_warn(warnings, "%s", ha_error_message(error));
    ha_error_destroy(error);
    return NULL;
}

void ha_warnings_add(struct ha_warnings *warnings, const struct ha_warnings *from)
{
    ha_vec_each (message, &from->list)
        ha_warn(warnings, "%s", *message);
}
