/* Describes a running process from /proc. */
#include "sampler/survey.h"

#include "sampler/clock.h"
#include "sampler/procfs.h"

#include <elfutils/libdwelf.h>

void ha_survey_init(struct ha_survey *survey, uint32_t pid)
{
    *survey = (struct ha_survey){.process = HA_PROCESS_INIT};
    ha_process_init(&survey->process, pid);
}

void ha_survey_deinit(struct ha_survey *survey)
{
    ha_process_deinit(&survey->process);
    ha_map_deinit(&survey->told);
}

static bool read_build_id(const struct ha_process *process, const char *path,
                          union ha_file_identity *file)
{
    HA_AUTO_CLOSE int fd = ha_process_open(process, path);
    if (fd < 0 || elf_version(EV_CURRENT) == EV_NONE)
        return false;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const void *id;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
    bool found = size > 0 && size <= HA_BUILD_ID_BYTES;
    if (found) {
        file->build_id_size = (uint8_t)size;
        memcpy(file->build_id, id, (size_t)size);
    }
    elf_end(elf);
    return found;
}

static void tell_mapping(const struct ha_process *process, const struct ha_mapping *mapping,
                         uint64_t time, struct ha_stream *stream)
{
    struct ha_notice notice = {
        .kind = HA_NOTICE_MAPPING,
        .pid = process->pid,
        .tid = process->pid,
        .time = time,
        .address = mapping->start,
        .size = mapping->end - mapping->start,
        .file_offset = mapping->file_offset,
        .text = *mapping->path ? mapping->path : "//anon",
    };
    notice.has_build_id =
        ha_mapping_is_file(mapping) && read_build_id(process, mapping->path, &notice.file);
    ha_stream_add(stream, &notice);
}

ha_error *ha_survey_mappings(struct ha_survey *survey, uint64_t time, struct ha_stream *stream)
{
    survey->time = time;
    TRY(ha_process_refresh(&survey->process));
    ha_vec_each (mapping, &survey->process.mappings) {
        if (!mapping->executable)
            continue;
        uint64_t place = ha_hash_mix(mapping->end, mapping->file_offset);
        uint32_t hash = (uint32_t)(ha_hash_mix(ha_hash_str(ha_str_of(mapping->path)), place) >> 33);
        uint32_t *told = ha_map_place(&survey->told, mapping->start, 0);
        NEED(told);
        /* A file that is deleted while it is mapped is still the one that was told of. */
        bool renamed = *told != HA_NONE && ha_str_ends(ha_str_of(mapping->path), HA_DELETED) &&
                       !ha_str_starts(ha_str_of(mapping->path), "/memfd:");
        if (*told != hash && !renamed)
            tell_mapping(&survey->process, mapping, time, stream);
        *told = hash;
    }
    return NULL;
}

void ha_survey_program(uint32_t pid, uint64_t time, struct ha_stream *stream)
{
    struct ha_small_file file;
    const char *name = ha_read_small_file(&file, "/proc/%u/comm", pid).data;
    ha_stream_add(stream,
                  &(struct ha_notice){
                      .kind = HA_NOTICE_EXEC, .pid = pid, .tid = pid, .time = time, .text = name});
}

void ha_survey_name(uint32_t pid, uint32_t tid, uint64_t *told, struct ha_stream *stream)
{
    struct ha_small_file file;
    ha_str name = ha_read_small_file(&file, "/proc/%u/task/%u/comm", pid, tid);
    if (!name.size || ha_hash_str(name) == *told)
        return;
    *told = ha_hash_str(name);
    ha_stream_add(
        stream,
        &(struct ha_notice){
            .kind = HA_NOTICE_NAME, .pid = pid, .tid = tid, .time = ha_now(), .text = name.data});
}
