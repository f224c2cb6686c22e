/* What the files about AArch64 share. */
#pragma once

#include "isa/descriptor.h"

enum { HA_AARCH64_FP = 29, HA_AARCH64_LR = 30, HA_AARCH64_SP = 31 };
