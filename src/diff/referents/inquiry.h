/*
 * The open questions of all pairs. They are gathered while the pairs are first compared, answered
 * together, and looked up when a pair is compared again.
 */
#pragma once

#include "diff/referents/question.h"

struct ha_finding {
    struct ha_question question;
    enum ha_answer answer;
    uint32_t witnesses;
    uint32_t entry_size;             /* by which its entries are counted */
    struct ha_data_changes *changes; /* or NULL */
};

/* One finding's answer depends on that of what it points to at `offset`. */
struct ha_dependence {
    uint32_t child, parent;
    uint64_t offset; /* HA_SAME_PLACE if the two are about one object */
    enum ha_answer at_worst;
};

#define HA_SAME_PLACE UINT64_MAX

/* A variable or a function that is known by where it is, and where it went. Arrays are by side. */
struct ha_move {
    uint32_t finding;
    uint64_t address[HA_SIDES];
    uint64_t section_start[HA_SIDES], section_end[HA_SIDES]; /* 0 if unknown */
    bool is_object; /* a whole one, so that it cannot be a field of another */
};

typedef HA_VEC(struct ha_move) ha_move_list;

struct ha_inquiry {
    const struct ha_links *links;
    struct ha_data_finder finder;
    HA_VEC(struct ha_finding) findings;
    struct ha_map index;
    HA_VEC(struct ha_dependence) dependences;
    ha_move_list moves;
    bool is_closed;
    struct ha_arena arena;
};

void ha_inquiry_deinit(struct ha_inquiry *inquiry);
/* Gives the place of its finding. */
HA_CHECKED ha_error *ha_inquiry_add(struct ha_inquiry *inquiry, const struct ha_question *question,
                                    uint32_t *finding);
/* NULL for a question that was never added. Any number of threads may look at once. */
const struct ha_finding *ha_inquiry_find(const struct ha_inquiry *inquiry,
                                         const struct ha_question *question);
/* Answers all but the questions about places in code, of which it may add more. */
HA_CHECKED ha_error *ha_inquire_into_data(struct ha_inquiry *inquiry);
/* Passes bad answers on to the data that points there. */
HA_CHECKED ha_error *ha_inquiry_close(struct ha_inquiry *inquiry);

/* contents.c: compares two constants, or the first values of two variables. */
HA_CHECKED ha_error *ha_compare_contents(struct ha_inquiry *inquiry, uint32_t finding,
                                         struct ha_data data[HA_SIDES], struct ha_arena *scratch);
/* strays.c: for files in which no function moved or differs. It may worsen one finding. */
void ha_look_for_strays(struct ha_inquiry *inquiry);
/* moves.c: answers the findings of `moves`. */
HA_CHECKED ha_error *ha_judge_moves(struct ha_inquiry *inquiry);

static inline void ha_worsen(struct ha_finding *finding, enum ha_answer answer)
{
    finding->answer = HA_MAX(finding->answer, answer);
}
