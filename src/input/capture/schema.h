/*
 * The capture's tables. Each has a structure for one of its records and a description of its
 * columns, from which the SQL is made and by which every value that is read is checked.
 */
#pragma once

#include "model/subject.h"

#define HA_CAPTURE_APPLICATION_ID 0x686f7461 /* "hota" */
#define HA_CAPTURE_VERSION 2

/* A table refers only to itself and to earlier ones. */
enum ha_table_id {
    HA_TABLE_SUBJECT,
    HA_TABLE_WARNINGS,
    HA_TABLE_EVENTS,
    HA_TABLE_RUNS,
    HA_TABLE_SCALES,
    HA_TABLE_THREADS,
    HA_TABLE_BENCHMARKS,
    HA_TABLE_SCORES,
    HA_TABLE_PHASES,
    HA_TABLE_IMAGES,
    HA_TABLE_SEGMENTS,
    HA_TABLE_DATA,
    HA_TABLE_LINKS,
    HA_TABLE_FUNCTIONS,
    HA_TABLE_ALIASES,
    HA_TABLE_REGIONS,
    HA_TABLE_HITS,
    HA_TABLE_COUNTS,
    HA_TABLE_CALLS,
    HA_TABLE_FRAMES,
    HA_TABLE_STACKS,
    HA_TABLE_CONSTANTS,
    HA_TABLE_NAMES,
    HA_TABLE_SITES,
    HA_TABLE_LINES,
    HA_TABLE_POSITIONS,
    HA_TABLE_SOURCE_WARNINGS,
    HA_TABLE_ROWS,
    HA_TABLE_TOKENS,
    HA_TABLE_CASES,
    HA_TABLE_COUNT
};

enum ha_column_type {
    HA_COLUMN_NUMBER, /* an unsigned field of any size; 64 bits are stored as signed */
    HA_COLUMN_INDEX,  /* a record of another table; NULL is HA_NONE */
    HA_COLUMN_REAL,
    HA_COLUMN_ARCH, /* stored by name */
    HA_COLUMN_TEXT,
    HA_COLUMN_SLICE, /* text, in an ha_str */
    HA_COLUMN_BYTES, /* in an ha_str */
};

struct ha_table_column {
    const char *name;
    enum ha_column_type type;
    uint16_t offset, size; /* of its field */
    uint64_t most;         /* the largest number or the longest text; 0 for whatever fits */
    bool optional;
    uint16_t known_at;      /* for an optional number: where the bool is that says it is there */
    enum ha_table_id table; /* that an index points into */
    bool grouped;           /* an index that never falls from one record to the next */
    unsigned since;         /* the version that added it; in earlier ones it is zero, or NULL */
};

struct ha_table {
    const char *name;
    size_t record_size;
    const struct ha_table_column *columns;
    size_t column_count;
    bool has_id;    /* a first column that counts the records from 0 */
    unsigned since; /* the version that added it; in earlier ones it is empty */
};

const struct ha_table *ha_capture_table(enum ha_table_id id);

/* The other tables hold the model's own structures. */

struct ha_subject_record {
    enum ha_arch arch;
};

struct ha_image_record {
    enum ha_image_kind kind;
    enum ha_arch arch;
    const char *name, *path, *build_id, *features;
    uint32_t pid;
    bool big_endian, position_independent, relocatable, has_global_pointer;
    bool is_of_jit, has_data;
    uint64_t global_pointer, digest;
};

struct ha_segment_record {
    uint32_t image;
    struct ha_segment segment;
};

struct ha_data_record {
    uint32_t image;
    struct ha_data data; /* its numbers */
    ha_str bytes;
};

struct ha_link_record {
    uint32_t data;
    struct ha_data_link link;
};

struct ha_function_record {
    uint32_t image;
    const char *title;
    struct ha_symbol symbol; /* its texts and numbers; the rest is below */
    bool has_address, has_size, positional, filler, placeholder;
    ha_str bytes;
    bool is_extra, hits_by_row, has_calls;
    uint64_t calls;
    bool is_listed;
    enum ha_arch listed_arch;
    enum ha_syntax listed_syntax;
    struct ha_metrics metrics;
};

/* An alias, a warning or a benchmark's name. Only some belong to a function. */
struct ha_text_record {
    uint32_t function;
    const char *text;
};

struct ha_region_record {
    uint32_t function;
    struct ha_region region;
};

struct ha_hit_record {
    uint32_t function;
    struct ha_hit hit;
};

struct ha_count_record {
    uint32_t function;
    struct ha_counted_place place;
};

struct ha_call_record {
    uint32_t function, offset, size, callee;
    uint64_t count;
};

struct ha_constant_record {
    uint32_t function;
    uint64_t address;
    ha_str bytes;
};

struct ha_name_record {
    uint32_t function;
    struct ha_fact_name fact;
};

struct ha_site_record {
    uint32_t function;
    struct ha_fact_site fact;
};

struct ha_line_record {
    struct ha_source source;
    uint32_t caller;
};

struct ha_position_record {
    uint32_t function, line;
    uint64_t address;
};

struct ha_row_record {
    uint32_t function, line;
    struct ha_instruction row; /* its texts and numbers; the rest is below */
    ha_str bytes;
    bool has_address, has_offset, has_target;
    bool indirect, padding, undecoded, labelled, address_part, to_partial_table, after_unread;
};

struct ha_token_record {
    uint32_t row;
    ha_str text;
    struct ha_token token;
};

struct ha_case_record {
    uint32_t function;
    struct ha_case way;
};
