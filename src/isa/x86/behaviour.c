#include "isa/x86/behaviour.h"

enum {
    AX = 1 << HA_X86_AX,
    CX = 1 << HA_X86_CX,
    DX = 1 << HA_X86_DX,
    BX = 1 << HA_X86_BX,
    SP = 1 << HA_X86_SP,
    BP = 1 << HA_X86_BP,
    SI = 1 << HA_X86_SI,
    DI = 1 << HA_X86_DI,
    ABCD = AX | BX | CX | DX,
    ALL = 0xff,
};

/* clang-format off */
#define UPDATES(kind) {HA_X86_##kind, HA_UPDATES_FIRST}
#define WRITES(kind) {HA_X86_##kind, HA_WRITES_FIRST}
#define READS(kind) {HA_X86_##kind, HA_READS_ALL}
#define HIDES(reads, writes) {HA_X86_OTHER, HA_READS_ALL, reads, writes}
#define STRING(reads, writes) {HA_X86_STRING, HA_READS_ALL, reads, writes}

struct entry {
    ha_name name;
    struct ha_x86_behaviour is;
};

/* AT&T and Go may add a size to these. What is in no table updates its first operand. */
static const struct entry sized[] = {
    {"mov", WRITES(MOVE)}, {"lea", WRITES(LEA)}, {"cmp", READS(COMPARE)}, {"add", UPDATES(ADD)},
    {"test", READS(OTHER)}, {"pop", {0, HA_WRITES_FIRST, SP, SP}}, {"push", HIDES(SP, SP)},
    {"xor", UPDATES(CANCEL)}, {"call", HIDES(SP, 0)}, {"jmp", READS(OTHER)},
    {"and", UPDATES(OTHER)}, {"sub", UPDATES(SUBTRACT)}, {"movzx", WRITES(ZERO_EXTEND)},
    {"shl", UPDATES(SHIFT_LEFT)}, {"shr", UPDATES(SHIFT)}, {"or", UPDATES(OTHER)},
    {"ret", HIDES(SP, SP)}, {"movsxd", {HA_X86_SIGN_EXTEND, HA_WRITES_FIRST, .size = 4}},
    {"inc", UPDATES(OTHER)}, {"dec", UPDATES(OTHER)}, {"sar", UPDATES(SHIFT)},
    {"imul", UPDATES(MULTIPLY)}, {"movsx", WRITES(SIGN_EXTEND)}, {"movabs", WRITES(MOVE)},
    {"sal", UPDATES(SHIFT_LEFT)}, {"rol", UPDATES(SHIFT)}, {"ror", UPDATES(SHIFT)},
    {"rcl", UPDATES(SHIFT)}, {"rcr", UPDATES(SHIFT)}, {"shld", UPDATES(SHIFT)},
    {"shrd", UPDATES(SHIFT)}, {"bt", READS(OTHER)}, {"mul", UPDATES(MULTIPLY)},
    {"div", HIDES(AX | DX, AX | DX)}, {"idiv", HIDES(AX | DX, AX | DX)},
    {"xchg", {0, HA_UPDATES_TWO}}, {"xadd", {0, HA_UPDATES_TWO}},
    {"cmpxchg", {0, HA_UPDATES_FIRST, AX, AX}}, {"mulx", {0, HA_WRITES_TWO, DX}},
    {"leave", HIDES(BP | SP, BP | SP)}, {"enter", HIDES(BP | SP, BP | SP)},
    {"popcnt", WRITES(OTHER)}, {"lzcnt", WRITES(OTHER)}, {"tzcnt", WRITES(OTHER)},
    {"andn", WRITES(OTHER)}, {"bextr", WRITES(OTHER)}, {"blsi", WRITES(OTHER)},
    {"blsr", WRITES(OTHER)}, {"blsmsk", WRITES(OTHER)}, {"bzhi", WRITES(OTHER)},
    {"pdep", WRITES(OTHER)}, {"pext", WRITES(OTHER)}, {"rorx", WRITES(OTHER)},
    {"sarx", WRITES(OTHER)}, {"shlx", WRITES(OTHER)}, {"shrx", WRITES(OTHER)},
    {"movbe", WRITES(OTHER)}, {"adc", UPDATES(OTHER)}, {"sbb", UPDATES(OTHER)},
    {"neg", UPDATES(OTHER)}, {"not", UPDATES(OTHER)}, {"btc", UPDATES(OTHER)},
    {"btr", UPDATES(OTHER)}, {"bts", UPDATES(OTHER)},
    {"movs", STRING(SI | DI, SI | DI)}, {"cmps", STRING(SI | DI, SI | DI)},
    {"stos", STRING(AX | DI, DI)}, {"scas", STRING(AX | DI, DI)}, {"lods", STRING(AX | SI, AX | SI)},
    {"ins", STRING(DX | DI, DI)}, {"outs", STRING(DX | SI, SI)},
    {"in", HIDES(AX | DX, AX)}, {"out", HIDES(AX | DX, 0)}, {"xlat", HIDES(AX | BX, AX)},
    {"pushf", HIDES(SP, SP)}, {"popf", HIDES(SP, SP)}, {"pusha", HIDES(ALL, SP)},
    {"popa", HIDES(ALL, ALL)}, {"iret", HIDES(SP, SP)}, {"lret", HIDES(SP, SP)},
    {"lcall", HIDES(SP, 0)},
};

static const struct entry unsized[] = {
    {"movaps", WRITES(OTHER)}, {"movups", WRITES(OTHER)}, {"movdqa", WRITES(OTHER)},
    {"movdqu", WRITES(OTHER)}, {"movd", WRITES(OTHER)}, {"movq", WRITES(OTHER)},
    {"movapd", WRITES(OTHER)}, {"movupd", WRITES(OTHER)}, {"movo", WRITES(OTHER)},
    {"movou", WRITES(OTHER)}, {"lddqu", WRITES(OTHER)},
    {"pxor", UPDATES(CANCEL)}, {"xorps", UPDATES(CANCEL)}, {"xorpd", UPDATES(CANCEL)},
    {"vpxor", WRITES(CANCEL)}, {"vxorps", WRITES(CANCEL)}, {"vxorpd", WRITES(CANCEL)},
    {"vpxord", WRITES(CANCEL)}, {"vpxorq", WRITES(CANCEL)},
    {"cdqe", {HA_X86_WIDEN_AX, HA_READS_ALL, AX, AX}},
    {"cltq", {HA_X86_WIDEN_AX, HA_READS_ALL, AX, AX}},
    {"cdq", HIDES(AX, DX)}, {"cltd", HIDES(AX, DX)}, {"cqo", HIDES(AX, DX)}, {"cqto", HIDES(AX, DX)},
    {"cwd", HIDES(AX | DX, DX)}, {"cwtd", HIDES(AX | DX, DX)}, {"cbw", HIDES(AX, AX)},
    {"cbtw", HIDES(AX, AX)}, {"cwde", HIDES(AX, AX)}, {"cwtl", HIDES(AX, AX)},
    {"syscall", HIDES(AX | DI | SI | DX | 7 << 8, AX | CX | 1 << 11)},
    {"int", HIDES(ALL, AX)}, {"sysenter", HIDES(ALL, AX | CX | DX | SP)},
    {"blendvps", UPDATES(BY_XMM0)}, {"blendvpd", UPDATES(BY_XMM0)}, {"pblendvb", UPDATES(BY_XMM0)},
    {"sha256rnds2", UPDATES(BY_XMM0)}, {"cpuid", HIDES(AX | CX, ABCD)},
    {"rdtsc", HIDES(0, AX | DX)}, {"rdtscp", HIDES(0, AX | CX | DX)},
    {"xgetbv", HIDES(CX, AX | DX)}, {"rdmsr", HIDES(CX, AX | DX)}, {"rdpmc", HIDES(CX, AX | DX)},
    {"rdpkru", HIDES(CX, AX | DX)}, {"rdpru", HIDES(CX, AX | DX)},
    {"xsetbv", HIDES(AX | CX | DX, 0)}, {"wrmsr", HIDES(AX | CX | DX, 0)},
    {"wrpkru", HIDES(AX | CX | DX, 0)}, {"lahf", HIDES(AX, AX)}, {"sahf", HIDES(AX, 0)},
    {"cmpxchg8b", {0, HA_UPDATES_FIRST, ABCD, AX | DX}},
    {"cmpxchg16b", {0, HA_UPDATES_FIRST, ABCD, AX | DX}},
    {"xbegin", HIDES(AX, AX)}, {"xabort", HIDES(AX, AX)}, {"retf", HIDES(SP, SP)},
    {"jrcxz", HIDES(CX, 0)}, {"jecxz", HIDES(CX, 0)}, {"jcxz", HIDES(CX, 0)},
    {"tpause", HIDES(AX | DX, 0)}, {"umwait", HIDES(AX | DX, 0)}, {"clzero", HIDES(AX, 0)},
    {"pop2", {0, HA_WRITES_TWO, SP, SP}}, {"pop2p", {0, HA_WRITES_TWO, SP, SP}},
    {"popp", {0, HA_WRITES_FIRST, SP, SP}}, {"pushp", HIDES(SP, SP)},
    {"push2", HIDES(SP, SP)}, {"push2p", HIDES(SP, SP)},
    {"aaa", HIDES(AX, AX)}, {"aad", HIDES(AX, AX)}, {"aam", HIDES(AX, AX)}, {"aas", HIDES(AX, AX)},
    {"daa", HIDES(AX, AX)}, {"das", HIDES(AX, AX)}, {"salc", HIDES(AX, AX)},
};

/* By how a mnemonic starts, with or without a "v" before that. */
static const struct entry stems[] = {
    {"set", UPDATES(OTHER)}, {"cmov", UPDATES(OTHER)},
    {"ptestm", WRITES(OTHER)}, {"ptestnm", WRITES(OTHER)},
    {"ucomis", READS(OTHER)}, {"comis", READS(OTHER)}, {"ptest", READS(OTHER)},
    {"testp", READS(OTHER)}, {"kortest", READS(OTHER)}, {"ktest", READS(OTHER)},
    {"prefetch", READS(OTHER)}, {"ldmxcsr", READS(OTHER)},
    {"pshufd", WRITES(OTHER)}, {"pshufl", WRITES(OTHER)}, {"pshufh", WRITES(OTHER)},
    {"pmov", WRITES(OTHER)}, {"pextr", WRITES(OTHER)}, {"movmsk", WRITES(OTHER)},
    {"pabs", WRITES(OTHER)}, {"movddup", WRITES(OTHER)}, {"sqrtp", WRITES(OTHER)},
    {"cvtt", WRITES(OTHER)}, {"cvtdq", WRITES(OTHER)}, {"cvtps", WRITES(OTHER)},
    {"cvtpd", WRITES(OTHER)}, {"cvtsd2si", WRITES(OTHER)}, {"cvtss2si", WRITES(OTHER)},
    {"k", WRITES(OTHER)},
    {"pcmpistri", HIDES(0, CX)}, {"pcmpestri", HIDES(AX | DX, CX)},
    {"pcmpistrm", READS(BY_XMM0)}, {"pcmpestrm", {HA_X86_BY_XMM0, HA_READS_ALL, AX | DX}},
    {"maskmovd", HIDES(DI, 0)}, {"maskmovq", HIDES(DI, 0)}, {"loop", HIDES(CX, CX)},
    {"xsave", HIDES(AX | DX, 0)}, {"xrstor", HIDES(AX | DX, 0)},
    {"monitor", HIDES(AX | CX | DX, 0)}, {"mwait", HIDES(AX | BX | CX, 0)},
    {"gather", {0, HA_UPDATES_ALL}}, {"pgather", {0, HA_UPDATES_ALL}},
};

/* The instructions with a "v" that read their destination, or have none. */
static const ha_name accumulating[] = {
    "vf", "vpdp", "vpternlog", "vpermi2", "vpermt2", "vpmadd52", "vpshldv", "vpshrdv", "vdpbf16",
    "v4f", "vp4", "vsha", "vsm3", "vmwrite", "ver",
};
/* clang-format on */

static uint8_t size_of_suffix(char suffix)
{
    return suffix == 'b'                    ? 1
           : suffix == 'w'                  ? 2
           : suffix == 'l' || suffix == 'd' ? 4
           : suffix == 'q'                  ? 8
                                            : 0;
}

/* AT&T's "movzbl" and Go's "MOVBLZX". */
static bool find_extension(const ha_word *name, size_t size, struct ha_x86_behaviour *found)
{
    const char *text = name->text;
    bool is_go = size == 7 && text[6] == 'x';
    if (!ha_word_starts(name, "mov") || (size != 6 && !is_go))
        return false;
    char how = text[is_go ? 5 : 3];
    *found = (struct ha_x86_behaviour){how == 'z' ? HA_X86_ZERO_EXTEND : HA_X86_SIGN_EXTEND,
                                       HA_WRITES_FIRST, .size = size_of_suffix(text[4 - is_go]),
                                       .width = size_of_suffix(text[5 - is_go])};
    return (how == 'z' || how == 's') && found->size && found->width > found->size;
}

static bool names_vector(const struct ha_operands *operands)
{
    return (operands->at[0].name && !ha_is_general(operands->at[0].family)) ||
           (operands->at[1].name && !ha_is_general(operands->at[1].family));
}

static bool find_suffixed(const struct ha_statement *statement, struct ha_x86_behaviour *found)
{
    ha_word name = statement->mnemonic;
    size_t size = strlen(name.text);
    if (find_extension(&name, size, found))
        return true;
    uint8_t bytes = size > 2 ? size_of_suffix(name.text[size - 1]) : 0;
    if (!bytes || names_vector(&statement->operands))
        return false;
    name.text[size - 1] = '\0';
    const struct entry *entry = HA_WORD_FIND(sized, name);
    if (!entry)
        return false;
    *found = entry->is;
    found->size = found->width = bytes;
    return true;
}

static struct ha_x86_behaviour find_by_stem(const struct ha_statement *statement)
{
    const ha_word *name = &statement->mnemonic;
    bool is_avx = name->text[0] == 'v';
    ha_word rest = is_avx ? ha_word_of_text(name->text + 1) : *name;
    if (name->text[0] == 'f')
        return (struct ha_x86_behaviour)UPDATES(X87);
    const struct entry *entry = HA_WORD_FIND_STEM(stems, &rest);
    if (entry)
        return entry->is;
    bool is_scalar_load = (ha_word_is(name, "movss") || ha_word_is(name, "movsd")) &&
                          statement->operands.at[1].is_memory;
    bool only_writes = is_scalar_load || (is_avx && !HA_WORD_STARTS_ANY(accumulating, name));
    return (struct ha_x86_behaviour){.access = only_writes ? HA_WRITES_FIRST : HA_UPDATES_FIRST};
}

/* The forms of one mnemonic that differ by their operands. */
static struct ha_x86_behaviour by_operands(const struct ha_statement *statement,
                                           struct ha_x86_behaviour found)
{
    const struct ha_operands *operands = &statement->operands;
    if (found.kind == HA_X86_STRING && statement->row->prefix) {
        found.reads |= CX;
        found.writes |= CX;
    } else if (found.kind == HA_X86_MULTIPLY && operands->count == 1) {
        /* With a byte it leaves rdx alone, and with a word most of it. */
        found = (struct ha_x86_behaviour){0, HA_READS_ALL, AX, AX | DX, found.size};
        if ((found.size ? found.size : ha_register_size(statement, &operands->at[0])) % 4 ||
            operands->at[0].is_memory)
            found.reads |= DX;
    } else if (found.kind == HA_X86_MULTIPLY && operands->count == 3) {
        found.access = HA_WRITES_FIRST;
    }
    return found;
}

struct ha_x86_behaviour ha_x86_behaviour_of(const struct ha_statement *statement)
{
    struct ha_x86_behaviour found;
    bool has_suffixes = statement->syntax == HA_SYNTAX_ATT || statement->syntax == HA_SYNTAX_GO;
    if (statement->row->flow == HA_FLOW_BRANCH && statement->mnemonic.text[0] == 'j' &&
        !statement->mnemonic.text[3])
        return (struct ha_x86_behaviour)READS(OTHER);
    const struct entry *entry = HA_WORD_FIND(sized, statement->mnemonic);
    if (!entry && find_suffixed(statement, &found) &&
        (has_suffixes || found.kind == HA_X86_STRING || found.reads))
        return by_operands(statement, found);
    entry = entry ? entry : HA_WORD_FIND(unsized, statement->mnemonic);
    return entry ? by_operands(statement, entry->is) : find_by_stem(statement);
}
