/* Reads the tables that Go's runtime needs, which also name the functions of a stripped program. */
#include "base/limits.h"
#include "image/elf/binary.h"

#define MAGIC_OF_1_18 0xfffffff0u
#define MAGIC_OF_1_20 0xfffffff1u

struct table {
    uint64_t count, text;
    unsigned quantum; /* the unit of distances in code */
    struct ha_cursor names, steps, records;
};

const struct ha_section *ha_go_function_table(const struct ha_elf_file *file)
{
    const struct ha_section *section = ha_elf_section_named(file, ".gopclntab");
    return section ? section : ha_elf_section_named(file, ".data.rel.ro.gopclntab");
}

static struct ha_cursor from(struct ha_cursor bytes, uint64_t offset)
{
    ha_skip(&bytes, offset);
    return bytes;
}

static bool read_header(struct ha_cursor bytes, size_t word, struct table *table)
{
    struct ha_cursor header = bytes;
    uint32_t magic = ha_read_u32(&header);
    ha_skip(&header, 2);
    table->quantum = ha_read_u8(&header);
    ha_skip(&header, 1);
    table->count = ha_read_uint(&header, word);
    ha_skip(&header, word);
    table->text = ha_read_uint(&header, word);
    table->names = from(bytes, ha_read_uint(&header, word));
    ha_skip(&header, 2 * word);
    table->steps = from(bytes, ha_read_uint(&header, word));
    table->records = from(bytes, ha_read_uint(&header, word));
    return !header.failed && table->quantum && (magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20);
}

/* Without the padding that fills its `room`: the steps of its stack pointer cover just its code. */
static uint64_t size_by_steps(const struct table *table, uint32_t offset, uint64_t room)
{
    struct ha_cursor steps = from(table->steps, offset);
    uint64_t size = 0;
    while (offset && size < room && (ha_read_leb(&steps, false) || !size)) {
        uint64_t step = ha_read_leb(&steps, false);
        size += step && step <= room ? step * table->quantum : room;
    }
    return size && size < room ? size : room;
}

/* Adds nothing unless the function's record agrees with the index that led to it. */
static ha_error *add_function(struct ha_binary *binary, const struct table *table,
                              struct ha_cursor record, uint32_t start, uint32_t room)
{
    bool agrees = ha_read_u32(&record) == start;
    struct ha_cursor text = from(table->names, ha_read_u32(&record));
    ha_skip(&record, 8);
    uint32_t steps = ha_read_u32(&record);
    text.left = HA_MIN(text.left, HA_MAX_NAME_BYTES);
    ha_str name = ha_read_text(&text);
    uint64_t address = table->text + start;
    const struct ha_section *code = ha_elf_section_at(&binary->file, address);
    if (!agrees || record.failed || !name.size || !code || !ha_section_is_code(code))
        return NULL;
    uint64_t size =
        size_by_steps(table, steps, HA_MIN(room, ha_elf_bytes_at(&binary->file, address).left));
    NEED(ha_vec_push(&binary->marks,
                     (struct ha_mark){address, size, name.data, HA_NONE, STT_FUNC, STB_GLOBAL}));
    return NULL;
}

static uint64_t field_of(const struct ha_binary *binary, uint64_t module, unsigned index)
{
    return ha_binary_pointer_at(binary, module + (uint64_t)index * binary->file.word_size).target;
}

/* It starts with pointers to the function table and to the names in that. */
void ha_binary_read_go_module(struct ha_binary *binary)
{
    enum { TEXT = 22, TYPES_OF_1_18 = 35, TYPES_OF_1_20 = 37 };
    const struct ha_elf_file *file = &binary->file;
    const struct ha_section *functions = ha_go_function_table(file);
    const struct ha_section *data = ha_elf_section_named(file, ".go.module");
    data = data ? data : ha_elf_section_named(file, ".noptrdata");
    struct table table;
    if (!functions || !data || !read_header(functions->bytes, file->word_size, &table))
        return;
    struct ha_cursor header = functions->bytes;
    unsigned types = ha_read_u32(&header) == MAGIC_OF_1_18 ? TYPES_OF_1_18 : TYPES_OF_1_20;
    uint64_t names = functions->address + functions->bytes.left - table.names.left;
    for (uint64_t offset = 0; offset < data->bytes.left; offset += file->word_size) {
        uint64_t at = data->address + offset;
        if (field_of(binary, at, 0) == functions->address && field_of(binary, at, 1) == names) {
            binary->go_module =
                (struct ha_go_module){field_of(binary, at, TEXT), field_of(binary, at, types),
                                      field_of(binary, at, types + 1)};
            return;
        }
    }
}

ha_error *ha_binary_read_go_marks(struct ha_binary *binary)
{
    const struct ha_section *section = ha_go_function_table(&binary->file);
    struct table table;
    if (!section || !read_header(section->bytes, binary->file.word_size, &table))
        return NULL;
    /* Newer tables leave it to the module. */
    table.text = table.text ? table.text : binary->go_module.text;
    struct ha_cursor index = table.records;
    for (uint32_t start = ha_read_u32(&index), end; table.count--; start = end) {
        struct ha_cursor record = from(table.records, ha_read_u32(&index));
        end = ha_read_u32(&index);
        if (index.failed || end < start)
            break;
        TRY(add_function(binary, &table, record, start, end - start));
    }
    return NULL;
}
