/*
 * Reaching definitions. A value is known by the set of rows that may have made it, and partners
 * count as one row, so equal sets mean equal values wherever each side keeps them.
 */
#include "diff/values/paths.h"

/* For all blocks and places together; a larger function is not followed. */
enum { MOST_SETS = 1 << 21, MOST_PASSES = 50 };

/* A set of hashes: its two ends, and a Bloom filter of them all. Zero is empty. */
struct origins {
    uint32_t highest, lowest_inverted, bits;
    uint32_t altered; /* see struct ha_provenance */
};

struct solver {
    struct ha_paths *paths;
    const struct ha_origin_rules *rules;
    uint8_t location[HA_FIRST_SPECIAL_REGISTER]; /* by family; slots come after the registers */
    uint32_t first_slot, location_count;
    uint32_t *block_of; /* by item: the block that starts there, or HA_NONE */
    struct origins *entries, *state;
    uint8_t *marks; /* by block */
};

enum { REACHED = 1, STALE = 2 };

static void solver_deinit(struct solver *solver)
{
    free(solver->block_of);
    free(solver->entries);
    free(solver->state);
    free(solver->marks);
}

static struct origins only(uint64_t origin, uint64_t part)
{
    uint64_t hash = ha_hash_mix(origin, part);
    return (struct origins){(uint32_t)hash, ~(uint32_t)hash,
                            1u << (hash >> 32 & 31) | 1u << (hash >> 37 & 31)};
}

/* What a row that only one side has makes of its inputs. */
static struct origins altered(struct origins inputs)
{
    uint32_t ends = 1u << inputs.highest % 32 | 1u << ~inputs.lowest_inverted % 32;
    uint32_t sources = inputs.altered | (inputs.bits ? ends : 0);
    return (struct origins){.altered = sources ? sources : 1};
}

/* Whether that added anything. */
static bool join(struct origins *to, struct origins more)
{
    struct origins before = *to;
    *to = (struct origins){HA_MAX(to->highest, more.highest),
                           HA_MAX(to->lowest_inverted, more.lowest_inverted), to->bits | more.bits,
                           to->altered | more.altered};
    return memcmp(&before, to, sizeof before) != 0;
}

static struct ha_provenance summary_of(struct origins set)
{
    uint64_t hash = ha_hash_mix((uint64_t)set.highest << 32 | set.lowest_inverted, set.bits);
    return (struct ha_provenance){set.bits ? (uint32_t)hash | 1 : 0, set.altered};
}

/* What a slot holds before any store: an argument, or what a callee put into an object. */
static uint64_t first_contents(const struct solver *solver, const struct ha_stack_slot *slot)
{
    if (slot->place >= 0 && slot->place <= INT32_MAX)
        return (uint64_t)slot->place + 1;
    uint64_t home = ha_slot_home(solver->paths, slot);
    return home || !solver->rules->is_exact ? home : (uint64_t)slot->place;
}

/* A path that never runs would bring in what other places held, so those start empty. */
static void set_entry(const struct solver *solver, struct origins *state)
{
    enum { OF_REGISTER = 1 << 30, OF_SLOT };
    const struct ha_paths *paths = solver->paths;
    ha_register_set given = solver->rules->is_exact ? paths->used : paths->convention->arguments;
    ha_each_register (family, given & paths->used)
        join(&state[solver->location[family]], only(OF_REGISTER, (uint64_t)family));
    ha_vec_each (slot, &paths->slots) {
        uint64_t contents = first_contents(solver, slot);
        if (contents)
            join(&state[solver->first_slot + (slot - paths->slots.items)], only(OF_SLOT, contents));
    }
}

static struct origins slot_origins(const struct solver *solver, const struct ha_item_use *item)
{
    struct origins found = {0};
    for (uint32_t i = 0; item->loads && i < item->slot_count; i++)
        join(&found, solver->state[solver->first_slot + item->first_slot + i]);
    return found;
}

static struct origins inputs_of(const struct solver *solver, const struct ha_item_use *item)
{
    struct origins found = slot_origins(solver, item);
    ha_each_register (family, item->reads)
        join(&found, solver->state[solver->location[family]]);
    return found;
}

/*
 * 0 for a row that passes on its inputs. A constant is the same wherever it is made, and so is a
 * row that only moved.
 */
static uint64_t origin_of(const struct solver *solver, uint32_t index)
{
    const struct ha_origin_rules *rules = solver->rules;
    const struct ha_item *item = &solver->paths->form->items[index];
    const struct ha_item_use *use = &solver->paths->items[index];
    bool is_first = solver->paths->form == rules->first;
    bool is_constant = !use->reads && !use->loads && !use->reads_memory && !use->takes_address &&
                       item->flow == HA_FLOW_NEXT;
    if (!rules->is_exact && use->is_copy)
        return 0;
    if (!rules->is_exact && use->takes_address && !use->reads && use->first_slot != HA_NONE)
        return solver->paths->objects.items[use->first_slot].identity;
    if (!rules->is_exact && is_constant &&
        (!ha_has_counterpart(item) || item->partner->shape == item->shape))
        return item->shape;
    if (ha_has_counterpart(item))
        return (uint64_t)((is_first ? item : item->partner) - rules->first->items) + 1;
    return ha_map_get(&rules->lone_shapes[is_first], item->shape, 0) != HA_NONE ? item->shape : 0;
}

/* Tells apart the results of one row, by their places among its operands. */
static uint64_t result_number(const struct ha_instruction *row, const struct ha_item_use *item,
                              unsigned family)
{
    if (!(item->writes & (item->writes - 1)) && item->writes >> family & 1)
        return 0;
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].kind == HA_TOKEN_REGISTER && row->tokens[i].value == family &&
            item->writes >> family & 1)
            return i;
    }
    return UINT16_MAX + family;
}

/* A compiler that knows the callee keeps values in any register that it leaves alone. */
static ha_register_set lost_in_call(const struct solver *solver)
{
    const struct ha_paths *paths = solver->paths;
    return paths->used &
           (solver->rules->is_exact ? ~paths->convention->preserved : paths->convention->results);
}

static void run_item(struct solver *solver, uint32_t index)
{
    const struct ha_paths *paths = solver->paths;
    const struct ha_item_use *item = &paths->items[index];
    const struct ha_instruction *row = ha_item_row(paths->form, &paths->form->items[index]);
    ha_register_set writes = item->writes | (row->flow == HA_FLOW_CALL ? lost_in_call(solver) : 0);
    if (!writes && !item->stores)
        return;
    uint64_t origin = origin_of(solver, index);
    struct origins passed = origin ? (struct origins){0} : inputs_of(solver, item);
    passed = item->is_copy ? passed : altered(passed);
    ha_each_register (family, writes)
        solver->state[solver->location[family]] =
            origin ? only(origin, result_number(row, item, (unsigned)family)) : passed;
    for (uint32_t i = item->first_slot; item->stores && i < item->first_slot + item->slot_count;
         i++)
        solver->state[solver->first_slot + i] =
            origin ? only(origin, (uint64_t)(paths->slots.items[i].place - item->place)) : passed;
}

static void keep_values(const struct solver *solver, uint32_t index)
{
    const struct ha_item_use *item = &solver->paths->items[index];
    struct ha_provenance *value = &solver->paths->values[item->first_value];
    *value++ = summary_of(slot_origins(solver, item));
    ha_each_register (family, item->observed)
        *value++ = summary_of(solver->state[solver->location[family]]);
}

static struct origins *entry_of(const struct solver *solver, uint32_t block)
{
    return &solver->entries[(size_t)block * solver->location_count];
}

static void flow_into(struct solver *solver, uint32_t block)
{
    struct origins *entry = entry_of(solver, block);
    bool grows = !(solver->marks[block] & REACHED);
    for (uint32_t i = 0; i < solver->location_count; i++)
        grows |= join(&entry[i], solver->state[i]);
    solver->marks[block] |= grows ? REACHED | STALE : 0;
}

/* A block runs on past its branches, up to the next label. */
static void run_block(struct solver *solver, uint32_t first, bool is_last_run)
{
    const struct ha_form *form = solver->paths->form;
    memcpy(solver->state, entry_of(solver, solver->block_of[first]),
           solver->location_count * sizeof *solver->state);
    for (uint32_t i = first; i <= form->count && (i == first || solver->block_of[i] == HA_NONE);
         i++) {
        if (is_last_run)
            keep_values(solver, i);
        if (i == form->count)
            return;
        run_item(solver, i);
        ha_each_successor (to, form, i) {
            if (!is_last_run && solver->block_of[to] != HA_NONE)
                flow_into(solver, solver->block_of[to]);
        }
    }
}

/* Gives whether any block had to run. With `from_anywhere`, code that nothing reaches starts too.
 */
static bool run_pass(struct solver *solver, bool from_anywhere)
{
    bool has_run = false;
    for (uint32_t i = 0; i <= solver->paths->form->count; i++) {
        uint32_t block = solver->block_of[i];
        if (block == HA_NONE)
            continue;
        if (!solver->marks[block] && (!i || from_anywhere)) {
            if (!i || solver->rules->is_exact)
                set_entry(solver, entry_of(solver, block));
            solver->marks[block] = REACHED | STALE;
        }
        if (solver->marks[block] & STALE) {
            solver->marks[block] = REACHED;
            run_block(solver, i, false);
            has_run = true;
        }
    }
    return has_run;
}

static bool settle(struct solver *solver, bool from_anywhere)
{
    for (unsigned pass = 0; pass < MOST_PASSES; pass++) {
        if (!run_pass(solver, from_anywhere))
            return true;
    }
    return false;
}

static uint32_t number_blocks(struct solver *solver)
{
    const struct ha_form *form = solver->paths->form;
    uint32_t count = 0;
    for (uint32_t i = 0; i <= form->count; i++) {
        bool starts = !i || form->items[i].labelled || !ha_flow_goes_on(form->items[i - 1].flow);
        solver->block_of[i] = starts ? count++ : HA_NONE;
    }
    return count;
}

static ha_error *keep_all_values(struct solver *solver)
{
    struct ha_paths *paths = solver->paths;
    size_t count = 0;
    for (uint32_t i = 0; i <= paths->form->count; i++) {
        paths->items[i].first_value = (uint32_t)count;
        count += 1 + ha_count_registers(paths->items[i].observed);
    }
    NEED(paths->values = calloc(count, sizeof *paths->values));
    for (uint32_t i = 0; i <= paths->form->count; i++) {
        if (solver->block_of[i] != HA_NONE)
            run_block(solver, i, true);
    }
    return NULL;
}

ha_error *ha_find_origins(struct ha_paths *paths, const struct ha_origin_rules *rules)
{
    HA_SCOPED(solver_deinit) struct solver solver = {paths, rules};
    ha_each_register (family, paths->used)
        solver.location[family] = (uint8_t)solver.first_slot++;
    solver.location_count = solver.first_slot + (uint32_t)paths->slots.count;
    NEED(solver.block_of = calloc((size_t)paths->form->count + 1, sizeof *solver.block_of));
    size_t blocks = number_blocks(&solver);
    if (HA_MAX(blocks, paths->form->count / 8) * solver.location_count > MOST_SETS)
        return NULL;
    NEED(solver.entries = calloc(blocks * solver.location_count + 1, sizeof *solver.entries));
    NEED(solver.state = calloc(solver.location_count + 1, sizeof *solver.state));
    NEED(solver.marks = calloc(blocks, sizeof *solver.marks));
    return settle(&solver, false) && settle(&solver, true) ? keep_all_values(&solver) : NULL;
}

struct ha_provenance ha_register_value(const struct ha_paths *paths, uint32_t index,
                                       unsigned family)
{
    const struct ha_item_use *item = &paths->items[index];
    ha_register_set bit = ha_register_bit(family);
    return paths->values[item->first_value + 1 + ha_count_registers(item->observed & (bit - 1))];
}

struct ha_provenance ha_slot_value(const struct ha_paths *paths, uint32_t index)
{
    return paths->values[paths->items[index].first_value];
}
