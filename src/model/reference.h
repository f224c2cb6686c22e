/* What an instruction refers to, and where it came from in the source. */
#pragma once

#include "base/buffer.h"

/* How an instruction uses an address. The numbers are stored in captures. */
enum ha_use {
    HA_USE_NONE = 0,
    HA_USE_BRANCH = 1, /* calls it or jumps to it */
    HA_USE_CELL = 2,   /* calls or jumps to the pointer that is stored there */
    HA_USE_MEMORY = 3, /* loads or stores there */
    HA_USE_VALUE = 4,  /* takes the number itself, which may or may not be an address */
    /* No row has these uses. They are questions to a view, whose "address" is: */
    HA_USE_THREAD = 5,      /* a distance from the thread pointer */
    HA_USE_THREAD_CELL = 6, /* a cell that holds such a distance; the answer's offset is that */
    HA_USE_THREAD_PAIR = 7, /* the same for the two cells that are passed to __tls_get_addr */
};

/* The numbers are stored in captures. */
enum ha_referent_kind {
    HA_REFERENT_NONE = 0,     /* nothing is known; a number may be just a number */
    HA_REFERENT_UNNAMED = 1,  /* known to be an address, but it has no name */
    HA_REFERENT_CODE = 2,     /* "code for NAME" */
    HA_REFERENT_DATA = 3,     /* "data for NAME" */
    HA_REFERENT_BOX = 4,      /* "box for NAME" */
    HA_REFERENT_STRING = 5,   /* the name is the text itself, unquoted, in UTF-8 */
    HA_REFERENT_CONSTANT = 6, /* the name is the value, such as "0.5" */
    HA_REFERENT_CLASS = 7,    /* a runtime's handle of a class; the comment is the name alone */
    HA_REFERENT_METHOD = 8,   /* "method handle for NAME" */
    HA_REFERENT_FIELD = 9,    /* "field handle for NAME" */
    HA_REFERENT_TABLE = 10,   /* "jump table"; it has no name */
    HA_REFERENT_NOTE = 11,    /* the name is all of the comment: "safepoint poll" */
    HA_REFERENT_KIND_COUNT
};

/* The name of a constant that points at something without one. */
#define HA_NAMELESS_POINTER "(pointer)"

/* Stands for all the thread-local variables of a file, where they have no names. */
#define HA_THREAD_BLOCK_NAME "(thread-local)"

/* What is at an address. The name is ready to print, and the same wherever the code is loaded. */
struct ha_referent {
    enum ha_referent_kind kind;
    /* The name is made from a position, as "sub_1a40" is, so another build may differ by itself. */
    bool positional;
    const char *name; /* NULL for NONE, UNNAMED and TABLE */
    int64_t offset;   /* of the address from the start of the named thing */
};

struct ha_reference {
    uint8_t use; /* enum ha_use */
    bool has_address;
    bool is_guess; /* it may as well be a number, so its name is not shown */
    /*
     * Where a listing defines it: the address that its image's data has for it, or for code its
     * row in the named function, from 1. Else 0.
     */
    uint32_t datum;
    uint64_t address;
    struct ha_referent to;
};

/* A position in the source. Rows of the same line may share one. */
struct ha_source {
    const char *file;    /* NULL if a listing shows the text alone */
    uint32_t line;       /* 0 if unknown */
    const char *text;    /* of the line, or NULL; a listing may give several, with newlines */
    const char *inlined; /* the inlined function that the line belongs to, or NULL */
    const struct ha_source *caller; /* the call that it was inlined for, if that is known */
};

/* A runtime may tell what was inlined, without a line for it. */
static inline bool ha_source_is_known(const struct ha_source *source)
{
    return source->line || source->inlined;
}

/* The line of the function itself, into which the others were inlined. */
static inline const struct ha_source *ha_own_source(const struct ha_source *source)
{
    while (source->caller)
        source = source->caller;
    return source;
}

static inline unsigned ha_source_depth(const struct ha_source *source)
{
    unsigned depth = 0;
    for (; source; source = source->caller)
        depth++;
    return depth;
}

enum { HA_SHOWN_STRING_CHARACTERS = 100 };

/* "NAME" or "NAME+0x10"; a string is quoted, escaped as in C, and shortened if it is long. */
void ha_put_referent_name(struct ha_buffer *out, const struct ha_referent *referent);
/* The name as a comment words it: "data for NAME". Nothing for NONE and UNNAMED. */
void ha_put_referent(struct ha_buffer *out, const struct ha_referent *referent);
bool ha_source_same(const struct ha_source *a, const struct ha_source *b);
