/* How values travel through one side's registers and stack slots. */
#pragma once

#include "diff/align/form.h"

/* What is known about one item. */
struct ha_item_use {
    ha_register_set reads, writes;
    ha_register_set hidden;   /* read without being named, or without a choice */
    ha_register_set written;  /* may have been written on the way here; scratch ones since a call */
    ha_register_set unread;   /* and not read since */
    ha_register_set live;     /* may be read from here on, before it is written */
    ha_register_set observed; /* those whose values are kept; see ha_register_value() */
    ha_register_set
        disputed;          /* what they hold before it is read later, and the sides differ there */
    uint32_t first_source; /* its place among `sources` */
    uint32_t first_value;  /* its place among `values` */

    int64_t depth;      /* of the stack pointer, from where it was on entry */
    int64_t stack_move; /* what the row adds to that; HA_UNKNOWN_MOVE if it cannot be told */
    int64_t place;      /* of its slot, counted likewise */
    uint32_t first_slot, slot_count;               /* those that it overlaps */
    uint8_t size;                                  /* of its access */
    bool loads : 1, stores : 1, takes_address : 1; /* of a slot */
    bool reads_memory : 1;
    bool is_copy : 1;  /* from one register or slot to another */
    bool is_save : 1;  /* it puts the caller's registers on the stack */
    bool sums_two : 1; /* its address is the plain sum of two registers */
    bool reached : 1, queued : 1, has_depth : 1;
};

#define HA_UNKNOWN_MOVE INT64_MIN

struct ha_stack_slot {
    int64_t place;
    uint32_t object; /* the nearest one at or below it whose address is taken, or HA_NONE */
    bool is_loaded;
};

/* A place on the stack whose address is taken. */
struct ha_stack_object {
    int64_t place;
    uint64_t identity; /* equal for the two sides' objects that are one */
};

/* Where a value comes from. Zero is nowhere that is known. */
struct ha_provenance {
    uint32_t rows; /* a hash of those that may have made it, of the rows that both sides have */
    /* If a row that only one side has may have made it: a Bloom filter of that row's inputs. */
    uint32_t altered;
};

struct ha_paths {
    const struct ha_form *form;
    const struct ha_convention *convention;
    struct ha_item_use *items; /* followed by two for the end */
    uint32_t *sources;         /* of each item, the items that lead to it */
    uint32_t *queue, queued;
    ha_register_set used, saved;
    HA_VEC(struct ha_stack_slot) slots;     /* by place */
    HA_VEC(struct ha_stack_object) objects; /* by place */
    struct ha_provenance *values;
};

/* paths.c */

/* Needs a deinit even if it fails. */
HA_CHECKED ha_error *ha_paths_init(struct ha_paths *paths, const struct ha_form *form);
void ha_paths_deinit(struct ha_paths *paths);
/* The `index`th item that control can go to from `from`, or HA_NONE past the last. */
uint32_t ha_item_successor(const struct ha_form *form, uint32_t from, uint32_t index);
/*
 * The registers that a callee or the caller reads at this item: those that were set and not used
 * since, and with `in_doubt` all that the convention allows.
 */
ha_register_set ha_registers_passed(const struct ha_paths *paths, uint32_t index, bool in_doubt);
/* Carries `disputed` back to the items that write those registers. */
void ha_spread_disputes(struct ha_paths *paths);
/* Those that the item writes and that are disputed afterwards. */
ha_register_set ha_disputed_writes(const struct ha_paths *paths, uint32_t index);

#define ha_each_successor(to, form, from) \
    for (uint32_t way_ = 0, to; ((to) = ha_item_successor(form, from, way_)) != HA_NONE; way_++)

/* frame.c */

/* Notes what one row does with the stack. */
void ha_read_stack_use(struct ha_paths *paths, uint32_t index);
/* Finds the places of slots and of objects. Needs `ha_read_stack_use()` of all rows. */
HA_CHECKED ha_error *ha_lay_out_frame(struct ha_paths *paths);
/* Which object the slot is in, and where in it; 0 for one that no pointer can reach. */
uint64_t ha_slot_home(const struct ha_paths *paths, const struct ha_stack_slot *slot);

/* origins.c */

/* How the rows of both sides are told apart as the origins of values. */
struct ha_origin_rules {
    const struct ha_form *first; /* partners are known by their place on this side */
    /* All rows have partners of the same shape, so each is an origin and nothing is let pass. */
    bool is_exact;
    struct ha_map lone_shapes[2]; /* of the rows without a counterpart, the first side's first */
};

/* Partners that only have their mnemonic in common make different values. */
static inline bool ha_has_counterpart(const struct ha_item *item)
{
    return item->partner &&
           (item->outline == item->partner->outline || item->operands == item->partner->operands ||
            item->flow != HA_FLOW_NEXT);
}

/* Fills in `values`, unless the function is too large for that. */
HA_CHECKED ha_error *ha_find_origins(struct ha_paths *paths, const struct ha_origin_rules *rules);
/* What the item finds there. */
struct ha_provenance ha_register_value(const struct ha_paths *paths, uint32_t index,
                                       unsigned family);
struct ha_provenance ha_slot_value(const struct ha_paths *paths, uint32_t index);

/* Registers whose values are followed. The others always go by their names. */
#define HA_FOLLOWED_REGISTERS (ha_register_bit(HA_FIRST_SPECIAL_REGISTER) - 1)

static inline unsigned ha_count_registers(ha_register_set set)
{
    return (unsigned)(__builtin_popcountll((uint64_t)set) +
                      __builtin_popcountll((uint64_t)(set >> 64)));
}
