#include "input/capture/keep_data.h"

#include "base/limits.h"

/* About what a pointer takes in a capture. */
enum { LINK_BYTES = 64 };

struct keeper {
    struct ha_data_finder *finder;
    struct ha_capture_writer *writer;
    ha_wanted_data_list *wanted;
    size_t bytes_left;
    struct ha_map asked, kept;
    struct ha_arena scratch;
};

static void keeper_deinit(struct keeper *keeper)
{
    ha_map_deinit(&keeper->asked);
    ha_map_deinit(&keeper->kept);
    ha_arena_deinit(&keeper->scratch);
}

static bool has_plain_name(const struct ha_referent *to)
{
    return to->name && !to->positional && !strpbrk(to->name, ".$#");
}

ha_error *ha_want_data_of(struct ha_data_user user, const struct ha_code *code, bool is_cheap,
                          ha_wanted_data_list *wanted)
{
    for (uint32_t i = 0; user.image->has_data && i < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        struct ha_wanted_data one = {user, .has_plain_name = has_plain_name(&row->reference.to),
                                     .is_cheap = is_cheap};
        if (ha_data_use_of(code, row, &one.use))
            NEED(ha_vec_push(wanted, one));
        if (row->second && ha_may_be_to_data(row->second))
            NEED(ha_vec_push(wanted,
                             (struct ha_wanted_data){user, ha_use_of_whole(row->second),
                                                     has_plain_name(&row->second->to), is_cheap}));
    }
    return NULL;
}

static ha_error *is_first(struct ha_map *seen, const struct ha_image *image, uint64_t address,
                          uint64_t detail, bool *found)
{
    uint32_t *place = ha_map_place(seen, ha_hash_mix((uintptr_t)image, detail), address);
    NEED(place);
    *found = *place == HA_NONE;
    *place = 0;
    return NULL;
}

static ha_error *keep_one(struct keeper *keeper, struct ha_wanted_data wanted)
{
    struct ha_data data;
    bool is_new;
    const struct ha_image *image = wanted.user.image;
    TRY(is_first(&keeper->asked, image, wanted.use.address,
                 (uint64_t)wanted.use.size << 1 | wanted.has_plain_name, &is_new));
    if (!is_new)
        return NULL;
    TRY(ha_find_data(wanted.is_cheap ? NULL : keeper->finder, wanted.user, wanted.use,
                     &keeper->scratch, &data));
    if (!data.size || (!data.is_constant && data.bounds != HA_DATA_ANCHOR && wanted.has_plain_name))
        return NULL;
    TRY(is_first(&keeper->kept, image, data.address, data.size << 2 | data.bounds, &is_new));
    if (!is_new)
        return NULL;
    uint64_t cost = data.size + (uint64_t)LINK_BYTES * data.link_count;
    if (data.is_constant ? cost > keeper->bytes_left || !data.bytes
                         : data.size > HA_LARGEST_COMPARED_VARIABLE)
        data.bytes = NULL;
    if (!data.bytes && data.bounds != HA_DATA_ANCHOR)
        data.link_count = 0;
    keeper->bytes_left -= data.bytes ? HA_MIN(cost, keeper->bytes_left) : 0;
    ha_each (link, data.links, data.link_count) {
        struct ha_wanted_data more = {wanted.user, ha_use_of_whole(&link->to),
                                      has_plain_name(&link->to.to), wanted.is_cheap};
        NEED(!ha_may_be_to_data(&link->to) || ha_vec_push(keeper->wanted, more));
    }
    return ha_capture_add_data(keeper->writer, image, &data);
}

ha_error *ha_keep_data(struct ha_data_finder *finder, ha_wanted_data_list *wanted,
                       size_t most_bytes, struct ha_capture_writer *writer)
{
    HA_SCOPED(keeper_deinit) struct keeper keeper = {finder, writer, wanted, most_bytes};
    for (size_t i = 0; i < wanted->count; i++) {
        ha_arena_reset(&keeper.scratch);
        TRY(keep_one(&keeper, wanted->items[i]));
    }
    return NULL;
}
