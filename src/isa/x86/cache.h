/* The x86 forms that a decoder has met, found by their leading bytes. Zero is an empty cache. */
#pragma once

#include "base/vec.h"
#include "isa/descriptor.h"

struct ha_x86_form;

/* A step of a trie. An entry is 0, a later node, or a form's place with its instruction's size. */
struct ha_x86_node {
    uint32_t next[256];
};

struct ha_x86_cache {
    enum ha_arch arch;
    enum ha_syntax syntax;
    HA_VEC(struct ha_x86_node) nodes;
    HA_VEC(uint64_t) forms; /* one after another, each only as long as its tokens need */
};

void ha_x86_cache_deinit(struct ha_x86_cache *cache);
/* The form, valid until the next call, or NULL if Zydis knows no instruction there. */
HA_CHECKED ha_error *ha_x86_cache_find(struct ha_x86_cache *cache, const struct ha_site *site,
                                       const struct ha_x86_form **form);
