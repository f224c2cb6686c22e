#include "runtime/dotnet/metadata.h"

enum {
    DOS_MAGIC = 0x5a4d,
    PE_MAGIC = 0x4550,
    PE32_PLUS = 0x20b,
    METADATA_MAGIC = 0x424a5342,
    DEBUG_DIRECTORY = 6,
    CLI_DIRECTORY = 14,
    CLI_HEADER_SIZE = 72,
    SECTION_SIZE = 40,
    MAX_SECTIONS = 96,
    TABLE_COUNT = 64,
    MAX_ROWS = 1 << 24,
};

/*
 * The columns of each table (ECMA-335, II.22): 2 and 4 are sizes, s, g and b index the string, GUID
 * and blob heaps, and other letters are references to the tables that `references` lists.
 */
static const char *const schema[HA_CLI_TABLES_READ] = {
    [0x00] = "2sggg",     [0x01] = "Rss",  [0x02] = "4ssTfm", [0x03] = "f",
    [0x04] = "2sb",       [0x05] = "m",    [0x06] = "422sbp", [0x07] = "p",
    [0x08] = "22s",       [0x09] = "tT",   [0x0a] = "Psb",    [0x0b] = "2Cb",
    [0x0c] = "AKb",       [0x0d] = "Mb",   [0x0e] = "2Db",    [0x0f] = "24t",
    [0x10] = "4f",        [0x11] = "b",    [0x12] = "te",     [0x13] = "e",
    [0x14] = "2sT",       [0x15] = "tr",   [0x16] = "r",      [0x17] = "2sb",
    [0x18] = "2mS",       [0x19] = "tOO",  [0x1a] = "s",      [0x1b] = "b",
    [0x1c] = "2Fsu",      [0x1d] = "4f",   [0x1e] = "44",     [0x1f] = "4",
    [0x20] = "422224bss", [0x21] = "4",    [0x22] = "444",    [0x23] = "22224bssb",
    [0x24] = "4a",        [0x25] = "444a", [0x26] = "4sb",    [0x27] = "44ssI",
    [0x28] = "44sI",      [0x29] = "tt",   [0x30] = "bgbg",   [0x31] = "db",
};

#define T(table) (UINT64_C(1) << (table))

static const struct {
    char letter;
    uint8_t tag_bits;
    uint64_t tables;
} references[] = {
    {'t', 0, T(0x02)},
    {'f', 0, T(0x04)},
    {'m', 0, T(0x06)},
    {'p', 0, T(0x08)},
    {'e', 0, T(0x14)},
    {'r', 0, T(0x17)},
    {'u', 0, T(0x1a)},
    {'a', 0, T(0x23)},
    {'d', 0, T(0x30)},
    {'T', 2, T(0x02) | T(0x01) | T(0x1b)},                     /* TypeDefOrRef */
    {'C', 2, T(0x04) | T(0x08) | T(0x17)},                     /* HasConstant */
    {'M', 1, T(0x04) | T(0x08)},                               /* HasFieldMarshal */
    {'D', 2, T(0x02) | T(0x06) | T(0x20)},                     /* HasDeclSecurity */
    {'P', 3, T(0x02) | T(0x01) | T(0x1a) | T(0x06) | T(0x1b)}, /* MemberRefParent */
    {'S', 1, T(0x14) | T(0x17)},                               /* HasSemantics */
    {'O', 1, T(0x06) | T(0x0a)},                               /* MethodDefOrRef */
    {'F', 1, T(0x04) | T(0x06)},                               /* MemberForwarded */
    {'I', 2, T(0x26) | T(0x23) | T(0x27)},                     /* Implementation */
    {'K', 3, T(0x06) | T(0x0a)},                               /* CustomAttributeType */
    {'R', 2, T(0x00) | T(0x1a) | T(0x23) | T(0x01)},           /* ResolutionScope */
    /* HasCustomAttribute */
    {'A', 5,
     T(0x00) | T(0x01) | T(0x02) | T(0x04) | T(0x06) | T(0x08) | T(0x09) | T(0x0a) | T(0x0e) |
         T(0x11) | T(0x14) | T(0x17) | T(0x1a) | T(0x1b) | T(0x20) | T(0x23) | T(0x26) | T(0x27) |
         T(0x28) | T(0x2a) | T(0x2b) | T(0x2c)},
};

static uint64_t read_uint(struct ha_cli_stream *stream, size_t size)
{
    uint64_t value = 0;
    const struct ha_memory *memory = stream->memory;
    if (size > stream->left || !memory->read(memory->self, stream->next, &value, size)) {
        *stream = (struct ha_cli_stream){.memory = memory, .failed = true};
        return 0;
    }
    stream->next += size;
    stream->left -= size;
    return value;
}

uint8_t ha_cli_read_byte(struct ha_cli_stream *stream)
{
    return (uint8_t)read_uint(stream, 1);
}

uint32_t ha_cli_read_number(struct ha_cli_stream *stream)
{
    uint32_t first = ha_cli_read_byte(stream);
    if (first < 0x80)
        return first;
    uint32_t value = first & (first < 0xc0 ? 0x3f : 0x1f);
    for (int more = first < 0xc0 ? 1 : 3; more > 0; more--)
        value = value << 8 | ha_cli_read_byte(stream);
    return value;
}

/* The sign is rotated into the lowest of 7, 14 or 29 bits. */
int32_t ha_cli_read_signed(struct ha_cli_stream *stream)
{
    uint64_t left = stream->left;
    uint32_t value = ha_cli_read_number(stream);
    left -= stream->left;
    return (int32_t)(value >> 1) - (value & 1 ? 1 << (left == 1 ? 6 : left == 2 ? 13 : 28) : 0);
}

static struct ha_cli_stream stream_part(struct ha_cli_stream stream, uint64_t offset, uint64_t size)
{
    if (stream.failed || offset > stream.left || size > stream.left - offset)
        return (struct ha_cli_stream){.memory = stream.memory, .failed = true};
    return (struct ha_cli_stream){stream.memory, stream.next + offset, size, false};
}

struct ha_cli_stream ha_cli_entry(struct ha_cli_stream heap, uint32_t index)
{
    struct ha_cli_stream entry = stream_part(heap, index, heap.left - index);
    uint32_t size = ha_cli_read_number(&entry);
    return stream_part(entry, 0, size);
}

static unsigned column_size(char letter, const uint32_t counts[TABLE_COUNT], unsigned wide_heaps)
{
    static const char heaps[] = "sgb";
    const char *heap = strchr(heaps, letter);
    if (heap)
        return wide_heaps >> (heap - heaps) & 1 ? 4 : 2;
    for (size_t i = 0; i < HA_COUNT(references); i++) {
        if (references[i].letter != letter)
            continue;
        for (unsigned table = 0; table < TABLE_COUNT; table++)
            if (references[i].tables & T(table) && counts[table] >> (16 - references[i].tag_bits))
                return 4;
        return 2;
    }
    return (unsigned)(letter - '0');
}

static bool read_tables(struct ha_metadata *metadata, struct ha_cli_stream stream)
{
    enum { HAS_EXTRA_DATA = 0x40 };
    unsigned heap_flags = read_uint(&stream, 8) >> 48 & 0xff;
    uint64_t present = read_uint(&stream, 8);
    read_uint(&stream, 8);
    uint32_t counts[TABLE_COUNT];
    for (unsigned table = 0; table < TABLE_COUNT; table++)
        counts[table] = present & T(table) ? (uint32_t)read_uint(&stream, 4) : 0;
    if (heap_flags & HAS_EXTRA_DATA)
        read_uint(&stream, 4);
    uint64_t offset = 0;
    for (unsigned table = 0; table < HA_CLI_TABLES_READ; table++) {
        struct ha_cli_rows *rows = &metadata->tables[table];
        *rows = (struct ha_cli_rows){.start = stream.next + offset, .count = counts[table]};
        for (size_t i = 0; schema[table] && schema[table][i]; i++) {
            rows->size += (uint8_t)column_size(schema[table][i], counts, heap_flags);
            rows->ends[i] = rows->size;
        }
        if (rows->count >= MAX_ROWS)
            return false;
        offset += (uint64_t)rows->count * rows->size;
    }
    return !stream.failed && offset <= stream.left;
}

static bool read_streams(struct ha_metadata *metadata, struct ha_cli_stream root)
{
    const struct ha_memory *memory = metadata->memory;
    if (ha_peek_u32(memory, root.next) != METADATA_MAGIC)
        return false;
    struct ha_cli_stream tables = stream_part(root, 0, 0);
    metadata->strings = metadata->blobs = metadata->literals = metadata->pdb = tables;
    uint64_t header = root.next + 20 + ha_peek_u32(memory, root.next + 12);
    for (uint32_t left = ha_peek_u16(memory, header - 2); left > 0; left--) {
        char name[32];
        if (!ha_peek_text(memory, header + 8, name, sizeof name))
            return false;
        struct ha_cli_stream stream =
            stream_part(root, ha_peek_u32(memory, header), ha_peek_u32(memory, header + 4));
        if (strcmp(name, "#~") == 0)
            tables = stream;
        else if (strcmp(name, "#Strings") == 0)
            metadata->strings = stream;
        else if (strcmp(name, "#Blob") == 0)
            metadata->blobs = stream;
        else if (strcmp(name, "#US") == 0)
            metadata->literals = stream;
        else if (strcmp(name, "#Pdb") == 0)
            metadata->pdb = stream;
        header += 8 + (strlen(name) + 4) / 4 * 4;
    }
    return read_tables(metadata, tables);
}

/* Where a relative address is. `pe` is the address of the PE signature. */
static uint64_t locate(const struct ha_metadata *metadata, uint64_t pe, uint32_t relative)
{
    const struct ha_memory *memory = metadata->memory;
    if (metadata->image_size)
        return metadata->base + relative;
    uint64_t section = pe + 24 + ha_peek_u16(memory, pe + 20);
    uint32_t count = ha_peek_u16(memory, pe + 6);
    for (uint32_t i = 0; i < count && i < MAX_SECTIONS; i++, section += SECTION_SIZE) {
        uint32_t offset = relative - ha_peek_u32(memory, section + 12);
        if (offset < ha_peek_u32(memory, section + 16))
            return metadata->base + ha_peek_u32(memory, section + 20) + offset;
    }
    return 0;
}

/* The address of a directory's relative address, which its size follows. */
static uint64_t directory_of(const struct ha_memory *memory, uint64_t pe, unsigned index)
{
    return pe + 24 + (ha_peek_u16(memory, pe + 24) == PE32_PLUS ? 112 : 96) +
           sizeof(uint64_t) * index;
}

struct ha_cli_stream ha_pe_debug_data(const struct ha_metadata *metadata,
                                      enum ha_pe_debug_kind kind)
{
    enum { ENTRY_BYTES = 28, MAX_ENTRIES = 32 };
    const struct ha_memory *memory = metadata->memory;
    uint64_t pe = metadata->base + ha_peek_u32(memory, metadata->base + 0x3c);
    uint64_t directory = directory_of(memory, pe, DEBUG_DIRECTORY);
    uint64_t entry = locate(metadata, pe, ha_peek_u32(memory, directory));
    uint32_t count = ha_peek_u32(memory, directory + 4) / ENTRY_BYTES;
    for (uint32_t i = 0; i < count && i < MAX_ENTRIES; i++, entry += ENTRY_BYTES) {
        if (ha_peek_u32(memory, entry + 12) == kind)
            return (struct ha_cli_stream){memory,
                                          locate(metadata, pe, ha_peek_u32(memory, entry + 20)),
                                          ha_peek_u32(memory, entry + 16)};
    }
    return (struct ha_cli_stream){memory, .failed = true};
}

static bool read_cli_header(struct ha_metadata *metadata, uint64_t pe)
{
    const struct ha_memory *memory = metadata->memory;
    uint64_t header =
        locate(metadata, pe, ha_peek_u32(memory, directory_of(memory, pe, CLI_DIRECTORY)));
    if (ha_peek_u32(memory, header) != CLI_HEADER_SIZE)
        return false;
    metadata->native_header = ha_peek_u32(memory, header + 64);
    uint64_t root = locate(metadata, pe, ha_peek_u32(memory, header + 8));
    return read_streams(
        metadata, (struct ha_cli_stream){memory, root, ha_peek_u32(memory, header + 12), false});
}

bool ha_metadata_open(const struct ha_memory *memory, uint64_t base, struct ha_metadata *metadata)
{
    uint64_t pe = base + ha_peek_u32(memory, base + 0x3c);
    if (ha_peek_u16(memory, base) != DOS_MAGIC || ha_peek_u32(memory, pe) != PE_MAGIC)
        return false;
    *metadata = (struct ha_metadata){
        .memory = memory, .base = base, .image_size = ha_peek_u32(memory, pe + 24 + 56)};
    if (read_cli_header(metadata, pe))
        return true;
    metadata->image_size = 0;
    return read_cli_header(metadata, pe);
}

bool ha_metadata_open_bare(struct ha_cli_stream all, struct ha_metadata *metadata)
{
    *metadata = (struct ha_metadata){all.memory, all.next};
    return read_streams(metadata, all);
}

uint32_t ha_cli_cell(const struct ha_metadata *metadata, enum ha_cli_table table, uint32_t row,
                     enum ha_cli_column column)
{
    const struct ha_cli_rows *rows = &metadata->tables[table];
    if (!row || row > rows->count)
        return 0;
    unsigned start = column ? rows->ends[column - 1] : 0;
    return (uint32_t)ha_peek(metadata->memory,
                             rows->start + (uint64_t)(row - 1) * rows->size + start,
                             rows->ends[column] - start);
}

void ha_cli_members(const struct ha_metadata *metadata, uint32_t type, enum ha_cli_column list,
                    uint32_t *first, uint32_t *end)
{
    enum ha_cli_table members = list == HA_CLI_TYPE_FIELDS ? HA_CLI_FIELD : HA_CLI_METHOD_DEF;
    uint32_t limit = metadata->tables[members].count + 1;
    uint32_t next = ha_cli_cell(metadata, HA_CLI_TYPE_DEF, type + 1, list);
    *first = ha_cli_cell(metadata, HA_CLI_TYPE_DEF, type, list);
    *end = !*first ? 0 : next && next < limit ? next : limit;
}

uint32_t ha_cli_owner(const struct ha_metadata *metadata, enum ha_cli_column list, uint32_t member)
{
    return HA_FIRST_WHERE(i, metadata->tables[HA_CLI_TYPE_DEF].count,
                          ha_cli_cell(metadata, HA_CLI_TYPE_DEF, i + 1, list) > member);
}

uint32_t ha_cli_outer_type(const struct ha_metadata *metadata, uint32_t type)
{
    const enum ha_cli_table table = HA_CLI_NESTED_CLASS;
    uint32_t row =
        1 + HA_FIRST_WHERE(i, metadata->tables[table].count,
                           ha_cli_cell(metadata, table, i + 1, HA_CLI_NESTED_INNER) >= type);
    bool nested = ha_cli_cell(metadata, table, row, HA_CLI_NESTED_INNER) == type;
    return nested ? ha_cli_cell(metadata, table, row, HA_CLI_NESTED_OUTER) : 0;
}

bool ha_cli_string(const struct ha_metadata *metadata, uint32_t index, char text[HA_CLI_MAX_NAME])
{
    const struct ha_cli_stream *heap = &metadata->strings;
    return index < heap->left && ha_peek_text(metadata->memory, heap->next + index, text,
                                              HA_MIN(HA_CLI_MAX_NAME, heap->left - index));
}
