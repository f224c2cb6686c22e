#include "input/perf/threads.h"

enum { MOST_SINGLE_THREADS = 256, MOST_GROUPS = 4096 };

static const char unknown_name[] = "[unknown]";

void ha_threads_deinit(struct ha_threads *threads)
{
    ha_vec_free(&threads->lives);
    ha_vec_free(&threads->groups);
}

static int by_time(const void *left, const void *right)
{
    const struct ha_thread_life *a = left, *b = right;
    return ha_compare_moments(a->moment, b->moment);
}

static int by_thread(const void *left, const void *right)
{
    const struct ha_thread_life *a = left, *b = right;
    return a->tid != b->tid ? HA_ORDER(a->tid, b->tid) : by_time(left, right);
}

/* Goes through the facts in order, and leaves one for each life. */
static ha_error *settle_names(struct ha_threads *threads)
{
    HA_AUTO_FREE struct ha_map latest = {0};
    struct ha_thread_life *lives = threads->lives.items;
    uint32_t count = 0;
    ha_vec_each (fact, &threads->lives) {
        uint32_t parent = ha_map_get(&latest, fact->parent_tid, 0);
        if (!fact->name)
            fact->name = parent == HA_NONE ? unknown_name : lives[parent].name;
        uint32_t *own = ha_map_place(&latest, fact->tid, 0);
        NEED(own);
        if (fact->only_renames && *own != HA_NONE)
            lives[*own].name = fact->name;
        else
            lives[ *own = count++] = *fact;
    }
    threads->lives.count = count;
    return NULL;
}

static ha_error *form_groups(struct ha_threads *threads)
{
    HA_AUTO_FREE struct ha_text_map shared = {0};
    size_t singles = 0;
    NEED(ha_vec_push(&threads->groups, (struct ha_thread){unknown_name}));
    ha_vec_each (life, &threads->lives) {
        bool is_single = life->tid != life->pid && singles++ < MOST_SINGLE_THREADS;
        uint32_t own = HA_NONE,
                 *group = is_single ? &own : ha_text_map_place(&shared, ha_str_of(life->name));
        NEED(group);
        if (*group != HA_NONE) {
            if (threads->groups.items[*group].tid != life->tid)
                threads->groups.items[*group].tid = 0;
        } else if (threads->groups.count < MOST_GROUPS) {
            *group = (uint32_t)threads->groups.count;
            NEED(ha_vec_push(&threads->groups, (struct ha_thread){life->name, life->tid}));
        }
        life->group = *group == HA_NONE ? 0 : *group;
    }
    return NULL;
}

ha_error *ha_threads_finish(struct ha_threads *threads, bool timed)
{
    for (size_t i = 0; !timed && i < threads->lives.count; i++)
        threads->lives.items[i].moment.time = threads->lives.items[i].moment.position;
    ha_vec_sort(&threads->lives, by_time);
    TRY(settle_names(threads));
    TRY(form_groups(threads));
    ha_vec_sort(&threads->lives, by_thread);
    return NULL;
}

uint32_t ha_threads_group(const struct ha_threads *threads, uint32_t tid, uint64_t time,
                          uint64_t *first, uint64_t *last)
{
    const struct ha_thread_life *lives = threads->lives.items;
    size_t count = threads->lives.count;
    size_t next = HA_FIRST_WHERE(
        i, count, lives[i].tid > tid || (lives[i].tid == tid && lives[i].moment.time > time));
    bool has_earlier = next && lives[next - 1].tid == tid,
         has_later = next < count && lives[next].tid == tid;
    *first = has_earlier ? lives[next - 1].moment.time : 0;
    *last = has_later ? lives[next].moment.time - 1 : UINT64_MAX;
    return has_earlier ? lives[next - 1].group : has_later ? lives[next].group : 0;
}
