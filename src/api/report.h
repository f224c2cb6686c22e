/* What is behind the public handles of reports and code. */
#pragma once

#include "diff/diff.h"
#include "hotasm.h"
#include "report/show.h"
#include "report/trace.h"

/* It is of one kind, and the other members are zero. */
struct hotasm_report {
    const ha_options *options;
    struct ha_show *show;
    struct ha_diff *diff;
    struct hotasm_report *benchmarks;      /* one for each of the diff's; they own nothing */
    struct ha_selection callees[HA_SIDES]; /* of a diff's sides; set up on first need */
    struct ha_trace trace;
    struct ha_buffer text; /* the last one that was made for the caller */
};

struct hotasm_code {
    struct ha_arena arena;
    const ha_subject *subject;
    const struct ha_function *function;
    struct ha_code code;
    struct ha_selection *selection; /* finds callees */
    struct ha_row_words *words;     /* for each row */
};

/* Makes the texts of the code's rows. */
HA_CHECKED ha_error *ha_spell_code(struct hotasm_code *code);

static inline const struct ha_function *ha_function_in(const hotasm_function *function)
{
    return (const struct ha_function *)function;
}

static inline const hotasm_function *ha_function_out(const struct ha_function *function)
{
    return (const hotasm_function *)function;
}

static inline size_t ha_index_out(uint32_t index)
{
    return index == HA_NONE ? HOTASM_NONE : index;
}

/* Copies as much of `filled` as the caller's structure says that it holds, and gives 1. */
static inline int ha_hand_over(void *caller, const void *filled, size_t size)
{
    size_t room;
    memcpy(&room, caller, sizeof room);
    if (room > sizeof room)
        memcpy((char *)caller + sizeof room, (const char *)filled + sizeof room,
               HA_MIN(room, size) - sizeof room);
    return 1;
}

#define HA_HAND_OVER(caller, ...) \
    ha_hand_over(caller, &(__typeof__(*(caller))){0, __VA_ARGS__}, sizeof *(caller))

/* `costs` has one for each event, or is NULL. `function` is the one that they lie in, or NULL. */
int ha_hand_over_cost(const ha_subject *subject, const struct ha_function *function,
                      const struct ha_cost *costs, size_t event, hotasm_cost *cost);
