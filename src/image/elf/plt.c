/* Names the entries of procedure linkage tables, by the cell that each one jumps through. */
#include "base/limits.h"
#include "image/elf/binary.h"
#include "image/elf/relocation.h"

struct stub {
    uint64_t address;
    struct ha_cursor code; /* a reader steps over what it recognises */
    uint64_t got;
    uint64_t cell;
    bool thumb;
};

/* Steps over `size` bytes if, as a number, they equal `value` in the bits of `mask`. */
static bool accept(struct stub *stub, size_t size, uint32_t mask, uint32_t value, uint32_t *found)
{
    struct ha_cursor code = stub->code;
    uint32_t bits = (uint32_t)ha_read_uint(&code, size);
    if (code.failed || (bits & mask) != value)
        return false;
    stub->code = code;
    stub->address += size;
    if (found)
        *found = bits;
    return true;
}

static bool accept_exactly(struct stub *stub, size_t size, uint32_t value)
{
    return accept(stub, size, UINT32_MAX, value, NULL);
}

static bool accept_x86_jump(struct stub *stub, uint32_t opcode, int64_t *operand)
{
    uint32_t bits;
    accept(stub, 4, 0xfeffffff, 0xfa1e0ff3, NULL); /* endbr */
    /* mold passes the entry's number in r11d or ecx. */
    if (accept_exactly(stub, 2, 0xbb41) || accept_exactly(stub, 1, 0xb9))
        accept(stub, 4, 0, 0, NULL);
    accept_exactly(stub, 1, 0xf2); /* bnd */
    if (!accept_exactly(stub, 2, opcode) || !accept(stub, 4, 0, 0, &bits))
        return false;
    *operand = (int32_t)bits;
    return true;
}

static bool read_x86_64(struct stub *stub)
{
    int64_t distance = 0;
    bool found = accept_x86_jump(stub, 0x25ff, &distance); /* jmp [rip+distance] */
    stub->cell = stub->address + (uint64_t)distance;
    return found;
}

static bool read_x86(struct stub *stub)
{
    int64_t operand = 0;
    bool is_absolute = accept_x86_jump(stub, 0x25ff, &operand);
    bool found = is_absolute || accept_x86_jump(stub, 0xa3ff, &operand); /* jmp [ebx+operand] */
    stub->cell = (is_absolute ? 0 : stub->got) + (uint64_t)operand;
    return found;
}

static bool read_aarch64(struct stub *stub)
{
    uint32_t adrp, ldr;
    accept_exactly(stub, 4, 0xd503245f); /* bti c */
    uint64_t page = stub->address & ~(uint64_t)0xfff;
    if (!accept(stub, 4, 0x9f00001f, 0x90000010, &adrp) ||
        !accept(stub, 4, 0xffc003ff, 0xf9400211, &ldr))
        return false;
    uint64_t pages = (uint64_t)ha_sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
    stub->cell = page + (pages << 12) + (ldr >> 10 & 0xfff) * 8;
    return true;
}

static uint32_t arm_immediate(uint32_t bits)
{
    uint32_t value = bits & 0xff, rotation = (bits >> 8 & 0xf) * 2;
    return rotation ? value >> rotation | value << (32 - rotation) : value;
}

static bool read_arm(struct stub *stub)
{
    uint32_t bits;
    stub->thumb = accept(stub, 4, 0xffff, 0x4778, NULL); /* bx pc */
    stub->cell = stub->address + 8;
    if (accept_exactly(stub, 4, 0xe59fc004)) { /* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip] */
        ha_skip(&stub->code, 8);
        stub->cell += 4 + ha_read_u32(&stub->code);
        return true;
    }
    if (!accept(stub, 4, 0xfffff000, 0xe28fc000, &bits)) /* add ip, pc, #n */
        return false;
    stub->cell += arm_immediate(bits);
    for (int i = 0; i < 2 && accept(stub, 4, 0xfffff000, 0xe28cc000, &bits); i++)
        stub->cell += arm_immediate(bits);
    bool found = accept(stub, 4, 0xfffff000, 0xe5bcf000, &bits); /* ldr pc, [ip, #n]! */
    stub->cell += bits & 0xfff;
    return found;
}

static bool read_thumb(struct stub *stub)
{
    uint32_t low, high;
    if (!accept(stub, 4, 0x8f00fbf0, 0x0c00f240, &low) ||  /* movw ip */
        !accept(stub, 4, 0x8f00fbf0, 0x0c00f2c0, &high) || /* movt ip */
        !accept_exactly(stub, 2, 0x44fc))                  /* add ip, pc */
        return false;
    stub->cell =
        stub->address + 2 + (ha_thumb_move_immediate(high) << 16) + ha_thumb_move_immediate(low);
    return true;
}

static bool read_riscv(struct stub *stub)
{
    uint32_t auipc, load;
    uint64_t start = stub->address;
    if (!accept(stub, 4, 0xfff, 0xe17, &auipc) || !accept(stub, 4, 0xfefff, 0xe2e03, &load))
        return false;
    stub->cell = start + (uint64_t)((int64_t)(int32_t)(auipc & ~0xfffu) + ((int32_t)load >> 20));
    return true;
}

static const struct {
    bool (*read)(struct stub *stub);
    unsigned alignment;
} shapes[HA_ARCH_COUNT] = {
    [HA_ARCH_X86_64] = {read_x86_64, 8},   [HA_ARCH_X86] = {read_x86, 8},
    [HA_ARCH_AARCH64] = {read_aarch64, 4}, [HA_ARCH_ARM] = {read_arm, 4},
    [HA_ARCH_CORTEX_M] = {read_thumb, 4},  [HA_ARCH_RISCV32] = {read_riscv, 4},
    [HA_ARCH_RISCV64] = {read_riscv, 4},
};

static bool read_stub(const struct ha_binary *binary, uint64_t address, struct stub *stub)
{
    *stub = (struct stub){address, ha_elf_bytes_at(&binary->file, address),
                          binary->image->global_pointer};
    stub->code.big_endian = false;
    bool found = shapes[binary->image->arch].read && shapes[binary->image->arch].read(stub);
    stub->cell = ha_elf_wrap(&binary->file, stub->cell);
    return found;
}

const char *ha_binary_plt_target(const struct ha_binary *binary, uint64_t address)
{
    struct stub stub;
    return read_stub(binary, address, &stub) ? ha_binary_pointer_at(binary, stub.cell).name : NULL;
}

static ha_error *add_entry(struct ha_binary *binary, uint64_t address, const struct stub *stub,
                           ha_mark_list *entries)
{
    struct ha_mark entry = {.address = address, .aliases = HA_NONE, .type = STT_FUNC};
    const char *target = ha_binary_pointer_at(binary, stub->cell).name;
    /* The table's header jumps through a cell too, to the loader. */
    if (!target && !entries->count)
        return NULL;
    if (target)
        NEED(entry.name = ha_arena_printf(&binary->image->arena, "%.*s@plt", (int)HA_MAX_NAME_BYTES,
                                          target));
    entry.thumb = stub->thumb;
    NEED(ha_vec_push(entries, entry));
    return NULL;
}

ha_error *ha_binary_read_plt(struct ha_binary *binary, const struct ha_section *section,
                             ha_mark_list *entries)
{
    ha_str name = ha_str_of(section->name);
    uint64_t step = shapes[binary->image->arch].alignment;
    if (!step || binary->image->relocatable ||
        !(ha_str_starts(name, ".plt") || ha_str_is(name, ".iplt")))
        return NULL;
    for (uint64_t offset = 0; offset < section->bytes.left; offset += step) {
        struct stub stub;
        uint64_t address = section->address + offset;
        if (!read_stub(binary, address, &stub))
            continue;
        TRY(add_entry(binary, address, &stub, entries));
        offset += (stub.address - address - 1) / step * step;
    }
    return NULL;
}
