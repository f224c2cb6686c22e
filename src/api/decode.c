/* The public decoder: one instruction at a time. */
#include "hotasm.h"
#include "render/text/trace.h"

struct hotasm_decoder {
    enum ha_arch arch;
    enum ha_syntax syntax;
    struct ha_decoder *decoder;
    /* These hold the last instruction. */
    struct ha_arena arena;
    struct ha_buffer opcode, text;
    hotasm_instruction instruction;
};

hotasm_error *hotasm_decoder_create(const hotasm_options *options, hotasm_decoder **decoder)
{
    if (!options->arch)
        return ha_fail("decoding needs the option 'arch'");
    hotasm_decoder *made = malloc(sizeof *made);
    NEED(made);
    *made = (hotasm_decoder){options->arch, options->syntax, ha_decoder_create()};
    ha_error *error =
        made->decoder ? ha_decoder_check(made->decoder, made->arch) : ha_fail_memory();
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
    struct ha_decode_request request = {.arch = decoder->arch,
                                        .syntax = decoder->syntax,
                                        .bytes = code,
                                        .size = code ? size : 0,
                                        .address = pc};
    TRY(ha_decode_one(decoder->decoder, &request, &decoder->arena, &row));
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
    if (!decoder)
        return;
    ha_decoder_destroy(decoder->decoder);
    ha_arena_deinit(&decoder->arena);
    ha_buffer_deinit(&decoder->opcode);
    ha_buffer_deinit(&decoder->text);
    free(decoder);
}
