/* Folded stacks, as flame graph scripts and speedscope read them: "main;work;sum 4915". */
#include "base/glyph.h"
#include "render/writers.h"
#include "report/flame.h"
#include "report/samples.h"

enum { FLUSH_BYTES = 1 << 16 };

/* The format has no escapes, so a semicolon in a name becomes a colon. */
static void put_name(struct ha_buffer *out, const char *name)
{
    size_t start = out->size;
    ha_put_printable(out, ha_str_of(*name ? name : HA_UNKNOWN_FUNCTION));
    for (size_t i = start; i < out->size; i++) {
        if (out->data[i] == ';')
            out->data[i] = ':';
    }
}

static ha_error *put_stack(struct ha_buffer *out, const struct ha_flame *flame,
                           const struct ha_flame_node *node)
{
    HA_AUTO_FREE ha_text_list names = {0};
    for (; node->parent != HA_NONE; node = &flame->nodes.items[node->parent])
        NEED(ha_vec_push(&names, flame->names.items[node->name].title));
    while (names.count) {
        put_name(out, names.items[--names.count]);
        ha_put(out, names.count ? ";" : "");
    }
    return NULL;
}

ha_error *ha_write_folded(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_AUTO_FLAME struct ha_flame flame = {0};
    HA_AUTO_FREE struct ha_buffer out = {0};
    TRY(ha_need_counts(report->subject, report->event, "folded"));
    TRY(ha_flame_of_subject(&flame, report->subject, report->event, &report->options->patterns));
    ha_vec_each (node, &flame.nodes) {
        if (!node->self[0].samples)
            continue;
        TRY(put_stack(&out, &flame, node));
        ha_put_char(&out, ' ');
        ha_put_decimal(&out, node->self[0].samples);
        ha_put_char(&out, '\n');
        if (out.size > FLUSH_BYTES)
            TRY(ha_sink_flush(sink, &out));
    }
    return ha_sink_flush(sink, &out);
}
