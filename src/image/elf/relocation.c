/* The tables of relocation types, and their arithmetic. */
#include "image/elf/relocation.h"

#define RANGE(first, last, formula, field, use)                \
    {                                                          \
        first, last, HA_FORMULA_##formula, field, HA_USE_##use \
    }
#define ONE(type, formula, field, use) RANGE(type, type, formula, field, use)

/* Newer than some systems' <elf.h>. */
enum { X86_64_CODE_4_GOTPCRELX = 43, X86_64_CODE_6_GOTPC32_TLSDESC = 51, RISCV_TLSDESC_HI20 = 62 };

static const struct ha_relocation_kind x86_64_kinds[] = {
    ONE(R_X86_64_64, ABSOLUTE, 8, VALUE),
    RANGE(R_X86_64_32, R_X86_64_32S, ABSOLUTE, 4, VALUE),
    ONE(R_X86_64_PC32, FROM_PLACE, 4, VALUE),
    ONE(R_X86_64_PLT32, FROM_PLACE, 4, VALUE),
    ONE(R_X86_64_PC64, FROM_PLACE, 8, VALUE),
    ONE(R_X86_64_GOTOFF64, FROM_GOT, 8, VALUE),
    ONE(R_X86_64_GOTPCREL, CELL, 4, MEMORY),
    RANGE(R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX, CELL, 4, MEMORY),
    RANGE(X86_64_CODE_4_GOTPCRELX, X86_64_CODE_6_GOTPC32_TLSDESC, CELL, 4, MEMORY),
    RANGE(R_X86_64_TLSGD, R_X86_64_TLSLD, CELL, 4, VALUE),
    ONE(R_X86_64_GOTTPOFF, CELL, 4, MEMORY),
    ONE(R_X86_64_GOTPC32_TLSDESC, CELL, 4, VALUE),
    {0},
};

static const struct ha_relocation_kind x86_kinds[] = {
    ONE(R_386_32, ABSOLUTE, 4, VALUE),
    ONE(R_386_PC32, FROM_PLACE, 4, BRANCH),
    ONE(R_386_PLT32, FROM_PLACE, 4, BRANCH),
    ONE(R_386_GOTPC, FROM_PLACE, 4, VALUE),
    ONE(R_386_GOTOFF, FROM_GOT, 4, VALUE),
    ONE(R_386_GOT32, CELL_FROM_GOT, 4, MEMORY),
    ONE(R_386_GOT32X, CELL_FROM_GOT, 4, MEMORY),
    RANGE(R_386_TLS_IE, R_386_TLS_GOTIE, CELL_FROM_GOT, 4, MEMORY),
    RANGE(R_386_TLS_GD, R_386_TLS_LDM, CELL_FROM_GOT, 4, VALUE),
    ONE(R_386_TLS_LE, OTHER, 4, VALUE),
    ONE(R_386_TLS_LDO_32, OTHER, 4, VALUE),
    {0},
};

static const struct ha_relocation_kind aarch64_kinds[] = {
    ONE(R_AARCH64_ABS64, ABSOLUTE, 8, VALUE),
    ONE(R_AARCH64_ABS32, ABSOLUTE, 4, VALUE),
    ONE(R_AARCH64_PREL64, FROM_PLACE, 8, VALUE),
    ONE(R_AARCH64_PREL32, FROM_PLACE, 4, VALUE),
    RANGE(R_AARCH64_MOVW_UABS_G0, R_AARCH64_MOVW_SABS_G2, ABSOLUTE, 0, VALUE),
    ONE(R_AARCH64_LD_PREL_LO19, FROM_PLACE, 0, MEMORY),
    RANGE(R_AARCH64_ADR_PREL_LO21, R_AARCH64_ADD_ABS_LO12_NC, ABSOLUTE, 0, VALUE),
    ONE(R_AARCH64_LDST8_ABS_LO12_NC, ABSOLUTE, 0, MEMORY),
    RANGE(R_AARCH64_TSTBR14, R_AARCH64_CALL26, FROM_PLACE, 0, BRANCH),
    RANGE(R_AARCH64_LDST16_ABS_LO12_NC, R_AARCH64_LDST64_ABS_LO12_NC, ABSOLUTE, 0, MEMORY),
    ONE(R_AARCH64_LDST128_ABS_LO12_NC, ABSOLUTE, 0, MEMORY),
    ONE(R_AARCH64_ADR_GOT_PAGE, CELL, 0, VALUE),
    RANGE(R_AARCH64_GOT_LD_PREL19, R_AARCH64_LD64_GOTPAGE_LO15, CELL, 0, MEMORY),
    {0},
};

static const struct ha_relocation_kind arm_kinds[] = {
    ONE(R_ARM_V4BX, HINT, 0, NONE),
    ONE(R_ARM_ABS32, ABSOLUTE, 4, VALUE),
    ONE(R_ARM_TARGET1, ABSOLUTE, 4, VALUE),
    ONE(R_ARM_REL32, FROM_PLACE, 4, VALUE),
    ONE(R_ARM_GOTPC, FROM_PLACE, 4, VALUE),
    ONE(R_ARM_GOTOFF, FROM_GOT, 4, VALUE),
    ONE(R_ARM_GOT32, CELL_FROM_GOT, 4, VALUE),
    ONE(R_ARM_GOT_PREL, CELL, 4, VALUE),
    RANGE(R_ARM_TLS_GD32, R_ARM_TLS_LDM32, CELL, 4, VALUE),
    ONE(R_ARM_TLS_IE32, CELL, 4, VALUE),
    ONE(R_ARM_TLS_LDO32, OTHER, 4, VALUE),
    ONE(R_ARM_TLS_LE32, OTHER, 4, VALUE),
    ONE(R_ARM_PC24, FROM_PLACE, HA_FIELD_ARM_BRANCH, BRANCH),
    RANGE(R_ARM_PLT32, R_ARM_JUMP24, FROM_PLACE, HA_FIELD_ARM_BRANCH, BRANCH),
    ONE(R_ARM_THM_PC22, FROM_PLACE, HA_FIELD_THUMB_BRANCH, BRANCH),
    ONE(R_ARM_THM_JUMP24, FROM_PLACE, HA_FIELD_THUMB_BRANCH, BRANCH),
    ONE(R_ARM_THM_JUMP19, FROM_PLACE, HA_FIELD_THUMB_BRANCH, BRANCH),
    RANGE(R_ARM_THM_PC11, R_ARM_THM_PC9, FROM_PLACE, 0, BRANCH),
    RANGE(R_ARM_MOVW_ABS_NC, R_ARM_MOVT_ABS, ABSOLUTE, HA_FIELD_ARM_MOVE, VALUE),
    RANGE(R_ARM_THM_MOVW_ABS_NC, R_ARM_THM_MOVT_ABS, ABSOLUTE, HA_FIELD_THUMB_MOVE, VALUE),
    {0},
};

static const struct ha_relocation_kind riscv_kinds[] = {
    ONE(R_RISCV_ALIGN, HINT, 0, NONE),
    ONE(R_RISCV_RELAX, HINT, 0, NONE),
    ONE(R_RISCV_32, ABSOLUTE, 4, VALUE),
    ONE(R_RISCV_64, ABSOLUTE, 8, VALUE),
    ONE(R_RISCV_32_PCREL, FROM_PLACE, 4, VALUE),
    RANGE(R_RISCV_BRANCH, R_RISCV_JAL, FROM_PLACE, 0, BRANCH),
    RANGE(R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP, FROM_PLACE, 0, BRANCH),
    RANGE(R_RISCV_CALL, R_RISCV_CALL_PLT, FROM_PLACE, HA_FIELD_RISCV_CALL, BRANCH),
    RANGE(R_RISCV_GOT_HI20, R_RISCV_TLS_GD_HI20, CELL, 0, VALUE),
    ONE(RISCV_TLSDESC_HI20, CELL, 0, VALUE),
    RANGE(RISCV_TLSDESC_HI20 + 1, RISCV_TLSDESC_HI20 + 3, LOW_PART, 0, VALUE),
    ONE(R_RISCV_PCREL_HI20, FROM_PLACE, 0, VALUE),
    RANGE(R_RISCV_PCREL_LO12_I, R_RISCV_PCREL_LO12_S, LOW_PART, 0, VALUE),
    RANGE(R_RISCV_HI20, R_RISCV_LO12_S, ABSOLUTE, 0, VALUE),
    ONE(R_RISCV_ADD8, ADD, 1, VALUE),
    ONE(R_RISCV_ADD16, ADD, 2, VALUE),
    ONE(R_RISCV_ADD32, ADD, 4, VALUE),
    ONE(R_RISCV_ADD64, ADD, 8, VALUE),
    ONE(R_RISCV_SUB8, SUBTRACT, 1, VALUE),
    ONE(R_RISCV_SUB16, SUBTRACT, 2, VALUE),
    ONE(R_RISCV_SUB32, SUBTRACT, 4, VALUE),
    ONE(R_RISCV_SUB64, SUBTRACT, 8, VALUE),
    {0},
};

struct ha_relocation_kind ha_relocation_kind_of(const struct ha_elf_file *file, uint32_t type)
{
    static const struct {
        unsigned machine;
        const struct ha_relocation_kind *kinds;
    } tables[] = {
        {EM_X86_64, x86_64_kinds}, {EM_386, x86_kinds},     {EM_AARCH64, aarch64_kinds},
        {EM_ARM, arm_kinds},       {EM_RISCV, riscv_kinds},
    };
    for (size_t i = 0; i < HA_COUNT(tables); i++) {
        if (tables[i].machine != file->header.e_machine)
            continue;
        for (const struct ha_relocation_kind *kind = tables[i].kinds; kind->first_type; kind++) {
            if (type >= kind->first_type && type <= kind->last_type)
                return *kind;
        }
    }
    return (struct ha_relocation_kind){.formula = type ? HA_FORMULA_OTHER : HA_FORMULA_HINT,
                                       .use = HA_USE_VALUE};
}

int64_t ha_arm_branch_distance(uint32_t bits)
{
    return ha_sign_extend(bits << 2, 26) + 8;
}

int64_t ha_thumb_branch_distance(uint32_t bits)
{
    uint32_t sign = bits >> 10 & 1, j1 = bits >> 29 & 1, j2 = bits >> 27 & 1;
    uint32_t low = (bits >> 16 & 0x7ff) << 1;
    bool is_conditional = !(bits & 0x50000000);
    if (is_conditional)
        return ha_sign_extend(sign << 20 | j2 << 19 | j1 << 18 | (bits & 0x3f) << 12 | low, 21) + 4;
    uint32_t i1 = j1 == sign, i2 = j2 == sign;
    return ha_sign_extend(sign << 24 | i1 << 23 | i2 << 22 | (bits & 0x3ff) << 12 | low, 25) + 4;
}

int64_t ha_relocation_addend(const struct ha_relocation *relocation, struct ha_relocation_kind kind,
                             struct ha_cursor place)
{
    if (relocation->has_addend)
        return relocation->addend;
    if (ha_field_is_integer(kind.field))
        return ha_sign_extend(ha_read_uint(&place, kind.field), 8 * kind.field);
    uint32_t bits = ha_read_u32(&place);
    switch (kind.field) {
    case HA_FIELD_ARM_BRANCH:
        return ha_arm_branch_distance(bits);
    case HA_FIELD_THUMB_BRANCH:
        return ha_thumb_branch_distance(bits);
    case HA_FIELD_ARM_MOVE:
        return ha_sign_extend((bits >> 4 & 0xf000) | (bits & 0xfff), 16);
    case HA_FIELD_THUMB_MOVE:
        return ha_sign_extend(ha_thumb_move_immediate(bits), 16);
    default:
        return 0;
    }
}

bool ha_relocation_apply(const struct ha_elf_file *file, const struct ha_relocation *relocation,
                         struct ha_relocation_terms terms, uint8_t *bytes, size_t size)
{
    struct ha_relocation_kind kind = ha_relocation_kind_of(file, relocation->type);
    if (kind.formula == HA_FORMULA_HINT)
        return true;
    if (!ha_field_is_integer(kind.field) || kind.field > size || kind.formula == HA_FORMULA_OTHER)
        return false;
    struct ha_cursor place = {bytes, size, file->bytes.big_endian};
    uint64_t addend = (uint64_t)ha_relocation_addend(relocation, kind, place);
    uint64_t stored = ha_read_uint(&place, kind.field), sum = terms.symbol + addend;
    const uint64_t results[] = {
        [HA_FORMULA_ABSOLUTE] = sum,
        [HA_FORMULA_FROM_PLACE] = sum - terms.place,
        [HA_FORMULA_FROM_GOT] = sum - terms.got,
        [HA_FORMULA_CELL] = terms.cell + addend - terms.place,
        [HA_FORMULA_CELL_FROM_GOT] = terms.cell + addend - terms.got,
        [HA_FORMULA_ADD] = stored + sum,
        [HA_FORMULA_SUBTRACT] = stored - sum,
    };
    for (unsigned i = 0; i < kind.field; i++)
        bytes[place.big_endian ? kind.field - 1 - i : i] =
            (uint8_t)(results[kind.formula] >> 8 * i);
    return true;
}
