#include "base/unpack.h"

#include "base/limits.h"
#include "base/spool.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

struct unpacking {
    struct ha_cursor packed;
    uint64_t limit;
    struct ha_spool spool;
    bool complete;
    uint8_t chunk[1 << 16];
};

static bool is_gzip(struct ha_cursor bytes)
{
    return ha_read_uint(&bytes, 3) == 0x088b1f;
}

static bool is_zstd(struct ha_cursor bytes)
{
    return ha_read_u32(&bytes) == ZSTD_MAGICNUMBER;
}

static ha_error *keep_chunk(struct unpacking *job, size_t size)
{
    if (job->spool.size + size > job->limit)
        return ha_fail("unpacks to more than the limit of %llu MiB for a file of its size; unpack "
                       "it first if it is what you meant",
                       (unsigned long long)(job->limit >> 20));
    return ha_spool_add(&job->spool, job->chunk, size);
}

static void end_gzip(z_stream *stream)
{
    inflateEnd(stream);
}

static ha_error *unpack_gzip(struct unpacking *job)
{
    HA_SCOPED(end_gzip) z_stream stream = {0};
    NEED(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK);
    for (;;) {
        uInt offered = (uInt)HA_MIN(job->packed.left, 1u << 30);
        stream.next_in = job->packed.next;
        stream.avail_in = offered;
        stream.next_out = job->chunk;
        stream.avail_out = sizeof job->chunk;
        int status = inflate(&stream, Z_NO_FLUSH);
        ha_skip(&job->packed, offered - stream.avail_in);
        NEED(status != Z_MEM_ERROR);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            return ha_fail("damaged gzip data (%s)", stream.msg ? stream.msg : "unknown cause");
        TRY(keep_chunk(job, sizeof job->chunk - stream.avail_out));
        job->complete = status == Z_STREAM_END;
        if (status == Z_BUF_ERROR || (job->complete && !is_gzip(job->packed)))
            return NULL;
        if (job->complete)
            inflateReset(&stream);
    }
}

static void end_zstd(ZSTD_DStream **stream)
{
    ZSTD_freeDStream(*stream);
}

static ha_error *unpack_zstd(struct unpacking *job)
{
    HA_SCOPED(end_zstd) ZSTD_DStream *stream = ZSTD_createDStream();
    NEED(stream);
    ZSTD_inBuffer in = {job->packed.next, job->packed.left, 0};
    for (;;) {
        ZSTD_outBuffer out = {job->chunk, sizeof job->chunk, 0};
        size_t status = ZSTD_decompressStream(stream, &out, &in);
        if (ZSTD_isError(status))
            return ha_fail("damaged zstd data (%s)", ZSTD_getErrorName(status));
        TRY(keep_chunk(job, out.pos));
        job->complete = status == 0;
        if (in.pos == in.size && (job->complete || out.pos < out.size))
            return NULL;
    }
}

static ha_error *unpack(struct unpacking *job, const char *name, struct ha_blob *unpacked)
{
    TRY(is_gzip(job->packed) ? unpack_gzip(job) : unpack_zstd(job));
    if (!job->complete && job->spool.size == 0)
        return ha_fail("the compressed data is cut off before any of its contents");
    return ha_spool_finish(&job->spool, name, unpacked);
}

ha_error *ha_blob_unpack(struct ha_blob *blob)
{
    struct ha_cursor packed = ha_blob_cursor(blob);
    if (!is_gzip(packed) && !is_zstd(packed))
        return NULL;
    uint64_t limit = HA_UNPACKED_LIMIT(blob->size);
    struct unpacking job = {
        .packed = packed, .limit = HA_MIN(limit, HA_MAX_UNPACKED_BYTES), .spool = HA_SPOOL_INIT};
    struct ha_blob unpacked = {0};
    ha_error *error = unpack(&job, blob->name, &unpacked);
    ha_spool_deinit(&job.spool);
    if (error)
        return ha_error_prefix(error, "%s", blob->name);
    unpacked.status = blob->status;
    unpacked.cut_off = !job.complete;
    ha_blob_deinit(blob);
    *blob = unpacked;
    return NULL;
}

ha_error *ha_blob_open_input(const char *path, struct ha_blob *blob)
{
    TRY(ha_blob_open_given(path, blob));
    ha_error *error = ha_blob_unpack(blob);
    if (error)
        ha_blob_deinit(blob);
    return error;
}
