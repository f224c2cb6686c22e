/* Stepping through raw code, for the public decoder and for traces. */
#pragma once

#include "hotasm.h"
#include "isa/decoder.h"
#include "model/options.h"

struct hotasm_decoder {
    enum ha_arch arch;
    enum ha_syntax syntax;
    struct ha_decoder *decoder;
    /* These hold the last instruction. */
    struct ha_arena arena;
    struct ha_buffer opcode, text;
    hotasm_instruction instruction;
};

/* Call ha_stepper_deinit() also when this fails. */
HA_CHECKED ha_error *ha_stepper_init(struct hotasm_decoder *stepper, const ha_options *options);
void ha_stepper_deinit(struct hotasm_decoder *stepper);
HA_CHECKED ha_error *ha_step(struct hotasm_decoder *stepper, uint64_t pc, const void *code,
                             size_t size, struct ha_arena *arena, struct ha_instruction *row);
