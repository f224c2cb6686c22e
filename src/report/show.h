/* The report of one subject. */
#pragma once

#include "analysis/selection.h"
#include "model/report.h"

/* A report, and what it owns. */
struct ha_show {
    struct ha_report report;
    ha_subject *part;         /* what the report sees of the caller's subject; NULL for all of it */
    ha_subject *groups;       /* of that, with the option "by"; else NULL */
    ha_options group_options; /* the caller's, without the patterns, which chose what is grouped */
    struct ha_selection selection;
    struct ha_warnings warnings;
};

/* Without code it is the table alone. The options and the subject must outlive it. */
HA_CHECKED ha_error *ha_show_create(const ha_options *options, const ha_subject *subject,
                                    bool with_code, struct ha_show **show);
void ha_show_destroy(struct ha_show *show);
