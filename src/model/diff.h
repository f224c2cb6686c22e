/* What changed between two subjects, and what it cost. Arrays of two are indexed by side. */
#pragma once

#include "model/cause.h"
#include "model/options.h"
#include "model/subject.h"

enum ha_status {
    HA_STATUS_IDENTICAL,
    HA_STATUS_EQUIVALENT, /* only addresses, padding or comments differ */
    HA_STATUS_UNVERIFIED, /* the same, but that it refers to the same things is not shown */
    HA_STATUS_RENAMED,    /* only the registers or stack slots that hold its values differ */
    HA_STATUS_REORDERED,  /* the same blocks in another order */
    HA_STATUS_CHANGED,
    HA_STATUS_ADDED,
    HA_STATUS_REMOVED,
    HA_STATUS_NOT_SAMPLED, /* a side holds no code for it, so nothing is known */
    HA_STATUS_UNEXAMINED,  /* its code is yet to be read */
    HA_STATUS_COUNT
};

enum ha_change {
    HA_CHANGE_SAME,
    HA_CHANGE_ADDRESS,  /* noise; one-sided where an address takes more steps to build */
    HA_CHANGE_PADDING,  /* noise; may be one-sided */
    HA_CHANGE_COMMENT,  /* noise */
    HA_CHANGE_REGISTER, /* the same values, in other registers or stack slots */
    HA_CHANGE_OPERAND,
    HA_CHANGE_REPLACED, /* another mnemonic */
    HA_CHANGE_MOVED,    /* see struct ha_diff_row */
    HA_CHANGE_ADDED,
    HA_CHANGE_REMOVED,
    HA_CHANGE_COUNT
};

/* What every cost in a diff is counted in. */
enum ha_cost_unit {
    HA_COST_NONE,           /* no costs: functions rank by the diff's metric */
    HA_COST_SECONDS,        /* per run */
    HA_COST_EVENTS,         /* per run */
    HA_COST_SHARE,          /* percent of the side's total */
    HA_COST_FUNCTION_SHARE, /* percent of its function; whole functions have no cost */
};

/* An entry of a table or a string. */
struct ha_data_change {
    const char *entry; /* "[3]", "[1][0]" behind a pointer, or "" for all of it */
    const char *value[HA_SIDES];
};

enum { HA_MOST_DATA_CHANGES = 8 };

struct ha_data_changes {
    uint32_t count;
    struct ha_data_change first[HA_MOST_DATA_CHANGES];
};

/* How a row is drawn. */
enum ha_sign {
    HA_SIGN_PLUS,
    HA_SIGN_MINUS,
    HA_SIGN_REGISTER,
    HA_SIGN_MOVED,
    HA_SIGN_UNVERIFIED,
    HA_SIGN_NONE
};

/* How the code of a pair differs. */
struct ha_row_counts {
    uint32_t rows[HA_CHANGE_COUNT]; /* instructions by change; a moved one counts once */
    uint32_t signs[HA_SIGN_NONE];   /* lines of a unified diff, by their signs */
    uint32_t uncompared;            /* rows with an address that has no name to compare */
    uint32_t renamed_registers;
    uint32_t inverted;               /* branches */
    uint32_t encodings;              /* rows of equal text and another size */
    uint32_t padding[HA_SIDES];      /* in bytes */
    uint32_t vector_bytes[HA_SIDES]; /* of the widest vectorised loop; 0 for none */
    double cost_shift;               /* the largest change in one row's cost */
    bool has_unread_data;            /* it refers to data by name that the inputs do not hold */
    bool rewritten;                  /* too little is left for rows to be compared one by one */
};

struct ha_pair {
    const char *name;                   /* the title of `namesake` */
    const struct ha_function *namesake; /* the new side's function, unless it is a clone */
    const struct ha_function *function[HA_SIDES]; /* NULL on a side that lacks it */
    enum ha_status status;
    struct ha_comparison cost;
    double metric[HA_SIDES]; /* of the diff's metric; 0 if added or removed, NAN if unknown */
    bool has_code;           /* it has rows; sizes alone, or missing code, give none */
    bool varies;             /* it was not compared, since the runtime makes it anew in each run */
    const char *problem;     /* why a side's code is missing, with the remedy; else NULL */
    bool is_ambiguous;       /* a listed pair from another object or job has the same name */
    bool is_context; /* hot, and listed for that alone: neither its code nor its cost differs */
    bool is_minor;   /* one of many that differ, and too slight for its code to be shown unasked */
    struct ha_row_counts tally;
    const struct ha_cause *causes;    /* the largest first */
    const struct ha_part_cost *parts; /* of rewritten or long code: those that moved most */
    uint32_t cause_count, part_count;
    const struct ha_diff *owner; /* the diff itself, or that of one of its benchmarks */
    const char *benchmark;       /* in a table of several benchmarks' pairs; else NULL */
    bool is_repeat;              /* its code is shown under an earlier benchmark */
    uint32_t stands_for; /* without functions: how many pairs the table leaves out before it */
};

/* Whether it is no pair, but the row that makes a table add up. */
static inline bool ha_is_remainder(const struct ha_pair *pair)
{
    return !pair->function[HA_BASE] && !pair->function[HA_NEW];
}

/* Bits of a row's marks. Bit N, below these, stands for the tokens whose `operand` is N. */
#define HA_MARK_COMMENT (1u << 14)
#define HA_MARK_MNEMONIC (1u << 15)

/*
 * Read in order, each side's rows give back its code exactly. So an instruction that moved has two
 * one-sided rows, each with the other as its twin. A two-sided `moved` row is a branch that was
 * inverted, and a one-sided one without a twin is a jump that only the order of blocks needs.
 */
struct ha_diff_row {
    uint32_t row[HA_SIDES]; /* in each side's code, or HA_NONE */
    uint32_t twin;          /* among the diff's rows, or HA_NONE */
    double cost[HA_SIDES];  /* NAN without costs or without that side; twins have both */
    double under[HA_SIDES]; /* of a call: what its callees cost; 0 without stacks */
    const struct ha_data_changes *changes; /* in the data that it refers to, or NULL */
    uint16_t marks;                        /* what differs */
    uint8_t change;                        /* enum ha_change */
    bool inverted;                         /* the opposite condition, with the two ways swapped */
    bool rewritten;  /* it is in code that was rewritten outright, so it is one-sided */
    bool uncompared; /* it holds an address that has no name to compare */
    bool unverified; /* what it refers to may or may not be the same */
};

enum ha_stretch_kind {
    HA_STRETCH_SHOWN,
    HA_STRETCH_UNCHANGED,  /* folded */
    HA_STRETCH_MOVED_AWAY, /* folded: the base's place of rows whose twins are shown */
    HA_STRETCH_REWRITTEN,  /* folded: changed rows outside the loops that are compared */
    HA_STRETCH_OMITTED,    /* folded: the colder or later part of a very long diff */
};

/* Consecutive rows. Stretches cover all rows, in order. */
struct ha_stretch {
    enum ha_stretch_kind kind;
    uint32_t first, count;
    uint32_t instructions[HA_SIDES];
    double cost[HA_SIDES];
};

/* What one pass through a loop's own blocks does, inner loops left out. */
struct ha_loop_mix {
    uint32_t instructions, loads, stores, branches, calls;
    uint32_t vector_instructions, vector_bytes; /* the widest; both 0 unless it is vectorised */
};

struct ha_loop_pair {
    uint32_t loop[HA_SIDES]; /* in each side's code, or HA_NONE */
    double cost[HA_SIDES];   /* inner loops included */
    struct ha_loop_mix mix[HA_SIDES];
};

/* Marked on the row where a block starts on either side. */
struct ha_block_pair {
    uint32_t row;          /* among the diff's rows */
    double cost[HA_SIDES]; /* up to the next block pair */
};

/* "rbx" became "r12", or "[rsp+0x8]" became "[rsp+0x10]". */
struct ha_renaming {
    const char *name[HA_SIDES];
};

/*
 * One pair's code, row by row. The base's labels are renumbered so that both sides
 * call one place the same. A side without code has no rows. Take costs from the rows, blocks and
 * loops here, not from the sides' own blocks and loops, which leave out other copies of the
 * function.
 */
struct ha_pair_code {
    struct ha_code code[HA_SIDES];
    struct ha_diff_row *rows;
    struct ha_stretch *stretches;
    struct ha_block_pair *blocks;
    struct ha_loop_pair *loops; /* in the new side's order, then those that only the base has */
    struct ha_renaming *renamings;
    uint32_t row_count, stretch_count, block_count, loop_count, renaming_count;
    const struct ha_stretch *lead;   /* the one to read first; NULL to read from the start */
    uint32_t other_copies[HA_SIDES]; /* whose code differs, so that their samples are in no row */
    struct ha_row_counts tally;
    enum ha_status status;
};

/* Over all pairs that the patterns choose, listed or not. */
struct ha_totals {
    uint32_t statuses[HA_STATUS_COUNT];
    uint32_t uncompared;                     /* pairs with addresses that were not compared */
    uint32_t with_unread_data;               /* pairs with data that was compared by name alone */
    uint32_t slower, faster;                 /* pairs by verdict */
    uint32_t without_code;                   /* pairs that have figures alone */
    bool has_metric;                         /* some function states the metric */
    double metric[HA_SIDES];                 /* added and removed functions included */
    uint32_t improved, regressed, unchanged; /* pairs with both sides, by the metric */
};

struct ha_diff_side {
    const ha_subject *subject;
    const char *name;
    const char *job; /* the one that is compared, or NULL for all */
    uint32_t event;  /* the one that is compared; HA_NONE without costs */
    uint32_t run_count;
    struct ha_cost *shown; /* per event: the sum of the listed functions */
    double scale;          /* from a period, summed over runs, to the diff's unit */
};

typedef HA_VEC(struct ha_pair) ha_pair_list;

struct ha_benchmark {
    const char *name;
    struct ha_comparison cost; /* the harness's own, in seconds per operation */
    struct ha_diff *diff; /* of its measured phases; NULL unless both sides have samples there */
};

/* Whose verdict is that of the diff. */
enum ha_lead { HA_LEAD_NONE, HA_LEAD_COST, HA_LEAD_WALL, HA_LEAD_CPU, HA_LEAD_BENCHMARKS };

struct ha_diff {
    const ha_options *options;
    enum ha_verdict verdict;
    enum ha_lead lead;
    struct ha_diff_side sides[HA_SIDES];
    enum ha_cost_unit unit;
    bool is_per_operation; /* costs are those of one operation of each benchmark, not of a run */
    struct ha_comparison
        cost; /* of the whole, or of the functions or threads that were asked for */
    struct ha_comparison wall, cpu;         /* of whole runs, in seconds; untested for a harness */
    HA_VEC(struct ha_benchmark) benchmarks; /* the largest change first */
    const char
        *harness; /* it sets how long a run takes, so costs per run get no verdict; or NULL */
    enum ha_metric metric; /* the options' one; instructions where no function has a size */
    struct ha_totals totals;
    /* Those of the table: by change in cost, then in the metric; context last. */
    ha_pair_list pairs;
    uint32_t left_out; /* pairs that differ, but that a cut-off keeps from the table */
    /* The same list with the changes that only the default cut-off folds away, for programs. */
    ha_pair_list unfolded;
    uint32_t unfolded_left_out;
    struct ha_pair others; /* the remainder of that list, its context included */
    const char *gate;      /* why one tripped, or NULL */
    const char *undecided; /* why the inputs cannot decide one, and the remedy; or NULL */
    struct ha_warnings *warnings;
    unsigned threads;
};

/* The words of interface and JSON, such as "not-sampled". */
const char *ha_status_name(enum ha_status status);
const char *ha_change_name(enum ha_change change);
const char *ha_verdict_name(enum ha_verdict verdict);
const char *ha_cost_unit_name(enum ha_cost_unit unit); /* NULL for HA_COST_NONE */

/* Whether the user narrowed the diff to some functions. */
static inline bool ha_is_narrowed(const ha_options *options)
{
    return options->patterns.count || options->base_function || options->new_function;
}

/* Whether its costs are instructions that were counted, one by one. */
bool ha_diff_is_of_counts(const struct ha_diff *diff);
/* Whether a report for people shows the pair's code. */
bool ha_pair_has_section(const struct ha_diff *diff, const struct ha_pair *pair);

/* The row's sign on one side. Only a row with a plus and a minus is drawn once for each side. */
enum ha_sign ha_sign_of(const ha_options *options, const struct ha_diff_row *row, int side);

/* The figure that the verdict is about; of benchmarks, the first's. NULL without a verdict. */
const struct ha_comparison *ha_diff_lead(const struct ha_diff *diff);

/* Whether its costs are those of whole runs of a harness, which tell nothing about speed. */
static inline bool ha_costs_are_moot(const struct ha_diff *diff)
{
    return diff->harness && !diff->is_per_operation;
}

/* Whether whole functions have costs; else they rank by the metric. */
static inline bool ha_diff_ranks_by_cost(const struct ha_diff *diff)
{
    return diff->unit != HA_COST_NONE && diff->unit != HA_COST_FUNCTION_SHARE;
}

/* About how much work the function's code is, in bytes; 0 for NULL. */
static inline uint64_t ha_code_weight(const struct ha_function *function)
{
    const struct ha_symbol *symbol = function ? function->symbol : &(struct ha_symbol){0};
    return symbol->listed ? 4 * (uint64_t)symbol->listed->row_count : symbol->size;
}

/* The row's instruction on one side, or NULL. */
static inline const struct ha_instruction *
ha_diff_instruction(const struct ha_pair_code *code, const struct ha_diff_row *row, int side)
{
    return row->row[side] == HA_NONE ? NULL : &code->code[side].rows[row->row[side]];
}

/* Shown as a difference only with --strict. */
static inline bool ha_change_is_noise(enum ha_change change)
{
    return change >= HA_CHANGE_ADDRESS && change <= HA_CHANGE_COMMENT;
}

static inline bool ha_status_differs(enum ha_status status)
{
    return status >= HA_STATUS_UNVERIFIED && status <= HA_STATUS_REMOVED;
}

static inline bool ha_token_is_marked(const struct ha_token *token, unsigned marks)
{
    return token->operand < 14 && marks >> token->operand & 1;
}
