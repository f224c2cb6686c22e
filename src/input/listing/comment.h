/* Tells an instruction from what follows it on its line. */
#pragma once

#include "model/arch.h"

struct ha_row_text {
    ha_str instruction;
    ha_str symbol;  /* "name+0x10" of "call 1234 <name+0x10>" */
    ha_str comment; /* without its mark */
};

/* With HA_ARCH_UNKNOWN, only marks that mean a comment in every instruction set count. */
struct ha_row_text ha_split_comment(ha_str line, enum ha_arch arch);
/* Whether it is a prefix of x86 that may stand apart from its instruction. */
bool ha_is_lone_prefix(ha_str text);
/* Whether a whole line is a comment, for some assembler. */
bool ha_is_comment(ha_str line);
/* Whether a comment only says again what the operands say, as "#16" or "imm = 0x10" do. */
bool ha_comment_is_echo(ha_str comment);
/* The line up to a sentence that is stuck to its instruction; all of it if there is none. */
ha_str ha_without_sentence(ha_str line);
