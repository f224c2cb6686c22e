/* Records into a new SQLite database in memory. */
#pragma once

#include "base/output.h"
#include "input/capture/schema.h"

/* Starts as zero. */
struct ha_capture_store {
    struct sqlite3 *database;
    struct sqlite3_stmt *inserts[HA_TABLE_COUNT];
    uint32_t counts[HA_TABLE_COUNT]; /* which are also the ids of the next records */
};

HA_CHECKED ha_error *ha_capture_store_open(struct ha_capture_store *store);
void ha_capture_store_deinit(struct ha_capture_store *store);
/* `record` is the table's structure. */
HA_CHECKED ha_error *ha_capture_store_add(struct ha_capture_store *store, enum ha_table_id table,
                                          const void *record);
HA_CHECKED ha_error *ha_capture_store_write(struct ha_capture_store *store,
                                            const struct ha_sink *sink);
