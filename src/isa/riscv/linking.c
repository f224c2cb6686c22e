/* What linkers write for RISC-V: relocations, PLT entries and padding. */
#include "isa/riscv/riscv.h"

#include <elf.h>

enum { RISCV_TLSDESC_HI20 = 62 }; /* newer than some systems' <elf.h> */

static const struct ha_relocation_kind riscv_kinds[] = {
    HA_RELOCATION(R_RISCV_ALIGN, HINT, 0, NONE),
    HA_RELOCATION(R_RISCV_RELAX, HINT, 0, NONE),
    HA_RELOCATION(R_RISCV_32, ABSOLUTE, 4, VALUE),
    HA_RELOCATION(R_RISCV_64, ABSOLUTE, 8, VALUE),
    HA_RELOCATION(R_RISCV_32_PCREL, FROM_PLACE, 4, VALUE),
    HA_RELOCATIONS(R_RISCV_BRANCH, R_RISCV_JAL, FROM_PLACE, 0, BRANCH),
    HA_RELOCATIONS(R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP, FROM_PLACE, 0, BRANCH),
    HA_RELOCATIONS(R_RISCV_CALL, R_RISCV_CALL_PLT, FROM_PLACE, HA_FIELD_RISCV_CALL, BRANCH),
    HA_RELOCATIONS(R_RISCV_GOT_HI20, R_RISCV_TLS_GD_HI20, CELL, 0, VALUE),
    HA_RELOCATION(RISCV_TLSDESC_HI20, CELL, 0, VALUE),
    HA_RELOCATIONS(RISCV_TLSDESC_HI20 + 1, RISCV_TLSDESC_HI20 + 3, LOW_PART, 0, VALUE),
    HA_RELOCATION(R_RISCV_PCREL_HI20, FROM_PLACE, 0, VALUE),
    HA_RELOCATIONS(R_RISCV_PCREL_LO12_I, R_RISCV_PCREL_LO12_S, LOW_PART, 0, VALUE),
    HA_RELOCATIONS(R_RISCV_HI20, R_RISCV_LO12_S, ABSOLUTE, 0, VALUE),
    HA_RELOCATION(R_RISCV_ADD8, ADD, 1, VALUE),
    HA_RELOCATION(R_RISCV_ADD16, ADD, 2, VALUE),
    HA_RELOCATION(R_RISCV_ADD32, ADD, 4, VALUE),
    HA_RELOCATION(R_RISCV_ADD64, ADD, 8, VALUE),
    HA_RELOCATION(R_RISCV_SUB8, SUBTRACT, 1, VALUE),
    HA_RELOCATION(R_RISCV_SUB16, SUBTRACT, 2, VALUE),
    HA_RELOCATION(R_RISCV_SUB32, SUBTRACT, 4, VALUE),
    HA_RELOCATION(R_RISCV_SUB64, SUBTRACT, 8, VALUE),
    {0},
};

static const struct ha_filler riscv_fillers[] = {
    HA_FILLER("\x13\0\0\0"), HA_FILLER("\x01\0"), HA_FILLER("\0\0"), {0}};

static bool read_riscv(struct ha_plt_entry *entry)
{
    uint32_t auipc, load;
    uint64_t start = entry->address;
    if (!ha_plt_accept(entry, 4, 0xfff, 0xe17, &auipc) ||
        !ha_plt_accept(entry, 4, 0xfefff, 0xe2e03, &load))
        return false;
    entry->cell = start + (uint64_t)((int64_t)(int32_t)(auipc & ~0xfffu) + ((int32_t)load >> 20));
    return true;
}

static enum ha_use use_of(const struct ha_relocated_row *row)
{
    enum { LOAD = 0x03, LOAD_FLOAT = 0x07, STORE = 0x23, STORE_FLOAT = 0x27, AUIPC = 0x17 };
    uint8_t opcode = ha_relocated_byte(row, 0) & 0x7f;
    if (row->kind.field == HA_FIELD_RISCV_CALL || row->kind.field == HA_FIELD_INSTRUCTION) {
        if (opcode == LOAD || opcode == LOAD_FLOAT || opcode == STORE || opcode == STORE_FLOAT)
            return HA_USE_MEMORY;
        if (opcode == AUIPC)
            return HA_USE_VALUE;
    }
    return row->kind.use;
}

const struct ha_linking ha_riscv_linking = {
    riscv_kinds,
    R_RISCV_RELATIVE,
    R_RISCV_IRELATIVE,
    R_RISCV_JUMP_SLOT,
    .thread_bias = 0x800,
    .use_of = use_of,
    .call_lead = 4,
    .read_plt_entry = read_riscv,
    .plt_alignment = 4,
    .fillers = riscv_fillers,
    .global_pointer_symbol = "__global_pointer$",
};
