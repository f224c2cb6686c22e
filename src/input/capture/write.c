/* A subject as the records of a capture. */
#include "harness/evidence.h"
#include "input/capture/capture.h"
#include "input/capture/store.h"

struct ha_capture_writer {
    const ha_subject *subject;
    bool without_source; /* lines have no text */
    struct ha_capture_store store;
    struct ha_map id_of_image;
    struct ha_text_map id_of_line; /* keyed by all its fields */
    struct ha_buffer key;
    struct ha_arena arena;
};

#define ADD(writer, table, ...) \
    ha_capture_store_add(&(writer)->store, HA_TABLE_##table, __VA_ARGS__)

/* The capture keeps too few of a binary's names to show later which harness it holds. */
static ha_error *add_runs(struct ha_capture_writer *writer)
{
    const ha_subject *subject = writer->subject;
    const char *harness = ha_harness_of(subject);
    ha_vec_each (run, &subject->runs) {
        struct ha_run record = *run;
        record.harness = run->harness ? run->harness : harness;
        TRY(ADD(writer, RUNS, &record));
    }
    ha_vec_each (scale, &subject->scales)
        TRY(ADD(writer, SCALES, scale));
    ha_vec_each (thread, &subject->threads)
        TRY(ADD(writer, THREADS, thread));
    ha_vec_each (name, &subject->benchmarks)
        TRY(ADD(writer, BENCHMARKS, &(struct ha_text_record){.text = *name}));
    ha_vec_each (score, &subject->scores)
        TRY(ADD(writer, SCORES, score));
    ha_vec_each (phase, &subject->phases)
        TRY(ADD(writer, PHASES, phase));
    return NULL;
}

static ha_error *add_heading(struct ha_capture_writer *writer)
{
    const ha_subject *subject = writer->subject;
    TRY(ha_capture_store_open(&writer->store));
    TRY(ADD(writer, SUBJECT, &(struct ha_subject_record){subject->arch}));
    ha_vec_each (message, &subject->warnings.list)
        TRY(ADD(writer, WARNINGS, &(struct ha_text_record){.text = *message}));
    ha_vec_each (event, &subject->events)
        TRY(ADD(writer, EVENTS, event));
    return add_runs(writer);
}

ha_error *ha_capture_writer_create(const ha_subject *subject, bool without_source,
                                   struct ha_capture_writer **writer)
{
    struct ha_capture_writer *made = calloc(1, sizeof *made);
    NEED(made);
    made->subject = subject;
    made->without_source = without_source;
    ha_error *error = add_heading(made);
    if (error)
        ha_capture_writer_destroy(made);
    else
        *writer = made;
    return error;
}

void ha_capture_writer_destroy(struct ha_capture_writer *writer)
{
    if (!writer)
        return;
    ha_capture_store_deinit(&writer->store);
    ha_map_deinit(&writer->id_of_image);
    ha_text_map_deinit(&writer->id_of_line);
    ha_buffer_deinit(&writer->key);
    ha_arena_deinit(&writer->arena);
    free(writer);
}

static ha_error *find_image(struct ha_capture_writer *writer, const struct ha_image *image,
                            uint32_t *id)
{
    uint32_t *known = ha_map_place(&writer->id_of_image, (uintptr_t)image, 0);
    NEED(known);
    if ((*id = *known) != HA_NONE)
        return NULL;
    *id = *known = writer->store.counts[HA_TABLE_IMAGES];
    ha_vec_each (segment, &image->segments)
        TRY(ADD(writer, SEGMENTS, &(struct ha_segment_record){*id, *segment}));
    struct ha_image_record record = {
        .kind = image->kind,
        .arch = image->arch,
        .name = image->name,
        .path = image->path,
        .build_id = image->build_id,
        .features = image->features,
        .pid = image->pid,
        .big_endian = image->big_endian,
        .position_independent = image->position_independent,
        .relocatable = image->relocatable,
        .has_global_pointer = image->has_global_pointer,
        .global_pointer = image->global_pointer,
        .is_of_jit = image->is_of_jit,
        .has_data = image->has_data,
        .digest = image->build_id ? 0 : ha_image_build_key(image),
    };
    return ADD(writer, IMAGES, &record);
}

/* NULL has the id HA_NONE. */
static ha_error *find_line(struct ha_capture_writer *writer, const struct ha_source *given,
                           uint32_t *id)
{
    *id = HA_NONE;
    if (!given || (writer->without_source && !given->line && given->text))
        return NULL;
    struct ha_source source = *given;
    if (writer->without_source)
        source.text = NULL;
    struct ha_line_record record = {source};
    TRY(find_line(writer, source.caller, &record.caller));
    struct ha_buffer *key = &writer->key;
    const char *const texts[] = {source.file, source.text, source.inlined};
    key->size = 0;
    ha_put_bytes(key, &source.line, sizeof source.line);
    ha_put_bytes(key, &record.caller, sizeof record.caller);
    for (size_t i = 0; i < HA_COUNT(texts); i++) {
        ha_put_char(key, texts[i] ? '+' : '-');
        ha_put_bytes(key, texts[i], texts[i] ? strlen(texts[i]) + 1 : 0);
    }
    NEED(!key->failed);
    if ((*id = ha_text_map_get(&writer->id_of_line, ha_buffer_str(key))) != HA_NONE)
        return NULL;
    ha_str kept = {ha_arena_copy(&writer->arena, key->data, key->size, 1), key->size};
    uint32_t *known = kept.data ? ha_text_map_place(&writer->id_of_line, kept) : NULL;
    NEED(known);
    *id = *known = writer->store.counts[HA_TABLE_LINES];
    return ADD(writer, LINES, &record);
}

static ha_error *add_symbol(struct ha_capture_writer *writer, uint32_t id,
                            const struct ha_kept_function *kept)
{
    const struct ha_function *function = kept->function;
    const struct ha_symbol *symbol = function->symbol;
    struct ha_function_record record = {
        .title = function->title,
        .symbol = *symbol,
        .has_address = symbol->has_address,
        .has_size = symbol->has_size,
        .positional = symbol->positional,
        .filler = symbol->filler,
        .placeholder = symbol->placeholder,
        .bytes = {(const char *)symbol->bytes, symbol->size},
        .is_extra = kept->is_extra,
        .hits_by_row = function->hits_by_row,
        .has_calls = function->has_calls,
        .calls = function->calls,
        .is_listed = symbol->listed != NULL,
        .listed_arch = symbol->listed ? symbol->listed->arch : HA_ARCH_UNKNOWN,
        .listed_syntax = symbol->listed ? symbol->listed->syntax : HA_SYNTAX_INTEL,
        .metrics = symbol->metrics ? *symbol->metrics : (struct ha_metrics){0},
    };
    TRY(find_image(writer, function->image, &record.image));
    for (const char *const *alias = symbol->aliases; alias && *alias; alias++)
        TRY(ADD(writer, ALIASES, &(struct ha_text_record){id, *alias}));
    for (uint32_t i = 0; i < symbol->region_count; i++)
        TRY(ADD(writer, REGIONS, &(struct ha_region_record){id, symbol->regions[i]}));
    return ADD(writer, FUNCTIONS, &record);
}

static int compare_hits(const void *left, const void *right)
{
    const struct ha_hit *a = left, *b = right;
    if (a->offset != b->offset)
        return HA_ORDER(a->offset, b->offset);
    if (a->origin.thread != b->origin.thread)
        return HA_ORDER(a->origin.thread, b->origin.thread);
    if (a->origin.phase != b->origin.phase)
        return HA_ORDER(a->origin.phase, b->origin.phase);
    return a->event != b->event ? HA_ORDER(a->event, b->event) : HA_ORDER(a->run, b->run);
}

/*
 * Hits at one place become one record. Arcs that have a cost come from the stacks, and will again.
 */
static ha_error *add_costs(struct ha_capture_writer *writer, uint32_t id,
                           const struct ha_function *function)
{
    HA_AUTO_FREE HA_VEC(struct ha_hit) hits = {0};
    NEED(ha_vec_append(&hits, &function->hits));
    ha_vec_sort(&hits, compare_hits);
    ha_vec_each (hit, &hits) {
        if (hit != &ha_vec_last(&hits) && compare_hits(hit, hit + 1) == 0)
            ha_cost_add(&hit[1].cost, hit->cost);
        else
            TRY(ADD(writer, HITS, &(struct ha_hit_record){id, *hit}));
    }
    ha_vec_each (place, &function->counts)
        TRY(ADD(writer, COUNTS, &(struct ha_count_record){id, *place}));
    ha_vec_each (arc, &function->arcs) {
        struct ha_call_record call = {id, arc->offset, arc->size, arc->callee->index, arc->count};
        if (!arc->cost)
            TRY(ADD(writer, CALLS, &call));
    }
    return NULL;
}

static ha_error *add_facts(struct ha_capture_writer *writer, uint32_t id,
                           const struct ha_kept_function *kept)
{
    ha_vec_each (fact, &kept->facts.bytes) {
        ha_str bytes = {(const char *)fact->bytes, fact->size};
        TRY(ADD(writer, CONSTANTS, &(struct ha_constant_record){id, fact->address, bytes}));
    }
    ha_vec_each (fact, &kept->facts.names)
        TRY(ADD(writer, NAMES, &(struct ha_name_record){id, *fact}));
    ha_vec_each (fact, &kept->facts.sites)
        TRY(ADD(writer, SITES, &(struct ha_site_record){id, *fact}));
    ha_vec_each (fact, &kept->facts.sources) {
        struct ha_position_record position = {.function = id, .address = fact->address};
        TRY(find_line(writer, ha_source_is_known(&fact->source) ? &fact->source : NULL,
                      &position.line));
        TRY(ADD(writer, POSITIONS, &position));
    }
    ha_vec_each (message, &kept->source_warnings.list)
        TRY(ADD(writer, SOURCE_WARNINGS, &(struct ha_text_record){id, *message}));
    return NULL;
}

static ha_error *add_row(struct ha_capture_writer *writer, uint32_t id,
                         const struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->token_count) {
        struct ha_token_record record = {writer->store.counts[HA_TABLE_ROWS], ha_token_str(token),
                                         *token};
        if (token->size || token->kind == HA_TOKEN_LABEL)
            TRY(ADD(writer, TOKENS, &record));
    }
    struct ha_row_record record = {
        .function = id,
        .row = *row,
        .bytes = {(const char *)row->bytes, row->size},
        .has_address = row->has_address,
        .has_offset = row->has_offset,
        .has_target = row->target != HA_NONE,
        .indirect = row->indirect,
        .padding = row->padding,
        .undecoded = row->undecoded,
        .labelled = row->labelled,
        .after_unread = row->after_unread,
        .address_part = row->address_part,
        .to_partial_table = row->to_partial_table,
    };
    TRY(find_line(writer, row->source, &record.line));
    return ADD(writer, ROWS, &record);
}

ha_error *ha_capture_add(struct ha_capture_writer *writer, const struct ha_kept_function *kept)
{
    uint32_t id = writer->store.counts[HA_TABLE_FUNCTIONS];
    TRY(add_symbol(writer, id, kept));
    TRY(add_costs(writer, id, kept->function));
    TRY(add_facts(writer, id, kept));
    const struct ha_code *listed = kept->function->symbol->listed;
    for (uint32_t i = 0; listed && i < listed->row_count; i++)
        TRY(add_row(writer, id, &listed->rows[i]));
    for (uint32_t i = 0; listed && i < listed->case_count; i++)
        TRY(ADD(writer, CASES, &(struct ha_case_record){id, listed->cases[i]}));
    return NULL;
}

ha_error *ha_capture_add_data(struct ha_capture_writer *writer, const struct ha_image *image,
                              const struct ha_data *data)
{
    struct ha_data_record record = {.data = *data,
                                    .bytes = {(const char *)data->bytes, data->size}};
    TRY(find_image(writer, image, &record.image));
    for (uint32_t i = 0; i < data->link_count; i++)
        TRY(ADD(writer, LINKS,
                &(struct ha_link_record){writer->store.counts[HA_TABLE_DATA], data->links[i]}));
    return ADD(writer, DATA, &record);
}

ha_error *ha_capture_finish(struct ha_capture_writer *writer, const struct ha_sink *sink)
{
    ha_vec_each (frame, &writer->subject->frames)
        TRY(ADD(writer, FRAMES, frame));
    ha_vec_each (stack, &writer->subject->stacks)
        TRY(ADD(writer, STACKS, stack));
    return ha_capture_store_write(&writer->store, sink);
}
