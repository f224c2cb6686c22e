/* ELF files and static archives as inputs. */
#pragma once

#include "input/loader.h"

ha_input_reader ha_load_elf, ha_load_archive;
