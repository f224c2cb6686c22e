/* A temporary folder that only its maker can enter. */
#pragma once

#include "base/error.h"

/* `path` gets an absolute one. */
HA_CHECKED ha_error *ha_private_folder_create(char **path);
/* Removes the folder with the files in it, and frees the path. Accepts NULL. */
void ha_private_folder_remove(char **path);
