/* References to the data that a listing defines, which then becomes part of its image. */
#include "base/printable.h"
#include "input/listing/rows/rows.h"
#include "isa/constant.h"

enum { LARGEST_CONSTANT = 64, LARGEST_UNREAD = 1 << 13 };

typedef HA_VEC(struct ha_datum *) datum_list;

static ha_str bytes_of(const struct ha_labels *labels, const struct ha_datum *datum)
{
    return datum->has_no_bytes || !datum->size
               ? (ha_str){"", 0}
               : (ha_str){labels->bytes.data + datum->first_byte, datum->size};
}

static uint64_t kept_size(const struct ha_datum *datum)
{
    return datum->has_no_bytes ? HA_MIN(datum->size, LARGEST_UNREAD) : datum->size;
}

/* The member of an anchor's block that holds `offset`, which becomes one within that member. */
static struct ha_datum *member_at(struct ha_datum *anchor, int64_t *offset)
{
    uint64_t rest = (uint64_t)*offset;
    for (struct ha_datum *member = anchor + 1; member <= anchor + anchor->member_count; member++) {
        if (rest < member->size) {
            *offset = (int64_t)rest;
            return member;
        }
        rest -= member->size;
    }
    return anchor;
}

/* Gives it a place in the image's data. Its links are left for later, in `pending`. */
static ha_error *keep(struct ha_builder *builder, struct ha_datum *datum, datum_list *pending)
{
    struct ha_image *image = builder->listing->image;
    const struct ha_data *last = image->data.count ? &ha_vec_last(&image->data) : NULL;
    struct ha_data data = {
        last ? last->address + last->size : 1, datum->is_anchor ? 1 : kept_size(datum),
        datum->is_anchor ? HA_DATA_ANCHOR : HA_DATA_WHOLE, .is_constant = !datum->is_variable};
    if (datum->address || !data.size || data.address + data.size > UINT32_MAX)
        return NULL;
    ha_str bytes = bytes_of(&builder->labels, datum);
    NEED(!bytes.size || (data.bytes = ha_arena_copy(&image->arena, bytes.data, bytes.size, 1)));
    NEED(ha_vec_push(&image->data, data) && ha_vec_push(pending, datum));
    image->has_data = true;
    datum->address = (uint32_t)data.address;
    return NULL;
}

/* A private label says nothing, so a string goes by its text. */
static ha_error *name_datum(struct ha_builder *builder, const struct ha_datum *datum,
                            int64_t offset, struct ha_referent *referent)
{
    ha_str text = ha_str_from(bytes_of(&builder->labels, datum), (uint64_t)offset);
    *referent = (struct ha_referent){HA_REFERENT_UNNAMED, .offset = offset};
    if (!datum->is_private || datum->is_anchor) {
        referent->kind = HA_REFERENT_DATA;
        referent->positional = datum->is_private;
        referent->name = ha_readable_name(builder, datum->label);
    } else if (datum->is_table) {
        referent->kind = HA_REFERENT_TABLE;
    } else if (datum->is_text && text.size) {
        text.size = strnlen(text.data, text.size);
        *referent = (struct ha_referent){
            HA_REFERENT_STRING, .name = ha_arena_str(&builder->listing->image->arena, text)};
        NEED(referent->name);
    }
    return NULL;
}

static ha_error *refer(struct ha_builder *builder, struct ha_datum *datum, int64_t offset,
                       datum_list *pending, struct ha_reference *reference)
{
    if (datum->function.size) {
        reference->to = (struct ha_referent){HA_REFERENT_CODE,
                                             .name = ha_readable_name(builder, datum->function)};
        reference->datum = datum->row;
        return NULL;
    }
    TRY(keep(builder, datum, pending));
    bool is_inside = datum->address && !datum->is_anchor && (uint64_t)offset < kept_size(datum);
    reference->datum = datum->address + (is_inside ? (uint32_t)offset : 0);
    if (offset && !is_inside)
        reference->use = HA_USE_VALUE;
    return name_datum(builder, datum, offset, &reference->to);
}

static ha_error *follow_link(struct ha_builder *builder, struct ha_label_link link,
                             datum_list *pending, struct ha_reference *reference)
{
    struct ha_datum *datum = ha_find_datum(&builder->labels, link.label);
    *reference = (struct ha_reference){HA_USE_VALUE};
    if (datum && datum->is_anchor && link.addend)
        datum = member_at(datum, &link.addend);
    if (datum)
        return refer(builder, datum, link.addend, pending, reference);
    reference->to = (struct ha_referent){HA_REFERENT_DATA, ha_first(link.label) == '.',
                                         ha_readable_name(builder, link.label), link.addend};
    return NULL;
}

static ha_error *add_links(struct ha_builder *builder, struct ha_datum *datum, datum_list *pending)
{
    struct ha_image *image = builder->listing->image;
    uint32_t count = datum->is_anchor      ? datum->member_count
                     : datum->has_no_bytes ? 0
                                           : datum->link_count;
    struct ha_data_link *links = ha_arena_new(&image->arena, struct ha_data_link, count);
    NEED(links);
    for (uint32_t i = 0; i < count; i++) {
        struct ha_label_link link =
            datum->is_anchor ? (struct ha_label_link){i ? links[i - 1].offset + datum[i].size : 0,
                                                      0, datum[i + 1].label}
                             : builder->labels.links.items[datum->first_link + i];
        links[i] = (struct ha_data_link){link.offset, link.size};
        TRY(follow_link(builder, link, pending, &links[i].to));
    }
    struct ha_data *data =
        (struct ha_data *)ha_kept_data(&image->data, (struct ha_data_use){datum->address});
    data->links = links;
    data->link_count = count;
    return NULL;
}

/* The link that the row loads, if it loads just one, as from an Arm pool. */
static const struct ha_label_link *loaded_link(const struct ha_labels *labels,
                                               const struct ha_datum *datum, int64_t offset,
                                               const struct ha_memory_operand *access)
{
    if (!datum->link_count || !datum->is_private || datum->is_table || !access->present ||
        access->index != HA_NO_REGISTER || access->base != HA_NO_REGISTER)
        return NULL;
    const struct ha_label_link *links = &labels->links.items[datum->first_link];
    uint32_t at = HA_FIRST_WHERE(i, datum->link_count, links[i].offset >= (uint64_t)offset);
    return at < datum->link_count && links[at].offset == (uint64_t)offset &&
                   links[at].size == access->size
               ? &links[at]
               : NULL;
}

/* The part that the row reads, or all of a small one. */
static ha_error *name_by_value(struct ha_rows *rows, const struct ha_datum *datum, int64_t offset,
                               struct ha_memory_operand access, struct ha_referent *referent)
{
    ha_str bytes = ha_str_from(bytes_of(&rows->builder->labels, datum), (uint64_t)offset);
    bool is_direct = access.present && access.size && access.size <= bytes.size &&
                     access.index == HA_NO_REGISTER;
    if (!is_direct &&
        (!bytes.size || bytes.size > LARGEST_CONSTANT || datum->link_count || access.present))
        return NULL;
    if (!is_direct)
        access = (struct ha_memory_operand){.size = (uint8_t)bytes.size};
    HA_AUTO_FREE struct ha_buffer text = {0};
    ha_put_constant(&text, ha_cursor_of(bytes.data, access.size), &access);
    *referent = (struct ha_referent){HA_REFERENT_CONSTANT,
                                     .name = ha_arena_str(rows->arena, ha_buffer_str(&text))};
    NEED(referent->name && !text.failed);
    return NULL;
}

ha_error *ha_refer_to_datum(struct ha_rows *rows, struct ha_instruction *row,
                            struct ha_datum *datum, int64_t offset)
{
    struct ha_builder *builder = rows->builder;
    HA_AUTO_FREE datum_list pending = {0};
    struct ha_effect effect;
    ha_effect_of(rows->code->syntax, row, &effect);
    if (datum->is_anchor && (offset || effect.memory.present))
        datum = member_at(datum, &offset);
    const struct ha_label_link *link = loaded_link(&builder->labels, datum, offset, &effect.memory);
    TRY(link ? follow_link(builder, *link, &pending, &row->reference)
             : refer(builder, datum, offset, &pending, &row->reference));
    if (!link && row->reference.to.kind == HA_REFERENT_UNNAMED)
        TRY(name_by_value(rows, datum, offset, effect.memory, &row->reference.to));
    for (size_t i = 0; i < pending.count; i++)
        TRY(add_links(builder, pending.items[i], &pending));
    return NULL;
}
