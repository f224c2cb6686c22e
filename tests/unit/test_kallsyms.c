/* The kernel's names from a made-up /proc/kallsyms. */
#include "base/buffer.h"
#include "check.h"
#include "input/perf/kallsyms.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#define TEXT UINT64_C(0xffffffff81000000)
#define MODULE UINT64_C(0xffffffffc0000000)

enum { FUNCTIONS = 5000, FUNCTION_BYTES = 64 };

struct list {
    int fd;
    char path[32];
    struct ha_kallsyms *symbols;
};

static void list_deinit(struct list *list)
{
    ha_kallsyms_release(list->symbols);
    close(list->fd);
}

static void list_init(struct list *list, ha_str text)
{
    list->fd = memfd_create("kallsyms", 0);
    assert_int_equal(write(list->fd, text.data, text.size), text.size);
    snprintf(list->path, sizeof list->path, "/proc/self/fd/%d", list->fd);
    assert_non_null(list->symbols = ha_kallsyms_create(list->path));
}

/* Many pages of the core kernel, and then modules out of order. */
static void list_init_long(struct list *list)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    for (uint64_t i = 0; i < FUNCTIONS; i++)
        ha_putf(&text, "%" PRIx64 " t f%" PRIu64 "\n", TEXT + i * FUNCTION_BYTES, i);
    ha_put(&text, "ffffffffc0000200 t last\t[b]\nffffffffc0000100 t second\t[b]\n"
                  "ffffffffc0000000 t first\t[a]\n");
    list_init(list, (ha_str){text.data, text.size});
}

static struct ha_kernel_symbol expect(const struct list *list, uint64_t address, const char *name)
{
    struct ha_kernel_symbol found;
    assert_ok(ha_kallsyms_read(list->symbols, address, address));
    assert_true(ha_kallsyms_find(list->symbols, address, &found));
    assert_true(ha_str_is(found.name, name));
    return found;
}

static void the_list_is_read_only_as_far_as_needed(void **state)
{
    HA_SCOPED(list_deinit) struct list list;
    struct ha_kernel_symbol found;
    list_init_long(&list);
    expect(&list, TEXT + 1, "f0");
    assert_false(ha_kallsyms_find(list.symbols, MODULE, &found));
    found = expect(&list, MODULE + 0x180, "second");
    assert_true(ha_str_is(found.module, "[b]"));
    assert_int_equal(found.size, 0x100);
    expect(&list, MODULE, "first");
}

static void every_function_is_found_wherever_reading_paused(void **state)
{
    HA_SCOPED(list_deinit) struct list list;
    list_init_long(&list);
    for (unsigned i = 0; i + 1 < FUNCTIONS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%u", i);
        if (i % 1000 == 999) {
            ha_kallsyms_read_ahead(list.symbols);
            ha_kallsyms_pause(list.symbols);
        }
        assert_int_equal(expect(&list, TEXT + (i + 1ULL) * FUNCTION_BYTES - 1, name).size,
                         FUNCTION_BYTES);
    }
}

static void the_plainest_global_name_of_an_address_wins(void **state)
{
    HA_SCOPED(list_deinit) struct list list;
    uint64_t address;
    list_init(&list, ha_str_of("ffffffff81000000 T __memcpy\nffffffff81000000 T memcpy\n"
                               "ffffffff81000000 t copy\nffffffff81000040 D table\n"
                               "ffffffff81000080 B end\n"));
    assert_true(expect(&list, TEXT, "memcpy").is_code);
    assert_false(expect(&list, TEXT + 0x40, "table").is_code);
    assert_ok(ha_kallsyms_address_of(list.symbols, "copy", &address));
    assert_int_equal(address, TEXT);
}

static void hidden_addresses_give_no_symbols(void **state)
{
    HA_SCOPED(list_deinit) struct list list;
    uint64_t address;
    list_init(&list, ha_str_of("0000000000000000 T _stext\n0000000000000000 T _etext\n"));
    assert_ok(ha_kallsyms_address_of(list.symbols, "_stext", &address));
    assert_int_equal(address, 0);
    assert_true(ha_kallsyms_is_empty(list.symbols));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_list_is_read_only_as_far_as_needed),
        cmocka_unit_test(every_function_is_found_wherever_reading_paused),
        cmocka_unit_test(the_plainest_global_name_of_an_address_wins),
        cmocka_unit_test(hidden_addresses_give_no_symbols),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
