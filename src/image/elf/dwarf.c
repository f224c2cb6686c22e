/* Finds the unit, the line and the inlined function of an address. */
#include "image/elf/dwarf.h"

#include "base/demangle.h"
#include "base/limits.h"
#include "image/elf/object.h"
#include "image/sort.h"
#include "image/source_text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MAX_DIE_DEPTH = 256 };

/* Addresses that belong to a unit, or to a function that was inlined. */
struct span {
    uint64_t address, end;
    uint32_t owner;     /* an index of `units`, or of its unit's `inlined` */
    uint32_t enclosing; /* the nearest earlier span that reaches past `address`, or HA_NONE */
};

typedef HA_VEC(struct span) span_list;

struct inlined_call {
    Dwarf_Die die;
    uint32_t outer; /* the inlined call that holds it, or HA_NONE */
    /* Found on first need. */
    const char *name;
    struct ha_source site;
};

struct unit {
    Dwarf_Die die;
    bool is_walked;
    HA_VEC(struct inlined_call) inlined;
    span_list inlined_spans;
};

struct session {
    struct ha_buffer storage;
    Elf *elf;
    Dwarf *dwarf;
};

struct ha_dwarf {
    const struct ha_binary *binary;
    struct ha_source_files sources;
    pthread_mutex_t lock; /* over libdw, which fills caches as it reads, and all that follows */
    bool is_started;
    ha_error *failure;
    struct session main, shared; /* dwz moves what several debug files repeat into a shared one */
    struct ha_debug_file shared_file;
    HA_VEC(struct unit) units;
    span_list unit_spans;
    struct ha_arena arena;
    size_t spans_left; /* a budget, since many entries can share one long list of ranges */
};

struct ha_dwarf *ha_dwarf_create(const struct ha_binary *binary)
{
    struct ha_dwarf *dwarf = ha_arena_new(&binary->image->arena, struct ha_dwarf, 1);
    if (!dwarf)
        return NULL;
    *dwarf = (struct ha_dwarf){binary, HA_SOURCE_FILES_INIT, PTHREAD_MUTEX_INITIALIZER};
    dwarf->sources.options = binary->options;
    dwarf->sources.binary = binary->image->path;
    dwarf->sources.build_id = binary->image->build_id;
    if (S_ISREG(binary->image->blob.status.st_mode))
        dwarf->sources.built = binary->image->blob.status.st_mtim;
    return dwarf;
}

static void end_session(struct session *session)
{
    dwarf_end(session->dwarf);
    elf_end(session->elf);
    ha_buffer_deinit(&session->storage);
}

void ha_dwarf_destroy(struct ha_dwarf *dwarf)
{
    if (!dwarf)
        return;
    ha_vec_each (unit, &dwarf->units) {
        ha_vec_free(&unit->inlined);
        ha_vec_free(&unit->inlined_spans);
    }
    ha_vec_free(&dwarf->units);
    ha_vec_free(&dwarf->unit_spans);
    ha_arena_deinit(&dwarf->arena);
    end_session(&dwarf->main);
    end_session(&dwarf->shared);
    ha_debug_file_deinit(&dwarf->shared_file);
    ha_error_destroy(dwarf->failure);
    ha_source_files_deinit(&dwarf->sources);
}

static ha_error *start_session(struct session *session, const struct ha_elf_file *file)
{
    struct ha_cursor bytes;
    TRY(ha_plain_debug_file(file, &session->storage, &bytes));
    TRY(ha_libelf_open(bytes.next, bytes.left, &session->elf));
    session->dwarf = session->elf ? dwarf_begin_elf(session->elf, DWARF_C_READ, NULL) : NULL;
    return session->dwarf ? NULL
                          : ha_fail("its debug information is unreadable: %s", dwarf_errmsg(-1));
}

/* The linker leaves the ranges of discarded code at 0, or at 1. */
static ha_error *add_spans(struct ha_dwarf *dwarf, Dwarf_Die *die, size_t owner, span_list *spans)
{
    const struct ha_section *at_zero = ha_elf_section_at(&dwarf->binary->file, 0);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0;
         dwarf->spans_left && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        dwarf->spans_left--;
        if (start < end && (start > 1 || at_zero))
            NEED(ha_vec_push(spans, (struct span){start, end, (uint32_t)owner}));
    }
    return NULL;
}

static uint32_t span_reaching(const span_list *spans, uint32_t from, uint64_t address)
{
    while (from != HA_NONE && spans->items[from].end <= address)
        from = spans->items[from].enclosing;
    return from;
}

static ha_error *index_spans(span_list *spans)
{
    NEED(ha_vec_sort_by_address(spans));
    for (uint32_t i = 0; i < spans->count; i++)
        spans->items[i].enclosing = span_reaching(spans, i - 1, spans->items[i].address);
    return NULL;
}

/* The owner of the innermost span that holds `address`, or HA_NONE. */
static uint32_t owner_of(const span_list *spans, uint64_t address)
{
    const struct span *last = ha_vec_last_upto(spans, address);
    uint32_t found =
        last ? span_reaching(spans, (uint32_t)(last - spans->items), address) : HA_NONE;
    return found == HA_NONE ? HA_NONE : spans->items[found].owner;
}

/* Clang writes no .debug_aranges, so the units themselves are asked. */
static ha_error *index_units(struct ha_dwarf *dwarf)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    uint8_t type;
    while (dwarf_get_units(dwarf->main.dwarf, unit, &unit, NULL, &type, &die, NULL) == 0) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        TRY(add_spans(dwarf, &die, dwarf->units.count, &dwarf->unit_spans));
        NEED(ha_vec_push(&dwarf->units, (struct unit){die}));
    }
    if (!dwarf->unit_spans.count)
        return ha_fail("its debug information describes no code, or is damaged");
    return index_spans(&dwarf->unit_spans);
}

static ha_error *start(struct ha_dwarf *dwarf)
{
    const struct ha_binary *binary = dwarf->binary;
    const struct ha_elf_file *file = &binary->file;
    if (!ha_debug_section(file, "info"))
        file = &binary->debug.file;
    if (!ha_debug_section(file, "info"))
        return ha_fail(
            "it has no debug information; build it with -g, or install its debug package");
    dwarf->spans_left = file->bytes.left * 4;
    TRY(start_session(&dwarf->main, file));
    TRY(ha_binary_find_shared_debug_file(binary, file, &dwarf->shared_file));
    if (dwarf->shared_file.blob.data) {
        TRY(start_session(&dwarf->shared, &dwarf->shared_file.file));
        dwarf_setalt(dwarf->main.dwarf, dwarf->shared.dwarf);
    }
    return index_units(dwarf);
}

/* Parents come before their children, so that of equal spans the innermost is the last. */
static ha_error *find_inlined(struct ha_dwarf *dwarf, struct unit *unit)
{
    Dwarf_Die path[MAX_DIE_DEPTH];
    uint32_t calls[MAX_DIE_DEPTH + 1] = {HA_NONE}; /* by depth: the innermost so far */
    size_t depth = dwarf_child(&unit->die, &path[0]) == 0;
    for (Dwarf_Off last = 0; depth && dwarf_dieoffset(&path[depth - 1]) > last;) {
        Dwarf_Die *die = &path[depth - 1];
        last = dwarf_dieoffset(die);
        calls[depth] = dwarf_tag(die) == DW_TAG_subprogram ? HA_NONE : calls[depth - 1];
        if (dwarf_tag(die) == DW_TAG_inlined_subroutine) {
            TRY(add_spans(dwarf, die, unit->inlined.count, &unit->inlined_spans));
            NEED(ha_vec_push(&unit->inlined, (struct inlined_call){*die, calls[depth]}));
            calls[depth] = (uint32_t)unit->inlined.count - 1;
        }
        if (depth < MAX_DIE_DEPTH && dwarf_child(die, &path[depth]) == 0) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
            depth--;
    }
    return index_spans(&unit->inlined_spans);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *whole_path(struct unit *unit, const char *path, struct ha_arena *arena)
{
    const char *folder = path[0] == '/' ? NULL : text_of(&unit->die, DW_AT_comp_dir);
    ha_str rest = ha_str_of(path);
    if (!folder || !*folder || (ha_str_skip(&rest, folder) && ha_str_starts(rest, "/")))
        return path;
    return ha_arena_printf(arena, "%s/%s", folder, path);
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

/* Sets the call's name, and its site with all the sites around that. */
static ha_error *describe_call(struct ha_dwarf *dwarf, struct unit *unit, struct inlined_call *call)
{
    if (call->name)
        return NULL;
    struct inlined_call *outer = call->outer == HA_NONE ? NULL : &unit->inlined.items[call->outer];
    TRY(outer ? describe_call(dwarf, unit, outer) : NULL);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(&unit->die, &files, NULL);
    const char *path = dwarf_filesrc(files, number_of(&call->die, DW_AT_call_file), NULL, NULL);
    NEED(!path || (path = whole_path(unit, path, &dwarf->arena)));
    call->site = (struct ha_source){path, (uint32_t)number_of(&call->die, DW_AT_call_line)};
    if (outer) {
        bool is_deep = ha_source_depth(&outer->site) + 1 >= HA_MAX_INLINE_DEPTH;
        call->site.inlined = outer->name;
        call->site.caller = is_deep ? ha_own_source(&outer->site) : &outer->site;
    }
    if (path && call->site.line)
        TRY(ha_source_files_add_text(&dwarf->sources, &dwarf->arena, NULL, &call->site));
    const char *name = text_of(&call->die, DW_AT_linkage_name);
    name = name ? name : text_of(&call->die, DW_AT_name);
    NEED(call->name = name ? ha_demangle(&dwarf->arena, name) : "(unnamed)");
    return NULL;
}

static ha_error *add_callers(struct ha_dwarf *dwarf, struct unit *unit, uint64_t address,
                             struct ha_source *source)
{
    if (!unit->is_walked) {
        unit->is_walked = true;
        TRY(find_inlined(dwarf, unit));
    }
    uint32_t owner = owner_of(&unit->inlined_spans, address);
    if (owner == HA_NONE)
        return NULL;
    struct inlined_call *call = &unit->inlined.items[owner];
    TRY(describe_call(dwarf, unit, call));
    source->inlined = call->name;
    source->caller = &call->site;
    return NULL;
}

static ha_error *find_position(struct ha_dwarf *dwarf, uint64_t address, struct ha_arena *arena,
                               struct ha_warnings *warnings, struct ha_source *source)
{
    if (!dwarf->is_started)
        dwarf->failure = start(dwarf);
    dwarf->is_started = true;
    if (dwarf->failure) {
        ha_warn(warnings, "no source for %s: %s", dwarf->binary->image->path,
                ha_error_message(dwarf->failure));
        return NULL;
    }
    uint32_t owner = owner_of(&dwarf->unit_spans, address);
    if (owner == HA_NONE)
        return NULL;
    struct unit *unit = &dwarf->units.items[owner];
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    const char *path = dwarf_linesrc(row, NULL, NULL);
    int line;
    TRY(add_callers(dwarf, unit, address, source));
    if (path && dwarf_lineno(row, &line) == 0 && line > 0) {
        NEED(source->file = whole_path(unit, path, arena));
        source->line = (uint32_t)line;
    } else {
        /* Code that merges several lines has none, but still belongs to its call. */
        *source = source->caller && source->caller->file ? *source->caller : (struct ha_source){0};
    }
    return NULL;
}

ha_error *ha_dwarf_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                          struct ha_warnings *warnings, struct ha_source *source)
{
    const struct ha_binary *binary = view->self;
    struct ha_dwarf *dwarf = binary->dwarf;
    if (binary->image->relocatable)
        address = ha_object_to_layout(view, address);
    pthread_mutex_lock(&dwarf->lock);
    ha_error *error = find_position(dwarf, address, arena, warnings, source);
    pthread_mutex_unlock(&dwarf->lock);
    if (error || !source->line)
        return error;
    return ha_source_files_add_text(&dwarf->sources, arena, warnings, source);
}
