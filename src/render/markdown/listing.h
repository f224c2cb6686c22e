/* One function as an `assembly` block, in the form of BenchmarkDotNet's reports. */
#pragma once

#include "render/markdown/writer.h"

/* `number` tells its labels from those of other functions: M00_L00. */
HA_CHECKED ha_error *ha_markdown_listing(struct ha_markdown_section *section,
                                         const struct ha_report *report,
                                         const struct ha_function *function,
                                         const struct ha_code *code, size_t number,
                                         struct ha_arena *arena);
