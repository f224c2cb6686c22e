#include "input/callgrind/join.h"

#include "input/callgrind/parse.h"

/* A function without samples is kept if it has this part of all instructions. */
enum { ONE_IN = 200 };

struct ha_joined_place {
    uint32_t image;
    const struct ha_symbol *symbol;
    struct ha_counted_place place;
};

void ha_count_join_deinit(struct ha_count_join *join)
{
    ha_vec_free(&join->places);
    ha_map_deinit(&join->place_of_address);
    ha_buffer_deinit(&join->object);
}

static ha_error *choose_image(struct ha_count_join *join, ha_str object)
{
    if (join->object.size && ha_str_same(ha_buffer_str(&join->object), object))
        return NULL;
    join->object.size = 0;
    ha_put_str(&join->object, object);
    const char *path = ha_buffer_text(&join->object);
    NEED(!join->object.failed);
    struct stat status;
    const ha_image_list *images = &join->subject->images;
    bool exists = stat(path, &status) == 0;
    join->image = HA_NONE;
    for (uint32_t i = 0; exists && i < images->count; i++) {
        const struct ha_image *image = images->items[i];
        if (image->kind == HA_IMAGE_ELF && ha_is_same_file(&image->blob.status, &status) &&
            ha_compare_times(image->blob.status.st_mtim, status.st_mtim) == 0)
            join->image = i;
    }
    return NULL;
}

static ha_error *add_place(void *context, const struct ha_counted_line *line)
{
    struct ha_count_join *join = context;
    const struct ha_counts *counts = &line->counts;
    uint64_t address = line->address;
    join->instructions += counts->executions;
    TRY(choose_image(join, line->object));
    const struct ha_symbol *symbol =
        join->image == HA_NONE
            ? NULL
            : ha_image_symbol_at(join->subject->images.items[join->image], address, HA_LATEST);
    if (!symbol)
        return NULL;
    uint32_t offset = (uint32_t)ha_symbol_offset(symbol, address);
    uint32_t *at = ha_map_place(&join->place_of_address, (uintptr_t)symbol, offset);
    NEED(at && (*at != HA_NONE || ha_vec_push(&join->places, (struct ha_joined_place){
                                                                 join->image, symbol, {offset}})));
    *at = HA_MIN(*at, (uint32_t)join->places.count - 1);
    ha_counts_add(&join->places.items[*at].place.counts, counts);
    return NULL;
}

ha_error *ha_join_counts(struct ha_count_join *join, ha_str text)
{
    return ha_parse_callgrind(text, add_place, join, &(struct ha_callgrind_facts){0});
}

static int by_place(const void *left, const void *right)
{
    const struct ha_joined_place *a = left, *b = right;
    if (a->image != b->image)
        return HA_ORDER(a->image, b->image);
    return a->symbol != b->symbol ? HA_ORDER(a->symbol, b->symbol)
                                  : HA_ORDER(a->place.offset, b->place.offset);
}

static ha_error *give_to_function(struct ha_count_join *join, const struct ha_joined_place *places,
                                  size_t count)
{
    ha_subject *subject = join->subject;
    struct ha_function *function = ha_subject_find(subject, places->symbol);
    uint64_t executions = 0;
    for (size_t i = 0; i < count; i++)
        executions += places[i].place.counts.executions;
    if (!function && executions >= join->instructions / ONE_IN)
        TRY(ha_subject_function(subject, subject->images.items[places->image], places->symbol,
                                &function));
    for (size_t i = 0; function && i < count; i++)
        NEED(ha_vec_push(&function->counts, places[i].place));
    return NULL;
}

/* Gives its samples, and how many of them lie on instructions that have no count. */
static uint64_t samples_of(const struct ha_count_join *join, const struct ha_function *function,
                           uint64_t *stray)
{
    uint64_t samples = 0;
    ha_vec_each (hit, &function->hits) {
        samples += hit->cost.samples;
        if (ha_map_get(&join->place_of_address, (uintptr_t)function->symbol, hit->offset) ==
            HA_NONE)
            *stray += hit->cost.samples;
    }
    return samples;
}

ha_error *ha_finish_joining(struct ha_count_join *join, double *uncovered,
                            const struct ha_function **hottest_uncovered)
{
    enum { STRAY_ONE_IN = 5 };
    ha_vec_sort(&join->places, by_place);
    const struct ha_joined_place *places = join->places.items;
    for (size_t first = 0, end = 0; first < join->places.count; first = end) {
        while (end < join->places.count && places[end].symbol == places[first].symbol)
            end++;
        TRY(give_to_function(join, places + first, end - first));
    }
    uint64_t all = 0, lost = 0, most = 0;
    ha_vec_each (function, &join->subject->functions) {
        uint64_t stray = 0, samples = samples_of(join, *function, &stray);
        all += samples;
        if ((*function)->image->kind != HA_IMAGE_ELF || stray * STRAY_ONE_IN <= samples)
            continue;
        ha_vec_free(&(*function)->counts);
        lost += samples;
        *hottest_uncovered = samples > most ? *function : *hottest_uncovered;
        most = HA_MAX(most, samples);
    }
    *uncovered = all ? (double)lost / (double)all : 0;
    return NULL;
}
