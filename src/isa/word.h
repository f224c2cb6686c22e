/* Short words in lower case, packed so that a table of them is searched without strcmp. */
#pragma once

#include "base/str.h"

/* Padded with NULs. The entries of a searchable table start with one. */
typedef char ha_name[16];

/* The first 15 characters of a mnemonic or a keyword. */
typedef union {
    ha_name text;
    uint64_t halves[2];
} ha_word;

static inline ha_word ha_word_of(ha_str text)
{
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i < text.size && i < 8; i++)
        low |= (uint64_t)(uint8_t)ha_lower(text.data[i]) << 8 * i;
    for (size_t i = 8; i < text.size && i < 15; i++)
        high |= (uint64_t)(uint8_t)ha_lower(text.data[i]) << 8 * (i - 8);
    return (ha_word){.halves = {low, high}};
}

/* The same for text that ends in a NUL. */
static inline ha_word ha_word_of_text(const char *text)
{
    uint64_t low = 0;
    for (unsigned i = 0; i < 8; i++) {
        if (!text[i])
            return (ha_word){.halves = {low}};
        low |= (uint64_t)(uint8_t)ha_lower(text[i]) << 8 * i;
    }
    return ha_word_of(ha_str_of(text));
}

static inline ha_str ha_word_str(const ha_word *word)
{
    return ha_str_of(word->text);
}

static inline bool ha_word_is(const ha_word *word, const char *text)
{
    return memcmp(word->text, text, strlen(text) + 1) == 0;
}

static inline bool ha_word_starts(const ha_word *word, const char *prefix)
{
    return memcmp(word->text, prefix, strlen(prefix)) == 0;
}

static inline const void *ha_word_search(const void *table, size_t count, size_t stride,
                                         ha_word word)
{
    for (const char *entry = table; count--; entry += stride) {
        uint64_t halves[2];
        memcpy(halves, entry, sizeof halves);
        if (halves[0] == word.halves[0] && halves[1] == word.halves[1])
            return entry;
    }
    return NULL;
}

/* The entry of that name, or NULL. The search is in order, so common names go first. */
#define HA_WORD_FIND(table, word) \
    ((const __typeof__((table)[0]) *)ha_word_search(table, HA_COUNT(table), sizeof(table)[0], word))

/* For an array of ha_name. */
#define HA_WORD_IN(names, word) \
    (ha_word_search(names, HA_COUNT(names), sizeof(ha_name), word) != NULL)

static inline const void *ha_word_search_stem(const void *table, size_t count, size_t stride,
                                              const ha_word *word)
{
    for (const char *entry = table; count--; entry += stride) {
        ha_name stem; /* clang-tidy 14 crashes on reading the table's own characters */
        memcpy(stem, entry, sizeof stem);
        size_t size = 0;
        while (size < sizeof stem - 1 && stem[size] && stem[size] == word->text[size])
            size++;
        if (!stem[size])
            return entry;
    }
    return NULL;
}

/* The same two for the first entry whose name the word starts with. */
#define HA_WORD_FIND_STEM(table, word)                                                             \
    ((const __typeof__((table)[0]) *)ha_word_search_stem(table, HA_COUNT(table), sizeof(table)[0], \
                                                         word))
#define HA_WORD_STARTS_ANY(stems, word) \
    (ha_word_search_stem(stems, HA_COUNT(stems), sizeof(ha_name), word) != NULL)
