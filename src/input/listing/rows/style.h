/* Finds the instruction set and syntax of a function. */
#pragma once

#include "input/listing/draft.h"

/* For the builder's draft: by the options, what the text states, and what its rows look like. */
struct ha_parse_style ha_choose_style(struct ha_builder *builder);
/* After that: the name of the draft's instruction set if it has no descriptor, or ""; else NULL. */
const char *ha_foreign_set(const struct ha_builder *builder);
/* What the lines from the one last taken to the next blank clearly are, or HA_ARCH_UNKNOWN. */
enum ha_arch ha_arch_of_paragraph(const struct ha_builder *builder);
/* The instruction set that a text mentions, as in "elf64-littleaarch64" or "X64 RyuJIT". */
enum ha_arch ha_arch_mentioned(ha_str text);
/* Whether a line on its own reads as an instruction, of any instruction set. */
bool ha_is_surely_instruction(ha_str line);
/* The same, also where no register tells the instruction set, as in "ret" or "bl exit". */
bool ha_may_be_instruction(ha_str line);
