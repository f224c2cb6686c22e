#include "input/listing/labels.h"

#include "base/limits.h"

/* Of zeros, for all data together: a line of a few letters can ask for any number. */
enum { MOST_BYTES = 64 << 20 };

void ha_labels_deinit(struct ha_labels *labels)
{
    ha_vec_free(&labels->data);
    ha_vec_free(&labels->links);
    ha_buffer_deinit(&labels->bytes);
    ha_text_map_deinit(&labels->index);
    *labels = (struct ha_labels){0};
}

struct ha_datum *ha_define_datum(struct ha_labels *labels, ha_str label)
{
    uint32_t *index = ha_text_map_place(&labels->index, label);
    struct ha_datum datum = {label, .first_byte = labels->bytes.size,
                             .first_link = (uint32_t)labels->links.count};
    if (!index || !ha_vec_push(&labels->data, datum)) {
        labels->bytes.failed = true;
        return NULL;
    }
    *index = (uint32_t)labels->data.count - 1;
    return &ha_vec_last(&labels->data);
}

struct ha_datum *ha_find_datum(const struct ha_labels *labels, ha_str label)
{
    uint32_t index = ha_text_map_get(&labels->index, label);
    return index == HA_NONE ? NULL : &labels->data.items[index];
}

static void add_bytes(struct ha_labels *labels, const void *bytes, size_t size)
{
    struct ha_datum *datum = &ha_vec_last(&labels->data);
    if (!datum->has_no_bytes)
        ha_put_bytes(&labels->bytes, bytes, size);
    datum->has_no_bytes |= labels->bytes.failed;
    datum->size += size;
}

void ha_datum_add_number(struct ha_labels *labels, uint64_t value, unsigned size)
{
    add_bytes(labels, &value, HA_MIN(size, sizeof value));
}

void ha_datum_add_text(struct ha_labels *labels, ha_str text)
{
    ha_vec_last(&labels->data).is_text |= !ha_vec_last(&labels->data).size;
    add_bytes(labels, text.data, text.size);
}

void ha_datum_add_zeros(struct ha_labels *labels, uint64_t count)
{
    struct ha_datum *datum = &ha_vec_last(&labels->data);
    count = HA_MIN(count, UINT32_MAX);
    datum->has_no_bytes |= labels->bytes.size + count > MOST_BYTES ||
                           (datum->is_variable && count > HA_LARGEST_COMPARED_VARIABLE);
    if (!datum->has_no_bytes)
        ha_put_repeat(&labels->bytes, 0, count);
    datum->has_no_bytes |= labels->bytes.failed;
    datum->size += count;
}

void ha_datum_put_link(struct ha_labels *labels, struct ha_label_link link)
{
    struct ha_datum *datum = &ha_vec_last(&labels->data);
    if (link.offset >= datum->size || link.size > datum->size - link.offset ||
        (datum->link_count && link.offset < ha_vec_last(&labels->links).offset))
        return;
    if (ha_vec_push(&labels->links, link))
        datum->link_count++;
    else
        labels->bytes.failed = true;
}

void ha_datum_add_link(struct ha_labels *labels, struct ha_label_link link, bool is_case)
{
    struct ha_datum *datum = &ha_vec_last(&labels->data);
    link.offset = datum->size;
    datum->is_table = is_case && (datum->is_table || !datum->size);
    ha_datum_add_number(labels, 0, link.size);
    ha_datum_put_link(labels, link);
}
