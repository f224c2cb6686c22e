#include "model/image.h"

struct ha_image *ha_image_create(enum ha_image_kind kind, const char *path)
{
    struct ha_image *image = calloc(1, sizeof *image);
    if (!image)
        return NULL;
    image->kind = kind;
    image->path = ha_arena_text(&image->arena, path);
    if (!image->path) {
        free(image);
        return NULL;
    }
    image->name = ha_basename(image->path);
    return image;
}

void ha_image_destroy(struct ha_image *image)
{
    if (!image)
        return;
    if (image->release)
        image->release(image->view.self);
    ha_vec_each (facts, &image->facts)
        ha_facts_deinit(*facts);
    ha_vec_free(&image->facts);
    ha_vec_free(&image->symbols);
    ha_vec_free(&image->segments);
    ha_vec_free(&image->data);
    ha_vec_free(&image->extents);
    ha_arena_deinit(&image->arena);
    ha_blob_deinit(&image->blob);
    free(image);
}

void ha_image_destroy_at(struct ha_image **image)
{
    ha_image_destroy(*image);
}

void ha_image_list_deinit(ha_image_list *images)
{
    ha_vec_each (image, images)
        ha_image_destroy(*image);
    ha_vec_free(images);
}

ha_error *ha_image_add_placeholder(struct ha_image *image, const char *problem)
{
    const char *name =
        image->name[0] == '[' ? image->name : ha_arena_printf(&image->arena, "[%s]", image->name);
    NEED(name && ha_vec_push(&image->symbols,
                             (struct ha_symbol){name, .problem = problem, .placeholder = true}));
    return NULL;
}

/* Inner extents come after those that hold them. */
static int compare_extents(const void *left, const void *right)
{
    const struct ha_extent *a = left, *b = right;
    if (a->start != b->start)
        return HA_ORDER(a->start, b->start);
    return a->end != b->end ? HA_ORDER(b->end, a->end) : HA_ORDER(a->symbol, b->symbol);
}

typedef HA_VEC(struct ha_extent) extent_list;

/* The extents of the symbols from `first` on, in order. */
static ha_error *list_extents(const struct ha_image *image, size_t first, extent_list *list)
{
    bool sorted = true;
    NEED(ha_vec_reserve(list, image->symbols.count - first));
    for (uint32_t i = (uint32_t)first; i < image->symbols.count; i++) {
        const struct ha_symbol *symbol = &image->symbols.items[i];
        if (!symbol->has_address || symbol->address + symbol->size <= symbol->address)
            continue;
        uint64_t size = symbol->part_offset ? symbol->part_offset : symbol->size;
        struct ha_extent extent = {symbol->address, symbol->address + size, 0, i};
        sorted &= !symbol->part_offset &&
                  (!list->count || compare_extents(&ha_vec_last(list), &extent) < 0);
        NEED(ha_vec_push(list, extent));
        extent.start = symbol->part_address;
        extent.end = symbol->part_address + (symbol->size - size);
        NEED(!symbol->part_offset || ha_vec_push(list, extent));
    }
    if (!sorted)
        ha_vec_sort(list, compare_extents);
    return NULL;
}

ha_error *ha_image_index_from(struct ha_image *image, size_t first)
{
    HA_AUTO_FREE extent_list added = {0};
    TRY(list_extents(image, first, &added));
    size_t kept = first ? image->extents.count : 0;
    NEED(ha_vec_reserve(&image->extents, kept + added.count));
    struct ha_extent *extents = image->extents.items;
    image->extents.count = kept + added.count;
    for (size_t left = added.count; left;) {
        size_t last = kept + left - 1;
        bool is_old = kept && compare_extents(&extents[kept - 1], &added.items[left - 1]) > 0;
        extents[last] = is_old ? extents[--kept] : added.items[--left];
    }
    for (size_t i = kept; i < image->extents.count; i++)
        extents[i].reach = HA_MAX(extents[i].end, i ? extents[i - 1].reach : 0);
    return NULL;
}

ha_error *ha_image_index(struct ha_image *image)
{
    return ha_image_index_from(image, 0);
}

void ha_image_grow_symbol(struct ha_image *image, struct ha_symbol *symbol, uint64_t size)
{
    struct ha_extent *extents = image->extents.items;
    size_t at = HA_FIRST_WHERE(i, image->extents.count, extents[i].start >= symbol->address);
    symbol->size = size;
    for (; at < image->extents.count && extents[at].start == symbol->address; at++) {
        if (&image->symbols.items[extents[at].symbol] == symbol)
            extents[at].end = symbol->address + size;
        extents[at].reach = HA_MAX(extents[at].reach, symbol->address + size);
    }
}

static bool is_likelier(uint64_t born, uint64_t rival_born, uint64_t time)
{
    if (rival_born > time)
        return born < rival_born;
    return born <= time && born > rival_born;
}

const struct ha_symbol *ha_image_symbol_at(const struct ha_image *image, uint64_t address,
                                           uint64_t time)
{
    const struct ha_extent *extents = image->extents.items;
    const struct ha_symbol *best = NULL;
    size_t at = HA_FIRST_WHERE(i, image->extents.count, extents[i].start > address);
    while (at-- > 0 && extents[at].reach > address) {
        const struct ha_symbol *symbol = &image->symbols.items[extents[at].symbol];
        if (extents[at].end > address && (!best || is_likelier(symbol->born, best->born, time)))
            best = symbol;
    }
    return best;
}

bool ha_image_address_of(const struct ha_image *image, uint64_t file_offset, uint64_t *address)
{
    const struct ha_segment *found = NULL;
    ha_vec_each (segment, &image->segments) {
        if (file_offset - segment->file_offset < segment->size && (!found || segment->executable))
            found = segment;
    }
    if (found)
        *address = found->address + (file_offset - found->file_offset);
    return found != NULL;
}

struct ha_facts *ha_image_facts(struct ha_image *image, struct ha_symbol *symbol)
{
    if (!symbol->facts) {
        struct ha_facts *facts = ha_arena_new(&image->arena, struct ha_facts, 1);
        if (facts && ha_vec_push(&image->facts, facts))
            symbol->facts = facts;
    }
    return symbol->facts;
}

struct ha_view ha_image_view(const struct ha_image *image, const struct ha_symbol *symbol)
{
    return ha_facts_view(symbol->facts, symbol, &image->view);
}

static uint64_t digest_of(const struct ha_image *image)
{
    if (!image->digest)
        ((struct ha_image *)image)->digest = ha_hash_str(ha_blob_str(&image->blob)) | 1;
    return image->digest;
}

bool ha_images_are_copies(const struct ha_image *a, const struct ha_image *b)
{
    return a->blob.size && a->blob.size == b->blob.size && digest_of(a) == digest_of(b);
}

uint64_t ha_image_build_key(const struct ha_image *image)
{
    if (image->build_id)
        return ha_mix_text(0, image->build_id) | 1;
    return image->kind == HA_IMAGE_ELF && image->data_ops ? digest_of(image) : image->digest;
}

bool ha_symbol_holds_data_at(const struct ha_symbol *symbol, uint64_t offset)
{
    size_t after = HA_FIRST_WHERE(i, symbol->region_count, symbol->regions[i].offset > offset);
    return after && symbol->regions[after - 1].arch == HA_ARCH_UNKNOWN;
}
