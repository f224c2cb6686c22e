/* Boils a function's code down to a few hashes. */
#include "base/limits.h"
#include "base/parallel.h"
#include "diff/align/form.h"
#include "diff/align/keys.h"
#include "diff/pair/likeness.h"

struct printer {
    struct ha_lister *lister;
    struct ha_unit **units;
    struct ha_arena arenas[HA_MAX_THREADS];
    struct ha_arena *kept; /* for each worker */
};

static void printer_deinit(struct printer *printer)
{
    for (size_t i = 0; i < HA_COUNT(printer->arenas); i++)
        ha_arena_deinit(&printer->arenas[i]);
}

static void add_to_sketch(struct ha_fingerprint *print, uint32_t hash)
{
    uint32_t count = print->sketch_count;
    if (count == HA_SKETCH_SIZE && hash >= print->sketch[count - 1])
        return;
    uint32_t at = HA_FIRST_WHERE(i, count, print->sketch[i] >= hash);
    if (at < count && print->sketch[at] == hash)
        return;
    print->sketch_count = HA_MIN(count + 1, HA_SKETCH_SIZE);
    memmove(&print->sketch[at + 1], &print->sketch[at],
            (print->sketch_count - 1 - at) * sizeof hash);
    print->sketch[at] = hash;
}

static void print_form(const struct ha_form *form, struct ha_fingerprint *print)
{
    uint64_t previous = 0;
    ha_each_item (item, form) {
        const struct ha_instruction *row = ha_item_row(form, item);
        /* One side may be stripped of the names that the other has. */
        bool is_named = row->reference.to.kind == HA_REFERENT_CODE ||
                        row->reference.to.kind == HA_REFERENT_DATA;
        uint64_t key = is_named ? item->outline : item->shape;
        print->digest = ha_hash_mix(print->digest, key);
        print->exact_digest = ha_hash_mix(print->exact_digest, item->exact);
        add_to_sketch(print, (uint32_t)ha_hash_u64(key));
        add_to_sketch(print, (uint32_t)ha_hash_mix(previous, key));
        previous = key;
    }
    print->instructions = form->count;
}

static ha_error *list_nameless(const struct ha_code *code, struct ha_arena *arena,
                               struct ha_fingerprint *print)
{
    HA_AUTO_FREE HA_VEC(struct ha_nameless_use) found = {0};
    ha_each (row, code->rows, code->row_count) {
        const struct ha_reference *reference = &row->reference;
        struct ha_nameless_use one = {{reference->address},
                                      reference->to.kind == HA_REFERENT_CODE &&
                                          !ha_may_be_to_data(reference)};
        bool is_nameless = reference->to.positional || reference->to.kind == HA_REFERENT_UNNAMED ||
                           ha_is_short_text(&reference->to);
        if (is_nameless && reference->has_address && !row->is_bound &&
            (one.is_code || ha_data_use_of(code, row, &one.use)))
            NEED(ha_vec_push(&found, one));
        if (row->second && (row->second->to.positional || !row->second->to.name))
            NEED(ha_vec_push(&found,
                             (struct ha_nameless_use){{row->second->address},
                                                      row->second->to.kind == HA_REFERENT_CODE}));
    }
    print->nameless_count = (uint32_t)found.count;
    NEED(print->nameless = ha_arena_vec(arena, &found));
    return NULL;
}

static ha_error *print_unit(void *context, unsigned worker, size_t index)
{
    struct printer *printer = context;
    const struct ha_unit *unit = printer->units[index];
    unit->fingerprint->words = ha_words_of(unit->function->name);
    struct ha_arena *arena = &printer->arenas[worker];
    struct ha_code code;
    struct ha_form form;
    ha_arena_reset(arena);
    TRY(ha_lister_load(printer->lister, (struct ha_load){worker, arena, .with_data = true},
                       unit->function, &code));
    TRY(ha_form_init(&form, &code, arena));
    print_form(&form, unit->fingerprint);
    return unit->function->image->kind == HA_IMAGE_ELF
               ? list_nameless(&code, &printer->kept[worker], unit->fingerprint)
               : NULL;
}

ha_error *ha_take_fingerprints(struct ha_diff_state *state, const ha_unit_list *lists)
{
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &lists[side])
            NEED((*unit)->fingerprint = ha_arena_new(&state->arena, struct ha_fingerprint, 1));
    }
    HA_SCOPED(printer_deinit)
    struct printer printer = {.kept = state->worker_arenas};
    for (int side = 0; side < HA_SIDES; side++) {
        printer.lister = state->sides[side].lister;
        printer.units = lists[side].items;
        TRY(ha_parallel_for(state->diff.threads, lists[side].count, print_unit, &printer));
    }
    return NULL;
}
