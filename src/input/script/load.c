#include "input/script/load.h"

#include "base/limits.h"
#include "input/listing/scan.h"
#include "input/listing/text.h"
#include "input/places/places.h"

enum { JUDGED_BYTES = 1 << 15, MOST_THREADS = 1024 };

/* "app 30582/30590 [001] 17811.827670: 250000 cpu-clock: REST" */
struct heading {
    ha_str command, event, rest;
    uint64_t process, thread, microseconds, period;
};

struct frame {
    struct ha_told_place place;
    ha_str path;
};

struct reader {
    struct ha_told_profile profile;
    struct heading sample; /* without an event between samples */
    HA_VEC(struct frame) frames;
    struct ha_text_map events;
    struct ha_map threads, bases;
    HA_VEC(uint64_t) base_list; /* where a process had offset 0 of a file */
    uint64_t first_time, last_time;
    size_t unread, first_unread;
};

static void reader_deinit(struct reader *reader)
{
    ha_told_profile_deinit(&reader->profile);
    ha_vec_free(&reader->frames);
    ha_text_map_deinit(&reader->events);
    ha_map_deinit(&reader->threads);
    ha_map_deinit(&reader->bases);
    ha_vec_free(&reader->base_list);
}

/* A command's name may hold spaces, so the ids are the last such word before the time. */
static bool split_heading(ha_str line, struct heading *heading)
{
    *heading = (struct heading){0};
    for (ha_str rest = line, word; (word = ha_str_word(&rest)).size;) {
        ha_str number = word;
        uint64_t value;
        if (heading->command.data && ha_cut_decimal(&number, false, &heading->microseconds) &&
            ha_str_is(number, ":")) {
            rest = ha_skip_space(rest);
            ha_str_number(&rest, 10, &heading->period);
            heading->event = ha_str_word(&rest);
            heading->rest = ha_skip_space(rest);
            return ha_cut_suffix(&heading->event, ":") ||
                   ha_str_starts(heading->event, "PERF_RECORD_");
        }
        number = word;
        if (!ha_str_number(&number, 10, &value) && !ha_str_skip(&number, "-1"))
            continue;
        heading->process = heading->thread = ha_first(word) == '-' ? 0 : value;
        if (ha_str_skip(&number, "/"))
            ha_str_number(&number, 10, &heading->thread);
        heading->command = ha_str_trim(ha_str_slice(line, 0, (size_t)(word.data - line.data)));
    }
    return false;
}

/* "55cb4346e1c3 digest+0x23 (/tmp/app)". Other fields may follow. */
static bool split_frame(ha_str text, struct frame *frame)
{
    *frame = (struct frame){.place.kind = HA_ANY_ADDRESS};
    size_t open = HA_MIN(ha_str_find(text, " (/"), ha_str_find(text, " (["));
    open = open < text.size ? open : ha_str_find_last(text, " (");
    ha_str name = ha_str_slice(text, 0, open), path = ha_str_from(text, open + 2);
    if (!ha_str_has(path, ")") || !ha_str_number(&name, 16, &frame->place.address) ||
        (name.size && !ha_is_space(ha_first(name))))
        return false;
    frame->path = ha_before(ha_before(path, " (deleted)"), ha_last(path) == ')' ? "\n" : ") ");
    frame->path.size -= frame->path.size == path.size;
    int64_t offset;
    name = ha_skip_space(name);
    frame->place.name = ha_split_offset(name, &offset);
    frame->place.has_start = frame->place.name.size < name.size;
    frame->place.start = frame->place.address - (uint64_t)offset;
    if (ha_str_is(frame->place.name, "[unknown]"))
        frame->place.name.size = frame->place.has_start = 0;
    return true;
}

bool ha_perf_script_recognise(struct ha_cursor bytes)
{
    HA_AUTO_TEXT struct ha_text text = {0};
    ha_error_destroy(
        ha_text_read((ha_str){(const char *)bytes.next, HA_MIN(bytes.left, JUDGED_BYTES)}, &text));
    size_t others = 0;
    for (size_t i = 0; i < text.lines.count && others < 8; i++) {
        ha_str line = ha_skip_space(text.lines.items[i]);
        struct heading heading;
        struct frame frame;
        if (!split_heading(line, &heading))
            others += line.size && ha_first(line) != '#' && !split_frame(line, &frame);
        else if (ha_str_starts(heading.event, "PERF_RECORD_") ||
                 split_frame(heading.rest, &frame) ||
                 (i + 1 < text.lines.count &&
                  split_frame(ha_skip_space(text.lines.items[i + 1]), &frame)))
            return true;
    }
    return false;
}

static ha_error *find_event(struct reader *reader, uint16_t *event)
{
    ha_str name = reader->sample.event;
    uint32_t *index = ha_text_map_place(&reader->events, name);
    NEED(index);
    if (*index == HA_NONE) {
        struct ha_event added = {ha_arena_str(&reader->profile.arena, name),
                                 .has_period = reader->sample.period};
        NEED(added.name);
        added.is_time = added.has_period && ha_starts_with_one_of(name, "cpu-clock task-clock");
        TRY(ha_subject_add_event(reader->profile.loader->subject, &added, event));
        *index = *event;
    }
    *event = (uint16_t)*index;
    return NULL;
}

/* Past the first ones, threads of one name count together. */
static ha_error *find_thread(struct reader *reader, uint32_t *thread)
{
    ha_subject *subject = reader->profile.loader->subject;
    uint64_t name = ha_hash_str(reader->sample.command), id = reader->sample.thread;
    if (reader->threads.count >= MOST_THREADS && ha_map_get(&reader->threads, name, id) == HA_NONE)
        id = 0;
    uint32_t *index = ha_map_place(&reader->threads, name, id);
    NEED(index);
    if (*index == HA_NONE) {
        const char *kept = ha_arena_str(&reader->profile.arena, reader->sample.command);
        NEED(kept);
        TRY(ha_subject_add_thread(subject, (struct ha_thread){kept, (uint32_t)id}));
        *index = (uint32_t)subject->threads.count - 1;
    }
    *thread = *index;
    return NULL;
}

static ha_error *add_frame(struct reader *reader, struct frame frame, uint32_t *node)
{
    struct ha_told_place *place = &frame.place;
    uint32_t index;
    TRY(ha_tell_file(&reader->profile, frame.path, (ha_str){0}, &place->file));
    place->process = (uint32_t)reader->sample.process;
    index = ha_map_get(&reader->bases, place->file, place->process);
    if (index != HA_NONE && place->address >= reader->base_list.items[index]) {
        place->kind = HA_FILE_OFFSET;
        place->address -= reader->base_list.items[index];
        place->start -= reader->base_list.items[index];
    }
    TRY(ha_tell_place(&reader->profile, place, &index));
    return ha_tell_frame(&reader->profile, index, node);
}

static ha_error *end_sample(struct reader *reader)
{
    uint32_t node = HA_NONE, thread;
    uint16_t event;
    if (!reader->sample.event.size)
        return NULL;
    NEED(reader->frames.count || ha_vec_push(&reader->frames, (struct frame){0}));
    while (reader->frames.count) {
        struct frame frame = reader->frames.items[--reader->frames.count];
        frame.place.is_return = reader->frames.count > 0;
        TRY(add_frame(reader, frame, &node));
    }
    TRY(find_event(reader, &event));
    TRY(find_thread(reader, &thread));
    reader->sample.event.size = 0;
    return ha_tell_cost(
        &reader->profile, node, event, thread,
        (struct ha_cost){1, HA_MIN(HA_MAX(reader->sample.period, 1), UINT64_C(1) << 40)});
}

/* "30587/30587: [0x55d0c0de1000(0x1000) @ 0x1000 fe:00 1234 0]: r-xp /tmp/app" */
static ha_error *read_mapping(struct reader *reader, const struct heading *heading)
{
    ha_str start = ha_after(heading->rest, "["), offset = ha_after(start, "@ ");
    ha_str path = ha_after(start, "]: "), modes = ha_str_word(&path);
    uint64_t address, position;
    uint32_t file;
    if (!ha_cut_hex(&start, &address) || !ha_cut_hex(&offset, &position) || !ha_str_has(modes, "x"))
        return NULL;
    TRY(ha_tell_file(&reader->profile, ha_skip_space(path), (ha_str){0}, &file));
    uint32_t *index = ha_map_place(&reader->bases, file, (uint32_t)heading->process);
    NEED(index && ha_vec_push(&reader->base_list, address - position));
    *index = (uint32_t)reader->base_list.count - 1;
    return NULL;
}

/* Functions that were inlined come first, with the address of the one that holds them. */
static ha_error *take_frame(struct reader *reader, const struct frame *frame)
{
    const struct frame *last = reader->frames.count ? &ha_vec_last(&reader->frames) : NULL;
    if (last && ha_str_is(last->path, "inlined") && last->place.address == frame->place.address)
        reader->frames.count--;
    NEED(reader->frames.count == HA_MAX_STACK_DEPTH || ha_vec_push(&reader->frames, *frame));
    return NULL;
}

static ha_error *read_line(struct reader *reader, ha_str line, size_t number)
{
    struct heading heading;
    struct frame frame;
    if (!split_heading(line, &heading)) {
        if (reader->sample.event.size && split_frame(line, &frame))
            return take_frame(reader, &frame);
        /* With -F +srcline, a position follows each frame. */
        if (line.size && !strchr("#`", ha_first(line)) && !ha_str_has(line, ":") &&
            ha_last(line) != ']')
            reader->first_unread = reader->unread++ ? reader->first_unread : number;
        return NULL;
    }
    TRY(end_sample(reader));
    if (ha_str_starts(heading.event, "PERF_RECORD_"))
        return ha_str_has(heading.event, "MMAP") ? read_mapping(reader, &heading) : NULL;
    reader->sample = heading;
    reader->first_time = HA_MIN(reader->first_time, heading.microseconds);
    reader->last_time = HA_MAX(reader->last_time, heading.microseconds);
    return split_frame(heading.rest, &frame) ? take_frame(reader, &frame) : NULL;
}

ha_error *ha_load_perf_script(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_AUTO_TEXT struct ha_text text = {0};
    HA_SCOPED(reader_deinit) struct reader reader = {{loader}, .first_time = UINT64_MAX};
    ha_subject *subject = loader->subject;
    TRY(ha_text_read(ha_blob_str(blob), &text));
    TRY(ha_subject_add_run(subject, (struct ha_run){blob->name}, &reader.profile.run));
    for (size_t i = 0; i < text.lines.count; i++) {
        TRY(i % (1 << 16) ? NULL
                          : ha_progress(loader->options, "reading samples", i, text.lines.count));
        TRY(read_line(&reader, ha_skip_space(text.lines.items[i]), i + 1));
    }
    TRY(end_sample(&reader));
    TRY(ha_progress(loader->options, "reading samples", 1, 1));
    if (reader.unread)
        ha_warn(&subject->warnings,
                "%s: line %zu: this is no sample and no frame; %zu such lines "
                "are left out",
                blob->name, reader.first_unread, reader.unread);
    subject->runs.items[reader.profile.run].duration =
        1000 * (reader.last_time - HA_MIN(reader.first_time, reader.last_time));
    return ha_finish_told_profile(&reader.profile, blob);
}
