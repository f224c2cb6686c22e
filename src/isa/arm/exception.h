/* The values of the pc by which Cortex-M returns from an exception. */
#pragma once

#include "isa/descriptor.h"

bool ha_is_exception_return(uint64_t pc);
/* A row of four bytes, none of which are read, that says where it returns to. */
HA_CHECKED ha_error *ha_exception_return_row(const struct ha_site *site,
                                             struct ha_instruction *row);
