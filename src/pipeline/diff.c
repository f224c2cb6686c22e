/* hotasm_diff(): checks that two subjects can be compared, and joins the diff to its writers. */
#include "render/diff.h"

#include "diff/study.h"
#include "hotasm.h"
#include "model/select.h"
#include "pipeline/lister.h"
#include "pipeline/report.h"
#include "render/units.h"

struct comparison {
    struct hotasm_report handle;
    struct ha_study study;
    struct ha_lister *listers[HA_SIDES];
    ha_options listing_options; /* the caller's, with a syntax that both sides can be read in */
    struct ha_warnings warnings;
};

static ha_diff_writer *writer_of(enum ha_format format)
{
    static ha_diff_writer *const writers[] = {
        [HA_FORMAT_TEXT] = ha_write_diff_text,
        [HA_FORMAT_MARKDOWN] = ha_write_diff_markdown,
        [HA_FORMAT_HTML] = ha_write_diff_html,
        [HA_FORMAT_JSON] = ha_write_diff_json,
    };
    return format < HA_COUNT(writers) ? writers[format] : NULL;
}

static ha_error *write_comparison(struct hotasm_report *handle, const struct ha_sink *sink)
{
    const struct ha_diff *diff = &((struct comparison *)handle)->study.diff;
    return writer_of(diff->options->format)(diff, sink);
}

static void destroy_comparison(struct hotasm_report *handle)
{
    struct comparison *comparison = (struct comparison *)handle;
    ha_study_deinit(&comparison->study);
    for (int side = 0; side < HA_SIDES; side++)
        ha_lister_destroy(comparison->listers[side]);
    ha_warnings_deinit(&comparison->warnings);
    free(comparison);
}

static ha_error *find_problem(const struct ha_study *study, int side,
                              const struct ha_function *function, const char **problem)
{
    const struct comparison *comparison =
        (const void *)((const char *)study - offsetof(struct comparison, study));
    return ha_lister_problem(comparison->listers[side], function, problem);
}

static bool has_two_jobs(const ha_subject *subject)
{
    ha_vec_each (function, &subject->functions) {
        if (ha_compare_text((*function)->symbol->job, subject->functions.items[0]->symbol->job) !=
            0)
            return true;
    }
    return false;
}

static ha_error *choose_jobs(struct ha_study *study)
{
    const ha_options *options = study->diff.options;
    struct ha_diff_side *sides = study->diff.sides;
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
    for (const struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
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
            style =
                (struct style){symbol->arch, true, !symbol->bytes || !ha_arch_is_x86(symbol->arch),
                               symbol->listed->syntax, shows_syntax(symbol->listed)};
    }
    return style;
}

/* A few lines of text do not tell 32 bits from 64. */
static bool are_one_instruction_set(struct style a, struct style b)
{
    if (a.arch == b.arch || a.arch == HA_ARCH_UNKNOWN || b.arch == HA_ARCH_UNKNOWN ||
        (ha_arch_is_arm32(a.arch) && ha_arch_is_arm32(b.arch)))
        return true;
    return (a.is_fixed || b.is_fixed) && ((ha_arch_is_x86(a.arch) && ha_arch_is_x86(b.arch)) ||
                                          (ha_arch_is_riscv(a.arch) && ha_arch_is_riscv(b.arch)));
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
static ha_error *agree_on_style(struct comparison *comparison)
{
    const struct ha_diff_side *sides = comparison->study.diff.sides;
    struct style a = style_of(&sides[HA_BASE]), b = style_of(&sides[HA_NEW]);
    ha_options *options = &comparison->listing_options;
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

static ha_error *fill(struct comparison *comparison)
{
    struct ha_study *study = &comparison->study;
    const ha_options *options = study->diff.options;
    for (int side = 0; side < HA_SIDES; side++)
        ha_warnings_add(&comparison->warnings, &study->diff.sides[side].subject->warnings);
    comparison->warnings.listener = options->on_warning;
    comparison->warnings.context = options->warning_context;
    TRY(choose_jobs(study));
    TRY(agree_on_style(comparison));
    for (int side = 0; side < HA_SIDES; side++) {
        TRY(ha_lister_create(&comparison->listing_options, study->diff.sides[side].subject,
                             &comparison->listers[side]));
        study->sides[side].lister = comparison->listers[side];
    }
    TRY(ha_study_run(study));
    comparison->handle.gate = study->gate;
    return NULL;
}

hotasm_error *hotasm_diff(const hotasm_options *options, const hotasm_subject *base,
                          const hotasm_subject *changed, hotasm_report **report)
{
    if (!writer_of(options->format))
        return ha_fail("a diff is written as text, markdown, html or json; the other formats hold "
                       "one profile");
    struct comparison *comparison = calloc(1, sizeof *comparison);
    NEED(comparison);
    comparison->handle = (struct hotasm_report){write_comparison, destroy_comparison, NULL};
    comparison->listing_options = *options;
    comparison->study.problem = find_problem;
    comparison->study.diff =
        (struct ha_diff){.options = options,
                         .sides = {{base, base->name}, {changed, changed->name}},
                         .warnings = &comparison->warnings};
    ha_error *error = fill(comparison);
    if (error)
        destroy_comparison(&comparison->handle);
    else
        *report = &comparison->handle;
    return error;
}
