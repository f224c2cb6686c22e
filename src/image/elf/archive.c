/* Static archives. libelf walks them; the names of the BSD and thin forms are read here. */
#include "image/elf.h"
#include "image/elf/file.h"

#include <ar.h>
#include <limits.h>

#define THIN_MAGIC "!<thin>\n"

struct archive {
    const struct ha_blob *blob;
    const ha_options *options;
    struct ha_warnings *warnings;
    ha_image_list *images;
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
    const char *text = ha_buffer_text(&name);
    NEED(!name.failed);
    TRY(ha_blob_copy(member->bytes.next, member->bytes.left, text, blob));
    blob->status = archive->blob->status;
    return NULL;
}

static ha_error *add_member(struct archive *archive, const struct member *member)
{
    HA_AUTO_BLOB struct ha_blob blob = {0};
    if (!archive->is_thin && !ha_elf_recognise(member->bytes))
        return NULL;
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

static ha_error *try_member(struct archive *archive, const struct member *member)
{
    return ha_warn_instead(archive->warnings,
                           ha_error_prefix(add_member(archive, member), "%s", archive->blob->name));
}

static ha_error *fail_damaged(void)
{
    return ha_fail("the archive is cut off or damaged");
}

/* Its table of long names lists the path of every member. `headers` has one for each. */
static ha_error *add_thin_members(struct archive *archive, struct ha_cursor table,
                                  struct ha_cursor headers)
{
    for (ha_str rest = ha_read_field(&table, table.left); rest.size;) {
        ha_str path = ha_str_cut(&rest, '\n');
        if (ha_str_ends(path, "/"))
            TRY(try_member(archive, &(struct member){ha_str_slice(path, 0, path.size - 1)}));
    }
    return headers.left % sizeof(struct ar_hdr) > 1 ? fail_damaged() : NULL;
}

/* In the BSD form a long name comes before the contents. */
static struct member member_of(const Elf_Arhdr *header, struct ha_cursor bytes)
{
    ha_str raw = ha_str_of(header->ar_rawname), name = ha_str_of(header->ar_name);
    uint64_t size;
    if (ha_str_skip(&raw, "#1/") && ha_str_number(&raw, 10, &size))
        name = ha_read_field(&bytes, size);
    return (struct member){name, bytes};
}

static ha_error *read_members(struct archive *archive, struct ha_cursor bytes)
{
    HA_SCOPED(ha_libelf_close) Elf *whole = NULL;
    TRY(ha_libelf_open(bytes.next, bytes.left, &whole));
    uint64_t end = SARMAG;
    for (Elf_Cmd command = ELF_C_READ_MMAP; whole && command != ELF_C_NULL;) {
        HA_SCOPED(ha_libelf_close) Elf *entry = elf_begin(-1, command, whole);
        const Elf_Arhdr *header = entry ? elf_getarhdr(entry) : NULL;
        if (!header || (uint64_t)elf_getbase(entry) <= end)
            break;
        struct member member = member_of(
            header, ha_cursor_at(bytes, (uint64_t)elf_getbase(entry), (uint64_t)header->ar_size));
        end = (uint64_t)elf_getbase(entry) + (uint64_t)header->ar_size;
        if (archive->is_thin && ha_str_is(member.name, "//"))
            return add_thin_members(archive, member.bytes,
                                    ha_cursor_at(bytes, end, bytes.left - end));
        if (!archive->is_thin)
            TRY(try_member(archive, &member));
        command = elf_next(entry);
    }
    return end + 1 < bytes.left ? fail_damaged() : NULL;
}

ha_error *ha_archive_open(struct ha_blob *blob, const ha_options *options,
                          struct ha_warnings *warnings, ha_image_list *images)
{
    HA_AUTO_BLOB struct ha_blob taken = ha_blob_take(blob);
    struct ha_cursor bytes = ha_blob_cursor(&taken);
    struct archive archive = {&taken, options, warnings, images,
                              ha_str_starts(ha_blob_str(&taken), THIN_MAGIC)};
    /* A thin archive's tables are those of a plain one, the only kind that libelf opens. */
    HA_AUTO_FREE struct ha_buffer plain = {0};
    if (archive.is_thin) {
        ha_put(&plain, ARMAG);
        ha_put_str(&plain, ha_str_from(ha_blob_str(&taken), SARMAG));
        NEED(!plain.failed);
        bytes = ha_cursor_of(plain.data, plain.size);
    }
    size_t before = images->count;
    ha_error *error = read_members(&archive, bytes);
    if (images->count > before)
        return ha_warn_instead(warnings, ha_error_prefix(error, "%s", taken.name));
    return error ? error
                 : ha_fail("the archive holds no ELF machine code; if it was built with -flto, add "
                           "-ffat-lto-objects");
}
