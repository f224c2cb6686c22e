/* Answers the questions of analysis from a running process, whatever its runtime. */
#include "pipeline/live/process.h"
#include "runtime/dotnet/dotnet.h"
#include "runtime/stubs.h"

bool ha_live_read(const struct ha_live_process *live, uint64_t address, void *bytes, size_t size)
{
    const struct ha_process_mapping *mapping = ha_process_mapping_at(&live->process, address);
    if (!mapping || !mapping->readable)
        return false;
    ha_str path = ha_str_of(mapping->path);
    if (ha_str_skip(&path, "/dev/") && !ha_str_starts(path, "zero") && !ha_str_starts(path, "shm/"))
        return false;
    return ha_process_read(&live->process, address, bytes, size);
}

static bool read_any(void *live, uint64_t address, void *bytes, size_t size)
{
    return ha_live_read(live, address, bytes, size);
}

static bool mapping_from(void *self, uint64_t address, struct ha_mapping *mapping)
{
    const struct ha_live_process *live = self;
    const struct ha_process_mapping *found = ha_process_mapping_from(&live->process, address);
    if (found)
        *mapping = (struct ha_mapping){found->start,    found->end,      found->path,
                                       found->readable, found->writable, found->executable};
    return found;
}

static struct ha_memory memory_of(struct ha_live_process *live)
{
    return (struct ha_memory){live, ha_arch_host(), read_any, mapping_from};
}

ha_error *ha_live_refresh(struct ha_live_process *live)
{
    if (live->process.memory_fd < 0)
        return NULL;
    TRY(ha_process_refresh(&live->process));
    ha_vec_each (mapping, &live->process.mappings)
        if (!live->dotnet && ha_dotnet_recognise(mapping->path))
            NEED(live->dotnet = ha_dotnet_create(memory_of(live), live->shared->warnings));
    if (live->dotnet)
        ha_dotnet_refresh(live->dotnet);
    return NULL;
}

static bool holds_constants(const struct ha_process *process, uint64_t address)
{
    const struct ha_process_mapping *mapping = ha_process_mapping_at(process, address);
    return mapping && (mapping->executable || !mapping->writable);
}

static bool read_constants(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_live_viewer *viewer = view->self;
    const struct ha_process *process = &viewer->live->process;
    return viewer->current && holds_constants(process, address) &&
           holds_constants(process, address + size - 1) &&
           ha_live_read(viewer->live, address, bytes, size);
}

static bool name_jit_code(const struct ha_live_viewer *viewer, uint64_t address, bool or_inside,
                          struct ha_referent *referent)
{
    const struct ha_symbol *symbol = ha_image_symbol_at(viewer->image, address, viewer->time);
    if (!symbol || symbol->positional || (symbol->address != address && !or_inside) ||
        ha_str_starts(ha_str_of(symbol->name), "stub "))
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
    struct ha_live_process *live = viewer->live;
    const struct ha_process_mapping *mapping = ha_process_mapping_at(&live->process, address);
    if (mapping && ha_process_mapping_is_file(mapping) && !live->watched)
        return ha_live_name_in_file(live, mapping, address, use, arena, referent);
    if (mapping)
        referent->kind = HA_REFERENT_UNNAMED;
    return NULL;
}

/* A stub that has a name keeps it; a nameless one stands for where it leads. */
static uint64_t follow_stubs(const struct ha_live_viewer *viewer, uint64_t code)
{
    struct ha_memory memory = memory_of(viewer->live);
    struct ha_referent unused;
    for (int hop = 0; hop < HA_MAX_STUB_HOPS; hop++) {
        const struct ha_process_mapping *mapping =
            ha_process_mapping_at(&viewer->live->process, code);
        if (!mapping || ha_process_mapping_is_file(mapping) ||
            name_jit_code(viewer, code, true, &unused) || !ha_follow_jump(&memory, code, &code))
            break;
    }
    return code;
}

/* The code that a call is seen to reach, or 0. `code` is how far the runtime's reader came. */
static uint64_t follow_call(const struct ha_live_viewer *viewer, uint64_t address, enum ha_use use,
                            uint64_t code)
{
    struct ha_memory memory = memory_of(viewer->live);
    if (!code && use == HA_USE_CELL && !ha_memory_word(&memory, address, &code))
        return 0;
    if (!code && use == HA_USE_BRANCH)
        code = address;
    return ha_memory_is_code(&memory, code) ? follow_stubs(viewer, code) : 0;
}

/* Keeps where a call leads, or else recalls it: its code may get a name after the process ends. */
static ha_error *remember_call(struct ha_live_process *live, uint64_t address, enum ha_use use,
                               uint64_t *code)
{
    uint32_t at = ha_map_get(&live->callee_of_call, address, use);
    if (!*code) {
        *code = at == HA_NONE ? 0 : live->callees.items[at];
    } else if (at != HA_NONE) {
        live->callees.items[at] = *code;
    } else if (*code != address) {
        uint32_t *place = ha_map_place(&live->callee_of_call, address, use);
        NEED(place && ha_vec_push(&live->callees, *code));
        *place = (uint32_t)live->callees.count - 1;
    }
    return NULL;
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
    return NULL;
}

static ha_error *name_live(const struct ha_view *view, uint64_t address, enum ha_use use,
                           struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_live_viewer *viewer = view->self;
    uint64_t code = 0;
    if (viewer->current && viewer->live->dotnet)
        TRY(ha_dotnet_name(viewer->live->dotnet, address, use, arena, referent, &code));
    if (referent->kind)
        return NULL;
    if (viewer->current)
        code = follow_call(viewer, address, use, code);
    if (!viewer->replaced)
        TRY(remember_call(viewer->live, address, use, &code));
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
    if (ha_process_mapping_at(&viewer->live->process, address))
        referent->kind = HA_REFERENT_UNNAMED;
    return NULL;
}

struct ha_view ha_live_view(struct ha_live_viewer *viewer, const struct ha_symbol *symbol)
{
    static const struct ha_view_ops ops = {.read = read_constants, .name = name_live};
    return (struct ha_view){&ops, viewer, symbol, NULL};
}
