/* Names addresses in the files that a running process has mapped. */
#include "image/elf.h"
#include "live/naming/naming.h"

#include <inttypes.h>

/* A file that cannot be read as ELF just has no symbols. */
static ha_error *open_image(struct ha_live *live, int fd, const char *path, struct ha_image **image)
{
    HA_AUTO_BLOB struct ha_blob blob = {0};
    ha_error *error = ha_blob_open_fd(fd, path, &blob);
    if (!error && ha_elf_recognise(ha_blob_cursor(&blob)))
        error = ha_elf_open(&blob, live->options, NULL, image);
    return ha_warn_instead(NULL, error);
}

static ha_error *find_image(struct ha_program *program, const char *path,
                            const struct ha_image **image)
{
    struct ha_live *live = program->live;
    HA_AUTO_CLOSE int fd = ha_process_open(&program->process, path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return NULL;
    ha_vec_each (binary, &live->binaries)
        if (binary->device == status.st_dev && binary->inode == status.st_ino) {
            *image = binary->image;
            return NULL;
        }
    NEED(ha_vec_push(&live->binaries, (struct ha_live_binary){status.st_dev, status.st_ino, NULL}));
    TRY(open_image(live, fd, path, &ha_vec_last(&live->binaries).image));
    *image = ha_vec_last(&live->binaries).image;
    return NULL;
}

ha_error *ha_live_name_in_file(struct ha_program *program, const struct ha_mapping *mapping,
                               uint64_t address, enum ha_use use, struct ha_arena *arena,
                               struct ha_referent *referent)
{
    const struct ha_image *image = NULL;
    uint64_t position = address - mapping->start + mapping->file_offset;
    TRY(find_image(program, mapping->path, &image));
    if (image && ha_image_address_of(image, position, &position))
        TRY(ha_view_name(&image->view, position, use, arena, referent));
    if (referent->name && !referent->positional)
        return NULL;
    /* A runtime's assembly, which is no ELF file, keeps its constants among its code. */
    bool is_code = use == HA_USE_BRANCH || (use == HA_USE_VALUE && mapping->executable && image);
    *referent = (struct ha_referent){
        .kind = is_code ? HA_REFERENT_CODE : HA_REFERENT_DATA,
        .positional = true,
        .name = ha_arena_printf(arena, "%s+0x%" PRIx64, ha_basename(mapping->path), position),
    };
    NEED(referent->name);
    return NULL;
}
