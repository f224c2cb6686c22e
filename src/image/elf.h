/* ELF executables, libraries, object files and static archives, as images. */
#pragma once

#include "model/image.h"
#include "model/options.h"

bool ha_elf_recognise(struct ha_cursor bytes);
bool ha_archive_recognise(struct ha_cursor bytes);

/*
 * Takes the blob, also when it fails. The image is indexed, and its symbols cover every byte of the
 * executable sections, in address order and without overlap. Uses the options' symfs and source
 * maps, which must outlive it. May be called from several threads at once.
 */
HA_CHECKED ha_error *ha_elf_open_whole(struct ha_blob *blob, const ha_options *options,
                                       struct ha_warnings *warnings, struct ha_image **image);
/*
 * The same for looking up samples: a large file's short padding is neither read nor given symbols.
 */
HA_CHECKED ha_error *ha_elf_open(struct ha_blob *blob, const ha_options *options,
                                 struct ha_warnings *warnings, struct ha_image **image);

/* Takes the blob, also when it fails, and appends an image for each member that holds code. */
HA_CHECKED ha_error *ha_archive_open(struct ha_blob *blob, const ha_options *options,
                                     struct ha_warnings *warnings, ha_image_list *images);
