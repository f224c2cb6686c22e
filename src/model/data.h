/* The data that code refers to: tables, strings and variables, as they are before it runs. */
#pragma once

#include "model/view.h"

/* How an instruction, or a pointer in other data, uses an address. */
struct ha_data_use {
    uint64_t address;
    uint32_t size;      /* of a read of just that place; 0 if it may read any part of the object */
    uint8_t entry_size; /* of what it reads there; 0 if unknown */
    bool is_real;       /* those are floating-point numbers */
    bool is_offsets;    /* they are 32-bit distances from the address */
    uint32_t text_size; /* of the string that the reference names, or 0 */
};

/* A pointer among data, or a distance to something. */
struct ha_data_link {
    uint64_t offset;
    uint32_t size; /* 0 for a member of an anchor's block */
    struct ha_reference to;
    /*
     * For a number that only looks like a pointer, and leads to the start of no symbol or string:
     * how far that is after the last symbol, plus 1. Otherwise 0.
     */
    uint64_t depth;
};

/* How far a piece of data reaches. The numbers are stored in captures. */
enum ha_data_bounds {
    HA_DATA_WHOLE = 0,  /* it is one object, of a stated size */
    HA_DATA_OPEN = 1,   /* it goes on to the next thing that is known, and may end earlier */
    HA_DATA_PART = 2,   /* just what one instruction reads */
    HA_DATA_ANCHOR = 3, /* objects that code reaches from one address; it has only links */
};

/* Without a size, nothing is known to be there. */
struct ha_data {
    uint64_t address, size;
    enum ha_data_bounds bounds;
    bool is_constant;
    bool is_plain;        /* it is in a file's ordinary section for constants */
    const uint8_t *bytes; /* NULL for zeros of a variable, and for a constant that was not kept */
    const struct ha_data_link *links; /* by offset */
    uint32_t link_count;
    uint64_t section_start, section_end; /* both 0 if unknown */
};

typedef HA_VEC(struct ha_data) ha_data_list;
typedef HA_VEC(uint64_t) ha_address_list;

/* How a file that holds all its data gives it. These are called from one thread at a time. */
struct ha_data_ops {
    /* Sets all but the links. Nameless data is left open up to the next symbol. */
    void (*find)(const struct ha_view *view, uint64_t address, struct ha_data *data);
    ha_error *(*add_links)(const struct ha_view *view, struct ha_arena *arena,
                           struct ha_data *data);
    /* Appends the addresses that all of its data points to. */
    ha_error *(*list_targets)(const struct ha_view *view, ha_address_list *targets);
};

/* Cuts the data, and its links, down to `size` bytes from `address`, which must lie in it. */
HA_CHECKED ha_error *ha_cut_data(struct ha_data *data, uint64_t address, uint64_t size,
                                 struct ha_arena *arena);
/* What answers this use in a list that is in order of address; NULL if nothing does. */
const struct ha_data *ha_kept_data(const ha_data_list *list, struct ha_data_use use);

/* A use of the whole of what the reference leads to. */
static inline struct ha_data_use ha_use_of_whole(const struct ha_reference *reference)
{
    const struct ha_referent *to = &reference->to;
    return (struct ha_data_use){
        reference->datum ? reference->datum : reference->address,
        .text_size = to->kind == HA_REFERENT_STRING ? (uint32_t)strlen(to->name) : 0};
}

/* Whether the reference has an address, and may be to data. */
static inline bool ha_may_be_to_data(const struct ha_reference *reference)
{
    return (reference->has_address || reference->datum) && reference->use != HA_USE_BRANCH &&
           (reference->to.kind != HA_REFERENT_CODE ||
            (reference->use == HA_USE_MEMORY && reference->has_address)) &&
           reference->to.kind != HA_REFERENT_NONE;
}
