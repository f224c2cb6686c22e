#include "analysis/steps.h"

ha_error *ha_follow_registers(struct ha_analysis *analysis)
{
    return NULL;
}
