#include "render/markdown/writer.h"

#include "report/words/units.h"

enum {
    TABLE_HEADING_LINES = 2,
    LONG_TABLE_ROWS = 25,
    UNFOLDED_TABLE_ROWS = 15,
    NOTICE_ROOM = 330, /* for the notice of what was left out, and for a table's fold */
    TABLE_SHARE = 4,   /* when there is code too, the table gets a quarter of the room at most */
    ENDING_SHARE = 8,
};

/* What was left out to fit. */
struct omissions {
    size_t table_rows, sections, shortened, ending_lines;
};

void ha_markdown_deinit(struct ha_markdown *document)
{
    ha_buffer_deinit(&document->head);
    ha_buffer_deinit(&document->table);
    ha_buffer_deinit(&document->remainder);
    ha_buffer_deinit(&document->problems);
}

void ha_markdown_problem(struct ha_markdown *document, const char *reason, bool is_first,
                         const char *name)
{
    struct ha_buffer *out = &document->problems;
    if (is_first) {
        ha_put(out, out->size ? "\n**" : "**");
        ha_markdown_prose(out, ha_str_of(reason), false);
        ha_put(out, "**\n");
    }
    ha_put(out, "- ");
    ha_markdown_code(out, ha_str_of(name), false);
    ha_put_char(out, '\n');
}

static size_t count_lines(ha_str text)
{
    size_t count = 0;
    for (; text.size; count++)
        ha_str_cut(&text, '\n');
    return count;
}

/* Removes and returns as many whole lines as both limits allow. */
static ha_str take_lines(ha_str *text, size_t count, size_t room)
{
    ha_str whole = *text;
    for (ha_str rest = whole; count-- && rest.size; *text = rest) {
        ha_str_cut(&rest, '\n');
        if (whole.size - rest.size > room)
            break;
    }
    return ha_str_slice(whole, 0, whole.size - text->size);
}

/* Returns how many rows there was no room for. */
static size_t put_table(struct ha_buffer *out, const struct ha_markdown *document, size_t room)
{
    ha_str rest = ha_buffer_str(&document->table);
    ha_str headings = take_lines(&rest, TABLE_HEADING_LINES, SIZE_MAX);
    ha_str rows = take_lines(&rest, SIZE_MAX, room - HA_MIN(room, 2 * headings.size));
    if (rows.size) {
        ha_put_str(out, headings);
        if (count_lines(rows) > LONG_TABLE_ROWS) {
            ha_put_str(out, take_lines(&rows, UNFOLDED_TABLE_ROWS, SIZE_MAX));
            ha_put(out, "\n<details><summary>");
            ha_put_counted(out, count_lines(rows), "more row");
            ha_putf(out, "</summary>\n\n%.*s%.*s\n</details>\n", HA_STR_ARGS(headings),
                    HA_STR_ARGS(rows));
        } else {
            ha_put_str(out, rows);
        }
        ha_put_char(out, '\n');
    }
    ha_put_str(out, ha_buffer_str(&document->remainder));
    return count_lines(rest);
}

static void put_ending(struct ha_buffer *out, const struct ha_markdown *document)
{
    ha_put_str(out, ha_buffer_str(&document->problems));
    ha_vec_each (warning, &document->warnings->list) {
        ha_put(out, out->size ? "\n> Warning: " : "> Warning: ");
        ha_markdown_prose(out, ha_str_of(*warning), false);
        ha_put_char(out, '\n');
    }
}

static ha_error *put_section(const struct ha_markdown *document, const struct ha_stream_item *item,
                             size_t room, bool *shortened)
{
    HA_SCOPED(ha_section_deinit) struct ha_markdown_section section = {0};
    TRY(document->fill(document->sections.context, item, &section));
    return ha_put_section(item->out, &section, item->index, room, shortened);
}

static ha_error *stream_section(const void *context, const struct ha_stream_item *item)
{
    bool shortened;
    return put_section(context, item, SIZE_MAX, &shortened);
}

static uint64_t section_weight(const void *context, size_t index)
{
    const struct ha_markdown *document = context;
    return document->sections.weight(document->sections.context, index);
}

static ha_error *write_unlimited(const struct ha_markdown *document, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    struct ha_ordered_writer stream = document->sections;
    stream.weight = section_weight;
    stream.write = stream_section;
    stream.context = document;
    stream.options = document->options;
    stream.warnings = document->warnings;
    ha_put_str(&out, ha_buffer_str(&document->head));
    put_table(&out, document, SIZE_MAX);
    TRY(ha_sink_flush(sink, &out));
    TRY(ha_stream_write(&stream, sink));
    put_ending(&out, document);
    return ha_sink_flush(sink, &out);
}

/*
 * Adds sections until `out` would pass `limit`. One that does not fit whole gets half of what is
 * left, so that a single huge function does not crowd out all the others.
 */
static ha_error *put_sections(struct ha_buffer *out, const struct ha_markdown *document,
                              size_t limit, struct omissions *omitted)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_stream_item item = {.arena = &arena, .warnings = document->warnings, .out = out};
    size_t count = document->sections.count;
    for (; item.index < count; item.index++) {
        size_t start = out->size, room = limit - HA_MIN(limit, start);
        bool shortened;
        ha_arena_reset(&arena);
        TRY(put_section(document, &item, room, &shortened));
        if (out->size == start)
            break;
        omitted->shortened += shortened;
        if (!shortened || item.index + 1 == count || room < limit / TABLE_SHARE)
            continue;
        out->size = start;
        TRY(put_section(document, &item, room / 2, &shortened));
        if (out->size == start)
            TRY(put_section(document, &item, room, &shortened));
    }
    omitted->sections = count - item.index;
    return NULL;
}

static void put_omission(struct ha_buffer *out, const char *before, size_t count, const char *noun)
{
    if (!count)
        return;
    ha_putf(out, "%s %s", ha_str_ends(ha_buffer_str(out), ":") ? "" : ",", before);
    ha_put_counted(out, count, noun);
}

static void put_notice(struct ha_buffer *out, size_t limit, const struct omissions *omitted)
{
    ha_put(out, ha_str_ends(ha_buffer_str(out), "\n\n") ? "" : "\n");
    ha_put(out, "> To stay within ");
    ha_put_counted(out, limit, "character");
    ha_put(out, ", the coldest parts were left out:");
    put_omission(out, "the code of ", omitted->sections, "function");
    put_omission(out, "some lines of ", omitted->shortened, "function");
    put_omission(out, "", omitted->table_rows, "table row");
    put_omission(out, "", omitted->ending_lines, "line");
    ha_put(out, omitted->ending_lines ? " of problems and warnings.\n" : ".\n");
}

/* Whether all of it is now in `out`. */
static ha_error *try_whole(struct ha_buffer *out, const struct ha_markdown *document, size_t limit,
                           bool *fits)
{
    HA_AUTO_FREE struct ha_buffer ending = {0};
    struct omissions omitted = {0};
    put_table(out, document, SIZE_MAX);
    TRY(put_sections(out, document, limit, &omitted));
    put_ending(&ending, document);
    NEED(!ending.failed);
    ha_put_str(out, ha_buffer_str(&ending));
    *fits = out->size <= limit && !omitted.sections && !omitted.shortened;
    return NULL;
}

static ha_error *put_shortened(struct ha_buffer *out, const struct ha_markdown *document,
                               size_t limit)
{
    size_t least = out->size + document->remainder.size + NOTICE_ROOM;
    if (least > limit)
        return ha_fail("--max-chars %zu leaves no room for the summary; give at least %zu", limit,
                       least);
    HA_AUTO_FREE struct ha_buffer ending = {0};
    struct omissions omitted = {0};
    put_ending(&ending, document);
    NEED(!ending.failed);
    ha_str rest = ha_buffer_str(&ending);
    ha_str kept_ending = take_lines(&rest, SIZE_MAX, (limit - least) / ENDING_SHARE);
    size_t room = limit - least - kept_ending.size;
    omitted.ending_lines = count_lines(rest);
    omitted.table_rows =
        put_table(out, document, document->sections.count ? room / TABLE_SHARE : room);
    TRY(put_sections(out, document, limit - NOTICE_ROOM - kept_ending.size, &omitted));
    ha_put_str(out, kept_ending);
    put_notice(out, limit, &omitted);
    return NULL;
}

/* Bytes are counted, which are never fewer than characters, however those are counted. */
ha_error *ha_markdown_write(const struct ha_markdown *document, const struct ha_sink *sink)
{
    size_t limit = document->options->max_chars;
    NEED(!(document->head.failed || document->table.failed || document->remainder.failed ||
           document->problems.failed));
    if (!limit)
        return write_unlimited(document, sink);
    HA_AUTO_FREE struct ha_buffer out = {0};
    bool fits;
    ha_put_str(&out, ha_buffer_str(&document->head));
    TRY(try_whole(&out, document, limit, &fits));
    if (!fits) {
        out.size = HA_MIN(out.size, document->head.size);
        TRY(put_shortened(&out, document, limit));
    }
    return ha_sink_flush(sink, &out);
}
