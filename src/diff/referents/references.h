/* Whether two instructions refer to the same thing. */
#pragma once

#include "diff/classify/judge.h"

/* What earlier rows have shown. Zero is nothing. Arrays are in the judgement's order of sides. */
struct ha_references {
    struct ha_map addresses[2];   /* those without a name, numbered as they pair up */
    struct ha_text_map variables; /* that the first side names; filled on first need */
    struct ha_map shifts;         /* by which the addresses that it takes moved; likewise */
    bool has_variables;
    bool is_same_data, knows_same_data; /* both "functions" are data, with the same bytes */
};

struct ha_reference_verdict {
    enum ha_answer answer;
    bool is_by_name;    /* the same name, and nothing else was needed to tell */
    bool is_uncompared; /* it is an address, and the inputs do not hold what is there */
    bool is_unread;     /* it is data that has a name, and the inputs do not hold it */
    const struct ha_data_changes *changes; /* or NULL */
};

void ha_references_deinit(struct ha_references *references);
HA_CHECKED ha_error *ha_compare_references(struct ha_references *references,
                                           struct ha_judgement *judgement,
                                           const struct ha_item *item,
                                           struct ha_reference_verdict *verdict);
