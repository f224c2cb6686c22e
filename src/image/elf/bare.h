/* Files without section headers. */
#pragma once

#include "image/elf/file.h"

/* Adds the sections that the file's segments imply. */
HA_CHECKED ha_error *ha_elf_infer_sections(struct ha_elf_file *file);
