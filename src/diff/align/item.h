/* The rows that count when code is compared, and what comparing finds out about them. */
#pragma once

#include "isa/plain.h"
#include "isa/registers.h"
#include "model/diff.h"

/* A place on the stack. */
struct ha_slot {
    int32_t offset;
    uint8_t base; /* HA_NO_REGISTER if the row uses none */
    uint8_t operand;
};

/* A row that counts: neither padding nor a further step of an address. */
struct ha_item {
    /* Hashes, from the strictest on. None holds an address or a branch's target. */
    uint64_t exact;
    uint64_t shape;    /* without registers, stack slots and the sense of a condition */
    uint32_t outline;  /* also without numbers and names */
    uint32_t opcode;   /* the mnemonic alone */
    uint32_t operands; /* all but the mnemonic */

    uint32_t row;
    struct ha_item *target; /* where it branches to, or NULL */
    struct ha_slot slot;
    uint8_t flow;      /* enum ha_flow; a call that never returns is a stop */
    uint8_t condition; /* see ha_condition_of() */
    bool labelled;
    ha_operand_order order;

    /* What comparing finds. Partners agree in all but `layout`. */
    struct ha_item *partner;
    struct ha_item *lands;                 /* see ha_form_follow() */
    struct ha_item *label_twin;            /* the other side's item with the same label */
    const struct ha_data_changes *changes; /* in the data that it refers to, or NULL */
    uint16_t marks;
    uint16_t same_values; /* of the first side's item: operands, as marks, whose values agree */
    uint8_t change;       /* enum ha_change */
    bool moved : 1;
    bool inverted : 1;
    bool uncompared : 1;
    bool unverified : 1;
    bool reencoded : 1; /* the same text in other bytes */
    bool layout : 1;    /* a jump that the order of blocks explains */
};

struct ha_form {
    const struct ha_code *code; /* with its rows in their plain spelling */
    struct ha_item *items;      /* followed by one that stands for the end */
    uint32_t count;
    uint32_t *item_of_row; /* for a row that does not count, the next item */
    uint8_t stack_pointer;
    uint8_t frame_pointer; /* HA_NO_REGISTER unless the function sets one up */
};

#define ha_each_item(item, form) \
    for (struct ha_item *item = (form)->items; (item) < ha_form_end(form); (item)++)

/* Registers and slots in one space of keys: a register's is its family. */
static inline uint64_t ha_slot_key(struct ha_slot slot)
{
    return (uint64_t)(slot.base + 1) << 32 | (uint32_t)slot.offset;
}

static inline struct ha_item *ha_form_end(const struct ha_form *form)
{
    return form->items + form->count;
}

static inline struct ha_item *ha_item_at(const struct ha_form *form, uint32_t row)
{
    return form->items + form->item_of_row[row];
}

static inline const struct ha_instruction *ha_item_row(const struct ha_form *form,
                                                       const struct ha_item *item)
{
    return &form->code->rows[item->row];
}

/* Always, and to a place in the same function. */
static inline bool ha_item_is_jump(const struct ha_item *item)
{
    return item->flow == HA_FLOW_JUMP && item->target;
}

static inline void ha_match(struct ha_item *a, struct ha_item *b)
{
    a->partner = b;
    b->partner = a;
}

/* Leaves the item, and its partner if it has one, on their own. */
static inline void ha_unmatch(struct ha_item *item)
{
    struct ha_item *both[] = {item, item->partner};
    for (size_t i = 0; i < HA_COUNT(both) && both[i]; i++) {
        both[i]->partner = NULL;
        both[i]->marks = 0;
        both[i]->changes = NULL;
        both[i]->moved = both[i]->inverted = both[i]->reencoded = false;
        both[i]->uncompared = both[i]->unverified = false;
    }
}
