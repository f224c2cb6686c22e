#include "model/call_tree.h"

struct arc_state {
    struct ha_cost *cost;
    uint32_t open; /* frames on the current path that use it */
};

struct node {
    uint32_t first_child, next_sibling, arc;
};

struct walk {
    ha_subject *subject;
    struct node *nodes;
    uint32_t *open; /* per function: its frames on the current path */
    HA_VEC(struct arc_state) arcs;
    struct ha_cost *below; /* per frame, for the event being added up */
};

static void walk_deinit(struct walk *walk)
{
    free(walk->nodes);
    free(walk->open);
    free(walk->below);
    ha_vec_free(&walk->arcs);
}

static ha_error *find_arc(struct walk *walk, struct ha_map *known, const struct ha_frame *frame,
                          uint32_t *arc)
{
    ha_subject *subject = walk->subject;
    const struct ha_frame *caller = &subject->frames.items[frame->parent];
    uint32_t *at =
        ha_map_place(known, (uint64_t)caller->function << 32 | caller->offset, frame->function);
    NEED(at);
    if (*at == HA_NONE) {
        struct ha_arc made = {caller->offset, 1, subject->functions.items[frame->function], 0,
                              NULL};
        NEED(made.cost = ha_arena_new(&subject->arena, struct ha_cost, subject->events.count));
        NEED(ha_vec_push(&subject->functions.items[caller->function]->arcs, made));
        *at = (uint32_t)walk->arcs.count;
        NEED(ha_vec_push(&walk->arcs, (struct arc_state){made.cost, 0}));
    }
    *arc = *at;
    return NULL;
}

static ha_error *link_frames(struct walk *walk)
{
    HA_AUTO_FREE struct ha_map known = {0};
    for (uint32_t i = 0; i < walk->subject->frames.count; i++) {
        const struct ha_frame *frame = &walk->subject->frames.items[i];
        walk->nodes[i] = (struct node){HA_NONE, HA_NONE, HA_NONE};
        if (frame->parent == HA_NONE)
            continue;
        walk->nodes[i].next_sibling = walk->nodes[frame->parent].first_child;
        walk->nodes[frame->parent].first_child = i;
        TRY(find_arc(walk, &known, frame, &walk->nodes[i].arc));
    }
    return NULL;
}

static void add_up_subtrees(struct walk *walk, uint16_t event)
{
    const ha_subject *subject = walk->subject;
    memset(walk->below, 0, subject->frames.count * sizeof *walk->below);
    ha_vec_each (stack, &subject->stacks) {
        if (stack->event == event)
            ha_cost_add(&walk->below[stack->frame], stack->cost);
    }
    for (size_t i = subject->frames.count; i-- > 0;) {
        if (subject->frames.items[i].parent != HA_NONE)
            ha_cost_add(&walk->below[subject->frames.items[i].parent], walk->below[i]);
    }
}

static void enter(struct walk *walk, uint32_t frame, uint16_t event)
{
    uint32_t function = walk->subject->frames.items[frame].function, arc = walk->nodes[frame].arc;
    if (walk->open[function]++ == 0)
        ha_cost_add(&walk->subject->functions.items[function]->total[event], walk->below[frame]);
    if (arc < walk->arcs.count && walk->arcs.items[arc].open++ == 0)
        ha_cost_add(&walk->arcs.items[arc].cost[event], walk->below[frame]);
}

/* Leaves `frame` and each ancestor that it completes; returns the next frame, or HA_NONE. */
static uint32_t leave(struct walk *walk, uint32_t frame)
{
    const struct ha_frame *frames = walk->subject->frames.items;
    for (; frame != HA_NONE; frame = frames[frame].parent) {
        walk->open[frames[frame].function]--;
        if (walk->nodes[frame].arc < walk->arcs.count)
            walk->arcs.items[walk->nodes[frame].arc].open--;
        if (walk->nodes[frame].next_sibling != HA_NONE)
            return walk->nodes[frame].next_sibling;
    }
    return HA_NONE;
}

static void add_up_event(struct walk *walk, uint16_t event)
{
    add_up_subtrees(walk, event);
    for (uint32_t root = 0; root < walk->subject->frames.count; root++) {
        if (walk->subject->frames.items[root].parent != HA_NONE)
            continue;
        for (uint32_t frame = root; frame != HA_NONE;) {
            enter(walk, frame, event);
            uint32_t child = walk->nodes[frame].first_child;
            frame = child != HA_NONE ? child : leave(walk, frame);
        }
    }
}

/* Totals start from the samples that have no stack, as those of a run without -g. */
static ha_error *start_totals(ha_subject *subject)
{
    ha_vec_each (function, &subject->functions)
        NEED((*function)->total = ha_arena_copy(&subject->arena, (*function)->self,
                                                subject->events.count, sizeof(struct ha_cost)));
    ha_vec_each (stack, &subject->stacks) {
        uint32_t function = subject->frames.items[stack->frame].function;
        struct ha_cost *total = &subject->functions.items[function]->total[stack->event];
        total->samples -= stack->cost.samples;
        total->period -= stack->cost.period;
    }
    return NULL;
}

ha_error *ha_call_tree_add_up(ha_subject *subject)
{
    HA_SCOPED(walk_deinit) struct walk walk = {.subject = subject};
    NEED(walk.nodes = calloc(subject->frames.count, sizeof *walk.nodes));
    NEED(walk.below = calloc(subject->frames.count, sizeof *walk.below));
    NEED(walk.open = calloc(subject->functions.count, sizeof *walk.open));
    TRY(start_totals(subject));
    TRY(link_frames(&walk));
    for (size_t event = 0; event < subject->events.count; event++)
        add_up_event(&walk, (uint16_t)event);
    return NULL;
}
