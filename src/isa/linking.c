#include "isa/linking.h"

bool ha_plt_accept(struct ha_plt_entry *entry, size_t size, uint32_t mask, uint32_t value,
                   uint32_t *found)
{
    struct ha_cursor code = entry->code;
    uint32_t bits = (uint32_t)ha_read_uint(&code, size);
    if (code.failed || (bits & mask) != value)
        return false;
    entry->code = code;
    entry->address += size;
    if (found)
        *found = bits;
    return true;
}

bool ha_plt_accept_exactly(struct ha_plt_entry *entry, size_t size, uint32_t value)
{
    return ha_plt_accept(entry, size, UINT32_MAX, value, NULL);
}

bool ha_skip_filler(const struct ha_filler *fillers, struct ha_cursor *bytes)
{
    for (const struct ha_filler *filler = fillers; filler->size; filler++) {
        if (bytes->left >= filler->size && bytes->next[0] == (uint8_t)filler->bytes[0] &&
            memcmp(bytes->next, filler->bytes, filler->size) == 0) {
            ha_skip(bytes, filler->size);
            return true;
        }
    }
    return false;
}
