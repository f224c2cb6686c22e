/* Replays fuzz/findings/TARGET/NAME: inputs that did harm or tripped a sanitizer. */
#include "../../fuzz/targets.h"
#include "base/blob.h"
#include "check.h"

#include <glob.h>

static void findings_do_no_harm(void **state)
{
    glob_t found;
    assert_int_equal(glob("fuzz/findings/*/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        HA_AUTO_BLOB struct ha_blob blob = {0};
        assert_ok(ha_blob_open_file(found.gl_pathv[i], &blob));
        print_message("%s\n", blob.name);
        /* A copy of the exact size, so that a sanitizer sees a read past its end. */
        HA_AUTO_FREE uint8_t *copy = malloc(blob.size);
        assert_non_null(copy);
        memcpy(copy, blob.data, blob.size);
        *strrchr(found.gl_pathv[i], '/') = '\0';
        for (unsigned variant = 0; variant <= UINT8_MAX; variant++)
            fuzz_one(ha_basename(found.gl_pathv[i]), copy, blob.size, (uint8_t)variant);
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(findings_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
