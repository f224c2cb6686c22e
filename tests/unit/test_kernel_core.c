/* The kernel's code from a made-up /proc/kcore. */
#include "check.h"
#include "input/perf/kernel_core.h"

#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>

#define TEXT UINT64_C(0xffffffff81000000)

static void symbols_get_the_bytes_that_the_core_holds(void **state)
{
    const struct {
        Elf64_Ehdr header;
        Elf64_Phdr segments[2];
        char code[8];
    } core = {{{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               ET_CORE,
               EM_X86_64,
               EV_CURRENT,
               .e_phoff = sizeof core.header,
               .e_ehsize = sizeof core.header,
               sizeof(Elf64_Phdr),
               2},
              {{PT_NOTE}, {PT_LOAD, .p_offset = sizeof core - 8, TEXT, .p_filesz = 8}},
              "abcdefg"};
    HA_AUTO_CLOSE int fd = memfd_create("core", 0);
    char path[32];
    assert_int_equal(write(fd, &core, sizeof core), sizeof core);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    HA_AUTO_IMAGE struct ha_image *image = ha_image_create(HA_IMAGE_KERNEL, "kernel");
    for (uint64_t offset = 2; offset <= 6; offset += 4)
        assert_true(ha_vec_push(&image->symbols,
                                (struct ha_symbol){.problem = "no code", TEXT + offset, 4}));
    assert_ok(ha_read_kernel_code(path, image));
    assert_memory_equal(image->symbols.items[0].bytes, "cdef", 4);
    assert_null(image->symbols.items[0].problem);
    assert_null(image->symbols.items[1].bytes);
    assert_ok(ha_read_kernel_code("/no/such/file", image));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_get_the_bytes_that_the_core_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
