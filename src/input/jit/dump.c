/* Reads jitdump files: loads of code, moves and line tables. */
#include "base/limits.h"
#include "base/printable.h"
#include "image/jit.h"
#include "image/sort.h"
#include "input/jit/jit.h"
#include "isa/descriptor.h"
#include "runtime/runtimes.h"

#include <inttypes.h>

enum {
    MAGIC = 0x4a695444,
    HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    FLAG_COUNTER_CLOCK = 1,
    /* Some writers shift their line tables past the header of the ELF file that perf makes. */
    LINE_SHIFT = 0x40,
};

enum { CODE_LOAD = 0, CODE_MOVE = 1, DEBUG_INFO = 2 };

struct dump {
    struct ha_jit_code *code;
    size_t damaged;
    ha_str last_name;
    struct ha_symbol named; /* has an address, and what `last_name` tells */
};

struct record {
    uint32_t type, size;
    uint64_t time;
    struct ha_cursor body;
};

typedef HA_VEC(struct ha_line) line_list;

bool ha_jitdump_recognise(struct ha_cursor bytes)
{
    uint32_t magic = ha_read_u32(&bytes);
    return magic == MAGIC || __builtin_bswap32(magic) == MAGIC;
}

static struct record first_record(struct ha_cursor bytes)
{
    struct record record = {0};
    record.type = ha_read_u32(&bytes);
    record.size = ha_read_u32(&bytes);
    record.time = ha_read_u64(&bytes);
    record.body = ha_read_part(&bytes, (uint64_t)record.size - RECORD_HEADER_BYTES);
    return record;
}

/* What follows a corrupt file name is out of step, and is left out. */
static ha_error *read_lines(struct ha_arena *arena, struct ha_cursor body,
                            const struct ha_symbol *symbol, line_list *lines)
{
    const char *file = NULL;
    const struct ha_runtime *runtime = symbol->runtime;
    for (uint64_t count = ha_read_u64(&body); count; count--) {
        uint64_t offset = ha_read_u64(&body) - symbol->address;
        uint32_t line = ha_read_u32(&body), column = ha_read_u32(&body);
        ha_str name = runtime && runtime->read_file_name ? runtime->read_file_name(symbol, &body)
                                                         : ha_read_text(&body);
        ha_str_skip(&name, "file://");
        bool is_repeated = file && (ha_str_is(name, "\xff") || ha_str_is(name, file));
        if (body.failed || offset > symbol->size + LINE_SHIFT ||
            !(is_repeated || ha_is_plain_line(name))) {
            NEED(!lines->count ||
                 ha_vec_push(lines, (struct ha_line){lines->items[lines->count - 1].offset + 1}));
            break;
        }
        if (!is_repeated)
            NEED(file = ha_arena_str(arena, name));
        NEED(ha_vec_push(lines, (struct ha_line){offset, column, {file, line}}));
    }
    NEED(ha_vec_sort_by_address(lines));
    return NULL;
}

static bool is_shifted(const line_list *lines, const struct ha_symbol *symbol, bool has_script)
{
    uint64_t first = lines->items[0].offset;
    return first == LINE_SHIFT ||
           (first > LINE_SHIFT && (has_script || ha_vec_last(lines).offset > symbol->size));
}

/* A line table comes before the code that it describes. */
static ha_error *attach_lines(struct dump *dump, struct ha_symbol *symbol)
{
    struct ha_jit_code *code = dump->code;
    uint32_t waiting = ha_map_get(&code->lines_of_address, symbol->address, 0);
    if (waiting == HA_NONE)
        return NULL;
    HA_AUTO_FREE struct ha_buffer record = code->waiting_lines.items[waiting];
    code->waiting_lines.items[waiting] = (struct ha_buffer){0};
    struct ha_cursor body = ha_cursor_of(record.data, record.size);
    body.big_endian = code->image->big_endian;
    HA_AUTO_FREE line_list lines = {0};
    TRY(read_lines(&code->image->arena, body, symbol, &lines));
    if (!lines.count)
        return NULL;
    struct ha_arena *arena = &code->image->arena;
    struct ha_line_table *table = ha_arena_new(arena, struct ha_line_table, 1);
    NEED(symbol->lines = table);
    const struct ha_runtime *runtime = symbol->runtime;
    ha_str script =
        runtime && runtime->script_of ? runtime->script_of(symbol, &table->start) : (ha_str){0};
    ha_str_skip(&script, "file://");
    NEED(!script.size || (table->start.source.file = ha_arena_str(arena, script)));
    uint64_t shift = is_shifted(&lines, symbol, script.size) ? LINE_SHIFT : 0;
    ha_vec_each (line, &lines)
        line->offset -= shift;
    table->count = lines.count;
    NEED(table->lines = ha_arena_vec(arena, &lines));
    return NULL;
}

static ha_error *keep_lines(struct ha_jit_code *code, struct ha_cursor body)
{
    uint32_t *place = ha_map_place(&code->lines_of_address, ha_read_u64(&body), 0);
    NEED(place && ha_vec_push(&code->waiting_lines, (struct ha_buffer){0}));
    *place = (uint32_t)code->waiting_lines.count - 1;
    struct ha_buffer *kept = &ha_vec_last(&code->waiting_lines);
    ha_put_bytes(kept, body.next, body.left);
    NEED(!kept->failed);
    return NULL;
}

static ha_error *add_symbol(struct ha_jit_code *code, const struct ha_symbol *symbol,
                            uint64_t index)
{
    /* Growing copies the list, unless it is huge, and room that is not used costs nothing. */
    enum { HUGE_LIST = 1 << 18 };
    size_t count = code->image->symbols.count;
    if (count == code->image->symbols.capacity)
        NEED(ha_vec_reserve(&code->image->symbols, HA_MIN(8 * count, HUGE_LIST)));
    NEED(ha_vec_push(&code->image->symbols, *symbol));
    if (symbol->is_stub) /* it never moves */
        return NULL;
    uint32_t *place = ha_map_place(&code->symbol_of_load, index, 0);
    NEED(place);
    *place = (uint32_t)code->image->symbols.count - 1;
    return NULL;
}

/* Most records of a large .NET program are stubs, in long runs of one name. */
static ha_error *name_symbol(struct dump *dump, ha_str name, struct ha_symbol *symbol)
{
    if (!name.size || !ha_str_same(name, dump->last_name)) {
        dump->named = (struct ha_symbol){.address = symbol->address};
        TRY(ha_name_jit_symbol(&dump->code->image->arena, name, &dump->named));
    }
    dump->last_name = dump->named.positional ? (ha_str){0} : name;
    dump->named.address = symbol->address;
    *symbol = dump->named;
    return NULL;
}

static ha_error *read_load(struct dump *dump, struct record record)
{
    struct ha_image *image = dump->code->image;
    ha_skip(&record.body, 16); /* pid, tid and vma */
    struct ha_symbol symbol = {.address = ha_read_u64(&record.body)};
    uint64_t size = ha_read_u64(&record.body), index = ha_read_u64(&record.body);
    ha_str name = ha_read_text(&record.body);
    const uint8_t *bytes = ha_read_bytes(&record.body, size);
    dump->damaged += record.body.failed;
    if (record.body.failed || !size)
        return NULL;
    TRY(name_symbol(dump, name, &symbol));
    symbol.size = size;
    symbol.born = record.time;
    symbol.arch = image->arch;
    symbol.has_address = symbol.has_size = true;
    if (symbol.address & ha_traits_of(symbol.arch)->mode_bit) {
        symbol.arch = HA_ARCH_THUMB;
        symbol.address--;
    }
    if (!symbol.arch)
        symbol.problem = "its instruction set is none of x86, Arm, AArch64 and RISC-V";
    else if (symbol.size > HA_MAX_FUNCTION_BYTES)
        symbol.problem = "its code is larger than the limit for one function";
    else
        NEED(symbol.bytes = ha_arena_copy(&image->arena, bytes, symbol.size, 1));
    TRY(attach_lines(dump, &symbol));
    return add_symbol(dump->code, &symbol, index);
}

static ha_error *read_move(struct dump *dump, struct record record)
{
    ha_skip(&record.body, 16); /* pid, tid and vma */
    uint64_t from = ha_read_u64(&record.body), to = ha_read_u64(&record.body);
    ha_skip(&record.body, 8); /* size */
    uint64_t index = ha_read_u64(&record.body);
    dump->damaged += record.body.failed;
    if (record.body.failed)
        return NULL;
    uint32_t loaded = ha_map_get(&dump->code->symbol_of_load, index, 0);
    if (loaded == HA_NONE || from == to)
        return NULL;
    struct ha_symbol symbol = dump->code->image->symbols.items[loaded];
    symbol.address = to;
    symbol.born = record.time;
    symbol.facts = NULL;
    return add_symbol(dump->code, &symbol, index);
}

static ha_error *read_records(struct dump *dump, struct ha_cursor rest,
                              struct ha_jit_progress *progress, struct ha_warnings *warnings)
{
    while (rest.left) {
        struct record record = first_record(rest);
        if (record.body.failed) {
            if (record.size && record.size < RECORD_HEADER_BYTES)
                ha_warn(warnings, "the record at offset %" PRIu64 " is damaged", progress->offset);
            break;
        }
        record.time = progress->has_times ? record.time : 0;
        if (record.type == CODE_LOAD)
            TRY(read_load(dump, record));
        else if (record.type == CODE_MOVE)
            TRY(read_move(dump, record));
        else if (record.type == DEBUG_INFO)
            TRY(keep_lines(dump->code, record.body));
        ha_skip(&rest, record.size);
        progress->offset += record.size;
    }
    progress->cut_off = rest.left;
    if (dump->damaged)
        ha_warn(warnings, "damaged records were left out: %zu", dump->damaged);
    return NULL;
}

/* Moves `file` and the progress past the header, unless that is not whole yet. */
static ha_error *read_header(struct ha_image *image, struct ha_cursor *file,
                             struct ha_jit_progress *progress, struct ha_warnings *warnings)
{
    if (file->left < HEADER_BYTES)
        return NULL;
    if (!ha_jitdump_recognise(*file))
        return ha_fail("not a jitdump file");
    file->big_endian = file->next[0] == MAGIC >> 24;
    struct ha_cursor header = ha_cursor_at(*file, 4, HEADER_BYTES - 4);
    uint32_t version = ha_read_u32(&header), size = ha_read_u32(&header);
    uint32_t machine = ha_read_u32(&header);
    ha_skip(&header, 4);
    uint32_t pid = ha_read_u32(&header);
    ha_skip(&header, 8);
    progress->has_times = !(ha_read_u64(&header) & FLAG_COUNTER_CLOCK);
    if (version != 1 && version != 2)
        return ha_fail("jitdump version %u is not known; 1 and 2 are", version);
    if (size < HEADER_BYTES)
        return ha_fail("the jitdump header is damaged");
    if (size > file->left)
        return NULL;
    if (!progress->has_times)
        ha_warn(warnings, "its times are the processor's counter, so where an address was reused, "
                          "the newest code gets all samples");
    image->arch = ha_arch_of_machine(machine, true);
    image->big_endian = file->big_endian;
    image->pid = image->pid ? image->pid : pid;
    ha_skip(file, size);
    progress->offset = size;
    return NULL;
}

ha_error *ha_jitdump_read(struct ha_image *image, struct ha_cursor rest,
                          struct ha_jit_progress *progress, struct ha_warnings *warnings)
{
    progress->cut_off = true;
    if (!progress->offset)
        TRY(read_header(image, &rest, progress, warnings));
    if (!progress->offset)
        return NULL;
    rest.big_endian = image->big_endian;
    size_t known = image->symbols.count;
    TRY(read_records(&(struct dump){image->view.self}, rest, progress, warnings));
    return ha_image_index_from(image, known);
}
