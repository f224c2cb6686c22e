/* What the files about x86 share. */
#pragma once

#include "isa/descriptor.h"

enum ha_x86_register {
    HA_X86_AX,
    HA_X86_CX,
    HA_X86_DX,
    HA_X86_BX,
    HA_X86_SP,
    HA_X86_BP,
    HA_X86_SI,
    HA_X86_DI,
    HA_X86_SEGMENT = 82, /* es, cs, ss, ds, fs, gs */
    HA_X86_FS = 86,
    HA_X86_GS = 87,
    HA_X86_ST = 88,
    HA_X86_MM = 96,
    HA_X86_TMM = 104,
    HA_X86_BND = 112,
};

enum { HA_X86_ES = HA_X86_SEGMENT, HA_X86_DS = HA_X86_SEGMENT + 3 };

/* The shape of ah, bh, ch and dh. */
enum { HA_X86_HIGH_BYTE = 129 };

bool ha_x86_is_prefix(const ha_word *word);
void ha_x86_classify(const ha_word *mnemonic, struct ha_instruction *row);
void ha_x86_refine(const ha_word *mnemonic, enum ha_syntax syntax, struct ha_instruction *row);
bool ha_x86_is_short(const ha_word *mnemonic);
ha_str ha_x86_plain_mnemonic(const struct ha_instruction *row);
void ha_x86_respell(struct ha_spelling *spelling);
void ha_x86_effect(const struct ha_statement *statement, struct ha_effect *effect);
void ha_x86_use(const struct ha_statement *statement, struct ha_register_use *use);
ha_error *ha_x86_decode(struct ha_decoder *decoder, const struct ha_site *site,
                        struct ha_instruction *row);
ha_error *ha_x86_decode_newer(struct ha_decoder *decoder, const struct ha_site *site,
                              struct ha_instruction *row);

extern const struct ha_linking ha_x86_64_linking, ha_x86_linking;
