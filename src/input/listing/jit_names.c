/* Matches JIT code to listed methods, row by row, and writes their names down as facts. */
#include "input/listing/jit_names.h"

#include "analysis/lister.h"
#include "base/brackets.h"
#include "runtime/runtime.h"

/* Overloads and instantiations can share a name and a size; more than this many are left alone. */
enum { MAX_CANDIDATES = 16 };

struct candidate {
    const struct ha_symbol *symbol;
    uint32_t next; /* with the same key, or HA_NONE */
};

struct matcher {
    const ha_options *options;
    HA_VEC(struct candidate) candidates;
    struct ha_map first_candidate;
    struct ha_decoder *decoder;
    struct ha_arena arena;
};

static void matcher_deinit(struct matcher *matcher)
{
    ha_vec_free(&matcher->candidates);
    ha_map_deinit(&matcher->first_candidate);
    ha_decoder_destroy(matcher->decoder);
    ha_arena_deinit(&matcher->arena);
}

/* The JIT and the runtime spell types differently, so only the class and the method count. */
static uint64_t name_key(const char *name)
{
    uint64_t key = 0;
    ha_str whole = ha_str_of(name);
    ha_each_part (part, whole, "[(") {
        if (part.bracket == '(')
            break;
        for (size_t i = 0; !part.bracket && i < part.text.size; i++) {
            if (ha_is_letter(part.text.data[i]) || ha_is_digit(part.text.data[i]))
                key = ha_hash_mix(key, (uint8_t)part.text.data[i]);
        }
    }
    return key;
}

static bool same_tier(const char *listed, const struct ha_symbol *recorded)
{
    const struct ha_runtime *runtime = recorded->runtime;
    return !listed || !recorded->tier || strcmp(listed, recorded->tier) == 0 ||
           (runtime && runtime->is_same_tier && runtime->is_same_tier(listed, recorded->tier));
}

static ha_error *add_candidates(struct matcher *matcher, const struct ha_image *image)
{
    ha_vec_each (symbol, &image->symbols) {
        if (!symbol->listed || !symbol->has_size)
            continue;
        uint32_t *first =
            ha_map_place(&matcher->first_candidate, name_key(symbol->name), symbol->size);
        NEED(first && ha_vec_push(&matcher->candidates, (struct candidate){symbol, *first}));
        *first = (uint32_t)matcher->candidates.count - 1;
    }
    return NULL;
}

/* The next row from `*index` on that is no padding, or NULL. */
static const struct ha_instruction *next_row(const struct ha_code *code, uint32_t *index)
{
    while (*index < code->row_count && code->rows[*index].padding)
        ++*index;
    return *index < code->row_count ? &code->rows[(*index)++] : NULL;
}

/* Decoded code may go on, with padding or with data that was taken for code. */
static bool has_same_rows(const struct ha_code *listed, const struct ha_code *decoded)
{
    uint32_t i = 0, j = 0;
    for (const struct ha_instruction *row; (row = next_row(listed, &i));) {
        const struct ha_instruction *other = next_row(decoded, &j);
        if (!other || other->flow != row->flow || (row->has_offset && row->offset != other->offset))
            return false;
    }
    return true;
}

static bool has_same_names(const struct ha_code *a, const struct ha_code *b)
{
    for (uint32_t i = 0; i < HA_MIN(a->row_count, b->row_count); i++) {
        if (ha_compare_text(a->rows[i].reference.to.name, b->rows[i].reference.to.name) != 0)
            return false;
    }
    return true;
}

/* NULL also if several fit and they disagree. */
static const struct ha_code *choose(const struct matcher *matcher, uint32_t index,
                                    const struct ha_symbol *symbol, const struct ha_code *decoded)
{
    const struct ha_code *chosen = NULL;
    for (unsigned seen = 0; index != HA_NONE; index = matcher->candidates.items[index].next) {
        const struct ha_symbol *listed = matcher->candidates.items[index].symbol;
        if (++seen > MAX_CANDIDATES)
            return NULL;
        if (!same_tier(listed->tier, symbol) || !has_same_rows(listed->listed, decoded))
            continue;
        if (chosen && !has_same_names(chosen, listed->listed))
            return NULL;
        chosen = listed->listed;
    }
    return chosen;
}

static ha_error *add_names(struct ha_facts *facts, const struct ha_code *listed,
                           const struct ha_code *decoded)
{
    uint32_t i = 0, j = 0;
    for (const struct ha_instruction *row; (row = next_row(listed, &i));) {
        const struct ha_instruction *other = next_row(decoded, &j);
        if (!row->reference.to.name || other->reference.to.name || other->target != HA_NONE)
            continue;
        struct ha_fact_site site = {other->address, other->reference};
        site.reference.to = row->reference.to;
        if (!site.reference.use)
            site.reference.use = row->reference.use;
        TRY(ha_facts_add_site(facts, site));
    }
    return NULL;
}

static ha_error *name_symbol(struct matcher *matcher, struct ha_image *image,
                             struct ha_symbol *symbol)
{
    uint32_t first = ha_map_get(&matcher->first_candidate, name_key(symbol->name), symbol->size);
    if (first == HA_NONE)
        return NULL;
    struct ha_view view = ha_image_view(image, symbol);
    struct ha_listing_request request = {image, symbol, &view, matcher->options};
    struct ha_code decoded;
    ha_arena_reset(&matcher->arena);
    ha_error *error = ha_list_symbol(matcher->decoder, &request, &matcher->arena, NULL, &decoded);
    if (error)
        return ha_warn_instead(NULL, error);
    const struct ha_code *listed = choose(matcher, first, symbol, &decoded);
    if (!listed)
        return NULL;
    struct ha_facts *facts = ha_image_facts(image, symbol);
    NEED(facts);
    return add_names(facts, listed, &decoded);
}

ha_error *ha_apply_listing_names(ha_subject *subject, const ha_options *options)
{
    HA_SCOPED(matcher_deinit) struct matcher matcher = {.options = options};
    const ha_image_list *images = &subject->images;
    bool has_jit_code = false;
    ha_vec_each (image, images)
        has_jit_code |= (*image)->kind == HA_IMAGE_JIT;
    for (size_t i = 0; has_jit_code && i < images->count; i++) {
        if (images->items[i]->kind == HA_IMAGE_LISTING)
            TRY(add_candidates(&matcher, images->items[i]));
    }
    if (!matcher.candidates.count)
        return NULL;
    NEED(matcher.decoder = ha_decoder_create());
    ha_vec_each (image, images) {
        for (size_t i = 0; (*image)->kind == HA_IMAGE_JIT && i < (*image)->symbols.count; i++) {
            struct ha_symbol *symbol = &(*image)->symbols.items[i];
            if (symbol->bytes && ha_subject_find(subject, symbol))
                TRY(name_symbol(&matcher, *image, symbol));
        }
    }
    return NULL;
}
