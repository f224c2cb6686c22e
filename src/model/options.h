/* Everything that the user can choose. docs/commands.md explains each. */
#pragma once

#include <errno.h>

#include "base/arena.h"
#include "base/vec.h"
#include "model/arch.h"

typedef HA_VEC(const char *) ha_text_list;

enum ha_sampler { HA_SAMPLER_AUTO, HA_SAMPLER_PERF, HA_SAMPLER_PTRACE };
enum ha_basis { HA_BASIS_FUNCTION, HA_BASIS_SHOWN, HA_BASIS_TOTAL };
enum ha_grouping { HA_BY_FUNCTION, HA_BY_LINE, HA_BY_INLINED, HA_BY_THREAD, HA_BY_OBJECT };
enum ha_per { HA_PER_RUN, HA_PER_SHARE };
enum ha_metric { HA_METRIC_SIZE, HA_METRIC_PROLOG, HA_METRIC_INSTRUCTIONS, HA_METRIC_PERF_SCORE };

enum ha_format {
    HA_FORMAT_TEXT,
    HA_FORMAT_MARKDOWN,
    HA_FORMAT_HTML,
    HA_FORMAT_JSON,
    HA_FORMAT_FOLDED,
    HA_FORMAT_PPROF,
    HA_FORMAT_GMON,
};

/* One --fail-on. */
struct ha_gate {
    bool on;
    double percent; /* the threshold; 0 if none was given */
};

struct hotasm_options {
    /* Recording */
    unsigned frequency;
    ha_text_list events; /* each as given, so it may hold commas */
    bool stacks;
    double delay, duration; /* in seconds; 0 for none */
    enum ha_sampler sampler;
    const char *score; /* a regular expression, "auto", or NULL */
    unsigned runs;     /* 0 to go on until the verdict is clear */
    unsigned warmup;
    double max_time; /* in seconds */
    bool ignore_failure;
    bool count;          /* also run the command once under Valgrind */
    bool with_arguments; /* captures and reports have the whole command line */
    const char *keep;    /* the folder where compare keeps its captures, or NULL */

    /* Reading */
    const char *symfs;
    bool debuginfod;
    ha_text_list source_maps; /* each "FROM=TO" */
    enum ha_arch arch;        /* overrides what a listing seems to be */
    const char *dialect;
    const char *job;  /* only this job of a benchmark report, by name or by number from 1 */
    uint64_t pc;      /* decode: the address of the first byte */
    unsigned threads; /* 0 for one per processor */

    /* Choosing */
    ha_text_list patterns, benchmark_patterns, thread_patterns;
    bool has_min_percent;
    double min_percent;
    unsigned top; /* 0 for no limit */
    bool all;
    unsigned depth;
    const char *event;
    enum ha_grouping by;

    /* Showing */
    enum ha_format format;
    enum ha_basis basis;
    bool has_syntax;
    enum ha_syntax syntax;
    bool source, addresses, bytes;
    bool no_source; /* files and lines are given, but not their text */
    bool estimate;
    const char *cpu; /* to estimate for; NULL for this one */
    bool color, ascii;
    unsigned width;     /* of the terminal; 0 for no limit */
    unsigned max_chars; /* of Markdown; 0 for no limit */

    /* Comparing */
    bool strict, side_by_side;
    bool columns;     /* HTML: each input or job is a column of its own */
    unsigned context; /* unchanged rows around a change */
    enum ha_per per;
    enum ha_metric metric;
    const char *base_function, *new_function;
    const char *base_job, *new_job;
    struct ha_gate fail_on_changed, fail_on_larger, fail_on_slower, fail_on_unknown,
        fail_on_instructions;

    /* Listeners; any may be NULL. They are called on the thread that called the library. */
    void (*on_warning)(void *context, const char *message);
    void *warning_context;
    void (*on_progress)(void *context, const char *task, uint64_t done, uint64_t total);
    void *progress_context;
    int (*is_cancelled)(void *context);
    void *cancel_context;
    int stop_fd; /* a recording ends when this can be read; -1 for none */

    struct ha_arena arena;
};

typedef struct hotasm_options ha_options;

#define HA_OPTIONS_INIT \
    ((ha_options){.frequency = 4999, .max_time = 30, .min_percent = 2, .context = 3, .stop_fd = -1})

/* Fails if the caller wants the work to end. Only for the thread that called the library. */
HA_CHECKED static inline ha_error *ha_check_cancelled(const ha_options *options)
{
    bool is_cancelled = options->is_cancelled && options->is_cancelled(options->cancel_context);
    return is_cancelled ? ha_fail_errno(ECANCELED, "stopped") : NULL;
}

/* The same, and tells the listener, who decides what is worth showing. done == total ends it. */
HA_CHECKED static inline ha_error *ha_progress(const ha_options *options, const char *task,
                                               uint64_t done, uint64_t total)
{
    if (options->on_progress)
        options->on_progress(options->progress_context, task, done, total);
    return ha_check_cancelled(options);
}
