/* One function's fenced block in Markdown: folded if it is long, shortened if it must be. */
#include "base/glyph.h"
#include "render/markdown/writer.h"
#include "report/words/units.h"

enum { UNFOLDED_SECTIONS = 5, UNFOLDED_PASSAGES = 50, FEWEST_PASSAGES = 5 };

void ha_section_deinit(struct ha_markdown_section *section)
{
    ha_buffer_deinit(&section->lead);
    ha_buffer_deinit(&section->name);
    ha_buffer_deinit(&section->facts);
    ha_buffer_deinit(&section->notes);
    ha_buffer_deinit(&section->opening);
    ha_buffer_deinit(&section->body);
    ha_buffer_deinit(&section->closing);
    ha_vec_free(&section->passages);
}

ha_error *ha_section_mark(struct ha_markdown_section *section, double heat)
{
    NEED(ha_vec_push(&section->passages, (struct ha_passage){section->body.size, heat}));
    return NULL;
}

/* For <summary>, where Markdown does not apply. */
static void put_html_text(struct ha_buffer *out, ha_str text)
{
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && !strchr("<>&", text.data[plain]))
            plain++;
        ha_put_printable(out, ha_str_slice(text, 0, plain));
        if (plain < text.size)
            ha_putf(out, "&#%d;", text.data[plain]);
        text = ha_str_from(text, plain + 1);
    }
}

static void put_heading(struct ha_buffer *out, const struct ha_markdown_section *section,
                        bool folded)
{
    ha_put_str(out, ha_buffer_str(&section->lead));
    if (folded) {
        ha_put(out, "<details><summary><code>");
        put_html_text(out, ha_buffer_str(&section->name));
        ha_put(out, "</code>");
        put_html_text(out, ha_buffer_str(&section->facts));
        ha_put(out, "</summary>\n\n");
    } else if (!section->block_names_it) {
        ha_put(out, "#### ");
        ha_markdown_code(out, ha_buffer_str(&section->name), false);
        ha_put(out, section->facts.size ? " " : "");
        ha_markdown_prose(out, ha_buffer_str(&section->facts), false);
        ha_put(out, "\n\n");
    }
    ha_put_str(out, ha_buffer_str(&section->notes));
}

/* Longer than any run of backticks that starts a line, so that none can end the block. */
static size_t fence_size(ha_str body)
{
    size_t size = 3;
    while (body.size) {
        ha_str line = ha_str_trim(ha_str_cut(&body, '\n'));
        size_t ticks = 0;
        while (ha_str_skip(&line, "`"))
            ticks++;
        size = HA_MAX(size, ticks + 1);
    }
    return size;
}

/* Stands for `count` passages, unless their own `text` is no longer. */
static void put_gap(struct ha_buffer *out, const struct ha_markdown_section *section, size_t count,
                    ha_str text)
{
    size_t start = out->size;
    ha_putf(out, "%s... ", section->gap_start);
    ha_put_counted(out, count, section->passage_noun);
    ha_put(out, " left out\n");
    if (text.size <= out->size - start) {
        out->size = start;
        ha_put_str(out, text);
    }
}

/* Keeps the passages whose rank is below `kept`; all of them if `ranks` is NULL. */
static void put_whole(struct ha_buffer *out, const struct ha_markdown_section *section,
                      size_t position, const size_t *ranks, size_t kept)
{
    ha_str body = ha_buffer_str(&section->body);
    bool folded = position >= UNFOLDED_SECTIONS || section->passages.count > UNFOLDED_PASSAGES;
    size_t fence = fence_size(body), done = 0, gap = 0;
    put_heading(out, section, folded);
    ha_put_repeat(out, '`', fence);
    ha_putf(out, "%s\n", section->language);
    ha_put_str(out, ha_buffer_str(&section->opening));
    for (size_t i = 0; i < section->passages.count; i++) {
        if (ranks && ranks[i] >= kept) {
            gap++;
            continue;
        }
        size_t start = i ? section->passages.items[i - 1].end : 0;
        if (gap)
            put_gap(out, section, gap, ha_str_slice(body, done, start));
        gap = 0;
        done = section->passages.items[i].end;
        ha_put_str(out, ha_str_slice(body, start, done));
    }
    put_gap(out, section, gap, ha_str_from(body, done));
    ha_put_str(out, ha_buffer_str(&section->closing));
    ha_put_repeat(out, '`', fence);
    ha_put(out, folded ? "\n\n</details>\n\n" : "\n\n");
}

struct ranked {
    double heat;
    size_t index;
};

static int hottest_first(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->heat != b->heat ? HA_ORDER(b->heat, a->heat) : HA_ORDER(a->index, b->index);
}

/* A passage takes on the heat of its neighbours, fading, so that hot rows keep their context. */
static size_t *rank_passages(const struct ha_markdown_section *section, struct ha_arena *arena)
{
    static const double fading = 0.25;
    size_t count = section->passages.count;
    struct ranked *order = ha_arena_new(arena, struct ranked, count);
    size_t *ranks = ha_arena_new(arena, size_t, count);
    if (!order || !ranks)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        double before = i ? order[i - 1].heat * fading : 0;
        order[i] = (struct ranked){HA_MAX(section->passages.items[i].heat, before), i};
    }
    for (size_t i = count; i-- > 1;)
        order[i - 1].heat = HA_MAX(order[i - 1].heat, order[i].heat * fading);
    ha_sort(order, count, sizeof *order, hottest_first);
    for (size_t i = 0; i < count; i++)
        ranks[order[i].index] = i;
    return ranks;
}

/* Writes the section if it fits. */
static bool try_put(struct ha_buffer *out, const struct ha_markdown_section *section,
                    size_t position, const size_t *ranks, size_t kept, size_t room)
{
    size_t start = out->size;
    put_whole(out, section, position, ranks, kept);
    if (out->size - start <= room)
        return true;
    out->size = start;
    return false;
}

ha_error *ha_put_section(struct ha_buffer *out, const struct ha_markdown_section *section,
                         size_t position, size_t room, bool *shortened)
{
    NEED(!(section->lead.failed || section->name.failed || section->facts.failed ||
           section->notes.failed || section->opening.failed || section->body.failed ||
           section->closing.failed));
    *shortened = !try_put(out, section, position, NULL, 0, room);
    if (!*shortened)
        return NULL;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    const size_t *ranks;
    NEED(ranks = rank_passages(section, &arena));
    size_t start = out->size;
    size_t too_many =
        HA_FIRST_WHERE(kept, section->passages.count,
                       (out->size = start, !try_put(out, section, position, ranks, kept, room)));
    out->size = start;
    if (too_many > FEWEST_PASSAGES)
        try_put(out, section, position, ranks, too_many - 1, room);
    return NULL;
}
