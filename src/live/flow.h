/* Finds how far generated code reaches, where nothing tells its size. */
#pragma once

#include "model/code.h"

struct ha_code_span {
    uint64_t start, end;
};

/* Widens the span to its rows' near targets in `room`. False if the rows ran out. */
bool ha_follow_flow(const struct ha_code *code, struct ha_code_span room,
                    struct ha_code_span *span);
