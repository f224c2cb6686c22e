#include "targets.h"

#include "hotasm.h"
#include "image/elf.h"
#include "image/jit.h"
#include "input/capture/capture.h"
#include "input/gmon/file.h"
#include "input/jit/jit.h"
#include "input/loader.h"
#include "input/perf/file.h"

#include <stdio.h>
#include <sys/mman.h>

struct trial {
    hotasm_options *options;
    hotasm_subject *base, *changed;
    hotasm_report *report;
    const uint8_t *data;
    size_t size;
};

static int discard(void *context, const void *data, size_t size)
{
    return 0;
}

static ha_error *show(struct trial *trial)
{
    TRY(hotasm_open_memory(trial->options, trial->data, trial->size, "input", &trial->base));
    return hotasm_show(trial->options, trial->base, &trial->report);
}

/* The first form feed divides the input into the two sides. */
static ha_error *diff(struct trial *trial)
{
    ha_str changed = {(const char *)trial->data, trial->size}, base = ha_str_cut(&changed, '\f');
    TRY(hotasm_open_memory(trial->options, base.data, base.size, "base", &trial->base));
    TRY(hotasm_open_memory(trial->options, changed.data, changed.size, "new", &trial->changed));
    return hotasm_diff(trial->options, trial->base, trial->changed, &trial->report);
}

static ha_error *patch(struct trial *trial)
{
    HA_AUTO_CLOSE int fd = memfd_create("patch", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    NEED(write(fd, trial->data, trial->size) == (ssize_t)trial->size);
    TRY(hotasm_open_sides(trial->options, path, &trial->base, &trial->changed));
    return hotasm_diff(trial->options, trial->base, trial->changed, &trial->report);
}

/* The first byte picks the instruction set. */
static ha_error *decode(struct trial *trial)
{
    NEED(trial->size);
    trial->options->arch = 1 + trial->data[0] % (HA_ARCH_COUNT - 1);
    return hotasm_trace(trial->options, trial->data + 1, trial->size - 1, &trial->report);
}

static const struct {
    const char *name;
    ha_error *(*run)(struct trial *trial);
    bool (*recognise)(struct ha_cursor bytes); /* keeps the fuzzer on its own format */
} targets[] = {
    {"archive", show, ha_archive_recognise},
    {"capture", show, ha_capture_recognise},
    {"decode", decode, NULL},
    {"diff", diff, NULL},
    {"elf", show, ha_elf_recognise},
    {"gmon", show, ha_gmon_recognise},
    {"jitdump", show, ha_jitdump_recognise},
    {"listing", show, NULL},
    {"patch", patch, NULL},
    {"perf_data", show, ha_perf_data_recognise},
    {"perf_map", show, ha_perf_map_recognise},
};

/* The input's size varies the options, so that every writer sees hostile input too. */
static ha_error *run_trial(struct trial *trial, ha_error *(*run)(struct trial *trial))
{
    TRY(hotasm_options_create(&trial->options));
    trial->options->threads = 1;
    trial->options->format = (enum ha_format)(trial->size % (HA_FORMAT_JSON + 1));
    trial->options->all = trial->size % 3 != 0;
    trial->options->side_by_side = trial->options->addresses = trial->size % 5 == 0;
    trial->options->width = trial->size % 7 == 0 ? 60 : 0;
    TRY(run(trial));
    return hotasm_report_write(trial->report, discard, NULL);
}

void fuzz_one(const char *target, const uint8_t *data, size_t size)
{
    size_t i = 0;
    while (strcmp(targets[i].name, target) != 0) {
        if (++i == HA_COUNT(targets))
            abort();
    }
    if (targets[i].recognise && !targets[i].recognise(ha_cursor_of(data, size)))
        return;
    struct trial trial = {.data = data, .size = size};
    hotasm_error_destroy(run_trial(&trial, targets[i].run));
    hotasm_report_destroy(trial.report);
    hotasm_subject_destroy(trial.base);
    hotasm_subject_destroy(trial.changed);
    hotasm_options_destroy(trial.options);
}
