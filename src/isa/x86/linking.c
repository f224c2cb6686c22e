/* What linkers write for x86: relocations, PLT entries and padding. */
#include "isa/x86/x86.h"

#include <elf.h>

/* Newer than some systems' <elf.h>. */
enum { X86_64_CODE_4_GOTPCRELX = 43, X86_64_CODE_6_GOTPC32_TLSDESC = 51 };

static const struct ha_relocation_kind x86_64_kinds[] = {
    HA_RELOCATION(R_X86_64_64, ABSOLUTE, 8, VALUE),
    HA_RELOCATIONS(R_X86_64_32, R_X86_64_32S, ABSOLUTE, 4, VALUE),
    HA_RELOCATION(R_X86_64_PC32, FROM_PLACE, 4, VALUE),
    HA_RELOCATION(R_X86_64_PLT32, FROM_PLACE, 4, VALUE),
    HA_RELOCATION(R_X86_64_PC64, FROM_PLACE, 8, VALUE),
    HA_RELOCATION(R_X86_64_GOTOFF64, FROM_GOT, 8, VALUE),
    HA_RELOCATION(R_X86_64_GOTPCREL, CELL, 4, MEMORY),
    HA_RELOCATIONS(R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX, CELL, 4, MEMORY),
    HA_RELOCATIONS(X86_64_CODE_4_GOTPCRELX, X86_64_CODE_6_GOTPC32_TLSDESC, CELL, 4, MEMORY),
    HA_RELOCATIONS(R_X86_64_TLSGD, R_X86_64_TLSLD, CELL, 4, VALUE),
    HA_RELOCATION(R_X86_64_GOTTPOFF, CELL, 4, MEMORY),
    HA_RELOCATION(R_X86_64_GOTPC32_TLSDESC, CELL, 4, VALUE),
    {0},
};

static const struct ha_relocation_kind x86_kinds[] = {
    HA_RELOCATION(R_386_32, ABSOLUTE, 4, VALUE),
    HA_RELOCATION(R_386_PC32, FROM_PLACE, 4, BRANCH),
    HA_RELOCATION(R_386_PLT32, FROM_PLACE, 4, BRANCH),
    HA_RELOCATION(R_386_GOTPC, FROM_PLACE, 4, VALUE),
    HA_RELOCATION(R_386_GOTOFF, FROM_GOT, 4, VALUE),
    HA_RELOCATION(R_386_GOT32, CELL_FROM_GOT, 4, MEMORY),
    HA_RELOCATION(R_386_GOT32X, CELL_FROM_GOT, 4, MEMORY),
    HA_RELOCATIONS(R_386_TLS_IE, R_386_TLS_GOTIE, CELL_FROM_GOT, 4, MEMORY),
    HA_RELOCATIONS(R_386_TLS_GD, R_386_TLS_LDM, CELL_FROM_GOT, 4, VALUE),
    HA_RELOCATION(R_386_TLS_LE, OTHER, 4, VALUE),
    HA_RELOCATION(R_386_TLS_LDO_32, OTHER, 4, VALUE),
    {0},
};

/* Any of these may follow operand-size and segment prefixes. */
static const struct ha_filler x86_fillers[] = {
    HA_FILLER("\xcc"),
    HA_FILLER("\x90"),
    HA_FILLER("\0"),
    HA_FILLER("\x0f\x1f\0"),
    HA_FILLER("\x0f\x1f\x40\0"),
    HA_FILLER("\x0f\x1f\x44\0\0"),
    HA_FILLER("\x0f\x1f\x80\0\0\0\0"),
    HA_FILLER("\x0f\x1f\x84\0\0\0\0\0"),
    /* 32-bit code moves esi or edi to itself. */
    HA_FILLER("\x89\xf6"),
    HA_FILLER("\x8d\x76\0"),
    HA_FILLER("\x8d\x74\x26\0"),
    HA_FILLER("\x8d\xb6\0\0\0\0"),
    HA_FILLER("\x8d\xb4\x26\0\0\0\0"),
    HA_FILLER("\x8d\xbc\x27\0\0\0\0"),
    {0},
};

static bool accept_x86_jump(struct ha_plt_entry *entry, uint32_t opcode, int64_t *operand)
{
    uint32_t bits;
    ha_plt_accept(entry, 4, 0xfeffffff, 0xfa1e0ff3, NULL); /* endbr */
    /* mold passes the entry's number in r11d or ecx. */
    if (ha_plt_accept_exactly(entry, 2, 0xbb41) || ha_plt_accept_exactly(entry, 1, 0xb9))
        ha_plt_accept(entry, 4, 0, 0, NULL);
    ha_plt_accept_exactly(entry, 1, 0xf2); /* bnd */
    if (!ha_plt_accept_exactly(entry, 2, opcode) || !ha_plt_accept(entry, 4, 0, 0, &bits))
        return false;
    *operand = (int32_t)bits;
    return true;
}

static bool read_x86_64(struct ha_plt_entry *entry)
{
    int64_t distance = 0;
    bool found = accept_x86_jump(entry, 0x25ff, &distance); /* jmp [rip+distance] */
    entry->cell = entry->address + (uint64_t)distance;
    return found;
}

static bool read_x86(struct ha_plt_entry *entry)
{
    int64_t operand = 0;
    bool is_absolute = accept_x86_jump(entry, 0x25ff, &operand);
    bool found = is_absolute || accept_x86_jump(entry, 0xa3ff, &operand); /* jmp [ebx+operand] */
    entry->cell = (is_absolute ? 0 : entry->got) + (uint64_t)operand;
    return found;
}

/* A displacement follows the opcode and the ModRM byte; a branch's distance follows the opcode. */
static enum ha_use use_of(const struct ha_relocated_row *row)
{
    enum { LEA = 0x8d, CALL_OR_JUMP = 0xff };
    uint8_t modrm = ha_relocated_byte(row, row->place - 1),
            opcode = ha_relocated_byte(row, row->place - 2);
    if (row->place == 0)
        return HA_USE_VALUE;
    bool precedes_immediate = row->kind.field && row->place + row->kind.field < (int64_t)row->size;
    if (precedes_immediate)
        return HA_USE_MEMORY;
    if (row->kind.use == HA_USE_BRANCH || row->kind.formula == HA_FORMULA_ABSOLUTE ||
        !((modrm & 0xc7) == 5 || modrm >> 6 == 2))
        return row->kind.use;
    if (opcode == CALL_OR_JUMP && ((modrm >> 3 & 7) == 2 || (modrm >> 3 & 7) == 4))
        return HA_USE_CELL;
    return opcode == LEA ? HA_USE_VALUE : HA_USE_MEMORY;
}

/* One type of relocation serves both branches and operands that are relative to the pc. */
static enum ha_use use_of_64(const struct ha_relocated_row *row)
{
    bool is_operand = (ha_relocated_byte(row, row->place - 1) & 0xc7) == 5;
    bool is_distance = row->kind.formula == HA_FORMULA_FROM_PLACE && row->kind.field == 4;
    return row->place && is_distance && !is_operand ? HA_USE_BRANCH : use_of(row);
}

static bool always(enum ha_use use)
{
    return true;
}

static bool if_branch(enum ha_use use)
{
    return use == HA_USE_BRANCH;
}

static size_t fillers_size(struct ha_cursor bytes)
{
    for (size_t size = 0, all = bytes.left;; size = all - bytes.left) {
        while (bytes.left && (bytes.next[0] == 0x66 || bytes.next[0] == 0x2e))
            ha_skip(&bytes, 1);
        if (!ha_skip_filler(x86_fillers, &bytes))
            return size;
    }
}

/* GNU as starts long padding with a short jump over it. */
static size_t padding_size(struct ha_cursor bytes)
{
    struct ha_cursor rest = bytes;
    size_t distance = ha_read_u8(&rest) == 0xeb ? ha_read_u8(&rest) : 0;
    return distance && distance == rest.left && fillers_size(rest) == distance
               ? bytes.left
               : fillers_size(bytes);
}

const struct ha_linking ha_x86_64_linking = {
    x86_64_kinds,
    R_X86_64_RELATIVE,
    R_X86_64_IRELATIVE,
    R_X86_64_JUMP_SLOT,
    .thread_header = HA_VARIABLES_BELOW,
    .use_of = use_of_64,
    .counts_from_end = always,
    .read_plt_entry = read_x86_64,
    .plt_alignment = 8,
    .padding_size = padding_size,
    .has_early_signal_frames = true,
};

const struct ha_linking ha_x86_linking = {
    x86_kinds,
    R_386_RELATIVE,
    R_386_IRELATIVE,
    R_386_JMP_SLOT,
    .thread_header = HA_VARIABLES_BELOW,
    .use_of = use_of,
    .counts_from_end = if_branch,
    .read_plt_entry = read_x86,
    .plt_alignment = 8,
    .padding_size = padding_size,
    .has_early_signal_frames = true,
};
