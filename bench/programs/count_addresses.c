/* The least that any reader of perf.data does: it maps the file and counts each sampled address. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { SLOT_BITS = 21, DATA_SECTION_AT = 40 };

static struct {
    uint64_t address, count;
} slots[1 << SLOT_BITS];

/* Gives 1 for a new address. */
static int count(uint64_t address)
{
    size_t at = address * 0x9e3779b97f4a7c15u >> (64 - SLOT_BITS);
    while (slots[at].count && slots[at].address != address)
        at = (at + 1) % (1 << SLOT_BITS);
    slots[at].address = address;
    return slots[at].count++ == 0;
}

int main(int argc, char **argv)
{
    struct stat status;
    int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1;
    if (fd < 0 || fstat(fd, &status))
        return 1;
    const char *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (file == MAP_FAILED)
        return 1;
    uint64_t section[2], address;
    memcpy(section, file + DATA_SECTION_AT, sizeof section);
    size_t samples = 0, distinct = 0;
    struct perf_event_header header;
    for (uint64_t at = section[0]; at < section[0] + section[1]; at += header.size) {
        memcpy(&header, file + at, sizeof header);
        if (header.type != PERF_RECORD_SAMPLE)
            continue;
        memcpy(&address, file + at + sizeof header, sizeof address);
        samples++;
        if ((distinct += count(address)) == 1 << SLOT_BITS)
            return 1;
    }
    printf("%zu samples at %zu addresses\n", samples, distinct);
    return 0;
}
