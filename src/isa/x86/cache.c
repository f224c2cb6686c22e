#include "isa/x86/cache.h"

#include "isa/x86/form.h"

enum { IS_FORM = 0x8000, MAX_NODES = 0x4000, MAX_FORMS = 0x8000 };

void ha_x86_cache_deinit(struct ha_x86_cache *cache)
{
    ha_vec_free(&cache->nodes);
    ha_vec_free(&cache->forms);
    ha_arena_deinit(&cache->arena);
}

static const struct ha_x86_form *look_up(const struct ha_x86_cache *cache,
                                         const struct ha_site *site)
{
    if (cache->arch != site->arch || cache->syntax != site->syntax || !cache->nodes.count)
        return NULL;
    unsigned entry = 0;
    for (size_t i = 0; i < site->size; i++) {
        entry = cache->nodes.items[entry].next[site->bytes[i]];
        if (entry & IS_FORM)
            return cache->forms.items[entry & ~IS_FORM];
        if (!entry)
            break;
    }
    return NULL;
}

static ha_error *make_room(struct ha_x86_cache *cache, const struct ha_site *site)
{
    if (cache->arch != site->arch || cache->syntax != site->syntax ||
        cache->nodes.count >= MAX_NODES || cache->forms.count >= MAX_FORMS) {
        cache->arch = site->arch;
        cache->syntax = site->syntax;
        cache->nodes.count = cache->forms.count = 0;
        ha_arena_reset(&cache->arena);
    }
    NEED(cache->nodes.count || ha_vec_push(&cache->nodes, (struct ha_x86_node){0}));
    return NULL;
}

/* No key is the start of another, since the same leading bytes give the same key size. */
static ha_error *insert(struct ha_x86_cache *cache, const uint8_t *key,
                        const struct ha_x86_form *form)
{
    unsigned node = 0;
    for (unsigned i = 0; i + 1 < form->key_size; i++) {
        if (!cache->nodes.items[node].next[key[i]]) {
            NEED(ha_vec_push(&cache->nodes, (struct ha_x86_node){0}));
            cache->nodes.items[node].next[key[i]] = (uint16_t)(cache->nodes.count - 1);
        }
        node = cache->nodes.items[node].next[key[i]];
    }
    NEED(ha_vec_push(&cache->forms, form));
    cache->nodes.items[node].next[key[form->key_size - 1]] = (cache->forms.count - 1) | IS_FORM;
    return NULL;
}

__attribute__((noinline)) static ha_error *
learn(struct ha_x86_cache *cache, const struct ha_site *site, const struct ha_x86_form **found)
{
    struct ha_token tokens[HA_X86_MAX_TOKENS];
    struct ha_x86_form made, *form;
    if (!ha_x86_make_form(site, &made, tokens))
        return NULL;
    TRY(make_room(cache, site));
    NEED(form = ha_arena_copy(&cache->arena, &made, 1, sizeof made));
    NEED(form->tokens = ha_arena_copy(&cache->arena, tokens, made.token_count, sizeof *tokens));
    *found = form;
    return insert(cache, site->bytes, form);
}

ha_error *ha_x86_cache_find(struct ha_x86_cache *cache, const struct ha_site *site,
                            const struct ha_x86_form **form)
{
    *form = look_up(cache, site);
    if (!*form)
        return learn(cache, site, form);
    if ((*form)->size > site->size)
        *form = NULL;
    return NULL;
}
