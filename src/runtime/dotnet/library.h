/* Searches the data of a library that a process has loaded, since its symbols are stripped. */
#pragma once

#include "runtime/memory.h"

#define HA_CLR_RUNTIME_FILE "libcoreclr.so"
#define HA_CLR_COMPILER_FILE "libclrjit.so"
/* What generated code is mapped from, so that it is never writable and executable at once. */
#define HA_CLR_CODE_NAME "memfd:doublemapper"
#define HA_CLR_CODE_FILE "/" HA_CLR_CODE_NAME

/* The addresses from the first to the last mapping of a file. Zero if it is not mapped. */
struct ha_clr_library {
    uint64_t start, end;
};

struct ha_clr_library ha_clr_find_library(const struct ha_memory *memory, const char *name);

/* The same for the first file that has code mapped, which is the program. */
struct ha_clr_library ha_clr_find_program(const struct ha_memory *memory);

static inline bool ha_clr_library_holds(struct ha_clr_library library, uint64_t address)
{
    return address >= library.start && address < library.end;
}

/* The first place in its writable, or else its read-only data that holds these bytes; or 0. */
uint64_t ha_clr_search(const struct ha_memory *memory, struct ha_clr_library library, bool writable,
                       const void *bytes, size_t size);

typedef bool ha_clr_word_test(void *context, uint64_t address, uint64_t pointer);

/* The first variable that holds an aligned pointer and passes the test; or 0. */
uint64_t ha_clr_find_variable(const struct ha_memory *memory, struct ha_clr_library library,
                              ha_clr_word_test *test, void *context);
