/* Finds a profile's places in a binary, and checks by their names that it is the right one. */
#include "input/places/places.h"

enum { PAGE_BYTES = 4096, MOST_SEARCHES = 4096 };

struct matcher {
    const struct ha_image *image;
    /* What is taken from a process's run-time addresses to give link-time ones. */
    HA_VEC(uint64_t) biases;
    struct ha_map bias_of_process;
    unsigned searches;
};

static bool is_of_word(char c)
{
    return ha_is_letter(c) || ha_is_digit(c) || c == '_';
}

/* Tools demangle in their own ways, but a mangled name holds each of its words as it is. */
static ha_str first_word(ha_str name)
{
    size_t start = 0, end;
    while (start < name.size && !is_of_word(name.data[start]))
        start++;
    for (end = start; end < name.size && is_of_word(name.data[end]);)
        end++;
    return ha_str_slice(name, start, end);
}

static bool holds(const char *text, ha_str word)
{
    return memmem(text, strlen(text), word.data, word.size);
}

static bool may_be_called(const struct ha_symbol *symbol, ha_str name)
{
    ha_str word = first_word(name);
    bool is_mangled = symbol->name[0] == '_' && (symbol->name[1] == 'Z' || symbol->name[1] == 'R');
    if (symbol->positional || !word.size || holds(symbol->name, word) || ha_str_has(name, "@plt") ||
        (is_mangled && (ha_str_has(name, "::") || ha_str_has(name, " "))))
        return true;
    for (const char *const *alias = symbol->aliases; alias && *alias; alias++) {
        if (holds(*alias, word))
            return true;
    }
    return false;
}

/* Sets the place, if it fits the code at this link-time address. */
static bool try_address(const struct matcher *matcher, struct ha_told_place *place,
                        uint64_t address)
{
    const struct ha_image *image = matcher->image;
    uint64_t start = address - (place->address - place->start);
    address -= place->is_return && !(place->has_start && start == address);
    const struct ha_symbol *symbol = ha_image_symbol_at(image, address, HA_LATEST);
    if (!symbol || ha_symbol_offset(symbol, address) >= HA_NONE ||
        (place->has_start && start != symbol->address && start != symbol->part_address &&
         !ha_str_has(place->name, "@plt")))
        return false;
    place->symbol = (uint32_t)(symbol - image->symbols.items);
    place->offset = (uint32_t)ha_symbol_offset(symbol, address);
    return true;
}

static bool try_offset(const struct matcher *matcher, struct ha_told_place *place)
{
    uint64_t address;
    return ha_image_address_of(matcher->image, place->address, &address) &&
           try_address(matcher, place, address);
}

static bool try_bias(const struct matcher *matcher, struct ha_told_place *place)
{
    uint32_t index = ha_map_get(&matcher->bias_of_process, place->process, 0);
    return index < matcher->biases.count &&
           try_address(matcher, place, place->address - matcher->biases.items[index]);
}

/* A file is loaded at a page's start, which few functions of a like name agree with. */
static bool search_bias(struct matcher *matcher, struct ha_told_place *place)
{
    const struct ha_symbol *found = NULL;
    if (matcher->searches++ >= MOST_SEARCHES + matcher->biases.count)
        return false;
    ha_vec_each (symbol, &matcher->image->symbols) {
        if ((place->start - symbol->address) % PAGE_BYTES || symbol->positional ||
            place->address - place->start > symbol->size || !may_be_called(symbol, place->name))
            continue;
        if (found)
            return false;
        found = symbol;
    }
    uint32_t *index = found ? ha_map_place(&matcher->bias_of_process, place->process, 0) : NULL;
    if (!index || !ha_vec_push(&matcher->biases, place->start - found->address))
        return false;
    *index = (uint32_t)matcher->biases.count - 1;
    return try_bias(matcher, place);
}

static bool match(struct matcher *matcher, struct ha_told_place *place)
{
    switch (place->kind) {
    case HA_LINKED_ADDRESS:
        return try_address(matcher, place, place->address);
    case HA_FILE_OFFSET:
        return try_offset(matcher, place);
    case HA_ANY_ADDRESS:
        if (try_bias(matcher, place))
            return true;
        if (!matcher->image->position_independent && try_address(matcher, place, place->address))
            return true;
        return try_offset(matcher, place) || (place->has_start && search_bias(matcher, place));
    default:
        return false;
    }
}

bool ha_match_places(struct ha_told_profile *profile, const struct ha_told_file *file)
{
    enum { WRONG_ONE_IN = 4 }; /* some names come from tables that the file lacks */
    struct matcher matcher = {file->found.image};
    size_t named = 0, wrong = 0;
    /* The second round has what the first has learnt of run-time addresses. */
    for (int round = 0; round < 2; round++) {
        ha_vec_each (index, &file->places) {
            struct ha_told_place *place = &profile->places.items[*index];
            bool is_found = place->symbol != HA_NONE || match(&matcher, place);
            if (!round || !place->name.size ||
                (!is_found && place->kind == HA_ANY_ADDRESS && !place->has_start))
                continue;
            named++;
            wrong += !is_found ||
                     !may_be_called(&matcher.image->symbols.items[place->symbol], place->name);
        }
    }
    ha_vec_free(&matcher.biases);
    ha_map_deinit(&matcher.bias_of_process);
    if (file->wanted.build_id || wrong * WRONG_ONE_IN <= named)
        return true;
    ha_vec_each (index, &file->places)
        profile->places.items[*index].symbol = HA_NONE;
    return false;
}
