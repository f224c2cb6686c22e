/* Opens an ELF file as an image. */
#include "image/elf.h"
#include "image/elf/dwarf.h"
#include "image/elf/object.h"

enum { LARGE_FILE_BYTES = 8 << 20 };

static const struct ha_view_ops linked_ops = {.read = ha_binary_read,
                                              .name = ha_binary_name,
                                              .source = ha_dwarf_source,
                                              .place = ha_binary_place};
static const struct ha_view_ops object_ops = {.read = ha_object_read,
                                              .name = ha_object_name,
                                              .site = ha_object_site,
                                              .source = ha_dwarf_source};

bool ha_elf_recognise(struct ha_cursor bytes)
{
    return bytes.left >= SELFMAG && memcmp(bytes.next, ELFMAG, SELFMAG) == 0;
}

static void release(void *self)
{
    struct ha_binary *binary = self;
    for (size_t i = 0; binary->plain_names && i < binary->image->symbols.count; i++)
        free(binary->plain_names[i]);
    free(binary->plain_names);
    ha_dwarf_destroy(binary->dwarf);
    ha_elf_file_deinit(&binary->file);
    ha_debug_file_deinit(&binary->debug);
    ha_vec_free(&binary->marks);
    ha_vec_free(&binary->thread_marks);
    ha_vec_free(&binary->alias_lists);
    ha_vec_free(&binary->modes);
    ha_vec_free(&binary->relocations);
    ha_vec_free(&binary->packed);
}

static void set_got(struct ha_binary *binary)
{
    const struct ha_section *got = ha_elf_section_named(&binary->file, ".got.plt");
    uint64_t address = got ? got->address : ha_elf_dynamic_value(&binary->file, DT_PLTGOT);
    binary->image->global_pointer = address;
    binary->image->has_global_pointer = address != 0;
}

static ha_error *describe(struct ha_binary *binary)
{
    const struct ha_elf_file *file = &binary->file;
    struct ha_image *image = binary->image;
    image->big_endian = file->bytes.big_endian;
    image->relocatable = ha_elf_is_object(file);
    image->position_independent = file->header.e_type != ET_EXEC;
    image->view.ops = image->relocatable ? &object_ops : &linked_ops;
    image->data_ops = &ha_binary_data_ops;
    image->has_data = true;
    binary->has_counted_strings = ha_go_function_table(file);
    ha_vec_each (segment, &file->segments) {
        if (segment->p_type == PT_LOAD)
            NEED(ha_vec_push(&image->segments,
                             (struct ha_segment){segment->p_offset, segment->p_vaddr,
                                                 segment->p_filesz, segment->p_flags & PF_X}));
    }
    TRY(ha_binary_read_attributes(binary));
    if (ha_traits_of(image->arch)->uses_got_register)
        set_got(binary);
    struct ha_cursor id = ha_elf_build_id(file);
    NEED(!id.left || (image->build_id = ha_build_id_text(&image->arena, id)));
    NEED(binary->dwarf = ha_dwarf_create(binary));
    return NULL;
}

static bool has_symbol_table(const struct ha_binary *binary)
{
    return ha_elf_section_of_type(&binary->file, SHT_SYMTAB) ||
           ha_elf_section_of_type(&binary->debug.file, SHT_SYMTAB);
}

static ha_error *read_binary(struct ha_binary *binary, struct ha_warnings *warnings)
{
    struct ha_image *image = binary->image;
    TRY(ha_elf_file_init(&binary->file, ha_blob_cursor(&image->blob)));
    if (binary->file.header.e_type == ET_CORE)
        return ha_fail("it is a core dump; give the program that wrote it");
    TRY(describe(binary));
    TRY(ha_binary_find_debug_file(binary, warnings));
    TRY(ha_binary_read_relocations(binary));
    ha_binary_read_go_module(binary);
    TRY(ha_binary_read_marks(binary));
    binary->holds_nameless_rust = !has_symbol_table(binary) && ha_elf_holds_rust(&binary->file);
    TRY(ha_binary_make_functions(binary));
    if (has_symbol_table(binary)) /* cold parts are never exported */
        TRY(ha_join_cold_parts(binary));
    if (binary->has_local_symbols)
        TRY(ha_tell_namesakes_apart(image));
    if (binary->file.cut_off && !image->symbols.count)
        return ha_fail("the ELF file is cut off, and no code is left in it");
    if (binary->file.cut_off)
        ha_warn(warnings, "%s: the ELF file is cut off, so code or names may be missing",
                image->path);
    NEED(binary->plain_names = calloc(image->symbols.count + 1, sizeof *binary->plain_names));
    return ha_image_index(image);
}

static ha_error *open_image(struct ha_blob *blob, bool whole, const ha_options *options,
                            struct ha_warnings *warnings, struct ha_image **opened)
{
    HA_AUTO_BLOB struct ha_blob taken = ha_blob_take(blob);
    HA_AUTO_IMAGE struct ha_image *image = ha_image_create(HA_IMAGE_ELF, taken.name);
    NEED(image);
    image->blob = ha_blob_take(&taken);
    struct ha_binary *binary = ha_arena_new(&image->arena, struct ha_binary, 1);
    NEED(binary);
    *binary = (struct ha_binary){.image = image, .options = options};
    binary->skips_padding = !whole && image->blob.size > LARGE_FILE_BYTES;
    image->view.self = binary;
    image->release = release;
    TRY(read_binary(binary, warnings));
    *opened = HA_TAKE(image);
    return NULL;
}

ha_error *ha_elf_open(struct ha_blob *blob, const ha_options *options, struct ha_warnings *warnings,
                      struct ha_image **image)
{
    return open_image(blob, false, options, warnings, image);
}

ha_error *ha_elf_open_whole(struct ha_blob *blob, const ha_options *options,
                            struct ha_warnings *warnings, struct ha_image **image)
{
    return open_image(blob, true, options, warnings, image);
}
