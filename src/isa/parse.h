/* Text to rows: the operand tokenisers that all listing dialects share. */
#pragma once

#include "model/code.h"

struct ha_parse_style {
    enum ha_arch arch;
    enum ha_syntax syntax;
    bool bare_hex;         /* "add rsp,28" means 0x28, as BenchmarkDotNet writes it */
    bool bare_hex_targets; /* "jmp 52" means 0x52, as objdump and perf write it */
};

/*
 * Tokenises one instruction, given without label, address, bytes or comment, and keeps its text
 * apart from runs of white space. Sets the row's prefix, mnemonic, tokens, arch, flow, `indirect`
 * and `padding`; text is copied into the arena. Unknown mnemonics are taken as they are.
 *
 * A direct branch has a reference with HA_USE_BRANCH. Its operand is one HA_TOKEN_ADDRESS, with the
 * reference's address, if it is a number, and else one HA_TOKEN_SYMBOL with all of its text. A
 * distance from the pc is an HA_TOKEN_ADDRESS, and the reference has a use but no address.
 */
HA_CHECKED ha_error *ha_parse_instruction(const struct ha_parse_style *style, ha_str text,
                                          struct ha_arena *arena, struct ha_instruction *row);

/* Whether the text reads as an instruction of this style and not as prose. */
bool ha_looks_like_instruction(const struct ha_parse_style *style, ha_str text);

/* Less than that: a known mnemonic, and operands that are no sentence, as in "incl visits". */
bool ha_has_known_mnemonic(const struct ha_parse_style *style, ha_str text);
/* Whether a name starts as those do that C++ compilers make up, as in "vtable for Shape". */
bool ha_is_special_name(ha_str name);

/* Evidence for each instruction set and syntax, gathered line by line. Zero is none. */
struct ha_style_votes {
    uint32_t arch[HA_ARCH_COUNT];
    uint32_t syntax[HA_SYNTAX_GO + 1];
    uint32_t foreign;         /* lines of an instruction set that has no descriptor */
    const char *foreign_name; /* of that set */
};

void ha_style_vote(struct ha_style_votes *votes, ha_str instruction);
/* The name of the instruction set that the lines are of, if that has no descriptor; else NULL. */
const char *ha_foreign_winner(const struct ha_style_votes *votes);
/* The likeliest arch and syntax; HA_ARCH_UNKNOWN without evidence. */
struct ha_parse_style ha_style_winner(const struct ha_style_votes *votes);
