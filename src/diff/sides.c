/* Checks that two subjects can be compared, and settles their jobs and their syntax. */
#include "diff/state.h"
#include "isa/descriptor.h"
#include "model/select.h"

static bool has_two_jobs(const ha_subject *subject)
{
    ha_vec_each (function, &subject->functions) {
        if (ha_compare_text((*function)->symbol->job, subject->functions.items[0]->symbol->job) !=
            0)
            return true;
    }
    return false;
}

static ha_error *choose_jobs(struct ha_diff_state *state)
{
    const ha_options *options = state->diff.options;
    struct ha_diff_side *sides = state->diff.sides;
    const char *choices[] = {options->base_job, options->new_job};
    bool is_one_input = sides[HA_BASE].subject->is_both_sides;
    bool by_default = is_one_input && !options->base_function && !options->new_function &&
                      has_two_jobs(sides[HA_BASE].subject);
    if (is_one_input && !by_default && !options->base_function && !options->new_function)
        return ha_fail(
            "%s is not a unified diff and does not hold two jobs; give a second input, or "
            "choose two of its functions with --base-function and --new-function",
            sides[HA_BASE].name);
    for (int side = 0; side < HA_SIDES; side++) {
        const char *choice = choices[side] ? choices[side] : options->job;
        if (!choice && by_default)
            choice = side == HA_BASE ? "1" : "2";
        if (choice)
            TRY(ha_find_job(sides[side].subject, choice, &sides[side].job));
    }
    return NULL;
}

/* How a side's code is written. */
struct style {
    enum ha_arch arch;
    bool is_text;  /* it is a listing */
    bool is_fixed; /* and cannot be decoded again in another syntax */
    enum ha_syntax syntax;
    bool is_telling; /* its syntax is more than a default */
};

/* Code such as a lone "ret" is in any syntax. */
static bool shows_syntax(const struct ha_code *code)
{
    ha_each (row, code->rows, code->row_count) {
        for (unsigned i = 0; i < row->token_count; i++) {
            if (row->tokens[i].kind < HA_TOKEN_ADDRESS)
                return true;
        }
    }
    return false;
}

static struct style style_of(const struct ha_diff_side *side)
{
    struct style style = {.arch = HA_ARCH_UNKNOWN};
    ha_vec_each (function, &side->subject->functions) {
        const struct ha_symbol *symbol = (*function)->symbol;
        if (!ha_function_has_code(*function) ||
            (side->job && ha_compare_text(side->job, symbol->job) != 0))
            continue;
        style.arch = style.arch == HA_ARCH_UNKNOWN ? symbol->arch : style.arch;
        if (symbol->listed && !(style.is_fixed && style.is_telling))
            style = (struct style){symbol->arch, true,
                                   !symbol->bytes || !ha_traits_of(symbol->arch)->has_syntaxes,
                                   symbol->listed->syntax, shows_syntax(symbol->listed)};
    }
    return style;
}

/* A few lines of text do not tell 32 bits from 64. */
static bool are_one_instruction_set(struct style a, struct style b)
{
    if (a.arch == b.arch || a.arch == HA_ARCH_UNKNOWN || b.arch == HA_ARCH_UNKNOWN)
        return true;
    bool is_same_width = ha_arch_pointer_size(a.arch) == ha_arch_pointer_size(b.arch);
    return ha_same_family(a.arch, b.arch) && (is_same_width || a.is_fixed || b.is_fixed);
}

static enum ha_syntax family_of(enum ha_syntax syntax)
{
    return syntax == HA_SYNTAX_MASM ? HA_SYNTAX_INTEL : syntax;
}

static bool is_neutral(struct style style)
{
    return style.is_text && !style.is_telling;
}

/* A listing keeps its own text in its own syntax, so both are decoded in one that neither has. */
static void decode_alike(struct style a, struct style b, ha_options *options)
{
    if (options->has_syntax || (a.is_text == b.is_text && a.syntax == b.syntax))
        return;
    options->has_syntax = true;
    if ((a.is_text && a.syntax == options->syntax) || (b.is_text && b.syntax == options->syntax))
        options->syntax = HA_SYNTAX_MASM;
}

/* A side that has bytes is decoded in the syntax of one that has only text. */
static ha_error *agree_on_style(struct ha_diff_state *state)
{
    const struct ha_diff_side *sides = state->diff.sides;
    struct style a = style_of(&sides[HA_BASE]), b = style_of(&sides[HA_NEW]);
    ha_options *options = &state->listing_options;
    if (!are_one_instruction_set(a, b))
        return ha_fail(
            "%s is %s code but %s is %s code; different architectures cannot be compared",
            sides[HA_BASE].name, ha_arch_title(a.arch), sides[HA_NEW].name, ha_arch_title(b.arch));
    if (a.arch == HA_ARCH_UNKNOWN || b.arch == HA_ARCH_UNKNOWN)
        return NULL;
    if (!a.is_fixed && !b.is_fixed) {
        decode_alike(a, b, options);
        return NULL;
    }
    struct style fixed = a.is_fixed ? a : b, other = a.is_fixed ? b : a;
    bool can_follow = !other.is_fixed && fixed.syntax != HA_SYNTAX_GO;
    if (!can_follow && !is_neutral(a) && !is_neutral(b) &&
        family_of(a.syntax) != family_of(b.syntax))
        return ha_fail("%s is in %s syntax but %s is in %s syntax, and without code bytes neither "
                       "can be turned into the other; list both in the same syntax",
                       sides[HA_BASE].name, ha_syntax_name(a.syntax), sides[HA_NEW].name,
                       ha_syntax_name(b.syntax));
    options->has_syntax = can_follow;
    options->syntax = can_follow ? fixed.syntax : options->syntax;
    return NULL;
}

ha_error *ha_match_sides(struct ha_diff_state *state)
{
    TRY(choose_jobs(state));
    return agree_on_style(state);
}
