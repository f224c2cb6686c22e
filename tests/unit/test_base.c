#include "base/arena.h"
#include "base/blob.h"
#include "base/brackets.h"
#include "base/demangle.h"
#include "base/map.h"
#include "base/parallel.h"
#include "check.h"

static void cursor_fails_past_the_end(void **state)
{
    struct ha_cursor cursor = ha_cursor_of("\x01\x02\x03", 3);
    assert_int_equal(ha_read_u16(&cursor), 0x0201);
    assert_false(cursor.failed);
    assert_int_equal(ha_read_u16(&cursor), 0);
    assert_true(cursor.failed);

    cursor = ha_cursor_of("abc", 3);
    assert_int_equal(ha_read_text(&cursor).size, 0);
    assert_true(cursor.failed);

    cursor = ha_cursor_of("abc", 3);
    ha_skip_items(&cursor, 1ull << 63, 2);
    assert_true(cursor.failed);
}

static void cursor_reads_either_byte_order(void **state)
{
    struct ha_cursor cursor = ha_cursor_of("\x01\x02\x03\x7e", 4);
    cursor.big_endian = true;
    assert_int_equal(ha_read_uint(&cursor, 3), 0x010203);
    assert_int_equal(ha_read_leb(&cursor, true), -2);
}

static void brackets_nest_but_operators_are_none(void **state)
{
    static const char *const cases[][2] = {
        {"Map<K, Vec<V>>::get(int)", "Map::get"},
        {"a::operator<(a const&)::b", "a::operator<::b"},
        {"a<b>::operator<< <int>(int)", "a::operator<< "},
        {"a::operator()(int) const", "a::operator() const"},
        {"<<T as A>::B as C>::run", "::run"},
        {"call<fn() -> u8>::once", "call::once"},
        {"List`1[[T]].Add(!0[])", "List`1.Add"},
        {"never<closed", "never"},
    };
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        char plain[64] = "";
        ha_str name = ha_str_of(cases[i][0]);
        ha_each_part (part, name, "([<") {
            if (!part.bracket)
                strncat(plain, part.text.data, part.text.size);
        }
        assert_string_equal(plain, cases[i][1]);
    }
    assert_int_equal(ha_find_outside_brackets(ha_str_of("#(1<<N), x1"), ","), 7);
    assert_int_equal(ha_find_outside_brackets(ha_str_of("[x0, #8], {a, b}, c"), ","), 8);
}

static void map_agrees_with_an_array(void **state)
{
    enum { KEYS = 3000 };
    uint32_t expected[KEYS];
    memset(expected, 0xff, sizeof expected);
    HA_AUTO_FREE struct ha_map map = {0};
    uint64_t seed = 1;
    for (uint32_t step = 0; step < 5000; step++) {
        uint64_t key = random_below(&seed, KEYS);
        uint32_t *value = ha_map_place(&map, key / 7, key % 7);
        assert_int_equal(*value, expected[key]);
        *value = expected[key] = step;
    }
    for (uint64_t key = 0; key < KEYS; key++)
        assert_int_equal(ha_map_get(&map, key / 7, key % 7), expected[key]);
}

static void invalid_utf8_is_refused(void **state)
{
    const char *invalid[] = {"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                             "\x80",     "\xff",         "\xe2\x82"};
    uint32_t code_point;
    for (size_t i = 0; i < HA_COUNT(invalid); i++) {
        ha_str text = ha_str_of(invalid[i]);
        assert_false(ha_str_character(&text, &code_point));
        assert_int_equal(text.size, strlen(invalid[i]) - 1);
    }
    ha_str euro = ha_str_of("\xe2\x82\xac");
    assert_true(ha_str_character(&euro, &code_point));
    assert_int_equal(code_point, 0x20ac);
}

static void names_are_demangled(void **state)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    assert_string_equal(ha_demangle(&arena, "_ZN3foo3barEi@plt"), "foo::bar(int)@plt");
    assert_string_equal(ha_demangle(&arena, "_ZN4core3fmt5write17h0123456789abcdefE"),
                        "core::fmt::write");
    assert_string_equal(ha_demangle(&arena, "_Znonsense"), "_Znonsense");
}

static ha_error *fail_from_forty(void *context, unsigned worker, size_t index)
{
    return index >= 40 ? ha_fail("item %zu", index) : NULL;
}

static void the_lowest_failure_is_reported(void **state)
{
    for (unsigned threads = 1; threads <= 8; threads++)
        assert_fails(ha_parallel_for(threads, 100, fail_from_forty, NULL), "item 40");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor_fails_past_the_end),
        cmocka_unit_test(cursor_reads_either_byte_order),
        cmocka_unit_test(brackets_nest_but_operators_are_none),
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(invalid_utf8_is_refused),
        cmocka_unit_test(names_are_demangled),
        cmocka_unit_test(the_lowest_failure_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
