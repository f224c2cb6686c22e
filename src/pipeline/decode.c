/* The public decoder: one instruction at a time. */
#include "pipeline/decode.h"

#include "render/text/trace.h"

ha_error *ha_stepper_init(struct hotasm_decoder *stepper, const ha_options *options)
{
    *stepper = (struct hotasm_decoder){.arch = options->arch, .syntax = options->syntax};
    if (options->arch == HA_ARCH_UNKNOWN)
        return ha_fail("decoding needs the option 'arch'");
    NEED(stepper->decoder = ha_decoder_create());
    return NULL;
}

void ha_stepper_deinit(struct hotasm_decoder *stepper)
{
    ha_decoder_destroy(stepper->decoder);
    ha_arena_deinit(&stepper->arena);
    ha_buffer_deinit(&stepper->opcode);
    ha_buffer_deinit(&stepper->text);
}

ha_error *ha_step(struct hotasm_decoder *stepper, uint64_t pc, const void *code, size_t size,
                  struct ha_arena *arena, struct ha_instruction *row)
{
    struct ha_decode_request request = {.arch = stepper->arch,
                                        .syntax = stepper->syntax,
                                        .bytes = code,
                                        .size = code ? size : 0,
                                        .address = pc};
    return ha_decode_one(stepper->decoder, &request, arena, row);
}

hotasm_error *hotasm_decoder_create(const hotasm_options *options, hotasm_decoder **decoder)
{
    hotasm_decoder *made = malloc(sizeof *made);
    NEED(made);
    ha_error *error = ha_stepper_init(made, options);
    if (!error)
        error = ha_decoder_check(made->decoder, made->arch);
    if (error)
        hotasm_decoder_destroy(made);
    else
        *decoder = made;
    return error;
}

hotasm_error *hotasm_decode(hotasm_decoder *decoder, uint64_t pc, const void *code, size_t size,
                            const hotasm_instruction **instruction)
{
    struct ha_instruction row;
    ha_arena_reset(&decoder->arena);
    TRY(ha_step(decoder, pc, code, size, &decoder->arena, &row));
    decoder->opcode.size = decoder->text.size = 0;
    decoder->opcode.failed = decoder->text.failed = false;
    ha_put_opcode(&decoder->opcode, &row);
    ha_put_instruction(&decoder->text, NULL, &row);
    bool has_target = row.reference.use == HA_USE_BRANCH && row.reference.has_address;
    decoder->instruction = (hotasm_instruction){.size = row.size,
                                                .known = !row.undecoded,
                                                .opcode = ha_buffer_text(&decoder->opcode),
                                                .mnemonic = row.mnemonic,
                                                .text = ha_buffer_text(&decoder->text),
                                                .has_target = has_target,
                                                .target = has_target ? row.reference.address : 0};
    NEED(!decoder->opcode.failed && !decoder->text.failed);
    *instruction = &decoder->instruction;
    return NULL;
}

void hotasm_decoder_destroy(hotasm_decoder *decoder)
{
    if (decoder)
        ha_stepper_deinit(decoder);
    free(decoder);
}
