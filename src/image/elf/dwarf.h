/* Source positions from DWARF, through libdw, which is started only when they are asked for. */
#pragma once

#include "image/elf/binary.h"

/* Costs nothing until it is used. NULL without memory. */
HA_CHECKED struct ha_dwarf *ha_dwarf_create(const struct ha_binary *binary);
void ha_dwarf_destroy(struct ha_dwarf *dwarf);

/* The `source` operation of an ELF image's view. */
HA_CHECKED ha_error *ha_dwarf_source(const struct ha_view *view, uint64_t address,
                                     struct ha_arena *arena, struct ha_warnings *warnings,
                                     struct ha_source *source);

/*
 * The bytes of an ELF file that libdw can read as it is: those of `file`, or, where its debug
 * sections are compressed or need relocating, a file of just the useful ones, made in `storage`.
 */
HA_CHECKED ha_error *ha_plain_debug_file(const struct ha_elf_file *file, struct ha_buffer *storage,
                                         struct ha_cursor *bytes);
/* The section of this name, such as "info", in its plain or its .zdebug form; or NULL. */
const struct ha_section *ha_debug_section(const struct ha_elf_file *file, const char *name);
