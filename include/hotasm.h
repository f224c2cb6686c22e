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
HOTASM_API void hotasm_options_destroy(hotasm_options *options);

/* Sets one of the command's long options, such as "top" to "20". For a switch, `value` is NULL. */
HOTASM_API hotasm_error *hotasm_options_set(hotasm_options *options, const char *name,
                                            const char *value);

/* Listeners are called on the thread that called the library. */
typedef void hotasm_warning_fn(void *context, const char *message);
typedef void hotasm_progress_fn(void *context, const char *task, uint64_t done, uint64_t total);

HOTASM_API void hotasm_options_on_warning(hotasm_options *options, hotasm_warning_fn *listener,
                                          void *context);
HOTASM_API void hotasm_options_on_progress(hotasm_options *options, hotasm_progress_fn *listener,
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
/* Records two shell commands in alternation, "runs" times each. */
HOTASM_API hotasm_error *hotasm_record_sides(const hotasm_options *options,
                                             const char *base_command, const char *new_command,
                                             hotasm_subject **base, hotasm_subject **changed);

/* Writes a self-contained capture. On failure, an earlier file at `path` stays as it was. */
HOTASM_API hotasm_error *hotasm_save(const hotasm_options *options, const hotasm_subject *subject,
                                     const char *path);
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
/* The same into a file. On failure, an earlier file at `path` stays as it was. */
HOTASM_API hotasm_error *hotasm_report_save(hotasm_report *report, const char *path);
/* Why a "fail-on" gate tripped, or NULL if none did. */
HOTASM_API const char *hotasm_report_gate(const hotasm_report *report);
HOTASM_API void hotasm_report_destroy(hotasm_report *report);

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
