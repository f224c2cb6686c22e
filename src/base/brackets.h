/*
 * The one scanner of bracketed text: generic arguments and parameters in names, and operands.
 * The signs of "operator<", "operator()", "<<" and "->" are no brackets.
 */
#pragma once

#include "base/str.h"

/* A run of plain text, or a group with its brackets and all that is nested in it. */
struct ha_part {
    ha_str text;
    char bracket; /* that opens the group; 0 for plain text */
    size_t start;
};

/*
 * Moves `part`, which starts as zero, on to the next one. Only the brackets that `openers` lists
 * count. A group that is never closed reaches to the end.
 */
bool ha_next_part(ha_str text, const char *openers, struct ha_part *part);

#define ha_each_part(part, text, openers) \
    for (struct ha_part part = {0}; ha_next_part(text, openers, &(part));)

/* Where the first of these characters stands outside brackets of any kind, or the text's size. */
size_t ha_find_outside_brackets(ha_str text, const char *stops);
