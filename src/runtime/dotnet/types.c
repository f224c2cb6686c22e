/* Method tables, which are the handles of classes. */
#include "runtime/dotnet/clr.h"

enum {
    GENERIC_MASK = 0x30,
    SHARED_OR_OPEN = 0x20,
    CATEGORY_MASK = 0xf0000,
    ARRAY = 0x80000,
    VECTOR = 0xa0000,
    INTERFACE = 0xc0000,
    /* .NET 8 has up to five slots that are there only if a flag says so. The last is the module. */
    OPTIONAL_SLOTS = 0x1f,
    HAS_INSTANCE_SLOT = 0x01,
    HAS_INTERFACES_SLOT = 0x02,
    HAS_MODULE_SLOT = 0x10,
    SLOTS_IN_TABLE = 2,
};

bool ha_clr_has_components(const struct ha_clr_type *type)
{
    return type->flags >> 31;
}

bool ha_clr_is_generic(const struct ha_clr_type *type)
{
    return !ha_clr_has_components(type) && type->flags & GENERIC_MASK;
}

bool ha_clr_stands_for_instances(const struct ha_clr_type *type)
{
    return ha_clr_is_generic(type) && type->flags & SHARED_OR_OPEN;
}

bool ha_clr_is_interface(const struct ha_clr_type *type)
{
    return (type->flags & CATEGORY_MASK) == INTERFACE;
}

static bool is_array(const struct ha_clr_type *type)
{
    uint32_t category = type->flags & CATEGORY_MASK;
    return ha_clr_has_components(type) && (category == ARRAY || category == VECTOR);
}

uint64_t ha_clr8_optional_parts(const struct ha_dotnet *clr, uint64_t table)
{
    int slots = __builtin_popcount(ha_clr_uint(clr, table, HA_TABLE_FLAGS2, 2) & OPTIONAL_SLOTS);
    uint64_t virtual_groups = (ha_clr_uint(clr, table, HA_TABLE_VIRTUALS, 2) + 7) / 8;
    uint64_t outside = slots > SLOTS_IN_TABLE ? (uint64_t)slots - SLOTS_IN_TABLE : 0;
    return table + clr->layout.at[HA_TABLE_SIZE] + 8 * (virtual_groups + outside);
}

/* On .NET 8 the table itself names only the module that it was loaded into. */
static uint64_t defining_module(const struct ha_dotnet *clr, uint64_t canonical)
{
    uint32_t slots = ha_clr_uint(clr, canonical, HA_TABLE_FLAGS2, 2) & OPTIONAL_SLOTS;
    if (clr->layout.generation != HA_CLR_8 || !(slots & HAS_MODULE_SLOT))
        return ha_clr_word(clr, canonical, HA_TABLE_MODULE);
    if (__builtin_popcount(slots) > SLOTS_IN_TABLE)
        return ha_peek_word(&clr->memory, ha_clr8_optional_parts(clr, canonical) - 8);
    bool first_is_free = !(slots & ~(uint32_t)(HAS_MODULE_SLOT | HAS_INTERFACES_SLOT));
    return ha_clr_word(clr, canonical + (first_is_free ? 0 : 8), HA_TABLE_INSTANCE);
}

static uint32_t row_of(const struct ha_dotnet *clr, uint64_t table)
{
    return ha_clr_uint(clr, table, HA_TABLE_FLAGS2, 4) >>
           (clr->layout.generation == HA_CLR_8 ? 16 : 8);
}

bool ha_clr_type_at(const struct ha_dotnet *clr, uint64_t table, struct ha_clr_type *type)
{
    enum { SHARES = 3 }; /* these bits tell a canonical table from an EEClass */
    if (!table || table % 8)
        return false;
    *type = (struct ha_clr_type){.table = table,
                                 .canonical = table,
                                 .class = ha_clr_word(clr, table, HA_TABLE_CLASS),
                                 .flags = ha_clr_uint(clr, table, HA_TABLE_FLAGS, 4)};
    if (type->class & SHARES) {
        type->canonical = type->class & ~(uint64_t)SHARES;
        type->class = ha_clr_word(clr, type->canonical, HA_TABLE_CLASS);
    }
    if (!type->class || ha_clr_word(clr, type->class, HA_CLASS_TABLE) != type->canonical)
        return false;
    if (is_array(type))
        return true;
    type->module = defining_module(clr, type->canonical);
    type->row = row_of(clr, table);
    uint64_t defined = ha_clr_defined_type(clr, type->module, type->row);
    if (!ha_clr_is_generic(type))
        return defined == table;
    return defined && row_of(clr, defined) == type->row &&
           row_of(clr, type->canonical) == type->row;
}

static bool put_type(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table, unsigned depth,
                     enum ha_cli_style style);

static bool put_handles(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t handles,
                        uint64_t count, unsigned depth)
{
    for (uint64_t i = 0; i < count && count <= HA_CLI_MAX_ARGUMENTS; i++) {
        ha_put_char(out, i ? ',' : '<');
        if (!put_type(clr, out, ha_peek_word(&clr->memory, handles + 8 * i), depth,
                      HA_CLI_ARGUMENT))
            return false;
    }
    ha_put_char(out, '>');
    return count && count <= HA_CLI_MAX_ARGUMENTS;
}

bool ha_clr_put_arguments(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t handles,
                          uint64_t count)
{
    return put_handles(clr, out, handles, count, 0);
}

/*
 * An instance has a dictionary for each generic ancestor; its own is last, and starts with its
 * arguments. The numbers of dictionaries and of arguments stand before the list.
 */
static bool put_arguments(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table,
                          unsigned depth)
{
    const struct ha_memory *memory = &clr->memory;
    uint64_t list = ha_clr_word(clr, table, HA_TABLE_INSTANCE);
    uint64_t dictionaries = ha_peek_u16(memory, list - 4), count = ha_peek_u16(memory, list - 2);
    return dictionaries &&
           put_handles(clr, out, ha_peek_word(memory, list + 8 * (dictionaries - 1)), count, depth);
}

static bool put_dimensions(const struct ha_dotnet *clr, struct ha_buffer *out,
                           const struct ha_clr_type *type)
{
    enum { VECTOR_BYTES = 24, DIMENSION_BYTES = 8, MAX_RANK = 32 };
    uint32_t size = ha_clr_uint(clr, type->table, HA_TABLE_BASE_SIZE, 4);
    uint32_t rank = (size - VECTOR_BYTES) / DIMENSION_BYTES;
    if (rank > MAX_RANK || !rank != ((type->flags & CATEGORY_MASK) == VECTOR))
        return false;
    ha_put(out, rank == 1 ? "[*" : "[");
    ha_put_repeat(out, ',', rank ? rank - 1 : 0);
    ha_put_char(out, ']');
    return true;
}

static bool put_type(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table, unsigned depth,
                     enum ha_cli_style style)
{
    struct ha_clr_type type;
    if (++depth > HA_CLI_MAX_NESTING || out->size > HA_CLI_MAX_SPELLING || out->failed ||
        !ha_clr_type_at(clr, table, &type))
        return false;
    if (is_array(&type))
        return put_type(clr, out, ha_clr_word(clr, table, HA_TABLE_INSTANCE), depth, style) &&
               put_dimensions(clr, out, &type);
    const struct ha_metadata *metadata = ha_clr_metadata(clr, type.module);
    if (!metadata || !ha_cli_put_class(out, metadata, HA_CLI_TYPE_DEF, type.row, style))
        return false;
    bool is_definition = ha_clr_defined_type(clr, type.module, type.row) == table;
    return is_definition || put_arguments(clr, out, table, depth);
}

bool ha_clr_put_type(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t table)
{
    return put_type(clr, out, table, 0, HA_CLI_QUALIFIED);
}
