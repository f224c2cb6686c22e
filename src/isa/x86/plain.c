/* One name for an x86 instruction that encodings and printers spell in several ways. */
#include "isa/operands.h"
#include "isa/x86/x86.h"

/* AVX-512 adds a width of elements to these, which matters only under a mask or a broadcast. */
static const char *without_element_width(const struct ha_instruction *row)
{
    static const char *const families[][6] = {
        {"vmovdqu", "vmovdqu8", "vmovdqu16", "vmovdqu32", "vmovdqu64"},
        {"vmovdqa", "vmovdqa32", "vmovdqa64"},
        {"vpand", "vpandd", "vpandq"},
        {"vpandn", "vpandnd", "vpandnq"},
        {"vpor", "vpord", "vporq"},
        {"vpxor", "vpxord", "vpxorq"},
        {"vextracti128", "vextracti32x4", "vextracti64x2"},
        {"vextractf128", "vextractf32x4", "vextractf64x2"},
        {"vextracti64x4", "vextracti32x8"},
        {"vextractf64x4", "vextractf32x8"},
        {"vinserti128", "vinserti32x4", "vinserti64x2"},
        {"vinsertf128", "vinsertf32x4", "vinsertf64x2"},
        {"vinserti64x4", "vinserti32x8"},
        {"vinsertf64x4", "vinsertf32x8"},
        {"vbroadcasti128", "vbroadcasti32x4", "vbroadcasti64x2"},
        {"vbroadcastf128", "vbroadcastf32x4", "vbroadcastf64x2"},
    };
    ha_str name = ha_str_of(row->mnemonic);
    if (row->mnemonic[0] != 'v' || !strchr("2468dq", name.data[name.size - 1]))
        return row->mnemonic;
    for (unsigned i = 0; i < row->token_count; i++) {
        if (memchr(row->tokens[i].text, '{', row->tokens[i].size))
            return row->mnemonic;
    }
    for (size_t i = 0; i < HA_COUNT(families); i++) {
        for (const char *const *member = families[i]; *member; member++) {
            if (strcmp(*member, row->mnemonic) == 0)
                return families[i][0];
        }
    }
    return row->mnemonic;
}

/* clang-format off */
/* In AT&T syntax, compilers add a size to these always, and objdump only if no register tells it. */
static const ha_name suffixed[] = {
    "mov", "lea", "cmp", "add", "test", "xor", "and", "sub", "or", "push", "pop", "call", "jmp",
    "ret", "leave", "shl", "sal", "shr", "sar", "rol", "ror", "rcl", "rcr", "shld", "shrd", "inc",
    "dec", "neg", "not", "adc", "sbb", "imul", "mul", "div", "idiv", "movabs", "xchg", "xadd",
    "cmpxchg", "bt", "btc", "btr", "bts", "bsf", "bsr", "bswap", "movbe", "popcnt", "lzcnt", "tzcnt",
    "andn", "bextr", "blsi", "blsr", "blsmsk", "bzhi", "pdep", "pext", "mulx", "rorx", "sarx", "shlx",
    "shrx", "adcx", "adox", "cvtsi2sd", "cvtsi2ss", "cvtsd2si", "cvtss2si", "cvttsd2si", "cvttss2si",
    "vcvtsi2sd", "vcvtsi2ss", "vcvtsd2si", "vcvtss2si", "vcvttsd2si", "vcvttss2si",
};
/* These work on a whole word of the stack unless they say otherwise. */
static const ha_name word_sized[] = {"ret", "call", "jmp", "push", "pop", "leave"};
/* clang-format on */

static bool is_att_register(const struct ha_token *token)
{
    return token->kind == HA_TOKEN_REGISTER && !token->in_memory && token->text[0] == '%' &&
           ha_is_general((unsigned)token->value);
}

/* The suffix that the row's last general register stands for, or 0. */
static char suffix_of_registers(const struct ha_instruction *row)
{
    for (unsigned i = row->token_count; i--;) {
        struct ha_register found;
        if (is_att_register(&row->tokens[i]) &&
            ha_register_find(row->arch, HA_SYNTAX_ATT, ha_token_str(&row->tokens[i]), &found))
            return found.shape == 8 ? 'q' : found.shape == 4 ? 'l' : found.shape == 2 ? 'w' : 'b';
    }
    return 0;
}

static bool takes_size(ha_str stem)
{
    ha_word word = ha_word_of(stem);
    return HA_WORD_IN(suffixed, word) || (ha_word_starts(&word, "cmov") && stem.size > 4);
}

static ha_str without_implied_size(const struct ha_instruction *row, ha_str name)
{
    char suffix = name.data[name.size - 1];
    if (suffix != 'b' && suffix != 'w' && suffix != 'l' && suffix != 'q')
        return name;
    ha_str stem = ha_str_slice(name, 0, name.size - 1);
    char of_word = ha_arch_pointer_size(row->arch) == 8 ? 'q' : 'l';
    bool is_implied = (suffix == suffix_of_registers(row) && takes_size(stem)) ||
                      (suffix == of_word && HA_WORD_IN(word_sized, ha_word_of(stem)));
    return is_implied ? stem : name;
}

/* clang-format off */
#define CONDITION(other, usual) {"cmov" other, "cmov" usual}, {"set" other, "set" usual}
static const char *const synonyms[][2] = {
    {"sal", "shl"}, {"salb", "shlb"}, {"salw", "shlw"}, {"sall", "shll"}, {"salq", "shlq"},
    CONDITION("nb", "ae"), CONDITION("nc", "ae"), CONDITION("c", "b"), CONDITION("nae", "b"),
    CONDITION("z", "e"), CONDITION("nz", "ne"), CONDITION("na", "be"), CONDITION("nbe", "a"),
    CONDITION("nge", "l"), CONDITION("nl", "ge"), CONDITION("ng", "le"), CONDITION("nle", "g"),
};
/* clang-format on */

ha_str ha_x86_plain_mnemonic(const struct ha_instruction *row)
{
    ha_str name = ha_str_of(without_element_width(row));
    if (!name.size)
        return name;
    name = without_implied_size(row, name);
    bool may_have_synonym =
        ha_str_starts(name, "sal") || ha_str_starts(name, "cmov") || ha_str_starts(name, "set");
    for (size_t i = 0; may_have_synonym && i < HA_COUNT(synonyms); i++) {
        if (ha_str_is(name, synonyms[i][0]))
            return ha_str_of(synonyms[i][1]);
    }
    return name;
}
