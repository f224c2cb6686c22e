/* Texts that hold code, but in a form that would be misread. */
#pragma once

#include "input/listing/text.h"

/* Fails with the name of the form, and what to give instead. */
HA_CHECKED ha_error *ha_refuse_known_forms(const ha_line_list *lines);
