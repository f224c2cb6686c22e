/* Cuts the operands of an instruction's text into tokens, which point into that text. */
#pragma once

#include "isa/descriptor.h"
#include "isa/parse.h"

enum { HA_MAX_TOKENS = 96 };

struct ha_lexer {
    const struct ha_parse_style *style;
    enum ha_notation notation;
    uint8_t operand;
    bool in_memory;
    bool is_prose; /* something was met that no assembler writes */
    unsigned count;
    struct ha_token tokens[HA_MAX_TOKENS];
};

/* Text joins the text before it. When there is no room left, the last token takes all the rest. */
void ha_lexer_add(struct ha_lexer *lexer, enum ha_token_kind kind, ha_str text, uint64_t value);
/* One operand, which has no white space around it. */
void ha_lex_operand(struct ha_lexer *lexer, ha_str operand);

/* How much of the text is a register's name; 0 if it does not start with one. */
size_t ha_scan_register(const struct ha_lexer *lexer, ha_str text, struct ha_register *found);
/* The same for a number without a sign: "0x1f", "1fh", "31", or "1f" if `bare_hex` is set. */
size_t ha_scan_number(ha_str text, bool bare_hex, uint64_t *value);
/* The same for words such as "qword ptr " and "short ", with the space after them. */
size_t ha_scan_keywords(ha_str text);
