/* The first pass over perf's records: it unpacks them, cuts them into chunks, and skims samples. */
#include "base/limits.h"
#include "base/spool.h"
#include "input/perf/format.h"

#include <zstd.h>

enum { CHUNK_BYTES = 2 << 20 };

/* All compressed records are one stream, in which a record may straddle two of them. */
struct unpacking {
    ZSTD_DStream *stream;
    struct ha_spool spool;
    uint64_t limit;
    bool failed;
};

static void unpacking_deinit(struct unpacking *unpacking)
{
    ZSTD_freeDStream(unpacking->stream);
    ha_spool_deinit(&unpacking->spool);
}

static ha_error *unpack(struct unpacking *unpacking, const struct ha_perf_record *record)
{
    struct ha_cursor packed = record->body;
    if (record->type == HA_PERF_COMPRESSED2) {
        uint64_t size = ha_read_u64(&packed);
        packed = ha_read_part(&packed, size);
    }
    NEED(unpacking->stream || (unpacking->stream = ZSTD_createDStream()));
    ZSTD_inBuffer in = {packed.next, packed.left, 0};
    uint8_t chunk[1 << 16];
    unpacking->failed |= packed.failed;
    for (bool more = true; more && !unpacking->failed;) {
        ZSTD_outBuffer out = {chunk, sizeof chunk, 0};
        unpacking->failed = ZSTD_isError(ZSTD_decompressStream(unpacking->stream, &out, &in));
        if (unpacking->spool.size + out.pos > unpacking->limit)
            return ha_fail("its records unpack to more than the limit of %llu MiB for a file of "
                           "its size; record without -z",
                           (unsigned long long)(unpacking->limit >> 20));
        TRY(ha_spool_add(&unpacking->spool, chunk, out.pos));
        more = in.pos < in.size || out.pos == out.size;
    }
    return NULL;
}

static inline ha_error *skim_sample(struct ha_perf_scan *scan, struct ha_cursor body,
                                    uint64_t *last_pid)
{
    struct ha_perf_data *profile = scan->profile;
    struct ha_perf_sample sample;
    if (!ha_perf_read_sample(profile, body, &sample)) {
        scan->unreadable_samples++;
        return NULL;
    }
    profile->events.items[sample.event].samples++;
    profile->first_time = HA_MIN(profile->first_time, sample.time);
    profile->last_time = HA_MAX(profile->last_time, sample.time);
    if (sample.pid == *last_pid)
        return NULL;
    *last_pid = sample.pid;
    return ha_processes_note_sampled(&profile->processes, sample.pid);
}

/* Takes records off the front of `records` until they fill a chunk. */
static ha_error *scan_chunk(struct ha_perf_scan *scan, struct ha_cursor *records,
                            struct unpacking *unpacking)
{
    struct ha_cursor rest = *records;
    uint64_t last_pid = UINT64_MAX;
    struct ha_perf_record next;
    for (size_t done;
         (done = records->left - rest.left) < CHUNK_BYTES && ha_perf_next_record(&rest, &next);) {
        if (next.type == PERF_RECORD_SAMPLE) {
            TRY(skim_sample(scan, next.body, &last_pid));
            continue;
        }
        struct ha_perf_record record = next;
        if (unpacking && (record.type == HA_PERF_COMPRESSED || record.type == HA_PERF_COMPRESSED2))
            TRY(unpack(unpacking, &record));
        else
            TRY(ha_perf_read_record(scan->profile, &record, scan->position + done));
    }
    *records = rest;
    return NULL;
}

static void note_leftover(struct ha_perf_scan *scan, struct ha_cursor rest)
{
    ha_skip(&rest, 6);
    if (ha_read_u16(&rest) < HA_PERF_RECORD_HEADER_BYTES && !rest.failed)
        scan->damaged = true;
    else
        scan->cut_off = true;
}

static ha_error *scan_records(struct ha_perf_scan *scan, const struct ha_blob *blob,
                              struct ha_cursor records, struct unpacking *unpacking)
{
    scan->expected += records.left;
    while (records.left) {
        struct ha_perf_chunk chunk = {records, scan->position, blob->storage == HA_BLOB_MAPPED};
        TRY(scan_chunk(scan, &records, unpacking));
        chunk.records.left -= records.left;
        if (!chunk.records.left) {
            note_leftover(scan, records);
            break;
        }
        NEED(ha_vec_push(&scan->profile->chunks, chunk));
        if (records.left)
            ha_perf_chunk_release(&chunk);
        scan->position += chunk.records.left;
        TRY(ha_progress(scan->options, "reading samples", scan->position, 2 * scan->expected));
    }
    return NULL;
}

ha_error *ha_perf_scan(struct ha_perf_scan *scan, const struct ha_blob *blob,
                       struct ha_cursor records)
{
    uint64_t limit = HA_UNPACKED_LIMIT(records.left);
    HA_SCOPED(unpacking_deinit)
    struct unpacking unpacking = {NULL, HA_SPOOL_INIT, HA_MIN(limit, HA_MAX_STREAM_BYTES)};
    TRY(scan_records(scan, blob, records, &unpacking));
    scan->damaged |= unpacking.failed;
    if (!unpacking.spool.size)
        return NULL;
    struct ha_perf_data *profile = scan->profile;
    NEED(ha_vec_push(&profile->parts, (struct ha_blob){0}));
    struct ha_blob *unpacked = &ha_vec_last(&profile->parts);
    TRY(ha_spool_finish(&unpacking.spool, profile->name, unpacked));
    struct ha_cursor inner = ha_blob_cursor(unpacked);
    inner.big_endian = records.big_endian;
    return scan_records(scan, unpacked, inner, NULL);
}
