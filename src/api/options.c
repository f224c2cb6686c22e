/* Options by name: one table, and a parser for each kind of value. */
#include "model/options.h"

#include "api/report.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "harness/pattern.h"
#include "hotasm.h"

struct setting;
typedef ha_error *setter(ha_options *options, const struct setting *setting, void *field,
                         const char *value);

struct setting {
    const char *name;
    char letter;
    const char *value; /* a placeholder; for a choice its words, in the order of the field's enum */
    const char *groups, *help;
    setter *set;
    size_t field;
    unsigned least, most; /* of a number */
};

static ha_error *set_switch(ha_options *options, const struct setting *setting, void *field,
                            const char *value)
{
    *(bool *)field = true;
    return NULL;
}

static ha_error *set_text(ha_options *options, const struct setting *setting, void *field,
                          const char *value)
{
    NEED(*(const char **)field = ha_arena_text(&options->arena, value));
    return NULL;
}

static ha_error *add_text(ha_options *options, const struct setting *setting, void *field,
                          const char *value)
{
    const char *copy = ha_arena_text(&options->arena, value);
    NEED(copy && ha_vec_push((ha_text_list *)field, copy));
    return NULL;
}

static ha_error *add_source_map(ha_options *options, const struct setting *setting, void *field,
                                const char *value)
{
    return strchr(value, '=') ? add_text(options, setting, field, value) : ha_fail("give FROM=TO");
}

static ha_error *set_number(ha_options *options, const struct setting *setting, void *field,
                            const char *value)
{
    ha_str text = ha_str_of(value);
    uint64_t number;
    if (!ha_str_number(&text, 10, &number) || text.size || number < setting->least ||
        number > setting->most)
        return ha_fail("give a whole number from %u to %u", setting->least, setting->most);
    *(unsigned *)field = (unsigned)number;
    return NULL;
}

static bool parse_percent(ha_str text, double *percent)
{
    return ha_str_decimal(&text, percent) && (!text.size || ha_str_is(text, "%"));
}

static ha_error *set_min_percent(ha_options *options, const struct setting *setting, void *field,
                                 const char *value)
{
    double percent;
    if (!parse_percent(ha_str_of(value), &percent) || percent > 100)
        return ha_fail("give a percentage from 0 to 100");
    options->min_percent = percent;
    options->has_min_percent = true;
    return NULL;
}

static ha_error *set_seconds(ha_options *options, const struct setting *setting, void *field,
                             const char *value)
{
    ha_str text = ha_str_of(value);
    double amount;
    if (!ha_str_decimal(&text, &amount) || amount > 1e8 ||
        (text.size && !ha_str_is(text, "s") && !ha_str_is(text, "ms")))
        return ha_fail("give seconds, such as 2 or 0.5");
    if (amount == 0 && setting->least)
        return ha_fail("give more than 0 seconds");
    *(double *)field = ha_str_is(text, "ms") ? amount / 1000 : amount;
    return NULL;
}

static ha_error *set_choice(ha_options *options, const struct setting *setting, void *field,
                            const char *value)
{
    HA_AUTO_FREE struct ha_buffer listed = {0};
    ha_str choices = ha_str_of(setting->value);
    for (unsigned index = 0; choices.size; index++) {
        ha_str choice = ha_str_cut(&choices, '|');
        if (ha_str_is(choice, value)) {
            memcpy(field, &index, sizeof index);
            return NULL;
        }
        ha_putf(&listed, "%s%.*s", !index ? "" : choices.size ? ", " : " or ", HA_STR_ARGS(choice));
    }
    return ha_fail("give %s", ha_buffer_text(&listed));
}

static ha_error *set_syntax(ha_options *options, const struct setting *setting, void *field,
                            const char *value)
{
    TRY(set_choice(options, setting, field, value));
    options->has_syntax = true;
    return NULL;
}

/* Only the caller knows where the text goes, so "auto" means none here. */
static ha_error *set_color(ha_options *options, const struct setting *setting, void *field,
                           const char *value)
{
    unsigned choice;
    TRY(set_choice(options, setting, &choice, value));
    options->color = strcmp(value, "always") == 0;
    return NULL;
}

static ha_error *set_arch(ha_options *options, const struct setting *setting, void *field,
                          const char *value)
{
    enum ha_arch arch = ha_arch_parse(ha_str_of(value));
    if (!arch)
        return ha_fail("give x86_64, x86, aarch64, arm, thumb, cortex-m, riscv32 or riscv64");
    options->arch = arch;
    return NULL;
}

static ha_error *set_address(ha_options *options, const struct setting *setting, void *field,
                             const char *value)
{
    ha_str text = ha_str_of(value);
    uint64_t address;
    if (!ha_str_skip(&text, "0x"))
        ha_str_skip(&text, "0X");
    if (!ha_str_number(&text, 16, &address) || text.size)
        return ha_fail("give an address in hex");
    *(uint64_t *)field = address;
    return NULL;
}

static ha_error *set_score(ha_options *options, const struct setting *setting, void *field,
                           const char *value)
{
    if (strcmp(value, "auto") != 0)
        TRY(ha_check_score_pattern(value));
    return set_text(options, setting, field, value);
}

static ha_error *set_gate(ha_options *options, const struct setting *setting, void *field,
                          const char *value)
{
    ha_str threshold = ha_str_of(value), kind = ha_str_cut(&threshold, '=');
    struct ha_gate gate = {.on = true};
    bool valid = !strchr(value, '=') || parse_percent(threshold, &gate.percent);
    if (valid && ha_str_is(kind, "larger"))
        options->fail_on_larger = gate;
    else if (valid && ha_str_is(kind, "slower"))
        options->fail_on_slower = gate;
    else if (valid && ha_str_is(kind, "instructions"))
        options->fail_on_instructions = gate;
    else if (strcmp(value, "changed") == 0)
        options->fail_on_changed = gate;
    else if (strcmp(value, "unknown") == 0)
        options->fail_on_unknown = gate;
    else
        return ha_fail("give changed, larger[=P%%], slower[=P%%], instructions[=P%%] or unknown");
    return NULL;
}

#define FIELD(name) offsetof(ha_options, name)

/* clang-format off */
static const struct setting settings[] = {
    {"frequency", 'F', "HZ", "record", "samples a second (default 4999)",
     set_number, FIELD(frequency), 1, 1000000},
    {"events", 'e', "EVENT,...", "record", "perf's event names (default cycles, or cpu-clock)",
     add_text, FIELD(events)},
    {"stacks", 'g', NULL, "record", "also record call stacks", set_switch, FIELD(stacks)},
    {"delay", 0, "SECONDS", "record", "skip the warm-up", set_seconds, FIELD(delay)},
    {"duration", 0, "SECONDS", "record", "stop after this long",
     set_seconds, FIELD(duration), .least = 1},
    {"sampler", 0, "auto|perf|ptrace", "record", "auto uses ptrace where perf events are forbidden",
     set_choice, FIELD(sampler)},

    {"score", 0, "auto|REGEX", "record", "read benchmarks' times from the command's output",
     set_score, FIELD(score)},
    {"count", 0, NULL, "record", "also run the command once under Valgrind, for exact counts",
     set_switch, FIELD(count)},

    {"runs", 0, "N", "repeat", "runs of each command (default: until the verdict is clear)",
     set_number, FIELD(runs), 1, HA_MAX_RUNS},
    {"max-time", 0, "SECONDS", "repeat", "without --runs, add no runs after this (default 30)",
     set_seconds, FIELD(max_time), .least = 1},
    {"warmup", 0, "N", "repeat", "unrecorded runs of each command first",
     set_number, FIELD(warmup), 0, HA_MAX_RUNS},
    {"ignore-failure", 0, NULL, "repeat", "go on when a command fails",
     set_switch, FIELD(ignore_failure)},
    {"keep", 0, "DIR", "repeat", "keep each run's capture there", set_text, FIELD(keep)},

    {"symfs", 0, "DIR", "find", "binaries and debug files from another machine",
     set_text, FIELD(symfs)},
    {"debuginfod", 0, NULL, "find", "fetch what is missing from $DEBUGINFOD_URLS",
     set_switch, FIELD(debuginfod)},
    {"source-map", 0, "FROM=TO", "find", "look for source under TO instead of FROM",
     add_source_map, FIELD(source_maps)},
    {"source", 0, NULL, "find", "include source lines", set_switch, FIELD(source)},
    {"no-source", 0, NULL, "find", "keep the text of source files out of reports and captures",
     set_switch, FIELD(no_source)},
    {"with-arguments", 0, NULL, "find", "keep the whole command line in reports and captures",
     set_switch, FIELD(with_arguments)},
    {"arch", 0, "ARCH", "read decode", "the instruction set of a text listing or of raw code",
     set_arch},
    {"dialect", 0, "NAME", "read", "the kind of a text listing", set_text, FIELD(dialect)},
    {"job", 0, "NAME|N", "read", "only this job of a benchmark report", set_text, FIELD(job)},
    {"pc", 0, "ADDRESS", "decode", "of the first byte, in hex (default 0)", set_address, FIELD(pc)},

    {"function", 'f', "PATTERN", "choose", "functions by substring or glob; repeatable",
     add_text, FIELD(patterns)},
    {"benchmark", 0, "PATTERN", "choose", "only these benchmarks; repeatable",
     add_text, FIELD(benchmark_patterns)},
    {"thread", 0, "PATTERN", "choose", "only threads of this name or id; repeatable",
     add_text, FIELD(thread_patterns)},
    {"min-percent", 0, "P", "choose", "functions with at least this share (default 2)",
     set_min_percent},
    {"top", 0, "N", "choose", "the first N functions", set_number, FIELD(top), 1, INT32_MAX},
    {"all", 0, NULL, "choose", "every function, with nothing folded", set_switch, FIELD(all)},
    {"event", 0, "NAME", "choose", "rank by this event", set_text, FIELD(event)},
    {"by", 0, "function|line|inlined|thread|object", "table", "what a row of the table is",
     set_choice, FIELD(by)},
    {"depth", 0, "N", "report", "also callees, N calls deep", set_number, FIELD(depth), 0, 1000},
    {"columns", 0, NULL, "report", "HTML: a column for each input or job",
     set_switch, FIELD(columns)},
    {"percent", 0, "function|shown|total", "listing", "what instructions' percentages are of",
     set_choice, FIELD(basis)},
    {"syntax", 0, "intel|att|masm", "listing decode", "for x86 (default intel)",
     set_syntax, FIELD(syntax)},
    {"addresses", 0, NULL, "listing", "show addresses", set_switch, FIELD(addresses)},
    {"bytes", 0, NULL, "listing", "show code bytes", set_switch, FIELD(bytes)},
    {"estimate", 0, NULL, "listing", "model the cycles of hot loops, with llvm-mca",
     set_switch, FIELD(estimate)},
    {"cpu", 0, "NAME", "listing", "estimate for this processor, as LLVM names it",
     set_text, FIELD(cpu)},

    {"base-job", 0, "NAME|N", "sides", "compare this job of a report...",
     set_text, FIELD(base_job)},
    {"new-job", 0, "NAME|N", "sides", "...with this one", set_text, FIELD(new_job)},
    {"base-function", 0, "NAME", "diff", "compare this function...",
     set_text, FIELD(base_function)},
    {"new-function", 0, "NAME", "diff", "...with this one", set_text, FIELD(new_function)},
    {"strict", 0, NULL, "diff", "also show address, padding and comment changes",
     set_switch, FIELD(strict)},
    {"side-by-side", 'y', NULL, "diff", "two columns instead of one",
     set_switch, FIELD(side_by_side)},
    {"context", 'U', "N", "diff", "unchanged rows around a change (default 3)",
     set_number, FIELD(context), 0, 1000000},
    {"per", 0, "run|share", "diff", "share compares each function's part of the total",
     set_choice, FIELD(per)},
    {"metric", 0, "size|prolog|instructions|perfscore", "diff", "what ranks code without samples",
     set_choice, FIELD(metric)},
    {"fail-on", 0, "changed|larger[=P%]|slower[=P%]|instructions[=P%]|unknown", "diff",
     "exit with status 1 then; repeatable", set_gate},

    {"format", 0, "text|markdown|html|json|folded|pprof|gmon", "output",
     "the last three are for profiles, not diffs", set_choice, FIELD(format)},
    {"color", 0, "auto|always|never", "output", "auto honours NO_COLOR", set_color},
    {"width", 0, "N", "output", "of text; 0 for no limit (default: the terminal's)",
     set_number, FIELD(width), 0, 100000},
    {"ascii", 0, NULL, "output", "text without other characters", set_switch, FIELD(ascii)},
    {"max-chars", 0, "N", "output", "of Markdown; a GitHub comment holds 65536",
     set_number, FIELD(max_chars), 1000, INT32_MAX},
    {"threads", 0, "N", "common", "to work on (default: one per processor)",
     set_number, FIELD(threads), 1, HA_MAX_THREADS},
};
/* clang-format on */

int hotasm_get_option(size_t index, hotasm_option *option)
{
    if (index >= HA_COUNT(settings))
        return 0;
    const struct setting *own = &settings[index];
    return HA_HAND_OVER(option, own->name, own->letter, own->value, own->groups, own->help);
}

hotasm_error *hotasm_options_set(hotasm_options *options, const char *name, const char *value)
{
    ha_each (setting, settings, HA_COUNT(settings)) {
        if (strcmp(setting->name, name) != 0)
            continue;
        if (setting->set == set_switch && value)
            return ha_fail("--%s takes no value", name);
        if (setting->set != set_switch && (!value || !*value))
            return ha_fail("--%s needs a value", name);
        ha_error *error = setting->set(options, setting, (char *)options + setting->field, value);
        return ha_error_prefix(error, "--%s cannot be '%s'", name, value ? value : "");
    }
    return ha_fail("there is no option --%s", name);
}

hotasm_error *hotasm_options_create(hotasm_options **options)
{
    NEED(*options = malloc(sizeof **options));
    **options = HA_OPTIONS_INIT;
    return NULL;
}

hotasm_error *hotasm_options_copy(const hotasm_options *from, hotasm_options **options)
{
    ha_options *copy = malloc(sizeof *copy);
    NEED(copy);
    *copy = *from;
    copy->arena = (struct ha_arena){0};
    ha_text_list *lists[] = {&copy->events, &copy->source_maps, &copy->patterns,
                             &copy->benchmark_patterns, &copy->thread_patterns};
    bool is_whole = true;
    for (size_t i = 0; i < HA_COUNT(lists); i++) {
        ha_text_list shared = *lists[i];
        *lists[i] = (ha_text_list){0};
        ha_vec_each (text, &shared)
            is_whole &= ha_vec_push(lists[i], *text);
    }
    if (!is_whole)
        hotasm_options_destroy(HA_TAKE(copy));
    NEED(*options = copy);
    return NULL;
}

void hotasm_options_destroy(hotasm_options *options)
{
    if (!options)
        return;
    ha_vec_free(&options->events);
    ha_vec_free(&options->source_maps);
    ha_vec_free(&options->patterns);
    ha_vec_free(&options->benchmark_patterns);
    ha_vec_free(&options->thread_patterns);
    ha_arena_deinit(&options->arena);
    free(options);
}

void hotasm_options_on_warning(hotasm_options *options, hotasm_warning_fn *listener, void *context)
{
    options->on_warning = listener;
    options->warning_context = context;
}

void hotasm_options_on_progress(hotasm_options *options, hotasm_progress_fn *listener,
                                void *context)
{
    options->on_progress = listener;
    options->progress_context = context;
}

void hotasm_options_on_cancel(hotasm_options *options, hotasm_cancel_fn *is_cancelled,
                              void *context)
{
    options->is_cancelled = is_cancelled;
    options->cancel_context = context;
}

void hotasm_options_stop_on(hotasm_options *options, int fd)
{
    options->stop_fd = fd;
}
