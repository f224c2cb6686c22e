/* Bytes to rows. */
#pragma once

#include "model/image.h"

/* Holds what each instruction set needs, made on first use. For one thread at a time. */
struct ha_decoder;

HA_CHECKED struct ha_decoder *ha_decoder_create(void);
void ha_decoder_destroy(struct ha_decoder *decoder);

/* Fails, naming the package to install, if this instruction set cannot be decoded here. */
HA_CHECKED ha_error *ha_decoder_check(struct ha_decoder *decoder, enum ha_arch arch);

struct ha_decode_request {
    enum ha_arch arch;
    enum ha_syntax syntax;
    const char *features; /* see struct ha_image */
    const uint8_t *bytes; /* borrowed by the rows */
    size_t size;
    uint64_t address;
    const struct ha_region *regions; /* no instruction straddles the start of one */
    uint32_t region_count;
    bool big_endian;
    uint32_t part_offset; /* as a symbol has them */
    uint64_t part_address;
};

/* For all of the symbol's bytes, in the usual syntax. */
struct ha_decode_request ha_request_to_decode(const struct ha_image *image,
                                              const struct ha_symbol *symbol);

/*
 * Fills in the code's arch, syntax and rows, which cover every byte in order. Each row has its
 * address, offset, size, bytes, tokens and flow. An operand that is relative to the pc is an
 * HA_TOKEN_ADDRESS, and the row's reference has its use and absolute address. Every no-op is marked
 * as padding, and so are int3 and zero fill that nothing falls into. Targets are left to analysis.
 */
HA_CHECKED ha_error *ha_decode(struct ha_decoder *decoder, const struct ha_decode_request *request,
                               struct ha_arena *arena, struct ha_code *code);

/*
 * The first instruction alone, as a processor would take it: nothing is data, and regions are not
 * looked at. At a Cortex-M exception return no bytes are needed; the row then has none, and its one
 * token is the explanation. Bit 0 of a Thumb address is dropped, as a pointer to code has it set.
 */
HA_CHECKED ha_error *ha_decode_one(struct ha_decoder *decoder,
                                   const struct ha_decode_request *request, struct ha_arena *arena,
                                   struct ha_instruction *row);
