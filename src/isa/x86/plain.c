/* One spelling for an x86 instruction that encodings and printers write in several ways. */
#include "isa/lexer.h"
#include "isa/spelling.h"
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
    {"movabs", "mov"}, {"fcompi", "fcomip"}, {"fucompi", "fucomip"},
    {"fwait", "wait"}, {"fildq", "fildll"}, {"fistpq", "fistpll"}, {"fisttpq", "fisttpll"},
    {"sal", "shl"}, {"salb", "shlb"}, {"salw", "shlw"}, {"sall", "shll"}, {"salq", "shlq"},
    CONDITION("nb", "ae"), CONDITION("nc", "ae"), CONDITION("c", "b"), CONDITION("nae", "b"),
    CONDITION("z", "e"), CONDITION("nz", "ne"), CONDITION("na", "be"), CONDITION("nbe", "a"),
    CONDITION("nge", "l"), CONDITION("nl", "ge"), CONDITION("ng", "le"), CONDITION("nle", "g"),
};
/* clang-format on */

/* Whether it names only what a string instruction uses anyway: the accumulator, rsi, rdi, es, ds.
 */
static bool has_only_string_operands(const struct ha_instruction *row)
{
    enum { RAX = 0, RSI = 6, RDI = 7 };
    bool has_memory = false;
    ha_each (token, row->tokens, row->token_count) {
        uint64_t family = token->value;
        bool is_usual = token->in_memory ? family == RSI || family == RDI : family == RAX;
        has_memory |= token->in_memory;
        if (token->kind != HA_TOKEN_TEXT &&
            (token->kind != HA_TOKEN_REGISTER ||
             !(is_usual || family == HA_X86_ES || family == HA_X86_DS)))
            return false;
    }
    return has_memory || !row->token_count;
}

/* 'b', 'w', 'd' or 'q', by the suffix, else by the accumulator or a keyword; or 0. */
static char string_size(const struct ha_instruction *row)
{
    char size = row->mnemonic[4] ? row->mnemonic[4] : suffix_of_registers(row);
    ha_each (token, row->tokens, size ? 0 : row->token_count) {
        if (!size && token->kind == HA_TOKEN_TEXT && ha_scan_keywords(ha_token_str(token)))
            size = ha_lower(token->text[0]);
    }
    return size == 'l' ? 'd' : size;
}

/* The name of a string instruction with its size, as in "stosq"; else NULL. */
static const char *string_mnemonic(const struct ha_instruction *row)
{
    static const char sizes[] = "bwdq";
    static const char *const names[][4] = {{"movsb", "movsw", "movsd", "movsq"},
                                           {"stosb", "stosw", "stosd", "stosq"},
                                           {"lodsb", "lodsw", "lodsd", "lodsq"},
                                           {"scasb", "scasw", "scasd", "scasq"},
                                           {"cmpsb", "cmpsw", "cmpsd", "cmpsq"}};
    size_t length = strnlen(row->mnemonic, 6);
    for (size_t i = 0; length / 2 == 2 && row->mnemonic[3] == 's' && i < HA_COUNT(names); i++) {
        if (memcmp(row->mnemonic, names[i][0], 4) != 0 || !has_only_string_operands(row))
            continue;
        const char *size = memchr(sizes, string_size(row), sizeof sizes - 1);
        return size ? names[i][size - sizes] : NULL;
    }
    return NULL;
}

/* A shift may leave out a count of 1, and one of two registers a count in cl. */
static const char *with_count(const struct ha_instruction *row)
{
    static const ha_name shifts[] = {"shl", "sal", "shr", "sar", "rol", "ror", "rcl", "rcr"};
    ha_str name = ha_str_of(row->mnemonic);
    unsigned last = row->token_count ? row->tokens[row->token_count - 1].operand : UINT8_MAX;
    if (last > 1 || name.size > 5 || !HA_WORD_IN(shifts, ha_word_of(ha_str_slice(name, 0, 3))))
        return NULL;
    bool is_double = name.size > 3 && name.data[3] == 'd';
    return last != is_double ? NULL : is_double ? "$0 $1 %cl" : "$0 1";
}

/* Printers disagree on the order of the registers that are exchanged. */
static const char *in_order(const struct ha_instruction *row)
{
    const struct ha_token *tokens = row->tokens;
    if (row->token_count != 3 || !ha_str_starts(ha_str_of(row->mnemonic), "xchg") ||
        tokens[0].kind != HA_TOKEN_REGISTER || tokens[2].kind != HA_TOKEN_REGISTER)
        return NULL;
    return (tokens[0].value > tokens[2].value) != (tokens[0].text[0] == '%') ? "$1 $0" : NULL;
}

void ha_x86_respell(struct ha_spelling *spelling)
{
    const char *string = string_mnemonic(spelling->row);
    const char *operands = string ? "" : with_count(spelling->row);
    operands = operands ? operands : in_order(spelling->row);
    if (!operands || (!spelling->row->token_count && strcmp(string, spelling->row->mnemonic) == 0))
        return;
    ha_spelling_start(spelling);
    ha_pick_operands(spelling, operands);
    if (string)
        ha_spell_mnemonic(spelling, "%s", string);
    else if (spelling->syntax == HA_SYNTAX_ATT && spelling->written.count == 1)
        ha_spell_operand(spelling, 1, "$1");
}

ha_str ha_x86_plain_mnemonic(const struct ha_instruction *row)
{
    ha_str name = ha_str_of(without_element_width(row));
    if (!name.size)
        return name;
    name = without_implied_size(row, name);
    bool may_have_synonym = name.data[0] == 'f' || ha_str_starts(name, "sal") ||
                            ha_str_starts(name, "movabs") || ha_str_starts(name, "cmov") ||
                            ha_str_starts(name, "set");
    for (size_t i = 0; may_have_synonym && i < HA_COUNT(synonyms); i++) {
        if (ha_str_is(name, synonyms[i][0]))
            return ha_str_of(synonyms[i][1]);
    }
    return name;
}
