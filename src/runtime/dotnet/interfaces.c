/*
 * Names the method of an interface call from its dispatch token, which is the interface's number
 * and a slot. The domain has a hash map from numbers to interfaces, and right after it the reverse.
 * No descriptor says where, so they are known by agreeing with each other.
 */
#include "runtime/dotnet/clr.h"

enum {
    DOMAIN_BYTES = 4096,
    MAP_BYTES = 56,
    BUCKET_BYTES = 64,
    BUCKET_KEYS = 4,
    MAX_BUCKETS = 1 << 16
};

/* A bucket holds four keys, then four values. Before the first stands their number. */
static uint64_t look_up(const struct ha_memory *memory, uint64_t map, uint64_t key)
{
    const uint64_t flag = UINT64_C(1) << 63;
    uint64_t buckets = ha_peek_word(memory, map), count = ha_peek_word(memory, buckets);
    for (uint64_t i = 1; i <= count && count <= MAX_BUCKETS; i++)
        for (uint64_t slot = 0; slot < BUCKET_KEYS; slot++) {
            uint64_t at = buckets + i * BUCKET_BYTES + 8 * slot;
            if (ha_peek_word(memory, at) == key)
                return ha_peek_word(memory, at + BUCKET_BYTES / 2) & ~flag;
        }
    return 0;
}

uint64_t ha_clr_numbered_type(const struct ha_dotnet *clr, uint64_t map, uint64_t number)
{
    uint64_t table = look_up(&clr->memory, map, number) << 1;
    return table && look_up(&clr->memory, map + MAP_BYTES, table) == number ? table : 0;
}

static bool find_interface(const struct ha_dotnet *clr, uint64_t map, uint64_t number,
                           struct ha_clr_type *type)
{
    return ha_clr_type_at(clr, ha_clr_numbered_type(clr, map, number), type) &&
           ha_clr_is_interface(type);
}

bool ha_clr_put_interface_method(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t token)
{
    uint64_t number = token >> 32;
    uint32_t slot = (uint32_t)token;
    struct ha_clr_type type;
    if (!number || !clr->domain)
        return false;
    for (uint64_t at = 0; !clr->type_ids && at < DOMAIN_BYTES; at += 8)
        if (find_interface(clr, clr->domain + at, number, &type))
            clr->type_ids = clr->domain + at;
    return clr->type_ids && find_interface(clr, clr->type_ids, number, &type) &&
           ha_clr_put_method_in_slot(clr, out, &type, slot);
}
