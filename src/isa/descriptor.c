/* Finds an instruction set's descriptor, and answers what needs only its tables. */
#include "isa/descriptor.h"

const struct ha_isa *ha_isa_of(enum ha_arch arch)
{
    static const struct ha_filler zeros[] = {HA_FILLER("\0\0\0\0"), {0}};
    static const struct ha_linking no_linking = {.fillers = zeros};
    static const struct ha_isa unknown = {
        .convention = {.stack_pointer = HA_NO_REGISTER, .frame_pointer = HA_NO_REGISTER},
        .linking = &no_linking};
    static const struct ha_isa *const descriptors[HA_ARCH_COUNT] = {
        [HA_ARCH_UNKNOWN] = &unknown,          [HA_ARCH_X86_64] = &ha_isa_x86_64,
        [HA_ARCH_X86] = &ha_isa_x86,           [HA_ARCH_AARCH64] = &ha_isa_aarch64,
        [HA_ARCH_ARM] = &ha_isa_arm,           [HA_ARCH_THUMB] = &ha_isa_thumb,
        [HA_ARCH_CORTEX_M] = &ha_isa_cortex_m, [HA_ARCH_RISCV32] = &ha_isa_riscv32,
        [HA_ARCH_RISCV64] = &ha_isa_riscv64,
    };
    return arch < HA_ARCH_COUNT ? descriptors[arch] : &unknown;
}

const struct ha_convention *ha_convention_of(enum ha_arch arch)
{
    return &ha_isa_of(arch)->convention;
}

bool ha_has_role(const struct ha_instruction *row, enum ha_role role)
{
    for (const char *const *name = ha_isa_of(row->arch)->roles[role]; name && *name; name++) {
        const char *wanted = *name, *own = row->mnemonic;
        while (*wanted && *wanted == *own)
            wanted++, own++;
        if (*wanted == '*' || *wanted == *own)
            return true;
    }
    return false;
}

ha_str ha_plain_mnemonic(const struct ha_instruction *row)
{
    const struct ha_isa *isa = ha_isa_of(row->arch);
    return isa->plain_mnemonic ? isa->plain_mnemonic(row) : ha_str_of(row->mnemonic);
}

enum ha_thread_use ha_thread_use_of(const struct ha_instruction *row)
{
    const struct ha_isa *isa = ha_isa_of(row->arch);
    return isa->thread_use && row->token_count ? isa->thread_use(row) : HA_THREAD_UNUSED;
}

bool ha_takes_got_distance(const struct ha_instruction *row)
{
    if (!ha_traits_of(row->arch)->uses_got_register ||
        !ha_str_starts(ha_str_of(row->mnemonic), "lea"))
        return false;
    ha_each (token, row->tokens, row->token_count) {
        if (token->in_memory && token->kind == HA_TOKEN_REGISTER)
            return false;
    }
    return row->token_count;
}

unsigned ha_vector_bytes(const struct ha_instruction *row, bool loads)
{
    const struct ha_isa *isa = ha_isa_of(row->arch);
    return isa->vector_bytes ? isa->vector_bytes(row, loads) : 0;
}

bool ha_is_next_argument(enum ha_arch arch, unsigned first, unsigned second)
{
    const struct ha_isa *isa = ha_isa_of(arch);
    if (isa->is_next_argument)
        return isa->is_next_argument(first, second);
    return second == first + 1 && isa->convention.arguments & ha_register_bit(second);
}

size_t ha_padding_size(enum ha_arch arch, struct ha_cursor bytes)
{
    const struct ha_linking *linking = ha_isa_of(arch)->linking;
    if (linking->padding_size)
        return linking->padding_size(bytes);
    size_t all = bytes.left;
    while (ha_skip_filler(linking->fillers, &bytes)) {
    }
    size_t size = all - bytes.left;
    return bytes.left && linking->pads_by_words ? size / 4 * 4 : size;
}

/* The name in lower case with '#' in place of its number. False if no register is named so. */
static bool split_name(ha_str name, ha_word *pattern, unsigned *number)
{
    uint64_t packed = 0;
    if (name.size < 1 || name.size > 7)
        return false;
    for (unsigned i = 0, shift = 0; i < name.size; i++, shift += 8) {
        char c = ha_lower(name.data[i]);
        if (c == '#')
            return false;
        if (ha_is_digit(c)) {
            *number = (unsigned)(c - '0');
            if (c != '0' && i + 1 < name.size && ha_is_digit(name.data[i + 1]))
                *number = *number * 10 + (unsigned)(name.data[++i] - '0');
            c = '#';
        }
        packed |= (uint64_t)(uint8_t)c << shift;
    }
    *pattern = (ha_word){.halves = {packed}};
    return true;
}

bool ha_register_find(enum ha_arch arch, enum ha_syntax syntax, ha_str name,
                      struct ha_register *found)
{
    const struct ha_isa *isa = ha_isa_of(arch);
    ha_word pattern;
    unsigned number = 0;
    ha_str_skip(&name, "%");
    if (!split_name(name, &pattern, &number))
        return false;
    struct ha_register_names table = syntax == HA_SYNTAX_GO ? isa->go_registers : isa->registers;
    ha_each (it, table.names, table.count) {
        uint64_t letters;
        memcpy(&letters, it->pattern, sizeof letters);
        if (letters == pattern.halves[0] && number >= it->first && number <= it->last) {
            *found = (struct ha_register){(uint8_t)(it->family + number - it->first), it->shape};
            return true;
        }
    }
    return false;
}
