/* What the pages of reports and diffs share. web/data.js describes the data that they hold. */
#pragma once

#include "base/output.h"
#include "model/options.h"
#include "render/json/writer.h"
#include "report/flame.h"

/* Writes JSON for the page. */
struct ha_html {
    struct ha_buffer *out;
    struct ha_buffer scratch; /* make a text here, then write it with ha_html_made() */
    struct ha_buffer safe;
    size_t data_start;
};

#define HA_AUTO_HTML HA_SCOPED(ha_html_deinit)

/* Passes a failure of its own buffers on to `out`. */
void ha_html_deinit(struct ha_html *html);

/* Starts the document, and opens the data of its frame with the members that every page has. */
void ha_html_begin(struct ha_html *html, const char *kind, const ha_options *options);
/* Ends the document. */
HA_CHECKED ha_error *ha_html_end(const struct ha_warnings *warnings, const struct ha_sink *sink);

/* A JSON object in an element of its own. `out` must not be flushed before it is closed. */
void ha_html_open_data(struct ha_html *html, const char *id_format, ...) HA_PRINTF(2, 3);
void ha_html_close_data(struct ha_html *html);

/* Controls and invalid UTF-8 are spelled out, as in a terminal. */
void ha_html_str(struct ha_html *html, const char *key, ha_str text);
/* Left out if `text` is NULL. */
void ha_html_text(struct ha_html *html, const char *key, const char *text);
/* Writes the scratch buffer, without a separator that it starts with, and empties it. */
void ha_html_made(struct ha_html *html, const char *key);
/* The same, but newlines stay. */
void ha_html_made_lines(struct ha_html *html, const char *key);

/* The members of a Routine that tell which it is, and where it ran. */
void ha_html_identity(struct ha_html *html, const ha_subject *subject, uint32_t event,
                      const struct ha_function *function);

/* How a page words costs. */
struct ha_html_costs {
    /* Writes Costs, unless they are all zero. */
    void (*put)(struct ha_html *html, const char *key, const void *context,
                const struct ha_cost *per_event);
    /* The row's comment. */
    void (*put_remarks)(struct ha_buffer *out, const void *context, const struct ha_code *code,
                        uint32_t row);
    const void *context;
};

/* The data of one side of an item. */
HA_CHECKED ha_error *ha_html_code(struct ha_html *html, size_t item, size_t side,
                                  const struct ha_function *function, const struct ha_code *code,
                                  const struct ha_html_costs *costs);

/* Words a frame's cost in `out`, and returns its weight. */
typedef double ha_frame_writer(struct ha_buffer *out, const void *context, int side,
                               struct ha_cost cost);

/* The member "flame". Frames too narrow to be seen even when zoomed are left out. */
HA_CHECKED ha_error *ha_html_flame(struct ha_html *html, const struct ha_flame *flame, int sides,
                                   ha_frame_writer *put_cost, const void *context);
