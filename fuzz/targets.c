#include "targets.h"

#include "hotasm.h"
#include "image/elf.h"
#include "image/jit.h"
#include "image/source_map.h"
#include "input/callgrind/load.h"
#include "input/capture/capture.h"
#include "input/gmon/file.h"
#include "input/jit/jit.h"
#include "input/loader.h"
#include "input/perf/file.h"
#include "input/pprof/load.h"
#include "input/script/load.h"
#include "runtime/dotnet/il_map.h"
#include "runtime/dotnet/pdb.h"
#include "runtime/dotnet/ready_to_run.h"
#include "runtime/dotnet/spelling.h"

#include <stdio.h>
#include <sys/mman.h>

struct trial {
    hotasm_options *options;
    hotasm_subject *base, *changed;
    hotasm_report *report;
    struct ha_pdb *pdb;
    const uint8_t *data;
    size_t size;
    uint8_t variant;
};

static int discard(void *context, const void *data, size_t size)
{
    return 0;
}

/* A changed size makes all of a file code, which is slow to list and is the target `decode`'s job.
 */
static bool has_much_code(const hotasm_subject *subject)
{
    enum { MOST_BYTES = 400 };
    uint64_t size = 0;
    ha_vec_each (function, &subject->functions)
        size += (*function)->symbol->bytes ? (*function)->symbol->size : 0;
    return size > MOST_BYTES;
}

/* Now and then against itself, which is how data and symbols of any kind of input get compared. */
static ha_error *show(struct trial *trial)
{
    TRY(hotasm_open_memory(trial->options, trial->data, trial->size, "input", &trial->base));
    if (has_much_code(trial->base))
        return hotasm_top(trial->options, trial->base, &trial->report);
    if (trial->variant % 16 == 0)
        return hotasm_diff(trial->options, trial->base, trial->base, &trial->report);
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

enum { MOST_ROWS = 12 }; /* of each table, to keep a trial short */

static ha_error *read_lines(const struct ha_pdb *pdb)
{
    HA_AUTO_FREE ha_sequence_points points = {0};
    HA_AUTO_FREE struct ha_buffer out = {0};
    for (uint32_t row = 0; pdb && row < MOST_ROWS; row++) {
        points.count = out.size = 0;
        TRY(ha_pdb_read_points(pdb, row, &points));
        ha_pdb_put_document(&out, pdb, points.count ? points.items[0].document : row);
    }
    return NULL;
}

static ha_error *read_pdb(struct trial *trial)
{
    struct ha_blob blob = {trial->data, trial->size};
    TRY(ha_pdb_open(&blob, &trial->pdb));
    return read_lines(trial->pdb);
}

/* The ReadyToRun header may stand anywhere, so that a small seed can have one. */
static ha_error *read_precompiled(const struct trial *trial, struct ha_metadata metadata)
{
    const uint8_t *header = memmem(trial->data, trial->size, "RTR", 4);
    HA_AUTO_FREE struct ha_buffer out = {0};
    HA_SCOPED(ha_map_deinit) struct ha_map instances = {0};
    if (!header)
        return NULL;
    metadata.native_header = (uint32_t)(header - trial->data);
    metadata.image_size = (uint32_t)trial->size;
    for (uint32_t i = 0; i < MOST_ROWS; i++) {
        out.size = 0;
        ha_r2r_put_cell(&out, &metadata, metadata.base + 8 * (uint64_t)i);
        ha_r2r_put_method(&out, &metadata, metadata.image_size - i);
    }
    return ha_r2r_list_instances(&metadata, &instances);
}

static ha_error *read_assembly(struct trial *trial)
{
    struct ha_held_memory held = {ha_cursor_of(trial->data, trial->size), .start = 1 << 20};
    struct ha_memory memory = ha_memory_of(&held);
    struct ha_metadata metadata;
    if (!ha_metadata_open(&memory, held.start, &metadata))
        return NULL;
    HA_AUTO_FREE struct ha_buffer out = {0};
    for (uint32_t row = 0; row < MOST_ROWS; row++) {
        out.size = 0;
        ha_cli_put_class(&out, &metadata, HA_CLI_TYPE_DEF,
                         ha_cli_owner(&metadata, HA_CLI_TYPE_METHODS, row), HA_CLI_QUALIFIED);
        ha_cli_put_class(&out, &metadata, HA_CLI_TYPE_REF, row, HA_CLI_ARGUMENT);
        ha_cli_put_class(&out, &metadata, HA_CLI_TYPE_SPEC, row, HA_CLI_PARAMETER);
        ha_cli_put_member(&out, &metadata, HA_CLI_METHOD_DEF, row, "");
        ha_cli_put_member(&out, &metadata, HA_CLI_MEMBER_REF, row, "<Int32>");
        struct ha_cli_stream literal = ha_cli_entry(metadata.literals, row);
        ha_cli_put_utf16(&out, &memory, literal.next, (uint32_t)literal.left / 2);
    }
    TRY(read_precompiled(trial, metadata));
    TRY(ha_pdb_find(&metadata, "", &memory, &trial->pdb));
    return read_lines(trial->pdb);
}

static ha_error *read_il_map(struct trial *trial)
{
    struct ha_held_memory held = {ha_cursor_of(trial->data, trial->size), .start = 1 << 20};
    struct ha_memory memory = ha_memory_of(&held);
    HA_SCOPED(ha_il_map_deinit) struct ha_il_map map = {0};
    return ha_il_map_read(&memory, held.start, trial->variant % (HA_CLR_MAP_OF_CHUNKS + 1), &map);
}

static ha_error *read_source_map(struct trial *trial)
{
    HA_SCOPED(ha_arena_deinit) struct ha_arena arena = {0};
    HA_SCOPED(ha_source_map_deinit) struct ha_source_map map = {0};
    ha_str text = {(const char *)trial->data, trial->size};
    TRY(ha_str_starts(text, "{") ? ha_source_map_parse(text, &arena, &map)
                                 : ha_source_map_parse_base64(text, &arena, &map));
    for (uint32_t line = 0; line < MOST_ROWS; line++) {
        const struct ha_map_segment *segment = ha_source_map_find(&map, line, line);
        if (segment && segment->source != HA_NONE && segment->source >= map.sources.count)
            abort();
    }
    return NULL;
}

static const struct {
    const char *name;
    ha_error *(*run)(struct trial *trial);
    bool (*recognise)(struct ha_cursor bytes); /* keeps the fuzzer on its own format */
} targets[] = {
    {"archive", show, ha_archive_recognise},
    {"assembly", read_assembly, NULL},
    {"callgrind", show, ha_callgrind_recognise},
    {"capture", show, ha_capture_recognise},
    {"decode", decode, NULL},
    {"diff", diff, NULL},
    {"elf", show, ha_elf_recognise},
    {"gmon", show, ha_gmon_recognise},
    {"il_map", read_il_map, NULL},
    {"jitdump", show, ha_jitdump_recognise},
    {"listing", show, NULL},
    {"patch", patch, NULL},
    {"pdb", read_pdb, NULL},
    {"perf_data", show, ha_perf_data_recognise},
    {"perf_map", show, ha_perf_map_recognise},
    {"perf_script", show, ha_perf_script_recognise},
    {"pprof", show, ha_pprof_recognise},
    {"source_map", read_source_map, NULL},
};

/* The options vary, so that every writer sees hostile input too. */
static ha_error *run_trial(struct trial *trial, ha_error *(*run)(struct trial *trial))
{
    TRY(hotasm_options_create(&trial->options));
    trial->options->threads = 1;
    trial->options->format = (enum ha_format)(
        trial->variant / 16 % (1 + (trial->variant % 2 ? HA_FORMAT_JSON : HA_FORMAT_GMON)));
    trial->options->all = trial->variant % 3 != 0;
    trial->options->side_by_side = trial->options->addresses = trial->variant % 5 == 0;
    trial->options->width = trial->variant % 7 == 0 ? 60 : 0;
    TRY(run(trial));
    return trial->report ? hotasm_report_write(trial->report, discard, NULL) : NULL;
}

void fuzz_one(const char *target, const uint8_t *data, size_t size, uint8_t variant)
{
    size_t i = 0;
    while (strcmp(targets[i].name, target) != 0) {
        if (++i == HA_COUNT(targets))
            abort();
    }
    if (targets[i].recognise && !targets[i].recognise(ha_cursor_of(data, size)))
        return;
    struct trial trial = {.data = data, .size = size, .variant = variant};
    hotasm_error_destroy(run_trial(&trial, targets[i].run));
    hotasm_report_destroy(trial.report);
    ha_pdb_destroy(trial.pdb);
    hotasm_subject_destroy(trial.base);
    hotasm_subject_destroy(trial.changed);
    hotasm_options_destroy(trial.options);
}
