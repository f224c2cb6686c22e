/* A method with a buffer on its stack guards it with a number that differs in each process. */
#include "runtime/addresses.h"
#include "runtime/dotnet/names.h"

enum { CHECK_ROWS = 3 };

static bool ends_the_process(const struct ha_instruction *row)
{
    return row->flow == HA_FLOW_CALL && row->reference.to.name &&
           strstr(row->reference.to.name, "CORINFO_HELP_FAIL_FAST");
}

static struct ha_token *number_of(const struct ha_instruction *row)
{
    struct ha_token *last = row->token_count ? &row->tokens[row->token_count - 1] : NULL;
    return last && last->kind == HA_TOKEN_IMMEDIATE && last->value > UINT16_MAX ? last : NULL;
}

/* The check loads the number or compares with it, and branches past the call. */
void ha_dotnet_label_cookies(const struct ha_symbol *symbol, struct ha_code *code)
{
    uint64_t cookie = 0;
    for (uint32_t i = CHECK_ROWS; !cookie && i < code->row_count; i++) {
        bool is_check =
            ends_the_process(&code->rows[i]) && code->rows[i - 1].flow == HA_FLOW_BRANCH;
        for (uint32_t back = 2; is_check && !cookie && back <= CHECK_ROWS; back++)
            cookie = number_of(&code->rows[i - back]) ? number_of(&code->rows[i - back])->value : 0;
    }
    for (uint32_t i = 0; cookie && i < code->row_count; i++) {
        struct ha_token *token = number_of(&code->rows[i]);
        if (token && token->value == cookie) {
            ha_mark_as_address(&code->rows[i], token);
            code->rows[i].reference.to =
                (struct ha_referent){HA_REFERENT_NOTE, .name = "stack cookie"};
        }
    }
}
