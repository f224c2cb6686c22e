/* FieldDescs and MethodDescs, which are the handles of fields and methods. */
#include "runtime/dotnet/clr.h"

/*
 * No descriptor describes a FieldDesc: its class, then a row with flags, then an offset and type.
 */
enum {
    FIELD_ROW_MASK = 0xffffff,
    FIELD_IS_STATIC = 1 << 24,
    FIELD_IS_PER_THREAD = 1 << 25,
    FIELD_IS_IN_FILE = 1 << 26,
    FIELD_OFFSET_BITS = 27,
    ELEMENT_VALUE_TYPE = 0x11,
    ELEMENT_CLASS = 0x12,
    DECLARED_STATIC = 0x10,
    DECLARED_CONSTANT = 0x40,
};

/* MethodDescs lie in chunks, which hold their class and the high bits of their rows. */
enum {
    METHOD_ALIGNMENT = 8,
    METHOD_ROW_BITS = 12,
    METHOD_KIND_MASK = 7,
    NATIVE_METHOD = 2,
    ARRAY_METHOD = 4,
    GENERIC_METHOD = 5,
    DYNAMIC_METHOD = 7,
    MAX_CHUNKS = 1024,
};

static bool has_member(const struct ha_metadata *metadata, const struct ha_clr_type *type,
                       enum ha_cli_column list, uint32_t row)
{
    uint32_t first = 0, end = 0;
    if (metadata)
        ha_cli_members(metadata, type->row, list, &first, &end);
    return row >= first && row < end;
}

uint32_t ha_clr_fields(struct ha_dotnet *clr, const struct ha_clr_type *type, uint64_t *first)
{
    const struct ha_metadata *metadata = ha_clr_metadata(clr, type->module);
    uint32_t row = 0, end = 0, count = 0;
    *first = ha_clr_word(clr, type->class, HA_CLASS_FIELDS);
    if (metadata && *first)
        ha_cli_members(metadata, type->row, HA_CLI_TYPE_FIELDS, &row, &end);
    for (; row < end; row++)
        count +=
            !(ha_cli_cell(metadata, HA_CLI_FIELD, row, HA_CLI_FIELD_FLAGS) & DECLARED_CONSTANT);
    return count;
}

bool ha_clr_field_at(struct ha_dotnet *clr, const struct ha_clr_type *type, uint64_t address,
                     struct ha_clr_field *field)
{
    uint32_t token = ha_peek_u32(&clr->memory, address + 8);
    uint32_t place = ha_peek_u32(&clr->memory, address + 12);
    uint8_t element = (uint8_t)(place >> FIELD_OFFSET_BITS);
    *field = (struct ha_clr_field){
        .row = token & FIELD_ROW_MASK,
        .offset = place & ((1u << FIELD_OFFSET_BITS) - 1),
        .element = element,
        .is_struct = element == ELEMENT_VALUE_TYPE,
        .is_reference = element == ELEMENT_VALUE_TYPE || element == ELEMENT_CLASS,
        .is_per_thread = token & FIELD_IS_PER_THREAD,
        .is_plain_static =
            token & FIELD_IS_STATIC && !(token & (FIELD_IS_PER_THREAD | FIELD_IS_IN_FILE)),
    };
    const struct ha_metadata *metadata = ha_clr_metadata(clr, type->module);
    if (ha_peek_word(&clr->memory, address) != type->canonical ||
        !has_member(metadata, type, HA_CLI_TYPE_FIELDS, field->row))
        return false;
    uint32_t declared = ha_cli_cell(metadata, HA_CLI_FIELD, field->row, HA_CLI_FIELD_FLAGS);
    return !(declared & DECLARED_STATIC) == !(token & FIELD_IS_STATIC);
}

bool ha_clr_put_field(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table,
                      uint64_t address)
{
    struct ha_clr_type type;
    struct ha_clr_field field;
    if (!ha_clr_type_at(clr, table, &type) || !ha_clr_field_at(clr, &type, address, &field) ||
        !ha_clr_put_type(clr, out, table))
        return false;
    const struct ha_metadata *metadata = ha_clr_metadata(clr, type.module);
    ha_put_char(out, ':');
    return metadata &&
           ha_cli_put_string(out, metadata,
                             ha_cli_cell(metadata, HA_CLI_FIELD, field.row, HA_CLI_FIELD_NAME));
}

bool ha_clr_put_field_handle(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address)
{
    struct ha_clr_type type;
    uint64_t first;
    if (!ha_clr_type_at(clr, ha_peek_word(&clr->memory, address), &type))
        return false;
    uint32_t count = ha_clr_fields(clr, &type, &first);
    return (address - first) % HA_CLR_FIELD_BYTES == 0 &&
           (address - first) / HA_CLR_FIELD_BYTES < count &&
           ha_clr_put_field(clr, out, type.table, address);
}

static uint64_t chunk_of(const struct ha_dotnet *clr, uint64_t method)
{
    uint64_t index = ha_clr_uint(clr, method, HA_METHOD_CHUNK_INDEX, 1);
    uint64_t chunk = method - index * METHOD_ALIGNMENT - clr->layout.at[HA_CHUNK_SIZE];
    bool inside = index <= ha_clr_uint(clr, chunk, HA_CHUNK_LENGTH, 1);
    return method && method % METHOD_ALIGNMENT == 0 && inside ? chunk : 0;
}

static uint32_t kind_of(const struct ha_dotnet *clr, uint64_t method)
{
    return ha_clr_uint(clr, method, HA_METHOD_FLAGS, 2) & METHOD_KIND_MASK;
}

bool ha_clr_method_at(struct ha_dotnet *clr, uint64_t method, struct ha_clr_type *type,
                      uint32_t *row)
{
    const uint32_t mask = (1u << METHOD_ROW_BITS) - 1;
    uint64_t chunk = chunk_of(clr, method);
    *row = (ha_clr_uint(clr, chunk, HA_CHUNK_TOKENS, 2) & mask) << METHOD_ROW_BITS |
           (ha_clr_uint(clr, method, HA_METHOD_TOKEN, 2) & mask);
    return chunk && kind_of(clr, method) != ARRAY_METHOD &&
           kind_of(clr, method) != DYNAMIC_METHOD &&
           ha_clr_type_at(clr, ha_clr_word(clr, chunk, HA_CHUNK_TABLE), type) &&
           has_member(ha_clr_metadata(clr, type->module), type, HA_CLI_TYPE_METHODS, *row);
}

bool ha_clr_method_is_native(const struct ha_dotnet *clr, uint64_t method)
{
    return kind_of(clr, method) == NATIVE_METHOD;
}

uint32_t ha_clr_method_arguments(const struct ha_dotnet *clr, uint64_t method)
{
    enum { FORM_MASK = 7, DEFINITION = 1 };
    bool has_any = kind_of(clr, method) == GENERIC_METHOD &&
                   (ha_clr_uint(clr, method, HA_GENERIC_METHOD_FLAGS, 2) & FORM_MASK) != DEFINITION;
    return has_any ? ha_clr_uint(clr, method, HA_GENERIC_METHOD_COUNT, 2) : 0;
}

static bool put_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t method,
                       const char *arguments)
{
    struct ha_clr_type type;
    uint32_t row;
    if (!ha_clr_method_at(clr, method, &type, &row) || !ha_clr_put_type(clr, out, type.table))
        return false;
    const struct ha_metadata *metadata = ha_clr_metadata(clr, type.module);
    return metadata && ha_cli_put_member(out, metadata, HA_CLI_METHOD_DEF, row, arguments);
}

bool ha_clr_put_plain_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t method)
{
    return put_method(clr, out, method, "");
}

bool ha_clr_put_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t method)
{
    HA_AUTO_FREE struct ha_buffer arguments = {0};
    uint32_t count = chunk_of(clr, method) ? ha_clr_method_arguments(clr, method) : 0;
    if (count && !ha_clr_put_arguments(
                     clr, &arguments, ha_clr_word(clr, method, HA_GENERIC_METHOD_ARGUMENTS), count))
        arguments.size = 0;
    return put_method(clr, out, method, count ? ha_buffer_text(&arguments) : "");
}

uint64_t ha_clr_method_of_code(const struct ha_dotnet *clr, uint64_t code)
{
    return ha_clr_word(clr, ha_peek_word(&clr->memory, code - 8), HA_CODE_HEADER_METHOD);
}

bool ha_clr_put_method_in_slot(struct ha_dotnet *clr, struct ha_buffer *out,
                               const struct ha_clr_type *type, uint32_t slot)
{
    uint64_t chunk = ha_clr_word(clr, type->class, HA_CLASS_CHUNKS);
    for (int chunks = 0; chunk && chunks < MAX_CHUNKS; chunks++) {
        uint64_t method = chunk + clr->layout.at[HA_CHUNK_SIZE];
        uint32_t last = ha_clr_uint(clr, chunk, HA_CHUNK_LENGTH, 1);
        /* MethodDescs differ in size, but each knows its place in the chunk. */
        for (uint32_t index = 0; index <= last; index++, method += METHOD_ALIGNMENT) {
            out->size = 0;
            if (chunk_of(clr, method) == chunk &&
                ha_clr_uint(clr, method, HA_METHOD_SLOT, 2) == slot &&
                ha_clr_put_method(clr, out, method))
                return true;
        }
        chunk = ha_clr_word(clr, chunk, HA_CHUNK_NEXT);
    }
    return false;
}
