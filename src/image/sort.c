/* A radix sort that skips the digits in which all keys agree. */
#include "image/sort.h"

enum { DIGIT_BITS = 10, DIGIT_VALUES = 1 << DIGIT_BITS };

static uint64_t key_of(const char *item)
{
    uint64_t key;
    memcpy(&key, item, sizeof key);
    return key;
}

static void sort_by_digit(const char *from, char *to, size_t count, size_t size, unsigned shift)
{
    size_t places[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(key_of(from + i * size) >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++, from += size) {
        char *place = to + places[(key_of(from) >> shift) % DIGIT_VALUES]++ * size;
        for (size_t at = 0; at < size; at += sizeof(uint64_t))
            memcpy(place + at, from + at, sizeof(uint64_t));
    }
}

bool ha_sort_by_address(void *items, size_t count, size_t size)
{
    char *from = items;
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        uint64_t before = key_of(from + (i - 1) * size), key = key_of(from + i * size);
        varying |= before ^ key;
        sorted &= before <= key;
    }
    if (sorted)
        return true;
    HA_AUTO_FREE char *spare = malloc(count * size);
    if (!spare)
        return false;
    char *to = spare;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGIT_VALUES == 0)
            continue;
        sort_by_digit(from, to, count, size, shift);
        char *filled = to;
        to = from;
        from = filled;
    }
    if (from != items)
        memcpy(items, from, count * size);
    return true;
}
