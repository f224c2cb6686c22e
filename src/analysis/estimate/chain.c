/* The longest dependency that one pass through a loop hands to the next. */
#include "analysis/estimate/path.h"
#include "isa/descriptor.h"

#include <math.h>

/* Beside the registers, values are in the flags and in memory at addresses that the loop keeps. */
enum { FLAGS = 96, FIRST_CELL, PLACES = 128 };

struct step {
    ha_register_set reads, addresses, writes; /* a bit for each place */
    double own_latency;                       /* without its load */
};

struct cells {
    uint64_t keys[PLACES - FIRST_CELL];
    unsigned count;
    ha_register_set written; /* the registers that the loop changes */
};

static ha_register_set cell_of(struct cells *cells, const struct ha_memory_operand *memory)
{
    if (memory->is_opaque ||
        (ha_register_bit(memory->base) | ha_register_bit(memory->index)) & cells->written)
        return 0;
    uint64_t key = ha_hash_mix((uint64_t)memory->displacement, memory->base << 8 | memory->index);
    unsigned at = 0;
    while (at < cells->count && cells->keys[at] != key)
        at++;
    if (at == HA_COUNT(cells->keys))
        return 0;
    cells->keys[at] = key;
    cells->count += at == cells->count;
    return ha_register_bit(FIRST_CELL + at);
}

static void add_memory(const struct ha_loop_path *path, uint32_t index, struct cells *cells,
                       struct step *step)
{
    const struct ha_instruction *row = &path->code->rows[path->rows[index]];
    struct ha_effect effect;
    ha_effect_of(path->code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    if (!memory->present)
        return;
    ha_register_set cell = cell_of(cells, memory);
    bool only_stores = memory->is_store && !ha_has_role(row, HA_ROLE_COMMUTES) &&
                       (ha_has_role(row, HA_ROLE_COPY) || !ha_traits_of(row->arch)->wide_operands);
    step->writes |= memory->is_store ? cell : 0;
    if (only_stores) {
        step->own_latency = 1;
        return;
    }
    step->addresses = ha_register_bit(memory->base) | ha_register_bit(memory->index) | cell;
    step->own_latency = fmax(path->latencies[index] - HA_LOAD_CYCLES - 1, 1);
}

static ha_register_set find_steps(const struct ha_loop_path *path, struct step *steps)
{
    struct cells cells = {0};
    for (uint32_t i = 0; i < path->count; i++) {
        const struct ha_instruction *row = &path->code->rows[path->rows[i]];
        struct ha_register_use use;
        ha_register_use_of(path->code->syntax, row, &use);
        steps[i] = (struct step){
            .reads =
                use.reads | (ha_has_role(row, HA_ROLE_READS_FLAGS) ? ha_register_bit(FLAGS) : 0),
            .writes =
                use.writes | (ha_has_role(row, HA_ROLE_COMPARES) ? ha_register_bit(FLAGS) : 0),
            .own_latency = path->latencies[i]};
        cells.written |= use.writes;
    }
    ha_register_set written = 0;
    for (uint32_t i = 0; i < path->count; i++) {
        add_memory(path, i, &cells, &steps[i]);
        written |= steps[i].writes;
    }
    return written & ~ha_register_bit(HA_REGISTER_PC);
}

/* The cycles from the place's value before a pass to its value after it; below 0 if unrelated. */
static double follow(const struct ha_loop_path *path, const struct step *steps, unsigned place,
                     uint32_t *earlier, uint32_t *last)
{
    double ready[PLACES];
    uint32_t maker[PLACES];
    ha_register_set live = ha_register_bit(place);
    ready[place] = 0;
    maker[place] = HA_NONE;
    for (uint32_t i = 0; i < path->count; i++) {
        double done = -1;
        ha_each_register (input, (steps[i].reads | steps[i].addresses) & live) {
            bool is_address = steps[i].addresses & ha_register_bit((unsigned)input);
            double then = ready[input] + (is_address ? path->latencies[i] : steps[i].own_latency);
            earlier[i] = then > done ? maker[input] : earlier[i];
            done = fmax(done, then);
        }
        live = done < 0 ? live & ~steps[i].writes : live | steps[i].writes;
        ha_each_register (output, steps[i].writes) {
            ready[output] = done;
            maker[output] = i;
        }
    }
    *last = maker[place];
    return ready[place];
}

ha_error *ha_find_chain(const struct ha_loop_path *path, struct ha_arena *arena,
                        struct ha_estimate *estimate)
{
    HA_AUTO_FREE struct step *steps = calloc(path->count, sizeof *steps);
    HA_AUTO_FREE uint32_t *earlier = calloc(path->count, sizeof *earlier);
    uint32_t *chain = ha_arena_new(arena, uint32_t, path->count), last;
    NEED(steps && earlier && chain);
    ha_register_set written = find_steps(path, steps);
    ha_each_register (place, written) {
        double cycles = follow(path, steps, (unsigned)place, earlier, &last);
        if (cycles <= estimate->chain_cycles)
            continue;
        estimate->chain_cycles = cycles;
        for (estimate->chain_count = 0; last != HA_NONE; last = earlier[last])
            chain[path->count - ++estimate->chain_count] = path->rows[last];
        estimate->chain = chain + path->count - estimate->chain_count;
    }
    estimate->is_by_chain = estimate->chain_cycles > estimate->cycles + 0.6;
    estimate->cycles = fmax(estimate->cycles, estimate->chain_cycles);
    return NULL;
}
