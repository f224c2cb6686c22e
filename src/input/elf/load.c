#include "input/elf/load.h"

#include "image/elf.h"

ha_error *ha_load_elf(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_AUTO_IMAGE struct ha_image *image = NULL;
    TRY(ha_elf_open_whole(blob, loader->options, &loader->subject->warnings, &image));
    if (!image->symbols.count)
        return ha_fail("the ELF file holds no machine code%s",
                       image->relocatable ? "; if it was built with -flto, add -ffat-lto-objects"
                                          : "");
    return ha_subject_add_image(loader->subject, HA_TAKE(image));
}

ha_error *ha_load_archive(struct ha_loader *loader, struct ha_blob *blob)
{
    HA_SCOPED(ha_image_list_deinit) ha_image_list images = {0};
    TRY(ha_archive_open(blob, loader->options, &loader->subject->warnings, &images));
    ha_vec_each (image, &images)
        TRY(ha_subject_add_image(loader->subject, HA_TAKE(*image)));
    return NULL;
}
