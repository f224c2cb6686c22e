/* The ECMA-335 metadata of an assembly that is loaded in a process. Rows count from 1. */
#pragma once

#include "base/buffer.h"
#include "runtime/cache.h"

enum ha_cli_table {
    HA_CLI_TYPE_REF = 0x01,
    HA_CLI_TYPE_DEF = 0x02,
    HA_CLI_FIELD = 0x04,
    HA_CLI_METHOD_DEF = 0x06,
    HA_CLI_MEMBER_REF = 0x0a,
    HA_CLI_TYPE_SPEC = 0x1b,
    HA_CLI_NESTED_CLASS = 0x29,
    HA_CLI_DOCUMENT = 0x30, /* these two are only in a PDB, which has none of the others */
    HA_CLI_METHOD_LINES = 0x31,
    HA_CLI_TABLES_READ
};

/* The columns that are used, by their place in their table. */
enum ha_cli_column {
    HA_CLI_TYPE_SCOPE = 0, /* of a TypeRef */
    HA_CLI_TYPE_NAME = 1,  /* of a TypeRef or TypeDef */
    HA_CLI_TYPE_NAMESPACE = 2,
    HA_CLI_TYPE_FIELDS = 4,
    HA_CLI_TYPE_METHODS = 5,
    HA_CLI_FIELD_FLAGS = 0,
    HA_CLI_FIELD_NAME = 1,
    HA_CLI_METHOD_NAME = 3,
    HA_CLI_METHOD_SIGNATURE = 4,
    HA_CLI_MEMBER_PARENT = 0,
    HA_CLI_MEMBER_NAME = 1,
    HA_CLI_MEMBER_SIGNATURE = 2,
    HA_CLI_SPEC_SIGNATURE = 0,
    HA_CLI_NESTED_INNER = 0,
    HA_CLI_NESTED_OUTER = 1,
    HA_CLI_DOCUMENT_NAME = 0,
    HA_CLI_LINES_DOCUMENT = 0,
    HA_CLI_LINES_POINTS = 1,
};

enum { HA_CLI_MAX_COLUMNS = 9, HA_CLI_MAX_NAME = 1024 };

/* Bytes in the process. Like a cursor, it fails for good when it is read past its end. */
struct ha_cli_stream {
    const struct ha_memory *memory;
    uint64_t next, left;
    bool failed;
};

struct ha_cli_rows {
    uint64_t start;
    uint32_t count;
    uint8_t ends[HA_CLI_MAX_COLUMNS]; /* of each column within a row */
    uint8_t size;
};

struct ha_metadata {
    const struct ha_memory *memory;
    uint64_t base;
    uint32_t image_size;    /* 0 if the file is mapped as it is, and not section by section */
    uint32_t native_header; /* the relative address of its ReadyToRun header, or 0 */
    struct ha_cli_stream strings, blobs, literals;
    struct ha_cli_stream pdb; /* of a PDB; it starts with its id */
    struct ha_cli_rows tables[HA_CLI_TABLES_READ];
};

/* False unless a managed PE image with well-formed tables is at `base`. */
bool ha_metadata_open(const struct ha_memory *memory, uint64_t base, struct ha_metadata *metadata);

/* The same for metadata that stands alone, as that of a portable PDB does. */
bool ha_metadata_open_bare(struct ha_cli_stream all, struct ha_metadata *metadata);

enum ha_pe_debug_kind { HA_PE_PDB_NAME = 2, HA_PE_EMBEDDED_PDB = 17 };

/* The data of the image's first debug entry of this kind; failed if it has none. */
struct ha_cli_stream ha_pe_debug_data(const struct ha_metadata *metadata,
                                      enum ha_pe_debug_kind kind);

/* 0 if there is no such row. */
uint32_t ha_cli_cell(const struct ha_metadata *metadata, enum ha_cli_table table, uint32_t row,
                     enum ha_cli_column column);
/* The rows of the fields or methods of a type: from `first` up to but not including `end`. */
void ha_cli_members(const struct ha_metadata *metadata, uint32_t type, enum ha_cli_column list,
                    uint32_t *first, uint32_t *end);
/* The TypeDef that a field or method belongs to, or that a TypeDef is nested in; else 0. */
uint32_t ha_cli_owner(const struct ha_metadata *metadata, enum ha_cli_column list, uint32_t member);
uint32_t ha_cli_outer_type(const struct ha_metadata *metadata, uint32_t type);
bool ha_cli_string(const struct ha_metadata *metadata, uint32_t index, char text[HA_CLI_MAX_NAME]);
/* An entry of `blobs` or `literals`, without its length. */
struct ha_cli_stream ha_cli_entry(struct ha_cli_stream heap, uint32_t index);

uint8_t ha_cli_read_byte(struct ha_cli_stream *stream);
/* A compressed unsigned integer. */
uint32_t ha_cli_read_number(struct ha_cli_stream *stream);
int32_t ha_cli_read_signed(struct ha_cli_stream *stream);
