#include "report/trace.h"

#include "isa/descriptor.h"

ha_error *ha_trace_next_row(struct ha_trace *trace, size_t *offset, struct ha_arena *arena,
                            struct ha_instruction *row)
{
    const ha_options *options = trace->options;
    struct ha_decode_request request = {.arch = options->arch,
                                        .syntax = options->syntax,
                                        .bytes = trace->bytes + *offset,
                                        .size = trace->size - *offset,
                                        .address = options->pc + *offset};
    TRY(ha_decode_one(trace->decoder, &request, arena, row));
    row->offset = (uint32_t)*offset;
    *offset = row->bytes ? *offset + row->size : trace->size;
    return NULL;
}

static void keep_target_in_text(struct ha_instruction *row)
{
    if (row->reference.use == HA_USE_BRANCH && row->token_count)
        row->tokens[row->token_count - 1].kind = HA_TOKEN_TEXT;
}

static ha_error *list_rows(struct ha_trace *trace, bool with_labels, struct ha_arena *arena,
                           struct ha_code *code)
{
    HA_AUTO_FREE HA_VEC(struct ha_instruction) rows = {0};
    size_t offset = 0;
    do {
        NEED(ha_vec_push(&rows, HA_INSTRUCTION_INIT));
        TRY(ha_trace_next_row(trace, &offset, arena, &ha_vec_last(&rows)));
        if (!with_labels)
            keep_target_in_text(&ha_vec_last(&rows));
    } while (offset < trace->size);
    code->arch = trace->options->arch;
    code->syntax =
        ha_traits_of(code->arch)->has_syntaxes ? trace->options->syntax : HA_SYNTAX_INTEL;
    code->row_count = (uint32_t)rows.count;
    NEED(code->rows = ha_arena_vec(arena, &rows));
    return NULL;
}

ha_error *ha_trace_fill_subject(struct ha_trace *trace, bool with_labels, ha_subject *subject)
{
    struct ha_image *image = ha_image_create(HA_IMAGE_LISTING, "raw code");
    NEED(image);
    subject->name = image->name;
    subject->arch = image->arch = trace->options->arch;
    TRY(ha_subject_add_image(subject, image));
    struct ha_code *code = ha_arena_new(&image->arena, struct ha_code, 1);
    NEED(code);
    TRY(list_rows(trace, with_labels, &image->arena, code));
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

void ha_trace_deinit(struct ha_trace *trace)
{
    ha_decoder_destroy(trace->decoder);
    ha_arena_deinit(&trace->arena);
}

ha_error *ha_trace_init(struct ha_trace *trace, const ha_options *options, const void *code,
                        size_t size)
{
    *trace = (struct ha_trace){options, .size = size};
    if (!options->arch)
        return ha_fail("decoding needs the option 'arch'");
    NEED(trace->decoder = ha_decoder_create());
    enum ha_arch arch = trace->options->arch;
    if (trace->size >= UINT32_MAX)
        return ha_fail("raw code of %zu bytes is too large to decode", trace->size);
    if (ha_arch_pointer_size(arch) == 4 && options->pc > UINT32_MAX)
        return ha_fail("the address 0x%llx is too large for %s", (unsigned long long)options->pc,
                       ha_arch_name(arch));
    NEED(trace->bytes = ha_arena_copy(&trace->arena, code, trace->size, 1));
    /* What is wrong with the input or the library shows on the first row, before any output. */
    struct ha_instruction row;
    size_t offset = 0;
    return ha_trace_next_row(trace, &offset, &trace->arena, &row);
}
