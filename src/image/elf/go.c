/* Names the functions of a stripped Go program from the table that its runtime needs. */
#include "base/limits.h"
#include "image/elf/binary.h"

#define MAGIC_OF_1_18 0xfffffff0u
#define MAGIC_OF_1_20 0xfffffff1u

const struct ha_section *ha_go_function_table(const struct ha_elf_file *file)
{
    const struct ha_section *section = ha_elf_section_named(file, ".gopclntab");
    return section ? section : ha_elf_section_named(file, ".data.rel.ro.gopclntab");
}

/* A word of the header says where in the table one of its parts starts. */
static struct ha_cursor read_part(struct ha_cursor table, struct ha_cursor *header, size_t word)
{
    ha_skip(&table, ha_read_uint(header, word));
    return table;
}

/* NULL unless the function's record agrees with the index that led to it. */
static const char *name_in_record(struct ha_cursor record, uint32_t offset, struct ha_cursor names)
{
    bool agrees = ha_read_u32(&record) == offset;
    ha_skip(&names, ha_read_u32(&record));
    names.left = HA_MIN(names.left, HA_MAX_NAME_BYTES);
    ha_str name = ha_read_text(&names);
    return agrees && !record.failed && name.size ? name.data : NULL;
}

ha_error *ha_binary_read_go_marks(struct ha_binary *binary)
{
    const struct ha_elf_file *file = &binary->file;
    const struct ha_section *section = ha_go_function_table(file);
    if (!section)
        return NULL;
    struct ha_cursor header = section->bytes;
    size_t word = file->word_size;
    uint32_t magic = ha_read_u32(&header);
    ha_skip(&header, 4);
    uint64_t count = ha_read_uint(&header, word);
    ha_skip(&header, word);
    uint64_t text = ha_read_uint(&header, word);
    struct ha_cursor names = read_part(section->bytes, &header, word);
    ha_skip(&header, 3 * word);
    struct ha_cursor records = read_part(section->bytes, &header, word), index = records;
    if (header.failed || !text || (magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20))
        return NULL;
    for (uint32_t start = ha_read_u32(&index), end; count-- && !index.failed; start = end) {
        struct ha_cursor record = records;
        ha_skip(&record, ha_read_u32(&index));
        end = ha_read_u32(&index);
        const char *name = end > start ? name_in_record(record, start, names) : NULL;
        const struct ha_section *code = ha_elf_section_at(file, text + start);
        if (name && code && ha_section_is_code(code))
            NEED(ha_vec_push(&binary->marks, (struct ha_mark){text + start, end - start, name,
                                                              HA_NONE, STT_FUNC, STB_GLOBAL}));
    }
    return NULL;
}
