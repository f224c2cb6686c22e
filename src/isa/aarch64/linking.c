/* What linkers write for AArch64: relocations, PLT entries and padding. */
#include "isa/aarch64/aarch64.h"

#include <elf.h>

static const struct ha_relocation_kind aarch64_kinds[] = {
    HA_RELOCATION(R_AARCH64_ABS64, ABSOLUTE, 8, VALUE),
    HA_RELOCATION(R_AARCH64_ABS32, ABSOLUTE, 4, VALUE),
    HA_RELOCATION(R_AARCH64_PREL64, FROM_PLACE, 8, VALUE),
    HA_RELOCATION(R_AARCH64_PREL32, FROM_PLACE, 4, VALUE),
    HA_RELOCATIONS(R_AARCH64_MOVW_UABS_G0, R_AARCH64_MOVW_SABS_G2, ABSOLUTE, 0, VALUE),
    HA_RELOCATION(R_AARCH64_LD_PREL_LO19, FROM_PLACE, 0, MEMORY),
    HA_RELOCATIONS(R_AARCH64_ADR_PREL_LO21, R_AARCH64_ADD_ABS_LO12_NC, ABSOLUTE, 0, VALUE),
    HA_RELOCATION(R_AARCH64_LDST8_ABS_LO12_NC, ABSOLUTE, 0, MEMORY),
    HA_RELOCATIONS(R_AARCH64_TSTBR14, R_AARCH64_CALL26, FROM_PLACE, 0, BRANCH),
    HA_RELOCATIONS(R_AARCH64_LDST16_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC, ABSOLUTE, 0, MEMORY),
    HA_RELOCATION(R_AARCH64_LDST128_ABS_LO12_NC, ABSOLUTE, 0, MEMORY),
    HA_RELOCATION(R_AARCH64_ADR_GOT_PAGE, CELL, 0, VALUE),
    HA_RELOCATIONS(R_AARCH64_GOT_LD_PREL19, R_AARCH64_LD64_GOTPAGE_LO15, CELL, 0, MEMORY),
    {0},
};

static const struct ha_filler aarch64_fillers[] = {
    HA_FILLER("\x1f\x20\x03\xd5"), HA_FILLER("\0\0\0\0"), {0}};

static bool read_aarch64(struct ha_plt_entry *entry)
{
    uint32_t adrp, ldr;
    ha_plt_accept_exactly(entry, 4, 0xd503245f); /* bti c */
    uint64_t page = entry->address & ~(uint64_t)0xfff;
    if (!ha_plt_accept(entry, 4, 0x9f00001f, 0x90000010, &adrp) ||
        !ha_plt_accept(entry, 4, 0xffc003ff, 0xf9400211, &ldr))
        return false;
    uint64_t pages = (uint64_t)ha_sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
    entry->cell = page + (pages << 12) + (ldr >> 10 & 0xfff) * 8;
    return true;
}

const struct ha_linking ha_aarch64_linking = {
    aarch64_kinds,       R_AARCH64_RELATIVE,         R_AARCH64_IRELATIVE,
    R_AARCH64_JUMP_SLOT, .thread_header = 16,        .read_plt_entry = read_aarch64,
    .plt_alignment = 4,  .fillers = aarch64_fillers,
};
