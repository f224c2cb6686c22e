/* The files that a subject was made from, which no output may replace. */
#pragma once

#include "model/subject.h"

HA_CHECKED ha_error *ha_note_file_read(ha_subject *subject, const struct stat *status);
/*
 * Fails if `path` is one of them, or is mapped into this process, as binaries, debug files and
 * source files are. Those are opened on first need, so ask after the output has been made.
 */
HA_CHECKED ha_error *ha_check_not_read(const ha_subject *subject, const char *path);
/* Fails if the file of an image has been written over since it was opened. */
HA_CHECKED ha_error *ha_check_images_unchanged(const ha_subject *subject);
