/* The code behind each object of a profile, and the steps that find it and charge it. */
#pragma once

#include "input/loader.h"
#include "input/perf/count.h"
#include "input/perf/kallsyms.h"
#include "input/perf/scale.h"
#include "input/search/binary.h"

/* The code of one object of the profile. */
struct ha_target {
    struct ha_found_binary found;
    uint64_t bias; /* in a listing: added to a file offset, it gives the address */
    bool used, was_sought;
    bool is_kernel; /* so offsets are addresses, to which `bias` is added */
    struct ha_frame_table *frames;
    struct ha_unnamed_kernel *unnamed; /* for the running kernel without a vmlinux; else NULL */
    /* Each 0, or a function's index plus one. */
    uint32_t placeholder;
    uint32_t *functions; /* per symbol of the image */
};

static inline struct ha_wanted_binary ha_wanted_of(const struct ha_object *object)
{
    return (struct ha_wanted_binary){object->path, object->build_id, object->base,
                                     object->kind == HA_OBJECT_VDSO, object->earlier};
}

/* jit_code.c: gives the sampled processes their JIT code, from the inputs or from files nearby. */
HA_CHECKED ha_error *ha_find_jit_code(ha_subject *subject, const struct ha_search *search,
                                      struct ha_perf_data *profile);

/* vmlinux.c: gives the kernel's target its ELF file, if that is to be had and is the best source.
 */
HA_CHECKED ha_error *ha_find_vmlinux(const struct ha_search *search,
                                     const struct ha_perf_data *profile,
                                     struct ha_kallsyms *running, struct ha_target *target);

/* stand_in.c: gives targets without an image a listing among the inputs that fits their samples. */
HA_CHECKED ha_error *ha_find_stand_ins(const struct ha_search *search,
                                       const struct ha_perf_data *profile,
                                       const struct ha_tally *tally, struct ha_target *targets);

/* surroundings.c: lets `jit` name the code of the ELF files that are mapped in process `pid`. */
HA_CHECKED ha_error *ha_add_surroundings(ha_subject *subject, const struct ha_search *search,
                                         const struct ha_processes *processes, uint32_t pid,
                                         struct ha_image *jit);

/* attribute.c: adds the tally, whose offsets it overwrites, to the subject's functions. */
HA_CHECKED ha_error *ha_attribute(struct ha_loader *loader, const struct ha_perf_data *profile,
                                  struct ha_tally *tally, const struct ha_stretches *stretches,
                                  struct ha_target *targets, uint16_t run, struct ha_clocks clocks);
