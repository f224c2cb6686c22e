/* The names that .NET gives its code in dumps and maps. They are those of struct ha_runtime. */
#pragma once

#include "runtime/runtime.h"

#define HA_CLR_HELPER_PREFIX "CORINFO_HELP_"

/* Whether a method of this name may differ from another in nothing but its result. */
bool ha_dotnet_is_conversion(ha_str name);

bool ha_dotnet_parse_name(ha_str text, struct ha_name_parts *parts);
bool ha_dotnet_recognise(struct ha_symbol *symbol);
bool ha_dotnet_is_same_tier(const char *listed, const char *recorded);
bool ha_dotnet_precedes_counter(ha_str start);

/* cookies.c */
void ha_dotnet_label_cookies(const struct ha_symbol *symbol, struct ha_code *code);
