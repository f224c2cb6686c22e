/* The tables of a ReadyToRun image, which is an assembly with precompiled code. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "model/reference.h"
#include "runtime/dotnet/metadata.h"

/* What a cell stands for, whether or not it is filled in yet. Its signature says so. */
enum ha_referent_kind ha_r2r_put_cell(struct ha_buffer *out, const struct ha_metadata *metadata,
                                      uint64_t cell);

/*
 * Adds the code of each generic method's instance to a map, from its address to the relative
 * address of its signature.
 */
HA_CHECKED ha_error *ha_r2r_list_instances(const struct ha_metadata *metadata, struct ha_map *map);
/* The method that has its signature at this relative address. */
bool ha_r2r_put_method(struct ha_buffer *out, const struct ha_metadata *metadata,
                       uint32_t signature);
