/* Stacks merged by the names of their functions: the tree that a flame graph draws. */
#pragma once

#include "model/diff.h"

struct ha_flame_node {
    uint32_t parent; /* HA_NONE for node 0, the root; a parent comes before its children */
    uint32_t name;
    struct ha_cost self[HA_SIDES];
};

struct ha_flame_name {
    const char *title;
    const char *object; /* NULL if the frames of this title are merged, whichever it is */
};

/* Zero is empty. The names are borrowed. */
struct ha_flame {
    HA_VEC(struct ha_flame_node) nodes;
    HA_VEC(struct ha_flame_name) names;
    struct ha_map name_numbers, children;
    bool by_object; /* set it to keep functions of one title apart */
};

#define HA_AUTO_FLAME HA_SCOPED(ha_flame_deinit)

void ha_flame_deinit(struct ha_flame *flame);
/* Fills side 0. `patterns` may be NULL; see ha_list_sampled(). */
HA_CHECKED ha_error *ha_flame_of_subject(struct ha_flame *flame, const ha_subject *subject,
                                         uint32_t event, const ha_text_list *patterns);
/* Fills both sides, which must have costs. The functions of a pair go by the pair's name. */
HA_CHECKED ha_error *ha_flame_of_diff(struct ha_flame *flame, const struct ha_diff *diff,
                                      const ha_text_list *patterns);
