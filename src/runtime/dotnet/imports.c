/* The cells of ReadyToRun code, each of which has a signature that says what it will hold. */
#include "runtime/dotnet/clr.h"

enum {
    NATIVE_MAGIC = 0x525452,
    IMPORT_SECTIONS = 101,
    NATIVE_SECTION_BYTES = 12,
    IMPORT_SECTION_BYTES = 20,
    MAX_SECTIONS = 256,
    MAX_SIGNATURE_BYTES = 1024,
};

/* The flags of a method's signature. */
enum { BY_SLOT = 0x08, BY_REFERENCE = 0x10, HAS_OWNER = 0x40, IN_OTHER_MODULE = 0x80 };

enum operand { NOTHING = 1, TYPE, METHOD, METHOD_DEFINITION, METHOD_REFERENCE, LITERAL };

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
    [0x21] = {TYPE, HA_REFERENT_CODE, "initialisation of "},
    [0x22] = {TYPE, HA_REFERENT_CODE, "static values of "},
    [0x23] = {TYPE, HA_REFERENT_CODE, "static references of "},
    [0x24] = {TYPE, HA_REFERENT_CODE, "thread's static values of "},
    [0x25] = {TYPE, HA_REFERENT_CODE, "thread's static references of "},
    [0x2c] = {METHOD, HA_REFERENT_CODE, "new delegate of "},
    [0x2e] = {METHOD, HA_REFERENT_CODE, ""},
    [0x2f] = {METHOD, HA_REFERENT_CODE, ""},
};

/* The address of the cell's signature, or 0. */
static uint64_t signature_in_sections(const struct ha_metadata *metadata, uint64_t directory,
                                      uint64_t cell)
{
    const struct ha_memory *memory = metadata->memory;
    uint64_t section = metadata->base + ha_peek_u32(memory, directory);
    uint32_t count = ha_peek_u32(memory, directory + 4) / IMPORT_SECTION_BYTES;
    for (uint32_t i = 0; i < count && i < MAX_SECTIONS; i++, section += IMPORT_SECTION_BYTES) {
        uint64_t offset = cell - metadata->base - ha_peek_u32(memory, section);
        uint32_t signatures = ha_peek_u32(memory, section + 12);
        if (offset < ha_peek_u32(memory, section + 4) && offset % 8 == 0 && signatures &&
            ha_peek(memory, section + 11, 1) == 8)
            return metadata->base + ha_peek_u32(memory, metadata->base + signatures + offset / 2);
    }
    return 0;
}

static uint64_t find_signature(const struct ha_metadata *metadata, uint64_t cell)
{
    const struct ha_memory *memory = metadata->memory;
    uint64_t header = metadata->base + metadata->native_header, section = header + 16;
    if (cell - metadata->base >= metadata->image_size ||
        ha_peek_u32(memory, header) != NATIVE_MAGIC)
        return 0;
    uint32_t count = ha_peek_u32(memory, header + 12);
    for (uint32_t i = 0; i < count && i < MAX_SECTIONS; i++, section += NATIVE_SECTION_BYTES)
        if (ha_peek_u32(memory, section) == IMPORT_SECTIONS)
            return signature_in_sections(metadata, section + 4, cell);
    return 0;
}

static bool put_owner(struct ha_buffer *out, const struct ha_metadata *metadata,
                      enum ha_cli_table table, uint32_t row)
{
    static const enum ha_cli_table parents[8] = {
        [0] = HA_CLI_TYPE_DEF, [1] = HA_CLI_TYPE_REF, [4] = HA_CLI_TYPE_SPEC};
    if (table == HA_CLI_METHOD_DEF)
        return ha_cli_put_class(out, metadata, HA_CLI_TYPE_DEF, ha_cli_method_owner(metadata, row),
                                HA_CLI_QUALIFIED);
    uint32_t parent = ha_cli_cell(metadata, table, row, HA_CLI_MEMBER_PARENT);
    return parents[parent & 7] &&
           ha_cli_put_class(out, metadata, parents[parent & 7], parent >> 3, HA_CLI_QUALIFIED);
}

static bool put_method(struct ha_buffer *out, const struct ha_metadata *metadata,
                       struct ha_cli_stream *signature, uint32_t flags)
{
    if (flags & BY_SLOT || flags >= IN_OTHER_MODULE ||
        (flags & HAS_OWNER && !ha_cli_put_type(out, metadata, signature, HA_CLI_QUALIFIED)))
        return false;
    enum ha_cli_table table = flags & BY_REFERENCE ? HA_CLI_MEMBER_REF : HA_CLI_METHOD_DEF;
    uint32_t row = ha_cli_read_number(signature);
    return (flags & HAS_OWNER || put_owner(out, metadata, table, row)) &&
           ha_cli_put_member(out, metadata, table, row, "");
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
    case LITERAL:
        return put_literal(out, metadata, ha_cli_read_number(signature));
    }
    return false;
}

/* The module whose image starts nearest before the address. */
static uint64_t module_before(const struct ha_dotnet *clr, uint64_t address)
{
    uint64_t nearest = 0, module = 0;
    for (struct ha_clr_module_walk walk = {0}; ha_clr_next_module(clr, &walk);) {
        uint64_t base = ha_clr_module_base(clr, walk.module);
        if (base <= address && base > nearest) {
            nearest = base;
            module = walk.module;
        }
    }
    return module;
}

enum ha_referent_kind ha_clr_put_import(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t cell)
{
    const struct ha_metadata *metadata = ha_clr_metadata(clr, module_before(clr, cell));
    uint64_t address = metadata ? find_signature(metadata, cell) : 0;
    if (!address)
        return HA_REFERENT_NONE;
    struct ha_cli_stream signature = {&clr->memory, address, MAX_SIGNATURE_BYTES, false};
    uint8_t fixup = ha_cli_read_byte(&signature);
    if (fixup >= HA_COUNT(fixups) || !fixups[fixup].operand)
        return HA_REFERENT_NONE;
    ha_put(out, fixups[fixup].words);
    bool whole = put_operand(out, metadata, &signature, fixups[fixup].operand);
    return whole && !signature.failed ? fixups[fixup].kind : HA_REFERENT_NONE;
}
