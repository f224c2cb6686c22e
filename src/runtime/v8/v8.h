/* What the files about V8 share. The functions are those of struct ha_runtime. */
#pragma once

#include "runtime/runtime.h"

#define HA_V8_PATTERN_PREFIX "RegExp"

/* names.c */
bool ha_v8_parse_name(ha_str text, struct ha_name_parts *parts);
bool ha_v8_recognise(struct ha_symbol *symbol);
ha_str ha_v8_script_of(const struct ha_symbol *symbol, struct ha_line *start);
ha_str ha_v8_read_file_name(const struct ha_symbol *symbol, struct ha_cursor *table);
/* Whether one of its compilers made the symbol's code; else it is interpreted or built in. */
bool ha_v8_is_compiled(const struct ha_symbol *symbol);

/* addresses.c */
bool ha_v8_is_address(const struct ha_symbol *symbol, uint64_t number);
HA_CHECKED ha_error *ha_v8_mark_addresses(const struct ha_symbol *symbol, struct ha_code *code);

/* exits.c */
void ha_v8_label_exits(const struct ha_symbol *symbol, struct ha_code *code);

/* live.c */
HA_CHECKED void *ha_v8_attach(struct ha_memory memory, struct ha_warnings *warnings);
void ha_v8_detach(void *reader);
HA_CHECKED ha_error *ha_v8_find_source_maps(void *reader, const struct ha_symbol *symbol,
                                            struct ha_arena *arena, ha_str_list *maps);
