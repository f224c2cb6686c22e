#include "live/copies/copies.h"

#include "live/copies/match.h"
#include "runtime/runtimes.h"
#include "sampler/clock.h"

/* Whether the program keeps running at an address that its dump has not described. */
static bool runs_unlisted_stub(const struct ha_program *program, uint64_t address)
{
    enum { SAMPLES_WORTH_A_COPY = 3 };
    bool omits_stubs = false;
    ha_vec_each (hosted, &program->runtimes)
        omits_stubs |= hosted->runtime->dump_omits_stubs;
    if (!omits_stubs || !program->image)
        return false;
    uint32_t at = ha_map_get(&program->naming.index_of_address, address, 0);
    if (at == HA_NONE || program->naming.addresses.items[at].fresh < SAMPLES_WORTH_A_COPY)
        return false;
    const struct ha_mapping *mapping = ha_process_code_at(&program->process, address);
    return !(mapping && ha_mapping_is_file(mapping)) &&
           !ha_image_symbol_at(program->image, address, HA_LATEST);
}

ha_error *ha_copies_sample(struct ha_program *program, const struct ha_observed_sample *sample)
{
    struct ha_copies *copies = &program->copies;
    if (!copies->is_on || (copies->has_dump && !runs_unlisted_stub(program, sample->address)))
        return NULL;
    ha_program_open(program);
    for (uint32_t i = 0; !copies->has_dump && i < sample->caller_count; i++)
        TRY(ha_snapshots_note(&copies->snapshots, sample->callers[i] - 1, sample->time, true));
    return ha_snapshots_note(&copies->snapshots, sample->address, sample->time, false);
}

ha_error *ha_copies_update(struct ha_program *program)
{
    struct ha_copies *copies = &program->copies;
    const struct ha_snapshots *snapshots = &copies->snapshots;
    uint64_t now = ha_now();
    size_t known = copies->found.functions.count;
    TRY(ha_snapshots_update(&copies->snapshots, now));
    while (copies->sightings_asked < snapshots->sightings.count) {
        const struct ha_sighting *sighting = &snapshots->sightings.items[copies->sightings_asked++];
        TRY(ha_find_sampled_code(program, sighting->address, now));
    }
    if (copies->found.functions.count == known)
        return NULL;
    TRY(ha_image_index(program->image));
    /* New code may point into new mappings, and the kernel announces only those of code. */
    return program->has_ended ? NULL : ha_process_refresh(&program->process);
}

static bool read_last_copy(void *snapshots, uint64_t address, void *bytes, size_t size)
{
    return ha_snapshots_read(snapshots, address, HA_LATEST, bytes, size);
}

static ha_error *describe_symbols(struct ha_program *program,
                                  const struct ha_hosted_runtime *hosted)
{
    const struct ha_memory last = {&program->copies.snapshots, ha_arch_host(), read_last_copy};
    ha_vec_each (symbol, &program->image->symbols) {
        if (symbol->bytes)
            TRY(hosted->runtime->describe_code(hosted->reader, &last, &program->image->arena,
                                               symbol));
    }
    return NULL;
}

static int compare_sightings(const void *left, const void *right)
{
    const struct ha_sighting *a = left, *b = right;
    return a->address != b->address ? HA_ORDER(a->address, b->address) : HA_ORDER(a->seen, b->seen);
}

static void match_deinit(struct ha_code_match *match)
{
    free(match->explained);
    ha_arena_deinit(&match->scratch);
}

ha_error *ha_copies_finish(struct ha_program *program)
{
    struct ha_copies *copies = &program->copies;
    struct ha_snapshots *snapshots = &copies->snapshots;
    if (!snapshots->sightings.count)
        return NULL;
    TRY(ha_program_need_image(program, "anonymous"));
    HA_SCOPED(match_deinit)
    struct ha_code_match match = {snapshots, program->image, program->live->options,
                                  program->live->decoder, copies->has_dump};
    ha_vec_sort(&snapshots->sightings, compare_sightings);
    NEED(match.explained = calloc(snapshots->sightings.count, sizeof *match.explained));
    TRY(ha_fill_symbols(&match));
    for (size_t i = 0; copies->has_dump && i < snapshots->sightings.count; i++)
        match.explained[i] =
            ha_image_symbol_at(match.image, snapshots->sightings.items[i].address, HA_LATEST);
    ha_vec_each (hosted, &program->runtimes) {
        if (hosted->runtime->describe_code)
            TRY(describe_symbols(program, hosted));
    }
    TRY(ha_warn_instead(program->live->warnings, ha_add_regions(&match)));
    return ha_image_index(match.image);
}
