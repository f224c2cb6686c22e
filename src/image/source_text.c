/* Finds source files, by --source-map too, and cuts lines out of them. */
#include "image/source_text.h"
#include "image/fetch.h"

#include <limits.h>

#define REMEDY "say where it is with --source-map FROM=TO"

enum { MAX_SOURCE_BYTES = 256 << 20, MAX_SHOWN_LINE_BYTES = 1000 };

struct ha_source_file {
    struct ha_blob blob;
    HA_VEC(uint32_t) line_starts;
    const char *warning;        /* given to everyone who asks, as warnings are kept per function */
    const char *folder_warning; /* if a folder above it is missing too */
};

void ha_source_files_deinit(struct ha_source_files *files)
{
    ha_vec_each (file, &files->files) {
        ha_blob_deinit(&(*file)->blob);
        ha_vec_free(&(*file)->line_starts);
    }
    ha_vec_free(&files->files);
    ha_text_map_deinit(&files->index);
    ha_arena_deinit(&files->arena);
}

/* The path by the source map whose FROM covers the most of it, in whole components. */
static const char *mapped_path(struct ha_source_files *files, const char *path)
{
    const char *mapped = path;
    size_t longest = 0;
    for (size_t i = 0; files->options && i < files->options->source_maps.count; i++) {
        ha_str to = ha_str_of(files->options->source_maps.items[i]);
        ha_str from = ha_str_cut(&to, '=');
        from.size -= ha_str_ends(from, "/");
        bool matches = strncmp(path, from.data, from.size) == 0 &&
                       (path[from.size] == '/' || !path[from.size]);
        if (matches && from.size >= longest) {
            longest = from.size;
            mapped =
                ha_arena_printf(&files->arena, "%s%s", to.size ? to.data : ".", path + from.size);
        }
    }
    return mapped;
}

static const char *path_to_open(struct ha_source_files *files, const char *path)
{
    const char *mapped = mapped_path(files, path);
    const char *symfs = files->options ? files->options->symfs : NULL;
    if (!symfs || mapped != path)
        return mapped;
    const char *inside = ha_arena_printf(&files->arena, "%s/%s", symfs, path);
    return !inside || access(inside, R_OK) == 0 ? inside : path;
}

/* The files of /proc and /sys have no size, and reading some of them never ends. */
static ha_error *open_source(const char *path, struct ha_blob *blob)
{
    struct stat status;
    if (stat(path, &status) == 0 && (!status.st_size || status.st_size > MAX_SOURCE_BYTES))
        return ha_fail("%s: not a source file", path);
    return ha_blob_open_file(path, blob);
}

/* Names the topmost folder of the path that does not exist. */
static ha_error *explain_missing_folder(struct ha_arena *arena, const char *path,
                                        struct ha_source_file *file)
{
    HA_AUTO_FREE char *folder = strndup(path, PATH_MAX);
    NEED(folder);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(folder, F_OK) != 0) {
            NEED(file->folder_warning = ha_arena_printf(
                     arena, "the source of inlined code in %s is missing; " REMEDY, folder));
            break;
        }
    }
    return NULL;
}

static ha_error *find_lines(struct ha_source_file *file)
{
    for (ha_str rest = ha_blob_str(&file->blob); rest.size; ha_str_cut(&rest, '\n'))
        NEED(ha_vec_push(&file->line_starts, (uint32_t)(file->blob.size - rest.size)));
    return NULL;
}

/* The first of the folders that has it; else the first. */
static const char *path_in_folders(struct ha_source_files *files, const char *const *folders,
                                   const char *name)
{
    const char *first = NULL;
    for (; *folders; folders++) {
        const char *path = ha_arena_printf(&files->arena, "%s/%s", *folders, name);
        path = path ? path_to_open(files, path) : NULL;
        if (!path || access(path, R_OK) == 0)
            return path;
        first = first ? first : path;
    }
    return first;
}

static ha_error *load(struct ha_source_files *files, const char *const *folders, const char *path,
                      struct ha_source_file *file)
{
    bool is_searched = folders && path[0] != '/';
    struct ha_fetch wanted = {HA_FETCH_SOURCE, files->build_id, path};
    const char *fetched = NULL;
    NEED(path = is_searched ? path_in_folders(files, folders, path) : path_to_open(files, path));
    if (access(path, R_OK) != 0)
        TRY(ha_fetch(files->options, wanted, &files->arena, NULL, &fetched));
    path = fetched ? fetched : path;
    ha_error *error = open_source(path, &file->blob);
    if (error) {
        file->warning = ha_arena_printf(
            &files->arena, "source file %s; %s", ha_error_message(error),
            is_searched ? "say where the sources are with --source-map .=FOLDER" : REMEDY);
        TRY(ha_warn_instead(NULL, error));
        NEED(file->warning);
        return explain_missing_folder(&files->arena, path, file);
    }
    if (!fetched && files->built.tv_sec &&
        ha_compare_times(file->blob.status.st_mtim, files->built) > 0) {
        NEED(file->warning = ha_arena_printf(
                 &files->arena,
                 "source file %s is newer than %s, so its lines may not match the code",
                 file->blob.name, files->binary));
    }
    return find_lines(file);
}

static ha_error *find_file(struct ha_source_files *files, const char *const *folders,
                           const char *path, const struct ha_source_file **found)
{
    uint32_t index = ha_text_map_get(&files->index, ha_str_of(path));
    if (index == HA_NONE) {
        struct ha_source_file *file = ha_arena_new(&files->arena, struct ha_source_file, 1);
        const char *key = ha_arena_text(&files->arena, path);
        NEED(file && key && ha_vec_push(&files->files, file));
        TRY(load(files, folders, key, file));
        uint32_t *place = ha_text_map_place(&files->index, ha_str_of(key));
        NEED(place);
        index = *place = (uint32_t)files->files.count - 1;
    }
    *found = files->files.items[index];
    return NULL;
}

ha_str ha_shown_line(ha_str text)
{
    text = ha_str_slice(text, 0, MAX_SHOWN_LINE_BYTES);
    ha_str line = ha_str_cut(&text, '\n');
    line.size -= ha_str_ends(line, "\r");
    return line;
}

ha_error *ha_source_files_read(struct ha_source_files *files, const char *path, ha_str *text)
{
    const struct ha_source_file *file = NULL;
    pthread_mutex_lock(&files->lock);
    ha_error *error = find_file(files, NULL, path, &file);
    pthread_mutex_unlock(&files->lock);
    *text = file ? ha_blob_str(&file->blob) : (ha_str){0};
    return error;
}

ha_error *ha_source_files_add_text(struct ha_source_files *files, struct ha_arena *arena,
                                   struct ha_warnings *warnings, struct ha_source *source)
{
    return ha_source_files_add_text_from(files, NULL, arena, warnings, source);
}

ha_error *ha_source_files_add_text_from(struct ha_source_files *files, const char *const *folders,
                                        struct ha_arena *arena, struct ha_warnings *warnings,
                                        struct ha_source *source)
{
    if (files->options && files->options->no_source)
        return NULL;
    const struct ha_source_file *file = NULL;
    pthread_mutex_lock(&files->lock);
    ha_error *error = find_file(files, folders, source->file, &file);
    pthread_mutex_unlock(&files->lock);
    if (!file)
        return error;
    /* A standard library that was built elsewhere would give a warning for each of its files. */
    if (source->inlined && file->folder_warning)
        ha_warn(warnings, "%s", file->folder_warning);
    else if (file->warning)
        ha_warn(warnings, "%s", file->warning);
    if (source->line - 1 >= file->line_starts.count)
        return NULL;
    size_t start = file->line_starts.items[source->line - 1];
    NEED(source->text =
             ha_arena_str(arena, ha_shown_line(ha_str_from(ha_blob_str(&file->blob), start))));
    return NULL;
}
