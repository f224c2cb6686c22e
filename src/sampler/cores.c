#include "sampler/cores.h"

#include "sampler/events.h"

#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A PMU lists `cpus` only if it is that of a kind of core. Gives whether this one does. */
static ha_error *mark_kind(ha_core_list *cores, const char *pmu, size_t *kinds)
{
    struct ha_small_file file;
    HA_AUTO_FREE ha_id_list cpus = {0};
    uint32_t type;
    TRY(ha_parse_id_list(ha_read_small_file(&file, HA_PMU_FOLDER "/%s/cpus", pmu), &cpus));
    if (!cpus.count || !ha_pmu_type(ha_str_of(pmu), &type))
        return NULL;
    ++*kinds;
    ha_vec_each (cpu, &cpus) {
        size_t at = HA_FIRST_WHERE(i, cores->count, cores->items[i].cpu >= *cpu);
        if (at < cores->count && cores->items[at].cpu == *cpu)
            cores->items[at].pmu = type;
    }
    return NULL;
}

static void close_folder(DIR **folder)
{
    if (*folder)
        closedir(*folder);
}

/* Intel's PMUs have fixed names, and Arm's are named after their cores. */
static ha_error *mark_kinds(ha_core_list *cores)
{
    static const char *const intel[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    size_t kinds = 0;
    for (size_t i = 0; i < HA_COUNT(intel); i++)
        TRY(mark_kind(cores, intel[i], &kinds));
    HA_SCOPED(close_folder) DIR *folder = kinds ? NULL : opendir(HA_PMU_FOLDER);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        TRY(mark_kind(cores, entry->d_name, &kinds));
    for (size_t i = 0; kinds < 2 && i < cores->count; i++)
        cores->items[i].pmu = 0;
    return NULL;
}

ha_error *ha_list_cores(ha_core_list *cores)
{
    struct ha_small_file file;
    HA_AUTO_FREE ha_id_list cpus = {0};
    TRY(ha_parse_id_list(ha_read_small_file(&file, "/sys/devices/system/cpu/online"), &cpus));
    size_t count = cpus.count ? cpus.count : (size_t)sysconf(_SC_NPROCESSORS_CONF);
    for (uint32_t i = 0; i < count; i++)
        NEED(ha_vec_push(cores, (struct ha_core){cpus.count ? cpus.items[i] : i}));
    return mark_kinds(cores);
}

int ha_perf_open(const struct perf_event_attr *attr, uint32_t tid, int cpu)
{
    /* The kernel may write to it. */
    struct perf_event_attr copy = *attr;
    return (int)syscall(SYS_perf_event_open, &copy, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_as_precisely(struct perf_event_attr attr, uint32_t tid, uint32_t cpu)
{
    for (;; attr.precise_ip--) {
        int fd = ha_perf_open(&attr, tid, (int)cpu);
        if (fd >= 0 || !attr.precise_ip || (errno != EINVAL && errno != EOPNOTSUPP))
            return fd;
    }
}

int ha_perf_open_on(struct perf_event_attr attr, uint32_t tid, struct ha_core core)
{
    bool is_generic = (attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE) &&
                      !(attr.config >> 32);
    if (!is_generic || !core.pmu)
        return ha_perf_open(&attr, tid, (int)core.cpu);
    struct perf_event_attr of_kind = attr;
    of_kind.config |= (uint64_t)core.pmu << 32;
    int fd = open_as_precisely(of_kind, tid, core.cpu);
    /* Before Linux 6.6, Arm's drivers go by the processor and refuse the kind. */
    return fd >= 0 || errno != ENOENT ? fd : open_as_precisely(attr, tid, core.cpu);
}
