/*
 * Whether two references lead to the same thing, where one pair's code cannot tell: that may take
 * the data there, or all other uses of those addresses.
 */
#pragma once

#include "analysis/constants/finder.h"
#include "diff/names.h"

/* What speaks for the two being one thing. */
enum ha_question_kind {
    HA_BY_NAME,     /* their names or values agree; only their contents may still differ */
    HA_BY_NUMBER,   /* their names differ in a compiler's number */
    HA_BY_PLACE,    /* nothing */
    HA_BY_CONTENTS, /* nothing, and they differ unless their contents say otherwise */
    HA_IN_CODE,     /* they are in one function; the uses' addresses are their offsets there */
    HA_IN_ROWS,     /* the same, with rows from 1 for offsets */
};

/* Arrays are by side. */
struct ha_question {
    enum ha_question_kind kind;
    struct ha_data_user users[HA_SIDES];
    struct ha_data_use uses[HA_SIDES];
    const struct ha_function *function; /* the base's, for a place in code */
    bool is_doubtful; /* the addresses may stand for something else than what lies there */
    bool is_witness;  /* all else about the code that asks is the same */
};

typedef HA_VEC(struct ha_question) ha_question_list;

/* Two strings that have this much in common may be one table without a NUL, and its neighbours. */
enum { HA_FEWEST_TABLE_LETTERS = 16 };

/* From the best to the worst. */
enum ha_answer { HA_ANSWER_SAME, HA_ANSWER_UNVERIFIED, HA_ANSWER_DIFFERS };

/*
 * Gives the answer if the references alone tell it. Otherwise it sets the question's kind and
 * `is_open`. The question's users must be set, and with `has_uses` its uses. No answer to a
 * doubtful question is worse than "unverified".
 */
enum ha_answer ha_weigh_references(const struct ha_links *links,
                                   const struct ha_reference *const references[HA_SIDES],
                                   bool has_uses, struct ha_question *question, bool *is_open);
