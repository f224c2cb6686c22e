/*
 * Names the runtime's helpers, whose symbols are stripped. The JIT compiler has a list of their
 * names, and the runtime a table in the same order. An entry of that is 0, an address, or the
 * position from 1 in a second table, of helpers that are chosen at start-up. The list of globals
 * that the runtime keeps for debuggers points to one table and then to the other.
 */
#include "runtime/dotnet/clr.h"
#include "runtime/dotnet/names.h"

#define PREFIX HA_CLR_HELPER_PREFIX

enum {
    MIN_HELPERS = 100,
    MAX_HELPERS = 512,
    MIN_CHOSEN = 16,
    MAX_NAME = 128,
    MAX_SHARING = 3,
    MAX_ATTEMPTS = 32
};

static bool read_name(const struct ha_dotnet *clr, uint64_t index, char name[MAX_NAME])
{
    uint64_t text = ha_peek_word(&clr->memory, clr->helpers.names + 8 * index);
    return ha_peek_text(&clr->memory, text, name, MAX_NAME) &&
           ha_str_starts(ha_str_of(name), PREFIX);
}

static void find_names(struct ha_dotnet *clr, struct ha_clr_library compiler)
{
    static const char first[] = PREFIX "UNDEF";
    const struct ha_memory *memory = &clr->cache.source;
    uint64_t text = ha_clr_search(memory, compiler, false, first, sizeof first);
    if (text)
        clr->helpers.names = ha_clr_search(memory, compiler, false, &text, sizeof text);
    char name[MAX_NAME];
    while (clr->helpers.count < MAX_HELPERS && read_name(clr, clr->helpers.count, name))
        clr->helpers.count++;
}

static bool is_data(const struct ha_dotnet *clr, uint64_t address, bool writable)
{
    struct ha_mapping mapping;
    return ha_clr_library_holds(clr->layout.runtime, address) &&
           ha_memory_mapping(&clr->memory, address, &mapping) && !mapping.executable &&
           mapping.writable == writable;
}

/* Besides its form, what is known of some helpers must hold, which no shifted table survives. */
static bool is_fixed_table(const struct ha_dotnet *clr, uint64_t table)
{
    uint64_t chosen = 0;
    for (uint64_t i = 0; i < clr->helpers.count; i++) {
        uint64_t entry = ha_peek_word(&clr->memory, table + 8 * i);
        bool is_chosen = entry == chosen + 1;
        chosen += is_chosen;
        if (entry && !is_chosen && !ha_memory_is_code(&clr->memory, entry))
            return false;
    }
    for (uint64_t i = 0; i < clr->helpers.count && chosen >= MIN_CHOSEN; i++) {
        char name[MAX_NAME];
        if (!read_name(clr, i, name))
            return false;
        uint64_t entry = ha_peek_word(&clr->memory, table + 8 * i);
        bool is_absent = !i || ha_str_starts(ha_str_of(name), PREFIX "READYTORUN_");
        if (is_absent ? entry != 0 : strcmp(name, PREFIX "VIRTUAL_FUNC_PTR") == 0 && !entry)
            return false;
    }
    return chosen >= MIN_CHOSEN;
}

static bool points_to_tables(void *clr, uint64_t address, uint64_t pointer)
{
    const struct ha_memory *memory = &((const struct ha_dotnet *)clr)->memory;
    return is_data(clr, pointer, false) && is_data(clr, ha_peek_word(memory, address + 8), true) &&
           is_fixed_table(clr, pointer);
}

/* The compiler is loaded some time after the runtime. */
static void find_tables(struct ha_dotnet *clr)
{
    struct ha_clr_library compiler = clr->layout.is_single_file
                                         ? clr->layout.runtime
                                         : ha_clr_find_library(&clr->memory, HA_CLR_COMPILER_FILE);
    find_names(clr, compiler);
    clr->helpers.sought =
        clr->helpers.count || (compiler.end && ++clr->helpers.attempts == MAX_ATTEMPTS);
    uint64_t pointers = 0;
    if (clr->helpers.count >= MIN_HELPERS)
        pointers =
            ha_clr_find_variable(&clr->cache.source, clr->layout.runtime, points_to_tables, clr);
    clr->helpers.fixed = ha_peek_word(&clr->memory, pointers);
    clr->helpers.chosen = ha_peek_word(&clr->memory, pointers + 8);
    if (!pointers)
        clr->helpers.count = 0;
}

static uint64_t helper_code(const struct ha_dotnet *clr, uint64_t index)
{
    uint64_t entry = ha_peek_word(&clr->memory, clr->helpers.fixed + 8 * index);
    if (entry && entry <= clr->helpers.count)
        return ha_peek_word(&clr->memory, clr->helpers.chosen + 8 * (entry - 1));
    return entry;
}

bool ha_clr_put_helper(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t code)
{
    if (!clr->helpers.sought)
        find_tables(clr);
    unsigned sharing = 0;
    for (uint64_t i = 0; i < clr->helpers.count; i++) {
        char name[MAX_NAME];
        /* Only 32-bit code asks for the helpers that align. */
        if (helper_code(clr, i) == code && read_name(clr, i, name) && !strstr(name, "_ALIGN8") &&
            !ha_str_ends(ha_str_of(name), "_NOJITOPT"))
            ha_putf(out, "%s%s", sharing++ ? " or " : "", name);
    }
    return sharing && sharing <= MAX_SHARING;
}

ha_error *ha_dotnet_list_helpers(void *reader, struct ha_arena *arena, ha_named_addresses *helpers)
{
    struct ha_dotnet *clr = reader;
    HA_AUTO_FREE struct ha_buffer name = {0};
    if (clr->confirmed && !clr->helpers.sought)
        find_tables(clr);
    for (uint64_t i = 0; i < clr->helpers.count; i++) {
        struct ha_named_address helper = {helper_code(clr, i)};
        name.size = 0;
        /* Write barriers are copied out of the library. Other helpers out there are methods. */
        if (ha_clr_put_helper(clr, &name, helper.address) &&
            (ha_clr_library_holds(clr->layout.runtime, helper.address) ||
             ha_str_has(ha_buffer_str(&name), "ASSIGN_")))
            NEED(!name.failed && (helper.name = ha_arena_str(arena, ha_buffer_str(&name))) &&
                 ha_vec_push(helpers, helper));
    }
    return NULL;
}
