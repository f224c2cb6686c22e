/* pprof's format: a Profile message of protocol buffers, packed with gzip. */
#include "base/glyph.h"
#include "render/writers.h"
#include "report/samples.h"

#define ZLIB_CONST
#include <zlib.h>

/* Field numbers, by message. */
enum { PROFILE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION };
enum { PROFILE_STRING = 6, PROFILE_DURATION = 10, PROFILE_DEFAULT_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE };
enum { MAPPING_BUILD_ID = 6, MAPPING_HAS_FUNCTIONS };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2, GZIP_WINDOW_BITS = 15 + 16, FLUSH_BYTES = 1 << 16 };

/* The fields of a message may come in any order, so each thing is written when first needed. */
struct profile {
    const ha_subject *subject;
    struct ha_buffer out, message, inner, text;
    uint64_t string_count;
    struct ha_map mappings, functions, locations; /* to their ids */
    z_stream packer;
};

static void profile_deinit(struct profile *profile)
{
    ha_buffer_deinit(&profile->out);
    ha_buffer_deinit(&profile->message);
    ha_buffer_deinit(&profile->inner);
    ha_buffer_deinit(&profile->text);
    ha_map_deinit(&profile->mappings);
    ha_map_deinit(&profile->functions);
    ha_map_deinit(&profile->locations);
    deflateEnd(&profile->packer);
}

static void put_varint(struct ha_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        ha_put_char(out, (char)(value | 0x80));
    ha_put_char(out, (char)value);
}

static void put_number(struct ha_buffer *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3 | WIRE_NUMBER);
    put_varint(out, value);
}

/* Moves `contents` into a field. */
static void put_contents(struct ha_buffer *out, unsigned field, struct ha_buffer *contents)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    put_varint(out, contents->size);
    ha_put_str(out, ha_buffer_str(contents));
    out->failed |= contents->failed;
    contents->size = 0;
}

/* Returns its number. pprof prints names as they are, so they are made safe here. */
static uint64_t add_string(struct profile *profile, const char *text, const char *suffix)
{
    ha_put_printable(&profile->text, ha_str_of(text ? text : ""));
    ha_put(&profile->text, suffix);
    put_contents(&profile->out, PROFILE_STRING, &profile->text);
    return profile->string_count++;
}

static void put_string(struct profile *profile, unsigned field, const char *text)
{
    put_number(&profile->message, field, add_string(profile, text, ""));
}

static void add_type(struct profile *profile, uint64_t name, const char *unit)
{
    put_number(&profile->message, TYPE_NAME, name);
    put_string(profile, TYPE_UNIT, unit);
    put_contents(&profile->out, PROFILE_TYPE, &profile->message);
}

/* Two for each event with counts: its samples, and its period under the event's own name. */
static void add_types(struct profile *profile, uint32_t ranking)
{
    for (uint32_t i = 0; i < profile->subject->events.count; i++) {
        const struct ha_event *event = &profile->subject->events.items[i];
        if (!ha_event_has_counts(event))
            continue;
        add_type(profile,
                 i == ranking ? add_string(profile, "samples", "")
                              : add_string(profile, event->name, "-samples"),
                 "count");
        uint64_t name = add_string(profile, event->name, "");
        add_type(profile, name, event->is_time ? "nanoseconds" : "count");
        if (i == ranking)
            put_number(&profile->out, PROFILE_DEFAULT_TYPE, name);
    }
}

/* Addresses are the link-time ones, so a mapping is the file's executable segment. */
static void add_mapping(struct profile *profile, const struct ha_image *image, uint32_t id)
{
    struct ha_segment code = {0};
    ha_vec_each (segment, &image->segments) {
        if (segment->executable && !code.executable)
            code = *segment;
    }
    put_number(&profile->message, MAPPING_ID, id);
    put_number(&profile->message, MAPPING_START, code.address);
    put_number(&profile->message, MAPPING_LIMIT,
               code.executable ? code.address + code.size : UINT64_MAX);
    put_number(&profile->message, MAPPING_OFFSET, code.file_offset);
    put_string(profile, MAPPING_FILE, image->path ? image->path : image->name);
    put_string(profile, MAPPING_BUILD_ID, image->build_id);
    put_number(&profile->message, MAPPING_HAS_FUNCTIONS, true);
    put_contents(&profile->out, PROFILE_MAPPING, &profile->message);
}

static void add_function(struct profile *profile, const struct ha_function *function, uint32_t id)
{
    put_number(&profile->message, FUNCTION_ID, id);
    put_string(profile, FUNCTION_NAME, function ? function->title : HA_UNKNOWN_FUNCTION);
    /* Given the same name twice, pprof takes it for a mangled one and shortens it. */
    if (function && strcmp(function->symbol->name, function->title) != 0)
        put_string(profile, FUNCTION_SYSTEM_NAME, function->symbol->name);
    put_contents(&profile->out, PROFILE_FUNCTION, &profile->message);
}

/* Ids count from 1. Returns whether the key is new; without memory it fails `out` instead. */
static bool assign_id(struct profile *profile, struct ha_map *ids, uint64_t a, uint64_t b,
                      uint32_t *id)
{
    uint32_t *place = ha_map_place(ids, a, b);
    bool is_new = place && *place == HA_NONE;
    if (is_new)
        *place = (uint32_t)ids->count;
    profile->out.failed |= !place;
    *id = place ? *place : 0;
    return is_new;
}

static uint32_t location_of(struct profile *profile, const struct ha_frame *frame)
{
    uint32_t id, function_id, mapping_id = 0;
    if (!assign_id(profile, &profile->locations, frame->function, frame->offset, &id))
        return id;
    const struct ha_function *function =
        frame->function == HA_NONE ? NULL : profile->subject->functions.items[frame->function];
    if (assign_id(profile, &profile->functions, frame->function, 0, &function_id))
        add_function(profile, function, function_id);
    if (function &&
        assign_id(profile, &profile->mappings, (uintptr_t)function->image, 0, &mapping_id))
        add_mapping(profile, function->image, mapping_id);
    put_number(&profile->message, LOCATION_ID, id);
    put_number(&profile->message, LOCATION_MAPPING, mapping_id);
    if (function && function->symbol->has_address)
        put_number(&profile->message, LOCATION_ADDRESS,
                   ha_symbol_address(function->symbol, frame->offset));
    put_number(&profile->text, LINE_FUNCTION, function_id);
    put_contents(&profile->message, LOCATION_LINE, &profile->text);
    put_contents(&profile->out, PROFILE_LOCATION, &profile->message);
    return id;
}

static void add_sample(struct profile *profile, const struct ha_sampled *sampled)
{
    const ha_subject *subject = profile->subject;
    for (const struct ha_frame *frame = &sampled->frame; frame;
         frame = frame->parent == HA_NONE ? NULL : &subject->frames.items[frame->parent])
        put_varint(&profile->inner, location_of(profile, frame));
    put_contents(&profile->message, SAMPLE_LOCATIONS, &profile->inner);
    for (uint32_t event = 0; event < subject->events.count; event++) {
        if (!ha_event_has_counts(&subject->events.items[event]))
            continue;
        put_varint(&profile->inner, event == sampled->event ? sampled->cost.samples : 0);
        put_varint(&profile->inner, event == sampled->event ? sampled->cost.period : 0);
    }
    put_contents(&profile->message, SAMPLE_VALUES, &profile->inner);
    put_contents(&profile->out, PROFILE_SAMPLE, &profile->message);
}

/* Packs what has been written and passes it on. */
static ha_error *pack(struct profile *profile, int flush, const struct ha_sink *sink)
{
    HA_AUTO_FREE struct ha_buffer packed = {0};
    z_stream *packer = &profile->packer;
    NEED(!profile->out.failed && ha_buffer_reserve(&packed, FLUSH_BYTES));
    packer->next_in = (const Bytef *)profile->out.data;
    packer->avail_in = (uInt)profile->out.size;
    do {
        packer->next_out = (Bytef *)packed.data;
        packer->avail_out = FLUSH_BYTES;
        deflate(packer, flush);
        packed.size = FLUSH_BYTES - packer->avail_out;
        TRY(ha_sink_flush(sink, &packed));
    } while (!packer->avail_out);
    profile->out.size = 0;
    return NULL;
}

ha_error *ha_write_pprof(const struct ha_report *report, const struct ha_sink *sink)
{
    HA_SCOPED(profile_deinit) struct profile profile = {report->subject};
    HA_AUTO_FREE ha_sampled_list list = {0};
    TRY(ha_need_counts(report->subject, report->event, "pprof"));
    TRY(ha_list_sampled(report->subject, &report->options->patterns, &list));
    NEED(deflateInit2(&profile.packer, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                      Z_DEFAULT_STRATEGY) == Z_OK);
    add_string(&profile, "", "");
    add_types(&profile, report->event);
    uint64_t duration = 0;
    ha_vec_each (run, &report->subject->runs)
        duration += run->duration;
    put_number(&profile.out, PROFILE_DURATION, duration);
    /* pprof takes the first mapping for the program. */
    if (report->entries.count && report->entries.items->function->hits.count)
        location_of(&profile,
                    &(struct ha_frame){.function = report->entries.items->function->index});
    ha_vec_each (sampled, &list) {
        add_sample(&profile, sampled);
        if (profile.out.size > FLUSH_BYTES)
            TRY(pack(&profile, Z_NO_FLUSH, sink));
    }
    return pack(&profile, Z_FINISH, sink);
}
