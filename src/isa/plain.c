#include "isa/plain.h"

#include "isa/lexer.h"
#include "isa/spelling.h"

/* An order has four bits for each operand: its place as written, counted from 1. */
enum { PLACE_BITS = 4, PLACE_MASK = 15 };

static void copy_operand(struct ha_lexer *lexer, const struct ha_operand *operand)
{
    for (const struct ha_token *token = operand->first;
         token != operand->end && lexer->count < HA_MAX_TOKENS; token++) {
        lexer->tokens[lexer->count] = *token;
        lexer->tokens[lexer->count++].operand = lexer->operand;
    }
}

static ha_error *add_operand(struct ha_lexer *lexer, const struct ha_spelling *spelling,
                             const struct ha_spelled_operand *operand, struct ha_arena *arena)
{
    if (!operand->text[0]) {
        copy_operand(lexer, &spelling->written.at[operand->written]);
        return NULL;
    }
    const char *text = ha_arena_str(arena, ha_str_of(operand->text));
    NEED(text);
    ha_lex_operand(lexer, ha_str_of(text));
    return NULL;
}

static ha_error *make_tokens(const struct ha_spelling *spelling, struct ha_arena *arena,
                             struct ha_instruction *plain, ha_operand_order *order)
{
    bool is_reversed = spelling->syntax == HA_SYNTAX_ATT;
    struct ha_lexer lexer = {&(struct ha_parse_style){plain->arch, spelling->syntax},
                             is_reversed ? HA_NOTATION_ATT : ha_isa_of(plain->arch)->notation};
    for (unsigned i = 0; i < spelling->count; i++) {
        const struct ha_spelled_operand *operand =
            &spelling->at[is_reversed ? spelling->count - 1 - i : i];
        unsigned count = spelling->written.count, from = HA_MIN(operand->written + 1u, count);
        *order |= (is_reversed ? count + 1 - from : from) << PLACE_BITS * i;
        lexer.operand = HA_BETWEEN_OPERANDS;
        ha_lexer_add(&lexer, HA_TOKEN_TEXT, ha_str_of(i ? ", " : ""), 0);
        lexer.operand = (uint8_t)i;
        TRY(add_operand(&lexer, spelling, operand, arena));
    }
    plain->token_count = (uint16_t)lexer.count;
    NEED(plain->tokens = ha_arena_copy(arena, lexer.tokens, lexer.count, sizeof *lexer.tokens));
    return NULL;
}

/* What a spelling has no room for would be lost. */
static bool can_respell(enum ha_syntax syntax, const struct ha_instruction *row)
{
    return syntax != HA_SYNTAX_GO && !ha_instruction_is_data(row) &&
           row->token_count <= HA_MAX_TOKENS / 2 &&
           (!row->token_count || row->tokens[row->token_count - 1].operand < HA_MAX_OPERANDS);
}

ha_error *ha_plain_row(enum ha_syntax syntax, const struct ha_instruction *row,
                       struct ha_arena *arena, struct ha_instruction *plain,
                       ha_operand_order *order)
{
    const struct ha_isa *isa = ha_isa_of(row->arch);
    struct ha_spelling spelling; /* large, and seldom needed */
    spelling.row = row;
    spelling.syntax = syntax;
    spelling.differs = false;
    plain->mnemonic = NULL;
    *order = 0;
    if (isa->respell && can_respell(syntax, row))
        isa->respell(&spelling);
    if (!spelling.differs)
        return NULL;
    *plain = *row;
    if (spelling.mnemonic[0])
        NEED(plain->mnemonic = ha_arena_str(arena, ha_str_of(spelling.mnemonic)));
    return make_tokens(&spelling, arena, plain, order);
}

unsigned ha_written_operands(ha_operand_order order, unsigned bits)
{
    unsigned written = 0;
    for (unsigned bit = 1; order; order >>= PLACE_BITS, bit <<= 1) {
        written |= bits & bit ? 1u << (order & PLACE_MASK) >> 1 : 0;
        bits &= ~bit;
    }
    return written | bits;
}
