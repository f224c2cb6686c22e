/* A diff as Markdown. */
#include "render/text/diff.h"
#include "base/glyph.h"
#include "render/diff_stream.h"
#include "render/markdown/writer.h"
#include "render/writers.h"
#include "report/words/causes.h"
#include "report/words/diff.h"

struct shown {
    const struct ha_diff *diff;
    HA_VEC(size_t) pairs; /* those with a section */
};

static void shown_deinit(struct shown *shown)
{
    ha_vec_free(&shown->pairs);
}

/* The head is never shortened, so a comment's has only the first few. */
static void put_benchmarks(struct ha_buffer *out, const struct ha_diff *diff)
{
    size_t start = out->size,
           room = diff->options->max_chars ? diff->options->max_chars / 4 : SIZE_MAX, shown = 0;
    ha_put(out, "| Base | New | Change | Benchmark |\n|--:|--:|:--|:--|\n");
    for (; shown < diff->benchmarks.count && out->size - start < room; shown++) {
        const struct ha_benchmark *benchmark = &diff->benchmarks.items[shown];
        for (int side = 0; side < HA_SIDES; side++) {
            ha_put(out, "| ");
            ha_put_benchmark_cost(out, benchmark, side);
            ha_put_char(out, ' ');
        }
        const char *emphasis = benchmark->cost.verdict == HA_VERDICT_SLOWER ? "**" : "";
        ha_putf(out, "| %s", emphasis);
        ha_put_benchmark_change(out, benchmark);
        ha_putf(out, "%s | ", emphasis);
        ha_markdown_code(out, ha_str_of(benchmark->name), true);
        ha_put(out, " |\n");
    }
    if (shown < diff->benchmarks.count)
        ha_putf(out, "| | | | %zu more |\n", diff->benchmarks.count - shown);
    ha_put_char(out, '\n');
}

static void put_head(struct ha_buffer *out, const struct ha_diff *diff, struct ha_buffer *scratch)
{
    ha_put(out, "### ");
    ha_put_verdict(scratch, diff);
    ha_markdown_made_paragraph(out, scratch);
    ha_put_diff_notes(scratch, diff, "--strict");
    ha_markdown_made_list(out, scratch);
    if (diff->benchmarks.count)
        put_benchmarks(out, diff);
}

static void put_table_row(struct ha_buffer *out, const struct ha_diff *diff,
                          const struct ha_pair *pair, struct ha_buffer *scratch)
{
    for (int side = 0; side < HA_SIDES; side++) {
        ha_put(out, "| ");
        ha_put_pair_value(out, diff, pair, side);
        ha_put_char(out, ' ');
    }
    const char *emphasis = ha_pair_direction(diff, pair) > 0 ? "**" : "";
    ha_putf(out, "| %s", emphasis);
    ha_put_pair_change(out, diff, pair);
    ha_putf(out, "%s | ", emphasis);
    ha_put_pair_code(scratch, diff, pair);
    ha_markdown_made(out, scratch, true);
    ha_put(out, " | ");
    ha_put_pair_name(scratch, diff, pair);
    (ha_is_remainder(pair) ? ha_markdown_prose : ha_markdown_code)(out, ha_buffer_str(scratch),
                                                                   true);
    scratch->size = 0;
    ha_put(out, " |\n");
}

static void put_table(struct ha_buffer *out, const struct ha_diff *diff, struct ha_buffer *scratch)
{
    ha_putf(out, "| Base | New | %s | Code | Function |\n|--:|--:|--:|:--|:--|\n",
            ha_change_heading(diff));
    ha_vec_each (pair, &diff->pairs)
        put_table_row(out, diff, pair, scratch);
}

static int by_reason(const void *left, const void *right)
{
    const struct ha_pair *a = *(const struct ha_pair *const *)left;
    const struct ha_pair *b = *(const struct ha_pair *const *)right;
    int order = strcmp(a->problem, b->problem);
    return order ? order : HA_ORDER(a, b);
}

static ha_error *add_problems(struct ha_markdown *document, const struct ha_diff *diff)
{
    HA_AUTO_FREE HA_VEC(const struct ha_pair *) pairs = {0};
    ha_vec_each (pair, &diff->pairs) {
        if (pair->problem)
            NEED(ha_vec_push(&pairs, pair));
    }
    ha_vec_sort(&pairs, by_reason);
    ha_vec_each (at, &pairs) {
        bool is_first = at == pairs.items || strcmp(at[-1]->problem, (*at)->problem) != 0;
        ha_markdown_problem(document, (*at)->problem, is_first, (*at)->name);
    }
    return NULL;
}

/* Each line starts with a figure or a heading, so none can end the block. */
static void put_part_table(struct ha_buffer *out, const struct ha_diff *diff,
                           const struct ha_pair *pair)
{
    HA_AUTO_FREE struct ha_buffer table = {0};
    ha_put_part_table(&table, diff, pair);
    ha_put(out, "```text\n");
    for (ha_str lines = ha_buffer_str(&table); lines.size;) {
        ha_put_printable(out, ha_str_cut(&lines, '\n'));
        ha_put_char(out, '\n');
    }
    ha_put(out, "```\n\n");
    out->failed |= table.failed;
}

static uint64_t section_weight(const void *context, size_t index)
{
    const struct shown *shown = context;
    return ha_pair_weight(&shown->diff->pairs.items[shown->pairs.items[index]]);
}

static ha_error *fill_section(const void *context, const struct ha_stream_item *item,
                              struct ha_markdown_section *section)
{
    const struct shown *shown = context;
    const struct ha_diff *diff = shown->diff;
    const struct ha_pair *pair = &diff->pairs.items[shown->pairs.items[item->index]];
    HA_AUTO_FREE struct ha_buffer text = {0};
    struct ha_pair_code code;
    TRY(ha_diff_load(diff, ha_load_for(item, false), pair, &code));
    ha_put_pair_name(&section->name, diff, pair);
    ha_put_pair_facts(&section->facts, diff, pair);
    ha_put_causes(&text, diff, pair);
    ha_put_pair_notes(&text, diff, pair, &code, "--strict");
    ha_markdown_made_list(&section->notes, &text);
    if (pair->part_count)
        put_part_table(&section->notes, diff, pair);
    section->language = "diff";
    section->gap_start = "     ";
    section->passage_noun = "line";
    ha_put_pair_rows(&text, diff, &code, true);
    NEED(!text.failed);
    /* If not all of it fits, changed lines are kept, and their context before the rest. */
    for (ha_str lines = ha_buffer_str(&text); lines.size;) {
        ha_str line = ha_str_cut(&lines, '\n');
        ha_put_str(&section->body, line);
        ha_put_char(&section->body, '\n');
        TRY(ha_section_mark(section, line.size && line.data[0] != ' '));
    }
    return NULL;
}

ha_error *ha_write_diff_markdown(const struct ha_diff *diff, const struct ha_sink *sink)
{
    HA_SCOPED(shown_deinit) struct shown shown = {diff};
    HA_AUTO_FREE struct ha_buffer scratch = {0};
    HA_AUTO_MARKDOWN struct ha_markdown document = {diff->options, diff->warnings};
    put_head(&document.head, diff, &scratch);
    put_table(&document.table, diff, &scratch);
    ha_put_left_out(&scratch, diff);
    ha_markdown_made_paragraph(&document.remainder, &scratch);
    TRY(add_problems(&document, diff));
    for (size_t i = 0; i < diff->pairs.count; i++) {
        if (ha_pair_has_section(diff, &diff->pairs.items[i]))
            NEED(ha_vec_push(&shown.pairs, i));
    }
    document.sections = (struct ha_ordered_writer){
        .count = shown.pairs.count, .weight = section_weight, .context = &shown};
    document.fill = fill_section;
    return ha_markdown_write(&document, sink);
}
