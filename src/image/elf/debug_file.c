/* Finds separate debug files, by build id or by the name that a link section gives. */
#include "image/elf/dwarf.h"
#include "image/fetch.h"

#include <zlib.h>

struct search {
    const struct ha_binary *binary;
    struct ha_debug_file *found;
    struct ha_warnings *warnings;
    struct ha_cursor build_id;
    const char *link; /* the file name that the binary gives, or NULL */
    uint32_t checksum;
    struct ha_arena arena;
};

static void search_deinit(struct search *search)
{
    ha_arena_deinit(&search->arena);
}

void ha_debug_file_deinit(struct ha_debug_file *debug)
{
    ha_elf_file_deinit(&debug->file);
    ha_blob_deinit(&debug->blob);
}

static bool belongs(const struct search *search)
{
    const struct ha_debug_file *found = search->found;
    struct ha_cursor ours = search->build_id, theirs = ha_elf_build_id(&found->file);
    if (ours.left && theirs.left)
        return ours.left == theirs.left && memcmp(ours.next, theirs.next, ours.left) == 0;
    return search->link && crc32_z(0, found->blob.data, found->blob.size) == search->checksum;
}

/* The files of /proc and /sys have no size, and reading some of them never ends. */
static bool is_candidate(const struct search *search, const char *path)
{
    const struct stat *own = &search->binary->image->blob.status;
    struct stat status;
    return !search->found->blob.data && stat(path, &status) == 0 && status.st_size > 0 &&
           !ha_is_same_file(&status, own);
}

static ha_error *try_path(struct search *search, const char *path)
{
    struct ha_debug_file *found = search->found;
    NEED(path);
    if (!is_candidate(search, path))
        return NULL;
    ha_error *error = ha_blob_open_file(path, &found->blob);
    if (error)
        return ha_warn_instead(search->warnings, error);
    error = ha_elf_file_init(&found->file, ha_blob_cursor(&found->blob));
    if (!error && belongs(search))
        return NULL;
    if (!error)
        error = ha_fail("it is from another build of %s", search->binary->image->name);
    ha_debug_file_deinit(found);
    return ha_warn_instead(search->warnings,
                           ha_error_prefix(error, "the debug file %s is not used", path));
}

#define TRY_PATH(search, ...) TRY(try_path(search, ha_arena_printf(&(search)->arena, __VA_ARGS__)))

static ha_error *try_build_id(struct search *search)
{
    const char *symfs = search->binary->options->symfs;
    if (!search->build_id.left)
        return NULL;
    const char *id = ha_build_id_text(&search->arena, search->build_id);
    NEED(id);
    if (symfs) {
        TRY_PATH(search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", symfs, id, id + 2);
        TRY_PATH(search, "%s/.build-id/%.2s/%s.debug", symfs, id, id + 2);
    }
    TRY_PATH(search, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    return NULL;
}

static ha_error *try_servers(struct search *search)
{
    struct ha_fetch wanted = {HA_FETCH_DEBUG_FILE};
    const char *path;
    if (search->found->blob.data || !search->build_id.left)
        return NULL;
    NEED(wanted.build_id = ha_build_id_text(&search->arena, search->build_id));
    TRY(ha_fetch(search->binary->options, wanted, &search->arena, search->warnings, &path));
    return path ? try_path(search, path) : NULL;
}

/* The real folder of a file, to be freed; NULL if there is no such file. */
static char *folder_of(const char *path)
{
    char *folder = realpath(path, NULL);
    if (folder)
        *strrchr(folder, '/') = '\0';
    return folder;
}

static ha_error *try_debuglink(struct search *search)
{
    const char *symfs = search->binary->options->symfs;
    HA_AUTO_FREE char *folder = search->link ? folder_of(search->binary->image->path) : NULL;
    if (!folder)
        return NULL;
    TRY_PATH(search, "%s/%s", folder, search->link);
    TRY_PATH(search, "%s/.debug/%s", folder, search->link);
    TRY_PATH(search, "/usr/lib/debug%s/%s", folder, search->link);
    HA_AUTO_FREE char *root = symfs ? realpath(symfs, NULL) : NULL;
    if (!root)
        return NULL;
    ha_str inside = ha_str_of(folder);
    ha_str_skip(&inside, root);
    TRY_PATH(search, "%s/usr/lib/debug%s/%s", root, inside.data, search->link);
    TRY_PATH(search, "%s%s/%s", root, inside.data, search->link);
    TRY_PATH(search, "%s/%s", root, search->link);
    return NULL;
}

static void read_debuglink(struct search *search)
{
    const struct ha_section *section =
        ha_elf_section_named(&search->binary->file, ".gnu_debuglink");
    if (!section)
        return;
    struct ha_cursor bytes = section->bytes;
    ha_str name = ha_read_text(&bytes);
    ha_skip(&bytes, -(name.size + 1) % 4);
    search->checksum = ha_read_u32(&bytes);
    if (!bytes.failed && name.size)
        search->link = ha_basename(name.data);
}

ha_error *ha_binary_find_debug_file(struct ha_binary *binary, struct ha_warnings *warnings)
{
    const struct ha_elf_file *file = &binary->file;
    bool is_whole = ha_elf_section_of_type(file, SHT_SYMTAB) && ha_debug_section(file, "info");
    if (is_whole || ha_elf_is_object(file))
        return NULL;
    HA_SCOPED(search_deinit)
    struct search search = {binary, &binary->debug, warnings, ha_elf_build_id(file)};
    read_debuglink(&search);
    TRY(try_build_id(&search));
    TRY(try_debuglink(&search));
    return try_servers(&search);
}

ha_error *ha_binary_find_shared_debug_file(const struct ha_binary *binary,
                                           const struct ha_elf_file *user,
                                           struct ha_debug_file *shared)
{
    const struct ha_section *link = ha_elf_section_named(user, ".gnu_debugaltlink");
    if (!link)
        return NULL;
    HA_SCOPED(search_deinit) struct search search = {binary, shared, .build_id = link->bytes};
    const char *name = ha_read_text(&search.build_id).data, *symfs = binary->options->symfs;
    HA_AUTO_FREE char *folder =
        folder_of(user == &binary->file ? binary->image->path : binary->debug.blob.name);
    TRY(try_build_id(&search));
    if (symfs)
        TRY_PATH(&search, "%s/%s", symfs, name);
    if (name[0] == '/' || folder)
        TRY_PATH(&search, "%s/%s", name[0] == '/' ? "" : folder, name);
    TRY(try_servers(&search));
    return shared->blob.data ? NULL
                             : ha_fail("its debug information needs %s, which is missing", name);
}
