/* What the files about Java give its descriptor. The functions are those of struct ha_runtime. */
#pragma once

#include "runtime/runtime.h"

#define HA_JVM_FILE "libjvm.so"

/* addresses.c */
HA_CHECKED ha_error *ha_java_mark_addresses(const struct ha_symbol *symbol, struct ha_code *code);

/* patches.c */
void ha_java_label_patches(const struct ha_symbol *symbol, struct ha_code *code);

/* live.c */
HA_CHECKED void *ha_java_attach(struct ha_memory memory, struct ha_warnings *warnings);
void ha_java_detach(void *reader);
void ha_java_refresh(void *reader);
HA_CHECKED ha_error *ha_java_is_freed(void *reader, const struct ha_symbol *symbol, bool *is_freed);
HA_CHECKED ha_error *ha_java_read_function(void *reader, struct ha_arena *arena,
                                           struct ha_symbol *symbol);
HA_CHECKED ha_error *ha_java_name_address(void *reader, uint64_t address, enum ha_use use,
                                          struct ha_arena *arena, struct ha_referent *referent,
                                          struct ha_clue *clue);
HA_CHECKED ha_error *ha_java_name_rows(void *reader, const struct ha_code *code,
                                       struct ha_facts *facts);
HA_CHECKED ha_error *ha_java_find_code(void *reader, uint64_t address, uint64_t now,
                                       struct ha_arena *arena, struct ha_symbol *symbol);
HA_CHECKED ha_error *ha_java_describe_code(void *reader, const struct ha_memory *last,
                                           struct ha_arena *arena, struct ha_symbol *symbol);

void ha_java_frame_at(void *reader, uint64_t pc, bool is_innermost, struct ha_frame_rule *rule);
