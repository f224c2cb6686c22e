#include "input/perf/kallsyms.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "image/sort.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

/* The kernel gives a page at a time. */
enum { READ_BYTES = 8192, USUAL_SYMBOLS = 1 << 18, USUAL_LINE_BYTES = 32 };

struct entry {
    uint64_t address;
    uint32_t start, size; /* of its line's "TYPE NAME\tMODULE", in `texts` */
};

struct ha_kallsyms {
    const char *path;
    unsigned owners;
    int fd;
    bool is_read, is_out_of_memory;
    struct ha_buffer unparsed, texts;
    HA_VEC(struct entry) entries;  /* by address, once all are read; the core kernel's always are */
    uint64_t code_start, core_end; /* of what is read of the core kernel */
    pthread_t reader;
    bool is_reading_ahead;
    atomic_bool should_pause;
};

struct ha_kallsyms *ha_kallsyms_create(const char *path)
{
    struct ha_kallsyms *symbols = malloc(sizeof *symbols);
    if (symbols)
        *symbols = (struct ha_kallsyms){path, 1, -1, .code_start = UINT64_MAX};
    return symbols;
}

struct ha_kallsyms *ha_kallsyms_share(struct ha_kallsyms *symbols)
{
    symbols->owners++;
    return symbols;
}

void ha_kallsyms_release(struct ha_kallsyms *symbols)
{
    if (!symbols || --symbols->owners)
        return;
    ha_close_at(&symbols->fd);
    ha_buffer_deinit(&symbols->unparsed);
    ha_buffer_deinit(&symbols->texts);
    ha_vec_free(&symbols->entries);
    free(symbols);
}

static bool is_code(char type)
{
    return ha_lower(type) == 't' || ha_lower(type) == 'w';
}

/* An address that is hidden from this user reads as zero. False without memory. */
static bool add_line(struct ha_kallsyms *symbols, ha_str line)
{
    struct entry entry = {.start = (uint32_t)symbols->texts.size};
    if (!ha_str_number(&line, 16, &entry.address) || !entry.address || !ha_str_skip(&line, " ") ||
        line.size < 3)
        return true;
    entry.size = (uint32_t)line.size;
    ha_put_str(&symbols->texts, line);
    if (ha_str_ends(line, "]")) {
        symbols->core_end = 0; /* modules come in any order, so nothing less than all will do */
    } else if (is_code(line.data[0])) {
        symbols->code_start = HA_MIN(symbols->code_start, entry.address);
        symbols->core_end = entry.address;
    }
    return !symbols->texts.failed && ha_vec_push(&symbols->entries, entry);
}

static bool add_whole_lines(struct ha_kallsyms *symbols)
{
    struct ha_buffer *unparsed = &symbols->unparsed;
    const char *last = memrchr(unparsed->data, '\n', unparsed->size);
    size_t size = last ? (size_t)(last - unparsed->data) + 1 : 0;
    for (ha_str lines = {unparsed->data, size}; lines.size;) {
        if (!add_line(symbols, ha_str_cut(&lines, '\n')))
            return false;
    }
    memmove(unparsed->data, unparsed->data + size, unparsed->size -= size);
    return true;
}

static bool open_list(struct ha_kallsyms *symbols)
{
    symbols->fd = open(symbols->path, O_RDONLY | O_CLOEXEC);
    return ha_vec_reserve(&symbols->entries, USUAL_SYMBOLS) &&
           ha_buffer_reserve(&symbols->texts, (size_t)USUAL_SYMBOLS * USUAL_LINE_BYTES);
}

/* False without memory. A list that cannot be read is an empty one. */
static bool read_page(struct ha_kallsyms *symbols)
{
    struct ha_buffer *unparsed = &symbols->unparsed;
    if ((symbols->fd < 0 && !open_list(symbols)) || !ha_buffer_reserve(unparsed, READ_BYTES))
        return false;
    ssize_t size =
        TEMP_FAILURE_RETRY(read(symbols->fd, unparsed->data + unparsed->size, READ_BYTES));
    if (size > 0 && symbols->texts.size + unparsed->size < HA_MAX_KERNEL_FILE_BYTES) {
        unparsed->size += (size_t)size;
        return add_whole_lines(symbols);
    }
    symbols->is_read = true;
    ha_close_at(&symbols->fd);
    return ha_vec_sort_by_address(&symbols->entries);
}

/* False at the end, and without memory. */
static bool read_more(struct ha_kallsyms *symbols)
{
    if (symbols->is_read || symbols->is_out_of_memory)
        return false;
    symbols->is_out_of_memory = !read_page(symbols);
    return true;
}

static void *read_until_paused(void *self)
{
    enum { LOWEST_PRIORITY = 19 };
    struct ha_kallsyms *symbols = self;
    /* The names may never be needed, so they only get a processor that is idle. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), LOWEST_PRIORITY);
    while (!symbols->should_pause && read_more(symbols))
        continue;
    return NULL;
}

void ha_kallsyms_read_ahead(struct ha_kallsyms *symbols)
{
    symbols->should_pause = false;
    symbols->is_reading_ahead =
        !symbols->is_read &&
        pthread_create(&symbols->reader, NULL, read_until_paused, symbols) == 0;
}

void ha_kallsyms_pause(struct ha_kallsyms *symbols)
{
    symbols->should_pause = true;
    if (symbols->is_reading_ahead)
        pthread_join(symbols->reader, NULL);
    symbols->is_reading_ahead = false;
}

ha_error *ha_kallsyms_read(struct ha_kallsyms *symbols, uint64_t lowest, uint64_t highest)
{
    while ((lowest < symbols->code_start || highest >= symbols->core_end) && read_more(symbols))
        continue;
    NEED(!symbols->is_out_of_memory);
    return NULL;
}

static struct ha_kernel_symbol symbol_of(const struct ha_kallsyms *symbols,
                                         const struct entry *entry)
{
    ha_str line = {symbols->texts.data + entry->start, entry->size}, module = ha_str_from(line, 2);
    ha_str name = ha_str_cut(&module, '\t');
    return (struct ha_kernel_symbol){entry->address, 0, name, module, is_code(line.data[0])};
}

ha_error *ha_kallsyms_address_of(struct ha_kallsyms *symbols, const char *name, uint64_t *address)
{
    *address = 0;
    size_t next = 0;
    do {
        /* The last read sorts them. */
        for (next = symbols->is_read ? 0 : next; next < symbols->entries.count && !*address;
             next++) {
            struct ha_kernel_symbol symbol = symbol_of(symbols, &symbols->entries.items[next]);
            *address = ha_str_is(symbol.name, name) ? symbol.address : 0;
        }
    } while (!*address && read_more(symbols));
    NEED(!symbols->is_out_of_memory);
    return NULL;
}

bool ha_kallsyms_is_empty(const struct ha_kallsyms *symbols)
{
    return !symbols->entries.count;
}

/* Of several names for one address, a global one with few leading underscores is the best. */
static int merit(const struct ha_kallsyms *symbols, const struct entry *entry)
{
    enum { MOST_UNDERSCORES = 9 };
    const char *line = symbols->texts.data + entry->start;
    unsigned underscores = 0;
    while (underscores < HA_MIN(entry->size - 2, MOST_UNDERSCORES) && line[2 + underscores] == '_')
        underscores++;
    return (line[0] == 'T' ? 20 : line[0] == 't' ? 10 : 0) - (int)underscores;
}

bool ha_kallsyms_find(const struct ha_kallsyms *symbols, uint64_t address,
                      struct ha_kernel_symbol *found)
{
    const struct entry *entries = symbols->entries.items;
    size_t next = HA_FIRST_WHERE(i, symbols->entries.count, entries[i].address > address);
    if (!next || next == symbols->entries.count)
        return false;
    const struct entry *best = &entries[next - 1];
    for (size_t i = next - 1; i-- > 0 && entries[i].address == best->address;)
        best = merit(symbols, &entries[i]) > merit(symbols, best) ? &entries[i] : best;
    *found = symbol_of(symbols, best);
    found->size = entries[next].address - best->address;
    return true;
}
