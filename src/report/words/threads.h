/* Which threads a cost fell on. */
#pragma once

#include "model/subject.h"

/*
 * "threads: worker 61.0%, main 39.0%": of the function, or for NULL of all. Those of one name count
 * as one. Nothing if the subject has no two threads.
 */
void ha_put_threads(struct ha_buffer *out, const ha_subject *subject, uint32_t event,
                    const struct ha_function *function);
