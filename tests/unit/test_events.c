/* perf's event syntax. The expected numbers are those of the kernel's interface. */
#include "check.h"

#include "sampler/events.h"

struct parsed {
    struct ha_arena arena;
    ha_event_specs events;
};

static void parsed_deinit(struct parsed *parsed)
{
    ha_vec_free(&parsed->events);
    ha_arena_deinit(&parsed->arena);
}

static void names_give_their_counters(void **state)
{
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"cycles", 0, 0},
        {"branch-instructions", 0, 4},
        {"branch-misses", 0, 5},
        {"ref-cycles", 0, 9},
        {"task-clock", 1, 1},
        {"cs", 1, 3},
        {"L1-dcache-load-misses", 3, 0x10000},
        {"LLC-stores", 3, 0x102},
        {"dTLB-prefetch-misses", 3, 0x10203},
        {"branch-load-misses", 3, 0x10005},
        {"r01a8", 4, 0x1a8},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        HA_SCOPED(parsed_deinit) struct parsed parsed = {0};
        assert_ok(ha_parse_events(cases[i].name, &parsed.arena, &parsed.events));
        assert_int_equal(parsed.events.items[0].attr.type, cases[i].type);
        assert_int_equal(parsed.events.items[0].attr.config, cases[i].config);
    }
}

static void lists_take_modifiers_and_terms(void **state)
{
    HA_SCOPED(parsed_deinit) struct parsed parsed = {0};
    assert_ok(ha_parse_events("cycles:upp,faults/period=0x10,name=f/k,cycles:upp", &parsed.arena,
                              &parsed.events));
    assert_int_equal(parsed.events.count, 2);
    const struct ha_event_spec *cycles = parsed.events.items, *faults = cycles + 1;
    assert_true(cycles->attr.exclude_kernel && !cycles->attr.exclude_user);
    assert_int_equal(cycles->attr.precise_ip, 2);
    assert_string_equal(faults->name, "f");
    assert_true(faults->attr.exclude_user && !faults->attr.exclude_kernel && !faults->attr.freq);
    assert_int_equal(faults->attr.sample_period, 16);
}

static void a_group_gives_its_modifiers_to_each_member(void **state)
{
    static const char *const names[] = {"cs", "cycles:u", "branches:pu", "faults/period=2,freq=9/u",
                                        "task-clock"};
    HA_SCOPED(parsed_deinit) struct parsed parsed = {0};
    assert_ok(ha_parse_events("cs,{cycles,branches:p,faults/period=2,freq=9/}:u,{task-clock}",
                              &parsed.arena, &parsed.events));
    assert_int_equal(parsed.events.count, HA_COUNT(names));
    for (size_t i = 0; i < HA_COUNT(names); i++) {
        assert_string_equal(parsed.events.items[i].name, names[i]);
        assert_int_equal(parsed.events.items[i].attr.exclude_kernel, i >= 1 && i <= 3);
    }
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"", "no such event"},
        {"rxyz", "no such event"},
        {"cycles:z", "unknown modifier 'z'"},
        {"cycles/period=ten/", "not a number"},
        {"cycles/bogus/", "unknown term 'bogus'"},
        {"{cycles,instructions", "write it as {EVENT,EVENT}"},
        {"{cycles}u", "write it as {EVENT,EVENT}"},
        {"{}", "no such event"},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        HA_SCOPED(parsed_deinit) struct parsed parsed = {0};
        assert_fails(ha_parse_events(cases[i][0], &parsed.arena, &parsed.events), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_their_counters),
        cmocka_unit_test(lists_take_modifiers_and_terms),
        cmocka_unit_test(a_group_gives_its_modifiers_to_each_member),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
