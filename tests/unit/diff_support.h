/* Compares functions that are given as text. */
#pragma once

#include "check.h"
#include "diff/compare.h"

/*
 * Instructions are separated by semicolons and may have a label of one word, as in "top: dec ecx;
 * jne top". Any other name that is branched to is a function.
 */
struct ha_pair_code compare_texts(struct ha_arena *arena, enum ha_arch arch, const char *base,
                                  const char *changed);

/* How many rows are neither the same nor noise. */
uint32_t count_differing_rows(const struct ha_pair_code *code);
