#include "input/capture/store.h"

#include <sqlite3.h>

/* For people who query a capture; nothing here reads it. */
static const char views[] =
    "CREATE VIEW costs AS\n"
    "  SELECT functions.id AS function, title, coalesce(object, images.name) AS object,\n"
    "         events.name AS event, sum(hits.samples) AS samples, sum(hits.period) AS period\n"
    "  FROM hits JOIN functions ON functions.id = hits.function\n"
    "            JOIN images ON images.id = functions.image JOIN events ON events.id = hits.event\n"
    "  GROUP BY functions.id, events.id;\n";

static ha_error *check(int status)
{
    NEED(status != SQLITE_NOMEM);
    if (status != SQLITE_OK && status != SQLITE_DONE)
        return ha_fail("cannot make the capture: %s", sqlite3_errstr(status));
    return NULL;
}

static void put_definition(struct ha_buffer *sql, const struct ha_table *table)
{
    static const char *const types[] = {
        [HA_COLUMN_NUMBER] = "INTEGER", [HA_COLUMN_INDEX] = "INTEGER", [HA_COLUMN_REAL] = "REAL",
        [HA_COLUMN_ARCH] = "TEXT",      [HA_COLUMN_TEXT] = "TEXT",     [HA_COLUMN_SLICE] = "TEXT",
        [HA_COLUMN_BYTES] = "BLOB",
    };
    ha_putf(sql, "CREATE TABLE %s (%s", table->name,
            table->has_id ? "\n  id INTEGER PRIMARY KEY," : "");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct ha_table_column *column = &table->columns[i];
        ha_putf(sql, "%s\n  %s %s%s", i ? "," : "", column->name, types[column->type],
                column->optional ? "" : " NOT NULL");
        if (column->type == HA_COLUMN_INDEX)
            ha_putf(sql, " REFERENCES %s", ha_capture_table(column->table)->name);
    }
    ha_put(sql, "\n);\n");
}

ha_error *ha_capture_store_open(struct ha_capture_store *store)
{
    TRY(check(sqlite3_open_v2(":memory:", &store->database,
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)));
    HA_AUTO_FREE struct ha_buffer sql = {0};
    ha_putf(&sql,
            "PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; BEGIN;"
            "PRAGMA application_id = %d; PRAGMA user_version = %d;",
            HA_CAPTURE_APPLICATION_ID, HA_CAPTURE_VERSION);
    for (enum ha_table_id id = 0; id < HA_TABLE_COUNT; id++)
        put_definition(&sql, ha_capture_table(id));
    ha_put(&sql, views);
    const char *text = ha_buffer_text(&sql);
    NEED(!sql.failed);
    return check(sqlite3_exec(store->database, text, NULL, NULL, NULL));
}

void ha_capture_store_deinit(struct ha_capture_store *store)
{
    for (enum ha_table_id id = 0; id < HA_TABLE_COUNT; id++)
        sqlite3_finalize(store->inserts[id]);
    sqlite3_close(store->database);
}

static ha_error *prepare_insert(struct ha_capture_store *store, enum ha_table_id id)
{
    const struct ha_table *table = ha_capture_table(id);
    HA_AUTO_FREE struct ha_buffer sql = {0};
    ha_putf(&sql, "INSERT INTO %s VALUES (?", table->name);
    for (size_t i = 1; i < table->column_count + table->has_id; i++)
        ha_put(&sql, ", ?");
    ha_put_char(&sql, ')');
    NEED(!sql.failed);
    return check(
        sqlite3_prepare_v2(store->database, sql.data, (int)sql.size, &store->inserts[id], NULL));
}

static int bind(sqlite3_stmt *insert, int place, const struct ha_table_column *column,
                const char *record)
{
    union {
        uint64_t number;
        double real;
        const char *text;
        ha_str slice;
    } value = {0};
    memcpy(&value, record + column->offset, column->size);
    switch (column->type) {
    case HA_COLUMN_NUMBER:
    case HA_COLUMN_REAL:
        if (column->optional && !record[column->known_at])
            return sqlite3_bind_null(insert, place);
        return column->type == HA_COLUMN_REAL
                   ? sqlite3_bind_double(insert, place, value.real)
                   : sqlite3_bind_int64(insert, place, (int64_t)value.number);
    case HA_COLUMN_INDEX:
        return value.number == HA_NONE ? sqlite3_bind_null(insert, place)
                                       : sqlite3_bind_int64(insert, place, (int64_t)value.number);
    case HA_COLUMN_ARCH:
        return sqlite3_bind_text(insert, place, ha_arch_name(value.number), -1, SQLITE_STATIC);
    case HA_COLUMN_TEXT:
        return sqlite3_bind_text(insert, place, value.text, -1, SQLITE_STATIC);
    case HA_COLUMN_SLICE:
        return sqlite3_bind_text64(insert, place, value.slice.size ? value.slice.data : "",
                                   value.slice.size, SQLITE_STATIC, SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(insert, place, value.slice.data, value.slice.size,
                                   SQLITE_STATIC);
    }
}

ha_error *ha_capture_store_add(struct ha_capture_store *store, enum ha_table_id id,
                               const void *record)
{
    const struct ha_table *table = ha_capture_table(id);
    if (!store->inserts[id])
        TRY(prepare_insert(store, id));
    sqlite3_stmt *insert = store->inserts[id];
    int place = 1;
    if (table->has_id)
        TRY(check(sqlite3_bind_int64(insert, place++, store->counts[id])));
    for (size_t i = 0; i < table->column_count; i++)
        TRY(check(bind(insert, place++, &table->columns[i], record)));
    TRY(check(sqlite3_step(insert)));
    store->counts[id]++;
    return check(sqlite3_reset(insert));
}

ha_error *ha_capture_store_write(struct ha_capture_store *store, const struct ha_sink *sink)
{
    TRY(check(sqlite3_exec(store->database, "COMMIT", NULL, NULL, NULL)));
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(store->database, "main", &size, 0);
    if (!bytes && size > INT32_MAX / 2)
        return ha_fail("the capture would be larger than the limit of 2 GiB");
    NEED(bytes);
    struct ha_buffer contents = {(char *)bytes, (size_t)size, (size_t)size};
    ha_error *error = ha_sink_flush(sink, &contents);
    sqlite3_free(bytes);
    return error;
}
