#include "isa/plain.h"

#include "base/vec.h"
#include "isa/lexer.h"
#include "isa/spelling.h"

/* An order has four bits for each operand: its place as written, counted from 1. */
enum { PLACE_BITS = 4, PLACE_MASK = 15 };

typedef HA_VEC(struct ha_token) token_list;

static ha_error *add_tokens(token_list *tokens, const struct ha_token *first,
                            const struct ha_token *end, unsigned operand)
{
    for (const struct ha_token *token = first; token != end; token++) {
        NEED(ha_vec_push(tokens, *token));
        ha_vec_last(tokens).operand = (uint8_t)operand;
    }
    return NULL;
}

static ha_error *add_operand(token_list *tokens, const struct ha_spelling *spelling,
                             const struct ha_spelled_operand *operand, unsigned index,
                             struct ha_arena *arena)
{
    const struct ha_operand *written = &spelling->written.at[operand->written];
    if (!operand->text[0])
        return add_tokens(tokens, written->first, written->end, index);
    enum ha_arch arch = spelling->row->arch;
    struct ha_lexer lexer = {&(struct ha_parse_style){arch, spelling->syntax},
                             spelling->syntax == HA_SYNTAX_ATT ? HA_NOTATION_ATT
                                                               : ha_isa_of(arch)->notation};
    const char *text = ha_arena_str(arena, ha_str_of(operand->text));
    NEED(text);
    ha_lex_operand(&lexer, ha_str_of(text));
    return add_tokens(tokens, lexer.tokens, lexer.tokens + lexer.count, index);
}

static ha_error *make_tokens(const struct ha_spelling *spelling, struct ha_arena *arena,
                             struct ha_instruction *plain, ha_operand_order *order)
{
    static const struct ha_token comma = {", ", .size = 2};
    bool is_reversed = spelling->syntax == HA_SYNTAX_ATT;
    HA_AUTO_FREE token_list tokens = {0};
    for (unsigned i = 0; i < spelling->count; i++) {
        const struct ha_spelled_operand *operand =
            &spelling->at[is_reversed ? spelling->count - 1 - i : i];
        unsigned count = spelling->written.count, from = HA_MIN(operand->written + 1u, count);
        *order |= (is_reversed ? count + 1 - from : from) << PLACE_BITS * i;
        TRY(add_tokens(&tokens, &comma, &comma + (i > 0), HA_BETWEEN_OPERANDS));
        TRY(add_operand(&tokens, spelling, operand, i, arena));
    }
    plain->token_count = (uint16_t)tokens.count;
    NEED(plain->tokens = ha_arena_vec(arena, &tokens));
    return NULL;
}

/* What a spelling has no room for would be lost. */
static bool can_respell(enum ha_syntax syntax, const struct ha_instruction *row)
{
    return syntax != HA_SYNTAX_GO && !ha_instruction_is_data(row) &&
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
