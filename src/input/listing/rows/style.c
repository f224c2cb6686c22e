/* Votes of instructions on their instruction set, per function and over the whole text. */
#include "input/listing/rows/style.h"

#include "input/listing/comment.h"
#include "isa/descriptor.h"

enum {
    CLEAR_VOTES = 3,     /* voters that a part needs to differ from the text around it */
    SETTLED_VOTES = 500, /* from here on, a function is only checked for being different */
    PARAGRAPH_LINES = 32,
    FUNCTION_VOTERS = 64,
};

static uint64_t arch_votes(const struct ha_style_votes *votes)
{
    uint64_t sum = 0;
    for (size_t i = 1; i < HA_ARCH_COUNT; i++)
        sum += votes->arch[i];
    return sum;
}

/* Whether the line had anything to say. */
static bool vote(struct ha_style_votes *votes, ha_str line)
{
    uint64_t before = arch_votes(votes);
    ha_style_vote(votes, ha_split_comment(line, HA_ARCH_UNKNOWN).instruction);
    return arch_votes(votes) > before;
}

static void add_votes(struct ha_style_votes *sum, const struct ha_style_votes *more)
{
    for (size_t i = 0; i < HA_COUNT(sum->arch); i++)
        sum->arch[i] += more->arch[i];
    for (size_t i = 0; i < HA_COUNT(sum->syntax); i++)
        sum->syntax[i] += more->syntax[i];
    sum->foreign += more->foreign;
    sum->foreign_name = more->foreign ? more->foreign_name : sum->foreign_name;
}

static struct ha_parse_style voted_style(struct ha_builder *builder)
{
    struct ha_style_votes own = {0};
    bool settled = arch_votes(&builder->votes) >= SETTLED_VOTES;
    struct ha_parse_style usual = ha_style_winner(&builder->votes);
    unsigned voters = 0;
    ha_vec_each (item, &builder->draft.items) {
        if (!ha_item_is_row(item) || !vote(&own, item->text))
            continue;
        if (++voters == CLEAR_VOTES && settled) {
            struct ha_parse_style so_far = ha_style_winner(&own);
            if (ha_same_family(so_far.arch, usual.arch) && so_far.syntax == usual.syntax)
                return usual;
        }
        if (voters == FUNCTION_VOTERS)
            break;
    }
    struct ha_parse_style style = ha_style_winner(&own);
    bool is_foreign = ha_foreign_winner(&own), was_foreign = ha_foreign_winner(&builder->votes);
    bool differs = !ha_same_family(style.arch, usual.arch) || style.syntax != usual.syntax;
    if (is_foreign ? !was_foreign && own.foreign >= CLEAR_VOTES
                   : voters >= (was_foreign ? FUNCTION_VOTERS / 8 : CLEAR_VOTES) &&
                         (differs || was_foreign))
        builder->votes = (struct ha_style_votes){0};
    add_votes(&builder->votes, &own);
    return ha_style_winner(&builder->votes);
}

struct ha_parse_style ha_choose_style(struct ha_builder *builder)
{
    struct ha_parse_style style = voted_style(builder);
    enum ha_arch stated = builder->stated_arch;
    /* An Arm file does not state which of its functions are Thumb. */
    if (builder->options->arch)
        style.arch = builder->options->arch;
    else if (stated && !(stated == HA_ARCH_ARM && style.arch == HA_ARCH_THUMB))
        style.arch = stated;
    else if (!style.arch)
        style.arch = HA_ARCH_X86_64;
    if (builder->has_stated_syntax)
        style.syntax = builder->stated_syntax;
    if (!ha_traits_of(style.arch)->has_syntaxes && style.syntax != HA_SYNTAX_GO)
        style.syntax = HA_SYNTAX_INTEL;
    style.bare_hex = builder->habits.bare_hex && ha_traits_of(style.arch)->has_syntaxes;
    style.bare_hex_targets = builder->habits.bare_hex_targets;
    return style;
}

const char *ha_foreign_set(const struct ha_builder *builder)
{
    const char *name = ha_foreign_winner(&builder->votes);
    unsigned with_operands = 0;
    if (builder->options->arch || builder->stated_arch)
        return NULL;
    if (name || builder->has_foreign_format)
        return name ? name : "";
    if (arch_votes(&builder->votes))
        return NULL;
    ha_vec_each (item, &builder->draft.items)
        with_operands +=
            item->kind == HA_ITEM_ROW && ha_str_has(item->text, ",") &&
            !ha_has_known_mnemonic(&(struct ha_parse_style){HA_ARCH_X86_64}, item->text);
    return with_operands >= CLEAR_VOTES ? "" : NULL;
}

enum ha_arch ha_arch_of_paragraph(const struct ha_builder *builder)
{
    struct ha_style_votes votes = {0};
    size_t first = builder->line_number - 1, voters = 0;
    size_t end = HA_MIN(builder->lines->count, first + PARAGRAPH_LINES);
    for (size_t i = first; i < end; i++) {
        ha_str line = builder->lines->items[i];
        if (line.data && !line.size)
            break;
        if (line.data)
            voters += vote(&votes, ha_skip_space(line));
    }
    return voters >= CLEAR_VOTES ? ha_style_winner(&votes).arch : HA_ARCH_UNKNOWN;
}

enum ha_arch ha_arch_mentioned(ha_str text)
{
    static const struct {
        const char *word;
        enum ha_arch arch;
    } mentions[] = {
        {"x86-64", HA_ARCH_X86_64},
        {"x86_64", HA_ARCH_X86_64},
        {"x64", HA_ARCH_X86_64},
        {"aarch64", HA_ARCH_AARCH64},
        {"arm64", HA_ARCH_AARCH64},
        {"i386", HA_ARCH_X86},
        {"x86", HA_ARCH_X86},
        {"elf32-littleriscv", HA_ARCH_RISCV32},
        {"elf32-riscv", HA_ARCH_RISCV32},
        {"rv32", HA_ARCH_RISCV32},
        {"riscv", HA_ARCH_RISCV64},
        {"rv64", HA_ARCH_RISCV64},
        {"littlearm", HA_ARCH_ARM},
        {"bigarm", HA_ARCH_ARM},
        {"generic arm", HA_ARCH_THUMB},
    };
    char lowered[128];
    size_t size = HA_MIN(text.size, sizeof lowered);
    for (size_t i = 0; i < size; i++)
        lowered[i] = ha_lower(text.data[i]);
    for (size_t i = 0; i < HA_COUNT(mentions); i++) {
        if (ha_str_has((ha_str){lowered, size}, mentions[i].word))
            return mentions[i].arch;
    }
    return HA_ARCH_UNKNOWN;
}

bool ha_may_be_instruction(ha_str line)
{
    static const struct ha_parse_style styles[] = {{HA_ARCH_X86_64}, {HA_ARCH_AARCH64}};
    ha_str text = ha_split_comment(line, HA_ARCH_UNKNOWN).instruction;
    return ha_looks_like_instruction(&styles[0], text) ||
           ha_looks_like_instruction(&styles[1], text) || ha_is_surely_instruction(line);
}

bool ha_is_surely_instruction(ha_str line)
{
    struct ha_style_votes votes = {0};
    if (!vote(&votes, line))
        return false;
    struct ha_parse_style style = ha_style_winner(&votes);
    return ha_looks_like_instruction(&style, ha_split_comment(line, style.arch).instruction);
}
