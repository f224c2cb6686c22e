/*
 * The running kernel's symbols. The kernel takes tens of milliseconds to list them, which is more
 * than all the rest of a small profile, so they are read beside other work, and only as far as
 * they are needed.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* For one thread at a time. */
struct ha_kallsyms;

struct ha_kernel_symbol {
    uint64_t address, size; /* it reaches to the next one */
    ha_str name, module;    /* "[ext4]", or empty */
    bool is_code;
};

/* Nothing is read yet. NULL without memory. `path` must outlive it. */
HA_CHECKED struct ha_kallsyms *ha_kallsyms_create(const char *path);
/* Each owner releases it once; the last one destroys it. */
struct ha_kallsyms *ha_kallsyms_share(struct ha_kallsyms *symbols);
void ha_kallsyms_release(struct ha_kallsyms *symbols);

/* Reads on another thread, until the end or until ha_kallsyms_pause(). No other call may come
 * first. */
void ha_kallsyms_read_ahead(struct ha_kallsyms *symbols);
void ha_kallsyms_pause(struct ha_kallsyms *symbols);

/* Reads at least the symbols of the addresses from `lowest` to `highest`. */
HA_CHECKED ha_error *ha_kallsyms_read(struct ha_kallsyms *symbols, uint64_t lowest,
                                      uint64_t highest);
/* Reads up to that name. `address` is 0 if there is none, or if this user may not know. */
HA_CHECKED ha_error *ha_kallsyms_address_of(struct ha_kallsyms *symbols, const char *name,
                                            uint64_t *address);

/* These are about what has been read. Hidden addresses count as no symbols. */

bool ha_kallsyms_is_empty(const struct ha_kallsyms *symbols);
/* The texts last until the next read. Nothing tells where the last symbol ends, so it is never
 * found. */
bool ha_kallsyms_find(const struct ha_kallsyms *symbols, uint64_t address,
                      struct ha_kernel_symbol *found);

#define HA_KALLSYMS "/proc/kallsyms"
