/* The state of reading a listing, which both the readers and the making of rows work on. */
#pragma once

#include "input/listing/labels.h"
#include "input/listing/listing.h"
#include "input/listing/rows/memo.h"
#include "input/listing/scan.h"

enum ha_item_kind {
    /* Rows. `text` may end in a comment; `comment`, `bytes` and the address in `value` are
       optional. */
    HA_ITEM_ROW,
    HA_ITEM_LIKELY_ROW,   /* a row if the function has both its ends; else like HA_ITEM_ROW_OR_PROSE
                           */
    HA_ITEM_ROW_OR_PROSE, /* dropped unless it reads as an instruction */
    HA_ITEM_ROW_OR_SOURCE, /* source text unless it reads as an instruction */
    HA_ITEM_VERBATIM_ROW,  /* no machine instruction, so its operands stay text */
    HA_ITEM_ALIGNMENT_ROW, /* `value` bytes of padding */

    HA_ITEM_STRAY,           /* a line that the reader does not understand */
    HA_ITEM_SOURCE_OR_STRAY, /* source text, if the function has any */

    /* About the next row. */
    HA_ITEM_LABEL,    /* see ha_add_label() */
    HA_ITEM_OFFSET,   /* `value` */
    HA_ITEM_GAP,      /* rows are left out before it */
    HA_ITEM_PART,     /* the function's cold part starts with it */
    HA_ITEM_SOURCE,   /* a line of source text, also for the rows after it */
    HA_ITEM_POSITION, /* the file in `text` and the line in `value`, also for the rows after it */

    /* About the last row. */
    HA_ITEM_BYTES, /* more of its `bytes` */
    HA_ITEM_NOTE,
    HA_ITEM_SYMBOL,     /* what it refers to, as in "call 1234 <SYMBOL>" */
    HA_ITEM_CALLEE,     /* the same, if it is a call or a jump */
    HA_ITEM_ADDRESS,    /* its immediate is one; of a class, if `text` names it */
    HA_ITEM_BLOCK_NOTE, /* a note for the first row after the last label */
    HA_ITEM_ORIGIN,     /* "METHOD@PLACE" of this row alone, the innermost first */
    HA_ITEM_RELOCATION, /* at the address in `value`; `text` is "[TYPE] SYMBOL" */
    HA_ITEM_TABLE,      /* it jumps by the table that follows it, whose label is `text` */
    HA_ITEM_COST,       /* `samples` and, in `value`, the period of `event` */
};

struct ha_draft_item {
    uint8_t kind; /* enum ha_item_kind */
    bool has_address;
    uint16_t event;
    uint32_t indentation, line, paragraph; /* where it stood; the builder sets these */
    ha_str text, bytes, comment;
    uint64_t value, samples;
};

/* The function that is being read. */
struct ha_draft {
    struct ha_symbol symbol; /* without a name until the text gives one */
    ha_str own_symbol;       /* how operands spell its name, where that differs */
    struct ha_metrics metrics;
    HA_VEC(struct ha_draft_item) items;
    size_t row_items;
    bool from_start; /* its first row is the function's first */
    bool closed;     /* its last line was seen */
    bool trims_nops; /* no-ops at its end are not part of it */
    bool loaded_at_known;
    uint64_t loaded_at; /* where it ran, if its rows are numbered from 0 all the same */
    enum ha_arch voted; /* what a nameless one has looked like so far */
};

/* How a dialect writes things. */
struct ha_habits {
    bool bare_hex, bare_hex_targets; /* see struct ha_parse_style */
    bool keeps_labels;               /* a label means that something jumps there */
    bool comments_name;              /* a comment on a call or a handle is the name of it */
    bool own_comments;               /* they are hotasm's: strings as in C, and a note after "; " */
    bool of_jit;                     /* a runtime made the code */
    bool final_bytes;                /* the code bytes are those that run */
};

struct ha_builder {
    /* For readers to look at. */
    const ha_line_list *lines;
    size_t line_number; /* of the line last taken; set it to go on after another */
    size_t indentation;
    bool after_blank, after_fence;
    struct ha_listing *listing;

    /* For readers to set. */
    struct ha_draft draft;
    struct ha_habits habits;
    enum ha_arch stated_arch;
    bool has_stated_syntax;
    enum ha_syntax stated_syntax;

    /* The builder's own. */
    const ha_options *options;
    struct ha_warnings *warnings;
    ha_error *error;
    bool surveying; /* only votes are gathered */
    uint32_t paragraph;
    bool ended_at_fence;     /* the last symbol did, and its reader has not been told */
    bool has_foreign_format; /* the text states an instruction set that is not known */
    struct ha_style_votes votes;
    struct ha_memo memo;
    struct ha_labels labels;
    struct ha_text_map name_index; /* into `names`, which are demangled */
    HA_VEC(const char *) names;
    struct ha_buffer scratch;
};

static inline bool ha_is_relocation(ha_str text)
{
    return ha_first(text) < 'a' &&
           ha_starts_with_one_of(text, "R_ IMAGE_REL_ X86_64_RELOC_ ARM64_RELOC_");
}

static inline bool ha_item_is_row(const struct ha_draft_item *item)
{
    return item->kind <= HA_ITEM_ALIGNMENT_ROW;
}

void ha_warn_about_line(struct ha_builder *builder, size_t line, const char *format, ...)
    HA_PRINTF(3, 4);
/* Keeps the first error. */
void ha_builder_fail(struct ha_builder *builder, ha_error *error);
/* Gives `allocated` back, and remembers if it is false. */
bool ha_builder_got(struct ha_builder *builder, bool allocated);
/* A copy in the image, with runs of white space made one space. Never NULL. */
const char *ha_keep(struct ha_builder *builder, ha_str text);

/* The same of what has been put in `scratch`. */
const char *ha_keep_scratch(struct ha_builder *builder);

/* Demangled, in the image. Never NULL. */
const char *ha_readable_name(struct ha_builder *builder, ha_str name);
