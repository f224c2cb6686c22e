/* Perl-compatible regular expressions, with bounded backtracking. For one thread at a time. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct ha_regex;

HA_CHECKED ha_error *ha_regex_create(const char *text, struct ha_regex **regex);
void ha_regex_destroy(struct ha_regex *regex);

bool ha_regex_match(struct ha_regex *regex, ha_str text);

/* These are about the last match. A group that took no part in it is empty. */

/* Up to the last that matched, the whole included. */
int ha_regex_group_count(const struct ha_regex *regex);
ha_str ha_regex_group(const struct ha_regex *regex, int number);
ha_str ha_regex_named(const struct ha_regex *regex, const char *name);
