#include "input/open.h"

#include "base/limits.h"
#include "base/unpack.h"
#include "image/elf.h"
#include "input/callgrind/load.h"
#include "input/capture/capture.h"
#include "input/elf/load.h"
#include "input/gmon/file.h"
#include "input/gmon/load.h"
#include "input/jit/jit.h"
#include "input/listing/load.h"
#include "input/perf/file.h"
#include "input/perf/load.h"
#include "input/pprof/load.h"
#include "input/script/load.h"
#include "model/files_read.h"

#include <errno.h>
#include <fts.h>

struct reader {
    bool (*recognise)(struct ha_cursor bytes);
    ha_input_reader *load;
    bool is_profile;
};

struct input {
    struct ha_blob blob;
    const struct reader *reader;
    const char *folder; /* that it was found in, or NULL; other files may lie there too */
};

struct inputs {
    struct ha_loader loader;
    HA_VEC(struct input) list;
    size_t loaded, skipped;
    ha_error *first_skipped;
};

static bool is_anything(struct ha_cursor bytes)
{
    return true;
}

static const struct reader readers[] = {
    {ha_capture_recognise, ha_load_capture, true},
    {ha_perf_data_recognise, ha_load_perf_data, true},
    {ha_gmon_recognise, ha_load_gmon, true},
    {ha_elf_recognise, ha_load_elf},
    {ha_archive_recognise, ha_load_archive},
    {ha_jitdump_recognise, ha_load_jitdump},
    {ha_pprof_recognise, ha_load_pprof, true},
    {ha_callgrind_recognise, ha_load_callgrind, true},
    {ha_perf_script_recognise, ha_load_perf_script, true},
    {ha_perf_map_recognise, ha_load_perf_map},
    {is_anything, ha_load_listing},
};

static void inputs_deinit(struct inputs *inputs)
{
    ha_vec_each (input, &inputs->list)
        ha_blob_deinit(&input->blob);
    ha_vec_free(&inputs->list);
    ha_error_destroy(inputs->first_skipped);
    ha_loader_deinit(&inputs->loader);
}

/* An input that the user named must be readable; one that merely lies in a folder need not. */
static ha_error *tolerate(struct inputs *inputs, const char *folder, ha_error *error)
{
    if (!error || !folder || ha_error_is_fatal(error))
        return error;
    if (inputs->skipped++ == 0)
        inputs->first_skipped = error;
    else
        ha_error_destroy(error);
    return NULL;
}

static ha_error *add_blob(struct inputs *inputs, struct ha_blob *blob, const char *folder)
{
    TRY(ha_note_file_read(inputs->loader.subject, &blob->status));
    if (blob->size == 0)
        return ha_fail("%s: the input is empty", blob->name);
    if (blob->cut_off)
        ha_warn(&inputs->loader.subject->warnings,
                "%s: the compressed data is cut off; using what it holds", blob->name);
    const struct reader *reader = readers;
    while (!reader->recognise(ha_blob_cursor(blob)))
        reader++;
    NEED(ha_vec_reserve(&inputs->list, inputs->list.count + 1));
    inputs->list.items[inputs->list.count++] = (struct input){ha_blob_take(blob), reader, folder};
    return NULL;
}

/* `perf record --threads` writes data.0, data.1 and so on, which are read along with data. */
static bool is_part_of_last(const struct inputs *inputs, const struct ha_blob *blob)
{
    const struct input *last = inputs->list.count ? &ha_vec_last(&inputs->list) : NULL;
    ha_str rest = ha_str_of(blob->name);
    uint64_t number;
    return last && last->reader->load == ha_load_perf_data &&
           ha_str_ends(ha_str_of(last->blob.name), "/data") &&
           ha_str_skip(&rest, last->blob.name) && ha_str_skip(&rest, ".") &&
           ha_str_number(&rest, 10, &number) && !rest.size &&
           !ha_perf_data_recognise(ha_blob_cursor(blob));
}

static ha_error *add_member(struct inputs *inputs, const char *path, const char *folder)
{
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_open_file(path, &blob));
    TRY(ha_note_file_read(inputs->loader.subject, &blob.status));
    TRY(ha_blob_unpack(&blob));
    return is_part_of_last(inputs, &blob) ? NULL : add_blob(inputs, &blob, folder);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(FTS **walk)
{
    if (*walk)
        fts_close(*walk);
}

/* A link beside its target, as libfoo.so is to libfoo.so.1, would give the same code twice. */
static ha_error *is_new_file(struct ha_map *seen, const char *path, bool *is_new)
{
    struct stat status;
    *is_new = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (!*is_new)
        return NULL;
    uint32_t *mark = ha_map_place(seen, status.st_dev, status.st_ino);
    NEED(mark);
    *is_new = *mark == HA_NONE;
    *mark = 0;
    return NULL;
}

static ha_error *add_folder(struct inputs *inputs, const char *folder)
{
    char *roots[] = {(char *)folder, NULL};
    HA_SCOPED(close_walk)
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return ha_fail_errno(errno, "%s", folder);
    HA_AUTO_FREE struct ha_map seen = {0};
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_new = false;
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR)
            TRY(tolerate(inputs, folder, ha_fail_errno(entry->fts_errno, "%s", entry->fts_path)));
        else
            TRY(is_new_file(&seen, entry->fts_path, &is_new));
        if (seen.count > HA_MAX_INPUT_FILES)
            return ha_fail("%s: holds more than the limit of %u files", folder, HA_MAX_INPUT_FILES);
        if (is_new)
            TRY(tolerate(inputs, folder, add_member(inputs, entry->fts_path, folder)));
    }
    return NULL;
}

static ha_error *add_path(struct inputs *inputs, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(inputs, path);
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_open_input(path, &blob));
    return add_blob(inputs, &blob, NULL);
}

static ha_error *load_input(struct inputs *inputs, struct input *input)
{
    HA_AUTO_FREE char *name = strdup(input->blob.name); /* the reader may take the blob */
    NEED(name);
    struct stat status = input->blob.status;
    ha_error *error =
        ha_error_prefix(input->reader->load(&inputs->loader, &input->blob), "%s", name);
    ha_blob_deinit(&input->blob);
    ha_error *change = ha_check_unchanged(name, &status);
    if (change) {
        ha_error_destroy(error);
        return change;
    }
    inputs->loaded += !error;
    inputs->loader.without_profile &= error || !input->reader->is_profile;
    return tolerate(inputs, input->folder, error);
}

static ha_error *load_stage(struct inputs *inputs, bool profiles)
{
    ha_vec_each (input, &inputs->list) {
        if (input->reader->is_profile != profiles)
            continue;
        TRY(ha_check_cancelled(inputs->loader.options));
        TRY(load_input(inputs, input));
        if (inputs->list.count > 1)
            TRY(ha_progress(inputs->loader.options, "reading files", inputs->loaded,
                            inputs->list.count));
    }
    return NULL;
}

static ha_error *load_all(struct inputs *inputs, ha_subject **subject)
{
    struct ha_loader *loader = &inputs->loader;
    loader->without_profile = true;
    loader->subject->is_one_capture = inputs->list.count == 1 && !inputs->skipped &&
                                      inputs->list.items[0].reader->load == ha_load_capture;
    TRY(load_stage(inputs, false));
    loader->given_images = loader->subject->images.count;
    TRY(load_stage(inputs, true));
    const char *skipped = inputs->skipped ? ha_error_message(inputs->first_skipped) : NULL;
    if (!inputs->loaded && skipped)
        return ha_fail("%s: no file in the folder can be read; the first is %s",
                       loader->subject->name, skipped);
    if (!inputs->loaded)
        return ha_fail("%s: the folder holds no files", loader->subject->name);
    if (skipped)
        ha_warn(&loader->subject->warnings, "skipped %zu of the folder's files; the first is %s",
                inputs->skipped, skipped);
    return ha_loader_finish(loader, subject);
}

ha_error *ha_open_paths(const ha_options *options, const char *const *paths, size_t count,
                        ha_subject **subject)
{
    if (count == 0)
        return ha_fail("no input was given");
    HA_SCOPED(inputs_deinit) struct inputs inputs = {0};
    const char *name = strcmp(paths[0], "-") == 0 ? "standard input" : paths[0];
    TRY(ha_loader_init(&inputs.loader, options, name));
    for (size_t i = 0; i < count; i++)
        TRY(add_path(&inputs, paths[i]));
    return load_all(&inputs, subject);
}

ha_error *ha_open_blob(const ha_options *options, struct ha_blob *blob, ha_subject **subject)
{
    HA_SCOPED(inputs_deinit) struct inputs inputs = {0};
    TRY(ha_loader_init(&inputs.loader, options, blob->name));
    TRY(add_blob(&inputs, blob, NULL));
    return load_all(&inputs, subject);
}
