/* A callgrind file as a profile of its own, whose cost is the instructions that ran. */
#pragma once

#include "input/loader.h"

bool ha_callgrind_recognise(struct ha_cursor bytes);
HA_CHECKED ha_input_reader ha_load_callgrind;
