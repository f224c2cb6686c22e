/* ELF images: the vDSO from memory, this very program, and seeded damage to it. */
#include "check.h"
#include "image/elf.h"
#include "image/sort.h"

#include <link.h>
#include <sys/auxv.h>

static const ha_options options = {0};

static void assert_in_order_without_overlap(const struct ha_image *image)
{
    for (size_t i = 1; !image->relocatable && i < image->symbols.count; i++) {
        const struct ha_symbol *symbol = &image->symbols.items[i];
        uint64_t size = symbol[-1].part_offset ? symbol[-1].part_offset : symbol[-1].size;
        assert_true(symbol->size && symbol[-1].address + size <= symbol->address);
    }
}

static void the_vdso_is_read_from_memory(void **state)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header) {
        skip();
        return;
    }
    struct ha_blob blob;
    HA_AUTO_IMAGE struct ha_image *image = NULL;
    assert_ok(ha_blob_borrow(header, header->e_shoff + header->e_shnum * sizeof(ElfW(Shdr)),
                             "[vdso]", &blob));
    assert_ok(ha_elf_open(&blob, &options, NULL, &image));
    assert_in_order_without_overlap(image);
    size_t clocks = 0;
    ha_vec_each (symbol, &image->symbols)
        clocks += symbol->bytes && ha_str_ends(ha_str_of(symbol->name), "clock_gettime");
    assert_true(clocks > 0);
}

/* Asks the view about some addresses in and around the image. */
static void ask_around(const struct ha_image *image, uint64_t *seed)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    for (int i = 0; image->symbols.count && i < 50; i++) {
        const struct ha_symbol *symbol =
            &image->symbols.items[random_below(seed, image->symbols.count)];
        struct ha_view view = ha_image_view(image, symbol);
        uint64_t address = symbol->address + random_below(seed, i % 2 ? 64 : 1 << 20), value;
        struct ha_reference reference;
        ha_view_read(&view, address, &value, sizeof value);
        assert_ok(ha_view_name(&view, address, 1 + i % HA_USE_VALUE, &arena, &reference.to));
        assert_ok(ha_view_site(&view, address, 4, &arena, &reference));
    }
}

static void damaged_headers_give_an_error_or_a_sound_image(void **state)
{
    HA_AUTO_BLOB struct ha_blob own = {0};
    assert_ok(ha_blob_open_file("/proc/self/exe", &own));
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)own.data;
    HA_AUTO_FREE uint8_t *copy = malloc(own.size);
    assert_non_null(copy);
    memcpy(copy, own.data, own.size);
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        size_t sections_size = own.size - header->e_shoff;
        for (int i = 0; i < 8; i++) {
            size_t at =
                i ? header->e_shoff + random_below(&seed, sections_size) : random_below(&seed, 512);
            copy[at] = (uint8_t)random_below(&seed, 256);
        }
        struct ha_blob blob;
        HA_AUTO_IMAGE struct ha_image *image = NULL;
        assert_ok(ha_blob_borrow(copy, own.size, "damaged", &blob));
        assert_ok(ha_warn_instead(NULL, ha_elf_open_whole(&blob, &options, NULL, &image)));
        if (image) {
            assert_in_order_without_overlap(image);
            ask_around(image, &seed);
        }
        memcpy(copy, own.data, 512);
        memcpy(copy + header->e_shoff, own.data + header->e_shoff, sections_size);
    }
}

static void sorting_by_address_is_stable(void **state)
{
    uint64_t seed = 9;
    struct {
        uint64_t address;
        size_t position;
    } items[2000];
    for (unsigned shift = 0; shift < 64; shift += 7) {
        for (size_t i = 0; i < HA_COUNT(items); i++) {
            items[i].address = random_below(&seed, 3000) << shift;
            items[i].position = i;
        }
        assert_true(ha_sort_by_address(items, HA_COUNT(items), sizeof *items));
        for (size_t i = 1; i < HA_COUNT(items); i++)
            assert_true(items[i - 1].address < items[i].address ||
                        (items[i - 1].address == items[i].address &&
                         items[i - 1].position < items[i].position));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vdso_is_read_from_memory),
        cmocka_unit_test(damaged_headers_give_an_error_or_a_sound_image),
        cmocka_unit_test(sorting_by_address_is_stable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
