/* The public report handle. Each kind of report embeds it as its first member. */
#pragma once

#include "base/output.h"
#include "base/warnings.h"

struct hotasm_report {
    ha_error *(*write)(struct hotasm_report *report, const struct ha_sink *sink);
    void (*destroy)(struct hotasm_report *report);
    const char *gate; /* why a gate tripped, or NULL */
};
