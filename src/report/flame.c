#include "report/flame.h"

#include "report/samples.h"

void ha_flame_deinit(struct ha_flame *flame)
{
    ha_vec_free(&flame->nodes);
    ha_vec_free(&flame->names);
    ha_map_deinit(&flame->name_numbers);
    ha_map_deinit(&flame->children);
}

static ha_error *find_child(struct ha_flame *flame, uint32_t parent, struct ha_flame_name name,
                            uint32_t *child)
{
    uint32_t *number, *node;
    NEED(number = ha_map_place(&flame->name_numbers, ha_mix_text(0, name.title),
                               name.object ? ha_mix_text(0, name.object) : 0));
    if (*number == HA_NONE) {
        *number = (uint32_t)flame->names.count;
        NEED(ha_vec_push(&flame->names, name));
    }
    NEED(node = ha_map_place(&flame->children, parent, *number));
    if (*node == HA_NONE) {
        *node = (uint32_t)flame->nodes.count;
        NEED(ha_vec_push(&flame->nodes, (struct ha_flame_node){parent, *number}));
    }
    *child = *node;
    return NULL;
}

struct merge {
    const ha_subject *subject;
    uint32_t event;
    const ha_text_list *patterns;
    const struct ha_function **namesakes; /* of a diff: by function, its pair's or NULL */
    uint32_t *node_of_frame;
};

static ha_error *find_frame(struct ha_flame *flame, const struct merge *merge,
                            const struct ha_frame *frame, uint32_t *node)
{
    struct ha_flame_name name = {HA_UNKNOWN_FUNCTION};
    if (frame->function != HA_NONE) {
        const struct ha_function *own = merge->subject->functions.items[frame->function];
        /* The sides' objects have different names, so only a pair tells which frames are one. */
        const struct ha_function *paired =
            merge->namesakes ? merge->namesakes[frame->function] : NULL;
        const struct ha_function *shown = paired ? paired : own;
        name.title = shown->title;
        name.object =
            flame->by_object && (paired || !merge->namesakes) ? ha_function_object(shown) : NULL;
    }
    return find_child(flame, frame->parent == HA_NONE ? 0 : merge->node_of_frame[frame->parent],
                      name, node);
}

static ha_error *add_side(struct ha_flame *flame, int side, struct merge merge)
{
    const ha_subject *subject = merge.subject;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_FREE ha_sampled_list list = {0};
    uint32_t node;
    TRY(find_child(flame, HA_NONE, (struct ha_flame_name){"all"}, &node));
    NEED(merge.node_of_frame = ha_arena_new(&arena, uint32_t, subject->frames.count));
    for (size_t i = 0; i < subject->frames.count; i++)
        TRY(find_frame(flame, &merge, &subject->frames.items[i], &merge.node_of_frame[i]));
    TRY(ha_list_sampled(subject, merge.patterns, &list));
    ha_vec_each (sampled, &list) {
        if (sampled->event != merge.event)
            continue;
        TRY(find_frame(flame, &merge, &sampled->frame, &node));
        ha_cost_add(&flame->nodes.items[node].self[side], sampled->cost);
    }
    return NULL;
}

ha_error *ha_flame_of_subject(struct ha_flame *flame, const ha_subject *subject, uint32_t event,
                              const ha_text_list *patterns)
{
    return add_side(flame, 0, (struct merge){subject, event, patterns});
}

ha_error *ha_flame_of_diff(struct ha_flame *flame, const struct ha_diff *diff,
                           const ha_text_list *patterns)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        struct merge merge = {diff->sides[side].subject, diff->sides[side].event, patterns};
        size_t count = merge.subject->functions.count;
        NEED(merge.namesakes = ha_arena_new(&arena, const struct ha_function *, count));
        ha_vec_each (pair, &diff->pairs) {
            const struct ha_function *function = pair->function[side];
            /* A function that never ran may have been made for the diff alone. */
            if (function && function->index < count &&
                merge.subject->functions.items[function->index] == function)
                merge.namesakes[function->index] = pair->namesake;
        }
        TRY(add_side(flame, side, merge));
    }
    return NULL;
}
