/* The listing of one function: rows, their structure, and costs beside them. */
#pragma once

#include "base/arena.h"
#include "model/cost.h"
#include "model/counts.h"
#include "model/instruction.h"

/* A way that an indirect jump can go, as its table tells. */
struct ha_case {
    uint32_t from, to; /* rows */
};

/*
 * LLVM sends the values that cannot occur to the function's end. Such an entry counts as leading
 * where the one before it does, which is the last of `cases`. HA_NONE for a jump's first entry.
 */
static inline uint32_t ha_stand_in_case(const struct ha_case *cases, size_t count, uint32_t jump)
{
    return count && cases[count - 1].from == jump ? cases[count - 1].to : HA_NONE;
}

/* Rows that run one after another. Blocks cover all rows, in order; calls do not end one. */
struct ha_block {
    uint32_t first, count;
    uint32_t loop; /* the innermost loop that holds it, or HA_NONE */
    uint32_t successor_count;
    const uint32_t *successors; /* blocks; the one that it falls into comes first */
    struct ha_cost *cost;       /* per event */
};

/* Blocks on a cycle. They need not be adjacent. A loop comes before those that it holds. */
struct ha_loop {
    uint32_t head;        /* the row where it is marked: the first of its topmost block */
    uint32_t last;        /* its lowest row */
    uint32_t parent;      /* or HA_NONE */
    uint32_t depth;       /* 1 for an outermost loop */
    uint32_t row_count;   /* inner loops included */
    struct ha_cost *cost; /* per event, inner loops included */
    uint64_t iterations;  /* in one run; 0 if unknown */
    double seconds_each;  /* 0 if unknown */
    const struct ha_estimate *estimate; /* or NULL */
};

/* What a call was seen to reach, from stacks or from gmon.out's arcs. */
struct ha_callee {
    uint32_t row;
    const struct ha_function *function;
    uint64_t count;       /* of calls; 0 if unknown */
    struct ha_cost *cost; /* per event: spent in the callee and below; NULL without stacks */
};

/* Everything lives in the arena that the code was loaded into, or in its image. */
struct ha_code {
    enum ha_arch arch;
    enum ha_syntax syntax;
    struct ha_instruction *rows;
    uint32_t row_count;
    struct ha_case *cases; /* in order of `from` */
    uint32_t case_count;

    /* The rest is filled in by analysis. */
    uint32_t label_count;
    struct ha_block *blocks;
    uint32_t block_count;
    struct ha_loop *loops;
    uint32_t loop_count;
    uint32_t event_count;
    struct ha_cost *costs; /* see ha_row_cost() */
    /* For each row that has a source, per event: the cost of its line, and of the function's own.
     */
    struct ha_cost **line_costs, **own_line_costs;
    struct ha_counts *counts;  /* for each row, in one run; NULL without any */
    uint64_t most_executions;  /* of any row */
    unsigned count_kinds;      /* bits of enum ha_count_kind */
    struct ha_callee *callees; /* by row, then hottest first */
    uint32_t callee_count;
};

/* The row's cost, one for each event. */
static inline struct ha_cost *ha_row_cost(const struct ha_code *code, uint32_t row)
{
    return code->costs + (size_t)row * code->event_count;
}

/* Whether the rows' executions are all that there were, counted or estimated. */
static inline bool ha_has_whole_counts(const struct ha_code *code)
{
    return (code->count_kinds & (HA_HAS_EXECUTIONS | HA_HAS_SAMPLED_COUNTS)) == HA_HAS_EXECUTIONS;
}

/* The row that holds this offset, or HA_NONE. Rows without a size reach to the next one. */
uint32_t ha_code_row_at(const struct ha_code *code, uint64_t offset);
/* The block that holds this row. */
uint32_t ha_code_block_of(const struct ha_code *code, uint32_t row);
/* The callees of one row. */
const struct ha_callee *ha_code_callees(const struct ha_code *code, uint32_t row, uint32_t *count);
/* A copy of the rows, tokens and cases that analysis may change; their text is shared. */
HA_CHECKED ha_error *ha_code_copy(const struct ha_code *from, struct ha_arena *arena,
                                  struct ha_code *to);

/* The text of rows. None of it is escaped: that is each renderer's job. */

/* "L03". The row must have a label. */
void ha_put_label(struct ha_buffer *out, const struct ha_instruction *row);
/* With its prefix. */
void ha_put_mnemonic(struct ha_buffer *out, const struct ha_instruction *row);
void ha_put_token(struct ha_buffer *out, const struct ha_code *code, const struct ha_token *token);
void ha_put_operands(struct ha_buffer *out, const struct ha_code *code,
                     const struct ha_instruction *row);
/* The mnemonic, one space and the operands. */
void ha_put_instruction(struct ha_buffer *out, const struct ha_code *code,
                        const struct ha_instruction *row);
/* The reference, unless an operand already names it, and the note. May be nothing. */
void ha_put_comment(struct ha_buffer *out, const struct ha_instruction *row);
/* The label or function that it branches to or calls. May be nothing. */
void ha_put_target(struct ha_buffer *out, const struct ha_code *code,
                   const struct ha_instruction *row);
