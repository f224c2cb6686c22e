/* The second pass over a perf.data file: it finds what each address was, and counts. */
#pragma once

#include "input/perf/file.h"
#include "input/perf/stretches.h"
#include "input/perf/tally.h"
#include "input/perf/unwinder.h"

/*
 * A node's offset is a position in its object's file. For the kernel it is the address, for JIT
 * code what ha_symbol_place() gives, and 0 where there is nothing to tell places apart by. The
 * tally is the same at any number of threads.
 */
HA_CHECKED ha_error *ha_perf_tally(const struct ha_perf_data *profile, const ha_options *options,
                                   struct ha_copy_unwinder *unwinder, struct ha_tally *tally,
                                   struct ha_stretches *stretches);

/* Whether the samples' times can be compared with those of a jitdump. */
bool ha_perf_has_jit_clock(const struct ha_perf_data *profile);

#define HA_NO_PLACE UINT64_MAX

/* The symbol's index in the upper half, and the offset in it in the lower. NULL has no place. */
static inline uint64_t ha_symbol_place(const struct ha_image *image, const struct ha_symbol *symbol,
                                       uint64_t address)
{
    if (!symbol || ha_symbol_offset(symbol, address) >= HA_NONE)
        return HA_NO_PLACE;
    return (uint64_t)(symbol - image->symbols.items) << 32 | ha_symbol_offset(symbol, address);
}
