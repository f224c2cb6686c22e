/* Copies of the pages around sampled generated code, and how they changed over time. */
#pragma once

#include "base/map.h"
#include "sampler/process.h"

/* Samples at one address, while its page had one content. */
struct ha_sighting {
    uint64_t address;
    uint64_t first, last; /* times of samples */
    uint64_t seen;        /* when the content was read */
    uint64_t count;
    bool is_call; /* the address is the last byte of a call on the stack */
    bool is_late; /* the process ended before the code around it could be read */
};

/* Of one program of one process. */
struct ha_snapshots {
    struct ha_process *process;
    HA_VEC(struct ha_sighting) waiting, sightings;
    struct ha_map sighting_of_place;
    HA_VEC(struct ha_page) pages;
    struct ha_map page_of_address;
    size_t next_to_sweep;
    uint64_t last_read; /* the last time that its memory could be read */
    size_t *budget;     /* bytes that all snapshots of a recording may still take */
    struct ha_arena arena;
};

void ha_snapshots_deinit(struct ha_snapshots *snapshots);
HA_CHECKED ha_error *ha_snapshots_note(struct ha_snapshots *snapshots, uint64_t address,
                                       uint64_t time, bool is_call);
/* Copies what is new around the addresses that were noted since the last call. */
HA_CHECKED ha_error *ha_snapshots_update(struct ha_snapshots *snapshots, uint64_t now);

/* Reads the pages of a function that is known to be complete, since a copy may hold half of it. */
HA_CHECKED ha_error *ha_snapshots_copy(struct ha_snapshots *snapshots, uint64_t address,
                                       uint64_t size, uint64_t now);

/* The memory as it was first found at or after `time`, or else as it was last found. */
bool ha_snapshots_read(const struct ha_snapshots *snapshots, uint64_t address, uint64_t time,
                       uint8_t *bytes, size_t size);
/* When the page of `address`, which must have been read, was first found as it was at `time`. */
uint64_t ha_snapshots_since(const struct ha_snapshots *snapshots, uint64_t address, uint64_t time);
/* How many bytes from `address` on can be read, up to `limit`, if found at or after `time`. */
size_t ha_snapshots_extent(const struct ha_snapshots *snapshots, uint64_t address, uint64_t time,
                           size_t limit);
