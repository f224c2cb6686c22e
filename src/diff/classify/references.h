/* Whether two instructions refer to the same thing. */
#pragma once

#include "diff/classify/judge.h"

/* What earlier rows have shown. Zero is nothing. Arrays are in the judgement's order of sides. */
struct ha_references {
    struct ha_map addresses[2];   /* those without a name, numbered as they pair up */
    struct ha_text_map variables; /* that the first side names; filled on first need */
    bool has_variables;
};

void ha_references_deinit(struct ha_references *references);
HA_CHECKED ha_error *ha_compare_references(struct ha_references *references,
                                           const struct ha_judgement *judgement,
                                           const struct ha_item *item, enum ha_sameness *sameness);
