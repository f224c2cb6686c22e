#include "input/perf/kernel.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>

enum { MAX_KERNEL_FUNCTION_BYTES = 1 << 20 };

struct entry {
    uint64_t address;
    ha_str name, module;
    char type;
    bool used;
};

typedef HA_VEC(struct entry) entry_list;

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

/* Of several names for one address, a global one with few leading underscores comes last. */
static int rank(const struct entry *entry)
{
    size_t underscores = 0;
    while (underscores < HA_MIN(entry->name.size, 9) && entry->name.data[underscores] == '_')
        underscores++;
    return (entry->type == 'T' ? 20 : entry->type == 't' ? 10 : 0) - (int)underscores;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->address != b->address)
        return HA_ORDER(a->address, b->address);
    return rank(a) != rank(b) ? HA_ORDER(rank(a), rank(b)) : HA_ORDER(a->name.data, b->name.data);
}

/* Takes one line. False for a symbol whose address is hidden, which reads as zero. */
static bool read_entry(ha_str *text, struct entry *entry)
{
    ha_str line = ha_str_cut(text, '\n');
    *entry = (struct entry){0};
    if (!ha_str_number(&line, 16, &entry->address) || !entry->address || line.size < 4)
        return false;
    entry->type = line.data[1];
    entry->module = ha_str_from(line, 3);
    entry->name = ha_str_cut(&entry->module, '\t');
    return true;
}

/* Only the symbols of modules come out of order. */
static ha_error *read_entries(ha_str text, entry_list *entries)
{
    bool sorted = true;
    while (text.size) {
        struct entry entry;
        if (!read_entry(&text, &entry))
            continue;
        if (entries->count && ha_vec_last(entries).address == entry.address) {
            if (rank(&entry) >= rank(&ha_vec_last(entries)))
                ha_vec_last(entries) = entry;
            continue;
        }
        sorted &= !entries->count || ha_vec_last(entries).address < entry.address;
        NEED(ha_vec_push(entries, entry));
    }
    if (!sorted)
        ha_vec_sort(entries, compare_entries);
    return NULL;
}

static uint64_t address_of(const char *name, ha_str text)
{
    while (name && text.size) {
        struct entry entry;
        if (read_entry(&text, &entry) && ha_str_is(entry.name, name))
            return entry.address;
    }
    return 0;
}

ha_error *ha_running_kernel_address(const char *name, uint64_t *address)
{
    HA_AUTO_BLOB struct ha_blob file = {0};
    TRY(ha_warn_instead(NULL, ha_blob_open_file("/proc/kallsyms", &file)));
    *address = address_of(name, ha_blob_str(&file));
    return NULL;
}

static bool is_at_same_address(const struct ha_recorded_kernel *recorded, ha_str text)
{
    return recorded->anchor_address &&
           address_of(recorded->anchor, text) == recorded->anchor_address;
}

/* `module` is "[snd_hda]"; the profile has that, or a path that ends like "snd-hda.ko.xz". */
static bool is_module_file(const char *path, ha_str module)
{
    const char *name = ha_basename(path) + (path[0] == '[');
    for (size_t i = 1; i + 1 < module.size; i++, name++) {
        if ((*name == '-' ? '_' : *name) != module.data[i])
            return false;
    }
    return *name == '.' || *name == ']';
}

static bool module_was_there(const struct ha_recorded_kernel *recorded, const struct entry *entry)
{
    for (size_t i = 0; i < recorded->module_count; i++) {
        const struct ha_kernel_module *module = &recorded->modules[i];
        if (module->start <= entry->address && entry->address < module->end &&
            is_module_file(module->path, entry->module))
            return true;
    }
    return false;
}

/* Nothing tells where the last entry ends, so it is never used. */
static void mark_used(entry_list *entries, const uint64_t *addresses, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        size_t next = HA_FIRST_WHERE(i, entries->count, entries->items[i].address > addresses[at]);
        if (next > 0 && next < entries->count)
            entries->items[next - 1].used = true;
    }
}

/* A function reaches to the next entry. */
static ha_error *add_symbol(struct ha_image *image, const struct entry *entry)
{
    struct ha_symbol symbol = {
        .name = ha_arena_str(&image->arena, entry->name),
        .problem =
            "the kernel's code needs its vmlinux as an input, or the right to read " HA_KERNEL_CORE,
        .address = entry->address,
        .size = entry[1].address - entry->address,
        .arch = image->arch,
        .has_address = true,
    };
    if (!strchr("tTwW", entry->type) || symbol.size > MAX_KERNEL_FUNCTION_BYTES)
        return NULL;
    NEED(!entry->module.size || (symbol.object = ha_arena_str(&image->arena, entry->module)));
    NEED(symbol.name && ha_vec_push(&image->symbols, symbol));
    return NULL;
}

ha_error *ha_recorded_kernel_of(const struct ha_perf_data *profile, bool is_this_boot,
                                struct ha_arena *arena, struct ha_recorded_kernel *kernel)
{
    const struct ha_processes *recorded = &profile->processes;
    struct ha_kernel_module *modules =
        ha_arena_new(arena, struct ha_kernel_module, recorded->modules.count);
    *kernel = (struct ha_recorded_kernel){is_this_boot, NULL, recorded->kernel_anchor_address,
                                          modules, recorded->modules.count};
    NEED(modules);
    if (recorded->kernel_anchor)
        NEED(kernel->anchor = ha_arena_text(arena, recorded->kernel_anchor));
    ha_vec_each (mapping, &recorded->modules) {
        const char *path = ha_arena_text(arena, recorded->objects.items[mapping->object].path);
        NEED(path);
        *modules++ = (struct ha_kernel_module){mapping->start, mapping->end, path};
    }
    return NULL;
}

/* All the kernel's names, for what its code refers to. */
struct names {
    entry_list entries; /* their text is in the image's blob */
};

static ha_error *name_address(const struct ha_view *view, uint64_t address, enum ha_use use,
                              struct ha_arena *arena, struct ha_referent *referent)
{
    const struct names *names = view->self;
    const struct entry *entries = names->entries.items;
    size_t next = HA_FIRST_WHERE(i, names->entries.count, entries[i].address > address);
    if (!next || next == names->entries.count || use == HA_USE_CELL)
        return NULL;
    const struct entry *entry = &entries[next - 1];
    bool is_code = strchr("tTwW", entry->type);
    if (entry->address != address && !(is_code && use == HA_USE_BRANCH))
        return NULL;
    *referent = (struct ha_referent){is_code ? HA_REFERENT_CODE : HA_REFERENT_DATA,
                                     .name = ha_arena_str(arena, entry->name),
                                     .offset = (int64_t)(address - entry->address)};
    NEED(referent->name);
    return NULL;
}

static ha_error *keep_names(struct ha_image *image, struct ha_blob *file, const entry_list *entries)
{
    static const struct ha_view_ops ops = {.name = name_address};
    struct names *names = ha_arena_new(&image->arena, struct names, 1);
    NEED(names && (names->entries.items = ha_arena_vec(&image->arena, entries)));
    names->entries.count = entries->count;
    image->blob = ha_blob_take(file);
    image->view = (struct ha_view){&ops, names};
    return NULL;
}

ha_error *ha_kernel_name(const struct ha_recorded_kernel *kernel, const uint64_t *addresses,
                         size_t count, struct ha_image *image, const char **problem)
{
    bool this_boot = kernel->is_this_boot;
    *problem = HA_OTHER_KERNEL_PROBLEM;
    HA_AUTO_BLOB struct ha_blob file = {0};
    HA_AUTO_FREE entry_list entries = {0};
    TRY(ha_warn_instead(NULL, ha_blob_open_file("/proc/kallsyms", &file)));
    TRY(read_entries(ha_blob_str(&file), &entries));
    if (!entries.count)
        *problem = "this user may not read the kernel's names; run as root, or set "
                   "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1";
    if (!entries.count || (!this_boot && !is_at_same_address(kernel, ha_blob_str(&file))))
        return NULL;
    *problem = NULL;
    mark_used(&entries, addresses, count);
    ha_vec_each (entry, &entries) {
        if (entry->used && (this_boot || !entry->module.size || module_was_there(kernel, entry)))
            TRY(add_symbol(image, entry));
    }
    TRY(ha_read_kernel_code(HA_KERNEL_CORE, image));
    if (image->symbols.count && image->symbols.items[0].bytes)
        TRY(keep_names(image, &file, &entries));
    return ha_image_index(image);
}
