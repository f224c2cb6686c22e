/* A gmon.out as a run of the executable that was given with it. */
#pragma once

#include "input/loader.h"

ha_input_reader ha_load_gmon;
