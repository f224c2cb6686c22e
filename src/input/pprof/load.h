/* pprof's profiles, once they are unpacked: a Profile message of protocol buffers. */
#pragma once

#include "input/loader.h"

bool ha_pprof_recognise(struct ha_cursor bytes);
HA_CHECKED ha_input_reader ha_load_pprof;
