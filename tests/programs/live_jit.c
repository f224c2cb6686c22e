/*
 * A JIT that writes a perf map, and whose one hot function calls in every way that a JIT does.
 * Usage: live_jit honest | stale | foreign, which says what the map's file is made to look like.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, LEAF = 0x200, STUB = 0x300, CONSTANT = 0x400, OTHER_USER = 12345 };

static uint8_t *next;

static void emit(const void *bytes, size_t size)
{
    memcpy(next, bytes, size);
    next += size;
}

/* An instruction that ends in its distance from `to`. */
static void relative(const char *start, const uint8_t *to)
{
    emit(start, strlen(start));
    int32_t distance = (int32_t)(to - next - 4);
    emit(&distance, sizeof distance);
}

static void move_to_rax(uintptr_t value)
{
    emit("\x48\xb8", 2);
    emit(&value, sizeof value);
}

__attribute__((noinline)) static void native_callee(void)
{
    __asm__ volatile("");
}

/* Returns the size of the hot function, which is at the start of `code`. */
static size_t compile(uint8_t *code, uint8_t *data)
{
    const double constant = 0.375, secret = 1234.5;
    const uint8_t *stub = code + STUB;
    memcpy(code + CONSTANT, &constant, sizeof constant);
    memcpy(data, (const void *)&stub, sizeof stub);
    memcpy(data + 8, &secret, sizeof secret);
    code[LEAF] = 0xc3;
    next = code + STUB;
    relative("\xe9", code + LEAF);

    next = code;
    emit("\x53\xbb\x00\x00\x01\x00", 6); /* push rbx; mov ebx, 0x10000 */
    const uint8_t *loop = next;
    relative("\xff\x15", data);
    move_to_rax((uintptr_t)native_callee);
    emit("\xff\xd0", 2);
    relative("\xf2\x0f\x10\x05", code + CONSTANT);
    relative("\xf2\x0f\x58\x05", data + 8);
    relative("\xff\xcb\x0f\x85", loop);
    emit("\x5b\xc3", 2);
    return (size_t)(next - code);
}

static int write_map(const char *mode, const uint8_t *code, size_t size)
{
    char path[64], draft[80];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    snprintf(draft, sizeof draft, "%s.draft", path);
    FILE *map = fopen(draft, "wx");
    if (!map)
        return -1;
    fprintf(map, "%p %zx hot\n%p 1 leaf\n", (const void *)code, size, (const void *)(code + LEAF));
    fclose(map);
    const struct timespec long_ago[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    if ((strcmp(mode, "stale") == 0 && utimensat(AT_FDCWD, draft, long_ago, 0) != 0) ||
        (strcmp(mode, "foreign") == 0 && chown(draft, OTHER_USER, OTHER_USER) != 0))
        return -1;
    puts(path);
    return rename(draft, path);
}

int main(int argc, char **argv)
{
    uint8_t *code =
        mmap(NULL, (size_t)2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc != 2 || code == MAP_FAILED)
        return 1;
    size_t size = compile(code, code + PAGE);
    if (mprotect(code, PAGE, PROT_READ | PROT_EXEC) != 0 || write_map(argv[1], code, size) != 0)
        return 1;
    void (*hot)(void);
    memcpy((void *)&hot, (const void *)&code, sizeof hot);
    while (clock() < CLOCKS_PER_SEC / 3)
        hot();
    return 0;
}
