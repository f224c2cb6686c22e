/* Static archives, in the GNU, thin and BSD forms. */
#include "image/elf.h"

#include <ar.h>
#include <limits.h>

#define THIN_MAGIC "!<thin>\n"

struct archive {
    const struct ha_blob *blob;
    const ha_options *options;
    struct ha_warnings *warnings;
    ha_image_list *images;
    struct ha_cursor rest;
    ha_str long_names;
    bool is_thin;
};

struct member {
    ha_str name;
    struct ha_cursor bytes;
};

bool ha_archive_recognise(struct ha_cursor bytes)
{
    ha_str magic = ha_read_field(&bytes, SARMAG);
    return ha_str_is(magic, ARMAG) || ha_str_is(magic, THIN_MAGIC);
}

static bool is_table(ha_str name)
{
    return ha_str_is(name, "/") || ha_str_is(name, "//") || ha_str_is(name, "/SYM64/") ||
           ha_str_starts(name, "__.SYMDEF");
}

static void resolve_name(const struct archive *archive, struct member *member)
{
    ha_str name = member->name;
    uint64_t number;
    if (ha_str_skip(&name, "#1/") && ha_str_number(&name, 10, &number)) {
        member->name = ha_read_field(&member->bytes, number);
        return;
    }
    if (ha_str_skip(&name, "/") && ha_str_number(&name, 10, &number)) {
        name = ha_str_slice(ha_str_from(archive->long_names, number), 0, PATH_MAX);
        member->name = ha_str_cut(&name, '\n');
    }
    if (!is_table(member->name) && ha_str_ends(member->name, "/"))
        member->name.size--;
}

/* False if what follows is not a whole member. */
static bool read_member(struct archive *archive, struct member *member)
{
    struct ha_cursor header = ha_read_part(&archive->rest, sizeof(struct ar_hdr));
    member->name = ha_str_trim(ha_read_field(&header, offsetof(struct ar_hdr, ar_date)));
    ha_skip(&header, offsetof(struct ar_hdr, ar_size) - offsetof(struct ar_hdr, ar_date));
    ha_str digits = ha_read_field(&header, 10);
    uint64_t size;
    if (!ha_str_number(&digits, 10, &size) || !ha_str_is(ha_read_field(&header, 2), ARFMAG))
        return false;
    if (archive->is_thin && !is_table(member->name))
        size = 0;
    member->bytes = ha_read_part(&archive->rest, size);
    ha_skip(&archive->rest, HA_MIN(size % 2, archive->rest.left));
    resolve_name(archive, member);
    return !member->bytes.failed;
}

/* A thin archive names files, relative to its own folder. */
static ha_error *open_outside(const struct archive *archive, ha_str name, struct ha_blob *blob)
{
    const char *own = archive->blob->name;
    HA_AUTO_FREE struct ha_buffer path = {0};
    if (!ha_str_starts(name, "/"))
        ha_put_bytes(&path, own, (size_t)(ha_basename(own) - own));
    ha_put_str(&path, name);
    const char *text = ha_buffer_text(&path);
    NEED(!path.failed);
    return ha_blob_open_file(text, blob);
}

/* A copy is aligned, as libelf likes it, and does not depend on the archive. */
static ha_error *open_inside(const struct archive *archive, const struct member *member,
                             struct ha_blob *blob)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_putf(&name, "%s(%.*s)", archive->blob->name, HA_STR_ARGS(member->name));
    HA_AUTO_FREE uint8_t *copy = malloc(member->bytes.left + 1);
    const char *text = ha_buffer_text(&name);
    NEED(copy && !name.failed);
    TRY(ha_blob_borrow("", 0, text, blob));
    memcpy(copy, member->bytes.next, member->bytes.left);
    blob->data = HA_TAKE(copy);
    blob->size = member->bytes.left;
    blob->storage = HA_BLOB_HEAP;
    blob->status = archive->blob->status;
    return NULL;
}

static ha_error *add_member(struct archive *archive, const struct member *member)
{
    HA_AUTO_BLOB struct ha_blob blob = {0};
    TRY(archive->is_thin ? open_outside(archive, member->name, &blob)
                         : open_inside(archive, member, &blob));
    if (!ha_elf_recognise(ha_blob_cursor(&blob)))
        return NULL;
    HA_AUTO_IMAGE struct ha_image *image = NULL;
    TRY(ha_error_prefix(ha_elf_open_whole(&blob, archive->options, archive->warnings, &image),
                        "%.*s", HA_STR_ARGS(member->name)));
    if (!image->symbols.count)
        return NULL;
    const char *name = ha_arena_str(&image->arena, member->name);
    NEED(name && ha_vec_reserve(archive->images, archive->images->count + 1));
    image->name = ha_basename(name);
    archive->images->items[archive->images->count++] = HA_TAKE(image);
    return NULL;
}

static ha_error *read_members(struct archive *archive)
{
    const char *path = archive->blob->name;
    while (archive->rest.left) {
        struct member member;
        if (!read_member(archive, &member))
            return ha_fail("the archive is cut off or damaged");
        if (ha_str_is(member.name, "//"))
            archive->long_names = (ha_str){(const char *)member.bytes.next, member.bytes.left};
        else if (!is_table(member.name))
            TRY(ha_warn_instead(archive->warnings,
                                ha_error_prefix(add_member(archive, &member), "%s", path)));
    }
    return NULL;
}

ha_error *ha_archive_open(struct ha_blob *blob, const ha_options *options,
                          struct ha_warnings *warnings, ha_image_list *images)
{
    HA_AUTO_BLOB struct ha_blob taken = ha_blob_take(blob);
    struct archive archive = {&taken, options, warnings, images, ha_blob_cursor(&taken)};
    archive.is_thin = ha_str_is(ha_read_field(&archive.rest, SARMAG), THIN_MAGIC);
    size_t before = images->count;
    ha_error *error = read_members(&archive);
    if (images->count > before)
        return ha_warn_instead(warnings, ha_error_prefix(error, "%s", taken.name));
    return error ? error
                 : ha_fail("the archive holds no ELF machine code; if it was built with -flto, add "
                           "-ffat-lto-objects");
}
