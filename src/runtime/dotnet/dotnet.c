#include "runtime/dotnet/dotnet.h"

#include "runtime/stubs.h"

struct ha_dotnet {
    struct ha_memory memory;
};

bool ha_dotnet_recognise(const char *mapping_path)
{
    return strcmp(ha_basename(mapping_path), "libcoreclr.so") == 0;
}

struct ha_dotnet *ha_dotnet_create(struct ha_memory memory, struct ha_warnings *warnings)
{
    struct ha_dotnet *dotnet = calloc(1, sizeof *dotnet);
    if (dotnet)
        dotnet->memory = memory;
    return dotnet;
}

void ha_dotnet_destroy(struct ha_dotnet *dotnet)
{
    free(dotnet);
}

ha_error *ha_dotnet_refresh(struct ha_dotnet *dotnet)
{
    return NULL;
}

ha_error *ha_dotnet_notice_method(struct ha_dotnet *dotnet, uint64_t code)
{
    return NULL;
}

ha_error *ha_dotnet_name(struct ha_dotnet *dotnet, uint64_t address, enum ha_use use,
                         struct ha_arena *arena, struct ha_referent *referent, uint64_t *code)
{
    *code = 0;
    return NULL;
}
