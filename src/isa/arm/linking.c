/* What linkers write for Arm and Thumb: relocations, PLT entries and padding. */
#include "isa/arm/arm.h"

#include <elf.h>

static const struct ha_relocation_kind arm_kinds[] = {
    HA_RELOCATION(R_ARM_V4BX, HINT, 0, NONE),
    HA_RELOCATION(R_ARM_ABS32, ABSOLUTE, 4, VALUE),
    HA_RELOCATION(R_ARM_TARGET1, ABSOLUTE, 4, VALUE),
    HA_RELOCATION(R_ARM_REL32, FROM_PLACE, 4, VALUE),
    HA_RELOCATION(R_ARM_GOTPC, FROM_PLACE, 4, VALUE),
    HA_RELOCATION(R_ARM_GOTOFF, FROM_GOT, 4, VALUE),
    HA_RELOCATION(R_ARM_GOT32, CELL_FROM_GOT, 4, VALUE),
    HA_RELOCATION(R_ARM_GOT_PREL, CELL, 4, VALUE),
    HA_RELOCATIONS(R_ARM_TLS_GD32, R_ARM_TLS_LDM32, CELL, 4, VALUE),
    HA_RELOCATION(R_ARM_TLS_IE32, CELL, 4, VALUE),
    HA_RELOCATION(R_ARM_TLS_LDO32, OTHER, 4, VALUE),
    HA_RELOCATION(R_ARM_TLS_LE32, OTHER, 4, VALUE),
    HA_RELOCATION(R_ARM_PC24, FROM_PLACE, HA_FIELD_ARM_BRANCH, BRANCH),
    HA_RELOCATIONS(R_ARM_PLT32, R_ARM_JUMP24, FROM_PLACE, HA_FIELD_ARM_BRANCH, BRANCH),
    HA_RELOCATION(R_ARM_THM_PC22, FROM_PLACE, HA_FIELD_THUMB_BRANCH, BRANCH),
    HA_RELOCATION(R_ARM_THM_JUMP24, FROM_PLACE, HA_FIELD_THUMB_BRANCH, BRANCH),
    HA_RELOCATION(R_ARM_THM_JUMP19, FROM_PLACE, HA_FIELD_THUMB_BRANCH, BRANCH),
    HA_RELOCATIONS(R_ARM_THM_PC11, R_ARM_THM_PC9, FROM_PLACE, 0, BRANCH),
    HA_RELOCATIONS(R_ARM_MOVW_ABS_NC, R_ARM_MOVT_ABS, ABSOLUTE, HA_FIELD_ARM_MOVE, VALUE),
    HA_RELOCATIONS(R_ARM_THM_MOVW_ABS_NC, R_ARM_THM_MOVT_ABS, ABSOLUTE, HA_FIELD_THUMB_MOVE, VALUE),
    {0},
};

static const struct ha_filler arm_fillers[] = {
    HA_FILLER("\0\xf0\x20\xe3"), HA_FILLER("\0\0\xa0\xe1"),
    HA_FILLER("\xaf\xf3\0\x80"), HA_FILLER("\0\xbf"),
    HA_FILLER("\xc0\x46"),       HA_FILLER("\xd4\xd4"),
    HA_FILLER("\0\0"),           {0},
};

/* The operand of a Thumb movw or movt, whose first halfword is the low half of `bits`. */
static uint32_t thumb_move_immediate(uint32_t bits)
{
    return (bits & 0xf) << 12 | (bits >> 10 & 1) << 11 | (bits >> 28 & 7) << 8 |
           (bits >> 16 & 0xff);
}

/* Where the 32-bit branch in `bits` leads from `address`. */
static uint64_t branch_target(uint32_t bits, uint64_t address, bool is_thumb)
{
    const uint8_t bytes[] = {(uint8_t)bits, (uint8_t)(bits >> 8), (uint8_t)(bits >> 16),
                             (uint8_t)(bits >> 24)};
    struct ha_site site = {.bytes = bytes, .size = sizeof bytes, .address = address};
    return (is_thumb ? ha_thumb_examine(&site) : ha_arm_examine(&site)).operand;
}

static uint32_t arm_immediate(uint32_t bits)
{
    uint32_t value = bits & 0xff, rotation = (bits >> 8 & 0xf) * 2;
    return rotation ? value >> rotation | value << (32 - rotation) : value;
}

static bool read_arm(struct ha_plt_entry *entry)
{
    uint32_t bits;
    entry->thumb = ha_plt_accept(entry, 4, 0xffff, 0x4778, NULL); /* bx pc */
    entry->cell = entry->address + 8;
    if (ha_plt_accept_exactly(entry, 4,
                              0xe59fc004)) { /* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip] */
        ha_skip(&entry->code, 8);
        entry->cell += 4 + ha_read_u32(&entry->code);
        return true;
    }
    if (!ha_plt_accept(entry, 4, 0xfffff000, 0xe28fc000, &bits)) /* add ip, pc, #n */
        return false;
    entry->cell += arm_immediate(bits);
    for (int i = 0; i < 2 && ha_plt_accept(entry, 4, 0xfffff000, 0xe28cc000, &bits); i++)
        entry->cell += arm_immediate(bits);
    bool found = ha_plt_accept(entry, 4, 0xfffff000, 0xe5bcf000, &bits); /* ldr pc, [ip, #n]! */
    entry->cell += bits & 0xfff;
    return found;
}

static bool read_thumb(struct ha_plt_entry *entry)
{
    uint32_t low, high;
    if (!ha_plt_accept(entry, 4, 0x8f00fbf0, 0x0c00f240, &low) ||  /* movw ip */
        !ha_plt_accept(entry, 4, 0x8f00fbf0, 0x0c00f2c0, &high) || /* movt ip */
        !ha_plt_accept_exactly(entry, 2, 0x44fc))                  /* add ip, pc */
        return false;
    entry->cell =
        entry->address + 2 + (thumb_move_immediate(high) << 16) + thumb_move_immediate(low);
    return true;
}

/* That of a branch comes without the pipeline's bias. */
static int64_t addend_in(enum ha_field field, uint32_t bits)
{
    switch (field) {
    case HA_FIELD_ARM_BRANCH:
    case HA_FIELD_THUMB_BRANCH:
        return (int64_t)branch_target(bits, 0, field == HA_FIELD_THUMB_BRANCH);
    case HA_FIELD_ARM_MOVE:
        return ha_sign_extend((bits >> 4 & 0xf000) | (bits & 0xfff), 16);
    case HA_FIELD_THUMB_MOVE:
        return ha_sign_extend(thumb_move_immediate(bits), 16);
    default:
        return 0;
    }
}

#define ARM_LINKING                                              \
    arm_kinds, R_ARM_RELATIVE, R_ARM_IRELATIVE, R_ARM_JUMP_SLOT, \
        .addend_in = addend_in, .plt_alignment = 4, .fillers = arm_fillers, .pads_by_words = true

const struct ha_linking ha_arm_linking = {ARM_LINKING, .thread_header = 8,
                                          .read_plt_entry = read_arm};
const struct ha_linking ha_cortex_m_linking = {ARM_LINKING, .thread_header = 8,
                                               .read_plt_entry = read_thumb};
