#include "input/perf/processes.h"

#include "input/search/jit_files.h"
#include "runtime/runtimes.h"

/* Objects are numbered in 24 bits: see struct ha_tally_node. */
enum { MAX_OBJECTS = 1 << 24 };

static const char kernel_path[] = "[kernel.kallsyms]";

static ha_error *add_object(struct ha_processes *processes, struct ha_object object,
                            uint32_t *index)
{
    if (processes->objects.count == MAX_OBJECTS)
        return ha_fail("more than the limit of %u mapped files", MAX_OBJECTS);
    NEED(ha_vec_push(&processes->objects, object));
    *index = (uint32_t)processes->objects.count - 1;
    return NULL;
}

ha_error *ha_processes_init(struct ha_processes *processes)
{
    for (uint32_t kind = 0, index; kind <= HA_OBJECT_ANONYMOUS; kind++) {
        struct ha_object object = {kind, kind == HA_OBJECT_KERNEL ? kernel_path : ""};
        TRY(add_object(processes, object, &index));
    }
    return NULL;
}

void ha_processes_deinit(struct ha_processes *processes)
{
    ha_vec_free(&processes->objects);
    ha_vec_free(&processes->list);
    ha_vec_free(&processes->mappings);
    ha_vec_free(&processes->jit_files);
    ha_vec_free(&processes->modules);
    ha_vec_free(&processes->sampled);
    ha_vec_free(&processes->build_ids);
    ha_text_map_deinit(&processes->object_of_key);
    ha_text_map_deinit(&processes->build_id_of_path);
    ha_map_deinit(&processes->sampled_pids);
    ha_arena_deinit(&processes->arena);
}

static enum ha_object_kind kind_of_path(ha_str path)
{
    enum ha_jit_file_kind jit = ha_jit_file_of(path).kind;
    if (ha_is_anonymous_memory(path))
        return HA_OBJECT_ANONYMOUS;
    if (jit == HA_JIT_FILE_DUMP || jit == HA_JIT_FILE_INJECTED)
        return jit == HA_JIT_FILE_DUMP ? HA_OBJECT_MARKER : HA_OBJECT_INJECTED;
    if (ha_str_starts(path, "[vdso") && ha_str_ends(path, "]"))
        return HA_OBJECT_VDSO;
    return ha_runtime_of_assembly(path) ? HA_OBJECT_ASSEMBLY : HA_OBJECT_FILE;
}

/* Sets the mapping's object. One is known by its path, a NUL, its build id and its version. */
static ha_error *find_object(struct ha_processes *processes, struct ha_object object, ha_str path,
                             struct ha_recorded_mapping *mapping)
{
    HA_AUTO_FREE struct ha_buffer key = {0};
    ha_put_str(&key, path);
    ha_put_char(&key, '\0');
    ha_put(&key, object.build_id ? object.build_id : "");
    if (object.earlier.image || (object.earlier.is_lost && !object.build_id))
        ha_putf(&key, " %p", (void *)object.earlier.image);
    NEED(!key.failed);
    mapping->object = ha_text_map_get(&processes->object_of_key, ha_buffer_str(&key));
    if (mapping->object != HA_NONE)
        return NULL;
    object.base = mapping->start - mapping->file_offset;
    NEED(object.path = ha_arena_copy(&processes->arena, key.data, key.size, 1));
    uint32_t *index = ha_text_map_place(&processes->object_of_key, (ha_str){object.path, key.size});
    NEED(index);
    TRY(add_object(processes, object, index));
    mapping->object = *index;
    return NULL;
}

ha_error *ha_processes_map(struct ha_processes *processes, struct ha_recorded_mapping mapping,
                           ha_str path, const char *build_id)
{
    if (mapping.start >= mapping.end)
        return NULL;
    path = ha_without_deleted(path);
    struct ha_object object = {.kind = kind_of_path(path), .build_id = build_id};
    object.earlier =
        ha_earlier_file_of(processes->earlier, mapping.pid, mapping.start, mapping.moment.time);
    mapping.object = HA_OBJECT_ANONYMOUS;
    if (object.kind != HA_OBJECT_ANONYMOUS)
        TRY(find_object(processes, object, path, &mapping));
    bool of_jit = object.kind == HA_OBJECT_MARKER || object.kind == HA_OBJECT_INJECTED;
    ha_mapping_list *list = of_jit ? &processes->jit_files : &processes->mappings;
    NEED(list->count < HA_NONE / 2 && ha_vec_push(list, mapping));
    return NULL;
}

ha_error *ha_processes_map_kernel(struct ha_processes *processes,
                                  struct ha_recorded_mapping mapping, ha_str path,
                                  const char *build_id)
{
    if (!ha_str_skip(&path, kernel_path)) {
        TRY(find_object(processes, (struct ha_object){.kind = HA_OBJECT_MODULE}, path, &mapping));
        NEED(ha_vec_push(&processes->modules, mapping));
        return NULL;
    }
    processes->objects.items[HA_OBJECT_KERNEL].build_id = build_id;
    processes->kernel_anchor_address = mapping.file_offset;
    NEED(processes->kernel_anchor = ha_arena_str(&processes->arena, path));
    return NULL;
}

ha_error *ha_processes_add_build_id(struct ha_processes *processes, ha_str path,
                                    const char *build_id)
{
    const char *kept = ha_arena_str(&processes->arena, ha_without_deleted(path));
    NEED(kept && ha_vec_push(&processes->build_ids, build_id));
    uint32_t *index = ha_text_map_place(&processes->build_id_of_path, ha_str_of(kept));
    NEED(index);
    *index = (uint32_t)processes->build_ids.count - 1;
    return NULL;
}

ha_error *ha_processes_start(struct ha_processes *processes, uint32_t pid, uint32_t parent,
                             struct ha_moment moment)
{
    NEED(ha_vec_push(&processes->list, (struct ha_sampled_process){pid, parent, moment}));
    return NULL;
}

ha_error *ha_processes_note_sampled(struct ha_processes *processes, uint32_t pid)
{
    uint32_t *seen = ha_map_place(&processes->sampled_pids, pid, 0);
    NEED(seen && (*seen != HA_NONE || ha_vec_push(&processes->sampled, pid)));
    *seen = 0;
    return NULL;
}

static int compare_mappings(const void *left, const void *right)
{
    const struct ha_recorded_mapping *a = left, *b = right;
    return a->pid != b->pid ? HA_ORDER(a->pid, b->pid) : ha_compare_moments(a->moment, b->moment);
}

static int compare_processes(const void *left, const void *right)
{
    const struct ha_sampled_process *a = left, *b = right;
    return a->pid != b->pid ? HA_ORDER(a->pid, b->pid) : ha_compare_moments(a->born, b->born);
}

static void sort_mappings(ha_mapping_list *list, bool timed)
{
    for (size_t i = 0; !timed && i < list->count; i++)
        list->items[i].moment.time = list->items[i].moment.position;
    ha_vec_sort(list, compare_mappings);
}

/* Any pid may have been running before the first record about it. */
static ha_error *start_earliest(struct ha_processes *processes)
{
    ha_vec_each (mapping, &processes->mappings) {
        bool first = mapping == processes->mappings.items || mapping[-1].pid != mapping->pid;
        if (first && ha_map_get(&processes->sampled_pids, mapping->pid, 0) == HA_NONE)
            TRY(ha_processes_start(processes, mapping->pid, HA_NONE, (struct ha_moment){0}));
    }
    ha_vec_each (pid, &processes->sampled)
        TRY(ha_processes_start(processes, *pid, HA_NONE, (struct ha_moment){0}));
    return NULL;
}

static ha_error *build_process(struct ha_processes *processes, struct ha_sampled_process *process)
{
    bool is_last = process == &ha_vec_last(&processes->list) || process[1].pid != process->pid;
    size_t count;
    const struct ha_recorded_mapping *own =
        ha_mappings_of(&processes->mappings, process->pid, &count);
    size_t first = HA_FIRST_WHERE(i, count, own[i].moment.time >= process->born.time);
    size_t end = HA_FIRST_WHERE(i, count, !is_last && own[i].moment.time >= process[1].born.time);
    process->last_time = is_last ? UINT64_MAX : process[1].born.time - 1;
    if (process->parent_pid != HA_NONE)
        process->parent = ha_processes_find(processes, process->parent_pid, process->born.time);
    return ha_timeline_build(&process->timeline, own ? own + first : NULL, (uint32_t)(end - first),
                             &processes->arena);
}

ha_error *ha_processes_finish(struct ha_processes *processes, bool timed)
{
    ha_vec_each (object, &processes->objects) {
        uint32_t listed = ha_text_map_get(&processes->build_id_of_path, ha_str_of(object->path));
        if (!object->build_id && listed != HA_NONE)
            object->build_id = processes->build_ids.items[listed];
    }
    sort_mappings(&processes->mappings, timed);
    sort_mappings(&processes->jit_files, timed);
    TRY(start_earliest(processes));
    for (size_t i = 0; !timed && i < processes->list.count; i++)
        processes->list.items[i].born.time = processes->list.items[i].born.position;
    ha_vec_sort(&processes->list, compare_processes);
    ha_vec_each (process, &processes->list)
        TRY(build_process(processes, process));
    return NULL;
}

ha_error *ha_processes_add_jit(struct ha_processes *processes, uint32_t pid, struct ha_image *image)
{
    uint32_t object = 0;
    TRY(add_object(processes, (struct ha_object){HA_OBJECT_JIT, "", .jit = image}, &object));
    struct ha_sampled_process *list = processes->list.items;
    size_t at = HA_FIRST_WHERE(i, processes->list.count, list[i].pid >= pid);
    bool has_code = image->symbols.count && image->symbols.items[0].bytes;
    for (; at < processes->list.count && list[at].pid == pid; at++) {
        uint32_t *jit = list[at].jit;
        if (!jit[0] || (has_code && !jit[1])) {
            jit[1] = jit[0];
            jit[0] = object;
        } else if (!jit[1]) {
            jit[1] = object;
        }
    }
    return NULL;
}

const struct ha_sampled_process *ha_processes_find(const struct ha_processes *processes,
                                                   uint32_t pid, uint64_t time)
{
    const struct ha_sampled_process *list = processes->list.items;
    size_t after =
        HA_FIRST_WHERE(i, processes->list.count,
                       list[i].pid > pid || (list[i].pid == pid && list[i].born.time > time));
    return after && list[after - 1].pid == pid ? &list[after - 1] : NULL;
}

const struct ha_recorded_mapping *ha_sampled_mapping(const struct ha_sampled_process *process,
                                                     uint64_t address, uint64_t time,
                                                     struct ha_validity *valid)
{
    const struct ha_recorded_mapping *found =
        ha_timeline_find(&process->timeline, address, time, valid);
    struct ha_validity inherited = *valid;
    for (unsigned depth = 0; !found && process->parent && depth < HA_MAX_FORK_DEPTH; depth++) {
        found =
            ha_timeline_find(&process->parent->timeline, address, process->born.time, &inherited);
        process = process->parent;
    }
    valid->first_address = inherited.first_address;
    valid->last_address = inherited.last_address;
    return found;
}

const struct ha_recorded_mapping *ha_mappings_of(const ha_mapping_list *list, uint32_t pid,
                                                 size_t *count)
{
    size_t first = HA_FIRST_WHERE(i, list->count, list->items[i].pid >= pid);
    *count = HA_FIRST_WHERE(i, list->count, list->items[i].pid > pid) - first;
    return *count ? list->items + first : NULL;
}
