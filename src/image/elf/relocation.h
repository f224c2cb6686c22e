/* What the relocation types of object files mean, for every instruction set. */
#pragma once

#include "image/elf/file.h"
#include "model/reference.h"

struct ha_relocation_kind ha_relocation_kind_of(const struct ha_elf_file *file, uint32_t type);

/*
 * `place` starts at the relocated bytes. That of an Arm branch comes without the pipeline's bias.
 */
int64_t ha_relocation_addend(const struct ha_elf_file *file, const struct ha_relocation *relocation,
                             struct ha_relocation_kind kind, struct ha_cursor place);

struct ha_relocation_terms {
    uint64_t symbol, place, got, cell;
};

/* Applies a relocation of an integer to `size` bytes at `bytes`. False if it is of another kind. */
bool ha_relocation_apply(const struct ha_elf_file *file, const struct ha_relocation *relocation,
                         struct ha_relocation_terms terms, uint8_t *bytes, size_t size);
