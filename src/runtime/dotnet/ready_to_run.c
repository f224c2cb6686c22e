#include "runtime/dotnet/ready_to_run.h"

#include "runtime/dotnet/spelling.h"

enum {
    MAGIC = 0x525452,
    SECTION_BYTES = 12,
    IMPORT_SECTION_BYTES = 20,
    MAX_SECTIONS = 256,
    MAX_SIGNATURE_BYTES = 1024,
};

/* Types of sections. */
enum { IMPORT_SECTIONS = 101, FUNCTIONS = 102, INSTANCES = 109 };

/* The flags of a method's or a field's signature. */
enum {
    IS_STUB = 0x03,
    HAS_ARGUMENTS = 0x04,
    BY_SLOT = 0x08,
    BY_REFERENCE = 0x10,
    IS_CONSTRAINED = 0x20,
    HAS_OWNER = 0x40,
    IN_OTHER_MODULE = 0x80,
};

enum operand { NOTHING = 1, TYPE, METHOD, METHOD_DEFINITION, METHOD_REFERENCE, FIELD, LITERAL };

static const struct {
    enum operand operand;
    enum ha_referent_kind kind;
    const char *words;
} fixups[] = {
    [0x07] = {NOTHING, HA_REFERENT_CODE, "generic lookup by object"},
    [0x08] = {NOTHING, HA_REFERENT_CODE, "generic lookup by class"},
    [0x09] = {NOTHING, HA_REFERENT_CODE, "generic lookup by method"},
    [0x10] = {TYPE, HA_REFERENT_CLASS, ""},
    [0x11] = {METHOD, HA_REFERENT_METHOD, ""},
    [0x12] = {FIELD, HA_REFERENT_FIELD, ""},
    [0x13] = {METHOD, HA_REFERENT_CODE, ""},
    [0x14] = {METHOD_DEFINITION, HA_REFERENT_CODE, ""},
    [0x15] = {METHOD_REFERENCE, HA_REFERENT_CODE, ""},
    [0x16] = {METHOD, HA_REFERENT_CODE, ""},
    [0x17] = {METHOD_DEFINITION, HA_REFERENT_CODE, ""},
    [0x18] = {METHOD_REFERENCE, HA_REFERENT_CODE, ""},
    [0x1b] = {LITERAL, HA_REFERENT_STRING, ""},
    [0x1c] = {TYPE, HA_REFERENT_CODE, "new "},
    [0x1d] = {TYPE, HA_REFERENT_CODE, "new "},
    [0x1e] = {TYPE, HA_REFERENT_CODE, "type test for "},
    [0x1f] = {TYPE, HA_REFERENT_CODE, "cast to "},
    [0x20] = {FIELD, HA_REFERENT_DATA, ""},
    [0x21] = {TYPE, HA_REFERENT_CODE, "initialisation of "},
    [0x22] = {TYPE, HA_REFERENT_CODE, "static values of "},
    [0x23] = {TYPE, HA_REFERENT_CODE, "static references of "},
    [0x24] = {TYPE, HA_REFERENT_CODE, "thread's static values of "},
    [0x25] = {TYPE, HA_REFERENT_CODE, "thread's static references of "},
    [0x26] = {TYPE, HA_REFERENT_NOTE, "offset of the fields of "},
    [0x27] = {FIELD, HA_REFERENT_NOTE, "offset of "},
    [0x28] = {TYPE, HA_REFERENT_CLASS, ""},
    [0x29] = {METHOD, HA_REFERENT_METHOD, ""},
    [0x2c] = {METHOD, HA_REFERENT_CODE, "new delegate of "},
    [0x2d] = {METHOD, HA_REFERENT_NOTE, "class that declares "},
    [0x2e] = {METHOD, HA_REFERENT_CODE, ""},
    [0x2f] = {METHOD, HA_REFERENT_CODE, ""},
};

/* A section of the image; empty if it has none of this type. */
static struct ha_cli_stream section_of(const struct ha_metadata *metadata, uint32_t type)
{
    const struct ha_memory *memory = metadata->memory;
    uint64_t header = metadata->base + metadata->native_header, section = header + 16;
    uint32_t count = ha_peek_u32(memory, header) == MAGIC ? ha_peek_u32(memory, header + 12) : 0;
    for (uint32_t i = 0; i < count && i < MAX_SECTIONS; i++, section += SECTION_BYTES) {
        uint64_t start = ha_peek_u32(memory, section + 4), size = ha_peek_u32(memory, section + 8);
        if (ha_peek_u32(memory, section) == type && start + size <= metadata->image_size)
            return (struct ha_cli_stream){memory, metadata->base + start, size, false};
    }
    return (struct ha_cli_stream){.memory = memory};
}

static struct ha_cli_stream signature_at(const struct ha_metadata *metadata, uint64_t relative)
{
    return (struct ha_cli_stream){metadata->memory, metadata->base + relative, MAX_SIGNATURE_BYTES,
                                  false};
}

/* The relative address of the cell's signature, or 0. */
static uint32_t signature_of_cell(const struct ha_metadata *metadata, uint64_t cell)
{
    const struct ha_memory *memory = metadata->memory;
    struct ha_cli_stream list = section_of(metadata, IMPORT_SECTIONS);
    for (uint64_t i = 0; i < list.left / IMPORT_SECTION_BYTES && i < MAX_SECTIONS; i++) {
        uint64_t section = list.next + i * IMPORT_SECTION_BYTES;
        uint64_t offset = cell - metadata->base - ha_peek_u32(memory, section);
        uint32_t signatures = ha_peek_u32(memory, section + 12);
        if (offset < ha_peek_u32(memory, section + 4) && offset % 8 == 0 && signatures &&
            ha_peek(memory, section + 11, 1) == 8)
            return ha_peek_u32(memory, metadata->base + signatures + offset / 2);
    }
    return 0;
}

/*
 * Writes the class of the method or field that comes next, and gives its place in the metadata.
 * `list` tells which of the two it is.
 */
static bool put_owner(struct ha_buffer *out, const struct ha_metadata *metadata,
                      struct ha_cli_stream *signature, uint32_t flags, enum ha_cli_column list,
                      uint32_t *row)
{
    static const enum ha_cli_table parents[8] = {
        [0] = HA_CLI_TYPE_DEF, [1] = HA_CLI_TYPE_REF, [4] = HA_CLI_TYPE_SPEC};
    if (flags & BY_SLOT || flags >= IN_OTHER_MODULE ||
        (flags & HAS_OWNER && !ha_cli_put_type(out, metadata, signature, HA_CLI_QUALIFIED)))
        return false;
    *row = ha_cli_read_number(signature);
    if (flags & HAS_OWNER)
        return true;
    if (!(flags & BY_REFERENCE))
        return ha_cli_put_class(out, metadata, HA_CLI_TYPE_DEF, ha_cli_owner(metadata, list, *row),
                                HA_CLI_QUALIFIED);
    uint32_t parent = ha_cli_cell(metadata, HA_CLI_MEMBER_REF, *row, HA_CLI_MEMBER_PARENT);
    return parents[parent & 7] &&
           ha_cli_put_class(out, metadata, parents[parent & 7], parent >> 3, HA_CLI_QUALIFIED);
}

static bool put_method(struct ha_buffer *out, const struct ha_metadata *metadata,
                       struct ha_cli_stream *signature, uint32_t flags)
{
    HA_AUTO_FREE struct ha_buffer arguments = {0};
    enum ha_cli_table table = flags & BY_REFERENCE ? HA_CLI_MEMBER_REF : HA_CLI_METHOD_DEF;
    uint32_t row;
    return put_owner(out, metadata, signature, flags, HA_CLI_TYPE_METHODS, &row) &&
           (!(flags & HAS_ARGUMENTS) || ha_cli_put_arguments(&arguments, metadata, signature)) &&
           ha_cli_put_member(out, metadata, table, row,
                             arguments.size ? ha_buffer_text(&arguments) : "");
}

static bool put_field(struct ha_buffer *out, const struct ha_metadata *metadata,
                      struct ha_cli_stream *signature)
{
    uint32_t flags = ha_cli_read_number(signature), row;
    enum ha_cli_table table = flags & BY_REFERENCE ? HA_CLI_MEMBER_REF : HA_CLI_FIELD;
    enum ha_cli_column name = flags & BY_REFERENCE ? HA_CLI_MEMBER_NAME : HA_CLI_FIELD_NAME;
    if (!put_owner(out, metadata, signature, flags, HA_CLI_TYPE_FIELDS, &row))
        return false;
    ha_put_char(out, ':');
    return ha_cli_put_string(out, metadata, ha_cli_cell(metadata, table, row, name));
}

static bool put_literal(struct ha_buffer *out, const struct ha_metadata *metadata, uint32_t index)
{
    struct ha_cli_stream text = ha_cli_entry(metadata->literals, index);
    return !text.failed && ha_cli_put_utf16(out, text.memory, text.next, (uint32_t)text.left / 2);
}

static bool put_operand(struct ha_buffer *out, const struct ha_metadata *metadata,
                        struct ha_cli_stream *signature, enum operand operand)
{
    switch (operand) {
    case NOTHING:
        return true;
    case TYPE:
        return ha_cli_put_type(out, metadata, signature, HA_CLI_QUALIFIED);
    case METHOD:
        return put_method(out, metadata, signature, ha_cli_read_number(signature));
    case METHOD_DEFINITION:
        return put_method(out, metadata, signature, 0);
    case METHOD_REFERENCE:
        return put_method(out, metadata, signature, BY_REFERENCE);
    case FIELD:
        return put_field(out, metadata, signature);
    case LITERAL:
        return put_literal(out, metadata, ha_cli_read_number(signature));
    }
    return false;
}

enum ha_referent_kind ha_r2r_put_cell(struct ha_buffer *out, const struct ha_metadata *metadata,
                                      uint64_t cell)
{
    uint32_t relative = signature_of_cell(metadata, cell);
    struct ha_cli_stream signature = signature_at(metadata, relative);
    uint8_t fixup = ha_cli_read_byte(&signature);
    if (!relative || fixup >= HA_COUNT(fixups) || !fixups[fixup].operand)
        return HA_REFERENT_NONE;
    ha_put(out, fixups[fixup].words);
    bool whole = put_operand(out, metadata, &signature, fixups[fixup].operand);
    return whole && !signature.failed ? fixups[fixup].kind : HA_REFERENT_NONE;
}

bool ha_r2r_put_method(struct ha_buffer *out, const struct ha_metadata *metadata,
                       uint32_t signature)
{
    struct ha_cli_stream stream = signature_at(metadata, signature);
    return put_operand(out, metadata, &stream, METHOD) && !stream.failed;
}

/* A number of a hash table. The ones in its lowest bits count the bytes after the first. */
static uint32_t read_packed(struct ha_cli_stream *stream, bool is_signed)
{
    enum { MOST = 4 };
    uint64_t value = ha_cli_read_byte(stream);
    unsigned more = (unsigned)__builtin_ctzll(~value | 1u << MOST);
    for (unsigned i = 1; i <= more; i++)
        value |= (uint64_t)ha_cli_read_byte(stream) << 8 * i;
    uint32_t number = (uint32_t)(value >> (more == MOST ? 8 : more + 1));
    uint32_t sign = is_signed && more < MOST ? 1u << (7 * more + 6) : 0;
    return (number ^ sign) - sign;
}

/* An entry is a method's signature, then the number of its code above one or two flags. */
static ha_error *add_instance(const struct ha_metadata *metadata, struct ha_cli_stream functions,
                              uint32_t relative, struct ha_map *map)
{
    struct ha_cli_stream entry = signature_at(metadata, relative);
    uint32_t flags = ha_cli_read_number(&entry);
    if (!(flags & HAS_ARGUMENTS) || flags & (IS_STUB | IS_CONSTRAINED) ||
        flags >= IN_OTHER_MODULE || (flags & HAS_OWNER && !ha_cli_skip_types(&entry, 1)))
        return NULL;
    ha_cli_read_number(&entry);
    if (!ha_cli_skip_types(&entry, ha_cli_read_number(&entry)))
        return NULL;
    uint64_t number = read_packed(&entry, false);
    uint64_t offset =
        (number >> (number & 1 ? 2 : 1)) * (metadata->memory->arch == HA_ARCH_X86_64 ? 12 : 8);
    if (entry.failed || offset >= functions.left)
        return NULL;
    uint64_t code = metadata->base + ha_peek_u32(functions.memory, functions.next + offset);
    uint32_t *place = ha_map_place(map, code, 0);
    NEED(place);
    *place = relative;
    return NULL;
}

/*
 * The table starts with a byte of sizes, then where each bucket starts and the last one ends. The
 * buckets follow each other, and hold for each entry a byte of its hash and how far away it is.
 */
ha_error *ha_r2r_list_instances(const struct ha_metadata *metadata, struct ha_map *map)
{
    struct ha_cli_stream table = section_of(metadata, INSTANCES);
    struct ha_cli_stream functions = section_of(metadata, FUNCTIONS);
    uint8_t sizes = ha_cli_read_byte(&table);
    size_t width = (size_t)1 << (sizes & 3);
    uint64_t start = ha_peek(table.memory, table.next, width);
    uint64_t end = ha_peek(table.memory, table.next + (width << (sizes >> 2)), width);
    if (start > end || end > table.left)
        return NULL;
    struct ha_cli_stream buckets = {table.memory, table.next + start, end - start, false};
    while (buckets.left) {
        ha_cli_read_byte(&buckets);
        uint32_t entry = (uint32_t)(buckets.next - metadata->base);
        entry += read_packed(&buckets, true);
        if (!buckets.failed)
            TRY(add_instance(metadata, functions, entry, map));
    }
    return NULL;
}
