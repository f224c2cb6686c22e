/* Portable PDBs, which lead from a method's IL to its source. */
#pragma once

#include "base/arena.h"
#include "base/blob.h"
#include "base/vec.h"
#include "runtime/dotnet/metadata.h"

struct ha_pdb;

/*
 * Finds an assembly's PDB: embedded, beside `path`, or where it was built. One of another build is
 * passed over. `files` opens files. `pdb` is NULL if there is none.
 */
HA_CHECKED ha_error *ha_pdb_find(const struct ha_metadata *assembly, const char *path,
                                 const struct ha_memory *files, struct ha_pdb **pdb);
/* Takes the blob. `pdb` is NULL if that is no portable PDB. */
HA_CHECKED ha_error *ha_pdb_open(struct ha_blob *blob, struct ha_pdb **pdb);
void ha_pdb_destroy(struct ha_pdb *pdb);

/* The IL from `offset` to the next point is of this line. */
struct ha_sequence_point {
    uint32_t offset, document, line;
};

typedef HA_VEC(struct ha_sequence_point) ha_sequence_points;

/* Adds the visible points of a row of the MethodDef table, in order. */
HA_CHECKED ha_error *ha_pdb_read_points(const struct ha_pdb *pdb, uint32_t method,
                                        ha_sequence_points *points);
bool ha_pdb_put_document(struct ha_buffer *out, const struct ha_pdb *pdb, uint32_t document);
