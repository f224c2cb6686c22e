#include "sampler/first_stop.h"

#include "sampler/clock.h"
#include "sampler/procfs.h"

#include <limits.h>

#define WINDOW (10 * HA_MILLISECOND)

static uint64_t take_number(ha_str *text)
{
    ha_str word = ha_str_word(text);
    uint64_t number;
    return ha_str_number(&word, 10, &number) ? number : 0;
}

static struct ha_recent_work read_work(uint32_t pid, uint32_t tid)
{
    enum { FIELDS_BEFORE_TIMES = 11 }; /* after the name */
    struct ha_recent_work work = {ha_now()};
    struct ha_small_file file;
    ha_str text = ha_read_small_file(&file, "/proc/%u/task/%u/stat", pid, tid);
    text = ha_str_from(text, ha_str_find_last(text, ")") + 1);
    for (int field = 0; field < FIELDS_BEFORE_TIMES; field++)
        ha_str_word(&text);
    work.user_ticks = take_number(&text);
    work.system_ticks = take_number(&text);
    /* It starts with rchar, wchar, syscr and syscw. */
    text = ha_read_small_file(&file, "/proc/%u/task/%u/io", pid, tid);
    for (int line = 0; line < 4; line++) {
        ha_str_word(&text);
        *(line < 2 ? &work.bytes : &work.calls) += take_number(&text);
    }
    return work;
}

bool ha_may_stop_unfollowed(uint32_t pid, uint32_t tid, struct ha_recent_work *work)
{
    if (ha_now() - work->time < WINDOW)
        return false;
    struct ha_recent_work before = *work;
    *work = read_work(pid, tid);
    bool moves_little = work->bytes - before.bytes <= PIPE_BUF * (work->calls - before.calls);
    return before.time && work->user_ticks > before.user_ticks &&
           (moves_little || work->system_ticks == before.system_ticks);
}
