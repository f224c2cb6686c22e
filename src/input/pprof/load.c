#include "input/pprof/load.h"

#include "base/limits.h"
#include "input/places/places.h"

/* Field numbers, by message. An id is always the first. */
enum { TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DURATION = 10, LAST_FIELD = 15 };
enum { ID = 1, TYPE_NAME = 1, TYPE_UNIT, SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_START = 2, MAPPING_OFFSET = 4, MAPPING_FILE, MAPPING_BUILD_ID };
enum {
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS,
    LOCATION_LINE,
    LINE_FUNCTION = 1,
    FUNCTION_NAME = 2
};
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, MOST_TYPES = 2 * HA_MAX_EVENTS };

struct field {
    uint64_t number, value;
    struct ha_cursor bytes; /* of a number, its own, so that it reads as a list of one */
};

/* Two of a sample's values, or the same twice, make an event. */
struct column {
    size_t samples, period;
    uint16_t event;
};

struct reader {
    struct ha_told_profile profile;
    HA_VEC(struct ha_cursor) messages[STRING + 1];
    struct ha_map index; /* into those, by id and kind */
    struct ha_map place_of_location;
    HA_VEC(struct column) columns;
};

static void reader_deinit(struct reader *reader)
{
    ha_told_profile_deinit(&reader->profile);
    for (size_t i = 0; i < HA_COUNT(reader->messages); i++)
        ha_vec_free(&reader->messages[i]);
    ha_map_deinit(&reader->index);
    ha_map_deinit(&reader->place_of_location);
    ha_vec_free(&reader->columns);
}

/* At damage it fails the cursor. */
static bool next_field(struct ha_cursor *message, struct field *field)
{
    if (!message->left)
        return false;
    uint64_t key = ha_read_leb(message, false);
    *field = (struct field){key >> 3, .bytes = *message};
    field->value = ha_read_leb(message, false);
    field->bytes.left -= message->left;
    if (key % 8 == WIRE_BYTES)
        field->bytes = ha_read_part(message, field->value);
    else if (key % 8 != WIRE_NUMBER || !field->number)
        ha_cursor_fail(message);
    return !message->failed;
}

/* The last of that number; zero if there is none. */
static struct field field_of(struct ha_cursor message, uint64_t number)
{
    struct field found = {0};
    for (struct field field; next_field(&message, &field);)
        found = field.number == number ? field : found;
    return found;
}

bool ha_pprof_recognise(struct ha_cursor bytes)
{
    struct field field;
    for (int i = 0; i < 16 && next_field(&bytes, &field) && field.number <= LAST_FIELD; i++) {
        const uint8_t *type = field.bytes.next;
        if (field.number == TYPE && field.bytes.left >= 4 && field.bytes.left <= 8 &&
            type[0] == TYPE_NAME << 3 && field_of(field.bytes, TYPE_UNIT).value)
            return true;
    }
    return false;
}

static ha_error *index_messages(struct reader *reader, struct ha_cursor file)
{
    for (struct field field; next_field(&file, &field);) {
        if (field.number > STRING)
            continue;
        NEED(reader->messages[field.number].count < HA_NONE &&
             ha_vec_push(&reader->messages[field.number], field.bytes));
        if (field.number < MAPPING || field.number > FUNCTION)
            continue;
        uint32_t *index =
            ha_map_place(&reader->index, field_of(field.bytes, ID).value, field.number);
        NEED(index);
        *index = (uint32_t)reader->messages[field.number].count - 1;
    }
    /* Go writes the names last, so a part is of no use. */
    return file.failed || !reader->messages[STRING].count
               ? ha_fail("this pprof profile is cut off or damaged")
               : NULL;
}

/* Empty if there is none. */
static struct ha_cursor message_of(const struct reader *reader, uint64_t kind, uint64_t id)
{
    uint32_t index = ha_map_get(&reader->index, id, kind);
    return index == HA_NONE ? (struct ha_cursor){0} : reader->messages[kind].items[index];
}

static ha_str text_of(const struct reader *reader, struct ha_cursor message, uint64_t number)
{
    uint64_t index = field_of(message, number).value;
    if (index >= reader->messages[STRING].count)
        return ha_str_of("");
    struct ha_cursor text = reader->messages[STRING].items[index];
    return ha_read_field(&text, HA_MIN(text.left, HA_MAX_NAME_BYTES));
}

/* A count, such as "samples", that stands before what it adds up to is of the same event. */
static ha_error *read_types(struct reader *reader)
{
    const struct ha_cursor *types = reader->messages[TYPE].items;
    size_t count = reader->messages[TYPE].count;
    if (count > MOST_TYPES)
        return ha_fail("more than the limit of %u events", HA_MAX_EVENTS);
    for (size_t i = 0; i < count; i++) {
        struct column column = {i, i};
        if (i + 1 < count && ha_str_is(text_of(reader, types[i], TYPE_UNIT), "count") &&
            (ha_str_ends(text_of(reader, types[i], TYPE_NAME), "samples") ||
             !ha_str_is(text_of(reader, types[i + 1], TYPE_UNIT), "count")))
            column.period = ++i;
        ha_str unit = text_of(reader, types[i], TYPE_UNIT);
        struct ha_event event = {
            ha_arena_str(&reader->profile.arena, text_of(reader, types[i], TYPE_NAME)),
            .is_time = ha_str_is(unit, "nanoseconds"),
            .has_period = column.samples != i || !ha_str_is(unit, "count")};
        NEED(event.name);
        TRY(ha_subject_add_event(reader->profile.loader->subject, &event, &column.event));
        column.samples = column.samples == i && event.has_period ? MOST_TYPES : column.samples;
        NEED(ha_vec_push(&reader->columns, column));
    }
    return NULL;
}

static bool is_hex_bytes(ha_str text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (ha_hex_value(text.data[i]) < 0)
            return false;
    }
    return text.size % 2 == 0;
}

/* A caller's address is within its call. The last line is of the function that the rest are in. */
static ha_error *find_place(struct reader *reader, uint64_t id, uint32_t *found)
{
    uint32_t *index = ha_map_place(&reader->place_of_location, id, 0);
    NEED(index);
    if (*index == HA_NONE) {
        struct ha_cursor location = message_of(reader, LOCATION, id);
        struct ha_cursor mapping =
            message_of(reader, MAPPING, field_of(location, LOCATION_MAPPING).value);
        uint64_t function = field_of(field_of(location, LOCATION_LINE).bytes, LINE_FUNCTION).value;
        uint64_t address = field_of(location, LOCATION_ADDRESS).value;
        ha_str build_id = text_of(reader, mapping, MAPPING_BUILD_ID);
        struct ha_told_place place = {
            .kind = address ? HA_FILE_OFFSET : HA_NO_ADDRESS,
            .address = address - field_of(mapping, MAPPING_START).value +
                       field_of(mapping, MAPPING_OFFSET).value,
            .name = text_of(reader, message_of(reader, FUNCTION, function), FUNCTION_NAME)};
        place.name.size = ha_str_starts(place.name, "[") ? 0 : place.name.size;
        TRY(ha_tell_file(
            &reader->profile, text_of(reader, mapping, MAPPING_FILE),
            ha_str_slice(build_id, 0, is_hex_bytes(build_id) ? HA_RECORDED_ID_DIGITS : 0),
            &place.file));
        TRY(ha_tell_place(&reader->profile, &place, index));
    }
    *found = *index;
    return NULL;
}

static size_t read_list(struct ha_cursor message, uint64_t number, uint64_t *values, size_t room)
{
    size_t count = 0;
    for (struct field field; next_field(&message, &field);) {
        while (field.number == number && field.bytes.left && count < room)
            values[count++] = ha_read_leb(&field.bytes, false);
    }
    return count;
}

static ha_error *read_sample(struct reader *reader, struct ha_cursor sample)
{
    uint64_t locations[HA_MAX_STACK_DEPTH], values[MOST_TYPES + 1];
    size_t depth = read_list(sample, SAMPLE_LOCATIONS, locations, HA_COUNT(locations));
    uint32_t frame = HA_NONE, place;
    if (read_list(sample, SAMPLE_VALUES, values, MOST_TYPES) != reader->messages[TYPE].count)
        return ha_fail("a sample of this pprof profile is damaged");
    if (!depth)
        locations[depth++] = 0;
    while (depth--) {
        TRY(find_place(reader, locations[depth], &place));
        TRY(ha_tell_frame(&reader->profile, place, &frame));
    }
    ha_vec_each (column, &reader->columns) {
        values[MOST_TYPES] = values[column->period] != 0;
        struct ha_cost cost = {values[column->samples], values[column->period]};
        if ((int64_t)(cost.samples | cost.period) < 0)
            return ha_fail("this pprof profile is a difference; give the two profiles instead");
        TRY(ha_tell_cost(&reader->profile, frame, column->event, HA_NONE, cost));
    }
    return NULL;
}

ha_error *ha_load_pprof(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_SCOPED(reader_deinit)
    struct reader reader = {{loader, .without_addresses = "the profile gives no addresses"}};
    struct ha_run run = {blob->name, .duration = field_of(ha_blob_cursor(blob), DURATION).value};
    TRY(index_messages(&reader, ha_blob_cursor(blob)));
    TRY(ha_subject_add_run(loader->subject, run, &reader.profile.run));
    TRY(read_types(&reader));
    ha_vec_each (sample, &reader.messages[SAMPLE])
        TRY(read_sample(&reader, *sample));
    return ha_finish_told_profile(&reader.profile, blob);
}
