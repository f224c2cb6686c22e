/* The events of processor manuals, from libpfm4. Few users name one, so it is opened on need. */
#include "sampler/events.h"

#include <dlfcn.h>
#include <stdio.h>

/* As pfmlib_perf_event.h has them; that header cannot be included beside the kernel's. */
enum { PFM_USER_AND_KERNEL = 0x9, PFM_FOR_PERF_EVENTS = 1 };

struct pfm_request {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static void *open_library(void)
{
    return dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
}

bool ha_knows_vendor_events(void)
{
    return open_library();
}

bool ha_find_vendor_event(ha_str name, struct perf_event_attr *attr)
{
    void *library = open_library();
    if (!library)
        return false;
    int (*initialize)(void) = dlsym(library, "pfm_initialize");
    int (*encode)(const char *, int, int, struct pfm_request *) =
        dlsym(library, "pfm_get_os_event_encoding");
    char text[256];
    struct perf_event_attr found = {.size = sizeof found};
    if (snprintf(text, sizeof text, "%.*s", HA_STR_ARGS(name)) >= (int)sizeof text || !initialize ||
        !encode || initialize() ||
        encode(text, PFM_USER_AND_KERNEL, PFM_FOR_PERF_EVENTS,
               &(struct pfm_request){&found, .size = sizeof(struct pfm_request)}))
        return false;
    attr->type = found.type;
    attr->config = found.config;
    attr->config1 = found.config1;
    attr->config2 = found.config2;
    return true;
}
