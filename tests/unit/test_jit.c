/* jitdump files and perf maps that are written here, and the names of each runtime. */
#include "check.h"
#include "image/jit.h"
#include "input/jit/jit.h"
#include "runtime/runtimes.h"

#include <elf.h>

struct fixture {
    struct ha_buffer file;
    bool big_endian;
    struct ha_image *image;
    struct ha_jit_progress progress;
    struct ha_warnings warnings;
    struct ha_arena arena;
};

static int set_up(void **state)
{
    struct fixture *fixture = *state = calloc(1, sizeof *fixture);
    return !fixture || !(fixture->image = ha_jit_image_create("jit-7.dump", 0, NULL));
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    ha_buffer_deinit(&fixture->file);
    ha_image_destroy(fixture->image);
    ha_warnings_deinit(&fixture->warnings);
    ha_arena_deinit(&fixture->arena);
    free(fixture);
    return 0;
}

static void put(struct fixture *fixture, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        ha_put_char(&fixture->file, (char)(value >> 8 * (fixture->big_endian ? size - 1 - i : i)));
}

static void put_header(struct fixture *fixture, uint32_t version, uint64_t flags)
{
    const uint32_t words[] = {0x4a695444, version, 40, EM_X86_64, 0, 7, 0, 0};
    for (size_t i = 0; i < HA_COUNT(words); i++)
        put(fixture, words[i], 4);
    put(fixture, flags, 8);
}

static void put_record(struct fixture *fixture, uint32_t type, size_t body_size, uint64_t time)
{
    put(fixture, type, 4);
    put(fixture, 16 + body_size, 4);
    put(fixture, time, 8);
}

static void put_words(struct fixture *fixture, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(fixture, words[i], 8);
}

/* Its code index is its time, and each of its bytes is the first letter of its name. */
static void put_load(struct fixture *fixture, const char *name, uint64_t address, size_t size,
                     uint64_t time)
{
    put_record(fixture, 0, 40 + strlen(name) + 1 + size, time);
    put_words(fixture, (uint64_t[]){0, address, address, size, time}, 5);
    ha_put_bytes(&fixture->file, name, strlen(name) + 1);
    ha_put_repeat(&fixture->file, name[0], size);
}

/* Lines 10 and 20 start at `first` and 8 bytes later. */
static void put_lines(struct fixture *fixture, uint64_t address, uint64_t first, const char *file)
{
    put_record(fixture, 2, 16 + 16 + strlen(file) + 1 + 16 + 2, 0);
    put_words(fixture, (uint64_t[]){address, 2, first, 10}, 4);
    ha_put_bytes(&fixture->file, file, strlen(file) + 1);
    put_words(fixture, (uint64_t[]){first + 8, 20}, 2);
    ha_put_bytes(&fixture->file, "\xff", 2);
}

static ha_error *read_dump(struct fixture *fixture, size_t size)
{
    struct ha_cursor rest = ha_cursor_of(fixture->file.data, HA_MIN(size, fixture->file.size));
    ha_skip(&rest, fixture->progress.offset);
    return ha_jitdump_read(fixture->image, rest, &fixture->progress, &fixture->warnings);
}

static const char *name_at(const struct fixture *fixture, uint64_t address, uint64_t time)
{
    const struct ha_symbol *symbol = ha_image_symbol_at(fixture->image, address, time);
    return symbol ? symbol->name : "nothing";
}

static void code_is_found_by_address_and_time(void **state)
{
    struct fixture *fixture = *state;
    put_header(fixture, 2, 0);
    put_load(fixture, "old", 0x1000, 33, 10);
    put_record(fixture, 99, 3, 0);
    put(fixture, 0, 3);
    put_record(fixture, 1, 48, 20);
    put_words(fixture, (uint64_t[]){0, 0x5000, 0x1000, 0x5000, 33, 10}, 6);
    put_load(fixture, "new", 0x1000, 16, 30);
    assert_ok(read_dump(fixture, SIZE_MAX));
    assert_string_equal(name_at(fixture, 0x1004, 15), "old");
    assert_string_equal(name_at(fixture, 0x5020, 25), "old");
    assert_string_equal(name_at(fixture, 0x1004, 35), "new");
    assert_int_equal(ha_image_symbol_at(fixture->image, 0x5000, 25)->bytes[32], 'o');
    assert_int_equal(fixture->image->pid, 7);
    assert_false(fixture->progress.cut_off || fixture->warnings.list.count);
}

static void a_growing_dump_of_either_byte_order_gives_whole_records_once(void **state)
{
    struct fixture *fixture = *state;
    fixture->big_endian = true;
    put_header(fixture, 1, 0);
    put_load(fixture, "a", 0x1000, 5, 1);
    size_t first_end = fixture->file.size;
    put_load(fixture, "b", 0x2000, 9, 2);
    for (size_t size = 0; size <= fixture->file.size; size++) {
        assert_ok(read_dump(fixture, size));
        assert_int_equal(fixture->image->symbols.count,
                         (size >= first_end) + (size == fixture->file.size));
        assert_int_equal(fixture->progress.cut_off,
                         size != 40 && size != first_end && size != fixture->file.size);
    }
    assert_string_equal(name_at(fixture, 0x2008, HA_LATEST), "b");
}

static void counter_times_are_not_compared_with_samples(void **state)
{
    struct fixture *fixture = *state;
    put_header(fixture, 1, 1);
    put_load(fixture, "old", 0x1000, 8, 10);
    put_load(fixture, "new", 0x1000, 8, 30);
    assert_ok(read_dump(fixture, SIZE_MAX));
    assert_string_equal(name_at(fixture, 0x1000, 15), "new");
    assert_non_null(strstr(fixture->warnings.list.items[0], "counter"));
}

static void damage_is_reported(void **state)
{
    struct fixture *fixture = *state;
    put_header(fixture, 1, 0);
    put_record(fixture, 0, 42, 1);
    put_words(fixture, (uint64_t[]){0, 0x1000, 0x1000, UINT64_MAX, 1}, 5);
    ha_put_bytes(&fixture->file, "x", 2);
    put_load(fixture, "sound", 0x2000, 8, 2);
    assert_ok(read_dump(fixture, SIZE_MAX));
    assert_int_equal(fixture->image->symbols.count, 1);
    assert_non_null(strstr(fixture->warnings.list.items[0], "damaged"));
    fixture->file.data[4] = 9;
    fixture->progress = (struct ha_jit_progress){0};
    assert_fails(read_dump(fixture, SIZE_MAX), "version 9");
}

static uint32_t line_at(struct fixture *fixture, uint64_t address)
{
    struct ha_view view =
        ha_image_view(fixture->image, ha_image_symbol_at(fixture->image, address, HA_LATEST));
    struct ha_source source;
    assert_ok(ha_view_source(&view, address, &fixture->arena, NULL, &source));
    return source.line;
}

static void line_tables_cover_ranges_and_may_be_shifted_or_corrupt(void **state)
{
    struct fixture *fixture = *state;
    put_header(fixture, 1, 0);
    put_lines(fixture, 0x1000, 0x1004, "a.jl");
    put_load(fixture, "plain", 0x1000, 0x100, 1);
    put_lines(fixture, 0x2000, 0x2044, "a.js");
    put_load(fixture, "JS:*shifted a.js:1:1", 0x2000, 0x100, 2);
    put_lines(fixture, 0x3000, 0x3004, "\x01\x9f");
    put_load(fixture, "corrupt", 0x3000, 0x100, 3);
    put_lines(fixture, 0x4000, 0x4044, "\xb1\xfb\x02 overwritten p/main.js");
    fixture->file.data[fixture->file.size - 40] = 0;
    put_load(fixture, "JS:*mended /home/someone/app/main.js:1:1", 0x4000, 0x100, 4);
    assert_ok(read_dump(fixture, SIZE_MAX));
    for (uint64_t start = 0x1000; start <= 0x2000; start += 0x1000) {
        assert_int_equal(line_at(fixture, start + 3), 0);
        assert_int_equal(line_at(fixture, start + 11), 10);
        assert_int_equal(line_at(fixture, start + 0xff), 20);
    }
    assert_int_equal(line_at(fixture, 0x3010), 0);
    assert_int_equal(line_at(fixture, 0x4010), 20);
}

static void a_map_adds_what_the_dump_lacks(void **state)
{
    struct fixture *fixture = *state;
    put_header(fixture, 1, 0);
    put_load(fixture, "dumped", 0x1000, 16, 1);
    assert_ok(read_dump(fixture, SIZE_MAX));
    ha_str map = ha_str_of("1000 10 dumped\n0x2000 0x20 with spaces\r\nbroken\n\n3000 8 unfinis");
    struct ha_jit_progress progress = {0};
    assert_ok(ha_perf_map_read(fixture->image, map, &progress, &fixture->warnings));
    assert_int_equal(fixture->image->symbols.count, 2);
    assert_string_equal(name_at(fixture, 0x201f, HA_LATEST), "with spaces");
    assert_non_null(strstr(fixture->image->symbols.items[1].problem, "no code"));
    assert_non_null(strstr(fixture->warnings.list.items[0], "left out: 1"));
    assert_true(progress.cut_off);
}

static bool is_perf_map(ha_str text)
{
    return ha_perf_map_recognise(ha_cursor_of(text.data, text.size));
}

static void maps_are_told_from_listings(void **state)
{
    assert_true(is_perf_map(ha_str_of("7f00a000 1c f")));
    assert_true(is_perf_map(ha_str_of("junk\n7f00a000 1c f\n7f00a020 8 g\n")));
    assert_false(is_perf_map(ha_str_of("48 89 e5\n")));
    assert_false(is_perf_map(
        ha_str_of("00401000 55 push ebp\n00401001 8bec mov ebp,esp\n00401003 c3 ret\n")));
}

static void names_are_made_readable(void **state)
{
    static const struct {
        const char *text, *name, *tier, *object;
    } cases[] = {
        {"instance void [app] Ledger::Post(int32)[OptimizedTier1]", "Ledger::Post(int32)", "Tier1",
         "app"},
        {"int32[] [app] Shop.Cart`1+<>c[System.Tuple`2[Shop.Item,System.Int32]]::<Sum>b__0(class "
         "[Lib]Shop.List`1<!0>[],valuetype [Lib]System.Guid&,int32[0...,0...])[PreJIT]",
         "Shop.Cart+<>c<Tuple<Item,Int32>>::<Sum>b__0(List<!0>[],Guid&,int32[0...,0...])",
         "ReadyToRun", "app"},
        {"void [app] Ledger::.cctor()", "Ledger::.cctor()", NULL, "app"},
        {"void [app] dynamicClass::Scan(System.Span`1 /* MT: 0x7faa7ee2e0f0 */<char>)[Optimized]",
         "dynamicClass::Scan(Span<char>)", "FullOpts", "app"},
        {"stub<41> GenerateResolveStub<Resolve>", "stub GenerateResolveStub<Resolve>"},
        {"JS:*get total /my app/cart.js:3:13", "get total", "turbofan", "cart.js"},
        {"LazyCompile:~ node:internal/url:9:2", "(anonymous node:internal/url:9:2)", "ignition",
         "node:internal/url"},
        {"JS:fib-3-liftoff", "fib-3", "liftoff"},
        {"Builtin:ArrayPush", "Builtin:ArrayPush"},
        {"long[] shop.Ledger$Row.post(int, java.lang.String)", "shop.Ledger$Row.post(int, String)"},
        {"StubRoutines (1)", "StubRoutines (1)"},
        {"Shop.Ledger:Post (int,System.Guid)", "Shop.Ledger:Post(int,Guid)"},
        {"py::Ledger.post:/app/ledger.py", "py::Ledger.post", NULL, "ledger.py"},
        {"void shop::post(std::array<int, 3>[] const&)",
         "void shop::post(std::array<int, 3>[] const&)"},
        {"", "sub_0"},
    };
    struct fixture *fixture = *state;
    for (size_t i = 0; i < HA_COUNT(cases); i++) {
        struct ha_symbol symbol = {0};
        assert_ok(ha_name_jit_symbol(&fixture->arena, ha_str_of(cases[i].text), &symbol));
        assert_string_equal(symbol.name, cases[i].name);
        assert_int_equal(ha_compare_text(symbol.tier, cases[i].tier), 0);
        assert_int_equal(ha_compare_text(symbol.object, cases[i].object), 0);
        if (cases[i].tier)
            assert_string_equal(symbol.signature, cases[i].text);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(code_is_found_by_address_and_time),
        TEST(a_growing_dump_of_either_byte_order_gives_whole_records_once),
        TEST(counter_times_are_not_compared_with_samples),
        TEST(damage_is_reported),
        TEST(line_tables_cover_ranges_and_may_be_shifted_or_corrupt),
        TEST(a_map_adds_what_the_dump_lacks),
        TEST(maps_are_told_from_listings),
        TEST(names_are_made_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
