/* The steps of ha_analyse(), in the order in which they run. */
#pragma once

#include "analysis/analysis.h"
#include "isa/descriptor.h"

/* references.c */

/* Names what each row refers to by itself, and turns branches within the function into labels. */
HA_CHECKED ha_error *ha_resolve_references(struct ha_analysis *analysis);

/* describe.c */

/* Linux maps nothing lower. A board's code may start at 0, where most numbers are just numbers. */
enum { HA_LOWEST_ADDRESS = 0x10000 };
/* The row that starts at `address`, or HA_NONE. */
uint32_t ha_row_starting_at(const struct ha_analysis *analysis, uint64_t address);
bool ha_read_integer(const struct ha_analysis *analysis, uint64_t address, size_t size,
                     uint64_t *value);
/* What a row that makes this use of `address` refers to. `access` is for HA_USE_MEMORY. */
HA_CHECKED ha_error *ha_describe(struct ha_analysis *analysis, uint64_t address, enum ha_use use,
                                 const struct ha_memory_operand *access,
                                 struct ha_reference *reference);

/* Whether a number is an address here, and of what. The kind is HA_REFERENT_NONE if it is none. */
HA_CHECKED ha_error *ha_describe_number(struct ha_analysis *analysis, uint64_t number,
                                        struct ha_reference *reference);
/* The same for a number that the row makes or compares with, whose use may speak against that. */
HA_CHECKED ha_error *ha_describe_made_number(struct ha_analysis *analysis,
                                             const struct ha_instruction *row, uint64_t number,
                                             struct ha_reference *reference);
/* Adds the value of the constant that a memory operand reads, where that says more than a name. */
HA_CHECKED ha_error *ha_describe_memory(struct ha_analysis *analysis,
                                        const struct ha_memory_operand *access,
                                        struct ha_reference *reference);

/* data.c */

/* Notes that these bytes are data, if they lie in the function and were decoded as code. */
HA_CHECKED ha_error *ha_note_data(struct ha_analysis *analysis, uint64_t address, size_t size);
/* The same for an entry of a table, which must become a row of its own. */
HA_CHECKED ha_error *ha_note_table_entry(struct ha_analysis *analysis, uint64_t address,
                                         size_t size);
/* Forgets the notes about bytes that turn out to be run. Needs blocks. */
HA_CHECKED ha_error *ha_confirm_data(struct ha_analysis *analysis);

/* blocks.c */

/* Numbers the labels and divides the rows into blocks. It can be done again after new cases. */
HA_CHECKED ha_error *ha_find_blocks(struct ha_code *code, struct ha_arena *arena);

/* follow.c */

/* Follows constants through registers, to jump tables and to addresses that are built in steps. */
HA_CHECKED ha_error *ha_follow_registers(struct ha_analysis *analysis);

/* edges.c */

/*
 * Marks the rows that take an address only to compare with it, and names an array's end after the
 * array. Needs loops.
 */
HA_CHECKED ha_error *ha_find_bounds(struct ha_analysis *analysis);

/* boxed.c: marks numbers that may be pointers, with a tag or in a table. */
void ha_find_boxed_pointers(const struct ha_code *code);

/* numbers.c */

/* Finds the immediates and displacements that are addresses by themselves. */
HA_CHECKED ha_error *ha_find_absolute_addresses(struct ha_analysis *analysis);

/* Settles the guesses that their use shows to be right. */
void ha_confirm_handles(const struct ha_analysis *analysis);

/* strings.c */

/* Gives the nameless addresses that come with the length of some text that text. Needs labels. */
HA_CHECKED ha_error *ha_find_counted_strings(struct ha_analysis *analysis);

/* loops.c */

HA_CHECKED ha_error *ha_find_loops(struct ha_code *code, struct ha_arena *arena);
