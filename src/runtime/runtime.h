/* All that is particular to a runtime that makes code as it runs. Each folder here defines one. */
#pragma once

#include "model/frame_rule.h"
#include "model/image.h"
#include "runtime/memory.h"

/* What a switch depends on. A switch that depends on nothing is always set. */
enum ha_condition {
    HA_WITH_STACKS = 1 << 0,
    HA_WITH_FOLDER = 1 << 1,  /* there is a private folder; its path starts the value */
    HA_IF_FOLDER = 1 << 3,    /* there is one, and the value is as it stands */
    HA_WITH_HELPERS = 1 << 2, /* hotasm's helpers are installed; their folder starts the value */
};

/* A file that a switch makes the runtime leave behind. */
struct ha_leftover {
    /* A glob, in which '@' is the process id. A relative one is where the process writes. */
    const char *pattern;
    /* With one of these in a command line or environment, the user wants the file too. */
    const char *asked_by[5];
};

#define HA_PERF_MAP_PATTERN "/tmp/perf-@.map"

/* An environment variable that a runtime reads. Its arrays end at the first NULL. */
struct ha_switch {
    const char *variable;
    const char *value;
    unsigned conditions;
    /*
     * With this, the variable is a list, and gets the value before the user's own, which therefore
     * win. Any other variable is left alone if it is set, or if one of `unless` is.
     */
    char separator;
    const char *unless[4];
    struct ha_leftover leftovers[6];
};

/* What a runtime's text for a piece of code holds. Parts that it lacks are empty. */
struct ha_name_parts {
    struct ha_buffer name;
    ha_str tier, object;
    bool hides_text; /* the whole text holds the program's data, and is not kept */
};

struct ha_named_address {
    uint64_t address;
    const char *name;
};

/* How to go on with an address that the runtime has no name for. */
struct ha_clue {
    uint64_t code;     /* where it leads, if it is a cell or a stub */
    bool needs_search; /* it may have a name after `search` */
};

typedef HA_VEC(struct ha_named_address) ha_named_addresses;
typedef HA_VEC(ha_str) ha_str_list;

/* Only `name` and `files` are required. */
struct ha_runtime {
    const char *name;

    /* Starting it */
    const char *files[5];             /* globs for the names of files that only it maps */
    const struct ha_switch *switches; /* ends with one that has no variable */
    /*
     * If there are any, the switches are set only for a command whose text has one of these words.
     */
    const char *commands[20];
    bool only_in_stacks;       /* its generated code does no work itself */
    const char *advice;        /* how to get names for a process that will be attached to */
    const char *manual_switch; /* the same in a few words, for users of perf */

    const char *lines_advice; /* why its code may have no source lines, and the remedy */

    /* Its files */
    const char *assemblies[3];    /* endings of mapped files whose code only the runtime can name */
    const char *assembly_problem; /* what to do when samples in one have no names */
    bool dump_omits_stubs;
    bool
        map_has_blocks; /* a line for each block of a function, which are joined where they touch */
    /* Starts a name that holds the program's own text, with any line breaks that it has. */
    const char *pattern_prefix;
    /*
     * The path of the symbol's script, which means that line tables are shifted and have columns;
     * or empty. Sets the line and column of `start` to where the function starts in it.
     */
    ha_str (*script_of)(const struct ha_symbol *symbol, struct ha_line *start);
    /* Reads a file name of a jitdump's line table, where plain reading does not do. */
    ha_str (*read_file_name)(const struct ha_symbol *symbol, struct ha_cursor *table);

    /* Its names */
    /* False, with `parts` left empty, if the text is not of this runtime. */
    bool (*parse_name)(ha_str text, struct ha_name_parts *parts);
    /* Whether the name or the tier shows that it made this code. If so, sets the symbol's flags. */
    bool (*recognise)(struct ha_symbol *symbol);
    /* Whether the tier of its compiler's listing is the one that its dump calls `recorded`. */
    bool (*is_same_tier)(const char *listed, const char *recorded);
    /* Code of one name and tier may be another method, or another part of one. */
    bool has_namesakes;
    /* How the tiers start that it uses only until code is found to be hot. Ends with NULL. */
    const char *const *warm_up_tiers;
    /* Whether digits after this start of a name only number a lambda or a closure. */
    bool (*precedes_counter)(ha_str start);
    const char *helper_prefix; /* of the names of its own functions that compiled code calls */
    const char *throw_prefix;  /* of those among them that never return */

    /* Its code */
    /* Why the symbol's bytes are not those that ran, and the remedy; else NULL. */
    const char *(*problem_of)(const struct ha_symbol *symbol);
    /* Whether a number in the symbol's code is an address, by its form alone. */
    bool (*is_address)(const struct ha_symbol *symbol, uint64_t number);
    /*
     * Marks the numbers that its use of registers shows to be addresses, before they are compared.
     */
    ha_error *(*mark_addresses)(const struct ha_symbol *symbol, struct ha_code *code);

    /* Notes and flags for rows whose form shows what they are. Branches have their targets. */
    void (*label_rows)(const struct ha_symbol *symbol, struct ha_code *code);

    /*
     * Reading its process. The warnings and what `memory` points at outlive the reader. A reader
     * that only serves `frame_at` gets NULL for the warnings.
     */
    void *(*attach)(struct ha_memory memory,
                    struct ha_warnings *warnings); /* NULL if out of memory */
    void (*detach)(void *reader);
    /* Comes before each batch of questions about names: the process has run on since the last. */
    void (*refresh)(void *reader);
    /* Adds to the name of a function that was just compiled what its dump leaves out. */
    ha_error *(*complete_name)(void *reader, struct ha_arena *arena, struct ha_symbol *symbol);
    /* For what `find_code` found: whether it has been freed since. */
    ha_error *(*is_freed)(void *reader, const struct ha_symbol *symbol, bool *is_freed);
    /* Comes before the questions about a function that is still in place. May set its lines. */
    ha_error *(*read_function)(void *reader, struct ha_arena *arena, struct ha_symbol *symbol);
    /*
     * What `address` is to the runtime. The clue is set only where the referent stays empty. A name
     * that will give way to another is marked as positional, and is asked for again.
     */
    ha_error *(*name_address)(void *reader, uint64_t address, enum ha_use use,
                              struct ha_arena *arena, struct ha_referent *referent,
                              struct ha_clue *clue);
    /* Looks through the whole process for what no address leads to. That takes milliseconds. */
    ha_error *(*search)(void *reader);
    /* Comes after them, with its code in Intel syntax. Adds sites for what no address tells. */
    ha_error *(*name_rows)(void *reader, const struct ha_code *code, struct ha_facts *facts);
    /* Its functions in its own library that have no symbol there. May add none until later. */
    ha_error *(*list_helpers)(void *reader, struct ha_arena *arena, ha_named_addresses *helpers);
    /* The source maps, in base64, of scripts that were generated in memory for this function. */
    ha_error *(*find_source_maps)(void *reader, const struct ha_symbol *symbol,
                                  struct ha_arena *arena, ha_str_list *maps);
    /*
     * For code that no dump describes: sets the symbol's address and size to those of the piece
     * that holds `address`, if any. The first time, it also sets the name, as a perf map would have
     * it, and the tier. What was read for an earlier call with the same `now` may be used again.
     */
    ha_error *(*find_code)(void *reader, uint64_t address, uint64_t now, struct ha_arena *arena,
                           struct ha_symbol *symbol);
    /*
     * For code that keeps no frame pointer: how to unwind from `pc`, which is a return address
     * unless `is_innermost`. Leaves the rule as it is if the runtime does not know.
     */
    void (*frame_at)(void *reader, uint64_t pc, bool is_innermost, struct ha_frame_rule *rule);
    /*
     * Completes a symbol whose bytes were copied from memory. The process may be gone, and `last`
     * reads it as it was last seen.
     */
    ha_error *(*describe_code)(void *reader, const struct ha_memory *last, struct ha_arena *arena,
                               struct ha_symbol *symbol);
};

static inline bool ha_is_warm_up(const struct ha_symbol *symbol)
{
    const char *const *tier =
        symbol->runtime && symbol->tier ? symbol->runtime->warm_up_tiers : NULL;
    while (tier && *tier && !ha_str_starts(ha_str_of(symbol->tier), *tier))
        tier++;
    return tier && *tier;
}
