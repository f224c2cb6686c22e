#include "isa/x86/cache.h"

#include "base/pages.h"
#include "isa/x86/form.h"

enum {
    SIZE_SHIFT = 24,
    PLACE_MASK = (1 << SIZE_SHIFT) - 1,
    /* The cache starts anew at either limit, which is 8 MiB. */
    MAX_NODES = 1 << 13,
    MAX_FORM_WORDS = 1 << 20,
    CACHE_LINE = 64,
};

void ha_x86_cache_deinit(struct ha_x86_cache *cache)
{
    ha_vec_free(&cache->nodes);
    ha_vec_free(&cache->forms);
}

/* The entry of the instruction's form, or 0. */
static inline uint32_t look_up(const struct ha_x86_cache *cache, const uint8_t *bytes, size_t size)
{
    uint32_t entry = 0;
    for (size_t i = 0; i < size; i++) {
        entry = cache->nodes.items[entry].next[bytes[i]];
        if (entry >> SIZE_SHIFT || !entry)
            return entry;
    }
    return 0;
}

static const struct ha_x86_form *form_at(const struct ha_x86_cache *cache, uint32_t entry)
{
    return (const struct ha_x86_form *)(cache->forms.items + (entry & PLACE_MASK));
}

static bool suits(const struct ha_x86_cache *cache, const struct ha_site *site)
{
    return cache->arch == site->arch && cache->syntax == site->syntax && cache->nodes.count;
}

/* A cache that has grown this far is listing a whole library, and its walks miss the TLB. */
static ha_error *grow_to_the_limit(struct ha_x86_cache *cache)
{
    if (cache->nodes.count < MAX_NODES / 8 || cache->nodes.capacity >= MAX_NODES)
        return NULL;
    NEED(ha_vec_reserve(&cache->nodes, MAX_NODES) && ha_vec_reserve(&cache->forms, MAX_FORM_WORDS));
    ha_prefer_huge_pages(cache->nodes.items, MAX_NODES * sizeof *cache->nodes.items);
    ha_prefer_huge_pages(cache->forms.items, MAX_FORM_WORDS * sizeof *cache->forms.items);
    return NULL;
}

static ha_error *make_room(struct ha_x86_cache *cache, const struct ha_site *site)
{
    TRY(grow_to_the_limit(cache));
    if (suits(cache, site) && cache->nodes.count + ZYDIS_MAX_INSTRUCTION_LENGTH < MAX_NODES &&
        cache->forms.count + sizeof(struct ha_x86_form) < MAX_FORM_WORDS)
        return NULL;
    cache->arch = site->arch;
    cache->syntax = site->syntax;
    cache->nodes.count = cache->forms.count = 0;
    NEED(ha_vec_push(&cache->nodes, (struct ha_x86_node){0}));
    return NULL;
}

/* No key is the start of another, since the same leading bytes give the same key size. */
static ha_error *insert(struct ha_x86_cache *cache, const uint8_t *key, size_t key_size,
                        uint32_t entry)
{
    uint32_t node = 0;
    for (size_t i = 0; i + 1 < key_size; i++) {
        if (!cache->nodes.items[node].next[key[i]]) {
            NEED(ha_vec_push(&cache->nodes, (struct ha_x86_node){0}));
            cache->nodes.items[node].next[key[i]] = (uint32_t)cache->nodes.count - 1;
        }
        node = cache->nodes.items[node].next[key[i]];
    }
    cache->nodes.items[node].next[key[key_size - 1]] = entry;
    return NULL;
}

__attribute__((noinline)) static ha_error *
learn(struct ha_x86_cache *cache, const struct ha_site *site, const struct ha_x86_form **found)
{
    struct ha_x86_form form;
    *found = NULL;
    if (!ha_x86_make_form(site, &form))
        return NULL;
    TRY(make_room(cache, site));
    size_t place = cache->forms.count;
    size_t size = offsetof(struct ha_x86_form, tokens) +
                  (form.token_count + form.number_count) * sizeof *form.tokens;
    NEED(ha_vec_reserve(&cache->forms, place + sizeof form / sizeof(uint64_t)));
    memcpy(cache->forms.items + place, &form, size);
    cache->forms.count += size / sizeof(uint64_t);
    *found = form_at(cache, (uint32_t)place);
    return insert(cache, site->bytes, form.key_size,
                  (uint32_t)form.size << SIZE_SHIFT | (uint32_t)place);
}

ha_error *ha_x86_cache_find(struct ha_x86_cache *cache, const struct ha_site *site,
                            const struct ha_x86_form **form)
{
    uint32_t entry = suits(cache, site) ? look_up(cache, site->bytes, site->size) : 0;
    size_t size = entry >> SIZE_SHIFT;
    if (!entry)
        return learn(cache, site, form);
    *form = size <= site->size ? form_at(cache, entry) : NULL;
    if (size < site->size) {
        /* Waiting for memory is most of the work, so the next form is fetched meanwhile. */
        const char *next =
            (const char *)form_at(cache, look_up(cache, site->bytes + size, site->size - size));
        for (size_t line = 0; line < 4; line++)
            __builtin_prefetch(next + line * CACHE_LINE);
    }
    return NULL;
}
