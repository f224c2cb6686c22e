/* The kernel's own ELF file, and where that was loaded. */
#include "input/perf/kernel.h"
#include "input/perf/kernel_core.h"
#include "input/perf/targets.h"

#include <sys/utsname.h>

static bool is_named(const struct ha_symbol *symbol, const char *name)
{
    for (const char *const *alias = symbol->aliases; alias && *alias; alias++) {
        if (strcmp(*alias, name) == 0)
            return true;
    }
    return strcmp(symbol->name, name) == 0;
}

/* "_text" is where the file starts, which need not be in a section of code. */
static bool find_anchor(const struct ha_image *image, const char *name, uint64_t *address)
{
    ha_vec_each (symbol, &image->symbols) {
        *address = symbol->address;
        if (is_named(symbol, name))
            return true;
    }
    *address = image->segments.count ? image->segments.items[0].address : 0;
    return strcmp(name, "_text") == 0;
}

ha_error *ha_find_vmlinux(const struct ha_search *search, const struct ha_perf_data *profile,
                          struct ha_kallsyms *running, struct ha_target *target)
{
    const struct ha_processes *recorded = &profile->processes;
    struct ha_wanted_binary wanted = {"vmlinux", recorded->objects.items[HA_OBJECT_KERNEL].build_id,
                                      .kernel_release = profile->release ? profile->release : ""};
    char running_id[HA_RECORDED_ID_DIGITS + 1];
    struct utsname here;
    if (search->is_own && ha_running_kernel_id(running_id) && uname(&here) == 0)
        wanted = (struct ha_wanted_binary){"vmlinux", running_id, .kernel_release = here.release};
    HA_SCOPED(ha_found_binary_deinit) struct ha_found_binary found = {0};
    TRY(ha_find_binary(search, wanted, &found));
    /* The running kernel has its modules too, and its code as it was patched. */
    if (!found.image ||
        (found.owns_image && search->same_kernel && access(HA_KERNEL_CORE, R_OK) == 0))
        return NULL;
    const char *anchor = recorded->kernel_anchor ? recorded->kernel_anchor : "_stext";
    uint64_t loaded = recorded->kernel_anchor_address, linked;
    ha_kallsyms_pause(running);
    if (search->is_own)
        TRY(ha_kallsyms_address_of(running, anchor, &loaded));
    if (!loaded || !find_anchor(found.image, anchor, &linked))
        return NULL;
    NEED(found.problem = strdup("outside the vmlinux, as the code of modules is"));
    *target = (struct ha_target){found, linked - loaded, .used = true, .was_sought = true,
                                 .is_kernel = true};
    found = (struct ha_found_binary){0};
    return NULL;
}
