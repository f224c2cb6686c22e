/* Reads an ELF file's headers through libelf. */
#pragma once

#include "image/elf/file.h"

/* `bytes` must outlive the file, which needs ha_elf_file_deinit() also when this fails. */
HA_CHECKED ha_error *ha_elf_file_init(struct ha_elf_file *file, struct ha_cursor bytes);
void ha_elf_file_deinit(struct ha_elf_file *file);
