#include "diff_support.h"

#include "analysis/lister.h"
#include "isa/parse.h"

static void resolve(struct ha_instruction *row, const struct ha_text_map *labels,
                    struct ha_arena *arena)
{
    struct ha_token *token = row->token_count ? &row->tokens[row->token_count - 1] : NULL;
    if (!token || token->kind != HA_TOKEN_SYMBOL || row->reference.use != HA_USE_BRANCH)
        return;
    row->target = ha_text_map_get(labels, ha_token_str(token));
    if (row->target == HA_NONE) {
        row->reference.to = (struct ha_referent){.kind = HA_REFERENT_CODE,
                                                 .name = ha_arena_str(arena, ha_token_str(token))};
    } else {
        token->kind = HA_TOKEN_LABEL;
        token->value = row->target;
        row->reference = (struct ha_reference){0};
    }
}

static struct ha_code parse(struct ha_arena *arena, enum ha_arch arch, const char *text)
{
    struct ha_code code = {.arch = arch};
    HA_AUTO_FREE struct ha_text_map labels = {0};
    size_t count = 1;
    for (const char *at = text; *at; at++)
        count += *at == ';';
    assert_non_null(code.rows = ha_arena_new(arena, struct ha_instruction, count));
    for (ha_str rest = ha_str_of(text); ha_str_trim(rest).size; code.row_count++) {
        ha_str line = ha_str_cut(&rest, ';'), after = line, word = ha_str_word(&after);
        if (ha_str_ends(word, ":")) {
            uint32_t *place = ha_text_map_place(&labels, ha_str_slice(word, 0, word.size - 1));
            assert_non_null(place);
            *place = code.row_count;
            line = after;
        }
        code.rows[code.row_count] = HA_INSTRUCTION_INIT;
        assert_ok(ha_parse_instruction(&(struct ha_parse_style){.arch = arch}, ha_str_trim(line),
                                       arena, &code.rows[code.row_count]));
    }
    for (uint32_t i = 0; i < code.row_count; i++)
        resolve(&code.rows[i], &labels, arena);
    return code;
}

struct ha_pair_code compare_texts(struct ha_arena *arena, enum ha_arch arch, const char *base,
                                  const char *changed)
{
    const ha_options options = HA_OPTIONS_INIT;
    const struct ha_image image = {.kind = HA_IMAGE_LISTING, .arch = arch};
    const struct ha_symbol user = {.name = "f"};
    struct ha_pair_code result = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        struct ha_code listed = parse(arena, arch, side == HA_BASE ? base : changed);
        struct ha_symbol symbol = {.name = "f", .arch = arch, .listed = &listed};
        struct ha_view view = {.symbol = &symbol};
        struct ha_listing_request request = {&image, &symbol, &view, &options, false};
        assert_ok(ha_list_symbol(NULL, &request, arena, NULL, &result.code[side]));
    }
    struct ha_compare_request request = {.options = &options,
                                         .users = {{&image, &user}, {&image, &user}},
                                         .event = {HA_NONE, HA_NONE}};
    assert_ok(ha_compare_code(&request, arena, &result));
    return result;
}

uint32_t count_differing_rows(const struct ha_pair_code *code)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < code->row_count; i++)
        count += code->rows[i].change >= HA_CHANGE_REGISTER;
    return count;
}
