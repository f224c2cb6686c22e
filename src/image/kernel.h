/* The running kernel's functions, which have names but no code. */
#pragma once

#include "model/image.h"

/*
 * From the text of /proc/kallsyms, which is not kept. Addresses are run-time ones, and a module's
 * functions have it as their object. Fails if the addresses are hidden from this user.
 */
HA_CHECKED ha_error *ha_kernel_image_read(ha_str kallsyms, struct ha_image **image);
