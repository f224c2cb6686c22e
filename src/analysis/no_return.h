/* The calls that control does not come back from. */
#pragma once

#include "model/instruction.h"

bool ha_never_returns(const struct ha_instruction *row);
