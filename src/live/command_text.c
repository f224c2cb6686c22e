#include "live/command_text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { SCRIPT_BYTES = 64 << 10, MAX_WORDS = 64 };

/* False if there is no such file. Binaries add nothing. */
static bool put_script(struct ha_buffer *out, const char *path)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    HA_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ha_putf(out, "\n%s\n", ha_basename(path));
    /* Files of the kernel have no size, and reading one may take something from it. */
    if (!status.st_size || !ha_buffer_reserve(out, SCRIPT_BYTES))
        return true;
    ssize_t size = read(fd, out->data + out->size, SCRIPT_BYTES);
    if (size > 0 && !memchr(out->data + out->size, 0, (size_t)size))
        out->size += (size_t)size;
    return true;
}

static void put_named_script(struct ha_buffer *out, ha_str word)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", HA_STR_ARGS(word));
    const char *search = put_script(out, path) || strchr(path, '/') ? NULL : getenv("PATH");
    for (ha_str folders = ha_str_of(search ? search : ""); folders.size;) {
        ha_str folder = ha_str_cut(&folders, ':');
        snprintf(path, sizeof path, "%.*s/%.*s", HA_STR_ARGS(folder), HA_STR_ARGS(word));
        if (put_script(out, path))
            return;
    }
}

void ha_put_command_text(struct ha_buffer *out, const char *const *argv)
{
    static const char *const build_files[] = {"package.json", "Makefile", "makefile", "justfile"};
    size_t words = 0;
    for (; *argv; argv++) {
        ha_putf(out, "\n%s", *argv);
        if (put_script(out, *argv))
            continue;
        for (const char *word = *argv; *word && words < MAX_WORDS; word += *word != 0) {
            size_t size = strcspn(word, " \t\n;&|()<>'\"`");
            words += size > 0;
            if (size && *word != '-')
                put_named_script(out, (ha_str){word, size});
            word += size;
        }
    }
    for (size_t i = 0; i < HA_COUNT(build_files); i++)
        put_script(out, build_files[i]);
}
