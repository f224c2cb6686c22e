/* The text that `perf script` prints, with or without call chains. */
#pragma once

#include "input/loader.h"

bool ha_perf_script_recognise(struct ha_cursor bytes);
HA_CHECKED ha_input_reader ha_load_perf_script;
