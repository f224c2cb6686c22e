#include "input/callgrind/load.h"

#include "input/callgrind/parse.h"
#include "input/places/places.h"

struct call {
    uint32_t from, to; /* places */
    uint64_t count;
};

struct reader {
    struct ha_told_profile profile;
    uint16_t event;
    HA_VEC(struct ha_counts) counts; /* by place */
    HA_VEC(struct call) calls;
};

static void reader_deinit(struct reader *reader)
{
    ha_told_profile_deinit(&reader->profile);
    ha_vec_free(&reader->counts);
    ha_vec_free(&reader->calls);
}

bool ha_callgrind_recognise(struct ha_cursor bytes)
{
    ha_str text = ha_read_field(&bytes, HA_MIN(bytes.left, 1 << 14));
    ha_str_skip(&text, "\xef\xbb\xbf");
    if (ha_str_starts(text, "# callgrind format"))
        return true;
    return (ha_str_starts(text, "version: 1") || ha_str_starts(text, "desc: ")) &&
           ha_str_has(text, "\nevents: ");
}

/* It calls a function without a name by its address, and numbers the levels of a recursion. */
static ha_error *find_place(struct reader *reader, ha_str object, ha_str name, uint64_t address,
                            uint32_t *index)
{
    struct ha_told_place place = {.kind = address ? HA_LINKED_ADDRESS : HA_NO_ADDRESS,
                                  .address = address};
    if (!ha_str_starts(name, "0x") && !ha_str_is(name, "???") &&
        !(address && ha_str_is(name, "(below main)")))
        place.name = ha_str_cut(&name, '\'');
    TRY(ha_tell_file(&reader->profile, ha_str_is(object, "???") ? (ha_str){"", 0} : object,
                     (ha_str){0}, &place.file));
    TRY(ha_tell_place(&reader->profile, &place, index));
    NEED(*index < reader->counts.count || ha_vec_push(&reader->counts, (struct ha_counts){0}));
    return NULL;
}

static ha_error *add_line(void *context, const struct ha_counted_line *line)
{
    struct reader *reader = context;
    struct call call = {.count = line->calls};
    uint32_t frame = HA_NONE;
    TRY(find_place(reader, line->object, line->function, line->address, &call.from));
    ha_counts_add(&reader->counts.items[call.from], &line->counts);
    if (call.count) {
        TRY(find_place(reader, line->callee_object, line->callee, line->callee_address, &call.to));
        NEED(ha_vec_push(&reader->calls, call));
    }
    TRY(ha_tell_frame(&reader->profile, call.from, &frame));
    return ha_tell_cost(&reader->profile, frame, reader->event, HA_NONE,
                        (struct ha_cost){line->counts.executions, line->counts.executions});
}

static ha_error *add_counts(const struct reader *reader, struct ha_run *run)
{
    const struct ha_told_place *places = reader->profile.places.items;
    for (size_t i = 0; i < reader->counts.count; i++) {
        run->instructions += reader->counts.items[i].executions;
        NEED(ha_vec_push(&places[i].function->counts,
                         (struct ha_counted_place){places[i].offset, reader->counts.items[i]}));
    }
    ha_vec_each (call, &reader->calls) {
        struct ha_function *callee = places[call->to].function;
        callee->has_calls = true;
        callee->calls += call->count;
        NEED(ha_vec_push(&places[call->from].function->arcs,
                         (struct ha_arc){places[call->from].offset, 1, callee, call->count}));
    }
    return NULL;
}

ha_error *ha_load_callgrind(struct ha_loader *loader, struct ha_blob *blob)
{
    ha_subject *subject = loader->subject;
    struct ha_callgrind_facts facts;
    HA_SCOPED(reader_deinit)
    struct reader reader = {{loader, .without_addresses = "callgrind counted whole lines; run it "
                                                          "with --dump-instr=yes"}};
    TRY(ha_subject_add_run(subject, (struct ha_run){blob->name}, &reader.profile.run));
    TRY(ha_subject_add_event(subject, &(struct ha_event){"instructions", .has_period = true},
                             &reader.event));
    TRY(ha_parse_callgrind(ha_blob_str(blob), add_line, &reader, &facts));
    if (!(facts.kinds & HA_HAS_EXECUTIONS))
        return ha_fail("this file has callgrind's form, but does not count instructions (Ir)");
    if (!facts.is_whole)
        ha_warn(&subject->warnings, "%s: the file is cut off; using what it holds", blob->name);
    TRY(ha_finish_told_profile(&reader.profile, blob));
    struct ha_run *run = &subject->runs.items[reader.profile.run];
    ha_str command = loader->options->with_arguments ? facts.command : ha_str_word(&facts.command);
    NEED(!command.size || (run->command = ha_arena_str(&subject->arena, command)));
    run->count_kinds = facts.kinds;
    return add_counts(&reader, run);
}
