/* Tells the instruction set and the syntax of a listing from its registers and mnemonics. */
#include "isa/descriptor.h"
#include "isa/parse.h"

#include <stdio.h>

/* With this much evidence, more lines change nothing. */
enum { DECISIVE = 20000 };

/* Among equals the earlier one wins. Twins have the same names for their registers. */
static const struct {
    enum ha_arch arch, twin;
} families[] = {
    {HA_ARCH_X86_64, HA_ARCH_X86},
    {HA_ARCH_AARCH64, HA_ARCH_UNKNOWN},
    {HA_ARCH_ARM, HA_ARCH_THUMB},
    {HA_ARCH_RISCV64, HA_ARCH_RISCV32},
};

struct line {
    ha_word mnemonic;
    ha_str operands;
    enum ha_syntax syntax;
    uint32_t points[HA_ARCH_COUNT];
};

static bool has_any(ha_str text, const char *characters)
{
    for (; *characters; characters++) {
        if (memchr(text.data, *characters, text.size))
            return true;
    }
    return false;
}

/*
 * Only 64-bit code has rax and r8d, and only 32-bit code has its stack or addresses in esp or eax.
 */
static void count_x86_width(struct line *line, struct ha_register found, char before)
{
    bool is_general = found.family < HA_FIRST_VECTOR_REGISTER || found.family == HA_REGISTER_PC;
    if (!is_general || line->syntax == HA_SYNTAX_GO)
        return;
    if (found.shape == 8 || found.family >= 8)
        line->points[HA_ARCH_X86]--;
    else if (found.shape == 4 && (found.family == 4 || before == '[' || before == '(' ||
                                  ha_word_starts(&line->mnemonic, "push")))
        line->points[HA_ARCH_X86]++;
}

static void count_name(struct line *line, ha_str name, char before)
{
    struct ha_register found;
    for (size_t i = 0; i < HA_COUNT(families); i++) {
        if ((i && line->syntax == HA_SYNTAX_ATT) ||
            !ha_register_find(families[i].arch, line->syntax, name, &found))
            continue;
        line->points[families[i].arch]++;
        line->points[families[i].twin]++;
        if (i == 0)
            count_x86_width(line, found, before);
    }
}

static void count_registers(struct line *line)
{
    ha_str text = ha_str_slice(line->operands, 0, ha_str_find(line->operands, " <"));
    for (size_t start = 0, end; start < text.size; start = end + 1) {
        end = start + (text.data[start] == '%');
        while (end < text.size && (ha_is_letter(text.data[end]) || ha_is_digit(text.data[end]) ||
                                   text.data[end] == '_'))
            end++;
        if (end > start && (line->syntax != HA_SYNTAX_ATT || text.data[start] == '%'))
            count_name(line, ha_str_slice(text, start, end), start ? text.data[start - 1] : ' ');
    }
}

static void count_mnemonic(struct line *line)
{
    static const struct {
        ha_name name;
        enum ha_arch arch, twin;
    } hints[] = {
        {"addi", HA_ARCH_RISCV64, HA_ARCH_RISCV32},
        {"lw", HA_ARCH_RISCV64, HA_ARCH_RISCV32},
        {"sw", HA_ARCH_RISCV64, HA_ARCH_RISCV32},
        {"li", HA_ARCH_RISCV64, HA_ARCH_RISCV32},
        {"mv", HA_ARCH_RISCV64, HA_ARCH_RISCV32},
        {"lui", HA_ARCH_RISCV64, HA_ARCH_RISCV32},
        {"ld", HA_ARCH_RISCV64},
        {"sd", HA_ARCH_RISCV64},
        {"addiw", HA_ARCH_RISCV64},
        {"addw", HA_ARCH_RISCV64},
        {"sext.w", HA_ARCH_RISCV64},
        {"it", HA_ARCH_THUMB},
        {"ite", HA_ARCH_THUMB},
        {"itt", HA_ARCH_THUMB},
        {"movq", HA_ARCH_X86_64},
        {"leaq", HA_ARCH_X86_64},
        {"stp", HA_ARCH_AARCH64},
    };
    __auto_type hint = HA_WORD_FIND(hints, line->mnemonic);
    ha_str name = ha_word_str(&line->mnemonic);
    if (hint) {
        line->points[hint->arch]++;
        line->points[hint->twin]++;
    }
    if (line->points[HA_ARCH_ARM] && line->syntax != HA_SYNTAX_GO &&
        (ha_str_ends(name, ".w") || ha_str_ends(name, ".n")))
        line->points[HA_ARCH_THUMB]++;
    if (ha_str_is(name, "sw") && ha_str_starts(line->operands, "ra,"))
        line->points[HA_ARCH_RISCV32]++;
    if (line->syntax == HA_SYNTAX_GO && ha_str_has(line->operands, "(R13)"))
        line->points[HA_ARCH_ARM] += line->points[HA_ARCH_ARM] && ha_str_starts(name, "movw");
}

/* Only Arm writes '#' before numbers, and RISC-V has no square brackets. */
static void rule_out(struct line *line)
{
    if (has_any(line->operands, "#!") && line->syntax == HA_SYNTAX_INTEL)
        line->points[HA_ARCH_X86_64] = line->points[HA_ARCH_X86] = 0;
    if (has_any(line->operands, "#[{"))
        line->points[HA_ARCH_RISCV64] = line->points[HA_ARCH_RISCV32] = 0;
}

static enum ha_arch leader(const uint32_t points[HA_ARCH_COUNT])
{
    enum ha_arch best = HA_ARCH_UNKNOWN;
    uint32_t most = 0;
    for (size_t i = 0; i < 2 * HA_COUNT(families); i++) {
        enum ha_arch arch = i % 2 ? families[i / 2].twin : families[i / 2].arch;
        if (arch && points[arch] > most) {
            most = points[arch];
            best = arch;
        }
    }
    return best;
}

static enum ha_syntax syntax_of(ha_str mnemonic, ha_str operands)
{
    size_t percent = ha_str_find(operands, "%");
    ha_str name = ha_str_from(operands, percent + 1);
    if (name.size && !ha_str_starts(name, "hi(") && !ha_str_starts(name, "lo(") &&
        !ha_str_has(name, "_hi(") && !ha_str_has(name, "_lo("))
        return HA_SYNTAX_ATT;
    bool is_upper = mnemonic.size > 1 && mnemonic.data[0] < 'a' && mnemonic.data[1] < 'a';
    return is_upper && !has_any(operands, "[#") ? HA_SYNTAX_GO : HA_SYNTAX_INTEL;
}

static bool vote_as(struct ha_style_votes *votes, ha_str instruction, struct line line)
{
    count_registers(&line);
    count_mnemonic(&line);
    rule_out(&line);
    struct ha_parse_style style = {leader(line.points), line.syntax};
    if (!style.arch || !ha_looks_like_instruction(&style, instruction))
        return false;
    for (size_t arch = HA_ARCH_UNKNOWN + 1; arch < HA_ARCH_COUNT; arch++)
        votes->arch[arch] += line.points[arch];
    votes->syntax[line.syntax]++;
    return true;
}

/* Common mnemonics that none of the known instruction sets has. */
static const char *foreign_set_of(ha_str mnemonic, ha_str operands)
{
    static const char *const sets[][2] = {
        {"PowerPC",
         " mflr mtlr mtctr bctr bctrl bdnz stdu stwu stw lwz lbz lhz lwa ldu addis mr "
         "cmpwi cmplwi cmpdi cmpldi cmpw cmpd cmpld cmplw mullw mulld mulli extsw rldicl "
         "rlwinm clrldi slwi sldi srawi subf subfic beqlr bnelr lfd lfs stfd lis "},
        {"MIPS", " addiu daddiu addu daddu subu dsubu dsll dsra mflo mfhi multu lwc1 ldc1 mtc1 "},
        {"LoongArch", " addi.d addi.w ld.d ld.w st.d st.w jirl add.d slli.d slli.w "
                      "pcaddu12i pcalau12i mul.d "},
        {"s390", " stmg lmg aghi lghi lhi lgr lgfr brasl larl ahi agr sllg stg lg ltgr msr.g "},
        {"SPARC", " sethi retl restore sllx srax stx ldx ldub "},
        {"WebAssembly", " local.get local.set local.tee i32.add i32.const i64.const end_function "},
        {"AVR", " ldi rjmp rcall sbiw adiw brne breq brlt brge cpi cpc subi sbci muls.u lds sts "},
        {"68000", " move.l move.w move.b moveq movem.l add.l addq.l subq.l rts jsr unlk "},
        {"PTX", " ld.param.u64 ld.param.u32 mov.u32 add.s32 add.s64 mad.lo.s32 "},
    };
    char word[24];
    if (ha_str_is(mnemonic, "blr") && !operands.size)
        return sets[0][0];
    if (ha_str_starts(operands, "$ra") || ha_str_starts(operands, "$31"))
        return sets[1][0];
    if (strchr("rw", mnemonic.data[0]) && mnemonic.size > 1 && ha_is_digit(mnemonic.data[1]) &&
        ha_str_has(ha_str_slice(operands, 0, 4), "= "))
        return "BPF or Hexagon";
    if (mnemonic.size > 16 || (!has_any(operands, ",.0123456789") && operands.size))
        return NULL;
    snprintf(word, sizeof word, " %.*s ", HA_STR_ARGS(mnemonic));
    for (size_t i = 0; i < HA_COUNT(sets); i++) {
        if (strstr(sets[i][1], word))
            return sets[i][0];
    }
    return NULL;
}

static void vote_for_foreign(struct ha_style_votes *votes, ha_str mnemonic, ha_str operands)
{
    const char *name = foreign_set_of(mnemonic, operands);
    votes->foreign += name != NULL;
    votes->foreign_name = name ? name : votes->foreign_name;
}

const char *ha_foreign_winner(const struct ha_style_votes *votes)
{
    enum { LINES_FOR_EACH = 5 }; /* that look like a known set's, as most plain arithmetic does */
    uint64_t lines = 0;
    for (size_t i = 0; i < HA_COUNT(votes->syntax); i++)
        lines += votes->syntax[i];
    return (uint64_t)votes->foreign * LINES_FOR_EACH > lines ? votes->foreign_name : NULL;
}

void ha_style_vote(struct ha_style_votes *votes, ha_str instruction)
{
    if (votes->arch[leader(votes->arch)] >= DECISIVE)
        return;
    ha_str operands = ha_str_slice(instruction, 0, 256), mnemonic = ha_str_word(&operands);
    if (!mnemonic.size || !ha_is_letter(mnemonic.data[0]))
        return;
    operands = ha_str_trim(operands);
    struct line line = {ha_word_of(mnemonic), operands, syntax_of(mnemonic, operands)};
    uint32_t for_x86 = votes->arch[HA_ARCH_X86_64];
    if (!vote_as(votes, instruction, line) && line.syntax == HA_SYNTAX_GO) {
        line.syntax = HA_SYNTAX_INTEL; /* in capitals */
        vote_as(votes, instruction, line);
    }
    /* Others have registers such as r9 too, but not in brackets or after a "%r". */
    if (votes->arch[HA_ARCH_X86_64] == for_x86 || !has_any(operands, "[$ax"))
        vote_for_foreign(votes, mnemonic, operands);
}

struct ha_parse_style ha_style_winner(const struct ha_style_votes *votes)
{
    struct ha_parse_style style = {leader(votes->arch), HA_SYNTAX_INTEL};
    if (ha_arch_is_x86(style.arch) && votes->syntax[HA_SYNTAX_ATT] > votes->syntax[style.syntax])
        style.syntax = HA_SYNTAX_ATT;
    if (votes->syntax[HA_SYNTAX_GO] > votes->syntax[style.syntax])
        style.syntax = HA_SYNTAX_GO;
    return style;
}
