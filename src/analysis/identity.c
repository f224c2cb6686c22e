#include "analysis/identity.h"
#include "base/limits.h"
#include "isa/decoder.h"

static uint64_t hash_identity(const struct ha_image *image, const struct ha_symbol *symbol)
{
    if (image->kind == HA_IMAGE_ELF && !symbol->placeholder)
        return ha_mix_text(symbol->address, image->build_id ? image->build_id : symbol->name);
    const char *name = symbol->signature ? symbol->signature : symbol->name;
    return ha_mix_text(ha_mix_text(ha_mix_text(symbol->size, name), symbol->tier), symbol->problem);
}

static bool is_same_token(const struct ha_token *a, const struct ha_token *b)
{
    enum { LEAST_ADDRESS = 1 << 16 };
    bool is_large =
        (a->kind == HA_TOKEN_IMMEDIATE || a->kind == HA_TOKEN_DISPLACEMENT) &&
        HA_MIN(a->value + LEAST_ADDRESS, b->value + LEAST_ADDRESS) >= 2 * (uint64_t)LEAST_ADDRESS;
    return a->kind == b->kind && (is_large || a->kind == HA_TOKEN_ADDRESS ||
                                  ha_str_same(ha_token_str(a), ha_token_str(b)));
}

static bool is_same_row(const struct ha_instruction *a, const struct ha_instruction *b)
{
    bool is_same =
        a->size == b->size && a->token_count == b->token_count && !strcmp(a->mnemonic, b->mnemonic);
    for (unsigned i = 0; is_same && i < a->token_count; i++)
        is_same = is_same_token(&a->tokens[i], &b->tokens[i]);
    return is_same;
}

/* Two copies of a generic method may have one name and one size. Undecodable code counts as unlike.
 */
static bool has_same_instructions(const struct ha_symbol *a, const struct ha_symbol *b)
{
    if (!a->bytes || !memcmp(a->bytes, b->bytes, a->size))
        return true;
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_decoder *decoder = a->size <= HA_MAX_FUNCTION_BYTES ? ha_decoder_create() : NULL;
    struct ha_code code[2] = {0};
    bool is_same = decoder;
    for (int i = 0; i < 2 && is_same; i++) {
        struct ha_decode_request request = {.arch = a->arch,
                                            .bytes = (i ? b : a)->bytes,
                                            .size = a->size,
                                            .regions = a->regions,
                                            .region_count = a->region_count};
        ha_error *error = ha_decode(decoder, &request, &arena, &code[i]);
        is_same = !error && code[i].row_count == code[0].row_count;
        ha_error_destroy(error);
    }
    for (uint32_t i = 0; is_same && i < code[0].row_count; i++)
        is_same = is_same_row(&code[0].rows[i], &code[1].rows[i]);
    ha_decoder_destroy(decoder);
    return is_same;
}

static bool is_same_code(const struct ha_function *known, const struct ha_image *image,
                         const struct ha_symbol *symbol)
{
    const struct ha_symbol *other = known->symbol;
    if (known->image == image || other->size != symbol->size || !other->bytes != !symbol->bytes ||
        strcmp(other->name, symbol->name) != 0 || ha_compare_text(other->tier, symbol->tier) ||
        other->placeholder != symbol->placeholder)
        return false;
    if (symbol->placeholder)
        return ha_compare_text(other->problem, symbol->problem) == 0;
    if (known->image->kind != image->kind || image->kind == HA_IMAGE_LISTING || image->relocatable)
        return false;
    if (image->kind != HA_IMAGE_ELF)
        return other->arch == symbol->arch &&
               !ha_compare_text(other->signature, symbol->signature) &&
               has_same_instructions(other, symbol);
    return other->address == symbol->address &&
           ha_compare_text(known->image->build_id, image->build_id) == 0 &&
           (image->build_id || !symbol->bytes ||
            !memcmp(other->bytes, symbol->bytes, symbol->size));
}

ha_error *ha_subject_same_function(ha_subject *subject, const struct ha_image *image,
                                   const struct ha_symbol *symbol, uint32_t earlier,
                                   struct ha_function **function)
{
    enum { MOST_NAMESAKES = 8 };
    if ((*function = ha_subject_find(subject, symbol)))
        return NULL;
    uint64_t hash = hash_identity(image, symbol);
    uint32_t known, count = 0;
    for (; (known = ha_map_get(&subject->function_of_identity, hash, count)) != HA_NONE; count++) {
        if (known < earlier && is_same_code(subject->functions.items[known], image, symbol))
            break;
    }
    uint32_t *place =
        known == HA_NONE ? NULL : ha_map_place(&subject->function_of_symbol, (uintptr_t)symbol, 0);
    if (place)
        *place = known;
    TRY(ha_subject_function(subject, image, symbol, function));
    if (known == HA_NONE && count < MOST_NAMESAKES) {
        NEED(place = ha_map_place(&subject->function_of_identity, hash, count));
        *place = (*function)->index;
    }
    return NULL;
}
