/* gmon.out, as glibc writes it and gprof reads it. */
#pragma once

#include "base/cursor.h"

bool ha_gmon_recognise(struct ha_cursor bytes);
