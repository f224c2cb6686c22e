#include "input/capture/fetch.h"

#include "input/capture/capture.h"

#include <math.h>
#include <sqlite3.h>

/* Places in the header of an SQLite file. */
enum { PAGE_SIZE_AT = 16, JOURNAL_AT = 18, PAGES_AT = 28, VERSION_AT = 60, APPLICATION_AT = 68 };
enum { HEADER_BYTES = 100, JOURNAL_WAL = 2, MAX_SCHEMA_BYTES = 100000 };

struct fetch {
    sqlite3 *database;
    sqlite3_stmt *query;
    uint8_t *copy; /* of the file, if it had to be changed */
    struct ha_arena *arena;
    struct ha_capture_tables *tables;
    /* Each value takes a byte of the file, and a text its length, unless pages are used twice. */
    uint64_t bytes_left;
};

bool ha_capture_recognise(struct ha_cursor bytes)
{
    return ha_str_is(ha_read_field(&bytes, 16), "SQLite format 3");
}

ha_error *ha_capture_damaged(enum ha_table_id table, const char *fault)
{
    return ha_fail("the capture is damaged: table %s: %s", ha_capture_table(table)->name, fault);
}

void ha_capture_tables_deinit(struct ha_capture_tables *tables)
{
    for (enum ha_table_id id = 0; id < HA_TABLE_COUNT; id++)
        free(tables->of[id].items);
}

static void fetch_deinit(struct fetch *fetch)
{
    sqlite3_finalize(fetch->query);
    sqlite3_close(fetch->database);
    free(fetch->copy);
}

static ha_error *check(const struct fetch *fetch, int status)
{
    NEED(status != SQLITE_NOMEM);
    if (status != SQLITE_OK && status != SQLITE_DONE)
        return ha_fail("the capture is damaged: %s", sqlite3_errmsg(fetch->database));
    return NULL;
}

static uint64_t header_field(const struct ha_blob *blob, size_t at, size_t size)
{
    struct ha_cursor field = ha_cursor_at(ha_blob_cursor(blob), at, size);
    field.big_endian = true;
    return ha_read_uint(&field, size);
}

static ha_error *check_header(const struct ha_blob *blob)
{
    uint64_t version = header_field(blob, VERSION_AT, 4);
    uint64_t size = header_field(blob, PAGE_SIZE_AT, 2) * header_field(blob, PAGES_AT, 4);
    if (blob->size < HEADER_BYTES)
        return ha_fail("the capture is cut off");
    if (header_field(blob, APPLICATION_AT, 4) != HA_CAPTURE_APPLICATION_ID)
        return ha_fail("this SQLite database is not a hotasm capture");
    if (version > HA_CAPTURE_VERSION)
        return ha_fail("this capture has format version %u, from a later hotasm; this one reads "
                       "up to version %d, so upgrade it",
                       (unsigned)version, HA_CAPTURE_VERSION);
    if (version == 0)
        return ha_fail("the capture is damaged: it has no format version");
    return blob->size < size ? ha_fail("the capture is cut off") : NULL;
}

static ha_error *defend(struct fetch *fetch)
{
    static const int settings[][2] = {
        {SQLITE_DBCONFIG_DEFENSIVE, 1},   {SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0},
        {SQLITE_DBCONFIG_ENABLE_VIEW, 0}, {SQLITE_DBCONFIG_ENABLE_TRIGGER, 0},
        {SQLITE_DBCONFIG_DQS_DML, 0},
    };
    for (size_t i = 0; i < HA_COUNT(settings); i++)
        TRY(check(fetch, sqlite3_db_config(fetch->database, settings[i][0], settings[i][1], NULL)));
    sqlite3_limit(fetch->database, SQLITE_LIMIT_LENGTH, (int)HA_MIN(fetch->bytes_left, INT32_MAX));
    sqlite3_limit(fetch->database, SQLITE_LIMIT_SQL_LENGTH, MAX_SCHEMA_BYTES);
    TRY(check(fetch, sqlite3_drop_modules(fetch->database, NULL)));
    return check(fetch,
                 sqlite3_exec(fetch->database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL));
}

/* Some database browsers leave a file in WAL mode, which SQLite will not open from memory. */
static ha_error *open_database(struct fetch *fetch, const struct ha_blob *blob)
{
    uint8_t *bytes = (uint8_t *)blob->data;
    if (bytes[JOURNAL_AT] == JOURNAL_WAL) {
        NEED(bytes = fetch->copy = malloc(blob->size));
        memcpy(bytes, blob->data, blob->size);
        bytes[JOURNAL_AT] = bytes[JOURNAL_AT + 1] = 1;
    }
    TRY(check(fetch, sqlite3_open_v2(":memory:", &fetch->database,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)));
    TRY(defend(fetch));
    sqlite3_int64 size = (sqlite3_int64)blob->size;
    return check(fetch, sqlite3_deserialize(fetch->database, "main", bytes, size, size,
                                            SQLITE_DESERIALIZE_READONLY));
}

static ha_error *start_query(struct fetch *fetch, struct ha_buffer *sql)
{
    NEED(!sql->failed);
    sqlite3_finalize(HA_TAKE(fetch->query));
    return check(
        fetch, sqlite3_prepare_v2(fetch->database, sql->data, (int)sql->size, &fetch->query, NULL));
}

/* Reading a view or a generated column would run an expression of the file's choosing. */
static ha_error *check_columns_are_stored(struct fetch *fetch, enum ha_table_id id)
{
    enum { HIDDEN_COLUMN = 6 };
    int status = sqlite3_table_column_metadata(fetch->database, "main", ha_capture_table(id)->name,
                                               NULL, NULL, NULL, NULL, NULL, NULL);
    if (status == SQLITE_ERROR)
        return ha_capture_damaged(id, "it is missing, or is a view");
    TRY(check(fetch, status));
    HA_AUTO_FREE struct ha_buffer sql = {0};
    ha_putf(&sql, "PRAGMA main.table_xinfo(%s)", ha_capture_table(id)->name);
    TRY(start_query(fetch, &sql));
    while ((status = sqlite3_step(fetch->query)) == SQLITE_ROW) {
        if (sqlite3_column_int(fetch->query, HIDDEN_COLUMN))
            return ha_capture_damaged(id, "it has a computed column");
    }
    return check(fetch, status);
}

static bool fits_number(const struct fetch *fetch, const struct ha_table_column *column,
                        uint64_t number)
{
    if (column->size < sizeof number && number >> 8 * column->size)
        return false;
    if (column->type == HA_COLUMN_INDEX)
        return number < fetch->tables->of[column->table].count;
    return !column->most || number <= column->most;
}

static ha_error *read_text(struct fetch *fetch, sqlite3_value *value,
                           const struct ha_table_column *column, char *field, bool *valid)
{
    const void *data =
        column->type == HA_COLUMN_BYTES ? sqlite3_value_blob(value) : sqlite3_value_text(value);
    ha_str text = {data ? data : "", (size_t)sqlite3_value_bytes(value)};
    NEED(data || !text.size);
    *valid = text.size <= fetch->bytes_left && (!column->most || text.size <= column->most);
    if (!*valid)
        return NULL;
    fetch->bytes_left -= text.size;
    if (column->type == HA_COLUMN_ARCH) {
        enum ha_arch arch = ha_arch_parse(text);
        *valid = arch != HA_ARCH_UNKNOWN;
        memcpy(field, &arch, column->size);
        return NULL;
    }
    NEED(text.data = ha_arena_str(fetch->arena, text));
    memcpy(field, &text, column->size);
    return NULL;
}

/* The record starts as zero. */
static ha_error *read_value(struct fetch *fetch, sqlite3_value *value,
                            const struct ha_table_column *column, char *record, bool *valid)
{
    char *field = record + column->offset;
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
        *valid = column->optional || column->since > fetch->tables->version;
        memset(field, column->type == HA_COLUMN_INDEX ? 0xff : 0, column->size);
        return NULL;
    }
    if (column->known_at)
        record[column->known_at] = true;
    if (column->type == HA_COLUMN_NUMBER || column->type == HA_COLUMN_INDEX) {
        uint64_t number = (uint64_t)sqlite3_value_int64(value);
        *valid = type == SQLITE_INTEGER && fits_number(fetch, column, number);
        memcpy(field, &number, column->size);
    } else if (column->type == HA_COLUMN_REAL) {
        double real = sqlite3_value_double(value);
        *valid = type == SQLITE_FLOAT && isfinite(real);
        memcpy(field, &real, sizeof real);
    } else if ((*valid = type == (column->type == HA_COLUMN_BYTES ? SQLITE_BLOB : SQLITE_TEXT))) {
        return read_text(fetch, value, column, field, valid);
    }
    return NULL;
}

static bool is_in_group_order(const struct ha_table *table, const struct ha_table_column *column,
                              const char *record)
{
    uint32_t owner = 0, previous = 0;
    memcpy(&owner, record + column->offset, column->size);
    memcpy(&previous, record - table->record_size + column->offset, column->size);
    return previous <= owner;
}

/* The query gives the rowid, and then the columns. */
static ha_error *read_record(struct fetch *fetch, enum ha_table_id id)
{
    const struct ha_table *table = ha_capture_table(id);
    struct ha_records *records = &fetch->tables->of[id];
    size_t values = 0;
    for (size_t i = 0; i < table->column_count; i++)
        values += table->columns[i].since <= fetch->tables->version;
    if (fetch->bytes_left <= values || records->count == HA_NONE - 1)
        return ha_capture_damaged(id, "it holds more than the file can");
    fetch->bytes_left -= values;
    if (table->has_id && sqlite3_column_int64(fetch->query, 0) != (sqlite3_int64)records->count)
        return ha_capture_damaged(id, "its ids do not count up from 0");
    NEED(records->count < records->capacity ||
         ha_vec_grow(&records->items, &records->capacity, records->count + 1, table->record_size));
    char *record = (char *)records->items + records->count * table->record_size;
    memset(record, 0, table->record_size);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct ha_table_column *column = &table->columns[i];
        bool valid;
        TRY(read_value(fetch, sqlite3_column_value(fetch->query, (int)i + 1), column, record,
                       &valid));
        if (!valid ||
            (column->grouped && records->count && !is_in_group_order(table, column, record)))
            return ha_fail("the capture is damaged: table %s: record %zu has a bad value for %s",
                           table->name, records->count, column->name);
    }
    records->count++;
    return NULL;
}

static ha_error *read_table(struct fetch *fetch, enum ha_table_id id)
{
    const struct ha_table *table = ha_capture_table(id);
    if (table->since > fetch->tables->version)
        return NULL;
    TRY(check_columns_are_stored(fetch, id));
    HA_AUTO_FREE struct ha_buffer sql = {0};
    ha_put(&sql, "SELECT rowid");
    for (size_t i = 0; i < table->column_count; i++)
        ha_putf(&sql, ", %s",
                table->columns[i].since > fetch->tables->version ? "NULL" : table->columns[i].name);
    ha_putf(&sql, " FROM main.%s NOT INDEXED", table->name);
    TRY(start_query(fetch, &sql));
    int status;
    while ((status = sqlite3_step(fetch->query)) == SQLITE_ROW)
        TRY(read_record(fetch, id));
    return check(fetch, status);
}

ha_error *ha_capture_fetch(const struct ha_blob *blob, struct ha_arena *arena,
                           struct ha_capture_tables *tables)
{
    TRY(check_header(blob));
    tables->version = (unsigned)header_field(blob, VERSION_AT, 4);
    HA_SCOPED(fetch_deinit)
    struct fetch fetch = {.arena = arena, .tables = tables, .bytes_left = blob->size};
    TRY(open_database(&fetch, blob));
    for (enum ha_table_id id = 0; id < HA_TABLE_COUNT; id++)
        TRY(read_table(&fetch, id));
    return NULL;
}
