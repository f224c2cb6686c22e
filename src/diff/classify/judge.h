/* How partners differ. Each step fills in what comparing finds, on both sides' items. */
#pragma once

#include "diff/align/form.h"
#include "diff/referents/inquiry.h"

/*
 * The sides come in an order that their code decides, not the user. Swapping base and new then
 * gives the same findings, mirrored.
 */
struct ha_judgement {
    struct ha_form *a, *b;
    bool swapped; /* `a` is the new side */
    const struct ha_links *links;
    const struct ha_view *views;      /* of base and new, or NULL */
    const struct ha_data_user *users; /* of base and new */
    const struct ha_inquiry *inquiry; /* or NULL */
    ha_question_list *questions;      /* gets the open ones, until the inquiry is closed; or NULL */
    bool is_cursory;                  /* only the status is wanted */
    bool is_guessed_pair;             /* see struct ha_unit */
    struct ha_arena *arena;

    bool reordered;     /* a block moved or a branch was inverted */
    bool flow_differs;  /* control falls from a pair of partners into different places */
    bool values_differ; /* rows of equal text read different values */
    HA_VEC(struct ha_renaming) renamings;
    uint32_t renamed_registers;
    bool has_unread_data; /* see struct ha_row_counts */
};

/*
 * Finds inverted branches, the jumps that the order of blocks explains, and which labels are one.
 */
void ha_judge_flow(struct ha_judgement *judgement);
/* Whether the item and its partner branch to the same places. Needs ha_judge_flow(). */
bool ha_same_targets(const struct ha_judgement *judgement, const struct ha_item *item);

/* Sets each pair of partners' change and marks. */
HA_CHECKED ha_error *ha_judge_rows(struct ha_judgement *judgement);

/* The row of an item of `a`, or of its partner: whichever is on this side. */
static inline const struct ha_instruction *ha_row_on_side(const struct ha_judgement *judgement,
                                                          const struct ha_item *item, int side)
{
    return side == judgement->swapped ? ha_item_row(judgement->a, item)
                                      : ha_item_row(judgement->b, item->partner);
}

/* Sets the same change on both partners. */
static inline void ha_set_change(struct ha_item *item, enum ha_change change, unsigned marks)
{
    item->change = item->partner->change = (uint8_t)change;
    item->marks = item->partner->marks = (uint16_t)marks;
}
