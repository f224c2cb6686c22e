/* The wording of reports, for programs with a layout of their own. */
#include "api/report.h"
#include "base/glyph.h"
#include "report/words/causes.h"
#include "report/words/diff.h"
#include "report/words/report.h"

static void put_of_pair(struct ha_buffer *out, const struct ha_diff *diff, hotasm_phrase phrase,
                        const struct ha_pair *pair)
{
    if (phrase == HOTASM_PAIR_BASE || phrase == HOTASM_PAIR_NEW)
        ha_put_pair_value(out, diff, pair, phrase == HOTASM_PAIR_NEW);
    else if (phrase == HOTASM_PAIR_CHANGE)
        ha_put_pair_change(out, diff, pair);
    else if (phrase == HOTASM_PAIR_CODE)
        ha_put_pair_code(out, diff, pair);
    else if (phrase == HOTASM_PAIR_NAME)
        ha_put_pair_name(out, diff, pair);
    else if (phrase == HOTASM_PAIR_FACTS)
        ha_put_pair_facts(out, diff, pair);
    else if (phrase == HOTASM_PAIR_WHY)
        ha_put_why(out, diff, pair);
}

static void put_of_diff(struct ha_buffer *out, const struct ha_diff *diff, hotasm_phrase phrase,
                        size_t index)
{
    if (phrase == HOTASM_HEADLINE)
        ha_put_verdict(out, diff);
    else if (phrase == HOTASM_NOTES)
        ha_put_diff_notes(out, diff, "strict mode");
    else if (phrase > HOTASM_BENCHMARK_CHANGE && index < diff->unfolded.count)
        put_of_pair(out, diff, phrase, &diff->unfolded.items[index]);
    else if (phrase == HOTASM_BENCHMARK_CHANGE && index < diff->benchmarks.count)
        ha_put_benchmark_change(out, &diff->benchmarks.items[index]);
    else if (phrase < HOTASM_BENCHMARK_CHANGE && index < diff->benchmarks.count)
        ha_put_benchmark_cost(out, &diff->benchmarks.items[index], phrase == HOTASM_BENCHMARK_NEW);
}

const char *hotasm_report_phrase(hotasm_report *report, hotasm_phrase phrase, size_t index)
{
    report->text.size = 0;
    if (report->diff)
        put_of_diff(&report->text, report->diff, phrase, index);
    else if (report->show && phrase == HOTASM_HEADLINE)
        ha_put_report_summary(&report->text, &report->show->report);
    else if (report->show && phrase == HOTASM_NOTES)
        ha_put_other_events(&report->text, &report->show->report);
    return ha_buffer_text(&report->text);
}

int hotasm_next_glyph(const char **text, int ascii, char glyph[16])
{
    enum { LONGEST_CHARACTER = 4 };
    ha_str rest = {*text, strnlen(*text, LONGEST_CHARACTER)};
    if (!rest.size)
        return -1;
    struct ha_glyph next = ha_next_glyph(&rest, ascii);
    memcpy(glyph, next.text, next.size);
    glyph[next.size] = '\0';
    *text = rest.data;
    return (int)next.width;
}
