/* Names the stubs, handles, statics and literals of a .NET process, only by reading its memory. */
#pragma once

#include "runtime/runtime.h"

/* These are the functions of struct ha_runtime. */
HA_CHECKED void *ha_dotnet_attach(struct ha_memory memory, struct ha_warnings *warnings);
void ha_dotnet_detach(void *reader);
void ha_dotnet_refresh(void *reader);
HA_CHECKED ha_error *ha_dotnet_complete_name(void *reader, struct ha_arena *arena,
                                             struct ha_symbol *symbol);
/* Also checks the layout of the runtime against the method's structures. */
HA_CHECKED ha_error *ha_dotnet_read_method(void *reader, struct ha_arena *arena,
                                           struct ha_symbol *symbol);
HA_CHECKED ha_error *ha_dotnet_name_thread_statics(void *reader, const struct ha_code *code,
                                                   struct ha_facts *facts);
HA_CHECKED ha_error *ha_dotnet_list_helpers(void *reader, struct ha_arena *arena,
                                            ha_named_addresses *helpers);
HA_CHECKED ha_error *ha_dotnet_name(void *reader, uint64_t address, enum ha_use use,
                                    struct ha_arena *arena, struct ha_referent *referent,
                                    struct ha_clue *clue);
/* Looks for new classes with statics, once after each refresh. */
HA_CHECKED ha_error *ha_dotnet_list_statics(void *reader);
