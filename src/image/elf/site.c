/* What an instruction of an object file refers to, by the relocation that will complete it. */
#include "image/elf/object.h"
#include "image/elf/relocation.h"
#include "image/sort.h"

enum { MAX_RELOCATIONS_OF_A_ROW = 8 };

struct site {
    const struct ha_view *view;
    const struct ha_binary *binary;
    uint64_t start, end; /* of the row, in the layout */
    const struct ha_relocation *relocation;
    struct ha_relocation_kind kind;
};

/* Finds the first relocation from `from` up to `to` that refers to something. */
static bool find(struct site *site, uint64_t from, uint64_t to)
{
    const struct ha_binary *binary = site->binary;
    size_t first = ha_vec_first_from(&binary->relocations, from);
    size_t end = HA_MIN(binary->relocations.count, first + MAX_RELOCATIONS_OF_A_ROW);
    for (size_t i = first; i < end && binary->relocations.items[i].address < to; i++) {
        site->relocation = &binary->relocations.items[i];
        site->kind = ha_relocation_kind_of(&binary->file, site->relocation->type);
        if (site->kind.formula != HA_FORMULA_HINT)
            return true;
    }
    return false;
}

static uint8_t byte_at(const struct site *site, uint64_t address)
{
    struct ha_cursor bytes = ha_elf_bytes_at(&site->binary->file, address);
    return address >= site->start ? ha_read_u8(&bytes) : 0;
}

/* A displacement follows the opcode and the ModRM byte; a branch's distance follows the opcode. */
static enum ha_use x86_use(const struct site *site)
{
    enum { LEA = 0x8d, CALL_OR_JUMP = 0xff };
    uint64_t place = site->relocation->address;
    uint8_t modrm = byte_at(site, place - 1), opcode = byte_at(site, place - 2);
    bool is_from_pc = (modrm & 0xc7) == 5;
    if (place == site->start)
        return HA_USE_VALUE;
    if (site->binary->image->arch == HA_ARCH_X86_64 &&
        site->kind.formula == HA_FORMULA_FROM_PLACE && site->kind.field == 4 && !is_from_pc)
        return HA_USE_BRANCH;
    bool precedes_immediate = site->kind.field && place + site->kind.field < site->end;
    if (precedes_immediate)
        return HA_USE_MEMORY;
    if (site->kind.use == HA_USE_BRANCH || site->kind.formula == HA_FORMULA_ABSOLUTE ||
        !(is_from_pc || modrm >> 6 == 2))
        return site->kind.use;
    if (opcode == CALL_OR_JUMP && ((modrm >> 3 & 7) == 2 || (modrm >> 3 & 7) == 4))
        return HA_USE_CELL;
    return opcode == LEA ? HA_USE_VALUE : HA_USE_MEMORY;
}

static enum ha_use riscv_use(const struct site *site)
{
    enum { LOAD = 0x03, LOAD_FLOAT = 0x07, STORE = 0x23, STORE_FLOAT = 0x27, AUIPC = 0x17 };
    uint8_t opcode = byte_at(site, site->start) & 0x7f;
    if (site->kind.field == HA_FIELD_RISCV_CALL || site->kind.field == HA_FIELD_INSTRUCTION) {
        if (opcode == LOAD || opcode == LOAD_FLOAT || opcode == STORE || opcode == STORE_FLOAT)
            return HA_USE_MEMORY;
        if (opcode == AUIPC)
            return HA_USE_VALUE;
    }
    return site->kind.use;
}

static enum ha_use use_of(const struct site *site)
{
    enum ha_arch arch = site->binary->image->arch;
    if (ha_arch_is_x86(arch))
        return x86_use(site);
    return ha_arch_is_riscv(arch) ? riscv_use(site) : site->kind.use;
}

/* False if the addend also holds the distance to some instruction, as in an Arm literal. */
static bool offset_from_symbol(const struct site *site, enum ha_use use, int64_t *offset)
{
    const struct ha_relocation *relocation = site->relocation;
    *offset = ha_relocation_addend(relocation, site->kind,
                                   ha_elf_bytes_at(&site->binary->file, relocation->address));
    if (site->kind.formula != HA_FORMULA_FROM_PLACE || !ha_field_is_integer(site->kind.field))
        return true;
    enum ha_arch arch = site->binary->image->arch;
    *offset = (int64_t)((uint64_t)*offset + site->end - relocation->address);
    return relocation->address > site->start &&
           (arch == HA_ARCH_X86_64 || (arch == HA_ARCH_X86 && use == HA_USE_BRANCH));
}

static ha_error *refer(const struct site *site, struct ha_arena *arena,
                       struct ha_reference *reference)
{
    const struct ha_binary *binary = site->binary;
    uint32_t index = site->relocation->symbol;
    struct ha_elf_symbol symbol = ha_elf_symbol(&binary->relocation_symbols, index);
    enum ha_use use = reference->use = use_of(site);
    if (site->kind.formula == HA_FORMULA_CELL || site->kind.formula == HA_FORMULA_CELL_FROM_GOT) {
        reference->has_address = true;
        reference->address = ha_object_cell_address(binary, index);
        return ha_object_name_cell(site->view, index, use, arena, &reference->to);
    }
    int64_t offset = 0;
    if (strcmp(symbol.name, HA_GOT_NAME) != 0 && !offset_from_symbol(site, use, &offset)) {
        reference->to.kind = HA_REFERENT_UNNAMED;
        return symbol.type == STT_SECTION
                   ? NULL
                   : ha_object_name_symbol(site->view, index, 0, use, arena, &reference->to);
    }
    if (site->kind.field == HA_FIELD_RISCV_CALL)
        use = HA_USE_BRANCH;
    if (site->kind.formula != HA_FORMULA_OTHER && !symbol.absolute) {
        uint64_t thumb_bit = use == HA_USE_BRANCH && ha_arch_is_arm32(binary->image->arch);
        reference->has_address = true;
        reference->address = ha_object_from_layout(
            site->view, (ha_object_symbol_address(binary, index) + (uint64_t)offset) & ~thumb_bit);
    }
    return ha_object_name_symbol(site->view, index, offset, use, arena, &reference->to);
}

/* An x86 instruction can store one address at another: the name then holds both. */
static ha_error *add_second(struct site *site, struct ha_arena *arena, struct ha_referent *first)
{
    struct ha_reference second = {0};
    if (!ha_arch_is_x86(site->binary->image->arch) ||
        !find(site, site->relocation->address + 1, site->end))
        return NULL;
    TRY(refer(site, arena, &second));
    if (!first->name || !second.to.name)
        return NULL;
    HA_AUTO_FREE struct ha_buffer both = {0};
    ha_put_referent_name(&both, first);
    ha_put(&both, ", ");
    ha_put_referent_name(&both, &second.to);
    *first =
        (struct ha_referent){HA_REFERENT_DATA, .name = ha_arena_str(arena, ha_buffer_str(&both))};
    NEED(first->name && !both.failed);
    return NULL;
}

static bool find_for_row(struct site *site)
{
    if (!find(site, site->start, site->end))
        return ha_arch_is_riscv(site->binary->image->arch) &&
               find(site, site->start - 4, site->start - 3) &&
               site->kind.field == HA_FIELD_RISCV_CALL;
    if (site->kind.formula != HA_FORMULA_LOW_PART)
        return true;
    uint64_t high_part = ha_object_symbol_address(site->binary, site->relocation->symbol) +
                         (uint64_t)site->relocation->addend;
    return find(site, high_part, high_part + 1);
}

ha_error *ha_object_site(const struct ha_view *view, uint64_t address, size_t size,
                         struct ha_arena *arena, struct ha_reference *reference)
{
    uint64_t start = ha_object_to_layout(view, address);
    struct site site = {view, view->self, start, start + size};
    if (!find_for_row(&site))
        return NULL;
    TRY(refer(&site, arena, reference));
    return add_second(&site, arena, &reference->to);
}
