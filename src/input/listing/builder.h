/*
 * What a dialect's reader works with. It takes lines, and tells what each one is. When a function
 * ends, those items become rows, since only then are the instruction set and all labels known.
 * Failures are remembered and end the lines, so readers do not check for them.
 */
#pragma once

#include "input/listing/draft.h"

void ha_builder_deinit(struct ha_builder *builder);

/* Takes the next line that says something, without its indentation. */
bool ha_next_line(struct ha_builder *builder, ha_str *line);

/* Ends the function before, if there is one. */
void ha_begin_function(struct ha_builder *builder, ha_str name);
/* Adds it to the image if it has rows, a size or a problem; gives that symbol, or NULL. */
struct ha_symbol *ha_end_function(struct ha_builder *builder);

void ha_add_item(struct ha_builder *builder, const struct ha_draft_item *item);
void ha_add_text(struct ha_builder *builder, enum ha_item_kind kind, ha_str text);
void ha_add_label(struct ha_builder *builder, ha_str name);
/*
 * A line with nothing to tell it from prose. Nameless code ends where the instruction set changes.
 */
void ha_add_loose_line(struct ha_builder *builder, ha_str line);

/* The index of the event of this name, which is added with `precision` if it is new. */
uint16_t ha_event_index(struct ha_builder *builder, ha_str name, enum ha_precision precision);
void ha_add_cost(struct ha_builder *builder, uint16_t event, struct ha_cost cost);
