/*
 * A listing in the place of a missing binary. It has no program headers, so the way from file
 * offsets to its addresses is found by trial: samples fall only where instructions start.
 */
#include "input/perf/targets.h"
#include "isa/descriptor.h"

/* lld and mold put code this many pages, or fewer, above its offset in the file. */
enum { PAGE_BYTES = 0x1000, MAX_SHIFT_PAGES = 4 };

struct spot {
    uint32_t object;
    uint64_t offset;
};

struct trial {
    const struct ha_object *object;
    const struct spot *spots;
    size_t count;
    size_t best_fit;
};

static int compare_spots(const void *left, const void *right)
{
    return HA_ORDER(((const struct spot *)left)->object, ((const struct spot *)right)->object);
}

static bool starts_instruction(const struct ha_symbol *symbol, uint64_t address)
{
    uint32_t row = ha_code_row_at(symbol->listed, address - symbol->address);
    return row != HA_NONE && symbol->listed->rows[row].offset == address - symbol->address;
}

/* A few misses are allowed, for a jump past a prefix. */
static void try_bias(struct trial *trial, struct ha_image *listing, uint64_t bias,
                     struct ha_target *target)
{
    size_t fit = 0, misses = 0;
    for (size_t i = 0; i < trial->count; i++) {
        uint64_t address = trial->spots[i].offset + bias;
        const struct ha_symbol *symbol = ha_image_symbol_at(listing, address, HA_LATEST);
        if (symbol && symbol->listed)
            ++*(starts_instruction(symbol, address) ? &fit : &misses);
    }
    if (fit > trial->best_fit && misses <= fit / 50) {
        trial->best_fit = fit;
        target->found.image = listing;
        target->bias = bias;
    }
}

/* By the name in its header, or by its own file's name, as "app.txt" is for "app". */
static bool is_listing_of(const struct ha_image *listing, const char *path)
{
    const char *name = ha_basename(path), *object = listing->symbols.items[0].object;
    ha_str own = ha_str_of(listing->name);
    return (object && strcmp(ha_basename(object), name) == 0) ||
           (ha_str_skip(&own, name) && (!own.size || own.data[0] == '.'));
}

/*
 * A program that is loaded at a fixed address is known by that. Small offsets occur in any file, so
 * they count only in a listing of the right name, or for the object that has most places sampled.
 */
static void try_listing(struct trial *trial, struct ha_image *listing, bool is_main,
                        struct ha_target *target)
{
    try_bias(trial, listing, trial->object->base, target);
    bool is_named = is_listing_of(listing, trial->object->path);
    if (trial->best_fit || !(is_named || (is_main && !listing->symbols.items[0].object)))
        return;
    /* Where instructions are all alike in size, any shift would seem to fit. */
    unsigned shifts =
        is_named && ha_traits_of(listing->arch)->opcode_unit == 1 ? MAX_SHIFT_PAGES : 0;
    for (uint64_t pages = 0; pages <= shifts; pages++)
        try_bias(trial, listing, pages * PAGE_BYTES, target);
}

static bool can_stand_in(const struct ha_image *image)
{
    return image->kind == HA_IMAGE_LISTING && image->extents.count;
}

static size_t run_length(const struct spot *spots, size_t count)
{
    return HA_FIRST_WHERE(i, count, spots[i].object != spots[0].object);
}

ha_error *ha_find_stand_ins(const struct ha_search *search, const struct ha_perf_data *profile,
                            const struct ha_tally *tally, struct ha_target *targets)
{
    HA_AUTO_FREE ha_image_list listings = {0};
    for (size_t i = 0; i < search->given_images; i++) {
        struct ha_image *image = search->subject->images.items[i];
        NEED(!can_stand_in(image) || ha_vec_push(&listings, image));
    }
    const struct ha_object *objects = profile->processes.objects.items;
    HA_AUTO_FREE HA_VEC(struct spot) spots = {0};
    for (size_t i = 0; listings.count && i < tally->nodes.count; i++) {
        const struct ha_tally_node *node = &tally->nodes.items[i];
        if (node->samples && objects[node->object].kind == HA_OBJECT_FILE &&
            !targets[node->object].found.image)
            NEED(ha_vec_push(&spots, (struct spot){node->object, node->offset}));
    }
    ha_vec_sort(&spots, compare_spots);
    size_t most = 0;
    for (size_t at = 0, count; at < spots.count; at += count) {
        count = run_length(spots.items + at, spots.count - at);
        most = HA_MAX(most, count);
    }
    for (size_t at = 0, count; at < spots.count; at += count) {
        count = run_length(spots.items + at, spots.count - at);
        uint32_t object = spots.items[at].object;
        struct trial trial = {&objects[object], spots.items + at, count, 0};
        ha_vec_each (listing, &listings)
            try_listing(&trial, *listing, count == most, &targets[object]);
    }
    return NULL;
}
