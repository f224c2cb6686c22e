/* The lines of a transcript, without colours, each with the times of its two ends. */
#pragma once

#include "model/transcript.h"

struct ha_timed_line {
    ha_str text;
    uint64_t begin, end;
};

typedef ha_error *ha_line_visitor(void *context, const struct ha_timed_line *line);

/* In the order of their ends. Lines that are empty or far too long for a score are left out. */
HA_CHECKED ha_error *ha_visit_lines(const struct ha_transcript *transcript, ha_line_visitor *visit,
                                    void *context);
