/* Finds the static fields of all loaded classes, since code refers to them by address alone. */
#include "runtime/dotnet/clr.h"

enum { OBJECT_HEADER_BYTES = 16, MAX_INSTANCES = 1 << 20, MAX_CHAIN = 256 };
/* What an address in `seen` is of. A field has the address of its value in that place. */
enum { SEEN_CLASS, SEEN_TABLE, SEEN_ENTRY };

/* .NET 8 keeps statics with each module, and those of generic instances in a table there. */
enum {
    MODULE_STATICS_ON_8 = 1224,
    STATICS_OWNER = 0,
    STATICS_INSTANCES = 8,
    STATICS_INSTANCE_COUNT = 16,
    STATICS_REFERENCES = 32,
    OWNER_MODULE = 24,
    INSTANCE_BYTES = 16,
    STATICS_KIND_MASK = 6,
    STATICS_OF_INSTANCE = 4,
};

/* Where a class's statics start. Each is 0 until it is allocated. */
struct bases {
    uint64_t values, references;
};

static bool find_bases_on_8(const struct ha_dotnet *clr, const struct ha_clr_type *type,
                            struct bases *bases)
{
    const struct ha_memory *memory = &clr->memory;
    uint64_t module = ha_clr_word(clr, type->table, HA_TABLE_MODULE);
    uint64_t statics = ha_peek_word(memory, module + MODULE_STATICS_ON_8);
    if (ha_peek_word(memory, ha_peek_word(memory, statics + STATICS_OWNER) + OWNER_MODULE) !=
        module)
        return false;
    if (!ha_clr_is_generic(type)) {
        *bases = (struct bases){statics, ha_peek_word(memory, statics + STATICS_REFERENCES)};
        return !(type->flags & STATICS_KIND_MASK) || ha_clr_has_components(type);
    }
    uint64_t parts = ha_clr8_optional_parts(clr, type->table), id = ha_peek_word(memory, parts + 8);
    if ((type->flags & STATICS_KIND_MASK) != STATICS_OF_INSTANCE || id > MAX_INSTANCES ||
        ha_peek_word(memory, ha_peek_word(memory, parts)) != type->table)
        return false;
    *bases = (struct bases){0};
    if (id < ha_peek_word(memory, statics + STATICS_INSTANCE_COUNT)) {
        uint64_t instances = ha_peek_word(memory, statics + STATICS_INSTANCES);
        bases->values = ha_peek_word(memory, instances + id * INSTANCE_BYTES);
        bases->references = ha_peek_word(memory, bases->values);
    }
    return true;
}

/* False if the class has no statics of its own. */
static bool find_bases(const struct ha_dotnet *clr, const struct ha_clr_type *type,
                       struct bases *bases)
{
    const uint64_t not_initialised = 1;
    if (!type->module || ha_clr_stands_for_instances(type))
        return false;
    if (clr->layout.generation == HA_CLR_8)
        return find_bases_on_8(clr, type, bases);
    uint64_t end = ha_clr_word(clr, type->table, HA_TABLE_AUXILIARY);
    uint64_t statics = end - clr->layout.at[HA_STATICS_SIZE];
    bases->values = ha_clr_word(clr, statics, HA_STATICS_VALUES) & ~not_initialised;
    bases->references = ha_clr_word(clr, statics, HA_STATICS_REFERENCES) & ~not_initialised;
    return ha_peek_word(&clr->memory, end - 8) == type->table;
}

static uint64_t size_of_element(uint8_t element)
{
    static const uint8_t sizes[] = {[0x02] = 1, [0x03] = 2, [0x04] = 1, [0x05] = 1, [0x06] = 2,
                                    [0x07] = 2, [0x08] = 4, [0x09] = 4, [0x0c] = 4};
    return element < HA_COUNT(sizes) && sizes[element] ? sizes[element] : 8;
}

/* Fills in the address and size of a static. False if it is not allocated yet. */
static bool place_static(const struct ha_dotnet *clr, struct bases bases,
                         const struct ha_clr_field *field, struct ha_clr_static *place)
{
    uint64_t base = field->is_reference ? bases.references : bases.values;
    place->address = base + field->offset;
    place->size = size_of_element(field->element);
    if (!base || !place->in_box)
        return base;
    struct ha_clr_type boxed;
    uint64_t box = ha_peek_word(&clr->memory, place->address);
    if (!ha_clr_type_at(clr, ha_peek_word(&clr->memory, box), &boxed))
        return false;
    place->address = box;
    place->size = ha_clr_uint(clr, boxed.table, HA_TABLE_BASE_SIZE, 4) - OBJECT_HEADER_BYTES + 8;
    return true;
}

/* Adds the statics of a class that were not known. `complete` tells whether more may come. */
static ha_error *add_statics(struct ha_dotnet *clr, uint64_t table, bool *complete)
{
    struct ha_clr_type type;
    struct bases bases;
    bool is_listed = false;
    *complete = ha_clr_type_at(clr, table, &type); /* else it may be being loaded */
    if (!*complete || !find_bases(clr, &type, &bases))
        return NULL;
    ha_vec_each (known, &clr->statics.per_thread)
        is_listed |= *known == table;
    uint64_t address;
    for (uint32_t left = ha_clr_fields(clr, &type, &address); left;
         left--, address += HA_CLR_FIELD_BYTES) {
        struct ha_clr_field field;
        if (!ha_clr_field_at(clr, &type, address, &field))
            continue;
        if (field.is_per_thread && !is_listed)
            NEED(is_listed = ha_vec_push(&clr->statics.per_thread, table));
        if (!field.is_plain_static)
            continue;
        for (int in_box = 0; in_box <= field.is_struct; in_box++) {
            struct ha_clr_static place = {.table = table, .field = address, .in_box = in_box};
            if (!place_static(clr, bases, &field, &place)) {
                *complete = false;
                continue;
            }
            uint32_t *seen = ha_map_place(&clr->statics.seen, address, place.address);
            NEED(seen && (*seen != HA_NONE || ha_vec_push(&clr->statics.known, place)));
            *seen = 0;
        }
    }
    return NULL;
}

static ha_error *notice_class(struct ha_clr_statics *statics, uint64_t table)
{
    if (!table || table % 8)
        return NULL;
    uint32_t *seen = ha_map_place(&statics->seen, table, SEEN_CLASS);
    NEED(seen && (*seen != HA_NONE || ha_vec_push(&statics->waiting, table)));
    *seen = 0;
    return NULL;
}

/*
 * A chain of the hash table ends in an odd word. `known` counts the entries that were ever met. One
 * that seems empty is newer than the cache's copy of its page, and is left for the next search.
 */
static ha_error *notice_chain(struct ha_dotnet *clr, uint64_t entry, bool only_head,
                              uint32_t *known)
{
    const uint64_t flag = 1;
    for (int length = 0; entry && entry % 8 == 0 && length < MAX_CHAIN; length++) {
        uint64_t table = ha_clr_word(clr, entry, HA_HASH_ENTRY_VALUE) & ~flag;
        if (!table)
            break;
        uint32_t *seen = ha_map_place(&clr->statics.seen, entry, SEEN_ENTRY);
        NEED(seen);
        bool is_new = *seen == HA_NONE;
        if (!is_new && only_head)
            break;
        *seen = 0;
        *known += is_new;
        if (is_new)
            TRY(notice_class(&clr->statics, table));
        entry = ha_clr_word(clr, entry, HA_HASH_ENTRY_NEXT);
    }
    return NULL;
}

/*
 * The buckets start with their number and one or two other words. New entries are at the heads of
 * their chains, unless the table has grown since.
 */
static ha_error *notice_instances(struct ha_dotnet *clr, uint64_t module)
{
    uint64_t hash = ha_clr_word(clr, module, HA_MODULE_INSTANCES);
    uint32_t count = ha_clr_uint(clr, hash, HA_HASH_COUNT, 4);
    uint32_t known = ha_map_get(&clr->statics.seen, hash, SEEN_TABLE);
    known = known == HA_NONE ? 0 : known;
    uint64_t buckets = ha_clr_word(clr, hash, HA_HASH_BUCKETS);
    uint64_t bucket_count = known < count ? ha_peek_word(&clr->memory, buckets) : 0;
    if (count > MAX_INSTANCES || bucket_count > MAX_INSTANCES)
        return NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t i = 0; i <= bucket_count && known < count; i++)
            TRY(notice_chain(clr, ha_peek_word(&clr->memory, buckets + 8 * (i + 2)), !pass,
                             &known));
    }
    uint32_t *seen = ha_map_place(&clr->statics.seen, hash, SEEN_TABLE);
    NEED(seen);
    *seen = known;
    return NULL;
}

static int by_address(const void *a, const void *b)
{
    const struct ha_clr_static *x = a, *y = b;
    return x->address != y->address ? HA_ORDER(x->address, y->address)
                                    : HA_ORDER(x->field, y->field);
}

ha_error *ha_dotnet_list_statics(void *reader)
{
    struct ha_dotnet *clr = reader;
    struct ha_clr_statics *statics = &clr->statics;
    if (statics->fresh || !clr->domain)
        return NULL;
    statics->fresh = true;
    size_t waited = statics->waiting.count;
    for (struct ha_clr_module_walk walk = {0}; ha_clr_next_module(clr, &walk);) {
        const struct ha_metadata *metadata = ha_clr_metadata(clr, walk.module);
        uint32_t rows = metadata ? metadata->tables[HA_CLI_TYPE_DEF].count : 0;
        for (uint32_t row = 1; row <= rows; row++)
            TRY(notice_class(statics, ha_clr_defined_type(clr, walk.module, row)));
        TRY(notice_instances(clr, walk.module));
    }
    /* A class is read once, so none of its parts may come from before it was loaded. */
    if (statics->waiting.count != waited)
        ha_memory_cache_clear(&clr->cache);
    size_t still_waiting = 0, known = statics->known.count;
    ha_vec_sort(&statics->waiting, ha_compare_u64); /* neighbours are read together */
    ha_vec_each (table, &statics->waiting) {
        bool complete;
        TRY(add_statics(clr, *table, &complete));
        if (!complete)
            statics->waiting.items[still_waiting++] = *table;
    }
    statics->waiting.count = still_waiting;
    if (statics->known.count != known)
        ha_vec_sort(&statics->known, by_address);
    return NULL;
}

/* A box can move and a class can be unloaded, so the place is worked out once more. */
bool ha_clr_name_static(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t address,
                        struct ha_referent *referent)
{
    const struct ha_clr_static *known = clr->statics.known.items;
    size_t after = HA_FIRST_WHERE(i, clr->statics.known.count, known[i].address > address);
    if (!after || address - known[after - 1].address >= known[after - 1].size)
        return false;
    struct ha_clr_static place = known[after - 1];
    struct ha_clr_type type;
    struct ha_clr_field field;
    struct bases bases;
    out->size = 0;
    if (!ha_clr_type_at(clr, place.table, &type) || !find_bases(clr, &type, &bases) ||
        !ha_clr_field_at(clr, &type, place.field, &field) ||
        !place_static(clr, bases, &field, &place) || address - place.address >= place.size ||
        !ha_clr_put_field(clr, out, place.table, place.field))
        return false;
    uint64_t offset = address - place.address;
    referent->kind = field.is_struct ? HA_REFERENT_BOX : HA_REFERENT_DATA;
    referent->offset = (int64_t)(place.in_box && offset >= 8 ? offset - 8 : offset);
    return true;
}
