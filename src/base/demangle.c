#include "base/demangle.h"

#include "base/buffer.h"
#include "base/limits.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

struct collector {
    struct ha_buffer text;
    jmp_buf too_long;
};

/* Back-references let a short name expand without bound, so the demangler is abandoned. */
static void collect(const char *piece, size_t size, void *context)
{
    struct collector *collector = context;
    if (collector->text.size + size > HA_MAX_NAME_BYTES)
        longjmp(collector->too_long, 1);
    ha_put_bytes(&collector->text, piece, size);
}

/* Rust's older names look like those of C++, and end in a hash: "17h0123456789abcdefE". */
static bool may_be_rust(const char *name)
{
    return name[1] == 'R' || strstr(name, "17h");
}

static bool demangle_into(struct collector *collector, const char *name)
{
    if (setjmp(collector->too_long))
        return false;
    if (name[1] == 'D') {
        HA_AUTO_FREE char *text = dlang_demangle(name, DMGL_PARAMS);
        ha_put(&collector->text, text ? text : "");
        return text != NULL;
    }
    if (may_be_rust(name) && rust_demangle_callback(name, DMGL_PARAMS, collect, collector))
        return true;
    collector->text.size = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, collector);
}

const char *ha_demangle(struct ha_arena *arena, const char *name)
{
    /* Mach-O adds an underscore. */
    const char *mangled = ha_str_starts(ha_str_of(name), "__Z") ? name + 1 : name;
    if (mangled[0] != '_' || !mangled[1] || !strchr("ZRD", mangled[1]))
        return name;
    /* A version or "@plt" is no part of the mangling. */
    const char *suffix = strchrnul(mangled, '@');
    HA_AUTO_FREE char *bare = strndup(mangled, (size_t)(suffix - mangled));
    if (!bare)
        return NULL;
    struct collector collector = {0};
    const char *result = name;
    if (demangle_into(&collector, bare)) {
        ha_put(&collector.text, suffix);
        result = collector.text.failed ? NULL : ha_arena_str(arena, ha_buffer_str(&collector.text));
    }
    ha_buffer_deinit(&collector.text);
    return result;
}
