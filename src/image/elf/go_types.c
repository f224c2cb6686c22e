/*
 * Go's constants that have no symbols: function values, and the descriptors of types. Those hold
 * distances that change with every type that the program gains.
 */
#include "base/limits.h"
#include "base/printable.h"
#include "image/elf/binary.h"

enum { HAS_EXTRA_STAR = 2, KIND_MASK = 31, LAST_KIND = 26 };

/* Its size, how much of it has pointers, a hash, flags, two alignments and its kind. */
size_t ha_go_type_head_size(const struct ha_elf_file *file)
{
    return 2u * file->word_size + 8;
}

static bool is_word_among_types(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_go_module *module = &binary->go_module;
    return address >= module->types && address < module->types_end &&
           address % binary->file.word_size == 0;
}

ha_str ha_go_type_at(const struct ha_binary *binary, uint64_t address)
{
    const struct ha_go_module *module = &binary->go_module;
    size_t word = binary->file.word_size;
    if (!is_word_among_types(binary, address))
        return (ha_str){0};
    struct ha_cursor type = ha_elf_bytes_at(&binary->file, address);
    uint64_t size = ha_read_uint(&type, word), scanned = ha_read_uint(&type, word);
    ha_skip(&type, sizeof(uint32_t));
    uint8_t flags = ha_read_u8(&type), alignment = ha_read_u8(&type);
    bool is_aligned = ha_read_u8(&type) == alignment && __builtin_popcount(alignment) == 1;
    uint8_t kind = ha_read_u8(&type) & KIND_MASK;
    ha_skip(&type, 2 * word);
    uint32_t offset = ha_read_u32(&type);
    if (type.failed || scanned > size || !is_aligned || !kind || kind > LAST_KIND || !offset ||
        offset >= module->types_end - module->types)
        return (ha_str){0};
    struct ha_cursor bytes = ha_elf_bytes_at(&binary->file, module->types + offset);
    ha_skip(&bytes, 1);
    uint64_t length = ha_read_leb(&bytes, false);
    ha_str name = {(const char *)ha_read_bytes(&bytes, length), length};
    if (!name.data || length > HA_MAX_NAME_BYTES || !ha_is_plain_line(name))
        return (ha_str){0};
    /* A type shares its name with that of the pointer to it. */
    return flags & HAS_EXTRA_STAR && !ha_str_skip(&name, "*") ? (ha_str){0} : name;
}

bool ha_go_is_function_value(const struct ha_binary *binary, uint64_t address)
{
    if (!is_word_among_types(binary, address) ||
        ha_mark_is_one_object(ha_binary_mark_at(binary, address)))
        return false;
    struct ha_pointer pointer = ha_binary_pointer_at(binary, address);
    const struct ha_mark *target =
        pointer.has_target ? ha_binary_mark_at(binary, pointer.target) : NULL;
    return target && ha_mark_is_function(target) && target->address == pointer.target;
}
