#include "input/search/binary.h"

#include "image/elf.h"
#include "image/fetch.h"
#include "runtime/runtimes.h"

#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/auxv.h>

struct attempt {
    const struct ha_search *search;
    const struct ha_wanted_binary *wanted;
    struct ha_found_binary *found;
    struct ha_arena arena;
    bool was_rebuilt;      /* so the file beside the profile, which may be the same, proves nothing
                              either */
    const char *rejection; /* of the first file that was there but would not do */
};

static void attempt_deinit(struct attempt *attempt)
{
    ha_arena_deinit(&attempt->arena);
}

void ha_found_binary_deinit(struct ha_found_binary *found)
{
    if (found->owns_image)
        ha_image_destroy(found->image);
    free(found->problem);
    ha_warnings_deinit(&found->warnings);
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

static ha_error *consider(struct attempt *attempt, struct ha_image *image)
{
    const char *recorded = attempt->wanted->build_id;
    enum ha_arch arch = attempt->search->arch;
    if (recorded && !ha_build_id_matches(recorded, image->build_id))
        return reject(attempt, "build id differs from the recorded one", image->path);
    if (!recorded && arch && ha_arch_widest(arch) != ha_arch_widest(image->arch))
        return reject(attempt, "binary is for another instruction set", image->path);
    attempt->found->image = image;
    return NULL;
}

/* `likeness` 0 asks for the build id, 1 for the whole path, and 2 for the file's name. */
static bool resembles(const struct ha_image *image, const struct ha_wanted_binary *wanted,
                      unsigned likeness)
{
    if (image->kind != HA_IMAGE_ELF || !image->segments.count || !image->path)
        return false;
    if (likeness == 0)
        return wanted->build_id && ha_build_id_matches(wanted->build_id, image->build_id);
    return likeness == 1 ? strcmp(image->path, wanted->path) == 0
                         : strcmp(ha_basename(image->path), ha_basename(wanted->path)) == 0;
}

/* The inputs, and by build id also what earlier profiles opened. */
static ha_error *try_known_images(struct attempt *attempt)
{
    const ha_image_list *images = &attempt->search->subject->images;
    for (unsigned likeness = 0; likeness < 3; likeness++) {
        size_t count = likeness ? attempt->search->given_images : images->count;
        for (size_t i = 0; i < count && !attempt->found->image; i++) {
            if (resembles(images->items[i], attempt->wanted, likeness))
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
    if (!attempt->found->image)
        return NULL;
    struct ha_image *kept = HA_TAKE(image);
    attempt->found->owns_image = true;
    ha_warnings_add(&attempt->found->warnings, &warnings);
    NEED(kept->name = ha_arena_text(&kept->arena, ha_basename(attempt->wanted->path)));
    return NULL;
}

static ha_error *try_path(struct attempt *attempt, const char *format, ...) HA_PRINTF(2, 3);
static ha_error *try_path(struct attempt *attempt, const char *format, ...)
{
    if (attempt->found->image)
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

static bool is_newer_than_profile(const struct ha_search *search, const char *path)
{
    struct stat status;
    return search->folder && stat(path, &status) == 0 &&
           ha_compare_times(status.st_mtim, search->status.st_mtim) > 0;
}

/* Without a build id, nothing but the machine and the time speaks for the file that is there. */
static ha_error *try_recorded_path(struct attempt *attempt)
{
    const struct ha_search *search = attempt->search;
    const struct ha_wanted_binary *wanted = attempt->wanted;
    if (attempt->found->image || wanted->path[0] != '/' ||
        (search->is_foreign && !wanted->build_id))
        return NULL;
    if (!wanted->build_id && is_newer_than_profile(search, wanted->path)) {
        attempt->was_rebuilt = true;
        return reject(attempt, "binary is newer than the profile, which has no build id for it",
                      wanted->path);
    }
    return try_path(attempt, "%s", wanted->path);
}

/* perf copies what it samples to .build-id/NN/REST, which newer versions make a folder. */
static ha_error *try_cache(struct attempt *attempt, const char *root, const char *folder)
{
    const char *id = attempt->wanted->build_id;
    if (!root || !id)
        return NULL;
    const char *name = attempt->wanted->is_vdso ? "vdso" : "elf";
    const char *rejection = attempt->rejection;
    TRY(try_path(attempt, "%s%s/.build-id/%.2s/%s/%s", root, folder, id, id + 2, name));
    TRY(try_path(attempt, "%s%s/.build-id/%.2s/%s", root, folder, id, id + 2));
    attempt->rejection = rejection;
    return NULL;
}

/* The ELF file that the kernel mapped into this process; empty if there is none. */
static struct ha_cursor own_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    return ha_cursor_of(header,
                        header ? header->e_shoff + header->e_shnum * header->e_shentsize : 0);
}

/* A 32-bit process has a vDSO of its own, low in memory. */
static ha_error *try_own_vdso(struct attempt *attempt)
{
    struct ha_cursor vdso = own_vdso();
    const struct ha_wanted_binary *wanted = attempt->wanted;
    if (attempt->found->image || !vdso.left ||
        !(wanted->build_id || (attempt->search->same_kernel && wanted->base > UINT32_MAX)))
        return NULL;
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(ha_blob_borrow(vdso.next, vdso.left, wanted->path, &blob));
    return try_blob(attempt, &blob, wanted->path);
}

/* Where distributions put it. A file there is of this kernel only if its build id says so. */
static ha_error *try_kernels(struct attempt *attempt)
{
    static const char *const places[][2] = {{"/usr/lib/debug/boot/vmlinux-", ""},
                                            {"/usr/lib/debug/lib/modules/", "/vmlinux"},
                                            {"/boot/vmlinux-", ""},
                                            {"/lib/modules/", "/build/vmlinux"}};
    const char *release = attempt->wanted->kernel_release, *symfs = attempt->search->options->symfs;
    for (size_t i = 0; release && attempt->wanted->build_id && i < HA_COUNT(places); i++)
        TRY(try_path(attempt, "%s%s%s%s", symfs ? symfs : "", places[i][0], release, places[i][1]));
    return NULL;
}

static ha_error *try_servers(struct attempt *attempt)
{
    const char *path = NULL;
    struct ha_fetch wanted = {HA_FETCH_BINARY, attempt->wanted->build_id};
    /* A kernel's debug file is all of it. */
    wanted.kind = attempt->wanted->kernel_release ? HA_FETCH_DEBUG_FILE : wanted.kind;
    if (!attempt->found->image && !attempt->wanted->is_vdso)
        TRY(ha_fetch(attempt->search->options, wanted, &attempt->arena, &attempt->found->warnings,
                     &path));
    return path ? try_path(attempt, "%s", path) : NULL;
}

static ha_error *try_files(struct attempt *attempt)
{
    const char *symfs = attempt->search->options->symfs, *folder = attempt->search->folder;
    const char *path = attempt->wanted->path, *name = ha_basename(path);
    if (symfs) {
        TRY(try_path(attempt, "%s/%s", symfs, path + (path[0] == '/')));
        TRY(try_path(attempt, "%s/%s", symfs, name));
        TRY(try_cache(attempt, symfs, ""));
        TRY(try_cache(attempt, symfs, "/.debug"));
    }
    TRY(attempt->wanted->is_vdso ? try_own_vdso(attempt) : try_recorded_path(attempt));
    if (folder && !attempt->was_rebuilt &&
        (attempt->wanted->build_id || !attempt->wanted->kernel_release))
        TRY(try_path(attempt, "%s/%s", folder, name));
    TRY(try_kernels(attempt));
    TRY(try_cache(attempt, getenv("PERF_BUILDID_DIR"), ""));
    TRY(try_cache(attempt, getenv("HOME"), "/.debug"));
    return try_servers(attempt);
}

static ha_error *explain(struct attempt *attempt)
{
    const struct ha_wanted_binary *wanted = attempt->wanted;
    HA_AUTO_FREE struct ha_buffer text = {0};
    const struct ha_runtime *runtime = ha_runtime_of_assembly(ha_str_of(wanted->path));
    if (runtime) {
        ha_put(&text, runtime->assembly_problem);
    } else if (wanted->path[0] == '[') {
        ha_put(&text, "code that the recording machine's kernel supplied; run `hotasm save` there");
    } else {
        TRY(reject(attempt, "binary missing", wanted->path));
        ha_putf(&text, "%s; give the file that was sampled", attempt->rejection);
        if (wanted->build_id)
            ha_putf(&text, " (build id %s)", wanted->build_id);
        ha_put(&text, " as an input, or its folder with --symfs");
        if (wanted->build_id && !attempt->search->options->debuginfod)
            ha_put(&text, ", or try --debuginfod");
    }
    NEED((attempt->found->problem = strdup(ha_buffer_text(&text))) && !text.failed);
    return NULL;
}

ha_error *ha_find_binary(const struct ha_search *search, struct ha_wanted_binary wanted,
                         struct ha_found_binary *found)
{
    HA_SCOPED(attempt_deinit) struct attempt attempt = {search, &wanted, found};
    if (wanted.earlier.image) {
        found->image = wanted.earlier.image;
        return NULL;
    }
    if (wanted.earlier.is_lost && !wanted.build_id) {
        NEED(found->problem = strdup("the file was replaced or removed during the recording, "
                                     "before it could be copied"));
        return NULL;
    }
    TRY(try_known_images(&attempt));
    const char *given_rejection = attempt.rejection;
    TRY(try_files(&attempt));
    if (found->image && given_rejection)
        ha_warn(&found->warnings, "%s; using %s instead", given_rejection, found->image->path);
    return found->image ? NULL : explain(&attempt);
}

bool ha_build_id_matches(const char *recorded, const char *actual)
{
    size_t size = actual ? strnlen(actual, HA_RECORDED_ID_DIGITS) : 0;
    return size && strncmp(recorded, actual, size) == 0 &&
           recorded[size + strspn(recorded + size, "0")] == '\0';
}
