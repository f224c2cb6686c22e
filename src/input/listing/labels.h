/* What the labels outside a function stand for: data, or code of another function. */
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/vec.h"

struct ha_datum {
    ha_str label;
    ha_str function; /* if it labels code; then `row` is its place there, from 1 */
    uint32_t row;
    uint64_t size;
    size_t first_byte; /* in the labels' `bytes`, unless it has none */
    uint32_t first_link, link_count;
    uint32_t member_count; /* of an anchor: the data that follow it, and that it reaches */
    uint32_t address;      /* in the image's data, once a row refers to it */
    bool is_private;       /* the assembler keeps its label to itself */
    bool is_variable, is_text, is_table, is_anchor;
    bool has_no_bytes; /* it is too large, or has something that could not be read */
};

/* A label among data, and a number that is added to it. */
struct ha_label_link {
    uint64_t offset;
    unsigned size;
    ha_str label;
    int64_t addend;
};

/* Zero is empty. Running out of memory is remembered in `bytes`. */
struct ha_labels {
    HA_VEC(struct ha_datum) data;
    HA_VEC(struct ha_label_link) links;
    struct ha_buffer bytes;
    struct ha_text_map index;
};

void ha_labels_deinit(struct ha_labels *labels);

/* A new, empty meaning for the label, valid until the next call. NULL without memory. */
struct ha_datum *ha_define_datum(struct ha_labels *labels, ha_str label);
/* NULL if the label has no meaning. */
struct ha_datum *ha_find_datum(const struct ha_labels *labels, ha_str label);

/* These add to the last datum, of which there must be one. */
void ha_datum_add_number(struct ha_labels *labels, uint64_t value, unsigned size);
void ha_datum_add_text(struct ha_labels *labels, ha_str text);
void ha_datum_add_zeros(struct ha_labels *labels, uint64_t count);
/* `is_case` if the label is within a function, which makes the datum a jump table. */
void ha_datum_add_link(struct ha_labels *labels, struct ha_label_link link, bool is_case);

/* For bytes that are there already. A link outside them, or before an earlier one, is left out. */
void ha_datum_put_link(struct ha_labels *labels, struct ha_label_link link);
