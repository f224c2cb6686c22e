#include "runtime/memory.h"

bool ha_is_anonymous_memory(ha_str path)
{
    static const char *const prefixes[] = {"//anon", "/memfd:",        "/dev/zero",
                                           "/SYSV",  "/anon_hugepage", "[anon",
                                           "[heap",  "[stack",         "/dev/ashmem"};
    return ha_str_starts_any(path, prefixes, HA_COUNT(prefixes)) || !path.size;
}

bool ha_mapping_is_file(const struct ha_mapping *mapping)
{
    ha_str path = ha_str_of(mapping->path);
    return ha_str_starts(path, "/") && !ha_str_starts(path, "//") &&
           !ha_str_starts(path, "/memfd:") && !ha_str_ends(path, HA_DELETED);
}
