#include "runtime/dotnet/library.h"

struct ha_clr_library ha_clr_find_library(const struct ha_memory *memory, const char *name)
{
    struct ha_clr_library library = {0};
    struct ha_mapping mapping = {0};
    while (memory->mapping_from(memory->self, mapping.end, &mapping)) {
        /* The assemblies of a single-file program are later parts of it, mapped anywhere. */
        bool is_it = strcmp(ha_basename(mapping.path), name) == 0 &&
                     (library.end || mapping.file_offset == 0);
        if (is_it)
            library =
                (struct ha_clr_library){library.end ? library.start : mapping.start, mapping.end};
        else if (library.end && mapping.path[0])
            break;
    }
    return library;
}

struct ha_clr_library ha_clr_find_program(const struct ha_memory *memory)
{
    for (struct ha_mapping each = {0}; memory->mapping_from(memory->self, each.end, &each);) {
        if (each.executable && each.path[0] == '/' && !ha_is_anonymous_memory(ha_str_of(each.path)))
            return ha_clr_find_library(memory, ha_basename(each.path));
    }
    return (struct ha_clr_library){0};
}

static bool next_data(const struct ha_memory *memory, struct ha_clr_library library, bool writable,
                      struct ha_mapping *mapping)
{
    while (mapping->end < library.end && memory->mapping_from(memory->self, mapping->end, mapping))
        if (!mapping->executable && mapping->writable == writable)
            return true;
    return false;
}

static uint64_t search_mapping(const struct ha_memory *memory, const struct ha_mapping *mapping,
                               const void *bytes, size_t size)
{
    uint8_t part[16384];
    for (uint64_t at = mapping->start; at + size <= mapping->end; at += sizeof part - size) {
        size_t length = HA_MIN(sizeof part, mapping->end - at);
        if (!memory->read(memory->self, at, part, length))
            break;
        const uint8_t *found = memmem(part, length, bytes, size);
        if (found)
            return at + (uint64_t)(found - part);
    }
    return 0;
}

uint64_t ha_clr_search(const struct ha_memory *memory, struct ha_clr_library library, bool writable,
                       const void *bytes, size_t size)
{
    uint64_t found = 0;
    struct ha_mapping mapping = {.end = library.start};
    while (!found && next_data(memory, library, writable, &mapping))
        found = search_mapping(memory, &mapping, bytes, size);
    return found;
}

static uint64_t scan_mapping(const struct ha_memory *memory, const struct ha_mapping *mapping,
                             ha_clr_word_test *test, void *context)
{
    uint64_t words[256];
    for (uint64_t at = mapping->start;
         at < mapping->end && memory->read(memory->self, at, words, sizeof words);
         at += sizeof words)
        for (size_t i = 0; i < HA_COUNT(words); i++)
            if (words[i] && words[i] % 8 == 0 && test(context, at + 8 * i, words[i]))
                return at + 8 * i;
    return 0;
}

uint64_t ha_clr_find_variable(const struct ha_memory *memory, struct ha_clr_library library,
                              ha_clr_word_test *test, void *context)
{
    uint64_t found = 0;
    struct ha_mapping mapping = {.end = library.start};
    while (!found && next_data(memory, library, true, &mapping))
        found = scan_mapping(memory, &mapping, test, context);
    return found;
}
