/* Dialects that are data: a pattern for each kind of line. */
#pragma once

#include "input/listing/builder.h"

enum ha_rule_kind {
    HA_RULE_SKIP,
    HA_RULE_HEADER, /* starts a function; takes `name`, `tier`, `object` and `size` */
    HA_RULE_FACTS,  /* takes the same for the open function */
    HA_RULE_END,
    HA_RULE_TOTAL, /* of all `cost`s */
    HA_RULE_DATUM, /* defines `name` as `text`, or adds to the last one */
    HA_RULE_ITEM,
};

/*
 * The first rule that matches a line reads it, and a list ends with a rule without a pattern. An
 * item's text is the groups `text` and `rest`. It may have the groups `address`, `offset` and
 * `bytes` in hex; `size`; `label`; `file` and `line`; `comment`; `symbol`; `class`, for an
 * immediate that is an address; and `cost` with its `unit`.
 */
struct ha_rule {
    const char *pattern;
    enum ha_rule_kind kind;
    enum ha_item_kind item;
};

void ha_read_form(struct ha_builder *builder, const struct ha_rule *rules);
