#include "runtime/dotnet/pdb.h"

#include "base/limits.h"
#include "base/warnings.h"

#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

enum { GUID_BYTES = 16, NAME_OFFSET = 24, MOST_PACKING = 1100 };

struct ha_pdb {
    struct ha_blob blob;
    struct ha_held_memory held;
    struct ha_memory memory;
    struct ha_metadata metadata;
};

void ha_pdb_destroy(struct ha_pdb *pdb)
{
    if (pdb)
        ha_blob_deinit(&pdb->blob);
    free(pdb);
}

ha_error *ha_pdb_open(struct ha_blob *blob, struct ha_pdb **opened)
{
    struct ha_pdb *pdb = *opened = calloc(1, sizeof *pdb);
    NEED(pdb);
    pdb->blob = ha_blob_take(blob);
    pdb->held.bytes = ha_blob_cursor(&pdb->blob);
    pdb->memory = ha_memory_of(&pdb->held);
    if (pdb->blob.size > HA_MAX_PDB_BYTES ||
        !ha_metadata_open_bare((struct ha_cli_stream){&pdb->memory, 0, pdb->blob.size},
                               &pdb->metadata) ||
        pdb->metadata.pdb.left < GUID_BYTES)
        ha_pdb_destroy(HA_TAKE(*opened));
    return NULL;
}

static void end_inflating(z_stream *stream)
{
    inflateEnd(stream);
}

/* A magic word, the size, and raw Deflate data. */
static ha_error *open_embedded(struct ha_cli_stream data, struct ha_pdb **pdb)
{
    enum { HEADER_BYTES = 8 };
    const struct ha_memory *memory = data.memory;
    uint32_t size = data.failed ? 0 : ha_peek_u32(memory, data.next + 4);
    if (!size || size > HA_MAX_PDB_BYTES || data.left <= HEADER_BYTES ||
        data.left > HA_MAX_PDB_BYTES || size / MOST_PACKING > data.left ||
        !ha_peek(memory, data.next, 4) ||
        !memory->read(memory->self, data.next + data.left - 1, &(uint8_t){0}, 1))
        return NULL;
    HA_AUTO_FREE uint8_t *packed = malloc(data.left);
    HA_AUTO_BLOB struct ha_blob blob = {malloc(size), size, .storage = HA_BLOB_HEAP};
    NEED(packed && blob.data);
    HA_SCOPED(end_inflating)
    z_stream stream = {.next_in = packed + HEADER_BYTES,
                       .avail_in = (uInt)data.left - HEADER_BYTES,
                       .next_out = (uint8_t *)blob.data,
                       .avail_out = size};
    NEED(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
    bool is_whole = memory->read(memory->self, data.next, packed, data.left) &&
                    inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    return is_whole ? ha_pdb_open(&blob, pdb) : NULL;
}

static bool has_guid(const struct ha_pdb *pdb, struct ha_cli_stream entry)
{
    uint8_t wanted[GUID_BYTES], own[GUID_BYTES];
    return entry.memory->read(entry.memory->self, entry.next + 4, wanted, GUID_BYTES) &&
           pdb->memory.read(pdb->memory.self, pdb->metadata.pdb.next, own, GUID_BYTES) &&
           memcmp(wanted, own, GUID_BYTES) == 0;
}

static ha_error *try_file(const struct ha_memory *files, const char *path,
                          struct ha_cli_stream entry, struct ha_pdb **pdb)
{
    HA_AUTO_CLOSE int fd =
        files->open_file && path[0] == '/' ? files->open_file(files->self, path) : -1;
    HA_AUTO_BLOB struct ha_blob blob = {0};
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !status.st_size)
        return NULL;
    TRY(ha_warn_instead(NULL, ha_blob_map(fd, (size_t)status.st_size, path, &blob)));
    TRY(ha_pdb_open(&blob, pdb));
    if (*pdb && !has_guid(*pdb, entry))
        ha_pdb_destroy(HA_TAKE(*pdb));
    return NULL;
}

/* The assembly names its PDB with a magic word, a GUID, an age and a path. */
ha_error *ha_pdb_find(const struct ha_metadata *assembly, const char *path,
                      const struct ha_memory *files, struct ha_pdb **pdb)
{
    *pdb = NULL;
    TRY(open_embedded(ha_pe_debug_data(assembly, HA_PE_EMBEDDED_PDB), pdb));
    struct ha_cli_stream entry = ha_pe_debug_data(assembly, HA_PE_PDB_NAME);
    char built[HA_MAX_PATH_BYTES], beside[HA_MAX_PATH_BYTES];
    if (*pdb || entry.failed ||
        !ha_peek_text(entry.memory, entry.next + NAME_OFFSET, built, sizeof built))
        return NULL;
    const char *name = strrchr(built, '\\') ? strrchr(built, '\\') + 1 : ha_basename(built);
    snprintf(beside, sizeof beside, "%.*s%s", (int)(ha_basename(path) - path), path, name);
    TRY(try_file(files, beside, entry, pdb));
    return *pdb ? NULL : try_file(files, built, entry, pdb);
}

/*
 * Each record has the step in the IL; a step of 0 changes the document instead. Then come the lines
 * and columns that it spans, both 0 if it is hidden, and else where it starts.
 */
ha_error *ha_pdb_read_points(const struct ha_pdb *pdb, uint32_t method, ha_sequence_points *points)
{
    const struct ha_metadata *metadata = &pdb->metadata;
    struct ha_cli_stream blob = ha_cli_entry(
        metadata->blobs, ha_cli_cell(metadata, HA_CLI_METHOD_LINES, method, HA_CLI_LINES_POINTS));
    struct ha_sequence_point point = {
        .document = ha_cli_cell(metadata, HA_CLI_METHOD_LINES, method, HA_CLI_LINES_DOCUMENT)};
    ha_cli_read_number(&blob); /* the signature of its variables */
    if (!point.document)
        point.document = ha_cli_read_number(&blob);
    for (bool is_first = true, has_line = false; blob.left; is_first = false) {
        uint32_t step = ha_cli_read_number(&blob);
        if (!step && !is_first) {
            point.document = ha_cli_read_number(&blob);
            continue;
        }
        point.offset += step;
        uint32_t lines = ha_cli_read_number(&blob);
        if (!ha_cli_read_number(&blob) && !lines)
            continue;
        point.line += has_line ? (uint32_t)ha_cli_read_signed(&blob) : ha_cli_read_number(&blob);
        has_line = true;
        ha_cli_read_number(&blob); /* the column */
        NEED(blob.failed || ha_vec_push(points, point));
    }
    return NULL;
}

/* A name is a separator and its parts. */
bool ha_pdb_put_document(struct ha_buffer *out, const struct ha_pdb *pdb, uint32_t document)
{
    const struct ha_metadata *metadata = &pdb->metadata;
    struct ha_cli_stream name = ha_cli_entry(
        metadata->blobs, ha_cli_cell(metadata, HA_CLI_DOCUMENT, document, HA_CLI_DOCUMENT_NAME));
    bool has_separator = ha_cli_read_byte(&name);
    for (size_t parts = 0; name.left && parts < HA_MAX_PATH_BYTES; parts++) {
        ha_put(out, parts && has_separator ? "/" : "");
        struct ha_cli_stream part = ha_cli_entry(metadata->blobs, ha_cli_read_number(&name));
        while (part.left && out->size < HA_MAX_PATH_BYTES && !out->failed)
            ha_put_char(out, (char)ha_cli_read_byte(&part));
    }
    return !name.failed && !name.left && out->size && out->size < HA_MAX_PATH_BYTES;
}
