#include "analysis/constants/survey.h"

#include "analysis/constants/finder.h"
#include "analysis/lister.h"
#include "base/limits.h"
#include "base/parallel.h"

/* Constants that are read directly lie no further apart than their alignment makes them. */
enum { LARGEST_GAP = 31, MOST_OFFSETS = 1 << 16 };

struct read {
    uint64_t start, end;
};

struct ha_constant_survey {
    ha_address_list taken;
    HA_VEC(struct read) reads;
};

struct worker {
    struct ha_constant_survey found;
    struct ha_decoder *decoder;
    struct ha_arena arena;
};

struct surveyor {
    const ha_options *options;
    const struct ha_image *image;
    struct worker workers[HA_MAX_THREADS];
};

static void survey_deinit(struct ha_constant_survey *survey)
{
    ha_vec_free(&survey->taken);
    ha_vec_free(&survey->reads);
}

void ha_survey_destroy(struct ha_constant_survey *survey)
{
    if (survey)
        survey_deinit(survey);
    free(survey);
}

static void surveyor_deinit(struct surveyor *surveyor)
{
    ha_each (worker, surveyor->workers, HA_MAX_THREADS) {
        survey_deinit(&worker->found);
        ha_decoder_destroy(worker->decoder);
        ha_arena_deinit(&worker->arena);
    }
}

/* A table of distances to strings is the only way to those. Each follows the NUL of another. */
static ha_error *note_offsets(const struct ha_view *view, uint64_t table,
                              struct ha_constant_survey *found)
{
    int32_t distance;
    char before;
    for (uint64_t i = 0;
         i < MOST_OFFSETS && ha_view_read(view, table + 4 * i, &distance, sizeof distance); i++) {
        uint64_t target = table + (uint64_t)(int64_t)distance;
        if (target - table <= 4 * i || !ha_view_read(view, target - 1, &before, 1))
            break;
        if (!before)
            NEED(ha_vec_push(&found->taken, target));
    }
    return NULL;
}

static ha_error *note_uses(const struct ha_view *view, const struct ha_code *code,
                           struct ha_constant_survey *found)
{
    ha_each (row, code->rows, code->row_count) {
        struct ha_data_use use;
        NEED(!row->second || ha_vec_push(&found->taken, row->second->address));
        if (row->is_bound || !ha_data_use_of(code, row, &use))
            continue;
        if (use.size)
            NEED(ha_vec_push(&found->reads, (struct read){use.address, use.address + use.size}));
        else
            NEED(ha_vec_push(&found->taken, use.address));
        if (use.is_offsets && row->reference.to.kind != HA_REFERENT_TABLE)
            TRY(note_offsets(view, use.address, found));
    }
    return NULL;
}

static ha_error *survey_symbol(void *context, unsigned number, size_t index)
{
    struct surveyor *surveyor = context;
    struct worker *worker = &surveyor->workers[number];
    const struct ha_image *image = surveyor->image;
    struct ha_view view = ha_image_view(image, &image->symbols.items[index]);
    /* Where no number is an address, names are not needed, and making them takes long. */
    const struct ha_view_ops without_names = {.read = image->view.ops->read};
    if (image->position_independent && !image->relocatable)
        view = (struct ha_view){&without_names, image->view.self, view.symbol};
    if (view.symbol->filler)
        return NULL;
    NEED(worker->decoder || (worker->decoder = ha_decoder_create()));
    ha_arena_reset(&worker->arena);
    struct ha_listing_request request = {image, view.symbol, &view, surveyor->options,
                                         .with_data = true};
    struct ha_code code;
    TRY(ha_list_symbol(worker->decoder, &request, &worker->arena, NULL, &code));
    return note_uses(&view, &code, &worker->found);
}

static int compare_starts(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return HA_ORDER(*a, *b);
}

static int compare_reads(const void *left, const void *right)
{
    const struct read *a = left, *b = right;
    return a->start != b->start ? HA_ORDER(a->start, b->start) : HA_ORDER(a->end, b->end);
}

/* Joins reads that follow each other into runs. */
static void join_reads(struct ha_constant_survey *survey)
{
    size_t count = 0;
    ha_vec_sort(&survey->reads, compare_reads);
    ha_vec_each (read, &survey->reads) {
        struct read *last = count ? &survey->reads.items[count - 1] : NULL;
        size_t next =
            last ? HA_FIRST_WHERE(i, survey->taken.count, survey->taken.items[i] > last->start) : 0;
        bool is_parted = next < survey->taken.count && survey->taken.items[next] <= read->start;
        uint64_t alignment = HA_MIN(read->start & -read->start, LARGEST_GAP + 1);
        if (last && !is_parted && read->start < last->end + alignment)
            last->end = HA_MAX(last->end, read->end);
        else
            survey->reads.items[count++] = *read;
    }
    survey->reads.count = count;
}

ha_error *ha_survey_create(const ha_options *options, const struct ha_image *image,
                           struct ha_constant_survey **survey)
{
    HA_SCOPED(surveyor_deinit) struct surveyor surveyor = {options, image};
    TRY(ha_parallel_for(ha_thread_count(options->threads), image->symbols.count, survey_symbol,
                        &surveyor));
    struct ha_constant_survey *all = &surveyor.workers[0].found;
    for (size_t i = 1; i < HA_MAX_THREADS; i++)
        NEED(ha_vec_append(&all->taken, &surveyor.workers[i].found.taken) &&
             ha_vec_append(&all->reads, &surveyor.workers[i].found.reads));
    TRY(image->data_ops->list_targets(&image->view, &all->taken));
    ha_vec_sort(&all->taken, compare_starts);
    join_reads(all);
    NEED(*survey = malloc(sizeof **survey));
    **survey = *all;
    *all = (struct ha_constant_survey){0};
    return NULL;
}

uint64_t ha_survey_size(const struct ha_constant_survey *survey, uint64_t address, uint64_t least,
                        uint64_t most)
{
    const uint64_t *taken = survey->taken.items;
    size_t next = HA_FIRST_WHERE(i, survey->taken.count, taken[i] >= address + least);
    uint64_t end =
        address + (next < survey->taken.count ? HA_MIN(taken[next] - address, most) : most);
    size_t after = HA_FIRST_WHERE(i, survey->reads.count, survey->reads.items[i].start >= end);
    const struct read *last = after ? &survey->reads.items[after - 1] : NULL;
    if (last && last->start >= address + least &&
        last->end + HA_MIN(end & -end, LARGEST_GAP + 1) > end)
        end = last->start;
    return end - address;
}
