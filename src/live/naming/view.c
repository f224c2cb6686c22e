/* Answers the questions of analysis from a running process, whatever its runtime. */
#include "live/naming/naming.h"
#include "runtime/addresses.h"
#include "runtime/stubs.h"

static bool holds_constants(const struct ha_process *process, uint64_t address)
{
    const struct ha_mapping *mapping = ha_process_mapping_at(process, address);
    return mapping && (mapping->executable || !mapping->writable);
}

static bool read_constants(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_live_viewer *viewer = view->self;
    const struct ha_process *process = &viewer->program->process;
    return viewer->current && holds_constants(process, address) &&
           holds_constants(process, address + size - 1) &&
           ha_process_read_mapped(process, address, bytes, size);
}

static bool name_jit_code(const struct ha_live_viewer *viewer, uint64_t address, bool or_inside,
                          struct ha_referent *referent)
{
    const struct ha_symbol *symbol =
        ha_image_symbol_at(viewer->program->image, address, viewer->time);
    if (!symbol || symbol->positional || (symbol->address != address && !or_inside) ||
        symbol->is_stub)
        return false;
    *referent = (struct ha_referent){.kind = HA_REFERENT_CODE,
                                     .name = symbol->name,
                                     .offset = (int64_t)(address - symbol->address)};
    return true;
}

/* Reading a file's symbols takes long and can wait, whereas the process may end at any time. */
static ha_error *name_mapped(const struct ha_live_viewer *viewer, uint64_t address, enum ha_use use,
                             struct ha_arena *arena, struct ha_referent *referent)
{
    struct ha_program *program = viewer->program;
    const struct ha_mapping *mapping = ha_process_mapping_at(&program->process, address);
    if (mapping && ha_mapping_is_file(mapping) && !program->naming.is_on)
        return ha_live_name_in_file(program, mapping, address, use, arena, referent);
    if (mapping)
        referent->kind = HA_REFERENT_UNNAMED;
    return NULL;
}

/* A stub that has a name keeps it; a nameless one stands for where it leads. */
static uint64_t follow_stubs(const struct ha_live_viewer *viewer, uint64_t code)
{
    struct ha_memory memory = ha_process_memory(&viewer->program->process);
    struct ha_referent unused;
    for (int hop = 0; hop < HA_MAX_STUB_HOPS; hop++) {
        const struct ha_mapping *mapping = ha_process_mapping_at(&viewer->program->process, code);
        if (!mapping || ha_mapping_is_file(mapping) || name_jit_code(viewer, code, true, &unused) ||
            !ha_follow_jump(&memory, code, &code))
            break;
    }
    return code;
}

/* The code that a call is seen to reach, or 0. `code` is how far the runtime's reader came. */
static uint64_t follow_call(const struct ha_live_viewer *viewer, uint64_t address, enum ha_use use,
                            uint64_t code)
{
    struct ha_memory memory = ha_process_memory(&viewer->program->process);
    if (!code && use == HA_USE_CELL && !ha_memory_word(&memory, address, &code))
        return 0;
    if (!code && use == HA_USE_BRANCH)
        code = address;
    return ha_memory_is_code(&memory, code) ? follow_stubs(viewer, code) : 0;
}

/* Keeps where a call leads, or else recalls it: its code may get a name after the process ends. */
static ha_error *remember_call(struct ha_naming *naming, uint64_t address, enum ha_use use,
                               uint64_t *code)
{
    uint32_t at = ha_map_get(&naming->callee_of_call, address, use);
    if (!*code) {
        *code = at == HA_NONE ? 0 : naming->callees.items[at];
    } else if (at != HA_NONE) {
        naming->callees.items[at] = *code;
    } else if (*code != address) {
        uint32_t *place = ha_map_place(&naming->callee_of_call, address, use);
        NEED(place && ha_vec_push(&naming->callees, *code));
        *place = (uint32_t)naming->callees.count - 1;
    }
    return NULL;
}

/* Memory that was mapped after the last look at the process lies near what it found, if any. */
static bool may_be_mapped_since(const struct ha_live_viewer *viewer, uint64_t address)
{
    struct ha_memory memory = ha_process_memory(&viewer->program->process);
    struct ha_mapping next;
    return !viewer->was_read && ha_looks_like_a_pointer(address) &&
           (!memory.mapping_from(memory.self, address, &next) || !((next.start - address) >> 40));
}

/* A number that fits in 32 bits falls into a mapping by chance, unless something starts there. */
static ha_error *name_value(const struct ha_live_viewer *viewer, uint64_t address,
                            struct ha_arena *arena, struct ha_referent *referent)
{
    if (name_jit_code(viewer, address, false, referent))
        return NULL;
    TRY(name_mapped(viewer, address, HA_USE_VALUE, arena, referent));
    bool is_start = (referent->kind == HA_REFERENT_CODE || referent->kind == HA_REFERENT_DATA) &&
                    !referent->positional && !referent->offset;
    if (address <= UINT32_MAX && !is_start)
        *referent = (struct ha_referent){0};
    if (!referent->kind && may_be_mapped_since(viewer, address))
        referent->kind = HA_REFERENT_UNNAMED;
    return NULL;
}

static ha_error *ask_runtime(struct ha_live_viewer *viewer, const struct ha_hosted_runtime *hosted,
                             uint64_t address, enum ha_use use, struct ha_arena *arena,
                             struct ha_referent *referent, struct ha_clue *clue)
{
    const struct ha_runtime *runtime = hosted->runtime;
    struct ha_naming *naming = &viewer->program->naming;
    TRY(runtime->name_address(hosted->reader, address, use, arena, referent, clue));
    if (!clue->needs_search || viewer->is_stub)
        return NULL;
    if (!viewer->is_hot && !ha_naming_may_search(naming)) {
        viewer->awaits_search = true;
        return NULL;
    }
    uint64_t start = ha_naming_clock();
    TRY(runtime->search(hosted->reader));
    naming->search_time += ha_naming_clock() - start;
    return runtime->name_address(hosted->reader, address, use, arena, referent, clue);
}

static ha_error *ask_runtimes(struct ha_live_viewer *viewer, uint64_t address, enum ha_use use,
                              struct ha_arena *arena, struct ha_referent *referent, uint64_t *code)
{
    struct ha_clue clue = {0};
    ha_vec_each (hosted, &viewer->program->runtimes) {
        if (hosted->runtime->name_address && !referent->kind && !clue.code)
            TRY(ask_runtime(viewer, hosted, address, use, arena, referent, &clue));
    }
    *code = clue.code;
    return NULL;
}

static ha_error *name_live(const struct ha_view *view, uint64_t address, enum ha_use use,
                           struct ha_arena *arena, struct ha_referent *referent)
{
    struct ha_live_viewer *viewer = view->self;
    uint64_t code = 0;
    if (viewer->current)
        TRY(ask_runtimes(viewer, address, use, arena, referent, &code));
    if (referent->kind)
        return NULL;
    if (viewer->current)
        code = follow_call(viewer, address, use, code);
    if (!viewer->replaced)
        TRY(remember_call(&viewer->program->naming, address, use, &code));
    if (code || use == HA_USE_BRANCH) {
        code = code ? code : address;
        return name_jit_code(viewer, code, true, referent)
                   ? NULL
                   : name_mapped(viewer, code, HA_USE_BRANCH, arena, referent);
    }
    if (use == HA_USE_VALUE)
        return name_value(viewer, address, arena, referent);
    if (use == HA_USE_MEMORY)
        return name_mapped(viewer, address, use, arena, referent);
    if (ha_process_mapping_at(&viewer->program->process, address))
        referent->kind = HA_REFERENT_UNNAMED;
    return NULL;
}

struct ha_view ha_live_view(struct ha_live_viewer *viewer, const struct ha_symbol *symbol)
{
    static const struct ha_view_ops ops = {.read = read_constants, .name = name_live};
    return (struct ha_view){&ops, viewer, symbol, NULL};
}
