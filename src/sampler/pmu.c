/* The events that the kernel describes in /sys. */
#include "sampler/events.h"
#include "sampler/procfs.h"

#include <dirent.h>

static const char *const TRACING_FOLDERS[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};

bool ha_pmu_type(ha_str pmu, uint32_t *type)
{
    struct ha_small_file file;
    ha_str text = ha_read_small_file(&file, HA_PMU_FOLDER "/%.*s/type", HA_STR_ARGS(pmu));
    uint64_t number;
    if (!ha_str_number(&text, 10, &number))
        return false;
    *type = (uint32_t)number;
    return true;
}

ha_error *ha_split_term(ha_str *term, uint64_t *value)
{
    ha_str number = *term;
    *term = ha_str_cut(&number, '=');
    *value = 1;
    if (number.size &&
        (!ha_str_number(&number, ha_str_skip(&number, "0x") ? 16 : 10, value) || number.size))
        return ha_fail("the value of '%.*s' is not a number", HA_STR_ARGS(*term));
    return NULL;
}

static __u64 *config_word(ha_str name, struct perf_event_attr *attr)
{
    if (ha_str_is(name, "config"))
        return &attr->config;
    if (ha_str_is(name, "config1"))
        return &attr->config1;
    return ha_str_is(name, "config2") ? &attr->config2 : NULL;
}

/* A field's format is like "config:0-7,32-35": the bits that take the value, lowest first. */
static ha_error *set_field(ha_str pmu, ha_str name, uint64_t value, struct perf_event_attr *attr)
{
    __u64 *word = config_word(name, attr);
    if (word) {
        *word = value;
        return NULL;
    }
    struct ha_small_file file;
    ha_str format = ha_read_small_file(&file, HA_PMU_FOLDER "/%.*s/format/%.*s", HA_STR_ARGS(pmu),
                                       HA_STR_ARGS(name));
    word = config_word(ha_str_cut(&format, ':'), attr);
    if (!word)
        return ha_fail("unknown term '%.*s'", HA_STR_ARGS(name));
    HA_AUTO_FREE ha_id_list bits = {0};
    TRY(ha_parse_id_list(format, &bits));
    ha_vec_each (bit, &bits) {
        *word = (*word & ~(1ull << *bit % 64)) | (value & 1) << *bit % 64;
        value >>= 1;
    }
    return value ? ha_fail("the value of '%.*s' is too large", HA_STR_ARGS(name)) : NULL;
}

static ha_str named_event(struct ha_small_file *file, ha_str pmu, ha_str name)
{
    return ha_read_small_file(file, HA_PMU_FOLDER "/%.*s/events/%.*s", HA_STR_ARGS(pmu),
                              HA_STR_ARGS(name));
}

ha_error *ha_apply_pmu_term(ha_str pmu, ha_str name, uint64_t value, struct perf_event_attr *attr)
{
    struct ha_small_file file;
    ha_str terms = named_event(&file, pmu, name);
    if (!terms.size)
        return set_field(pmu, name, value, attr);
    while (terms.size) {
        ha_str term = ha_str_cut(&terms, ',');
        TRY(ha_split_term(&term, &value));
        TRY(set_field(pmu, term, value, attr));
    }
    return NULL;
}

bool ha_find_pmu_event(ha_str name, struct perf_event_attr *attr)
{
    DIR *folder = opendir(HA_PMU_FOLDER);
    if (!folder)
        return false;
    bool found = false;
    for (struct dirent *entry; !found && (entry = readdir(folder));) {
        struct ha_small_file file;
        ha_str pmu = ha_str_of(entry->d_name);
        if (!named_event(&file, pmu, name).size || !ha_pmu_type(pmu, &attr->type))
            continue;
        ha_error *error = ha_apply_pmu_term(pmu, name, 1, attr);
        found = !error;
        ha_error_destroy(error);
    }
    closedir(folder);
    return found;
}

bool ha_find_tracepoint(ha_str system, ha_str name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < HA_COUNT(TRACING_FOLDERS); i++) {
        struct ha_small_file file;
        ha_str text = ha_read_small_file(&file, "%s/events/%.*s/%.*s/id", TRACING_FOLDERS[i],
                                         HA_STR_ARGS(system), HA_STR_ARGS(name));
        uint64_t id;
        if (ha_str_number(&text, 10, &id)) {
            attr->type = PERF_TYPE_TRACEPOINT;
            attr->config = id;
            attr->sample_period = 1;
            return true;
        }
    }
    return false;
}
