#include "analysis/identity.h"

static uint64_t hash_identity(const struct ha_image *image, const struct ha_symbol *symbol)
{
    if (image->kind == HA_IMAGE_ELF && !symbol->placeholder)
        return ha_mix_text(symbol->address, image->build_id ? image->build_id : symbol->name);
    const char *name = symbol->signature ? symbol->signature : symbol->name;
    return ha_mix_text(ha_mix_text(ha_mix_text(symbol->size, name), symbol->tier), symbol->problem);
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
        return other->arch == symbol->arch && !ha_compare_text(other->signature, symbol->signature);
    return other->address == symbol->address &&
           ha_compare_text(known->image->build_id, image->build_id) == 0 &&
           (image->build_id || !symbol->bytes ||
            !memcmp(other->bytes, symbol->bytes, symbol->size));
}

ha_error *ha_subject_same_function(ha_subject *subject, const struct ha_image *image,
                                   const struct ha_symbol *symbol, uint32_t earlier,
                                   struct ha_function **function)
{
    if ((*function = ha_subject_find(subject, symbol)))
        return NULL;
    uint32_t *known = ha_map_place(&subject->function_of_identity, hash_identity(image, symbol), 0);
    NEED(known);
    if (*known < earlier && is_same_code(subject->functions.items[*known], image, symbol)) {
        uint32_t *index = ha_map_place(&subject->function_of_symbol, (uintptr_t)symbol, 0);
        NEED(index);
        *index = *known;
    }
    TRY(ha_subject_function(subject, image, symbol, function));
    *known = HA_MIN(*known, (*function)->index);
    return NULL;
}
