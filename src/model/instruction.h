/* One row of a listing: an instruction, or bytes that are not one. */
#pragma once

#include "model/arch.h"
#include "model/reference.h"

enum ha_token_kind {
    HA_TOKEN_TEXT,         /* punctuation, spaces, size keywords, shift names, a scale */
    HA_TOKEN_REGISTER,     /* value: its family (isa/registers.h); eax and rax share one */
    HA_TOKEN_IMMEDIATE,    /* value: the number; the text keeps its '$' or '#' */
    HA_TOKEN_DISPLACEMENT, /* value: the signed distance from a register; the text has the sign */
    /*
     * A number that depends on where things were loaded: a branch target, a distance from the pc,
     * or a number that analysis found to be an address or a part of one. It stands for the row's
     * reference, and the diff compares that instead.
     */
    HA_TOKEN_ADDRESS,
    HA_TOKEN_SYMBOL, /* a name, such as a callee's; it too stands for the row's reference */
    HA_TOKEN_LABEL,  /* value: a row of the same code; the text is made when printing */
};

/* Joined in order with nothing between them, the tokens are the operands' text. */
struct ha_token {
    const char *text;
    uint64_t value;
    uint32_t size;   /* of the text, which need not end in a NUL */
    uint8_t kind;    /* enum ha_token_kind */
    uint8_t operand; /* counted from 0 as written; HA_BETWEEN_OPERANDS for a separator */
    bool in_memory;  /* part of an address expression */
    bool is_second;  /* an address that stands for the row's second reference */
};

#define HA_BETWEEN_OPERANDS UINT8_MAX

enum ha_flow {
    HA_FLOW_NEXT,
    HA_FLOW_JUMP,   /* always, directly or not */
    HA_FLOW_BRANCH, /* jumps, returns or goes on, by a condition */
    HA_FLOW_CALL,
    HA_FLOW_RETURN,
    HA_FLOW_STOP, /* traps; also the flow of data */
};

/* A row's part in reaching variables at distances from one address, as from a section anchor. */
struct ha_anchoring {
    struct ha_reference reached; /* the variable that it reaches so, if any */
    /* If the address that it takes only serves that, a hash of what is reached from it; else 0. */
    uint64_t uses;
    bool is_unsure; /* a callee or the caller may read it, or it reaches what is not known */
};

struct ha_instruction {
    const char *mnemonic; /* without prefixes; starts with a dot for data and undecoded bytes */
    const char *prefix;   /* "lock", "rep", or NULL */
    struct ha_token *tokens;
    const uint8_t *bytes; /* `size` of them in memory order, or NULL */
    uint64_t address;
    uint32_t offset; /* from the function's start */
    uint32_t size;   /* 0 if unknown */
    uint32_t target; /* the row that it branches to, or that a table entry names; else HA_NONE */
    uint32_t label;  /* its number among the rows that are branched to, from 1; else 0 */
    uint16_t token_count;
    uint8_t flow; /* enum ha_flow */
    uint8_t arch; /* enum ha_arch: Arm and Thumb can mix in one function */
    bool has_address : 1;
    bool has_offset : 1;
    bool indirect : 1;     /* a jump or call through a register or memory */
    bool padding : 1;      /* a no-op or filler that only aligns what follows */
    bool undecoded : 1;    /* bytes that should be code but are no known instruction */
    bool after_unread : 1; /* a line of its listing, just before it, was not understood */
    bool labelled : 1; /* a listing gave it a label, which it keeps even if nothing jumps here */
    /*
     * A step in building an address, such as a movk, whose reference stands on another row. Its
     * own reference repeats that one, for the diff; it gets no comment.
     */
    bool address_part : 1;
    /* Its number or target is for the time being: the runtime rewrites it as the program runs. */
    bool is_transient : 1;
    /* These say how the data that it refers to is used. Analysis sets them if it is asked to. */
    bool is_bound : 1;         /* only compared with, as the end of an array is */
    bool to_offsets : 1;       /* a table of 32-bit distances from its start */
    bool to_reals : 1;         /* a table of floating-point numbers */
    bool to_partial_table : 1; /* a jump table that the cases do not tell all of */
    bool is_in_chain : 1;      /* of the dependency that bounds its loop */
    bool is_waited_for : 1;    /* the timer's samples on what runs next are its cost */
    uint8_t entry_size;        /* of a table; 0 if unknown */
    struct ha_reference reference;
    const struct ha_reference *second; /* as where an x86 row stores an address; or NULL */
    struct ha_anchoring *anchoring;    /* or NULL */
    const char *note; /* a comment that says more than the reference does, or NULL */
    const struct ha_source *source;
};

#define HA_INSTRUCTION_INIT ((struct ha_instruction){.target = HA_NONE})

static inline bool ha_instruction_is_data(const struct ha_instruction *row)
{
    return row->mnemonic[0] == '.';
}

/* The row as if it had only its second reference, which it must have. */
static inline struct ha_instruction ha_with_second_reference(const struct ha_instruction *row)
{
    struct ha_instruction copy = *row;
    copy.reference = *row->second;
    copy.second = NULL;
    return copy;
}

static inline bool ha_row_reaches_variable(const struct ha_instruction *row)
{
    return row->anchoring && row->anchoring->reached.to.kind;
}

static inline ha_str ha_token_str(const struct ha_token *token)
{
    return (ha_str){token->text, token->size};
}

static inline bool ha_flow_goes_on(enum ha_flow flow)
{
    return flow == HA_FLOW_NEXT || flow == HA_FLOW_BRANCH || flow == HA_FLOW_CALL;
}
