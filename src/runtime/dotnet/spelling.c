#include "runtime/dotnet/spelling.h"

#include "runtime/dotnet/names.h"

/* Element types (ECMA-335, II.23.1.16), and CANONICAL, which ReadyToRun code adds. */
enum element {
    POINTER = 0x0f,
    REFERENCE = 0x10,
    VALUE_TYPE = 0x11,
    CLASS = 0x12,
    CLASS_VARIABLE = 0x13,
    ARRAY = 0x14,
    INSTANCE = 0x15,
    FUNCTION = 0x1b,
    VECTOR = 0x1d,
    METHOD_VARIABLE = 0x1e,
    REQUIRED_MODIFIER = 0x1f,
    OPTIONAL_MODIFIER = 0x20,
    CANONICAL = 0x3e,
};

static const struct {
    const char *keyword, *class;
} primitives[] = {
    [0x01] = {"void", "Void"},
    [0x02] = {"bool", "Boolean"},
    [0x03] = {"char", "Char"},
    [0x04] = {"int8", "SByte"},
    [0x05] = {"uint8", "Byte"},
    [0x06] = {"int16", "Int16"},
    [0x07] = {"uint16", "UInt16"},
    [0x08] = {"int32", "Int32"},
    [0x09] = {"uint32", "UInt32"},
    [0x0a] = {"int64", "Int64"},
    [0x0b] = {"uint64", "UInt64"},
    [0x0c] = {"float32", "Single"},
    [0x0d] = {"float64", "Double"},
    [0x0e] = {"string", "String"},
    [0x16] = {"typedref", "TypedReference"},
    [0x18] = {"native int", "IntPtr"},
    [0x19] = {"native uint", "UIntPtr"},
    [0x1c] = {"object", "Object"},
    [CANONICAL] = {"__Canon", "__Canon"},
};

struct speller {
    struct ha_buffer *out;
    const struct ha_metadata *metadata; /* NULL to leave out the names of classes */
    enum ha_cli_style style;
    unsigned depth;
};

static bool put_type(struct speller speller, struct ha_cli_stream *signature);

bool ha_cli_put_string(struct ha_buffer *out, const struct ha_metadata *metadata, uint32_t index)
{
    char text[HA_CLI_MAX_NAME];
    if (!ha_cli_string(metadata, index, text) || !text[0])
        return false;
    ha_put(out, text);
    return true;
}

static void put_without_arity(struct ha_buffer *out, ha_str name)
{
    while (name.size) {
        uint64_t arity;
        ha_put_str(out, ha_str_cut(&name, '`'));
        ha_str_number(&name, 10, &arity);
    }
}

static uint32_t outer_class(const struct ha_metadata *metadata, enum ha_cli_table table,
                            uint32_t row)
{
    enum { SCOPE_IS_TYPE = 3 };
    if (table == HA_CLI_TYPE_DEF)
        return ha_cli_outer_type(metadata, row);
    uint32_t scope = ha_cli_cell(metadata, table, row, HA_CLI_TYPE_SCOPE);
    return (scope & 3) == SCOPE_IS_TYPE ? scope >> 2 : 0;
}

static bool put_class(struct speller speller, enum ha_cli_table table, uint32_t row)
{
    const struct ha_metadata *metadata = speller.metadata;
    if (++speller.depth > HA_CLI_MAX_NESTING || !row || row > metadata->tables[table].count)
        return false;
    if (table == HA_CLI_TYPE_SPEC) {
        struct ha_cli_stream signature =
            ha_cli_entry(metadata->blobs, ha_cli_cell(metadata, table, row, HA_CLI_SPEC_SIGNATURE));
        return put_type(speller, &signature);
    }
    uint32_t outer = outer_class(metadata, table, row);
    if (outer && !put_class(speller, table, outer))
        return false;
    uint32_t space = ha_cli_cell(metadata, table, row, HA_CLI_TYPE_NAMESPACE);
    if (outer)
        ha_put_char(speller.out, speller.style == HA_CLI_PARAMETER ? '/' : '+');
    else if (speller.style == HA_CLI_QUALIFIED && ha_cli_put_string(speller.out, metadata, space))
        ha_put_char(speller.out, '.');
    char name[HA_CLI_MAX_NAME];
    if (!ha_cli_string(metadata, ha_cli_cell(metadata, table, row, HA_CLI_TYPE_NAME), name))
        return false;
    put_without_arity(speller.out, ha_str_of(name));
    return name[0];
}

static bool put_coded_class(struct speller speller, uint32_t coded)
{
    static const enum ha_cli_table tables[] = {HA_CLI_TYPE_DEF, HA_CLI_TYPE_REF, HA_CLI_TYPE_SPEC};
    return (coded & 3) < HA_COUNT(tables) &&
           (!speller.metadata || put_class(speller, tables[coded & 3], coded >> 2));
}

static bool put_list(struct speller speller, struct ha_cli_stream *signature, uint32_t count,
                     const char brackets[2])
{
    if (count > HA_CLI_MAX_ARGUMENTS)
        return false;
    if (speller.style == HA_CLI_QUALIFIED)
        speller.style = HA_CLI_ARGUMENT;
    ha_put_char(speller.out, brackets[0]);
    for (uint32_t i = 0; i < count; i++) {
        ha_put(speller.out, i ? "," : "");
        if (!put_type(speller, signature))
            return false;
    }
    ha_put_char(speller.out, brackets[1]);
    return !signature->failed;
}

/* Reads a method's signature up to its result, and gives the number of its parameters. */
static uint32_t read_method_head(struct ha_cli_stream *signature)
{
    enum { IS_GENERIC = 0x10 };
    if (ha_cli_read_byte(signature) & IS_GENERIC)
        ha_cli_read_number(signature);
    return ha_cli_read_number(signature);
}

static bool put_function(struct speller speller, struct ha_cli_stream *signature)
{
    static const char *const conventions[16] = {[1] = "unmanaged cdecl ",
                                                [2] = "unmanaged stdcall ",
                                                [3] = "unmanaged thiscall ",
                                                [4] = "unmanaged fastcall ",
                                                [9] = "unmanaged "};
    const char *convention = conventions[ha_peek(signature->memory, signature->next, 1) & 15];
    uint32_t count = read_method_head(signature);
    ha_putf(speller.out, "method %s", convention ? convention : "");
    if (!put_type(speller, signature))
        return false;
    ha_put(speller.out, " *");
    return put_list(speller, signature, count, "()");
}

static bool put_dimensions(struct speller speller, struct ha_cli_stream *signature)
{
    enum { MAX_RANK = 32 };
    uint32_t rank = ha_cli_read_number(signature), bounds = 0;
    for (int list = 0; list < 2; list++) { /* the sizes, then the lower bounds */
        bounds = ha_cli_read_number(signature);
        for (uint32_t i = 0; i < bounds && i < MAX_RANK; i++)
            ha_cli_read_number(signature);
    }
    for (uint32_t i = 0; i < rank && i < MAX_RANK; i++) {
        bool has_bound = i < bounds && speller.style == HA_CLI_PARAMETER;
        ha_putf(speller.out, "%c%s", i ? ',' : '[', has_bound ? "0..." : "");
    }
    ha_put_char(speller.out, ']');
    return rank && rank <= MAX_RANK && bounds <= rank;
}

static bool put_modified(struct speller speller, struct ha_cli_stream *signature, const char *word)
{
    uint32_t modifier = ha_cli_read_number(signature);
    if (!put_type(speller, signature))
        return false;
    ha_putf(speller.out, " %s(", word);
    bool whole = put_coded_class(speller, modifier);
    ha_put_char(speller.out, ')');
    return whole;
}

static bool put_suffixed(struct speller speller, struct ha_cli_stream *signature,
                         const char *suffix)
{
    bool whole = put_type(speller, signature);
    ha_put(speller.out, suffix);
    return whole;
}

static bool put_primitive(struct speller speller, uint8_t element)
{
    if (element >= HA_COUNT(primitives) || !primitives[element].keyword)
        return false;
    if (speller.style == HA_CLI_QUALIFIED)
        ha_put(speller.out, "System.");
    bool as_keyword = speller.style == HA_CLI_PARAMETER;
    ha_put(speller.out, as_keyword ? primitives[element].keyword : primitives[element].class);
    return true;
}

static bool put_element(struct speller speller, struct ha_cli_stream *signature, uint8_t element)
{
    switch (element) {
    case POINTER:
        return put_suffixed(speller, signature, "*");
    case REFERENCE:
        return put_suffixed(speller, signature, "&");
    case VECTOR:
        return put_suffixed(speller, signature, "[]");
    case ARRAY:
        return put_type(speller, signature) && put_dimensions(speller, signature);
    case VALUE_TYPE:
    case CLASS:
        return put_coded_class(speller, ha_cli_read_number(signature));
    case INSTANCE:
        return put_type(speller, signature) &&
               put_list(speller, signature, ha_cli_read_number(signature), "<>");
    case CLASS_VARIABLE:
    case METHOD_VARIABLE:
        ha_put(speller.out, element == CLASS_VARIABLE ? "!" : "!!");
        ha_put_decimal(speller.out, ha_cli_read_number(signature));
        return true;
    case FUNCTION:
        return put_function(speller, signature);
    case REQUIRED_MODIFIER:
        return put_modified(speller, signature, "modreq");
    case OPTIONAL_MODIFIER:
        return put_modified(speller, signature, "modopt");
    default:
        return put_primitive(speller, element);
    }
}

static bool put_type(struct speller speller, struct ha_cli_stream *signature)
{
    return ++speller.depth <= HA_CLI_MAX_NESTING && speller.out->size < HA_CLI_MAX_SPELLING &&
           !speller.out->failed && put_element(speller, signature, ha_cli_read_byte(signature)) &&
           !signature->failed;
}

bool ha_cli_put_class(struct ha_buffer *out, const struct ha_metadata *metadata,
                      enum ha_cli_table table, uint32_t row, enum ha_cli_style style)
{
    return put_class((struct speller){out, metadata, style, 0}, table, row);
}

bool ha_cli_put_type(struct ha_buffer *out, const struct ha_metadata *metadata,
                     struct ha_cli_stream *signature, enum ha_cli_style style)
{
    return put_type((struct speller){out, metadata, style, 0}, signature);
}

bool ha_cli_put_arguments(struct ha_buffer *out, const struct ha_metadata *metadata,
                          struct ha_cli_stream *signature)
{
    struct speller speller = {out, metadata, HA_CLI_ARGUMENT, 0};
    return put_list(speller, signature, ha_cli_read_number(signature), "<>");
}

bool ha_cli_skip_types(struct ha_cli_stream *signature, uint32_t count)
{
    HA_AUTO_FREE struct ha_buffer unused = {0};
    return put_list((struct speller){&unused, NULL, HA_CLI_ARGUMENT, 0}, signature, count, "<>");
}

bool ha_cli_put_member(struct ha_buffer *out, const struct ha_metadata *metadata,
                       enum ha_cli_table table, uint32_t row, const char *arguments)
{
    bool defined = table == HA_CLI_METHOD_DEF;
    uint32_t name =
        ha_cli_cell(metadata, table, row, defined ? HA_CLI_METHOD_NAME : HA_CLI_MEMBER_NAME);
    uint32_t blob = ha_cli_cell(metadata, table, row,
                                defined ? HA_CLI_METHOD_SIGNATURE : HA_CLI_MEMBER_SIGNATURE);
    struct ha_cli_stream signature = ha_cli_entry(metadata->blobs, blob);
    struct speller speller = {out, metadata, HA_CLI_PARAMETER, 0};
    uint32_t count = read_method_head(&signature);
    struct ha_cli_stream result = signature;
    size_t before_result = out->size;
    if (!put_type(speller, &signature))
        return false;
    out->size = before_result;
    ha_put(out, "::");
    if (!ha_cli_put_string(out, metadata, name))
        return false;
    bool is_conversion = ha_dotnet_is_conversion(ha_buffer_str(out));
    ha_put(out, arguments);
    if (!put_list(speller, &signature, count, "()"))
        return false;
    ha_put(out, is_conversion ? ":" : "");
    return !is_conversion || put_type(speller, &result);
}

bool ha_cli_put_utf16(struct ha_buffer *out, const struct ha_memory *memory, uint64_t address,
                      uint32_t length)
{
    enum { MAX_UNITS = 256, REPLACEMENT = 0xfffd };
    uint16_t units[MAX_UNITS];
    size_t count = HA_MIN(length, MAX_UNITS);
    if (!memory->read(memory->self, address, units, count * sizeof *units))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t point = units[i];
        if (point >> 10 == 0x36 && i + 1 < count && units[i + 1] >> 10 == 0x37)
            point = 0x10000 + ((point & 0x3ff) << 10 | (units[++i] & 0x3ffu));
        else if (!point || point >> 11 == 0x1b)
            point = REPLACEMENT;
        ha_put_utf8(out, point);
    }
    return true;
}
