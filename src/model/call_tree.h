/* Inclusive costs from a subject's stacks. */
#pragma once

#include "model/subject.h"

/* Sets each function's total and adds its arcs. A recursive call counts each sample once. */
HA_CHECKED ha_error *ha_call_tree_add_up(ha_subject *subject);
