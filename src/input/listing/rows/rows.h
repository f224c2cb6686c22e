/* Turns a draft into rows: first their text, then their places, then what they refer to. */
#pragma once

#include "input/listing/comment.h"
#include "input/listing/draft.h"
#include "isa/descriptor.h"

/* What a row's lines said that is not in the row yet. */
struct ha_row_extra {
    ha_str symbol, comment;
    ha_str table; /* the label of the jump table that follows the row */
    const struct ha_draft_item *relocation;
    bool after_gap;
};

struct ha_label {
    ha_str name;
    uint32_t row; /* may be the row count */
    size_t line;
};

struct ha_rows {
    struct ha_builder *builder;
    const struct ha_parse_style *style;
    struct ha_arena *arena;
    struct ha_code *code;
    struct ha_row_extra *extras; /* one for each row */
    HA_VEC(struct ha_label) labels;
    uint32_t first_of_part; /* the row that starts the cold part; 0 without one */
    bool has_places;        /* some row has an address, an offset or a size */
    bool printed_addresses; /* branches give addresses, and not offsets */
};

/* Gives the draft's symbol its code, unless no item turns out to be a row, and adds its costs. */
HA_CHECKED ha_error *ha_make_rows(struct ha_builder *builder, const struct ha_parse_style *style);
/* Completes addresses, offsets and sizes where they follow, and the symbol's size and bytes. */
HA_CHECKED ha_error *ha_place_rows(struct ha_rows *rows);
/* Sets the targets of rows and the cases of the code. */
HA_CHECKED ha_error *ha_find_targets(struct ha_rows *rows);
/* Sets the references of the other rows, and keeps the comments that say more as notes. */
HA_CHECKED ha_error *ha_name_references(struct ha_rows *rows);

/* Whether operands mean the function itself by this name. */
bool ha_is_own_name(const struct ha_rows *rows, ha_str name);
/* A symbol without what says how it is used. */
ha_str ha_bare_symbol(ha_str text);
/* The symbol or address among the operands, or NULL. */
struct ha_token *ha_naming_token(const struct ha_instruction *row);
/* What the row's symbol was defined as, or NULL; and what the operand adds to it. */
struct ha_datum *ha_datum_of(const struct ha_builder *builder, const struct ha_instruction *row,
                             int64_t *offset);
/* Sets what the row refers to, and keeps that data, and all that it points to, in the image. */
HA_CHECKED ha_error *ha_refer_to_datum(struct ha_rows *rows, struct ha_instruction *row,
                                       struct ha_datum *datum, int64_t offset);

/* Rows of the same text share tokens, but for those with a reference, comment or relocation. */
HA_CHECKED ha_error *ha_unshare_tokens(struct ha_rows *rows, struct ha_instruction *row);
/* Adds to what the row's note says. */
HA_CHECKED ha_error *ha_add_note(struct ha_rows *rows, struct ha_instruction *row, ha_str note);
