#include "diff/names.h"

#include "base/brackets.h"
#include "runtime/runtimes.h"

enum { RUST_HASH_DIGITS = 16, FEWEST_SHARED_WORDS = 3 };

/* What compilers append to a copy or a part of a function. */
static const struct {
    const char *word;
    bool is_part;
} suffixes[] = {
    {".constprop", false}, {".isra", false},        {".llvm", false},   {".lto_priv", false},
    {".clone", false},     {".specialized", false}, {".__uniq", false}, {".localalias", false},
    {".argprom", false},   {".cold", true},         {".part", true},
};

/*
 * What stands before the number of a lambda or closure, in C++, Rust and Go; of an instance, a
 * constant or a type in Zig; and of a constant in Free Pascal.
 */
static const char *const numbered[] = {")#",      "$_",       "'lambda", "'unnamed", "closure#",
                                       "type#",   ".func",    ".gowrap", "__anon_",  "__struct_",
                                       "__enum_", "__union_", "$_Ld"};

static bool ends_word(ha_str rest)
{
    return !rest.size || !(ha_is_letter(rest.data[0]) || rest.data[0] == '_');
}

static bool is_capital(char c)
{
    return c != ha_lower(c);
}

static size_t count_digits(ha_str text, bool hex)
{
    size_t count = 0;
    while (count < text.size &&
           (hex ? ha_hex_value(text.data[count]) >= 0 : ha_is_digit(text.data[count])))
        count++;
    return count;
}

/* Removes ".isra", ".3" or "::h0123456789abcdef" from the front. */
static bool skip_suffix(ha_str *rest, bool keep_parts, uint64_t *parts)
{
    ha_str after = *rest;
    if (ha_str_skip(&after, "::h") && count_digits(after, true) == RUST_HASH_DIGITS) {
        *rest = ha_str_from(after, RUST_HASH_DIGITS);
        return true;
    }
    after = *rest;
    if (!ha_str_skip(&after, ".") && !ha_str_skip(&after, " [clone ."))
        return false;
    size_t size = count_digits(after, false);
    for (size_t i = 0; !size && i < HA_COUNT(suffixes); i++) {
        const char *word = suffixes[i].word + 1;
        if (ha_str_starts(after, word) && ends_word(ha_str_from(after, strlen(word)))) {
            size = strlen(word);
            *parts |= keep_parts && suffixes[i].is_part ? 1u << i : 0;
        }
    }
    if (!size || !ends_word(ha_str_from(after, size)))
        return false;
    *rest = ha_str_from(after, size);
    ha_str_skip(rest, "]");
    return true;
}

/* OCaml numbers every function, as "camlShop.total_283", and its constants, as "camlShop__5". */
static bool precedes_ocaml_stamp(ha_str before)
{
    return ha_str_ends(before, "_") && ha_str_skip(&before, "caml") && before.size &&
           is_capital(before.data[0]);
}

/* Nim numbers a module's constants, as "TM__HASH_5". */
static bool precedes_nim_serial(ha_str before)
{
    return ha_str_starts(before, "TM__") && before.size > strlen("TM__") &&
           ha_str_ends(before, "_");
}

/* GNAT writes Ada's names in lower case, and its own so: "shop__T900b" or "shop__itemE6s". */
static bool is_gnat_serial(ha_str before, ha_str rest)
{
    ha_str after = ha_str_from(rest, count_digits(rest, false));
    char last = before.data[before.size - 1];
    return is_capital(last) && ha_str_has(before, "__") &&
           (ha_str_skip(&after, "b") || ha_str_skip(&after, "s")) &&
           (!after.size || !ha_is_letter(after.data[0]) || is_capital(after.data[0]));
}

/* How much of `rest` is the number of a lambda, given the text before it. */
static size_t lambda_number(ha_str before, ha_str rest)
{
    if (!ha_str_ends_any(before, numbered, HA_COUNT(numbered)) &&
        !ha_precedes_runtime_counter(before) && !precedes_ocaml_stamp(before) &&
        !precedes_nim_serial(before) && !is_gnat_serial(before, rest))
        return 0;
    size_t size = count_digits(rest, ha_str_ends(before, "0x"));
    if (ha_str_starts(ha_str_from(rest, size), "_"))
        size += 1 + count_digits(ha_str_from(rest, size + 1), false);
    return size;
}

/* How much of the name, from `rest` on, is a counter. */
static size_t counter_at(ha_str whole, ha_str rest)
{
    size_t done = whole.size - rest.size;
    if (!ha_is_digit(rest.data[0]) || !done || ha_is_digit(whole.data[done - 1]))
        return 0;
    return lambda_number(ha_str_slice(whole, done - HA_MIN(done, 256), done), rest);
}

bool ha_has_counter(const char *name)
{
    ha_str whole = ha_str_of(name), rest = whole;
    while (rest.size && !counter_at(whole, rest))
        rest = ha_str_from(rest, 1);
    return rest.size;
}

uint64_t ha_stem_key(const char *name, bool keep_parts)
{
    ha_str whole = ha_str_of(name), rest = whole;
    uint64_t hash = 0xcbf29ce484222325u, parts = 0;
    while (rest.size) {
        char c = rest.data[0];
        if ((c == '.' || c == ':' || c == ' ') && skip_suffix(&rest, keep_parts, &parts))
            continue;
        size_t number = counter_at(whole, rest);
        if (!number)
            hash = (hash ^ (uint8_t)c) * 0x100000001b3u;
        rest = ha_str_from(rest, HA_MAX(number, 1));
    }
    return ha_hash_mix(hash, parts);
}

static void add_words(struct ha_words *words, ha_str text)
{
    char before = 0;
    for (size_t i = 0; i < text.size; before = text.data[i++]) {
        char c = text.data[i];
        if (c == '.' || c == ':')
            words->count = 0;
        if (!ha_is_letter(c) && !ha_is_digit(c))
            continue;
        bool starts = !words->count || before == '_' || (is_capital(c) && !is_capital(before));
        if (starts && words->count < HA_MOST_WORDS)
            words->hashes[words->count++] = 0;
        uint32_t *hash = &words->hashes[words->count - 1];
        *hash = (uint32_t)ha_hash_mix(*hash, (uint8_t)ha_lower(c));
    }
}

struct ha_words ha_words_of(const char *name)
{
    struct ha_words words = {0};
    ha_str whole = ha_str_of(name);
    ha_each_part (part, whole, "([<") {
        if (!part.bracket)
            add_words(&words, part.text);
    }
    return words;
}

bool ha_are_words_akin(const struct ha_words *a, const struct ha_words *b)
{
    struct ha_words x = *a, y = *b;
    unsigned shared = 0, unused = y.count;
    for (unsigned i = 0; i < x.count; i++) {
        unsigned k = 0;
        while (k < unused && y.hashes[k] != x.hashes[i])
            k++;
        if (k < unused) {
            y.hashes[k] = y.hashes[--unused];
            shared++;
        }
    }
    return shared >= FEWEST_SHARED_WORDS && 3 * shared >= 2 * (x.count + y.count - shared);
}

void ha_links_deinit(struct ha_links *links)
{
    for (int side = 0; side < HA_SIDES; side++)
        ha_text_map_deinit(&links->index[side]);
    ha_vec_free(&links->links);
}

ha_error *ha_links_add(struct ha_links *links, int side, const char *name, struct ha_link link)
{
    uint32_t *place = ha_text_map_place(&links->index[side], ha_str_of(name));
    NEED(place);
    if (*place == HA_NONE) {
        NEED(ha_vec_push(&links->links, link));
        *place = (uint32_t)links->links.count - 1;
    }
    return NULL;
}

const struct ha_link *ha_find_link(const struct ha_links *links, int side, const char *name)
{
    uint32_t at = links ? ha_text_map_get(&links->index[side], ha_str_of(name)) : HA_NONE;
    return at == HA_NONE ? NULL : &links->links.items[at];
}

/* For names that a position or a compiler's counter made. */
static enum ha_sameness compare_made_names(const struct ha_links *links, const char *base,
                                           const char *changed)
{
    const struct ha_link *from = ha_find_link(links, HA_BASE, base);
    const struct ha_link *to = ha_find_link(links, HA_NEW, changed);
    bool same_text = strcmp(base, changed) == 0;
    if (from ? strcmp(from->partner, changed) == 0 : !to && same_text)
        return same_text ? HA_REFERENTS_SAME : HA_REFERENTS_RENUMBERED;
    if (!from && !to)
        return HA_REFERENTS_UNKNOWN;
    /* Among functions of the same code, the pairing is a guess. */
    return from && to && from->digest && from->digest == to->digest ? HA_REFERENTS_UNPROVEN
                                                                    : HA_REFERENTS_DIFFER;
}

/* A runtime tells its hidden classes apart by where it put them, as in "Lambda/0x7f00c4". */
static bool differ_in_address(const char *base, const char *changed)
{
    size_t same = 0;
    while (base[same] && base[same] == changed[same])
        same++;
    while (same && ha_hex_value(base[same - 1]) >= 0)
        same--;
    return ha_str_ends((ha_str){base, same}, "0x");
}

static ha_str without_serial(const char *name)
{
    ha_str text = ha_str_of(name);
    while (text.size && ha_is_digit(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Nim numbers its functions, as "total__shop_28". Only pairing tells that from a real name. */
static bool differ_in_serial(const char *base, const char *changed)
{
    ha_str stem = without_serial(base);
    return ha_str_same(stem, without_serial(changed)) && ha_str_ends(stem, "_") &&
           ha_str_has(stem, "__");
}

static bool is_symbol(const struct ha_referent *referent)
{
    return referent->kind == HA_REFERENT_CODE || referent->kind == HA_REFERENT_DATA;
}

/* As a relocation gives it. Any function may be there. */
static bool is_place_in_code_section(const struct ha_referent *referent)
{
    return referent->positional && ha_str_starts(ha_str_of(referent->name), ".text");
}

static enum ha_sameness compare_names(const struct ha_links *links, const struct ha_referent *base,
                                      const struct ha_referent *changed)
{
    if (is_place_in_code_section(base) || is_place_in_code_section(changed))
        return compare_made_names(NULL, base->name, changed->name);
    if (base->positional || changed->positional)
        return compare_made_names(links, base->kind == HA_REFERENT_STRING ? "" : base->name,
                                  changed->kind == HA_REFERENT_STRING ? "" : changed->name);
    /* A listing does not always tell whether a symbol is code or data. */
    if (base->kind != changed->kind && !(is_symbol(base) && is_symbol(changed)))
        return HA_REFERENTS_DIFFER;
    if (strcmp(base->name, changed->name) == 0)
        return HA_REFERENTS_SAME;
    const struct ha_link *link = is_symbol(base) ? ha_find_link(links, HA_BASE, base->name) : NULL;
    if (link && strcmp(link->partner, changed->name) == 0 &&
        (link->is_alias || differ_in_serial(base->name, changed->name)))
        return HA_REFERENTS_RENUMBERED;
    if (base->kind == HA_REFERENT_STRING || base->kind == HA_REFERENT_CONSTANT ||
        ha_stem_key(base->name, true) != ha_stem_key(changed->name, true))
        return HA_REFERENTS_DIFFER;
    enum ha_sameness sameness = compare_made_names(links, base->name, changed->name);
    if (sameness != HA_REFERENTS_UNKNOWN || differ_in_address(base->name, changed->name))
        return sameness;
    /* A clone is not its original, unless the pairing says that it took its place. */
    bool is_clone = !strchr(base->name, '.') != !strchr(changed->name, '.');
    return is_clone ? HA_REFERENTS_DIFFER : HA_REFERENTS_UNPROVEN;
}

enum ha_sameness ha_compare_referents(const struct ha_links *links, const struct ha_referent *base,
                                      const struct ha_referent *changed)
{
    if (base->kind == HA_REFERENT_TABLE && changed->kind == HA_REFERENT_TABLE)
        return HA_REFERENTS_SAME;
    if (!base->name && !changed->name && base->offset != changed->offset)
        return HA_REFERENTS_DIFFER;
    if (!base->name || !changed->name)
        return HA_REFERENTS_UNKNOWN;
    enum ha_sameness names = compare_names(links, base, changed);
    if (names == HA_REFERENTS_DIFFER || base->offset == changed->offset)
        return names;
    /* A place inside other code, as between a function and its cold part, moves with that code. */
    bool inside_code = base->kind == HA_REFERENT_CODE && base->offset && changed->offset;
    if (inside_code)
        return names <= HA_REFERENTS_RENUMBERED ? HA_REFERENTS_MOVED : names;
    return base->positional || changed->positional ? HA_REFERENTS_UNKNOWN : HA_REFERENTS_DIFFER;
}
