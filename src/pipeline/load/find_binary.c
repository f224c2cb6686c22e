/* Finding the very binary that a profile sampled. */
#include "image/elf.h"
#include "pipeline/load/perf_data.h"
#include "profile/kernel.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

struct attempt {
    const struct ha_search *search;
    const struct ha_object *object;
    struct ha_target *target;
    struct ha_arena arena;
    const char *rejection; /* of the first file that was there but would not do */
};

static void attempt_deinit(struct attempt *attempt)
{
    ha_arena_deinit(&attempt->arena);
}

void ha_target_deinit(struct ha_target *target)
{
    if (target->owns_image)
        ha_image_destroy(target->image);
    free(target->problem);
    free(target->functions);
    ha_warnings_deinit(&target->warnings);
}

const char *ha_folder_of(struct ha_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? ha_arena_str(arena, (ha_str){path, (size_t)(slash - path)}) : ".";
}

static ha_error *reject(struct attempt *attempt, const char *reason, const char *path)
{
    if (!attempt->rejection)
        NEED(attempt->rejection = ha_arena_printf(&attempt->arena, "%s: %s", reason, path));
    return NULL;
}

/* A 64-bit machine also runs the 32-bit programs of its family. */
static enum ha_arch family_of(enum ha_arch arch)
{
    if (ha_arch_is_arm32(arch))
        return HA_ARCH_AARCH64;
    return ha_arch_is_x86(arch) ? HA_ARCH_X86_64 : ha_arch_is_riscv(arch) ? HA_ARCH_RISCV64 : arch;
}

static ha_error *consider(struct attempt *attempt, struct ha_image *image)
{
    const char *recorded = attempt->object->build_id;
    enum ha_arch arch = attempt->search->arch;
    if (recorded && !ha_build_id_matches(recorded, image->build_id))
        return reject(attempt, "build id differs from the recorded one", image->path);
    if (!recorded && arch && family_of(arch) != family_of(image->arch))
        return reject(attempt, "binary is for another instruction set", image->path);
    attempt->target->image = image;
    return NULL;
}

/* `likeness` 0 asks for the build id, 1 for the whole path, and 2 for the file's name. */
static bool resembles(const struct ha_image *image, const struct ha_object *object,
                      unsigned likeness)
{
    if (image->kind != HA_IMAGE_ELF || !image->segments.count || !image->path)
        return false;
    if (likeness == 0)
        return object->build_id && ha_build_id_matches(object->build_id, image->build_id);
    return likeness == 1 ? strcmp(image->path, object->path) == 0
                         : strcmp(ha_basename(image->path), ha_basename(object->path)) == 0;
}

/* The inputs, and by build id also what earlier profiles opened. */
static ha_error *try_known_images(struct attempt *attempt)
{
    const ha_image_list *images = &attempt->search->subject->images;
    for (unsigned likeness = 0; likeness < 3; likeness++) {
        size_t count = likeness ? attempt->search->given_images : images->count;
        for (size_t i = 0; i < count && !attempt->target->image; i++) {
            if (resembles(images->items[i], attempt->object, likeness))
                TRY(consider(attempt, images->items[i]));
        }
    }
    return NULL;
}

static ha_error *reject_for(struct attempt *attempt, ha_error *cause)
{
    int number = ha_error_number(cause);
    if (number == ENOMEM)
        return cause;
    ha_error *error = number == ENOENT || number == ENOTDIR
                          ? NULL
                          : reject(attempt, "binary cannot be read", ha_error_message(cause));
    ha_error_destroy(cause);
    return error;
}

static ha_error *try_blob(struct attempt *attempt, struct ha_blob *blob, const char *path)
{
    if (!ha_elf_recognise(ha_blob_cursor(blob)))
        return reject(attempt, "not an ELF file", path);
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    HA_AUTO_IMAGE struct ha_image *image = NULL;
    ha_error *error = ha_elf_open(blob, attempt->search->options, &warnings, &image);
    if (error)
        return reject_for(attempt, ha_error_prefix(error, "%s", path));
    TRY(consider(attempt, image));
    if (!attempt->target->image)
        return NULL;
    struct ha_image *found = HA_TAKE(image);
    attempt->target->owns_image = true;
    ha_warnings_add(&attempt->target->warnings, &warnings);
    NEED(found->name = ha_arena_text(&found->arena, ha_basename(attempt->object->path)));
    return NULL;
}

static ha_error *try_path(struct attempt *attempt, const char *format, ...) HA_PRINTF(2, 3);
static ha_error *try_path(struct attempt *attempt, const char *format, ...)
{
    if (attempt->target->image)
        return NULL;
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    NEED(length >= 0);
    HA_AUTO_FREE char *path = text;
    HA_AUTO_BLOB struct ha_blob blob = {0};
    ha_error *error = ha_blob_open_file(path, &blob);
    return error ? reject_for(attempt, error) : try_blob(attempt, &blob, path);
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* Without a build id, nothing but the machine and the time speaks for the file that is there. */
static ha_error *try_recorded_path(struct attempt *attempt)
{
    const struct ha_search *search = attempt->search;
    const struct ha_object *object = attempt->object;
    if (attempt->target->image || object->path[0] != '/' ||
        (search->is_foreign && !object->build_id))
        return NULL;
    TRY(try_path(attempt, "%s", object->path));
    const struct ha_image *image = attempt->target->image;
    if (image && !object->build_id && search->folder &&
        is_later(image->blob.status.st_mtim, search->status.st_mtim))
        ha_warn(&attempt->target->warnings,
                "%s: newer than the profile, which has no build id for it; its code may not be "
                "what was sampled",
                object->path);
    return NULL;
}

/* perf copies what it samples to .build-id/NN/REST, which newer versions make a folder. */
static ha_error *try_cache(struct attempt *attempt, const char *root, const char *folder)
{
    const char *id = attempt->object->build_id;
    if (!root || !id)
        return NULL;
    const char *name = attempt->object->kind == HA_OBJECT_VDSO ? "vdso" : "elf";
    const char *rejection = attempt->rejection;
    TRY(try_path(attempt, "%s%s/.build-id/%.2s/%s/%s", root, folder, id, id + 2, name));
    TRY(try_path(attempt, "%s%s/.build-id/%.2s/%s", root, folder, id, id + 2));
    attempt->rejection = rejection;
    return NULL;
}

/* A 32-bit process has a vDSO of its own, low in memory. */
static ha_error *try_own_vdso(struct attempt *attempt)
{
    struct ha_cursor vdso = ha_own_vdso();
    const struct ha_object *object = attempt->object;
    if (attempt->target->image || !vdso.left ||
        !(object->build_id || (attempt->search->same_kernel && object->base > UINT32_MAX)))
        return NULL;
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_borrow(vdso.next, vdso.left, object->path, &blob));
    return try_blob(attempt, &blob, object->path);
}

static ha_error *try_files(struct attempt *attempt)
{
    const char *symfs = attempt->search->options->symfs, *folder = attempt->search->folder;
    const char *path = attempt->object->path, *name = ha_basename(path);
    if (symfs) {
        TRY(try_path(attempt, "%s/%s", symfs, path + (path[0] == '/')));
        TRY(try_path(attempt, "%s/%s", symfs, name));
        TRY(try_cache(attempt, symfs, ""));
        TRY(try_cache(attempt, symfs, "/.debug"));
    }
    TRY(attempt->object->kind == HA_OBJECT_VDSO ? try_own_vdso(attempt)
                                                : try_recorded_path(attempt));
    if (folder)
        TRY(try_path(attempt, "%s/%s", folder, name));
    TRY(try_cache(attempt, getenv("PERF_BUILDID_DIR"), ""));
    return try_cache(attempt, getenv("HOME"), "/.debug");
}

static ha_error *explain(struct attempt *attempt)
{
    const struct ha_object *object = attempt->object;
    HA_AUTO_FREE struct ha_buffer text = {0};
    if (object->kind == HA_OBJECT_ASSEMBLY) {
        ha_put(&text, "precompiled .NET code that no JIT dump names; record with `hotasm run`, or "
                      "set DOTNET_PerfMapEnabled=1");
    } else if (object->path[0] == '[') {
        ha_put(&text, "code that the recording machine's kernel supplied; run `hotasm save` there");
    } else {
        TRY(reject(attempt, "binary missing", object->path));
        ha_putf(&text, "%s; give the file that was sampled", attempt->rejection);
        if (object->build_id)
            ha_putf(&text, " (build id %s)", object->build_id);
        ha_put(&text, " as an input, or its folder with --symfs");
    }
    NEED((attempt->target->problem = strdup(ha_buffer_text(&text))) && !text.failed);
    return NULL;
}

ha_error *ha_find_binary(const struct ha_search *search, const struct ha_object *object,
                         struct ha_target *target)
{
    HA_SCOPED(attempt_deinit) struct attempt attempt = {search, object, target};
    TRY(try_known_images(&attempt));
    const char *given_rejection = attempt.rejection;
    TRY(try_files(&attempt));
    if (target->image && given_rejection)
        ha_warn(&target->warnings, "%s; using %s instead", given_rejection, target->image->path);
    return target->image ? NULL : explain(&attempt);
}
