#include "live/flow.h"

/* A branch that goes further is taken to leave the code. */
enum { NEAR_BYTES = 1024 };

bool ha_follow_flow(const struct ha_code *code, struct ha_code_span room, struct ha_code_span *span)
{
    ha_each (row, code->rows, code->row_count) {
        uint64_t target = row->reference.address, next = row->address + row->size;
        if (row->undecoded && row->address >= span->end)
            return true;
        span->end = HA_MAX(span->end, next);
        bool jumps = (row->flow == HA_FLOW_JUMP || row->flow == HA_FLOW_BRANCH) && !row->indirect &&
                     row->reference.has_address && target >= room.start && target < room.end;
        if (jumps && target + NEAR_BYTES >= row->address)
            span->start = HA_MIN(span->start, target);
        if (jumps && target <= row->address + NEAR_BYTES)
            span->end = HA_MAX(span->end, target + 1);
        if (!ha_flow_goes_on(row->flow) && next >= span->end)
            return true;
    }
    return false;
}
