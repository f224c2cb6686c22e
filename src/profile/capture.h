/* The capture: one SQLite file that holds a subject. */
#pragma once

#include "base/cursor.h"

bool ha_capture_recognise(struct ha_cursor bytes);
