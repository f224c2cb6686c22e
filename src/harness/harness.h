/* A benchmark harness, as the lines that it prints. To add one, add an entry to harnesses.c. */
#pragma once

#include "base/str.h"

/* The named groups of a rule's pattern. What a line lacks is taken from earlier notes. */
enum ha_score_field {
    HA_SCORE_NAME,
    HA_SCORE_DETAIL,  /* follows the name, as parameters do */
    HA_SCORE_VARIANT, /* is shown only where it tells two benchmarks of one name apart */
    HA_SCORE_FIGURE,
    HA_SCORE_UNIT,  /* of a time per operation: "ns" */
    HA_SCORE_PER,   /* of a rate: the "s" of "ops/s" */
    HA_SCORE_SCALE, /* of a rate: "k", "M" or "G" */
    HA_SCORE_COUNT, /* of the operations that were measured */
    HA_SCORE_FIELDS
};

/* What a line tells. Each but the first three comes at the end of what it tells of. */
enum ha_line_kind {
    HA_LINE_NOTE,     /* fields for later lines */
    HA_LINE_IGNORED,  /* it looks like a score but is none; the name noted so far is dropped */
    HA_LINE_RESULT,   /* a score of phases that other lines told */
    HA_LINE_WARM_UP,  /* a phase that does not count */
    HA_LINE_MEASURED, /* a phase that counts, whose score comes later */
    HA_LINE_SCORE,    /* a phase that counts, with its score */
    HA_LINE_SUMMARY,  /* the same, if the benchmark has no other score */
};

struct ha_line_rule {
    enum ha_line_kind kind;
    const char *pattern; /* PCRE2, over bytes */
};

/* Its arrays end at the first empty entry. */
struct ha_harness {
    const char *name;
    struct ha_line_rule rules[10]; /* the first that matches a line has it */
    bool has_decimal_commas;       /* it follows the locale, and never groups digits */
    /* Cuts a name out of all the text before a figure. NULL where the pattern does that. */
    ha_str (*find_name)(ha_str text);

    /* What shows that a profile is of this harness. */
    const char *arguments[3]; /* parts of the command */
    const char *functions[3]; /* parts of a sampled function's name */
    const char *symbols[3];   /* starts of any symbol of a sampled binary */
};

/* Ends with one that has no name. */
extern const struct ha_harness ha_harnesses[];
/* Any line with a time per operation or a rate. It applies where no harness does. */
extern const struct ha_harness ha_any_harness;
