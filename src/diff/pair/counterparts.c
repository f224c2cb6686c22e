/* Finds the code of functions that only one side's samples fell into. */
#include "diff/pair/likeness.h"
#include "model/function.h"

/* A sampled unit, and the other side's best symbol for it so far. */
struct wish {
    struct ha_unit *unit;
    const struct ha_image *image;
    const struct ha_symbol *symbol;
    unsigned merit;
    bool is_tied;
    bool was_sought; /* in a whole binary that has all its names */
};

struct search {
    struct ha_diff_state *state;
    int side; /* that is searched */
    HA_VEC(struct wish) wishes;
    struct ha_map wish_of_stem, paired_binaries;
    struct ha_text_map own_binaries, searched; /* by their names; by their build ids */
};

static void search_deinit(struct search *search)
{
    ha_vec_free(&search->wishes);
    ha_map_deinit(&search->wish_of_stem);
    ha_map_deinit(&search->paired_binaries);
    ha_text_map_deinit(&search->own_binaries);
    ha_text_map_deinit(&search->searched);
}

static uint64_t name_key(const struct ha_image *image)
{
    return ha_mix_text(0, image->name);
}

/* By its name, or by functions that are paired already. */
static bool stands_for(const struct search *search, const struct ha_image *image,
                       const struct ha_image *other)
{
    return strcmp(image->name, other->name) == 0 ||
           ha_map_get(&search->paired_binaries, name_key(image), name_key(other)) != HA_NONE;
}

/*
 * Programs that only one side has may be two builds of one. Libraries need more than that, since
 * chance decides which of them a run samples, and all have functions such as _init.
 */
static bool may_hold(const struct search *search, const struct ha_image *image,
                     const struct ha_unit *unit)
{
    const struct ha_image *own = unit->function->image;
    if (unit->binary_key)
        return strcmp(image->name, own->name) == 0;
    return ha_text_map_get(&search->own_binaries, ha_str_of(image->name)) == HA_NONE &&
           (stands_for(search, image, own) ||
            (!ha_image_is_library(image) && !ha_image_is_library(own)));
}

static void consider(struct wish *wish, const struct ha_image *image,
                     const struct ha_symbol *symbol)
{
    const struct ha_symbol *wanted = wish->unit->function->symbol;
    unsigned merit = 1 + 4u * (strcmp(symbol->name, wanted->name) == 0) +
                     2u * (ha_compare_text(symbol->variant, wanted->variant) == 0) +
                     (symbol->size == wanted->size);
    bool is_known = wish->symbol && wish->symbol->address == symbol->address;
    wish->is_tied =
        merit == wish->merit ? wish->is_tied || !is_known : wish->is_tied && merit < wish->merit;
    if (merit > wish->merit) {
        wish->image = image;
        wish->symbol = symbol;
        wish->merit = merit;
    }
}

/* Gives whether it has names for nearly all its code. */
static bool search_image(struct search *search, const struct ha_image *image)
{
    size_t nameless = 0;
    ha_vec_each (symbol, &image->symbols) {
        nameless += symbol->positional && !symbol->filler;
        uint32_t at = symbol->bytes && !symbol->positional
                          ? ha_map_get(&search->wish_of_stem, ha_stem_key(symbol->name, true), 0)
                          : HA_NONE;
        if (at != HA_NONE && may_hold(search, image, search->wishes.items[at].unit))
            consider(&search->wishes.items[at], image, symbol);
    }
    return nameless * 20 < image->symbols.count;
}

static bool is_wanted(const struct search *search, const struct ha_image *image)
{
    ha_vec_each (wish, &search->wishes) {
        if (may_hold(search, image, wish->unit))
            return true;
    }
    return false;
}

/* A capture holds few of a binary's functions, but the binary may still be there. */
static ha_error *search_binary(struct search *search, const ha_subject *subject,
                               const struct ha_image *image)
{
    struct ha_image *whole = NULL;
    uint32_t *seen = ha_text_map_place(&search->searched,
                                       ha_str_of(image->build_id ? image->build_id : image->name));
    NEED(seen && ha_vec_reserve(&search->state->opened, search->state->opened.count + 1));
    if (*seen == HA_NONE && !image->data_ops && subject->open_binary)
        TRY(subject->open_binary(search->state->diff.options, image, &whole));
    *seen = 0;
    NEED(!whole || ha_vec_push(&search->state->opened, whole));
    bool has_all_names = search_image(search, whole ? whole : image) && (whole || image->data_ops);
    ha_vec_each (wish, &search->wishes)
        wish->was_sought |= has_all_names && stands_for(search, image, wish->unit->function->image);
    return NULL;
}

/* False if that code is a unit already, which other steps may pair. */
static bool is_free(const struct wish *wish, const struct ha_map *taken)
{
    return ha_map_get(taken, name_key(wish->image), wish->symbol->address) == HA_NONE;
}

static ha_error *take(struct ha_map *taken, const struct ha_image *image,
                      const struct ha_symbol *symbol)
{
    uint32_t *place = ha_map_place(taken, name_key(image), symbol->address);
    NEED(place);
    *place = 0;
    return NULL;
}

static ha_error *grant(struct search *search, const struct wish *wish)
{
    struct ha_diff_state *state = search->state;
    struct ha_function *function = ha_arena_new(&state->arena, struct ha_function, 1);
    const struct ha_function **copies = ha_arena_new(&state->arena, const struct ha_function *, 1);
    NEED(function && copies &&
         ha_function_init(function, wish->image, wish->symbol, &state->arena));
    NEED(function->self = ha_arena_new(&state->arena, struct ha_cost,
                                       state->diff.sides[search->side].subject->events.count));
    *copies = function;
    TRY(ha_add_unit(state, search->side, copies, 1));
    ha_pair_up(wish->unit, &ha_vec_last(&state->sides[search->side].units));
    return NULL;
}

static ha_error *grant_wishes(struct search *search)
{
    HA_AUTO_FREE struct ha_map taken = {0};
    ha_vec_each (unit, &search->state->sides[search->side].units)
        TRY(take(&taken, unit->function->image, unit->function->symbol));
    ha_vec_each (wish, &search->wishes) {
        wish->unit->is_only_here = !wish->symbol && wish->was_sought;
        if (wish->symbol && !wish->is_tied && !wish->unit->partner && is_free(wish, &taken)) {
            TRY(take(&taken, wish->image, wish->symbol));
            TRY(grant(search, wish));
        }
    }
    return NULL;
}

static ha_error *make_wishes(struct search *search, const ha_unit_list *alone)
{
    ha_vec_each (unit, &search->state->sides[!search->side].units) {
        uint32_t *place =
            ha_text_map_place(&search->own_binaries, ha_str_of(unit->function->image->name));
        NEED(place);
        *place = unit->binary_key ? 0 : *place;
        if (unit->partner) {
            NEED(place = ha_map_place(&search->paired_binaries,
                                      name_key(unit->partner->function->image),
                                      name_key(unit->function->image)));
            *place = 0;
        }
    }
    ha_vec_each (unit, alone) {
        const struct ha_function *function = (*unit)->function;
        if (function->image->kind != HA_IMAGE_ELF || (*unit)->problem || (*unit)->partner ||
            ha_is_nameless(*unit))
            continue;
        uint32_t *place =
            ha_map_place(&search->wish_of_stem, ha_stem_key(function->symbol->name, true), 0);
        NEED(place && ha_vec_push(&search->wishes, (struct wish){*unit}));
        *place = HA_MIN(*place, (uint32_t)search->wishes.count - 1);
        search->wishes.count = HA_MIN(search->wishes.count, search->wish_of_stem.count);
    }
    return NULL;
}

ha_error *ha_find_counterparts(struct ha_diff_state *state, const ha_unit_list *lists)
{
    for (int side = 0;
         side < HA_SIDES && state->sides[HA_BASE].is_sampled && state->sides[HA_NEW].is_sampled;
         side++) {
        HA_SCOPED(search_deinit) struct search search = {state, side};
        const ha_subject *subject = state->diff.sides[side].subject;
        subject = subject->whole ? subject->whole : subject;
        TRY(make_wishes(&search, &lists[!side]));
        ha_vec_each (image, &subject->images) {
            if ((*image)->kind == HA_IMAGE_ELF && is_wanted(&search, *image))
                TRY(search_binary(&search, subject, *image));
        }
        TRY(grant_wishes(&search));
    }
    return NULL;
}
