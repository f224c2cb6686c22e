/* Joins each function with the cold part that the compiler split off. */
#include "base/limits.h"
#include "image/elf/binary.h"

static const char suffix[] = ".cold";

/* Static functions may share a name. Then they and their parts are in the same order. */
struct family {
    HA_VEC(uint32_t) members[2]; /* the functions, and the parts */
};

struct families {
    struct ha_text_map index;
    HA_VEC(struct family) all;
};

static void families_deinit(struct families *families)
{
    ha_vec_each (family, &families->all) {
        ha_vec_free(&family->members[0]);
        ha_vec_free(&family->members[1]);
    }
    ha_vec_free(&families->all);
    ha_text_map_deinit(&families->index);
}

static ha_error *find_parts(const struct ha_image *image, struct families *families)
{
    for (uint32_t i = 0; i < image->symbols.count; i++) {
        ha_str name = ha_str_of(image->symbols.items[i].name);
        if (!ha_str_ends(name, suffix))
            continue;
        name.size -= strlen(suffix);
        uint32_t *place = ha_text_map_place(&families->index, name);
        NEED(place && (*place != HA_NONE || ha_vec_push(&families->all, (struct family){0})));
        *place = HA_MIN(*place, (uint32_t)families->all.count - 1);
        NEED(ha_vec_push(&families->all.items[*place].members[1], i));
    }
    return NULL;
}

static ha_error *find_owners(const struct ha_image *image, struct families *families)
{
    for (uint32_t i = 0; families->all.count && i < image->symbols.count; i++) {
        const struct ha_symbol *symbol = &image->symbols.items[i];
        uint32_t at = ha_text_map_get(&families->index, ha_str_of(symbol->name));
        for (const char *const *alias = symbol->aliases; at == HA_NONE && alias && *alias; alias++)
            at = ha_text_map_get(&families->index, ha_str_of(*alias));
        NEED(at == HA_NONE || ha_vec_push(&families->all.items[at].members[0], i));
    }
    return NULL;
}

static bool can_join(const struct ha_symbol *symbol)
{
    return symbol->name && symbol->bytes && symbol->size &&
           symbol->size < HA_MAX_FUNCTION_BYTES / 2 && !symbol->regions && !symbol->part_offset;
}

/* Leaves the part without a name. */
static ha_error *join(struct ha_binary *binary, struct ha_symbol *owner, struct ha_symbol *part)
{
    struct ha_arena *arena = &binary->image->arena;
    if (!can_join(owner) || !can_join(part) || owner->arch != part->arch || owner == part)
        return NULL;
    size_t count = 0;
    while (owner->aliases && owner->aliases[count])
        count++;
    const char **aliases = ha_arena_new(arena, const char *, count + 2);
    uint8_t *bytes = ha_arena_new(arena, uint8_t, owner->size + part->size);
    NEED(aliases && bytes);
    aliases[count] = HA_TAKE(part->name);
    while (count--)
        aliases[count] = owner->aliases[count];
    memcpy(bytes, owner->bytes, owner->size);
    memcpy(bytes + owner->size, part->bytes, part->size);
    owner->aliases = aliases;
    owner->bytes = bytes;
    owner->part_address = part->address;
    /* To a function in an object file, other sections are where the made-up layout has them. */
    if (binary->image->relocatable && part->section != owner->section)
        owner->part_address += ha_elf_section(&binary->file, part->section)->address;
    owner->part_offset = (uint32_t)owner->size;
    owner->size += part->size;
    return NULL;
}

ha_error *ha_join_cold_parts(struct ha_binary *binary)
{
    struct ha_image *image = binary->image;
    HA_SCOPED(families_deinit) struct families families = {0};
    struct ha_symbol *symbols = image->symbols.items;
    TRY(find_parts(image, &families));
    TRY(find_owners(image, &families));
    ha_vec_each (family, &families.all) {
        size_t count = family->members[0].count;
        for (size_t i = 0; count == family->members[1].count && i < count; i++)
            TRY(join(binary, &symbols[family->members[0].items[i]],
                     &symbols[family->members[1].items[i]]));
    }
    size_t kept = 0;
    for (size_t i = 0; families.all.count && i < image->symbols.count; i++) {
        if (symbols[i].name)
            symbols[kept++] = symbols[i];
    }
    image->symbols.count = families.all.count ? kept : image->symbols.count;
    return NULL;
}
