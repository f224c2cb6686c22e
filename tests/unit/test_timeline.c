/* Timelines against a plain search through random mappings. */
#include "check.h"
#include "input/perf/timeline.h"

enum { MAPPINGS = 40, ADDRESSES = 70, TIMES = 24 };

static const struct ha_recorded_mapping *search(const struct ha_recorded_mapping *mappings,
                                                uint32_t count, uint64_t address, uint64_t time)
{
    const struct ha_recorded_mapping *found = NULL;
    for (const struct ha_recorded_mapping *at = mappings; at < mappings + count; at++) {
        if (at->start <= address && address < at->end && at->moment.time <= time)
            found = at;
    }
    return found;
}

static void check_answer(const struct ha_timeline *timeline, uint64_t address, uint64_t time)
{
    struct ha_validity valid = HA_ALWAYS_VALID;
    const struct ha_recorded_mapping *found = ha_timeline_find(timeline, address, time, &valid);
    assert_in_range(address, valid.first_address, valid.last_address);
    assert_in_range(time, valid.first_time, valid.last_time);
    const uint64_t addresses[] = {valid.first_address, address, valid.last_address};
    const uint64_t times[] = {valid.first_time, time, valid.last_time};
    for (size_t i = 0; i < 9; i++)
        assert_ptr_equal(found, search(timeline->mappings, timeline->mapping_count,
                                       addresses[i / 3], times[i % 3]));
}

static void answers_hold_wherever_they_are_said_to(void **state)
{
    uint64_t chance = 1;
    struct ha_recorded_mapping mappings[MAPPINGS];
    for (uint32_t count = 0; count <= MAPPINGS; count++) {
        for (uint32_t i = 0; i < count; i++) {
            mappings[i] = (struct ha_recorded_mapping){.start = random_below(&chance, 48),
                                                       .moment.time = i / 2};
            mappings[i].end = mappings[i].start + 1 + random_below(&chance, 20);
        }
        HA_AUTO_ARENA struct ha_arena arena = {0};
        struct ha_timeline timeline;
        assert_ok(ha_timeline_build(&timeline, mappings, count, &arena));
        for (uint64_t i = 0; i < ADDRESSES * TIMES; i++)
            check_answer(&timeline, i / TIMES, i % TIMES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(answers_hold_wherever_they_are_said_to)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
