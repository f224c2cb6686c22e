/* The running kernel's memory, as the ELF core file that /proc offers to those who may read it. */
#pragma once

#include "model/image.h"

#define HA_KERNEL_CORE "/proc/kcore"

/* Gives the image's symbols their bytes, as far as the file at `path` can be read. */
HA_CHECKED ha_error *ha_read_kernel_code(const char *path, struct ha_image *image);
