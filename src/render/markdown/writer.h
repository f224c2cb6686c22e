/* What the Markdown of reports and diffs shares: escaping, folding, and fitting in a comment. */
#pragma once

#include "render/stream.h"

/* The two places where text is escaped for Markdown, outside fenced blocks. */

/* A code span, which also keeps "@name" and "#1" from becoming links. */
void ha_markdown_code(struct ha_buffer *out, ha_str text, bool in_table);
/* Words stay as they are, but any that could be taken for markup becomes a code span. */
void ha_markdown_prose(struct ha_buffer *out, ha_str text, bool in_table);
/* Moves `scratch` into `out` as prose. */
void ha_markdown_made(struct ha_buffer *out, struct ha_buffer *scratch, bool in_table);
/* The same as a paragraph, with a blank line after it; nothing if `scratch` is empty. */
void ha_markdown_made_paragraph(struct ha_buffer *out, struct ha_buffer *scratch);
/* Moves the lines of `scratch` into `out` as a list, with a blank line after it. */
void ha_markdown_made_list(struct ha_buffer *out, struct ha_buffer *scratch);

/* Lines of a fenced block that are kept or left out together. */
struct ha_passage {
    size_t end; /* in the section's body */
    double heat;
};

/*
 * One function's part of the document. Lines in the block must have been through
 * ha_put_printable().
 */
struct ha_markdown_section {
    struct ha_buffer lead;  /* Markdown that goes before it, outside any fold */
    struct ha_buffer name;  /* plain text for its heading */
    struct ha_buffer facts; /* the same, after the name */
    struct ha_buffer notes; /* Markdown between the heading and the block */
    bool block_names_it;    /* so that it needs a heading only when it is folded */
    const char *language;
    struct ha_buffer opening, body, closing; /* the block; only the body may be shortened */
    HA_VEC(struct ha_passage) passages;      /* they cover the body */
    const char *gap_start, *passage_noun;    /* of the line that stands for passages left out */
};

/* Ends a passage where the body now ends. */
HA_CHECKED ha_error *ha_section_mark(struct ha_markdown_section *section, double heat);
/*
 * Writes the section in at most `room` bytes, leaving out the coldest passages if need be, or
 * writes nothing. It is folded if it is long or `position` is far down.
 */
HA_CHECKED ha_error *ha_put_section(struct ha_buffer *out,
                                    const struct ha_markdown_section *section, size_t position,
                                    size_t room, bool *shortened);
void ha_section_deinit(struct ha_markdown_section *section);

struct ha_markdown {
    const ha_options *options;
    struct ha_warnings *warnings;
    struct ha_buffer head;
    struct ha_buffer table;     /* two lines of headings, then one for each function; or nothing */
    struct ha_buffer remainder; /* Markdown that follows the table */
    struct ha_buffer problems;  /* Markdown that can be cut after any line */

    /* Sections, hottest first: their count, threads, weight and context. `fill` may repeat. */
    struct ha_ordered_writer sections;
    ha_error *(*fill)(const void *context, const struct ha_stream_item *item,
                      struct ha_markdown_section *section);
};

#define HA_AUTO_MARKDOWN HA_SCOPED(ha_markdown_deinit)

void ha_markdown_deinit(struct ha_markdown *document);
/* Adds a function under its reason. Those of one reason must follow each other. */
void ha_markdown_problem(struct ha_markdown *document, const char *reason, bool is_first,
                         const char *name);
/* Keeps to the options' max_chars. */
HA_CHECKED ha_error *ha_markdown_write(const struct ha_markdown *document,
                                       const struct ha_sink *sink);
