#include "check.h"

#include "base/map.h"

void check_ok(ha_error *error, const char *file, int line)
{
    if (!error)
        return;
    print_error("unexpected error: %s\n", ha_error_message(error));
    ha_error_destroy(error);
    _fail(file, line);
}

void check_fails(ha_error *error, const char *words, const char *file, int line)
{
    bool as_expected = error && strstr(ha_error_message(error), words);
    if (!as_expected)
        print_error("expected an error with \"%s\", got: %s\n", words,
                    error ? ha_error_message(error) : "success");
    ha_error_destroy(error);
    if (!as_expected)
        _fail(file, line);
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    *state += 0x9e3779b97f4a7c15u;
    return ha_hash_u64(*state) % bound;
}
