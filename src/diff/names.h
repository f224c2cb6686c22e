/* Names that compilers number, and which name on one side is which on the other. */
#pragma once

#include "base/map.h"
#include "model/diff.h"

/*
 * A hash of the name without clone suffixes, Rust's hashes and the numbers of lambdas. With
 * `keep_parts`, the cold or split-off part of a function stays apart from the function.
 */
uint64_t ha_stem_key(const char *name, bool keep_parts);
/* Whether it has such a number, which a compiler gives out in order. */
bool ha_has_counter(const char *name);

enum { HA_MOST_WORDS = 12 };

struct ha_words {
    uint32_t hashes[HA_MOST_WORDS];
    unsigned count;
};

/* Of a name's last part: "get", "all" and "keys" of "Store<T>::getAll_keys(int)". */
struct ha_words ha_words_of(const char *name);
/* Whether they look like one function's name, before and after a move or a small renaming. */
bool ha_are_words_akin(const struct ha_words *a, const struct ha_words *b);

/* What the pairing knows of a function's name. */
struct ha_link {
    const char *partner; /* the name on the other side */
    uint64_t digest;     /* of its code; 0 if unknown */
    const struct ha_function *function;
    bool is_alias; /* one of the two has both names */
};

/* Zero is empty. Names are borrowed. */
struct ha_links {
    struct ha_text_map index[HA_SIDES];
    HA_VEC(struct ha_link) links;
};

void ha_links_deinit(struct ha_links *links);
HA_CHECKED ha_error *ha_links_add(struct ha_links *links, int side, const char *name,
                                  struct ha_link link);

/* NULL if the pairing knows nothing of the name. `links` may be NULL. */
const struct ha_link *ha_find_link(const struct ha_links *links, int side, const char *name);

enum ha_sameness {
    HA_REFERENTS_SAME,
    HA_REFERENTS_RENUMBERED, /* one thing under two names */
    HA_REFERENTS_MOVED,      /* two places within one function */
    HA_REFERENTS_UNKNOWN,    /* there is no name to go by */
    HA_REFERENTS_UNPROVEN,   /* the names differ in a number that may have changed by itself */
    HA_REFERENTS_DIFFER,
};

/* `links` may be NULL. */
enum ha_sameness ha_compare_referents(const struct ha_links *links, const struct ha_referent *base,
                                      const struct ha_referent *changed);
