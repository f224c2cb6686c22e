/* Finds a binary's separate debug file, by build id or by its .gnu_debuglink section. */
#include "image/elf/binary.h"

#include <errno.h>
#include <zlib.h>

struct search {
    struct ha_binary *binary;
    struct ha_warnings *warnings;
    struct ha_arena arena;
    const char *link; /* the file name that the binary gives, or NULL */
    uint32_t checksum;
};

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

static bool belongs(const struct search *search)
{
    const struct ha_binary *binary = search->binary;
    struct ha_cursor ours = ha_elf_build_id(&binary->file);
    struct ha_cursor theirs = ha_elf_build_id(&binary->debug_file);
    if (ours.left && theirs.left)
        return ours.left == theirs.left && memcmp(ours.next, theirs.next, ours.left) == 0;
    return search->link &&
           crc32_z(0, binary->debug_blob.data, binary->debug_blob.size) == search->checksum;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static ha_error *try_path(struct search *search, const char *path)
{
    struct ha_binary *binary = search->binary;
    NEED(path);
    if (binary->debug_blob.data)
        return NULL;
    ha_error *error = ha_blob_open_file(path, &binary->debug_blob);
    if (error)
        return ha_warn_instead(ha_error_number(error) == EACCES ? search->warnings : NULL, error);
    if (!is_same_file(&binary->debug_blob.status, &binary->image->blob.status)) {
        error = ha_elf_file_init(&binary->debug_file, ha_blob_cursor(&binary->debug_blob));
        if (!error && belongs(search))
            return NULL;
        if (!error)
            error = ha_fail("it is from another build of %s", binary->image->name);
    }
    ha_elf_file_deinit(&binary->debug_file);
    ha_blob_deinit(&binary->debug_blob);
    return ha_warn_instead(search->warnings,
                           ha_error_prefix(error, "the debug file %s is not used", path));
}

#define TRY_PATH(search, ...) TRY(try_path(search, ha_arena_printf(&(search)->arena, __VA_ARGS__)))

static ha_error *try_build_id(struct search *search, const char *root)
{
    const char *id = search->binary->image->build_id;
    if (!id)
        return NULL;
    TRY_PATH(search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id, id + 2);
    if (*root)
        TRY_PATH(search, "%s/.build-id/%.2s/%s.debug", root, id, id + 2);
    return NULL;
}

static ha_error *try_debuglink(struct search *search, const char *symfs)
{
    HA_AUTO_FREE char *folder = search->link ? realpath(search->binary->image->path, NULL) : NULL;
    if (!folder)
        return NULL;
    *strrchr(folder, '/') = '\0';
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

static ha_error *try_all(struct search *search)
{
    const char *symfs = search->binary->options->symfs;
    read_debuglink(search);
    if (symfs)
        TRY(try_build_id(search, symfs));
    TRY(try_build_id(search, ""));
    return try_debuglink(search, symfs);
}

ha_error *ha_binary_find_debug_file(struct ha_binary *binary, struct ha_warnings *warnings)
{
    const struct ha_elf_file *file = &binary->file;
    bool is_whole =
        ha_elf_section_of_type(file, SHT_SYMTAB) && ha_elf_section_named(file, ".debug_info");
    if (is_whole || ha_elf_is_object(file))
        return NULL;
    struct search search = {.binary = binary, .warnings = warnings};
    ha_error *error = try_all(&search);
    ha_arena_deinit(&search.arena);
    return error;
}
