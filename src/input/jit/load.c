/* A jitdump or a perf map that was given as an input. */
#include "input/jit/jit.h"
#include "input/search/jit_files.h"

static ha_error *add_jit_image(struct ha_loader *loader, const char *path, struct ha_image **image)
{
    NEED(*image = ha_jit_image_create(path, ha_jit_file_of(ha_str_of(path)).pid, loader->options));
    return ha_subject_add_image(loader->subject, *image);
}

/* The image that the same process's dump or map, in the same folder, has made; or NULL. */
static struct ha_image *image_of_process(const struct ha_loader *loader, const char *path)
{
    uint32_t pid = ha_jit_file_of(ha_str_of(path)).pid;
    size_t folder = (size_t)(ha_basename(path) - path);
    ha_vec_each (image, &loader->subject->images) {
        const char *other = (*image)->path;
        if (pid && (*image)->kind == HA_IMAGE_JIT && (*image)->pid == pid &&
            strncmp(other, path, folder) == 0 && ha_basename(other) == other + folder &&
            other[folder] != path[folder])
            return *image;
    }
    return NULL;
}

static void pass_on(struct ha_loader *loader, const char *path, const struct ha_warnings *warnings)
{
    ha_vec_each (warning, &warnings->list)
        ha_warn(&loader->subject->warnings, "%s: %s", path, *warning);
}

ha_error *ha_load_jitdump(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    struct ha_jit_progress progress = {0};
    struct ha_image *image = NULL;
    TRY(add_jit_image(loader, blob->name, &image));
    TRY(ha_jitdump_read(image, ha_blob_cursor(blob), &progress, &warnings));
    TRY(ha_number_versions(image));
    if (!progress.offset)
        return ha_fail("the jitdump is cut off inside its header");
    if (progress.cut_off)
        ha_warn(&warnings, "the jitdump is cut off, so later code is missing");
    else if (!image->symbols.count)
        ha_warn(&warnings, "the jitdump holds no code");
    pass_on(loader, blob->name, &warnings);
    if (!loader->subject->arch)
        loader->subject->arch = image->arch;
    return NULL;
}

ha_error *ha_load_perf_map(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    struct ha_jit_progress progress = {0};
    struct ha_image *image = image_of_process(loader, blob->name);
    if (!image)
        TRY(add_jit_image(loader, blob->name, &image));
    TRY(ha_perf_map_read(image, ha_blob_str(blob), &progress, &warnings));
    if (progress.cut_off) {
        /* The file is finished, so its last line counts even without a newline. */
        HA_AUTO_FREE struct ha_buffer last = {0};
        ha_put_str(&last, ha_str_from(ha_blob_str(blob), progress.offset));
        ha_put_char(&last, '\n');
        NEED(!last.failed);
        TRY(ha_perf_map_read(image, ha_buffer_str(&last), &(struct ha_jit_progress){0}, &warnings));
    }
    pass_on(loader, blob->name, &warnings);
    return ha_number_versions(image);
}
