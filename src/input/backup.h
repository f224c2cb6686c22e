/* Keeping the capture that a new recording takes the place of. */
#pragma once

#include "model/subject.h"

/*
 * Copies a regular file at `path` to PATH.old. If both it and `next` are recordings of a command
 * that failed, an earlier PATH.old is worth more, and stays.
 */
HA_CHECKED ha_error *ha_back_up(const char *path, const ha_subject *next);
