/* The parts of the lines that perf annotate prints. */
#pragma once

#include "base/buffer.h"
#include "model/cost.h"

enum { HA_PERF_COLUMNS = 16 };

enum ha_perf_unit { HA_PERF_PERCENT, HA_PERF_SAMPLES, HA_PERF_PERIOD };

struct ha_perf_header {
    ha_str events; /* one name, or several with commas */
    ha_str object;
    enum ha_perf_unit unit;
    bool has_cycles;      /* "IPC" and "Cycle" columns follow the figures */
    bool is_global;       /* percentages are of the whole event */
    bool is_whole_event;  /* `total` is the event's, and not the function's */
    struct ha_cost total; /* each part is 0 unless it is stated exactly */
    uint64_t frequency;
};

struct ha_perf_line {
    uint64_t figures[HA_PERF_COLUMNS]; /* percentages are in HA_PERCENT_UNITs */
    unsigned figure_count;
    bool is_stdio; /* it has the colon of --stdio after the figures */
    bool has_arrow, has_label;
    uint64_t label;  /* an offset or an address */
    ha_str position; /* "file.c:12", if that stands first */
    ha_str text;
};

/* "Samples: ... of event ..." or "Percent | Source code & Disassembly of ...". */
bool ha_read_perf_header(ha_str line, struct ha_perf_header *header);
/* Removes the heading of the first column, which the terminal interface puts before a row. */
bool ha_cut_perf_heading(ha_str *line, struct ha_perf_header *header);
/* "NAME() PATH", or from the terminal interface "NAME  PATH [Percent: local period]". */
bool ha_split_perf_title(ha_str line, ha_str *name, ha_str *object);
struct ha_perf_line ha_split_perf_line(ha_str line, const struct ha_perf_header *header);

void ha_put_perf_event(struct ha_buffer *out, const struct ha_perf_header *header, unsigned column);
enum ha_precision ha_perf_precision(const struct ha_perf_header *header);
