/*
 * A JIT for x86-64 that runs two different loops at one address, one after the other. Its argument
 * says which of them it lists in a perf map, and when: "both", "first", "exit" or "none".
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* imul rax, rax three times; dec rdi; jnz; ret */
static const unsigned char MULTIPLY[] = {0x48, 0x0f, 0xaf, 0xc0, 0x48, 0x0f, 0xaf, 0xc0, 0x48,
                                         0x0f, 0xaf, 0xc0, 0x48, 0xff, 0xcf, 0x75, 0xef, 0xc3};
/* bswap ecx six times; dec rdi; jnz; ret */
static const unsigned char SWAP[] = {0x0f, 0xc9, 0x0f, 0xc9, 0x0f, 0xc9, 0x0f, 0xc9, 0x0f,
                                     0xc9, 0x0f, 0xc9, 0x48, 0xff, 0xcf, 0x75, 0xef, 0xc3};

static unsigned char *code;

static void list(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "a");
    fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof SWAP, name);
    fclose(map);
}

static void run(const unsigned char *bytes, const char *name)
{
    memcpy(code, bytes, sizeof SWAP);
    if (name)
        list(name);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
        ((void (*)(long))code)(1000000);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "none";
    int both = strcmp(mode, "both") == 0;
    code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fprintf(stderr, "%d\n", getpid());
    run(MULTIPLY, both || strcmp(mode, "first") == 0 ? "multiply" : NULL);
    run(SWAP, both ? "swap" : NULL);
    if (strcmp(mode, "exit") == 0)
        list("swap");
    return 0;
}
