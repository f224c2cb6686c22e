/* The frame of a perf.data file: its header, and where its events, records and features are. */
#include "base/limits.h"
#include "input/perf/format.h"

#include <errno.h>
#include <inttypes.h>

enum { PIPE_HEADER_BYTES = 16, FEATURES_AT = 72, FEATURE_WORDS = 4, SECTION_BYTES = 16 };

static ha_str magic_of(struct ha_cursor bytes)
{
    return ha_read_field(&bytes, 8);
}

bool ha_perf_data_recognise(struct ha_cursor bytes)
{
    ha_str magic = magic_of(bytes);
    return ha_str_is(magic, "PERFILE2") || ha_str_is(magic, "2ELIFREP") ||
           ha_str_is(magic, "PERFFILE");
}

/* The part of `file` that an offset and a size at `entry` give. */
static struct ha_cursor read_section(struct ha_cursor *entry, struct ha_cursor file)
{
    uint64_t offset = ha_read_u64(entry);
    return ha_cursor_at(file, offset, ha_read_u64(entry));
}

static ha_error *read_events(struct ha_perf_data *profile, struct ha_cursor file,
                             struct ha_cursor table, uint64_t entry_size)
{
    for (size_t id_bytes = 0; table.left;) {
        struct ha_cursor attribute = ha_read_part(&table, entry_size - SECTION_BYTES);
        struct ha_cursor ids = read_section(&table, file);
        if ((id_bytes += ids.left) > file.left)
            return ha_fail("the ids of its events are damaged");
        TRY(ha_perf_add_event(profile, attribute, ids));
    }
    return NULL;
}

/* `table` has an entry for each bit that is set in the header. */
static ha_error *read_features(struct ha_perf_scan *scan, struct ha_cursor file,
                               uint64_t header_size, struct ha_cursor table)
{
    struct ha_cursor bits = ha_cursor_at(file, FEATURES_AT, header_size - FEATURES_AT);
    for (unsigned word = 0; word < FEATURE_WORDS; word++) {
        for (uint64_t set = ha_read_u64(&bits); set; set &= set - 1) {
            struct ha_cursor section = read_section(&table, file);
            scan->cut_off |= table.failed || section.failed;
            TRY(ha_perf_read_feature(scan->profile, word * 64 + __builtin_ctzll(set), section));
        }
    }
    return NULL;
}

/*
 * `perf record --threads` writes a folder, with the samples in files beside the one named "data".
 */
static ha_error *read_parts(struct ha_perf_scan *scan, bool big_endian)
{
    struct ha_perf_data *profile = scan->profile;
    for (unsigned number = 0; number < HA_MAX_INPUT_FILES; number++) {
        const char *path = ha_arena_printf(&profile->arena, "%s.%u", profile->name, number);
        NEED(path && ha_vec_push(&profile->parts, (struct ha_blob){0}));
        ha_error *error = ha_blob_open_file(path, &ha_vec_last(&profile->parts));
        if (error && number && ha_error_number(error) == ENOENT) {
            ha_error_destroy(error);
            break;
        }
        TRY(ha_error_prefix(error, "its samples are in files beside it"));
        struct ha_blob part = ha_vec_last(&profile->parts);
        struct ha_cursor records = ha_blob_cursor(&part);
        records.big_endian = big_endian;
        TRY(ha_perf_scan(scan, &part, records));
    }
    return NULL;
}

static ha_error *read_file(struct ha_perf_scan *scan, const struct ha_blob *blob,
                           struct ha_cursor file)
{
    struct ha_cursor header = file, rest = file;
    ha_skip(&header, 8);
    uint64_t header_size = ha_read_u64(&header);
    if (header_size == PIPE_HEADER_BYTES)
        return ha_perf_scan(scan, blob, header);
    uint64_t entry_size = ha_read_u64(&header);
    struct ha_cursor events = read_section(&header, file);
    ha_skip(&rest, ha_read_u64(&header));
    uint64_t size = ha_read_u64(&header);
    if (header.failed || events.failed || rest.failed)
        return ha_fail("this perf.data file is cut off, or damaged, before its first record");
    TRY(read_events(scan->profile, file, events, entry_size));

    /* A recorder that was killed never wrote the size, nor anything after the records. */
    bool whole = size && size <= rest.left;
    scan->cut_off = !whole;
    TRY(ha_perf_scan(scan, blob, ha_read_part(&rest, whole ? size : rest.left)));
    if (whole)
        TRY(read_features(scan, file, header_size, rest));
    return scan->profile->in_parts ? read_parts(scan, file.big_endian) : NULL;
}

static ha_error *judge_scan(const struct ha_perf_scan *scan, struct ha_warnings *warnings)
{
    const struct ha_perf_data *profile = scan->profile;
    bool sampled = profile->processes.sampled.count > 0;
    const char *fault = scan->damaged ? "damaged" : scan->cut_off ? "cut off" : NULL;
    if (!sampled && fault)
        return ha_fail("this perf.data file is %s before its first sample", fault);
    if (!profile->events.count)
        return ha_fail("this perf.data file describes no events; it may be cut off");
    if (!sampled && scan->unreadable_samples)
        return ha_fail("this perf.data file is damaged: none of its samples can be read");
    if (fault)
        ha_warn(warnings, "%s: the file is %s; only the samples before that point are counted",
                profile->name, fault);
    if (scan->unreadable_samples)
        ha_warn(warnings, "%s: %" PRIu64 " samples are damaged or of no known event, and left out",
                profile->name, scan->unreadable_samples);
    return NULL;
}

ha_error *ha_perf_data_open(struct ha_perf_data *profile, const struct ha_blob *blob,
                            const ha_options *options, struct ha_warnings *warnings)
{
    struct ha_cursor file = ha_blob_cursor(blob);
    if (ha_str_is(magic_of(file), "PERFFILE"))
        return ha_fail("this is the first version of perf.data, from before Linux 3.2, which is "
                       "not supported");
    file.big_endian = ha_str_is(magic_of(file), "2ELIFREP");
    profile->name = blob->name;
    profile->first_time = UINT64_MAX;
    TRY(ha_processes_init(&profile->processes));
    struct ha_perf_scan scan = {.profile = profile, .options = options};
    TRY(read_file(&scan, blob, file));
    TRY(judge_scan(&scan, warnings));
    profile->first_time = HA_MIN(profile->first_time, profile->last_time);
    profile->timed = true;
    ha_vec_each (event, &profile->events) {
        if (event->samples && !(event->stamps_all && event->sample_type & PERF_SAMPLE_TIME))
            profile->timed = false;
    }
    TRY(ha_perf_finish_events(profile));
    TRY(ha_threads_finish(&profile->threads, profile->timed));
    return ha_processes_finish(&profile->processes, profile->timed);
}

void ha_perf_data_deinit(struct ha_perf_data *profile)
{
    ha_vec_each (part, &profile->parts)
        ha_blob_deinit(part);
    ha_vec_free(&profile->parts);
    ha_vec_free(&profile->events);
    ha_vec_free(&profile->chunks);
    ha_map_deinit(&profile->event_of_id);
    ha_processes_deinit(&profile->processes);
    ha_threads_deinit(&profile->threads);
    ha_vec_free(&profile->throttles);
    ha_vec_free(&profile->deferred_chains);
    ha_map_deinit(&profile->chain_of_cookie);
    ha_arena_deinit(&profile->arena);
}
