#include "runtime/stubs.h"

#include "base/cursor.h"

enum { MAX_SHAPE_BYTES = 64 };

#define A64_BARRIER 0xd50339bfu /* dmb ishld */

/* The bits of an instruction that do not depend on where it is. */
static uint64_t a64_fixed_bits(uint64_t word)
{
    static const struct {
        uint32_t class_bits, class, fixed;
    } relative[] = {
        {0xfc000000, 0x14000000, 0xfc000000}, /* b */
        {0xff000000, 0x54000000, 0xff00001f}, /* b.cond */
        {0xff000000, 0x58000000, 0xff00001f}, /* ldr of a literal */
        {0x9f000000, 0x10000000, 0x9f00001f}, /* adr */
    };
    for (size_t i = 0; i < HA_COUNT(relative); i++)
        if ((word & relative[i].class_bits) == relative[i].class)
            return relative[i].fixed;
    return UINT32_MAX;
}

static bool has_shape(struct ha_cursor code, const struct ha_stub_shape *shape)
{
    ha_str rest = ha_str_of(shape->code);
    for (ha_str unit = ha_str_word(&rest); unit.size; unit = ha_str_word(&rest)) {
        size_t size = unit.size / 2;
        uint64_t found = ha_read_uint(&code, size), wanted;
        if (ha_str_number(&unit, 16, &wanted) &&
            (found ^ wanted) & (size == 4 ? a64_fixed_bits(wanted) : 0xff))
            return false;
    }
    return !code.failed;
}

static bool take_operand(const struct ha_memory *memory, struct ha_cursor code, uint64_t address,
                         struct ha_stub_operand operand, uint64_t *value, uint64_t *slot)
{
    ha_skip(&code, operand.at);
    address += operand.at;
    uint64_t bits = ha_read_uint(&code, operand.form == HA_OPERAND_WORD ? 8 : 4);
    uint64_t x86_address = address + 4 + (uint64_t)ha_sign_extend(bits, 32);
    uint64_t a64_address = address + (uint64_t)ha_sign_extend(bits >> 5, 19) * 4;
    *slot = *value = 0;
    switch (operand.form) {
    case HA_OPERAND_NONE:
        return true;
    case HA_OPERAND_WORD:
        *value = bits;
        break;
    case HA_OPERAND_X86_BRANCH:
        *value = x86_address;
        break;
    case HA_OPERAND_X86_SLOT:
        *slot = x86_address;
        break;
    case HA_OPERAND_A64_BRANCH:
        *value = address + (uint64_t)ha_sign_extend(bits, 26) * 4;
        break;
    case HA_OPERAND_A64_LITERAL:
        *slot = a64_address;
        break;
    case HA_OPERAND_A64_THIRD:
        *slot = a64_address + 16;
        break;
    }
    return !code.failed && (!*slot || ha_memory_word(memory, *slot, value));
}

bool ha_match_stub(const struct ha_memory *memory, const struct ha_stub_shape *shapes, size_t count,
                   uint64_t address, struct ha_stub *stub)
{
    uint8_t bytes[MAX_SHAPE_BYTES];
    struct ha_mapping mapping;
    if (!ha_memory_mapping(memory, address, &mapping) || !mapping.executable)
        return false;
    struct ha_cursor code = ha_cursor_of(bytes, HA_MIN(sizeof bytes, mapping.end - address));
    if (!memory->read(memory->self, address, bytes, code.left))
        return false;
    struct ha_cursor after_first = code;
    if (memory->arch == HA_ARCH_AARCH64 && ha_read_u32(&after_first) == A64_BARRIER) {
        code = after_first;
        address += 4;
    }
    ha_each (shape, shapes, count) {
        if (shape->arch != memory->arch || !has_shape(code, shape))
            continue;
        uint64_t parameter_slot;
        stub->kind = shape->kind;
        return take_operand(memory, code, address, shape->target, &stub->target,
                            &stub->target_slot) &&
               take_operand(memory, code, address, shape->parameter, &stub->parameter,
                            &parameter_slot);
    }
    return false;
}

bool ha_follow_jump(const struct ha_memory *memory, uint64_t address, uint64_t *target)
{
    static const struct ha_stub_shape jumps[] = {
        {HA_ARCH_X86_64, "e9", .target = {HA_OPERAND_X86_BRANCH, 1}},
        {HA_ARCH_X86_64, "ff 25", .target = {HA_OPERAND_X86_SLOT, 2}},
        /* A mov to rax, r10 or r11, and a jmp there */
        {HA_ARCH_X86_64, "48 b8 .. .. .. .. .. .. .. .. ff e0", .target = {HA_OPERAND_WORD, 2}},
        {HA_ARCH_X86_64, "49 ba .. .. .. .. .. .. .. .. 41 ff e2", .target = {HA_OPERAND_WORD, 2}},
        {HA_ARCH_X86_64, "49 bb .. .. .. .. .. .. .. .. 41 ff e3", .target = {HA_OPERAND_WORD, 2}},
        {HA_ARCH_AARCH64, "14000000", .target = {HA_OPERAND_A64_BRANCH, 0}},
        /* An ldr of x16 or x8, and a br there */
        {HA_ARCH_AARCH64, "58000010 d61f0200", .target = {HA_OPERAND_A64_LITERAL, 0}},
        {HA_ARCH_AARCH64, "58000008 d61f0100", .target = {HA_OPERAND_A64_LITERAL, 0}},
    };
    struct ha_stub stub;
    if (!ha_match_stub(memory, jumps, HA_COUNT(jumps), address, &stub) ||
        !ha_memory_is_code(memory, stub.target))
        return false;
    *target = stub.target;
    return true;
}

bool ha_is_same_code(const uint8_t *a, const uint8_t *b, size_t size)
{
    enum { PATCH_BYTES = 8 }; /* a jump or call that a runtime writes over code is no longer */
    size_t changed = 0;
    for (size_t i = 0; i < size; i++)
        changed += a[i] != b[i];
    return changed <= HA_MAX(size / 4, HA_MIN(size / 2, PATCH_BYTES));
}
