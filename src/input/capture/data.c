/* A capture's data: the constants that its code refers to, and what those point to. */
#include "input/capture/reader.h"

static ha_error *add_links(struct ha_capture_reader *reader)
{
    struct ha_data_record *records = reader->tables.of[HA_TABLE_DATA].items;
    struct ha_data_link *next = ha_arena_new(&reader->subject->arena, struct ha_data_link,
                                             reader->tables.of[HA_TABLE_LINKS].count);
    NEED(next);
    ha_vec_each (record, HA_RECORDS(&reader->tables, LINKS, ha_link_record)) {
        struct ha_data *data = &records[record->data].data;
        bool is_inside = data->bounds == HA_DATA_ANCHOR ||
                         (record->link.offset < data->size &&
                          record->link.size <= data->size - record->link.offset);
        if (!is_inside || !ha_referent_is_whole(&record->link.to.to) ||
            (data->link_count && record->link.offset < next[-1].offset))
            return ha_capture_damaged(HA_TABLE_LINKS, "one is out of place");
        if (data->link_count++ == 0)
            data->links = next;
        *next++ = record->link;
    }
    return NULL;
}

static int by_address(const void *left, const void *right)
{
    const struct ha_data *a = left, *b = right;
    if (a->address != b->address)
        return HA_ORDER(a->address, b->address);
    return a->bounds != b->bounds ? HA_ORDER(b->bounds, a->bounds) : HA_ORDER(a->size, b->size);
}

ha_error *ha_capture_read_data(struct ha_capture_reader *reader, struct ha_image **images)
{
    TRY(add_links(reader));
    ha_vec_each (record, HA_RECORDS(&reader->tables, DATA, ha_data_record)) {
        if (record->bytes.data && record->bytes.size != record->data.size)
            return ha_capture_damaged(HA_TABLE_DATA, "bytes are not of the size that is stated");
        record->data.bytes = (const uint8_t *)record->bytes.data;
        NEED(ha_vec_push(&images[record->image]->data, record->data));
    }
    for (size_t i = 0; i < reader->tables.of[HA_TABLE_IMAGES].count; i++)
        ha_vec_sort(&images[i]->data, by_address);
    return NULL;
}
