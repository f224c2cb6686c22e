/* What the mnemonic of an x86 instruction in a listing tells. */
#include "isa/operands.h"
#include "isa/x86/x86.h"

#include <Zydis/Mnemonic.h>

bool ha_x86_is_prefix(const ha_word *word)
{
    static const ha_name prefixes[] = {
        "lock",    "rep", "repe",   "repz",     "repne",    "repnz", "repn",
        "notrack", "bnd", "data16", "data32",   "addr32",   "cs",    "ds",
        "es",      "fs",  "gs",     "xacquire", "xrelease", "ss",    "addr16"};
    return HA_WORD_IN(prefixes, *word) || ha_word_starts(word, "rex") || word->text[0] == '{';
}

void ha_x86_classify(const ha_word *mnemonic, struct ha_instruction *row)
{
    static const struct {
        ha_name stem;
        enum ha_flow flow;
    } stems[] = {
        {"jmp", HA_FLOW_JUMP},      {"j", HA_FLOW_BRANCH},      {"call", HA_FLOW_CALL},
        {"ret", HA_FLOW_RETURN},    {"loop", HA_FLOW_BRANCH},   {"xbegin", HA_FLOW_BRANCH},
        {"ljmp", HA_FLOW_JUMP},     {"lcall", HA_FLOW_CALL},    {"lret", HA_FLOW_RETURN},
        {"iret", HA_FLOW_RETURN},   {"sysret", HA_FLOW_RETURN}, {"sysexit", HA_FLOW_RETURN},
        {"int3", HA_FLOW_STOP},     {"ud", HA_FLOW_STOP},       {"hlt", HA_FLOW_STOP},
        {"tail.jmp", HA_FLOW_JUMP}, {"rex.jmp", HA_FLOW_JUMP},
    };
    __auto_type found = HA_WORD_FIND_STEM(stems, mnemonic);
    row->flow = found ? found->flow : HA_FLOW_NEXT;
    row->indirect = row->flow == HA_FLOW_JUMP || row->flow == HA_FLOW_CALL;
}

/* Any number but a displacement of 0, or a scale other than 1. */
static bool changes_the_value(const struct ha_token *token)
{
    if (token->kind == HA_TOKEN_TEXT)
        return token->in_memory && token->size &&
               strpbrk((char[]){token->text[token->size - 1], token->text[token->size > 1], 0},
                       "248");
    return token->kind != HA_TOKEN_REGISTER &&
           (token->kind != HA_TOKEN_DISPLACEMENT || token->value);
}

/* "xchg ax, ax", and the "mov esi, esi" and "lea esi, [esi+eiz*1+0]" that fill 32-bit code. */
static bool copies_to_itself(const ha_word *mnemonic, enum ha_syntax syntax,
                             const struct ha_instruction *row)
{
    bool is_lea = ha_word_starts(mnemonic, "lea");
    if (!ha_word_starts(mnemonic, "xchg") &&
        (row->arch != HA_ARCH_X86 || !(is_lea || ha_word_is(mnemonic, "mov"))))
        return false;
    const struct ha_token *first = NULL;
    unsigned names = 0;
    ha_each (it, row->tokens, row->token_count) {
        if (it->kind == HA_TOKEN_REGISTER && it->value != HA_REGISTER_ZERO) {
            first = first ? first : it;
            if (!ha_str_same(ha_token_str(it), ha_token_str(first)) || (it->in_memory && !is_lea))
                return false;
            names++;
        } else if (changes_the_value(it)) {
            return false;
        }
    }
    return names == 2;
}

void ha_x86_refine(const ha_word *mnemonic, enum ha_syntax syntax, struct ha_instruction *row)
{
    row->padding = ha_word_starts(mnemonic, "nop") || copies_to_itself(mnemonic, syntax, row);
    if (ha_word_is(mnemonic, "int") && row->token_count == 1 && row->tokens[0].value == 3)
        row->flow = HA_FLOW_STOP;
    if (ha_word_starts(mnemonic, "lea") && row->reference.use == HA_USE_MEMORY)
        row->reference.use = HA_USE_VALUE;
}

/* Zydis numbers its mnemonics in the order of the alphabet. */
static bool zydis_knows(const char *name)
{
    unsigned index = HA_FIRST_WHERE(i, (unsigned)ZYDIS_MNEMONIC_MAX_VALUE,
                                    strcmp(ZydisMnemonicGetString(i + 1), name) >= 0);
    return index < ZYDIS_MNEMONIC_MAX_VALUE && strcmp(ZydisMnemonicGetString(index + 1), name) == 0;
}

bool ha_x86_is_short(const ha_word *mnemonic)
{
    static const ha_name others[] = {"push", "pop",    "cltq",  "cltd",  "cqto",  "cwtl",  "cwtd",
                                     "cbtw", "sal",    "wait",  "fstsw", "fstcw", "finit", "stos",
                                     "movs", "lods",   "scas",  "cmps",  "fclex", "push2", "pushp",
                                     "popp", "fstenv", "fsave", "ins",   "outs"};
    if (ha_word_starts(mnemonic, "set") && strlen(mnemonic->text) <= 6)
        return mnemonic->text[3] && strchr("abceglnopsz", mnemonic->text[3]);
    ha_word stem = *mnemonic;
    for (size_t size = strlen(stem.text), cut = 0; size > 1; stem.text[--size] = '\0', cut++) {
        if (HA_WORD_IN(others, stem) || zydis_knows(stem.text))
            return true;
        /* AT&T's suffixes; only x87 has those of two letters, or "s" and "t". */
        if (cut > (stem.text[0] == 'f') ||
            !strchr(stem.text[0] == 'f' ? "lqst" : "bwlq", stem.text[size - 1]))
            break;
    }
    return false;
}
