/* perf.data files and streams. */
#pragma once

#include "base/cursor.h"

bool ha_perf_data_recognise(struct ha_cursor bytes);
