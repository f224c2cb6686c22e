/* Names the stubs, handles, statics and literals of a .NET process, only by reading its memory. */
#pragma once

#include "base/arena.h"
#include "base/warnings.h"
#include "model/reference.h"
#include "runtime/memory.h"

/* These are the functions of struct ha_runtime. */
HA_CHECKED void *ha_dotnet_attach(struct ha_memory memory, struct ha_warnings *warnings);
void ha_dotnet_detach(void *reader);
void ha_dotnet_refresh(void *reader);
/* Checks the layout of the runtime against the method's structures. */
HA_CHECKED ha_error *ha_dotnet_notice_method(void *reader, uint64_t code);
HA_CHECKED ha_error *ha_dotnet_name(void *reader, uint64_t address, enum ha_use use,
                                    struct ha_arena *arena, struct ha_referent *referent,
                                    uint64_t *code);
