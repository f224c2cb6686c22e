/* Headers, titles and rows of perf annotate, in the spellings of perf 3 to 6. */
#include "input/listing/dialect/perf_line.h"

#include "input/listing/scan.h"

static bool cut_unit(ha_str *line, enum ha_perf_unit *unit)
{
    static const char *const headings[] = {
        [HA_PERF_PERCENT] = "Percent", [HA_PERF_SAMPLES] = "Samples", [HA_PERF_PERIOD] = "Period"};
    for (size_t i = 0; i < HA_COUNT(headings); i++) {
        if (ha_first(*line) == headings[i][0] && ha_cut_phrase(line, headings[i])) {
            *unit = (enum ha_perf_unit)i;
            return true;
        }
    }
    return false;
}

bool ha_cut_perf_heading(ha_str *line, struct ha_perf_header *header)
{
    enum ha_perf_unit unit;
    ha_str rest = *line;
    if (!cut_unit(&rest, &unit))
        return false;
    bool has_cycles = ha_str_starts(ha_skip_arrows(rest), "IPC");
    if (rest.size && !has_cycles && !(rest.data[0] & 0x80) && rest.data[0] != '|')
        return false;
    header->unit = unit;
    header->has_cycles = has_cycles;
    *line = has_cycles ? ha_str_of("") : rest;
    return true;
}

/* "anon group { cycles, instructions }" names its events inside the braces. */
static void set_events(struct ha_perf_header *header, ha_str names)
{
    header->events = ha_str_has(names, "{") ? ha_before(ha_after(names, "{"), "}") : names;
}

/* "301K of event 'cpu-clock', 49999 Hz, Event count (approx.): 6038960000, [percent: ...]" */
static bool read_event_header(ha_str line, struct ha_perf_header *header)
{
    uint64_t samples;
    if (!ha_str_number(&line, 10, &samples) || !ha_str_has(line, "of event"))
        return false;
    ha_str names = ha_after(line, "'"), rest = ha_after(names, "'");
    set_events(header, ha_before(names, "'"));
    header->is_whole_event = true;
    /* The count is rounded if it has a unit, and is the sum over a group. */
    header->total.samples =
        ha_is_space(ha_first(line)) && !ha_str_has(line, "of events") ? samples : 0;
    ha_number_after(rest, "(approx.):", &header->total.period);
    if (ha_str_has(rest, "Hz"))
        ha_number_after(rest, ",", &header->frequency);
    return true;
}

/* "OBJECT for EVENT (558 samples, percent: local period)" */
static void read_function_header(ha_str line, struct ha_perf_header *header)
{
    size_t open = ha_str_find_last(line, " (");
    ha_str subject = ha_str_slice(line, 0, open);
    header->object = ha_before(subject, " for ");
    set_events(header, ha_after(subject, " for "));
    ha_number_after(ha_str_from(line, open), "(", &header->total.samples);
}

bool ha_read_perf_header(ha_str line, struct ha_perf_header *header)
{
    ha_str rest = line;
    enum ha_perf_unit unit;
    if (ha_cut_phrase(&rest, "Samples:")) {
        if (!read_event_header(rest, header))
            return false;
    } else if (cut_unit(&rest, &unit) && ha_cut_phrase(&rest, "|") &&
               ha_cut_phrase(&rest, "Source code & Disassembly of ")) {
        header->unit = unit;
        read_function_header(rest, header);
    } else {
        return false;
    }
    header->is_global = ha_str_has(line, "percent: global");
    return true;
}

bool ha_split_perf_title(ha_str line, ha_str *name, ha_str *object)
{
    line = ha_trim_end(ha_before(line, "[Percent:"));
    size_t path = HA_MIN(ha_str_find(line, " /"), ha_str_find(line, "() [") + 2);
    if (path >= line.size && ha_str_ends(line, "]") && ha_str_has(line, "kernel"))
        path = ha_str_find_last(line, " [");
    *name = ha_trim_end(ha_str_slice(line, 0, path));
    *object = ha_str_from(line, path + 1);
    bool has_brackets = ha_cut_suffix(name, "()");
    return name->size && object->size > 1 && !strchr("/*", object->data[1]) &&
           !ha_is_digit(name->data[0]) && (has_brackets || !ha_str_has(*object, " "));
}

static bool cut_figure(ha_str *line, bool has_counts, uint64_t *figure)
{
    ha_str rest = *line;
    if (ha_str_starts(rest, "00") || ha_str_ends(rest, ">:") ||
        !(has_counts ? ha_str_number(&rest, 10, figure) : ha_cut_decimal(&rest, false, figure)))
        return false;
    ha_str_skip(&rest, "%");
    bool ends = !rest.size || ha_is_space(rest.data[0]) || rest.data[0] & 0x80 ||
                (rest.data[0] == ':' && !has_counts);
    if (ends)
        *line = ha_skip_space(rest);
    return ends;
}

static bool has_flow_arrow(ha_str drawn)
{
    for (size_t i = 0; i + 1 < drawn.size; i++) {
        if (drawn.data[i] == '\xe2' && drawn.data[i + 1] == '\x86')
            return true;
    }
    return false;
}

static ha_str cut_drawing(ha_str line, struct ha_perf_line *parts)
{
    ha_str rest = ha_skip_arrows(line);
    parts->has_arrow |= has_flow_arrow(ha_str_slice(line, 0, line.size - rest.size));
    return rest;
}

static void cut_label(ha_str *line, struct ha_perf_line *parts)
{
    ha_str rest = *line;
    parts->has_label = ha_str_number(&rest, 16, &parts->label) && ha_str_skip(&rest, ":") &&
                       (ha_is_space(ha_first(rest)) || ha_first(rest) & 0x80);
    if (parts->has_label)
        *line = rest;
}

/* The terminal interface ends each line with a piece of its scroll bar. */
static ha_str without_scroll_bar(ha_str line)
{
    if (!line.size || !memchr(line.data, '\xe2', line.size))
        return line;
    return ha_trim_end(ha_before(ha_before(line, "▒"), "◆"));
}

/* A profile with branch records has two more columns: "1.20" and "3" or "3(1/9)". */
static ha_str skip_cycles(ha_str line)
{
    for (ha_str rest = line;; line = rest = ha_skip_space(rest)) {
        ha_str word = ha_str_word(&rest);
        if (!word.size || ha_str_starts(word, "00") || ha_skip_any(word, "0123456789.,(/)").size)
            return line;
    }
}

struct ha_perf_line ha_split_perf_line(ha_str line, const struct ha_perf_header *header)
{
    bool has_counts = header->unit != HA_PERF_PERCENT;
    struct ha_perf_line parts = {0};
    ha_str rest = line = without_scroll_bar(line), file;
    uint64_t number;
    if (ha_is_letter(ha_first(line)) && ha_split_position(ha_str_word(&rest), &file, &number)) {
        parts.position = ha_str_slice(line, 0, line.size - rest.size);
        line = ha_skip_space(rest);
    }
    while (parts.figure_count < HA_PERF_COLUMNS &&
           cut_figure(&line, has_counts, &parts.figures[parts.figure_count]))
        parts.figure_count++;
    parts.is_stdio = ha_str_skip(&line, ":");
    if (!parts.is_stdio)
        ha_str_skip(&line, "|");
    line = cut_drawing(line, &parts);
    if (header->has_cycles && !parts.is_stdio)
        line = cut_drawing(skip_cycles(line), &parts);
    if (parts.figure_count || !parts.is_stdio)
        cut_label(&line, &parts);
    rest = line;
    /* --stdio numbers the lines that are no rows, but not as the source file does. */
    if (parts.is_stdio && !parts.has_label && !ha_str_starts(line, "00") &&
        ha_str_number(&rest, 10, &number) && (!rest.size || ha_is_space(rest.data[0])))
        line = rest;
    parts.text = cut_drawing(line, &parts);
    return parts;
}

void ha_put_perf_event(struct ha_buffer *out, const struct ha_perf_header *header, unsigned column)
{
    ha_str names = header->events, name = {0};
    for (unsigned i = 0; i <= column; i++) {
        name = ha_str_trim(ha_before(names, ", "));
        names = ha_after(names, ", ");
    }
    ha_put_str(out, name.size ? name : ha_str_of("samples"));
    if (!name.size && column)
        ha_putf(out, " %u", column + 1);
}

enum ha_precision ha_perf_precision(const struct ha_perf_header *header)
{
    if (header->unit != HA_PERF_PERCENT)
        return header->unit == HA_PERF_SAMPLES ? HA_EXACT : HA_ESTIMATED;
    return header->is_global ? HA_PERCENT_OF_TOTAL : HA_PERCENT_OF_FUNCTION;
}
