/*
 * libhotasm: record a program, list its hot code, and compare two builds.
 *
 * A function that can fail returns NULL, or an error that the caller destroys. The library never
 * prints or exits and has no global state; use each object from one thread at a time. Every
 * _destroy function accepts NULL.
 */
#ifndef HOTASM_H
#define HOTASM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HOTASM_API __attribute__((visibility("default")))

/* The library's version, such as "1.0.0". */
HOTASM_API const char *hotasm_version(void);

/* Errors */

typedef struct hotasm_error hotasm_error;

/* Names the file and the cause. It may quote an input, so escape it for wherever it goes. */
HOTASM_API const char *hotasm_error_message(const hotasm_error *error);
/* The errno value behind the error, or 0. */
HOTASM_API int hotasm_error_number(const hotasm_error *error);
HOTASM_API void hotasm_error_destroy(hotasm_error *error);

/*
 * Copies `text` with its control characters and invalid UTF-8 spelled out, so that it is safe on a
 * terminal. The copy is cut to fit `size` bytes, which must not be 0, and ends in a NUL.
 */
HOTASM_API void hotasm_printable(const char *text, char *copy, size_t size);

/* Options. They must outlive, unchanged, every subject and report that is made with them. */

typedef struct hotasm_options hotasm_options;

HOTASM_API hotasm_error *hotasm_options_create(hotasm_options **options);
/* A copy to change, with the same listeners. `from` must outlive it. */
HOTASM_API hotasm_error *hotasm_options_copy(const hotasm_options *from, hotasm_options **options);
HOTASM_API void hotasm_options_destroy(hotasm_options *options);

/* Sets one of the command's long options, such as "top" to "20". For a switch, `value` is NULL. */
HOTASM_API hotasm_error *hotasm_options_set(hotasm_options *options, const char *name,
                                            const char *value);

/* One of those options, for a program that offers them to its own users. */
typedef struct hotasm_option {
    size_t size; /* see "Results as data" */
    const char *name;
    char letter;        /* of its short form, or 0 */
    const char *value;  /* a placeholder, or its choices between bars; NULL for a switch */
    const char *groups; /* words for what it concerns, with spaces between them */
    const char *help;
} hotasm_option;

HOTASM_API int hotasm_get_option(size_t index, hotasm_option *option);

/* Listeners are called on the thread that called the library. */
typedef void hotasm_warning_fn(void *context, const char *message);
typedef void hotasm_progress_fn(void *context, const char *task, uint64_t done, uint64_t total);

HOTASM_API void hotasm_options_on_warning(hotasm_options *options, hotasm_warning_fn *listener,
                                          void *context);
HOTASM_API void hotasm_options_on_progress(hotasm_options *options, hotasm_progress_fn *listener,
                                           void *context);
/*
 * Asked now and then while inputs are loaded and reports are made and written. Once it gives other
 * than 0, the call that is running fails with the number ECANCELED.
 */
typedef int hotasm_cancel_fn(void *context);
HOTASM_API void hotasm_options_on_cancel(hotasm_options *options, hotasm_cancel_fn *is_cancelled,
                                         void *context);
/*
 * A recording ends early, with what it has, once a byte can be read from `fd`. A signal handler can
 * write the signal's number there; a command that is still running is then sent that signal.
 */
HOTASM_API void hotasm_options_stop_on(hotasm_options *options, int fd);

/* Subjects: the code and costs that a set of inputs, or a recording, holds. */

typedef struct hotasm_subject hotasm_subject;

/* Reads files or folders, recognised by content; "-" is standard input. */
HOTASM_API hotasm_error *hotasm_open(const hotasm_options *options, const char *const *paths,
                                     size_t count, hotasm_subject **subject);
/* Reads one input from memory, which must outlive the subject. `name` is for messages. */
HOTASM_API hotasm_error *hotasm_open_memory(const hotasm_options *options, const void *data,
                                            size_t size, const char *name,
                                            hotasm_subject **subject);
/* Reads the two sides that one file holds: a unified diff of listings, or two jobs or functions. */
HOTASM_API hotasm_error *hotasm_open_sides(const hotasm_options *options, const char *path,
                                           hotasm_subject **base, hotasm_subject **changed);

/*
 * Runs and samples a command; `argv` ends with NULL. `status` gets what a shell would report: the
 * exit status, or 128 plus a signal's number. It is 0 if the "duration" option ended the command.
 */
HOTASM_API hotasm_error *hotasm_record(const hotasm_options *options, const char *const *argv,
                                       hotasm_subject **subject, int *status);
/* Samples a running process until it ends, the duration is over, or it is told to stop. */
HOTASM_API hotasm_error *hotasm_record_process(const hotasm_options *options, int pid,
                                               hotasm_subject **subject);
/* Records two shell commands in pairs of runs: "runs" of them, or until the verdict is clear. */
HOTASM_API hotasm_error *hotasm_record_sides(const hotasm_options *options,
                                             const char *base_command, const char *new_command,
                                             hotasm_subject **base, hotasm_subject **changed);

/*
 * Writes a self-contained capture that only its owner may read. On failure, an earlier file at
 * `path` stays as it was.
 */
HOTASM_API hotasm_error *hotasm_save(const hotasm_options *options, const hotasm_subject *subject,
                                     const char *path);
/*
 * The same, and an earlier file at `path` is kept as PATH.old. One failed command after another
 * does not push out the PATH.old from before them.
 */
HOTASM_API hotasm_error *hotasm_save_keeping_old(const hotasm_options *options,
                                                 const hotasm_subject *subject, const char *path);
HOTASM_API void hotasm_subject_destroy(hotasm_subject *subject);

/* Reports. Their subjects must outlive them. */

typedef struct hotasm_report hotasm_report;

/* The function table and the annotated code. */
HOTASM_API hotasm_error *hotasm_show(const hotasm_options *options, const hotasm_subject *subject,
                                     hotasm_report **report);
/* The function table alone. */
HOTASM_API hotasm_error *hotasm_top(const hotasm_options *options, const hotasm_subject *subject,
                                    hotasm_report **report);
/* What changed between two subjects, and what it cost. */
HOTASM_API hotasm_error *hotasm_diff(const hotasm_options *options, const hotasm_subject *base,
                                     const hotasm_subject *changed, hotasm_report **report);
/* Raw code of the "arch" option, at the address of the "pc" option, as a trace. It is copied. */
HOTASM_API hotasm_error *hotasm_trace(const hotasm_options *options, const void *code, size_t size,
                                      hotasm_report **report);

/* Takes all `size` bytes and returns 0, or returns an errno value to stop the writing. */
typedef int hotasm_write_fn(void *context, const void *data, size_t size);

/* Writes the report in the format of the "format" option. */
HOTASM_API hotasm_error *hotasm_report_write(hotasm_report *report, hotasm_write_fn *write,
                                             void *context);
/* The same in any format of that option. */
HOTASM_API hotasm_error *hotasm_report_write_as(hotasm_report *report, const char *format,
                                                hotasm_write_fn *write, void *context);
/* As hotasm_report_write(), into a file. On failure, an earlier file at `path` stays as it was. */
HOTASM_API hotasm_error *hotasm_report_save(hotasm_report *report, const char *path);
/* Why a "fail-on" gate tripped, or NULL if none did. */
HOTASM_API const char *hotasm_report_gate(const hotasm_report *report);
/* Why the inputs cannot decide a gate, and the remedy; or NULL. Such a gate has not passed. */
HOTASM_API const char *hotasm_report_undecided(const hotasm_report *report);
HOTASM_API void hotasm_report_destroy(hotasm_report *report);

/*
 * Results as data.
 *
 * A hotasm_get_ function fills in a structure whose `size` the caller has set, so that later
 * versions can add fields at the end:
 *
 *     hotasm_row row = {sizeof row};
 *     for (size_t i = 0; hotasm_get_row(code, i, &row); i++)
 *
 * It gives 1, or 0 if there is no such thing. Texts are not escaped, are NULL where there is none,
 * and live as long as the object that they were got from. A figure that is not known is NaN.
 */

#define HOTASM_NONE ((size_t)-1) /* for an index */

typedef struct hotasm_event {
    size_t size;
    const char *name;
    int is_time;    /* its periods are nanoseconds */
    int has_counts; /* else a listing gave only percentages */
    uint64_t samples, period, lost;
} hotasm_event;

HOTASM_API int hotasm_get_event(const hotasm_subject *subject, size_t index, hotasm_event *event);

typedef struct hotasm_thread {
    size_t size;
    const char *name;
    uint32_t id; /* 0 if it stands for several of that name */
} hotasm_thread;

/* Those with samples, run by run. */
HOTASM_API int hotasm_get_thread(const hotasm_subject *subject, size_t index,
                                 hotasm_thread *thread);

typedef struct hotasm_score {
    size_t size;
    const char *benchmark;
    double seconds; /* per operation, over all runs */
} hotasm_score;

HOTASM_API int hotasm_get_score(const hotasm_subject *subject, size_t index, hotasm_score *score);

/* What something cost in one event, over all runs. */
typedef struct hotasm_cost {
    size_t size;
    uint64_t samples;
    uint64_t period; /* the events that the samples stand for */
    double seconds;
    double percent;             /* of the event's total */
    double percent_of_function; /* for a row or a loop */
} hotasm_cost;

/* It lives as long as the subject or the report that gave it. */
typedef struct hotasm_function hotasm_function;

/* Every function that has costs, or without a profile every one, in input order; then NULL. */
HOTASM_API const hotasm_function *hotasm_subject_function(const hotasm_subject *subject,
                                                          size_t index);
/* Those that hotasm_show() or hotasm_top() chose, in the order of the table; then NULL. */
HOTASM_API const hotasm_function *hotasm_report_function(const hotasm_report *report, size_t index);

typedef struct hotasm_function_info {
    size_t size;
    const char *name;
    const char *title; /* the name, with the tier if it has one */
    const char *tier;
    const char *object;
    uint64_t address, byte_count; /* 0 if unknown */
    int has_code;
    const char *problem; /* why it has none, and the remedy */
} hotasm_function_info;

HOTASM_API void hotasm_get_function(const hotasm_function *function, hotasm_function_info *info);
/* Whether both are the same code, as they can be in two reports of one subject. */
HOTASM_API int hotasm_is_same_function(const hotasm_function *a, const hotasm_function *b);
/* That function as a report of hotasm_show() or hotasm_top() has it, with its costs there. */
HOTASM_API hotasm_error *hotasm_find_function(hotasm_report *report,
                                              const hotasm_function *function,
                                              const hotasm_function **found);
HOTASM_API int hotasm_get_self_cost(const hotasm_subject *subject, const hotasm_function *function,
                                    size_t event, hotasm_cost *cost);
/* With its callees. There is none without call stacks. */
HOTASM_API int hotasm_get_total_cost(const hotasm_subject *subject, const hotasm_function *function,
                                     size_t event, hotasm_cost *cost);

/* A function's callers or callees, as stacks or call counts show them, the most costly first. */
typedef struct hotasm_calls hotasm_calls;

typedef struct hotasm_call {
    size_t size;
    const hotasm_function *function; /* the caller, or the callee */
    uint64_t count;                  /* 0 if unknown */
} hotasm_call;

HOTASM_API hotasm_error *hotasm_callers_load(const hotasm_subject *subject,
                                             const hotasm_function *function, hotasm_calls **calls);
HOTASM_API hotasm_error *hotasm_callees_load(const hotasm_subject *subject,
                                             const hotasm_function *function, hotasm_calls **calls);
HOTASM_API int hotasm_get_call(const hotasm_calls *calls, size_t index, hotasm_call *call);
/* What was spent under these calls. */
HOTASM_API int hotasm_get_call_cost(const hotasm_calls *calls, size_t index, size_t event,
                                    hotasm_cost *cost);
HOTASM_API void hotasm_calls_destroy(hotasm_calls *calls);

/* One function's code. Its report must outlive it. */
typedef struct hotasm_code hotasm_code;

/* Decodes any function of the report's subject, chosen or not. Fails if it has no code. */
HOTASM_API hotasm_error *hotasm_code_load(hotasm_report *report, const hotasm_function *function,
                                          hotasm_code **code);
HOTASM_API void hotasm_code_destroy(hotasm_code *code);

typedef enum hotasm_flow {
    HOTASM_FLOW_NEXT,
    HOTASM_FLOW_JUMP,
    HOTASM_FLOW_BRANCH, /* by a condition */
    HOTASM_FLOW_CALL,
    HOTASM_FLOW_RETURN,
    HOTASM_FLOW_STOP /* a trap, or data */
} hotasm_flow;

typedef struct hotasm_row {
    size_t size;
    const char *label;
    const char *prefix, *mnemonic; /* that of data starts with a dot */
    const char *text;              /* these two, a space, and the tokens */
    const char *comment;
    int has_address, has_offset; /* a pasted listing may lack them */
    uint64_t address, offset;
    size_t byte_count; /* 0 if unknown */
    const uint8_t *bytes;
    hotasm_flow flow;
    int is_padding;
    size_t target; /* the row that it branches to */
    size_t loop;   /* the innermost one that holds it */
    const char *file;
    unsigned line;       /* 0 if unknown */
    const char *source;  /* the text of that line */
    const char *inlined; /* the function that the line belongs to, if that is another */
    const char *remarks; /* what counts, samples and an estimate say of it, in words */
    int is_in_chain;     /* of the dependency that bounds its loop */
    int is_waited_for;   /* the timer's samples on what runs next are its cost */
} hotasm_row;

/* A call that a row's line was inlined for. */
typedef struct hotasm_inlined_call {
    size_t size;
    const char *function; /* that makes the call; NULL for the code's own */
    const char *file;
    unsigned line;
    const char *source; /* the line's text, or NULL */
} hotasm_inlined_call;

/* For one run. What neither a counting run nor a counter gave is NAN. */
typedef struct hotasm_counts {
    size_t size;
    double executions, taken, mispredicts, misses, last_level_misses;
} hotasm_counts;

HOTASM_API int hotasm_get_row(const hotasm_code *code, size_t index, hotasm_row *row);
/* From the innermost caller to the function's own line. */
HOTASM_API int hotasm_get_inlined_call(const hotasm_code *code, size_t row, size_t index,
                                       hotasm_inlined_call *call);
HOTASM_API int hotasm_get_row_counts(const hotasm_code *code, size_t row, hotasm_counts *counts);
HOTASM_API int hotasm_get_row_cost(const hotasm_code *code, size_t row, size_t event,
                                   hotasm_cost *cost);
/* The function that the row calls or jumps to, even if that was never sampled; or NULL. */
HOTASM_API hotasm_error *hotasm_find_callee(const hotasm_code *code, size_t row,
                                            const hotasm_function **callee);

typedef enum hotasm_token_kind {
    HOTASM_TOKEN_TEXT,
    HOTASM_TOKEN_REGISTER, /* its value is the same for all widths of one register */
    HOTASM_TOKEN_IMMEDIATE,
    HOTASM_TOKEN_DISPLACEMENT,
    HOTASM_TOKEN_ADDRESS,
    HOTASM_TOKEN_SYMBOL,
    HOTASM_TOKEN_LABEL /* its value is a row */
} hotasm_token_kind;

/* Joined in order, a row's tokens are the text of its operands. */
typedef struct hotasm_token {
    size_t size;
    const char *text; /* need not end in a NUL */
    size_t length;
    hotasm_token_kind kind;
    uint64_t value;
    size_t operand; /* counted from 0; HOTASM_NONE between two */
    int in_memory;  /* part of an address expression */
} hotasm_token;

HOTASM_API int hotasm_get_token(const hotasm_code *code, size_t row, size_t index,
                                hotasm_token *token);

/* A loop comes before those that it holds. Other rows may lie between its first and its last. */
typedef struct hotasm_loop {
    size_t size;
    size_t first, last; /* rows */
    size_t parent;
    unsigned depth; /* from 1 */
    size_t row_count;
    uint64_t iterations;     /* in one run; 0 if unknown */
    double seconds_each;     /* 0 if unknown */
    double cycles;           /* modelled, for one iteration; 0 without an estimate */
    const char *cpu, *bound; /* of the estimate: "dependency" or "throughput" */
} hotasm_loop;

HOTASM_API int hotasm_get_loop(const hotasm_code *code, size_t index, hotasm_loop *loop);
HOTASM_API int hotasm_get_loop_cost(const hotasm_code *code, size_t loop, size_t event,
                                    hotasm_cost *cost);

/* A diff as data. Arrays of two are by side. Words for verdicts and the like are those of JSON. */

typedef enum hotasm_side { HOTASM_BASE, HOTASM_NEW } hotasm_side;

/* Two costs, and whether they really differ. */
typedef struct hotasm_figure {
    size_t size;
    const char *verdict;
    const char *unit;
    double cost[2];
    double low, high;             /* the interval of new less base */
    double ratio_low, ratio_high; /* that of new over base */
} hotasm_figure;

typedef struct hotasm_pair {
    size_t size;
    const char *name;
    const char *status;
    const hotasm_function *function[2]; /* NULL on a side that lacks it */
    int has_code;
    const char *problem; /* why it has none, and the remedy */
    int is_context;      /* nothing changed; it is listed only because it is hot */
} hotasm_pair;

/*
 * What a report is of, or one side of a diff: with the options "thread" or "benchmark", only that
 * part of its subject. Ask this one for the costs of the report's functions.
 */
HOTASM_API const hotasm_subject *hotasm_report_subject(const hotasm_report *report,
                                                       hotasm_side side);
/* The index of that subject's event that ranks or is compared; HOTASM_NONE without costs. */
HOTASM_API size_t hotasm_report_event(const hotasm_report *report, hotasm_side side);

/* The diff's verdict, with the costs that its pairs add up to. */
HOTASM_API int hotasm_get_diff_figure(const hotasm_report *report, hotasm_figure *figure);
HOTASM_API int hotasm_get_wall_figure(const hotasm_report *report, hotasm_figure *figure);
HOTASM_API int hotasm_get_cpu_figure(const hotasm_report *report, hotasm_figure *figure);

typedef struct hotasm_benchmark {
    size_t size;
    const char *name;
    /* The diff of its measured phases, or NULL. It belongs to the report; do not destroy it. */
    hotasm_report *diff;
} hotasm_benchmark;

/* The largest change first. The figure is in seconds per operation. */
HOTASM_API int hotasm_get_benchmark(const hotasm_report *report, size_t index,
                                    hotasm_benchmark *benchmark, hotasm_figure *figure);
/* The pairs that JSON lists, the largest change first; then a few for context. */
HOTASM_API int hotasm_get_pair(const hotasm_report *report, size_t index, hotasm_pair *pair);
HOTASM_API int hotasm_get_pair_figure(const hotasm_report *report, size_t index,
                                      hotasm_figure *figure);

typedef struct hotasm_cause {
    size_t size;
    const char *kind; /* such as "more-work" */
    const char *text; /* valid until the next call on the report */
    int is_measured;  /* else it is only likely */
} hotasm_cause;

/* Why a pair's cost moved, the largest cause first. */
HOTASM_API int hotasm_get_cause(hotasm_report *report, size_t pair, size_t index,
                                hotasm_cause *cause);

/* One pair's code, aligned. Its report must outlive it. */
typedef struct hotasm_pair_code hotasm_pair_code;

typedef struct hotasm_diff_row {
    size_t size;
    const char *change;
    size_t row[2]; /* in each side's code, or HOTASM_NONE */
    double cost[2];
    size_t twin;       /* the other diff row of an instruction that moved */
    unsigned operands; /* bit N is set if operand N differs */
    int is_unverified; /* what it refers to may or may not be the same */
    size_t data_count; /* of the entries that differ in the data that it refers to */
    char sign[2];      /* as text output has them: one of " -+~>?" */
    int is_folded;     /* text output leaves it out */
} hotasm_diff_row;

typedef struct hotasm_data_change {
    size_t size;
    const char *entry; /* "[3]", "[1][0]" behind a pointer, or "" for all of it */
    const char *value[2];
} hotasm_data_change;

HOTASM_API hotasm_error *hotasm_pair_code_load(hotasm_report *report, size_t index,
                                               hotasm_pair_code **code);
/* It belongs to the pair's code. A side without code has no rows. */
HOTASM_API const hotasm_code *hotasm_pair_side(const hotasm_pair_code *code, hotasm_side side);
HOTASM_API int hotasm_get_diff_row(const hotasm_pair_code *code, size_t index,
                                   hotasm_diff_row *row);
/* The first few of a row's `data_count` entries. */
HOTASM_API int hotasm_get_data_change(const hotasm_pair_code *code, size_t row, size_t index,
                                      hotasm_data_change *change);
HOTASM_API void hotasm_pair_code_destroy(hotasm_pair_code *code);

/* The phrases of text output, for a program that lays them out itself. */

typedef enum hotasm_phrase {
    /* Of the report. */
    HOTASM_HEADLINE, /* a diff's verdict, or what was sampled */
    HOTASM_NOTES,
    /* Of a diff's benchmark. */
    HOTASM_BENCHMARK_BASE,
    HOTASM_BENCHMARK_NEW,
    HOTASM_BENCHMARK_CHANGE,
    /* Of a diff's pair. */
    HOTASM_PAIR_BASE,
    HOTASM_PAIR_NEW,
    HOTASM_PAIR_CHANGE,
    HOTASM_PAIR_CODE,
    HOTASM_PAIR_NAME,
    HOTASM_PAIR_FACTS,
    HOTASM_PAIR_WHY
} hotasm_phrase;

/*
 * `index` is that of the benchmark or the pair. The text may be empty, may hold several lines, and
 * is valid until the next call on the report.
 */
HOTASM_API const char *hotasm_report_phrase(hotasm_report *report, hotasm_phrase phrase,
                                            size_t index);
/*
 * Steps `*text` over its first character, and writes that as a terminal may show it; with `ascii`,
 * in ASCII. Gives its width in columns, or -1 at the end.
 */
HOTASM_API int hotasm_next_glyph(const char **text, int ascii, char glyph[16]);

/* Decoding one instruction at a time, for emulators and debuggers. */

typedef struct hotasm_decoder hotasm_decoder;

/* Owned by the decoder, until its next call. Later versions may add fields at the end. */
typedef struct hotasm_instruction {
    size_t size;        /* bytes to step over; never 0 */
    int known;          /* 0 if the bytes are no instruction; the text then shows them as data */
    const char *opcode; /* in hex, as traces print it for this instruction set */
    const char *mnemonic;
    const char *text; /* the whole instruction, or what an exception return means */
    int has_target;   /* whether it branches to or calls a fixed address */
    uint64_t target;
} hotasm_instruction;

/* Uses the "arch" and "syntax" options, which need not outlive it. */
HOTASM_API hotasm_error *hotasm_decoder_create(const hotasm_options *options,
                                               hotasm_decoder **decoder);
/* Decodes the instruction at `pc`. A Cortex-M exception return needs no bytes. */
HOTASM_API hotasm_error *hotasm_decode(hotasm_decoder *decoder, uint64_t pc, const void *code,
                                       size_t size, const hotasm_instruction **instruction);
HOTASM_API void hotasm_decoder_destroy(hotasm_decoder *decoder);

#ifdef __cplusplus
}
#endif

#endif
