/* Raw code, decoded one instruction after another as a processor would run through it. */
#pragma once

#include "isa/decoder.h"
#include "model/options.h"
#include "model/subject.h"

struct ha_trace {
    const ha_options *options;
    struct ha_decoder *decoder;
    struct ha_arena arena;
    const uint8_t *bytes;
    size_t size;
};

/* The code is copied. Call ha_trace_deinit() also when this fails. */
HA_CHECKED ha_error *ha_trace_init(struct ha_trace *trace, const ha_options *options,
                                   const void *code, size_t size);
void ha_trace_deinit(struct ha_trace *trace);

/* Decodes the row at `offset` and moves that on. Nothing follows an exception return. */
HA_CHECKED ha_error *ha_trace_next_row(struct ha_trace *trace, size_t *offset,
                                       struct ha_arena *arena, struct ha_instruction *row);
/* Adds the code as one function. Without labels, branches keep their addresses as operands. */
HA_CHECKED ha_error *ha_trace_fill_subject(struct ha_trace *trace, bool with_labels,
                                           ha_subject *subject);
