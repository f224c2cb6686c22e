#include "model/command_name.h"

#include "base/buffer.h"
#include "base/limits.h"

#include <ctype.h>

enum { SMALL_NUMBER_DIGITS = 4 };

/* The size of NAME= at the start of the word, with any quote before it; or 0. */
static size_t assignment_size(ha_str word)
{
    size_t size = ha_str_starts(word, "'") || ha_str_starts(word, "\"");
    while (size < word.size && (isalnum((uint8_t)word.data[size]) || word.data[size] == '_'))
        size++;
    return size && size < word.size && word.data[size] == '=' ? size + 1 : 0;
}

/* The index of the word that names the program; `count` if there is none. */
static size_t find_program(const ha_word_list *words)
{
    size_t env = words->count;
    for (size_t i = 0; i < words->count; i++) {
        ha_str word = words->items[i];
        if (ha_str_is(ha_str_basename(word), "env") || ha_str_is(word, "export"))
            env = i;
        else if (env < i && (ha_str_is(word, "-u") || ha_str_is(word, "-C")))
            i++;
        else if (!assignment_size(word) && !(env < i && ha_str_starts(word, "-")))
            return i;
    }
    return env;
}

static const char *keep(struct ha_arena *arena, const struct ha_buffer *text)
{
    return text->failed
               ? NULL
               : ha_arena_str(arena, ha_str_slice(ha_buffer_str(text), 0, HA_MAX_NAME_BYTES));
}

const char *ha_name_command(struct ha_arena *arena, const ha_word_list *words, bool with_arguments)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    size_t program = find_program(words);
    for (size_t i = 0; i < words->count; i++)
        if (with_arguments || i == program)
            ha_putf(&text, "%s%.*s", text.size ? " " : "", HA_STR_ARGS(words->items[i]));
    return keep(arena, &text);
}

static bool ends_word(char c)
{
    return strchr(" \t\n;&|()", c);
}

/* The size of the first word, with what it has in quotes or in $(). */
static size_t word_size(ha_str text)
{
    size_t size = 0;
    for (char closer = 0; size < text.size && (closer || !ends_word(text.data[size])); size++) {
        char c = text.data[size];
        if (c == '\\' && closer != '\'')
            size++;
        else if (closer)
            closer = c == closer ? 0 : closer;
        else if (ha_str_starts(ha_str_from(text, size), "$("))
            closer = ')';
        else if (strchr("'\"`", c))
            closer = c;
    }
    return HA_MIN(size, text.size);
}

/* The quoted command of `sh -c` is split too. */
static bool split(ha_str text, unsigned depth, ha_word_list *words)
{
    enum { MAX_DEPTH = 4 };
    while (text.size) {
        ha_str word = ha_str_slice(text, 0, word_size(text));
        text = ha_str_from(text, HA_MAX(word.size, 1));
        bool is_nested = word.size > 2 && strchr("'\"", word.data[0]) && words->count &&
                         ha_str_ends(ha_vec_last(words), "c") &&
                         ha_str_starts(ha_vec_last(words), "-") && depth < MAX_DEPTH;
        if (is_nested ? !split(ha_str_slice(word, 1, word.size - 1), depth + 1, words)
                      : word.size && !ha_vec_push(words, word))
            return false;
    }
    return true;
}

static void put_word(struct ha_buffer *out, ha_str word)
{
    size_t name = assignment_size(word);
    ha_str value = ha_str_from(word, name);
    uint64_t number;
    bool is_shown = !name || (value.size <= SMALL_NUMBER_DIGITS &&
                              ha_str_number(&value, 10, &number) && !value.size);
    ha_putf(out, "%s%.*s%s", out->size ? " " : "", (int)(is_shown ? word.size : name), word.data,
            is_shown ? "" : "...");
}

const char *ha_name_compared_command(struct ha_arena *arena, const char *command, const char *other)
{
    HA_AUTO_FREE ha_word_list words = {0};
    HA_AUTO_FREE ha_word_list others = {0};
    HA_AUTO_FREE struct ha_buffer text = {0};
    if (!split(ha_str_of(command), 0, &words) || !split(ha_str_of(other), 0, &others))
        return NULL;
    size_t program = find_program(&words);
    for (size_t i = 0; i < words.count; i++) {
        bool is_shared = false;
        ha_vec_each (word, &others)
            is_shared |= ha_str_same(*word, words.items[i]);
        if (i == program || !is_shared)
            put_word(&text, words.items[i]);
    }
    return keep(arena, &text);
}
