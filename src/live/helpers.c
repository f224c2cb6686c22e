#include "live/helpers.h"

#include "base/str.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>

/* The program or shared library that this code is in. */
static bool find_own_file(char path[PATH_MAX])
{
    Dl_info info;
    struct link_map *object;
    return dladdr1((const void *)find_own_file, &info, (void **)&object, RTLD_DL_LINKMAP) &&
           realpath(*object->l_name ? object->l_name : "/proc/self/exe", path);
}

char *ha_find_helpers(void)
{
    static const char *const places[] = {HOTASM_HELPERS, HOTASM_LIBRARIES "/" HOTASM_HELPERS};
    char own[PATH_MAX], path[PATH_MAX];
    struct stat ours, found;
    if (!find_own_file(own) || stat(own, &ours))
        return NULL;
    for (size_t i = 0; i < HA_COUNT(places); i++) {
        snprintf(path, sizeof path, "%.*s%s", (int)(ha_basename(own) - own), own, places[i]);
        /* Anyone may have made a folder beside ours in /tmp. A colon would split a list. */
        if (stat(path, &found) == 0 && (found.st_uid == ours.st_uid || !found.st_uid) &&
            !strchr(path, ':'))
            return realpath(path, NULL);
    }
    return NULL;
}
