#include "harness/lines.h"

#include "base/printable.h"

enum { LONGEST_LINE = 2048 };

struct partial_line {
    char text[LONGEST_LINE];
    size_t size; /* may be more than it holds */
    uint64_t begin, end;
};

static ha_error *end_line(struct partial_line *partial, ha_line_visitor *visit, void *context)
{
    ha_str rest = {partial->text, partial->size <= LONGEST_LINE ? partial->size : 0};
    size_t size = partial->size = 0;
    while (rest.size) {
        if (ha_str_skip(&rest, "\033")) {
            ha_skip_escape(&rest);
        } else {
            partial->text[size++] = rest.data[0];
            rest = ha_str_from(rest, 1);
        }
    }
    struct ha_timed_line line = {{partial->text, size}, partial->begin, partial->end};
    return size ? visit(context, &line) : NULL;
}

ha_error *ha_visit_lines(const struct ha_transcript *transcript, ha_line_visitor *visit,
                         void *context)
{
    struct partial_line partials[HA_STREAMS] = {0};
    const char *next = transcript->text.data;
    ha_vec_each (piece, &transcript->pieces) {
        struct partial_line *partial = &partials[piece->stream];
        partial->end = piece->time;
        for (const char *end = next + piece->size; next < end; next++) {
            if (!partial->size)
                partial->begin = piece->time;
            if (*next == '\n' || *next == '\r')
                TRY(end_line(partial, visit, context));
            else if (partial->size++ < LONGEST_LINE)
                partial->text[partial->size - 1] = *next;
        }
    }
    for (int stream = 0; stream < HA_STREAMS; stream++)
        TRY(end_line(&partials[stream], visit, context));
    return NULL;
}
