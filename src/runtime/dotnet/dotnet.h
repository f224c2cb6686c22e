/* Names the stubs, handles, statics and literals of a .NET process, only by reading its memory. */
#pragma once

#include "base/arena.h"
#include "base/warnings.h"
#include "model/reference.h"
#include "runtime/memory.h"

struct ha_dotnet;

/* Whether a process that maps this runs .NET. */
bool ha_dotnet_recognise(const char *mapping_path);

/* The warnings must outlive the result. NULL without memory. */
HA_CHECKED struct ha_dotnet *ha_dotnet_create(struct ha_memory memory,
                                              struct ha_warnings *warnings);
void ha_dotnet_destroy(struct ha_dotnet *clr);

/* Call it before each batch of questions: the process has run on since the last. */
void ha_dotnet_refresh(struct ha_dotnet *clr);
/* Tells of the start of a compiled method, by which the layout of the runtime is checked. */
HA_CHECKED ha_error *ha_dotnet_notice_method(struct ha_dotnet *clr, uint64_t code);

/*
 * What `address` is to the runtime. If it is a cell or stub that leads to code that the runtime has
 * no name for, the referent stays empty and `code` is where it leads; else `code` is 0.
 */
HA_CHECKED ha_error *ha_dotnet_name(struct ha_dotnet *clr, uint64_t address, enum ha_use use,
                                    struct ha_arena *arena, struct ha_referent *referent,
                                    uint64_t *code);
