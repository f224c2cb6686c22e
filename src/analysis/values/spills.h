/*
 * Follows pages and the GOT's address through the stack slots that they are spilled to. Nothing
 * but the compiler can refer to such a slot, so calls and stores through pointers leave it alone.
 */
#pragma once

#include "analysis/values/values.h"

enum { HA_MOST_SLOTS = 24 };

/* Where one function spills to. Zero is empty. */
struct ha_slot_places {
    unsigned count;
    struct {
        uint8_t base;
        int32_t offset; /* from the stack pointer as it would be at a `depth` of 0 */
    } at[HA_MOST_SLOTS];
};

/* What the slots hold before some row. Zero knows nothing. */
struct ha_slots {
    int32_t depth;  /* how far the stack pointer has moved */
    uint32_t known; /* a bit for each slot */
    uint32_t rows[HA_MOST_SLOTS];
};

/* Applies a row, whose other effects `registers` already shows, to the slots and from them. */
void ha_run_spills(struct ha_slot_places *places, struct ha_slots *slots,
                   const struct ha_instruction *row, const struct ha_step *steps,
                   const struct ha_effect *effect, uint32_t *registers);
/* Keeps in `known` what also holds in `other`, and tells whether that changed it. */
bool ha_meet_slots(const struct ha_slot_places *places, struct ha_slots *known,
                   const struct ha_slots *other, const struct ha_step *steps, enum ha_arch arch);
