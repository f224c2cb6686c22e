/* Limits on outside data, all far above real use. docs/limits.md states them for users. */
#pragma once

#define HA_MAX_STREAM_BYTES (16ull << 30)      /* read from a pipe */
#define HA_MAX_KERNEL_FILE_BYTES (64ull << 20) /* of a file in /proc, which states no size */
#define HA_MAX_UNPACKED_BYTES (4ull << 30)     /* after gzip or zstd */
#define HA_FREE_UNPACKED_BYTES (128u << 20)    /* past this, HA_MAX_PACKING_RATIO applies */
#define HA_MAX_PACKING_RATIO 200u
#define HA_MAX_LINE_BYTES (1u << 20)
#define HA_MAX_NAME_BYTES (64u << 10)
#define HA_MAX_PATH_BYTES 4096u
#define HA_MAX_SOURCE_MAP_BYTES (128u << 20)
#define HA_MAX_PDB_BYTES (256u << 20)
#define HA_MAX_FUNCTION_BYTES (16u << 20)
#define HA_MAX_STACK_DEPTH 4096u
#define HA_MAX_EVENTS 256u
#define HA_MAX_RUNS 4096u
#define HA_MAX_PHASES 65000u /* and scores, in one run */
#define HA_MAX_SCORE_SECONDS 1e12
#define HA_MAX_INPUT_FILES 100000u
#define HA_MAX_WARNINGS 100u
#define HA_MAX_THREADS 64u

/* Of a longer chain of inlined calls, the innermost and the function's own line are kept. */
#define HA_MAX_INLINE_DEPTH 64
/* A larger variable is known by its name or its place alone, and not also by its first value. */
#define HA_LARGEST_COMPARED_VARIABLE 4096
/* How far from a table the address may lie that code adds an index to. */
#define HA_TABLE_BIAS 4096

/* The most that `packed` bytes may unpack to, but for an absolute limit. */
#define HA_UNPACKED_LIMIT(packed) \
    HA_MAX(HA_FREE_UNPACKED_BYTES, (uint64_t)(packed)*HA_MAX_PACKING_RATIO)
