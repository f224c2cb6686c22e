/* The cache of a process's memory, over a made-up process of one mapping. */
#include "check.h"
#include "runtime/cache.h"

enum { START = 0x100000, PAGES = 4 * HA_CACHE_LINES, END = START + PAGES * HA_CACHE_LINE_BYTES };

struct fake {
    uint64_t version; /* each word holds its address plus this */
    unsigned reads;
    struct ha_memory_cache cache;
    struct ha_memory cached;
};

static bool read_words(void *self, uint64_t address, void *bytes, size_t size)
{
    struct fake *fake = self;
    fake->reads++;
    for (size_t at = 0; at < size; at += 8)
        memcpy((char *)bytes + at, &(uint64_t){address + at + fake->version}, 8);
    return address >= START && address < END;
}

static int start(void **state)
{
    struct fake *fake = *state = calloc(1, sizeof *fake);
    assert_non_null(fake);
    fake->cache.source = (struct ha_memory){fake, .read = read_words};
    fake->cached = ha_cached_memory(&fake->cache);
    return 0;
}

static int stop(void **state)
{
    free(*state);
    return 0;
}

static void a_change_is_seen_once_the_cache_is_cleared(void **state)
{
    struct fake *fake = *state;
    assert_int_equal(ha_peek_word(&fake->cached, START), START);
    fake->version++;
    assert_int_equal(ha_peek_word(&fake->cached, START), START);
    ha_memory_cache_clear(&fake->cache);
    assert_int_equal(ha_peek_word(&fake->cached, START), START + 1);
}

static void a_page_in_use_outlasts_a_sweep(void **state)
{
    struct fake *fake = *state;
    for (uint64_t page = START; page < END; page += HA_CACHE_LINE_BYTES) {
        assert_int_equal(ha_peek_word(&fake->cached, page + 8), page + 8);
        assert_int_equal(ha_peek_word(&fake->cached, START), START);
    }
    assert_int_equal(fake->reads, PAGES);
    assert_int_equal(ha_peek_word(&fake->cached, END), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_change_is_seen_once_the_cache_is_cleared, start, stop),
        cmocka_unit_test_setup_teardown(a_page_in_use_outlasts_a_sweep, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
