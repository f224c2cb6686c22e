#include "input/listing/draft.h"

#include "base/demangle.h"
#include "base/limits.h"

#include <stdarg.h>
#include <stdio.h>

void ha_warn_about_line(struct ha_builder *builder, size_t line, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ha_warn(builder->warnings, "%s: line %zu: %s", builder->listing->image->path, line, message);
}

void ha_builder_fail(struct ha_builder *builder, ha_error *error)
{
    if (builder->error)
        ha_error_destroy(error);
    else
        builder->error = error;
}

bool ha_builder_got(struct ha_builder *builder, bool allocated)
{
    if (!allocated)
        ha_builder_fail(builder, ha_fail_memory());
    return allocated;
}

const char *ha_keep(struct ha_builder *builder, ha_str text)
{
    char *copy = ha_arena_str(&builder->listing->image->arena,
                              ha_str_slice(ha_str_trim(text), 0, HA_MAX_NAME_BYTES));
    if (!copy) {
        ha_builder_fail(builder, ha_fail_memory());
        return "";
    }
    char *out = copy;
    for (const char *in = copy; *in; in++) {
        if (!ha_is_space(*in))
            *out++ = *in;
        else if (!ha_is_space(in[1]))
            *out++ = ' ';
    }
    *out = '\0';
    return copy;
}

const char *ha_keep_scratch(struct ha_builder *builder)
{
    ha_builder_got(builder, !builder->scratch.failed);
    return ha_keep(builder, ha_buffer_str(&builder->scratch));
}

const char *ha_readable_name(struct ha_builder *builder, ha_str name)
{
    uint32_t *index = ha_text_map_place(&builder->name_index, name);
    if (index && *index == HA_NONE) {
        const char *demangled =
            ha_demangle(&builder->listing->image->arena, ha_keep(builder, name));
        if (demangled && ha_vec_push(&builder->names, demangled))
            *index = (uint32_t)builder->names.count - 1;
    }
    return ha_builder_got(builder, index && *index != HA_NONE) ? builder->names.items[*index] : "";
}
