/*
 * Runs inside a Java launcher, where LD_AUDIT loads it, and turns on DebugNonSafepoints, so that
 * the compilers keep a position for every instruction. The flag changes no code. Any option that
 * sets it would show in the program's output or arguments. See rtld-audit(7). It uses no C library.
 */
#include "runtime/helper/linking.h"
#include "runtime/helper/text.h"
#include "runtime/java/helper/launchers.h"

static bool is_wanted;

__attribute__((constructor)) static void begin(int count, char **arguments)
{
    static const char launchers[][8] = {HA_JAVA_LAUNCHERS};
    for (size_t i = 0; count > 0 && i < sizeof launchers / sizeof *launchers; i++)
        is_wanted |= is_word(base_name(arguments[0]), launchers[i]);
}

EXPORTED unsigned la_version(unsigned version)
{
    return is_wanted ? version : 0;
}

EXPORTED unsigned la_objopen(struct link_map *object, Lmid_t space, uintptr_t *cookie)
{
    return is_word(base_name(object->l_name), "libjvm.so") ? LA_FLG_BINDTO : 0;
}

static uintptr_t word_at(uintptr_t address)
{
    return address ? *(const uintptr_t *)address : 0;
}

static uintptr_t exported(const struct link_map *jvm, const char *name)
{
    return word_at(find_symbol(jvm, name, NULL));
}

/* An entry of one of the tables that HotSpot keeps for debuggers starts with its type's name. */
static uintptr_t find_entry(uintptr_t entry, uintptr_t stride, const char *field)
{
    for (; stride && word_at(entry); entry += stride) {
        if (is_word((const char *)word_at(entry), "JVMFlag") &&
            (!field || is_word((const char *)word_at(entry + sizeof entry), field)))
            return entry;
    }
    return 0;
}

/* The offset of a field of JVMFlag, or the address of a static one. False if there is none. */
static bool find_field(const struct link_map *jvm, const char *field, bool is_static,
                       uintptr_t *place)
{
    uintptr_t entry = find_entry(exported(jvm, "gHotSpotVMStructs"),
                                 exported(jvm, "gHotSpotVMStructEntryArrayStride"), field);
    *place = entry ? word_at(entry + exported(jvm, is_static ? "gHotSpotVMStructEntryAddressOffset"
                                                             : "gHotSpotVMStructEntryOffsetOffset"))
                   : 0;
    return entry;
}

static void set_flag(const struct link_map *jvm, const char *wanted)
{
    uintptr_t type = find_entry(exported(jvm, "gHotSpotVMTypes"),
                                exported(jvm, "gHotSpotVMTypeEntryArrayStride"), NULL);
    uintptr_t flags, count, name, value;
    if (!type || !find_field(jvm, "flags", true, &flags) ||
        !find_field(jvm, "numFlags", true, &count) || !find_field(jvm, "_name", false, &name) ||
        !find_field(jvm, "_addr", false, &value))
        return;
    uintptr_t size = word_at(type + exported(jvm, "gHotSpotVMTypeEntrySizeOffset"));
    for (uintptr_t flag = word_at(flags), left = word_at(count); left--; flag += size) {
        bool *setting = (bool *)word_at(flag + value);
        if (setting && is_word((const char *)word_at(flag + name), wanted))
            *setting = true;
    }
}

/* The launcher looks this up before the JVM reads its options, so the user's own still win. */
EXPORTED uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *user,
                                uintptr_t *owner, unsigned *flags, const char *name)
{
    if (is_word(name, "JNI_CreateJavaVM"))
        set_flag((const struct link_map *)*owner, "DebugNonSafepoints");
    return symbol->st_value;
}
