#include "input/perf/unwinder.h"

#include "input/perf/targets.h"

void ha_known_rules_deinit(struct ha_known_rules *known)
{
    ha_map_deinit(&known->index);
    ha_vec_free(&known->rules);
}

static ha_error *open_table(struct ha_copy_unwinder *unwinder, uint32_t object)
{
    struct ha_target *target = &unwinder->targets[object];
    if (target->was_sought)
        return NULL;
    target->was_sought = true;
    TRY(ha_find_binary(unwinder->search,
                       ha_wanted_of(&unwinder->profile->processes.objects.items[object]),
                       &target->found));
    const struct ha_image *image = target->found.image;
    const struct ha_frame_layout *layout = image ? ha_frame_layout_of(image->arch) : NULL;
    NEED(!layout || (target->frames = ha_frame_table_create(image, layout)));
    return NULL;
}

static ha_error *read_rule(struct ha_copy_unwinder *unwinder, uint32_t object, uint64_t offset,
                           const struct ha_unwind_rule **rule)
{
    const struct ha_target *target = &unwinder->targets[object];
    uint64_t address;
    pthread_mutex_lock(&unwinder->lock);
    ha_error *error = open_table(unwinder, object);
    pthread_mutex_unlock(&unwinder->lock);
    if (error || !target->frames || !ha_image_address_of(target->found.image, offset, &address))
        return error;
    return ha_find_frame_rule(target->frames, address, rule);
}

ha_error *ha_rule_at(struct ha_copy_unwinder *unwinder, struct ha_known_rules *known,
                     uint32_t object, uint64_t offset, const struct ha_unwind_rule **rule)
{
    enum ha_object_kind kind = unwinder->profile->processes.objects.items[object].kind;
    *rule = NULL;
    if (kind != HA_OBJECT_FILE && kind != HA_OBJECT_VDSO)
        return NULL;
    uint32_t *index = ha_map_place(&known->index, offset, object);
    NEED(index);
    if (*index == HA_NONE) {
        TRY(read_rule(unwinder, object, offset, rule));
        NEED(ha_vec_push(&known->rules, *rule));
        *index = (uint32_t)known->rules.count - 1;
    }
    *rule = known->rules.items[*index];
    return NULL;
}
