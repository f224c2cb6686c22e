/* The processes of a profile, and what each had mapped at any time. Facts come in any order. */
#pragma once

#include "base/map.h"
#include "input/perf/timeline.h"
#include "input/search/earlier_files.h"
#include "model/image.h"

/* Objects of the first four kinds exist once, and have the kind as their index. */
enum ha_object_kind {
    HA_OBJECT_UNKNOWN, /* addresses at which nothing is known to be mapped */
    HA_OBJECT_KERNEL,
    HA_OBJECT_GUEST, /* a virtual machine or a hypervisor */
    HA_OBJECT_ANONYMOUS,
    HA_OBJECT_FILE,
    HA_OBJECT_VDSO,
    HA_OBJECT_ASSEMBLY, /* a runtime's file, whose code only the runtime can name */
    HA_OBJECT_MODULE,   /* of the kernel; its samples count as the kernel's */
    HA_OBJECT_MARKER,   /* see HA_JIT_FILE_DUMP */
    HA_OBJECT_INJECTED, /* see HA_JIT_FILE_INJECTED */
    HA_OBJECT_JIT,      /* no mapping has it: see ha_processes_add_jit() */
};

/* What a mapping shows. */
struct ha_object {
    enum ha_object_kind kind;
    const char *path;
    const char *build_id; /* in hex, perhaps padded with zeros; or NULL */
    uint64_t base;        /* the address of file offset 0, the first time it was mapped */
    struct ha_image *jit; /* for HA_OBJECT_JIT; not owned */
    struct ha_earlier_file earlier;
};

enum { HA_JIT_IMAGES_PER_PROCESS = 2 }; /* a dump and a map */

/* One address space: a pid from a fork or an exec until the next. */
struct ha_sampled_process {
    uint32_t pid;
    uint32_t parent_pid; /* HA_NONE unless it was forked */
    struct ha_moment born;
    uint64_t last_time;
    const struct ha_sampled_process *parent; /* whose mappings it inherited, or NULL */
    struct ha_timeline timeline;
    uint32_t jit[HA_JIT_IMAGES_PER_PROCESS]; /* objects, in the order to ask; 0 for none */
};

typedef HA_VEC(struct ha_recorded_mapping) ha_mapping_list;

/* After ha_processes_finish(), processes and mappings are in order of pid and then of time. */
struct ha_processes {
    HA_VEC(struct ha_object) objects;
    HA_VEC(struct ha_sampled_process) list;
    ha_mapping_list mappings;
    ha_mapping_list jit_files; /* markers and injected files, which hide no other mapping */
    ha_mapping_list modules;
    HA_VEC(uint32_t) sampled; /* pids, in order of their first sample */
    /* A symbol of the kernel, such as "_text", and where it was; NULL and 0 if unknown. */
    const char *kernel_anchor;
    uint64_t kernel_anchor_address;

    const struct ha_earlier_files *earlier; /* or NULL; set it before any mapping is added */
    struct ha_text_map object_of_key, build_id_of_path;
    HA_VEC(const char *) build_ids;
    struct ha_map sampled_pids;
    struct ha_arena arena;
};

/* `processes` starts as zero. */
HA_CHECKED ha_error *ha_processes_init(struct ha_processes *processes);
void ha_processes_deinit(struct ha_processes *processes);

/* Paths are copied; build ids, which may be NULL, must outlive `processes`. */
HA_CHECKED ha_error *ha_processes_map(struct ha_processes *processes,
                                      struct ha_recorded_mapping mapping, ha_str path,
                                      const char *build_id);
HA_CHECKED ha_error *ha_processes_map_kernel(struct ha_processes *processes,
                                             struct ha_recorded_mapping mapping, ha_str path,
                                             const char *build_id);
/* For the mappings of `path` that do not carry their own. */
HA_CHECKED ha_error *ha_processes_add_build_id(struct ha_processes *processes, ha_str path,
                                               const char *build_id);
/* A fork, or an exec if `parent` is HA_NONE. */
HA_CHECKED ha_error *ha_processes_start(struct ha_processes *processes, uint32_t pid,
                                        uint32_t parent, struct ha_moment moment);
HA_CHECKED ha_error *ha_processes_note_sampled(struct ha_processes *processes, uint32_t pid);
/* Prepares the questions below. Unless `timed`, positions take the place of times. */
HA_CHECKED ha_error *ha_processes_finish(struct ha_processes *processes, bool timed);

/* Has `image` asked about the addresses of `pid` and of its forks; a dump before a map. */
HA_CHECKED ha_error *ha_processes_add_jit(struct ha_processes *processes, uint32_t pid,
                                          struct ha_image *image);

static inline bool ha_processes_have_jit(const struct ha_processes *processes)
{
    return ha_vec_last(&processes->objects).kind == HA_OBJECT_JIT;
}

/* NULL if nothing is known of the pid at that time. */
const struct ha_sampled_process *ha_processes_find(const struct ha_processes *processes,
                                                   uint32_t pid, uint64_t time);
/* As ha_timeline_find(), with what the process inherited. */
const struct ha_recorded_mapping *ha_sampled_mapping(const struct ha_sampled_process *process,
                                                     uint64_t address, uint64_t time,
                                                     struct ha_validity *valid);
/* The mappings of one pid in a sorted list. */
const struct ha_recorded_mapping *ha_mappings_of(const ha_mapping_list *list, uint32_t pid,
                                                 size_t *count);

/* How many forks back an inherited mapping is looked for. */
enum { HA_MAX_FORK_DEPTH = 256 };
