/* The dialects. To add one, write a file that defines its struct ha_dialect, and name it here. */
#pragma once

#include "input/listing/builder.h"

struct ha_dialect {
    const char *name; /* for --dialect */
    /* Whether a line, without its indentation, shows that the text is of this dialect. */
    bool (*claims)(ha_str line);
    /* Takes all lines. The last function may be left open. NULL if it has `rules` instead. */
    void (*read)(struct ha_builder *builder);
    struct ha_habits habits;
    /* Like `claims`, but it counts only if no dialect claims any line. May be NULL. */
    bool (*suspects)(ha_str line);
    /* Whether the tool's output starts with this line, even after another's. May be NULL. */
    bool (*begins)(ha_str line);
    bool quotes_others; /* their first lines are part of its own text */
    const struct ha_rule *rules;
};

extern const struct ha_dialect ha_dialect_assembly, ha_dialect_benchmark, ha_dialect_go,
    ha_dialect_jit_disasm, ha_dialect_jmh, ha_dialect_mono, ha_dialect_objdump, ha_dialect_perf,
    ha_dialect_hotspot, ha_dialect_lldb, ha_dialect_sharplab, ha_dialect_go_compiler,
    ha_dialect_pprof, ha_dialect_v8, ha_dialect_msvc, ha_dialect_visual_studio;

/* One that holds the text of another comes before it. */
#define HA_DIALECTS                                                                            \
    &ha_dialect_mono, &ha_dialect_jmh, &ha_dialect_hotspot, &ha_dialect_v8, &ha_dialect_pprof, \
        &ha_dialect_lldb, &ha_dialect_perf, &ha_dialect_benchmark, &ha_dialect_jit_disasm,     \
        &ha_dialect_sharplab, &ha_dialect_go_compiler, &ha_dialect_go, &ha_dialect_msvc,       \
        &ha_dialect_visual_studio, &ha_dialect_objdump, &ha_dialect_assembly

/* The tools that write them, for a message. */
#define HA_DIALECT_SOURCES                                                             \
    "a compiler, a debugger, objdump, otool, perf annotate, pprof, .NET's JitDisasm, " \
    "BenchmarkDotNet, Mono, HotSpot, JMH's perfasm or V8"

/* Parts that dialects share. */

/* What HotSpot says of the last row, from its semicolon on. */
void ha_read_hotspot_comment(struct ha_builder *builder, ha_str comment);

/* Reads "ADDRESS: BYTES INSTRUCTION" as any disassembler spells it, or a relocation. */
bool ha_read_dump_row(struct ha_builder *builder, ha_str line);
/* Takes the instruction set from objdump's "NAME: file format FORMAT", and gives the name. */
bool ha_read_file_format(struct ha_builder *builder, ha_str line, ha_str *name);

/* Defines the labels of strings, constants, jump tables and code in all of a compiler's output. */
void ha_gather_assembly_data(struct ha_builder *builder);
/* Defines the constants and jump tables that Go's compiler prints after its code. */
void ha_gather_go_data(struct ha_builder *builder);
/* Removes "NAME:" from the start of a line of assembly. */
bool ha_cut_assembly_label(ha_str *line, ha_str *name);
/* Whether an assembler keeps this label to itself. */
bool ha_is_private_label(ha_str name);

/* What hotasm's own Markdown adds to the blocks of a BenchmarkDotNet report. */
struct ha_own_block {
    bool is_ours;
    unsigned column_count;
    struct ha_own_column {
        uint16_t event;
        double period_per_sample;
    } columns[16];
};

/* Whether it was one of our "; ..." lines, given without its mark. */
bool ha_read_own_comment(struct ha_builder *builder, struct ha_own_block *block, ha_str comment);
void ha_read_own_row(struct ha_builder *builder, const struct ha_own_block *block, ha_str line);
/* Splits "NAME [TIER]". */
void ha_split_own_title(struct ha_builder *builder, ha_str title);
