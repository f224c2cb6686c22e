/* Records out of an SQLite file that may come from anyone. */
#pragma once

#include "input/capture/schema.h"

struct ha_records {
    void *items; /* the table's structures */
    size_t count, capacity;
};

struct ha_capture_tables {
    unsigned version;
    struct ha_records of[HA_TABLE_COUNT];
};

/* A table as a vector of its structure, for ha_vec_each(). */
#define HA_RECORDS(tables, table, record)                           \
    (&(HA_VEC(struct record)){(tables)->of[HA_TABLE_##table].items, \
                              (tables)->of[HA_TABLE_##table].count})

/*
 * `tables` starts as zero; texts and bytes go to `arena`. Each value has the type and the range of
 * its column, and each index leads to a record: in its own table, to an earlier one.
 */
HA_CHECKED ha_error *ha_capture_fetch(const struct ha_blob *blob, struct ha_arena *arena,
                                      struct ha_capture_tables *tables);
void ha_capture_tables_deinit(struct ha_capture_tables *tables);

/* The error for a record that does not fit the others. */
HA_FAILURE ha_error *ha_capture_damaged(enum ha_table_id table, const char *fault);
