/* The files of Valgrind's callgrind. */
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "model/counts.h"

/* Texts are parts of the file. */
struct ha_counted_line {
    ha_str object, function;
    uint64_t address; /* link-time; 0 if the file has none */
    struct ha_counts counts;
    /* Instead of counts of its own, a line may tell of calls. */
    uint64_t calls, callee_address;
    ha_str callee_object, callee;
};

typedef ha_error *ha_count_listener(void *context, const struct ha_counted_line *line);

struct ha_callgrind_facts {
    unsigned kinds; /* bits of enum ha_count_kind */
    ha_str command;
    bool is_whole;
};

HA_CHECKED ha_error *ha_parse_callgrind(ha_str text, ha_count_listener *listener, void *context,
                                        struct ha_callgrind_facts *facts);
