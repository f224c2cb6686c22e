/* Copies of generated code, taken from this process while it writes some. */
#include "check.h"
#include "live/copies/snapshots.h"

#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, SIZE = 2 * PAGE };

struct fixture {
    struct ha_process process;
    struct ha_snapshots snapshots;
    size_t budget;
    uint8_t *code;
};

static void sample(struct fixture *own, size_t offset, uint64_t time)
{
    assert_ok(ha_snapshots_note(&own->snapshots, (uintptr_t)own->code + offset, time, false));
    assert_ok(ha_snapshots_update(&own->snapshots, time + 1));
}

static int start(void **state)
{
    struct fixture *own = *state = calloc(1, sizeof *own);
    assert_non_null(own);
    /* Pages without rights keep other memory from joining the mapping. */
    uint8_t *room = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    own->code = room + PAGE;
    if (sysconf(_SC_PAGESIZE) != PAGE)
        return 0;
    assert_int_equal(mprotect(own->code, SIZE, PROT_READ | PROT_WRITE), 0);
    ha_process_init(&own->process, (uint32_t)getpid());
    assert_ok(ha_process_refresh(&own->process));
    own->budget = SIZE_MAX;
    own->snapshots = (struct ha_snapshots){&own->process, .budget = &own->budget};
    sample(own, 0, 10);
    return 0;
}

static int stop(void **state)
{
    struct fixture *own = *state;
    ha_snapshots_deinit(&own->snapshots);
    if (own->budget)
        ha_process_deinit(&own->process);
    munmap(own->code - PAGE, 2 * SIZE);
    free(own);
    return 0;
}

/* An emulator's /proc does not show the emulated program's memory. */
static struct fixture *fixture_of(void **state)
{
    struct fixture *own = *state;
    if (!own->snapshots.sightings.count)
        skip();
    return own;
}

static void a_sample_that_arrives_after_the_end_is_late(void **state)
{
    struct fixture *own = fixture_of(state);
    ha_process_close_memory(&own->process);
    sample(own, 100, 20);
    assert_false(own->snapshots.sightings.items[0].is_late);
    assert_true(own->snapshots.sightings.items[1].is_late);
}

static void a_function_is_copied_whole(void **state)
{
    struct fixture *own = fixture_of(state);
    uint64_t address = (uintptr_t)own->code + PAGE - 2;
    uint8_t bytes[4];
    memcpy(own->code + PAGE - 2, "code", sizeof bytes);
    assert_int_equal(ha_snapshots_extent(&own->snapshots, address, 20, sizeof bytes), 0);
    assert_ok(ha_snapshots_copy(&own->snapshots, address, sizeof bytes, 30));
    assert_true(ha_snapshots_read(&own->snapshots, address, 20, bytes, sizeof bytes));
    assert_memory_equal(bytes, "code", sizeof bytes);
    assert_int_equal(ha_snapshots_since(&own->snapshots, address, 20), 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_sample_that_arrives_after_the_end_is_late, start, stop),
        cmocka_unit_test_setup_teardown(a_function_is_copied_whole, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
