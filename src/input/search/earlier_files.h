/* Files that were mapped during a recording, and that their paths no longer lead to. */
#pragma once

#include "base/map.h"
#include "model/image.h"

/* Zero stands for the file that is at the path now. */
struct ha_earlier_file {
    struct ha_image *image; /* the subject's */
    bool is_lost;
};

struct ha_earlier_files {
    HA_VEC(struct ha_earlier_file) files;
    struct ha_map file_of_mapping; /* by ha_mapping_key() and the time */
};

static inline uint64_t ha_mapping_key(uint32_t pid, uint64_t start)
{
    return ha_hash_mix(ha_hash_u64(start), pid);
}

/* `files` may be NULL. */
static inline struct ha_earlier_file ha_earlier_file_of(const struct ha_earlier_files *files,
                                                        uint32_t pid, uint64_t start, uint64_t time)
{
    uint32_t index =
        files ? ha_map_get(&files->file_of_mapping, ha_mapping_key(pid, start), time) : HA_NONE;
    return index == HA_NONE ? (struct ha_earlier_file){0} : files->files.items[index];
}
