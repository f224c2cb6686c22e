#include "input/perf/kernel.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>

bool ha_running_kernel_id(char hex[HA_RECORDED_ID_DIGITS + 1])
{
    uint8_t bytes[4096];
    HA_AUTO_CLOSE int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
    for (struct ha_cursor notes = ha_cursor_of(bytes, size > 0 ? (size_t)size : 0); notes.left;) {
        uint64_t name_size = ha_read_u32(&notes), id_size = ha_read_u32(&notes);
        uint32_t type = ha_read_u32(&notes);
        ha_str name = ha_read_field(&notes, (name_size + 3) / 4 * 4);
        const uint8_t *id = ha_read_bytes(&notes, (id_size + 3) / 4 * 4);
        if (id && type == NT_GNU_BUILD_ID && ha_str_is(name, "GNU")) {
            for (size_t i = 0; i < HA_MIN(id_size, HA_RECORDED_ID_DIGITS / 2); i++)
                snprintf(hex + 2 * i, 3, "%02x", id[i]);
            return id_size > 0;
        }
    }
    return false;
}

/* How many of the host name and the kernel's release are as they are here; -1 if unknown. */
static int agreement(const struct ha_perf_data *profile)
{
    struct utsname here;
    if (!profile->host || !profile->release || uname(&here))
        return -1;
    return !strcmp(profile->host, here.nodename) + !strcmp(profile->release, here.release);
}

bool ha_kernel_is_running(const struct ha_perf_data *profile)
{
    const char *build_id = profile->processes.objects.items[HA_OBJECT_KERNEL].build_id;
    char running[HA_RECORDED_ID_DIGITS + 1];
    return build_id ? ha_running_kernel_id(running) && ha_build_id_matches(build_id, running)
                    : agreement(profile) == 2;
}

bool ha_profile_is_foreign(const struct ha_perf_data *profile)
{
    return agreement(profile) == 0;
}
