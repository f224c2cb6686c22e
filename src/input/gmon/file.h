/* gmon.out, as glibc writes it and gprof reads it. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

struct ha_gmon_histogram {
    uint64_t low, high;
    uint32_t bin_count;
    struct ha_cursor counters; /* 16 bits each */
};

struct ha_gmon_arc {
    uint64_t from; /* the call returns to one of the two words that start here */
    uint64_t self; /* in the callee */
    uint64_t count;
};

struct ha_gmon_block {
    uint64_t address, count;
};

/* It borrows the file's bytes. */
struct ha_gmon {
    unsigned pointer_size;
    bool big_endian;
    bool cut_off;
    uint32_t rate; /* counts for each unit; 0 without a histogram */
    ha_str unit;   /* "seconds" */
    HA_VEC(struct ha_gmon_histogram) histograms;
    HA_VEC(struct ha_gmon_arc) arcs;
    HA_VEC(struct ha_gmon_block) blocks;
};

bool ha_gmon_recognise(struct ha_cursor bytes);
/*
 * The file does not state the size of its pointers, so the one that reads best is taken, and of
 * equals `likely_pointer_size`. `gmon` needs ha_gmon_deinit() also when this fails.
 */
HA_CHECKED ha_error *ha_gmon_read(struct ha_cursor bytes, unsigned likely_pointer_size,
                                  struct ha_gmon *gmon);
void ha_gmon_deinit(struct ha_gmon *gmon);

/* The first address that the C library counts in this bin. */
uint64_t ha_gmon_bin_start(const struct ha_gmon_histogram *histogram, uint64_t bin);
/* The same as gprof reckons it, which can be two bytes lower. */
uint64_t ha_gmon_gprof_bin_start(const struct ha_gmon_histogram *histogram, uint64_t bin);
