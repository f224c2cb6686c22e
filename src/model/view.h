/*
 * What analysis may ask about the world around one function. An ELF file, a live process, a
 * capture and a test's fake each answer in their own way.
 */
#pragma once

#include "base/arena.h"
#include "base/warnings.h"
#include "model/reference.h"

struct ha_symbol;
struct ha_view;

/* The nearest symbol on one side of an address, or else the edge of its section. */
struct ha_bound {
    const char *name;
    uint64_t distance;
};

struct ha_place {
    struct ha_bound before, after;
    const char *start_of, *end_of; /* tables that code knows by their edge there, or NULL */
};

/*
 * Any of these may be NULL. Answers live in `arena` or as long as the view. An answer that is not
 * known is left as it was found: zero. Views of images are called from several threads at once.
 */
struct ha_view_ops {
    /* Copies constants: code and read-only data, never variables. All `size` bytes or false. */
    bool (*read)(const struct ha_view *view, uint64_t address, void *bytes, size_t size);
    /* What is at `address`; for HA_USE_CELL, what the pointer there leads to. */
    ha_error *(*name)(const struct ha_view *view, uint64_t address, enum ha_use use,
                      struct ha_arena *arena, struct ha_referent *referent);
    /*
     * What the instruction or table entry at `address` refers to, where its bytes do not tell: a
     * relocation is still to be applied, or a runtime's own listing names it. The reference has an
     * address only if that is in the same section, so that a branch can find its row.
     */
    ha_error *(*site)(const struct ha_view *view, uint64_t address, size_t size,
                      struct ha_arena *arena, struct ha_reference *reference);
    /* The source of the instruction at `address`. */
    ha_error *(*source)(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                        struct ha_warnings *warnings, struct ha_source *source);
    /* Where `address` lies in a linked file. False if it is in no section. */
    bool (*place)(const struct ha_view *view, uint64_t address, struct ha_place *place);
};

struct ha_view {
    const struct ha_view_ops *ops; /* NULL for a view that knows nothing */
    void *self;
    const struct ha_symbol *symbol; /* the function that asks, or NULL */
    const struct ha_view *next;     /* asked when this one does not know, or NULL */
};

/* Whether ha_view_site() can ever have an answer. */
bool ha_view_has_sites(const struct ha_view *view);

/* Asks the first view alone. */
static inline bool ha_view_place(const struct ha_view *view, uint64_t address,
                                 struct ha_place *place)
{
    return view->ops && view->ops->place && view->ops->place(view, address, place);
}

/* These ask each view of the chain in turn, on behalf of the first one's symbol. */
bool ha_view_read(const struct ha_view *view, uint64_t address, void *bytes, size_t size);
HA_CHECKED ha_error *ha_view_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                                  struct ha_arena *arena, struct ha_referent *referent);
HA_CHECKED ha_error *ha_view_site(const struct ha_view *view, uint64_t address, size_t size,
                                  struct ha_arena *arena, struct ha_reference *reference);
HA_CHECKED ha_error *ha_view_source(const struct ha_view *view, uint64_t address,
                                    struct ha_arena *arena, struct ha_warnings *warnings,
                                    struct ha_source *source);
