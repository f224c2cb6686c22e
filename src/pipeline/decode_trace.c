/* Raw code as a report: a trace in text, and a listing of one function in the other formats. */
#include "model/subject.h"
#include "pipeline/decode.h"
#include "pipeline/report.h"
#include "render/text/trace.h"

enum { FLUSH_AT = 64 << 10, LEAST_ADDRESS_DIGITS = 8 };

struct trace {
    struct hotasm_report handle;
    const ha_options *options;
    struct hotasm_decoder stepper;
    struct ha_arena arena;
    const uint8_t *bytes;
    size_t size;
    uint64_t pc;
};

/* Decodes the row at `offset` and moves that on. Nothing follows an exception return. */
static ha_error *next_row(struct trace *trace, size_t *offset, struct ha_arena *arena,
                          struct ha_instruction *row)
{
    TRY(ha_step(&trace->stepper, trace->pc + *offset, trace->bytes + *offset, trace->size - *offset,
                arena, row));
    row->offset = (uint32_t)*offset;
    *offset = row->bytes ? *offset + row->size : trace->size;
    return NULL;
}

static ha_error *write_lines(struct trace *trace, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_TERMINAL struct ha_terminal terminal = ha_terminal_of(&out, trace->options);
    unsigned digits = LEAST_ADDRESS_DIGITS;
    while (digits < 16 && (trace->pc + trace->size - (trace->size > 0)) >> 4 * digits)
        digits++;
    size_t offset = 0;
    do {
        struct ha_instruction row;
        ha_arena_reset(&arena);
        TRY(next_row(trace, &offset, &arena, &row));
        ha_term_trace(&terminal, &row, digits);
        NEED(!terminal.scratch.failed);
        if (out.size >= FLUSH_AT)
            TRY(ha_sink_flush(sink, &out));
    } while (offset < trace->size);
    return ha_sink_flush(sink, &out);
}

/* In JSON a row's text is that of the trace, and a label stands beside it as its target. */
static void keep_target_in_text(struct ha_instruction *row)
{
    if (row->reference.use == HA_USE_BRANCH && row->token_count)
        row->tokens[row->token_count - 1].kind = HA_TOKEN_TEXT;
}

static ha_error *list_rows(struct trace *trace, struct ha_arena *arena, struct ha_code *code)
{
    HA_AUTO_FREE HA_VEC(struct ha_instruction) rows = {0};
    size_t offset = 0;
    do {
        NEED(ha_vec_push(&rows, HA_INSTRUCTION_INIT));
        TRY(next_row(trace, &offset, arena, &ha_vec_last(&rows)));
        if (trace->options->format == HA_FORMAT_JSON)
            keep_target_in_text(&ha_vec_last(&rows));
    } while (offset < trace->size);
    code->arch = trace->stepper.arch;
    code->syntax = ha_arch_is_x86(code->arch) ? trace->stepper.syntax : HA_SYNTAX_INTEL;
    code->row_count = (uint32_t)rows.count;
    NEED(code->rows = ha_arena_vec(arena, &rows));
    return NULL;
}

static ha_error *fill_subject(struct trace *trace, ha_subject *subject)
{
    struct ha_image *image = ha_image_create(HA_IMAGE_LISTING, "raw code");
    NEED(image);
    subject->name = image->name;
    subject->arch = image->arch = trace->stepper.arch;
    TRY(ha_subject_add_image(subject, image));
    struct ha_code *code = ha_arena_new(&image->arena, struct ha_code, 1);
    NEED(code);
    TRY(list_rows(trace, &image->arena, code));
    const struct ha_instruction *last = &code->rows[code->row_count - 1];
    NEED(ha_vec_push(&image->symbols, (struct ha_symbol){.name = "code",
                                                         .arch = code->arch,
                                                         .address = code->rows[0].address,
                                                         .size = last->offset + last->size,
                                                         .has_address = true,
                                                         .has_size = true,
                                                         .listed = code}));
    TRY(ha_image_index(image));
    struct ha_function *function;
    TRY(ha_subject_function(subject, image, image->symbols.items, &function));
    return ha_subject_finish(subject);
}

static ha_error *write_listing(struct trace *trace, const struct ha_sink *sink)
{
    ha_subject *subject = ha_subject_create();
    NEED(subject);
    ha_options options = *trace->options;
    options.patterns = (ha_text_list){0};
    options.all = options.addresses = options.bytes = true;
    hotasm_report *report = NULL;
    ha_error *error = fill_subject(trace, subject);
    error = error ? error : hotasm_show(&options, subject, &report);
    error = error ? error : report->write(report, sink);
    hotasm_report_destroy(report);
    ha_subject_destroy(subject);
    return error;
}

static ha_error *write_trace(struct hotasm_report *handle, const struct ha_sink *sink)
{
    struct trace *trace = (struct trace *)handle;
    return (trace->options->format == HA_FORMAT_TEXT ? write_lines : write_listing)(trace, sink);
}

static void destroy_trace(struct hotasm_report *handle)
{
    struct trace *trace = (struct trace *)handle;
    ha_stepper_deinit(&trace->stepper);
    ha_arena_deinit(&trace->arena);
    free(trace);
}

static ha_error *fill_trace(struct trace *trace, const void *code)
{
    TRY(ha_stepper_init(&trace->stepper, trace->options));
    enum ha_arch arch = trace->stepper.arch;
    if (trace->size >= UINT32_MAX)
        return ha_fail("raw code of %zu bytes is too large to decode", trace->size);
    if (ha_arch_pointer_size(arch) == 4 && trace->pc > UINT32_MAX)
        return ha_fail("the address 0x%llx is too large for %s", (unsigned long long)trace->pc,
                       ha_arch_name(arch));
    NEED(trace->bytes = ha_arena_copy(&trace->arena, code, trace->size, 1));
    /* What is wrong with the input or the library shows on the first row, before any output. */
    struct ha_instruction row;
    size_t offset = 0;
    return next_row(trace, &offset, &trace->arena, &row);
}

hotasm_error *hotasm_trace(const hotasm_options *options, const void *code, size_t size,
                           hotasm_report **report)
{
    struct trace *trace = malloc(sizeof *trace);
    NEED(trace);
    *trace = (struct trace){{write_trace, destroy_trace}, options, .size = size, .pc = options->pc};
    ha_error *error = fill_trace(trace, code);
    if (error)
        destroy_trace(&trace->handle);
    else
        *report = &trace->handle;
    return error;
}
