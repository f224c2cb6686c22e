/* Reads /proc/kallsyms. */
#include "image/kernel.h"

#include "image/sort.h"

/* No size is given, so a function ends at the next symbol, unless that is implausibly far away. */
enum { MAX_KERNEL_FUNCTION_BYTES = 128 << 10, LAST_FUNCTION_BYTES = 4096 };

struct entry {
    uint64_t address;
    ha_str rest; /* "T name [module]" */
};

static ha_error *add_function(struct ha_image *image, const struct entry *entry, uint64_t end)
{
    ha_str rest = entry->rest;
    ha_str type = ha_str_word(&rest), name = ha_str_word(&rest), module = ha_str_word(&rest);
    if (type.size != 1 || !strchr("tTwW", type.data[0]) || !name.size ||
        ha_str_starts(name, "__pfx_"))
        return NULL;
    uint64_t size = end - entry->address;
    struct ha_symbol symbol = {
        .name = ha_arena_str(&image->arena, name),
        .problem = "kernel code is not read; give a vmlinux file to `hotasm show` to see it",
        .address = entry->address,
        .size = size > MAX_KERNEL_FUNCTION_BYTES ? LAST_FUNCTION_BYTES : size,
        .arch = image->arch,
        .has_address = true,
    };
    if (module.size)
        NEED(symbol.object = ha_arena_str(&image->arena, module));
    NEED(symbol.name && ha_vec_push(&image->symbols, symbol));
    return NULL;
}

ha_error *ha_kernel_image_read(ha_str kallsyms, struct ha_image **read)
{
    HA_AUTO_IMAGE struct ha_image *image = ha_image_create(HA_IMAGE_KERNEL, "[kernel]");
    HA_AUTO_FREE HA_VEC(struct entry) entries = {0};
    NEED(image);
    image->arch = ha_arch_host();
    while (kallsyms.size) {
        struct entry entry = {.rest = ha_str_cut(&kallsyms, '\n')};
        if (ha_str_number(&entry.rest, 16, &entry.address) && entry.address)
            NEED(ha_vec_push(&entries, entry));
    }
    NEED(ha_vec_sort_by_address(&entries));
    for (size_t i = 0; i < entries.count; i++) {
        uint64_t end = i + 1 < entries.count ? entries.items[i + 1].address : 0;
        if (end != entries.items[i].address)
            TRY(add_function(image, &entries.items[i], end));
    }
    if (!image->symbols.count)
        return ha_fail("kernel addresses are hidden from this user (kernel.kptr_restrict)");
    TRY(ha_image_index(image));
    *read = HA_TAKE(image);
    return NULL;
}
