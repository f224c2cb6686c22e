#include "harness/harness.h"

#define NUMBER "\\d[\\d,._']*(?:[eE][-+]?\\d+)?"
#define FIGURE "(?<figure>" NUMBER ")"
#define TIME_UNITS \
    "ps|ns|us|µs|μs|ms|secs?|seconds?|s|min|m|[mun]secs?|(?:nano|micro|milli)seconds?"
#define UNIT "(?<unit>" TIME_UNITS ")"
#define PER "(?<per>" TIME_UNITS ")"
#define GO_RESULT "\\s(?<count>\\d+)\\s+" FIGURE " (?<unit>ns)/op"
#define JMH_RESULT " +\\d+: " FIGURE " (?:±\\S* \\S+ |\\?\\S* \\S+ )?(?:" UNIT "/op|ops/" PER ")"
#define GOOGLE_TIMES " +" FIGURE " " UNIT " +" NUMBER " [nums]+ +"
#define GOOGLE_AGGREGATE "_(?:median|stddev|cv|BigO|RMS)"

/* clang-format off */
const struct ha_harness ha_harnesses[] = {
    {
        .name = "Google Benchmark",
        .rules = {
            {HA_LINE_IGNORED, GOOGLE_AGGREGATE "[ \"]|\"name\": \".*_mean\""},
            {HA_LINE_SUMMARY, "^(?<name>\\S.*)_mean" GOOGLE_TIMES "\\d"},
            {HA_LINE_SCORE, "^(?<name>\\S.*?)" GOOGLE_TIMES "(?<count>\\d+)(?: |$)"},
            {HA_LINE_SUMMARY, "^\"(?<name>.+)_mean\",\\d+," FIGURE ",[^,]+," UNIT ","},
            {HA_LINE_SCORE, "^\"(?<name>.+)\",(?<count>\\d+),(?<figure>[^,]+),[^,]+," UNIT ","},
            {HA_LINE_NOTE, "^      \"name\": \"(?<name>.+)\",$"},
            {HA_LINE_NOTE, "^      \"iterations\": (?<count>\\d+),$"},
            {HA_LINE_NOTE, "^      \"real_time\": (?<figure>[^,]+),$"},
            {HA_LINE_SCORE, "^      \"time_unit\": \"" UNIT "\""},
        },
        .arguments = {"--benchmark_"},
        .functions = {"benchmark::State"},
        .symbols = {"_ZN9benchmark5State", "_ZN9benchmark8internal"},
    },
    {
        .name = "Go's testing",
        .rules = {
            {HA_LINE_NOTE, "^pkg: (?<variant>\\S+)$"},
            {HA_LINE_SCORE, "^(?<name>Benchmark\\S*)\\s*" GO_RESULT},
            /* What a benchmark prints itself comes between its name and its result. */
            {HA_LINE_NOTE, "^(?<name>Benchmark\\S*) *\\t"},
            {HA_LINE_SCORE, "^\\s*(?<count>\\d+)\\t *" FIGURE " (?<unit>ns)/op"},
        },
        .arguments = {"-test.bench", " -bench"},
        .functions = {"testing.(*B)"},
    },
    {
        .name = "Rust's libtest",
        .rules = {
            {HA_LINE_SCORE, "^test (?<name>.+?) +\\.\\.\\. bench: +" FIGURE " (?<unit>ns)/iter"},
        },
        .arguments = {"cargo bench"},
        .functions = {"test::bench::"},
        .symbols = {"_ZN4test5bench7Bencher"},
    },
    {
        .name = "Criterion",
        .rules = {
            {HA_LINE_WARM_UP, "^Benchmarking (?<name>.+): Collecting \\d+ samples"},
            {HA_LINE_MEASURED, "^Benchmarking (?<name>.+): Analyzing$"},
            {HA_LINE_RESULT, "^(?<name>\\S.*?)? +time: +\\[ *\\S+ \\S+s +" FIGURE " " UNIT " "},
        },
        .functions = {"criterion::"},
    },
    {
        .name = "JMH",
        .rules = {
            {HA_LINE_NOTE, "^# Benchmark mode: (?<variant>[^,]+)"},
            {HA_LINE_NOTE, "^# Benchmark: (?<name>\\S+)"},
            {HA_LINE_NOTE, "^# Parameters: (?<detail>.+)"},
            {HA_LINE_WARM_UP, "^# Warmup Iteration +\\d+: "},
            {HA_LINE_SCORE, "^Iteration" JMH_RESULT},
        },
        .has_decimal_commas = true,
        .functions = {"_jmhStub", "openjdk.jmh."},
    },
    {
        .name = "BenchmarkDotNet",
        .rules = {
            {HA_LINE_NOTE, "^// Benchmark: (?<name>.+?): (?<variant>.+?)(?: (?<detail>\\[.*\\]))?$"},
            {HA_LINE_MEASURED, "^WorkloadActual +\\d+: (?<count>\\d+) op, .*, " FIGURE " " UNIT "/op"},
            {HA_LINE_RESULT, "^WorkloadResult +\\d+: .*, " FIGURE " " UNIT "/op"},
            {HA_LINE_WARM_UP, "^(?:Workload|Overhead)[A-Z]\\w+ +\\d+: \\d+ op"},
        },
        .functions = {"BenchmarkDotNet."},
    },
    {
        .name = "tinybench",
        .rules = {
            {HA_LINE_NOTE, "^│ +\\(index\\) +│ +Task [Nn]ame +│ +Latency \\w+ \\((?<unit>ns)\\)"},
            {HA_LINE_NOTE, "^│ +\\(index\\) +│ +Task [Nn]ame +│ [^│]*ops/(?<per>s)"},
            {HA_LINE_SCORE, "^│ +\\d+ +│ +'(?<name>.*?)' +│ +'?(?<figure>\\d[\\d,.]*)"},
        },
        .functions = {"tinybench"},
    },
    {0},
};
/* clang-format on */

static bool is_separator(char c)
{
    return c && strchr(" \t:=,;|-([~", c);
}

static ha_str without_separators(ha_str text)
{
    while (text.size && is_separator(text.data[text.size - 1]))
        text.size--;
    while (text.size && is_separator(text.data[0]))
        text = ha_str_from(text, 1);
    return text;
}

/* A time of day or a serial number differs from line to line. */
static ha_str without_stamp(ha_str text)
{
    for (ha_str rest = text, word; (word = ha_str_word(&rest)).size; text = rest) {
        bool is_bracketed = ha_str_skip(&word, "[") || ha_str_skip(&word, "#");
        if (!word.size || !ha_is_digit(word.data[0]) ||
            !(is_bracketed || ha_str_has(word, ":") || ha_str_has(word, "-") ||
              ha_str_has(word, "/")))
            break;
    }
    return ha_str_trim(text);
}

/* "hash" of "hash, round 3". */
static ha_str without_repetition(ha_str text)
{
    static const char *const words[] = {"teration", "iter", "ound", "run", "Run",
                                        "pass",     "Pass", "rial", "rep"};
    ha_str stem = text;
    while (stem.size && strchr("0123456789/#", stem.data[stem.size - 1]))
        stem.size--;
    stem = ha_str_trim(stem);
    if (stem.size == text.size || !ha_str_ends_any(stem, words, HA_COUNT(words)))
        return text;
    while (stem.size && ha_is_letter(stem.data[stem.size - 1]))
        stem.size--;
    return without_separators(stem);
}

/* The label ends where counts and other figures, which differ in each run, may start. */
static ha_str label_of(ha_str text)
{
    static const char *const ends[] = {": ", "\t", "  ", ", "};
    text = without_stamp(text);
    text.size -= ha_str_ends(text, " x") ? 2 : 0;
    for (size_t i = 0; i < HA_COUNT(ends); i++)
        text.size = ha_str_find(text, ends[i]);
    text = without_repetition(without_separators(text));
    ha_str rest = text;
    uint64_t count;
    return ha_str_number(&rest, 10, &count) && ha_str_starts(rest, " ") ? (ha_str){0} : text;
}

#define OPERATION "op|operation|iter|iteration|call"
#define ANY_FIGURE                                                         \
    "(?<![\\w.,])" FIGURE " ?(?:" UNIT " ?(?:/| per ) ?(?:" OPERATION ")|" \
    "(?<scale>[kKMG])? ?(?:" OPERATION ")s? ?(?:/| per ) ?" PER ")\\b"

const struct ha_harness ha_any_harness = {
    .name = "the program's own harness",
    .rules = {{HA_LINE_WARM_UP, "^(?i:.{0,80}warm.?up).*?" ANY_FIGURE},
              {HA_LINE_SCORE, "^(?<name>.*?)" ANY_FIGURE}},
    .find_name = label_of,
};
