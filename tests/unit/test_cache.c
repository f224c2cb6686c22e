/* The cache of a process's memory, over a made-up process of one mapping. */
#include "check.h"
#include "runtime/cache.h"

enum { START = 0x100000, PAGES = 4 * HA_CACHE_LINES };

struct fake {
    struct ha_mapping mapping;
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
    return address >= fake->mapping.start && address < fake->mapping.end;
}

static bool mapping_from(void *self, uint64_t address, struct ha_mapping *mapping)
{
    *mapping = ((struct fake *)self)->mapping;
    return address < mapping->end;
}

static int start(void **state)
{
    struct fake *fake = *state = calloc(1, sizeof *fake);
    assert_non_null(fake);
    fake->mapping = (struct ha_mapping){START, START + (uint64_t)PAGES * HA_CACHE_LINE_BYTES,
                                        .path = "/app/a.dll", .readable = true};
    fake->cache.source = (struct ha_memory){fake, .read = read_words, mapping_from};
    fake->cached = ha_cached_memory(&fake->cache);
    return 0;
}

static int stop(void **state)
{
    free(*state);
    return 0;
}

/* Whether new contents are seen once the cache is cleared, after the mapping has become `next`. */
static bool sees_change(struct fake *fake, struct ha_mapping next)
{
    ha_memory_cache_clear(&fake->cache);
    uint64_t before = ha_peek_word(&fake->cached, START);
    fake->version++;
    assert_int_equal(ha_peek_word(&fake->cached, START), before);
    fake->mapping = next;
    ha_memory_cache_clear(&fake->cache);
    return ha_peek_word(&fake->cached, START) != before;
}

static void only_the_same_part_of_a_read_only_file_is_kept(void **state)
{
    struct fake *fake = *state;
    struct ha_mapping next = fake->mapping;
    assert_false(sees_change(fake, next));
    next.file_offset = HA_CACHE_LINE_BYTES;
    assert_true(sees_change(fake, next));
    next.path = "/app/b.dll";
    assert_true(sees_change(fake, next));
    next.writable = true;
    assert_true(sees_change(fake, next) && sees_change(fake, next));
    next.writable = false;
    next.path = "/memfd:doublemapper (deleted)";
    assert_true(sees_change(fake, next) && sees_change(fake, next));
}

static void a_page_in_use_outlasts_a_sweep(void **state)
{
    struct fake *fake = *state;
    for (uint64_t page = START; page < fake->mapping.end; page += HA_CACHE_LINE_BYTES) {
        assert_int_equal(ha_peek_word(&fake->cached, page + 8), page + 8);
        assert_int_equal(ha_peek_word(&fake->cached, START), START);
    }
    assert_int_equal(fake->reads, PAGES);
    assert_int_equal(ha_peek_word(&fake->cached, fake->mapping.end), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(only_the_same_part_of_a_read_only_file_is_kept, start,
                                        stop),
        cmocka_unit_test_setup_teardown(a_page_in_use_outlasts_a_sweep, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
