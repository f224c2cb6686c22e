/* Tells the lines that were not understood inside a function from the prose around it. */
#pragma once

#include "input/listing/draft.h"

/* Zero is before a function's first item. */
struct ha_strays {
    const struct ha_draft_item *last_row;
    const struct ha_draft_item *first, *last; /* of those since that row */
    /* Lines that may be source text. */
    const struct ha_draft_item *first_source;
    struct ha_instruction *after_source;
    unsigned source_count;
    bool starts_with_source, has_code_marks;
};

void ha_strays_add(struct ha_strays *strays, const struct ha_draft_item *item);
void ha_strays_add_source(struct ha_strays *strays, const struct ha_draft_item *item);
/* These two warn of the lines that turn out to be inside, and mark the rows beside them. */
void ha_strays_meet_row(struct ha_strays *strays, struct ha_builder *builder,
                        const struct ha_draft_item *item, struct ha_instruction *row);
void ha_strays_end(struct ha_strays *strays, struct ha_builder *builder,
                   struct ha_instruction *last_row);
