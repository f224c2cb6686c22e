#include "input/listing/draft.h"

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

struct ha_datum *ha_define_datum(struct ha_builder *builder, ha_str label)
{
    uint32_t *index = ha_text_map_place(&builder->datum_of_label, label);
    if (!index || !ha_vec_push(&builder->data, (struct ha_datum){0})) {
        ha_builder_fail(builder, ha_fail_memory());
        return NULL;
    }
    *index = (uint32_t)builder->data.count - 1;
    return &ha_vec_last(&builder->data);
}

const struct ha_datum *ha_find_datum(const struct ha_builder *builder, ha_str label)
{
    uint32_t index = ha_text_map_get(&builder->datum_of_label, label);
    return index == HA_NONE ? NULL : &builder->data.items[index];
}

void ha_datum_add_number(struct ha_datum *datum, uint64_t value, unsigned size)
{
    for (; size && datum->size <= sizeof datum->bytes; size--, value >>= 8) {
        if (datum->size < sizeof datum->bytes)
            datum->bytes[datum->size] = (uint8_t)value;
        datum->size++;
    }
}

void ha_datum_add_case(struct ha_builder *builder, struct ha_datum *datum, ha_str label)
{
    if (!datum->case_count)
        datum->first_case = (uint32_t)builder->case_labels.count;
    datum->case_count += ha_builder_got(builder, ha_vec_push(&builder->case_labels, label));
}

void ha_forget_data(struct ha_builder *builder)
{
    ha_text_map_deinit(&builder->datum_of_label);
    builder->data.count = builder->case_labels.count = 0;
}
