/* Which function on one side is which on the other: by name where it can be, else by code. */
#include "base/brackets.h"
#include "diff/pair/likeness.h"
#include "diff/pair/passes.h"
#include "runtime/runtime.h"

#include <math.h>

enum { MOST_GROWTH = 3, SMALL_BYTES = 64 };

/* In a profile, a colder function is missing from one side by chance, not for having a new name. */
static const double least_share_to_guess = 0.01, least_share_across_tiers = 0.05;

static uint64_t by_title(const struct ha_unit *unit)
{
    const struct ha_function *function = unit->function;
    /* A position is a name only within one build. */
    if (ha_is_nameless(unit) && function->image->kind == HA_IMAGE_ELF && !function->image->build_id)
        return 0;
    return ha_mix_text(ha_title_key(function),
                       ha_is_nameless(unit) ? function->image->build_id : NULL);
}

static uint64_t by_full_name(const struct ha_unit *unit)
{
    const struct ha_symbol *symbol = unit->function->symbol;
    uint64_t title = by_title(unit);
    return title ? ha_mix_text(ha_mix_text(title, symbol->name), symbol->signature) : 0;
}

static uint64_t by_name_and_place(const struct ha_unit *unit)
{
    uint64_t name = by_full_name(unit);
    return name ? ha_mix_text(ha_mix_text(name, ha_function_object(unit->function)),
                              unit->function->symbol->job)
                : 0;
}

static uint64_t stem_of(const struct ha_unit *unit, bool keep_parts)
{
    const struct ha_function *function = unit->function;
    if (ha_is_nameless(unit))
        return 0;
    uint64_t stem = ha_mix_text(ha_stem_key(function->name, keep_parts), function->symbol->tier);
    /* Two profiles may each have sampled another of a binary's functions of one name. */
    bool is_one_of_several = !isnan(unit->share) && function->image->kind == HA_IMAGE_ELF;
    return ha_mix_text(stem, is_one_of_several ? function->symbol->variant : NULL);
}

static uint64_t by_stem(const struct ha_unit *unit)
{
    return stem_of(unit, true);
}

static uint64_t by_bare_stem(const struct ha_unit *unit)
{
    return stem_of(unit, false);
}

/* A function keeps its name when its parameters change. */
static uint64_t by_name_without_parameters(const struct ha_unit *unit)
{
    ha_str name = ha_str_of(unit->function->name), before = {0};
    ha_each_part (part, name, "(") {
        if (part.bracket)
            before = ha_str_slice(name, 0, part.start);
    }
    return before.data && unit->share >= least_share_to_guess
               ? ha_mix_text(ha_hash_str(before), unit->function->symbol->tier)
               : 0;
}

static uint64_t by_name_across_tiers(const struct ha_unit *unit)
{
    return ha_is_nameless(unit) || unit->share < least_share_across_tiers ||
                   (unit->function->symbol->variant && !unit->function->symbol->tier)
               ? 0
               : ha_stem_key(unit->function->name, true);
}

static uint64_t by_exact_code(const struct ha_unit *unit)
{
    return unit->fingerprint && unit->fingerprint->instructions ? unit->fingerprint->exact_digest
                                                                : 0;
}

static uint64_t by_code(const struct ha_unit *unit)
{
    return by_exact_code(unit) ? unit->fingerprint->digest : 0;
}

static uint64_t if_hot(const struct ha_unit *unit)
{
    return unit->share >= least_share_to_guess;
}

static uint64_t if_nameless(const struct ha_unit *unit)
{
    return ha_is_nameless(unit);
}

static uint64_t if_more_than_a_return(const struct ha_unit *unit)
{
    return unit->fingerprint && unit->fingerprint->instructions > 1;
}

struct unit_lists {
    ha_unit_list of[HA_SIDES];
};

static void unit_lists_deinit(struct unit_lists *lists)
{
    for (int side = 0; side < HA_SIDES; side++)
        ha_vec_free(&lists->of[side]);
}

/* Where a name is not enough, as for static functions, code decides, and then the order. */
static ha_error *pair_by_name(struct ha_diff_state *state, ha_unit_list *lists, ha_unit_key *key)
{
    HA_SCOPED(unit_lists_deinit) struct unit_lists unsure = {0};
    TRY(ha_run_pass(lists, (struct ha_pass){.key = key}, unsure.of));
    TRY(ha_take_fingerprints(state, unsure.of));
    TRY(ha_run_pass(unsure.of, (struct ha_pass){key, by_exact_code, HA_IN_ORDER}, NULL));
    TRY(ha_run_pass(unsure.of, (struct ha_pass){key, NULL, HA_BY_LIKENESS}, NULL));
    ha_drop_paired(lists);
    return ha_run_pass(lists, (struct ha_pass){key, NULL, HA_IN_ORDER}, NULL);
}

/* So few samples may have missed its counterpart, and hit only other code of its name. */
static bool may_meet_namesake(const struct ha_unit *unit)
{
    enum { ENOUGH_SAMPLES = 5 };
    const struct ha_function *function = unit->function;
    const struct ha_symbol *symbol = function->symbol;
    return symbol->runtime && symbol->runtime->has_namesakes && symbol->variant &&
           !isnan(unit->share) && function->self->samples < ENOUGH_SAMPLES;
}

/* Such code pairs only with the same code, and is then left out. */
static ha_error *pair_rare_namesakes(struct ha_diff_state *state, ha_unit_list *lists)
{
    HA_SCOPED(unit_lists_deinit) struct unit_lists all = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &lists[side]) {
            const struct ha_runtime *runtime = (*unit)->function->symbol->runtime;
            if (runtime && runtime->has_namesakes && !(*unit)->problem && !isnan((*unit)->share))
                NEED(ha_vec_push(&all.of[side], *unit));
        }
    }
    TRY(ha_take_fingerprints(state, all.of));
    TRY(ha_run_pass(all.of, (struct ha_pass){by_name_and_place, by_exact_code, HA_IN_ORDER}, NULL));
    TRY(ha_run_pass(all.of, (struct ha_pass){by_name_and_place, by_code, HA_IN_ORDER}, NULL));
    for (int side = 0; side < HA_SIDES; side++) {
        size_t count = 0;
        ha_vec_each (unit, &lists[side]) {
            if (!(*unit)->partner && !may_meet_namesake(*unit))
                lists[side].items[count++] = *unit;
        }
        lists[side].count = count;
    }
    return NULL;
}

/*
 * A numbered function without a namesake shows that the numbers have shifted. Then those of its
 * stem are parted again, for their code to decide.
 */
static ha_error *part_renumbered(struct ha_diff_state *state, ha_unit_list *lists)
{
    HA_AUTO_FREE struct ha_map shifted = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &lists[side]) {
            if (ha_is_nameless(*unit) || !ha_has_counter((*unit)->function->name))
                continue;
            uint32_t *place = ha_map_place(&shifted, by_stem(*unit), 0);
            NEED(place);
            *place = 0;
        }
    }
    for (int side = 0; shifted.count && side < HA_SIDES; side++) {
        lists[side].count = 0;
        ha_vec_each (unit, &state->sides[side].units) {
            if (unit->partner && ha_has_counter(unit->function->name) &&
                ha_map_get(&shifted, by_stem(unit), 0) != HA_NONE) {
                unit->partner->partner = NULL;
                unit->partner = NULL;
            }
            NEED(unit->partner || ha_vec_push(&lists[side], unit));
        }
    }
    return NULL;
}

/* Several functions of one name are left to the passes that look at their code. */
static bool may_be_aliases(const struct ha_unit *base, const struct ha_unit *changed)
{
    return !base->partner && base->binary_key == changed->binary_key &&
           strcmp(base->function->symbol->name, changed->function->symbol->name) != 0;
}

/* Which of a function's names comes first can differ between builds. */
static ha_error *pair_by_alias(ha_unit_list *lists)
{
    HA_AUTO_FREE struct ha_text_map names = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        for (uint32_t i = 0; i < lists[side].count; i++) {
            struct ha_unit *unit = lists[side].items[i];
            const char *const *alias = unit->function->symbol->aliases;
            const char *name = ha_is_nameless(unit) || unit->function->symbol->tier
                                   ? NULL
                                   : unit->function->symbol->name;
            for (; name && !unit->partner; name = alias ? *alias++ : NULL) {
                uint32_t *holder = ha_text_map_place(&names, ha_str_of(name));
                NEED(holder);
                if (side == HA_BASE)
                    *holder = i;
                else if (*holder != HA_NONE && may_be_aliases(lists[HA_BASE].items[*holder], unit))
                    ha_pair_up(lists[HA_BASE].items[*holder], unit);
            }
        }
    }
    ha_drop_paired(lists);
    return NULL;
}

static bool is_alone_and_nameless(const struct ha_unit *unit, const struct ha_side_state *side)
{
    return unit >= side->units.items && unit < side->units.items + side->units.count &&
           !unit->partner && ha_is_nameless(unit);
}

/* Equally many nameless functions between the same two neighbours are the same ones, rewritten. */
static void pair_by_neighbours(struct ha_diff_state *state)
{
    const struct ha_side_state *sides = state->sides;
    ha_vec_each (before, &sides[HA_BASE].units) {
        if (!before->partner)
            continue;
        struct ha_unit *a = before + 1, *b = before->partner + 1;
        size_t count = 0;
        while (is_alone_and_nameless(a + count, &sides[HA_BASE]) &&
               is_alone_and_nameless(b + count, &sides[HA_NEW]))
            count++;
        bool ends[] = {a + count > &ha_vec_last(&sides[HA_BASE].units),
                       b + count > &ha_vec_last(&sides[HA_NEW].units)};
        if (ends[0] || ends[1] ? ends[0] == ends[1] : a[count].partner == b + count) {
            while (count--) {
                uint64_t x = ha_code_weight(a[count].function),
                         y = ha_code_weight(b[count].function);
                if (HA_MAX(x, y) <= MOST_GROWTH * HA_MIN(x, y) + SMALL_BYTES)
                    ha_pair_up(a + count, b + count);
            }
        }
    }
}

/* Stubs all look alike. */
static bool may_be_guessed(const struct ha_unit *unit)
{
    return !unit->problem && !unit->is_guest && !(unit->share < least_share_to_guess) &&
           !ha_is_named_stub(unit) && !ha_str_ends(ha_str_of(unit->function->name), "@plt");
}

static ha_error *pair_by_code(struct ha_diff_state *state, const ha_unit_list *lists)
{
    HA_SCOPED(unit_lists_deinit) struct unit_lists left = {0};
    bool any_nameless = false;
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &lists[side]) {
            any_nameless |= ha_is_nameless(*unit);
            if (may_be_guessed(*unit))
                NEED(ha_vec_push(&left.of[side], *unit));
        }
    }
    if (!left.of[HA_BASE].count || !left.of[HA_NEW].count)
        return NULL;
    TRY(ha_take_fingerprints(state, left.of));
    TRY(ha_run_pass(left.of, (struct ha_pass){by_exact_code, if_more_than_a_return}, NULL));
    TRY(ha_pair_twins(state));
    ha_drop_paired(left.of);
    TRY(ha_run_pass(left.of, (struct ha_pass){by_exact_code, if_nameless, HA_BY_GUESS}, NULL));
    TRY(ha_run_pass(left.of, (struct ha_pass){by_code, if_nameless, HA_IN_ORDER}, NULL));
    TRY(ha_pair_by_likeness(left.of));
    if (any_nameless && !state->sides[HA_BASE].is_sampled && !state->sides[HA_NEW].is_sampled)
        pair_by_neighbours(state);
    return NULL;
}

static bool has_alias(const struct ha_unit *unit, const char *name)
{
    for (const char *const *alias = unit->function->symbol->aliases; alias && *alias; alias++) {
        if (strcmp(*alias, name) == 0)
            return true;
    }
    return false;
}

static ha_error *add_links(struct ha_diff_state *state)
{
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &state->sides[side].units) {
            if (!unit->partner || unit->was_inlined || unit->partner->was_inlined)
                continue;
            struct ha_link link = {unit->partner->function->name, by_code(unit), unit->function};
            link.is_alias = has_alias(unit, unit->partner->function->symbol->name) ||
                            has_alias(unit->partner, unit->function->symbol->name);
            TRY(ha_links_add(&state->links, side, unit->function->name, link));
        }
    }
    return NULL;
}

/*
 * Two profiles may each have sampled one of two libraries' functions of a name. So where both ran
 * in a binary of one name, its functions pair only among themselves; and where that is one build,
 * each only with itself.
 */
static ha_error *confine_to_binaries(struct ha_diff_state *state, int side)
{
    HA_AUTO_FREE struct ha_map others = {0};
    ha_vec_each (unit, &state->sides[!side].units) {
        const struct ha_image *image = unit->function->image;
        for (int is_build = 0; image->kind == HA_IMAGE_ELF && is_build < 2; is_build++) {
            uint32_t *place = ha_map_place(&others, ha_mix_text(0, image->name),
                                           is_build ? ha_image_build_key(image) : 0);
            NEED(place);
            *place = 0;
        }
    }
    ha_vec_each (unit, &state->sides[side].units) {
        const struct ha_image *image = unit->function->image;
        uint64_t name = ha_mix_text(0, image->name);
        if (image->kind != HA_IMAGE_ELF || ha_map_get(&others, name, 0) == HA_NONE)
            continue;
        uint64_t build = ha_image_build_key(image);
        bool is_one_build = build && ha_map_get(&others, name, build) != HA_NONE;
        unit->binary_key = is_one_build ? ha_hash_mix(name, unit->function->symbol->address) : name;
    }
    return NULL;
}

/* Two lone functions are meant to be compared, unless both are named by an object file. */
static bool are_meant_as_a_pair(const struct ha_diff_state *state)
{
    const ha_options *options = state->diff.options;
    if (state->sides[HA_BASE].units.count != 1 || state->sides[HA_NEW].units.count != 1)
        return false;
    return options->base_function || options->new_function ||
           (state->sides[HA_BASE].units.items->function->symbol->listed ||
            state->sides[HA_NEW].units.items->function->symbol->listed);
}

ha_error *ha_pair_units(struct ha_diff_state *state)
{
    static ha_unit_key *const names[] = {by_name_and_place, by_full_name, by_title};
    static ha_unit_key *const stems[] = {by_stem, by_bare_stem};
    if (are_meant_as_a_pair(state)) {
        ha_pair_up(state->sides[HA_BASE].units.items, state->sides[HA_NEW].units.items);
        return NULL;
    }
    HA_SCOPED(unit_lists_deinit) struct unit_lists left = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        struct ha_side_state *own = &state->sides[side];
        if (own->is_sampled && state->sides[!side].is_sampled) {
            TRY(confine_to_binaries(state, side));
            NEED(ha_vec_reserve(&own->units, own->units.count + state->sides[!side].units.count));
        }
        ha_vec_each (unit, &state->sides[side].units)
            NEED(ha_vec_push(&left.of[side], unit));
    }
    TRY(pair_rare_namesakes(state, left.of));
    for (size_t i = 0; i < HA_COUNT(names); i++)
        TRY(pair_by_name(state, left.of, names[i]));
    if (!state->sides[HA_BASE].is_sampled && !state->sides[HA_NEW].is_sampled)
        TRY(part_renumbered(state, left.of));
    TRY(pair_by_alias(left.of));
    /* A clone that took over the work is a better partner than an original that never ran. */
    TRY(ha_run_pass(left.of, (struct ha_pass){by_bare_stem, if_hot}, NULL));
    TRY(ha_find_counterparts(state, left.of));
    ha_drop_paired(left.of);
    for (size_t i = 0; i < HA_COUNT(stems); i++)
        TRY(pair_by_name(state, left.of, stems[i]));
    TRY(ha_run_pass(left.of, (struct ha_pass){.key = by_name_across_tiers}, NULL));
    TRY(ha_run_pass(left.of, (struct ha_pass){.key = by_name_without_parameters}, NULL));
    TRY(ha_find_inlining(state));
    ha_drop_paired(left.of);
    TRY(pair_by_code(state, left.of));
    return add_links(state);
}
