#include "input/sides.h"

#include "base/unpack.h"
#include "input/listing/load.h"
#include "input/listing/patch.h"
#include "input/open.h"
#include "model/files_read.h"

static ha_error *open_patch_side(const ha_options *options, const char *name,
                                 const struct ha_text *text, const struct ha_patch *patch,
                                 char mark, ha_subject **subject)
{
    HA_AUTO_LOADER struct ha_loader loader = {0};
    HA_AUTO_FREE ha_line_list lines = {0};
    TRY(ha_loader_init(&loader, options, name));
    TRY(ha_patch_side(&text->lines, patch, mark, &lines));
    TRY(ha_error_prefix(ha_load_lines(&loader, &lines, name), "%s: the %s side of the diff", name,
                        mark == '-' ? "old" : "new"));
    loader.without_profile = true;
    loader.given_images = loader.subject->images.count;
    return ha_loader_finish(&loader, subject);
}

/* Each subject may keep its input, so each gets a copy that it owns. */
static ha_error *open_copy(const ha_options *options, const struct ha_blob *blob,
                           ha_subject **subject)
{
    HA_AUTO_BLOB struct ha_blob copy = {0};
    TRY(ha_blob_copy(blob->data, blob->size, blob->name, &copy));
    copy.status = blob->status;
    return ha_open_blob(options, &copy, subject);
}

static bool chooses_sides(const ha_options *options)
{
    return options->base_job || options->new_job || options->base_function || options->new_function;
}

static ha_error *open_blob_sides(const ha_options *options, struct ha_blob *blob, ha_subject **base,
                                 ha_subject **changed, bool *is_patch)
{
    HA_AUTO_TEXT struct ha_text text = {0};
    TRY(ha_error_prefix(ha_text_read(ha_blob_str(blob), &text), "%s", blob->name));
    struct ha_patch patch = ha_find_patch(&text.lines);
    *is_patch = patch.is_certain || (patch.first_change && !chooses_sides(options));
    if (*is_patch) {
        TRY(open_patch_side(options, blob->name, &text, &patch, '-', base));
        TRY(ha_note_file_read(*base, &blob->status));
        return open_patch_side(options, blob->name, &text, &patch, '+', changed);
    }
    TRY(open_copy(options, blob, base));
    return ha_open_blob(options, blob, changed);
}

static ha_error *open_both(const ha_options *options, const char *path, ha_subject **base,
                           ha_subject **changed, bool *is_patch)
{
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        TRY(ha_open_paths(options, &path, 1, base));
        return ha_open_paths(options, &path, 1, changed);
    }
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_open_input(path, &blob));
    return open_blob_sides(options, &blob, base, changed, is_patch);
}

ha_error *ha_open_sides(const ha_options *options, const char *path, ha_subject **base,
                        ha_subject **changed)
{
    HA_AUTO_SUBJECT ha_subject *first = NULL;
    HA_AUTO_SUBJECT ha_subject *second = NULL;
    bool is_patch = false;
    TRY(open_both(options, path, &first, &second, &is_patch));
    /* The diff chooses the jobs or functions, and says so if there is nothing to compare. */
    if (first && second && !is_patch)
        first->is_both_sides = second->is_both_sides = true;
    *base = HA_TAKE(first);
    *changed = HA_TAKE(second);
    return NULL;
}
