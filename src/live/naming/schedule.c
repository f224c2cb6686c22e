#include "live/naming/schedule.h"

#include "live/jit_files.h"
#include "live/naming/naming.h"
#include "sampler/clock.h"

#define TIME_PER_NAMING_TIME 50
/*
 * Between rounds, a program is looked at only if it runs new code and there is time to spare. What
 * first runs after the last round gets no names, so rounds are a small share of the run apart.
 */
#define LONGEST_ROUND (100 * HA_MILLISECOND)
#define ROUNDS_PER_RUN 25

ha_error *ha_naming_sample(struct ha_program *program, const struct ha_observed_sample *sample)
{
    if (!program->naming.is_on)
        return NULL;
    program->naming.sampled = true;
    TRY(ha_naming_count(&program->naming, sample->address, sample->time, false));
    for (uint32_t i = 0; i < sample->caller_count; i++)
        TRY(ha_naming_count(&program->naming, sample->callers[i] - 1, sample->time, true));
    return NULL;
}

static ha_error *look_at(struct ha_program *program, bool is_round, uint64_t deadline)
{
    struct ha_naming *naming = &program->naming;
    if (!naming->is_on)
        return NULL;
    bool is_urgent = naming->addresses.count > naming->addresses_seen || naming->behind;
    if (is_urgent || (is_round && naming->sampled)) {
        naming->sampled = false;
        naming->addresses_seen = naming->addresses.count;
        TRY(ha_read_jit_files(program, false));
        TRY(ha_name_functions(program, deadline));
    }
    struct ha_process *process = &program->process;
    bool needs_mappings = process->remapped && (is_round || !process->mappings.count);
    return needs_mappings ? ha_process_refresh(process) : NULL;
}

static uint64_t round_time(const struct ha_live *live, uint64_t time)
{
    return HA_MIN((time - live->first_tick) / ROUNDS_PER_RUN, LONGEST_ROUND);
}

ha_error *ha_naming_tick(struct ha_live *live, uint64_t time)
{
    if (live->last_tick && time > live->last_tick)
        live->allowance += (int64_t)((time - live->last_tick) / TIME_PER_NAMING_TIME);
    live->allowance = HA_MIN(live->allowance, HA_NAMING_BURST);
    live->last_tick = time;
    live->first_tick = live->first_tick ? live->first_tick : time;
    bool is_round = time - live->last_round >= round_time(live, time);
    if (!live->programs.count || (live->allowance <= 0 && !is_round))
        return NULL;
    if (is_round)
        live->last_round = time;

    uint64_t start = ha_naming_clock();
    uint64_t deadline = start + (uint64_t)HA_MAX(live->allowance, 0);
    size_t count = live->programs.count, first = live->next_turn++;
    for (size_t i = 0; i < count; i++) {
        struct ha_program *program = live->programs.items[(first + i) % count];
        /* Work beyond the allowance lets the program go first, until it falls behind. */
        program->process.gives_way_until =
            live->allowance > 0 ? 0 : time + 2 * round_time(live, time);
        TRY(look_at(program, is_round, deadline));
        program->process.gives_way_until = 0;
    }
    live->allowance -= (int64_t)(ha_naming_clock() - start);
    live->allowance = HA_MAX(live->allowance, -HA_NAMING_BURST);
    return NULL;
}

/* Whether a tenth of the samples in JIT code fell where its runtime could not be asked any more. */
static bool has_missed_much(const struct ha_program *program)
{
    enum { FEWEST_SAMPLES = 10 };
    uint64_t all = 0, missed = 0;
    bool has_names = false;
    ha_vec_each (hosted, &program->runtimes)
        has_names |= hosted->runtime->name_address != NULL;
    ha_vec_each (task, &program->naming.tasks) {
        all += task->samples;
        missed += task->was_read ? 0 : task->samples;
    }
    return has_names && missed >= FEWEST_SAMPLES && 10 * missed >= all;
}

static void warn_of_missing_names(const struct ha_program *program)
{
    int number = program->process.memory_errno;
    if (program->naming.tasks.count && (number == EACCES || number == EPERM))
        ha_warn(program->live->warnings,
                "calls and data in the JIT code of process %u have fewer names, because its memory "
                "may not be read; let hotasm start it, or run hotasm with CAP_SYS_PTRACE",
                program->pid);
    else if (has_missed_much(program))
        ha_warn(program->live->warnings,
                "calls and data in the JIT code of process %u have fewer names, because it ended "
                "before they were read; let it run for longer",
                program->pid);
}

ha_error *ha_naming_stop(struct ha_program *program)
{
    if (!program->naming.is_on)
        return NULL;
    program->naming.is_on = false;
    TRY(ha_read_jit_files(program, true));
    TRY(ha_naming_finish(program));
    warn_of_missing_names(program);
    ha_program_close_files(program);
    return NULL;
}

ha_error *ha_naming_finish(struct ha_program *program)
{
    ha_naming_renew(&program->naming);
    return ha_name_functions(program, UINT64_MAX);
}
