#include "isa/llvm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

enum { OLDEST_VERSION = 14, NEWEST_LOOKED_FOR = 32, HEX_NUMBERS = 2, SECOND_SYNTAX = 4 };

#define VARIABLE "HOTASM_LIBLLVM"

/* LLVM keeps one list of targets for the whole process and does not guard it. */
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;

static void drop_context(struct ha_llvm *llvm, struct ha_llvm_context *context)
{
    if (context->handle)
        llvm->dispose(context->handle);
    free(context->features);
    *context = (struct ha_llvm_context){0};
}

void ha_llvm_deinit(struct ha_llvm *llvm)
{
    for (size_t arch = 0; arch < HA_ARCH_COUNT; arch++) {
        for (size_t i = 0; i < HA_LLVM_TARGETS; i++)
            drop_context(llvm, &llvm->contexts[arch][i]);
    }
    if (llvm->library)
        dlclose(llvm->library);
    *llvm = (struct ha_llvm){0};
}

/* Before 16 it cannot be asked, but each version added some function. */
static unsigned version_of(void *library)
{
    void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(library, "LLVMGetVersion");
    unsigned major = 0, minor, patch;
    if (get_version)
        get_version(&major, &minor, &patch);
    else if (dlsym(library, "LLVMDeleteInstruction"))
        major = 15;
    else if (dlsym(library, "LLVMAddAlias2"))
        major = 14;
    return major;
}

/* LLVM cannot be unloaded safely, so it stays for the next decoder. */
static bool open_file(struct ha_llvm *llvm, const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return false;
    llvm->version = version_of(library);
    llvm->create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
    llvm->set_options = dlsym(library, "LLVMSetDisasmOptions");
    llvm->disassemble = dlsym(library, "LLVMDisasmInstruction");
    llvm->dispose = dlsym(library, "LLVMDisasmDispose");
    if (llvm->version >= OLDEST_VERSION && llvm->create && llvm->set_options && llvm->disassemble &&
        llvm->dispose)
        llvm->library = library;
    else
        dlclose(library);
    return llvm->library != NULL;
}

static const char *chosen_library(void)
{
    const char *name = secure_getenv(VARIABLE);
    return name && *name ? name : NULL;
}

static void open_library(struct ha_llvm *llvm)
{
    static const struct {
        const char *before, *after;
    } spellings[] = {{"libLLVM.so.", ".1"}, {"libLLVM-", ".so.1"}, {"libLLVM-", ".so"}};
    const char *chosen = chosen_library();
    llvm->was_tried = true;
    if (chosen && strcmp(chosen, "none") != 0)
        open_file(llvm, chosen);
    for (unsigned version = NEWEST_LOOKED_FOR; !chosen && version >= OLDEST_VERSION; version--) {
        for (size_t i = 0; i < HA_COUNT(spellings); i++) {
            char name[32];
            snprintf(name, sizeof name, "%s%u%s", spellings[i].before, version, spellings[i].after);
            if (open_file(llvm, name))
                return;
        }
    }
    if (!chosen)
        open_file(llvm, "libLLVM.so");
}

static bool list_has(ha_str list, ha_str item)
{
    while (list.size) {
        if (ha_str_same(ha_str_cut(&list, ','), item))
            return true;
    }
    return false;
}

/*
 * LLVM warns on standard error of a feature that it does not know, so only those of the target's
 * table are passed: the ones that are `wanted`, or without that the usual ones.
 */
static void put_features(struct ha_buffer *out, const struct ha_llvm *llvm,
                         const struct ha_llvm_target *target, const char *wanted)
{
    for (const struct ha_llvm_features *it = target->features; it && it->list; it++) {
        if (llvm->version < it->since || (it->until && llvm->version > it->until))
            continue;
        for (ha_str list = ha_str_of(it->list); list.size;) {
            ha_str feature = ha_str_cut(&list, ',');
            if (wanted ? !list_has(ha_str_of(wanted), feature) : it->only_if_named)
                continue;
            ha_put(out, out->size ? "," : "");
            ha_put_str(out, feature);
        }
    }
}

static void register_target(const struct ha_llvm *llvm, const char *backend)
{
    static const char *const parts[] = {"TargetInfo", "TargetMC", "Disassembler"};
    for (size_t i = 0; i < HA_COUNT(parts); i++) {
        char name[64];
        snprintf(name, sizeof name, "LLVMInitialize%s%s", backend, parts[i]);
        void (*initialize)(void) = dlsym(llvm->library, name);
        if (initialize)
            initialize();
    }
}

static void *create_context(const struct ha_llvm *llvm, const struct ha_isa *isa,
                            const struct ha_llvm_target *target, const char *wanted)
{
    HA_AUTO_FREE struct ha_buffer features = {0};
    put_features(&features, llvm, target, wanted);
    const char *list = ha_buffer_text(&features);
    if (features.failed)
        return NULL;
    pthread_mutex_lock(&registry_lock);
    register_target(llvm, isa->llvm_backend);
    void *handle = llvm->create(target->triple, "", list, NULL, 0, NULL, NULL);
    pthread_mutex_unlock(&registry_lock);
    if (handle && target->second_syntax)
        llvm->set_options(handle, SECOND_SYNTAX);
    if (handle && isa->notation != HA_NOTATION_RISCV) /* there, not every version obeys */
        llvm->set_options(handle, HEX_NUMBERS);
    return handle;
}

/* Only the first target follows the features that the file names. */
static void *context_of(struct ha_llvm *llvm, enum ha_arch arch, size_t index, const char *features)
{
    const struct ha_isa *isa = ha_isa_of(arch);
    struct ha_llvm_context *context = &llvm->contexts[arch][index];
    const char *wanted = index == 0 && ha_arch_is_riscv(arch) ? features : NULL;
    if (!llvm->was_tried)
        open_library(llvm);
    if (!llvm->library || !isa->llvm_targets[index].triple)
        return NULL;
    if (!context->was_tried || ha_compare_text(context->features, wanted) != 0) {
        drop_context(llvm, context);
        context->handle = create_context(llvm, isa, &isa->llvm_targets[index], wanted);
        context->features = wanted ? strdup(wanted) : NULL;
        context->was_tried = true;
    }
    return context->handle;
}

ha_error *ha_llvm_check(struct ha_llvm *llvm, enum ha_arch arch)
{
    if (llvm->contexts[arch][0].handle || context_of(llvm, arch, 0, NULL))
        return NULL;
    const char *chosen = chosen_library(), *name = ha_arch_name(arch);
    if (chosen)
        return ha_fail("decoding %s needs libLLVM %d or later, and " VARIABLE "=%s gives none that "
                       "can: install libllvm19 (or any from libllvm14 on) and unset the variable",
                       name, OLDEST_VERSION, chosen);
    return ha_fail("decoding %s needs libLLVM %d or later with that target: install libllvm19 (or "
                   "any from libllvm14 on), or name the library in " VARIABLE,
                   name, OLDEST_VERSION);
}

/* A context remembers how much of an IT or VPT block is left. No-ops use it up. */
static void feed_no_ops(struct ha_llvm *llvm, enum ha_arch arch, size_t index, unsigned count)
{
    static const uint8_t no_op[] = {0x00, 0xbf};
    char text[HA_LLVM_TEXT];
    void *handle = llvm->contexts[arch][index].handle;
    while (handle && (arch == HA_ARCH_THUMB || arch == HA_ARCH_CORTEX_M) && count--)
        llvm->disassemble(handle, no_op, sizeof no_op, 0, text, sizeof text);
}

size_t ha_llvm_disassemble(struct ha_llvm *llvm, const struct ha_site *site,
                           char text[HA_LLVM_TEXT])
{
    enum { LONGEST_BLOCK = 4 };
    const struct ha_isa *isa = ha_isa_of(site->arch);
    size_t size = 0;
    for (size_t i = 0; i < HA_LLVM_TARGETS && !size; i++) {
        if (ha_arch_is_x86(site->arch) &&
            isa->llvm_targets[i].second_syntax == (site->syntax == HA_SYNTAX_ATT))
            continue;
        void *handle = context_of(llvm, site->arch, i, site->features);
        if (i || site->address != llvm->next_address)
            feed_no_ops(llvm, site->arch, i, LONGEST_BLOCK);
        if (handle)
            size = llvm->disassemble(handle, site->bytes, site->size, site->address, text,
                                     HA_LLVM_TEXT);
        if (i == 0 && !size)
            feed_no_ops(llvm, site->arch, i, 1);
    }
    llvm->next_address = site->address + size;
    return size;
}
