#include "pipeline/live/live.h"

#include "pipeline/live/process.h"
#include "record/clock.h"
#include "record/observer.h"
#include "runtime/dotnet/dotnet.h"
#include "runtime/runtime.h"

#include <errno.h>

/* Naming may take this much CPU time at once, and earns it back at a share of the passing time. */
#define BURST ((int64_t)(60 * HA_MILLISECOND))
#define TIME_PER_NAMING_TIME 50
/* Between rounds, a process is looked at only if it runs new code and there is time to spare. */
#define ROUND (100 * HA_MILLISECOND)

struct ha_live {
    struct ha_live_shared shared;
    HA_VEC(struct ha_live_process *) processes;
    struct ha_map process_of_pid;
    int64_t allowance;
    uint64_t last_tick, last_round;
    size_t next_turn;
};

static struct ha_live_process *find_process(const struct ha_live *live, uint32_t pid)
{
    uint32_t at = ha_map_get(&live->process_of_pid, pid, 0);
    return at == HA_NONE ? NULL : live->processes.items[at];
}

/* NULL without memory. */
static struct ha_live_process *find_or_add_process(struct ha_live *live, uint32_t pid)
{
    struct ha_live_process *process = find_process(live, pid);
    if (process)
        return process;
    uint32_t *at = ha_map_place(&live->process_of_pid, pid, 0);
    if (!at || !ha_vec_reserve(&live->processes, live->processes.count + 1) ||
        !(process = malloc(sizeof *process)))
        return NULL;
    *process = (struct ha_live_process){.shared = &live->shared, .process = HA_PROCESS_INIT};
    *at = (uint32_t)live->processes.count;
    live->processes.items[live->processes.count++] = process;
    return process;
}

static void destroy_process(struct ha_live_process *process)
{
    ha_live_close_files(process);
    ha_dotnet_destroy(process->dotnet);
    ha_image_destroy(process->image);
    ha_process_deinit(&process->process);
    ha_vec_free(&process->callees);
    ha_map_deinit(&process->callee_of_call);
    ha_vec_free(&process->spots);
    ha_map_deinit(&process->spot_of_address);
    ha_vec_free(&process->fresh_spots);
    ha_vec_free(&process->heats);
    ha_map_deinit(&process->heat_of_symbol);
    ha_text_map_deinit(&process->symbol_of_name);
    free(process);
}

static void warn_if_unreadable(const struct ha_live_process *process)
{
    int number = process->process.memory_errno;
    if (process->heats.count && (number == EACCES || number == EPERM))
        ha_warn(process->shared->warnings,
                "calls and data in the JIT code of process %u have fewer names, because its memory "
                "may not be read; let hotasm start it, or run hotasm with CAP_SYS_PTRACE",
                process->process.pid);
}

/* Takes the last that can be had from the program that the process was running. */
static ha_error *stop_watching(struct ha_live_process *process)
{
    if (!process->watched)
        return NULL;
    process->watched = false;
    TRY(ha_live_read_files(process, true));
    ha_live_name_again(process);
    if (process->image)
        TRY(ha_live_name_functions(process, process->image, UINT64_MAX));
    warn_if_unreadable(process);
    ha_live_close_files(process);
    ha_dotnet_destroy(HA_TAKE(process->dotnet));
    ha_process_close_memory(&process->process);
    return NULL;
}

static bool suggests_jit(const char *path)
{
    return (path[0] != '[' && !ha_process_path_is_file(path)) ||
           ha_str_starts(ha_str_of(path), "[anon") || ha_live_is_dump(path) ||
           ha_runtime_of_file(path);
}

static ha_error *on_mapping(void *self, const struct ha_observed_mapping *mapping)
{
    struct ha_live *live = self;
    if (!suggests_jit(mapping->path))
        return NULL;
    struct ha_live_process *process = find_or_add_process(live, mapping->pid);
    NEED(process);
    if (!process->watched) {
        ha_process_deinit(&process->process);
        ha_process_init(&process->process, mapping->pid);
        process->watched = true;
    }
    process->remapped = true;
    return ha_live_notice_dump(process, mapping->path);
}

static ha_error *on_end(void *self, uint32_t pid, uint64_t time)
{
    struct ha_live_process *process = find_process(self, pid);
    return process ? stop_watching(process) : NULL;
}

static ha_error *on_sample(void *self, const struct ha_observed_sample *sample)
{
    struct ha_live_process *process = find_process(self, sample->pid);
    if (!process || !process->watched)
        return NULL;
    process->sampled = true;
    TRY(ha_live_count(process, sample->address, sample->time, false));
    for (uint32_t i = 0; i < sample->caller_count; i++)
        TRY(ha_live_count(process, sample->callers[i] - 1, sample->time, true));
    return NULL;
}

static ha_error *look_at(struct ha_live_process *process, bool is_round, uint64_t deadline)
{
    if (!process->watched)
        return NULL;
    if (process->remapped && (is_round || !process->process.mappings.count)) {
        process->remapped = false;
        TRY(ha_process_refresh(&process->process));
    }
    bool is_urgent = process->spots.count > process->spots_seen || process->behind;
    if (!is_urgent && !(is_round && process->sampled))
        return NULL;
    process->sampled = false;
    process->spots_seen = process->spots.count;
    TRY(ha_live_read_files(process, false));
    return process->image ? ha_live_name_functions(process, process->image, deadline) : NULL;
}

static ha_error *on_tick(void *self, uint64_t time)
{
    struct ha_live *live = self;
    if (live->last_tick && time > live->last_tick)
        live->allowance += (int64_t)((time - live->last_tick) / TIME_PER_NAMING_TIME);
    live->allowance = HA_MIN(live->allowance, BURST);
    live->last_tick = time;
    bool is_round = time - live->last_round >= ROUND;
    if (!live->processes.count || (live->allowance <= 0 && !is_round))
        return NULL;
    if (is_round)
        live->last_round = time;
    uint64_t start = ha_live_clock();
    uint64_t deadline = start + (uint64_t)HA_MAX(live->allowance, 0);
    size_t count = live->processes.count, first = live->next_turn++;
    for (size_t i = 0; i < count; i++)
        TRY(look_at(live->processes.items[(first + i) % count], is_round, deadline));
    live->allowance -= (int64_t)(ha_live_clock() - start);
    live->allowance = HA_MAX(live->allowance, -BURST);
    return NULL;
}

ha_error *ha_live_create(const ha_options *options, const char *folder,
                         struct ha_warnings *warnings, struct ha_live **live)
{
    HA_AUTO_FREE struct ha_live *made = calloc(1, sizeof *made);
    NEED(made);
    made->shared = (struct ha_live_shared){
        .options = options, .folder = folder, .warnings = warnings, .began = time(NULL)};
    made->allowance = BURST;
    NEED(made->shared.decoder = ha_decoder_create());
    *live = HA_TAKE(made);
    return NULL;
}

void ha_live_destroy(struct ha_live *live)
{
    if (!live)
        return;
    ha_vec_each (process, &live->processes)
        destroy_process(*process);
    ha_vec_each (binary, &live->shared.binaries)
        ha_image_destroy(binary->image);
    ha_vec_free(&live->shared.binaries);
    ha_decoder_destroy(live->shared.decoder);
    ha_vec_free(&live->processes);
    ha_map_deinit(&live->process_of_pid);
    free(live);
}

void ha_live_observer(struct ha_live *live, struct ha_observer *observer)
{
    *observer = (struct ha_observer){.self = live,
                                     .mapping = on_mapping,
                                     .exec = on_end,
                                     .exit = on_end,
                                     .sample = on_sample,
                                     .tick = on_tick};
}

bool ha_live_runs_unlisted_code(const struct ha_live *live, uint32_t pid, uint64_t address)
{
    enum { SAMPLES_WORTH_A_COPY = 3 };
    const struct ha_live_process *process = find_process(live, pid);
    if (!process || !process->dotnet || !process->image)
        return false;
    uint32_t spot = ha_map_get(&process->spot_of_address, address, 0);
    return spot != HA_NONE && process->spots.items[spot].fresh >= SAMPLES_WORTH_A_COPY &&
           !ha_image_symbol_at(process->image, address, HA_LATEST);
}

ha_error *ha_live_finish(struct ha_live *live, struct ha_loader *loader)
{
    ha_vec_each (process, &live->processes) {
        TRY(stop_watching(*process));
        if ((*process)->image && (*process)->image->symbols.count)
            TRY(ha_subject_add_image(loader->subject, HA_TAKE((*process)->image)));
    }
    loader->given_images = loader->subject->images.count;
    return NULL;
}

ha_error *ha_live_name_rest(struct ha_live *live, struct ha_loader *loader)
{
    ha_vec_each (image, &loader->subject->images) {
        struct ha_live_process *process = find_process(live, (*image)->pid);
        if (!process || (*image)->kind != HA_IMAGE_JIT)
            continue;
        ha_live_name_again(process);
        TRY(ha_live_name_functions(process, *image, UINT64_MAX));
    }
    return NULL;
}
