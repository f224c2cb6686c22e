/* What a set of inputs says: functions, and what each cost in each run. */
#pragma once

#include "model/image.h"
#include "model/run.h"

/* Samples at one place in a function, for one event in one run. */
struct ha_hit {
    uint32_t offset; /* a row instead, if the function has `hits_by_row` */
    uint16_t event, run;
    struct ha_cost cost;
    struct ha_origin origin;
};

/* Calls made from somewhere in a range of a function's bytes. */
struct ha_arc {
    uint32_t offset, size;
    const struct ha_function *callee;
    uint64_t count;       /* 0 if unknown */
    struct ha_cost *cost; /* per event: spent in the callee and below; NULL without stacks */
};

struct ha_function {
    const char *name;  /* demangled, without the tier */
    const char *title; /* as printed: the name, then its tier and variant */
    const struct ha_image *image;
    const struct ha_symbol *symbol;
    uint32_t index; /* in the subject */
    bool hits_by_row;
    bool has_calls;
    uint64_t calls;             /* how often it was called */
    HA_VEC(struct ha_hit) hits; /* in any order; places may repeat */
    HA_VEC(struct ha_arc) arcs;
    HA_VEC(struct ha_counted_place) counts; /* of all counted runs; places may repeat */

    /* Per event, over all runs. Made by ha_subject_finish(). */
    struct ha_cost *self;
    struct ha_cost *total; /* callees included; NULL without stacks */
};

/* A node of the call tree. A parent comes before its children. */
struct ha_frame {
    uint32_t parent;   /* or HA_NONE */
    uint32_t function; /* its index */
    uint32_t offset;   /* of the sample, or in a caller of the call's last byte */
};

/* Samples whose innermost frame is `frame`. They are also hits of that frame's function. */
struct ha_stack {
    uint32_t frame;
    uint16_t event, run;
    struct ha_cost cost;
    struct ha_origin origin;
};

struct hotasm_subject;
struct hotasm_options;

/* Naming that is slow and not always needed. It moves a placeholder's hits to new functions. */
struct ha_deferred {
    ha_error *(*load)(struct hotasm_subject *subject, void *self);
    /* No function that it makes of `placeholder` has a larger period. 0 for any other function. */
    uint64_t (*bound)(void *self, const struct ha_function *placeholder, uint32_t event);
    void *self;
};

struct hotasm_subject {
    const char *name;    /* for headings: its first input, or its command */
    enum ha_arch arch;   /* of the recording machine or the first image */
    bool is_both_sides;  /* it is the one input that holds both sides of a diff */
    bool is_one_capture; /* so saving it over that loses nothing */
    HA_VEC(struct ha_event) events;
    HA_VEC(struct ha_run) runs;
    HA_VEC(struct ha_scale) scales; /* in order of run; an event without one is taken as it is */
    HA_VEC(struct ha_thread) threads;
    HA_VEC(const char *) benchmarks; /* their names */
    HA_VEC(struct ha_score) scores;
    HA_VEC(struct ha_phase) phases;
    HA_VEC(struct ha_function *) functions; /* in input order */
    HA_VEC(struct ha_frame) frames;
    HA_VEC(struct ha_stack) stacks;
    ha_image_list images; /* owned */
    HA_VEC(struct ha_deferred) deferred;
    /* If set: opens the file of one of its captures' images, where it is still the same build. */
    ha_error *(*open_binary)(const struct hotasm_options *options, const struct ha_image *kept,
                             struct ha_image **whole);
    /* Of a part that model/narrow.h made; else NULL. The whole owns the images. */
    const struct hotasm_subject *whole;
    const char *per_operation_of; /* the benchmark whose operation its times are for */

    struct ha_warnings warnings;
    struct ha_arena arena;
    struct ha_text_map benchmark_of_name;
    struct ha_map files_read; /* see model/files_read.h */
    struct ha_map function_of_symbol;
    struct ha_map function_of_identity; /* see analysis/identity.h */
};

typedef struct hotasm_subject ha_subject;

HA_CHECKED ha_subject *ha_subject_create(void);
void ha_subject_destroy(ha_subject *subject);
void ha_subject_destroy_at(ha_subject **subject);
#define HA_AUTO_SUBJECT HA_SCOPED(ha_subject_destroy_at)

/* Takes `image`, also when it fails. */
HA_CHECKED ha_error *ha_subject_add_image(ha_subject *subject, struct ha_image *image);
/* Adds the event, or its total and losses to the event of the same name. The name is copied. */
HA_CHECKED ha_error *ha_subject_add_event(ha_subject *subject, const struct ha_event *event,
                                          uint16_t *index);
/* The texts are copied. */
HA_CHECKED ha_error *ha_subject_add_run(ha_subject *subject, struct ha_run run, uint16_t *index);
HA_CHECKED ha_error *ha_subject_add_thread(ha_subject *subject, struct ha_thread thread);
/* Finds the benchmark of that name, or adds it. */
HA_CHECKED ha_error *ha_subject_add_benchmark(ha_subject *subject, const char *name,
                                              uint32_t *index);
struct ha_scale ha_subject_scale(const ha_subject *subject, uint32_t run, uint32_t event);

/* How many of its runs were counted. */
uint32_t ha_counted_runs(const ha_subject *subject);
/* Whether each of the event's samples is one instruction of a counted run. */
bool ha_event_is_counted(const ha_subject *subject, uint32_t event);
/* Whether its counts are of the same work as its times. */
bool ha_counts_match_times(const ha_subject *subject);
/* The instructions that ran in the function itself, in one counted run. */
uint64_t ha_function_instructions(const ha_subject *subject, const struct ha_function *function);

/* The function of `symbol`, made on first use. The image must be one of the subject's. */
HA_CHECKED ha_error *ha_subject_function(ha_subject *subject, const struct ha_image *image,
                                         const struct ha_symbol *symbol,
                                         struct ha_function **function);
/* The function of `symbol`, or NULL. */
struct ha_function *ha_subject_find(const ha_subject *subject, const struct ha_symbol *symbol);

/*
 * Adds up each function's cost, and from stacks its total and its arcs. Whatever part of an event's
 * total is not a hit in a real function becomes its `unattributed`. Call it after loading.
 */
HA_CHECKED ha_error *ha_subject_finish(ha_subject *subject);
/* Does what loading put off. No other thread may use the subject meanwhile. */
HA_CHECKED ha_error *ha_subject_load_deferred(const ha_subject *subject);
/* If that would divide the function's period, the most that one part can get; else 0. */
uint64_t ha_deferred_bound(const ha_subject *subject, const struct ha_function *function,
                           uint32_t event);

/* Where one worker loads a function's code. */
struct ha_load {
    unsigned worker; /* calls with different numbers may run at once */
    struct ha_arena *arena;
    struct ha_warnings *warnings; /* may be NULL */
    bool with_source; /* wherever there is any; only the source option also warns where there is
                         none */
    bool with_data;   /* also find how rows use their data */
    bool is_shown;    /* so it needs what only a reader does: estimates, and source if asked for */
};

static inline const char *ha_function_object(const struct ha_function *function)
{
    return function->symbol->object ? function->symbol->object : function->image->name;
}

static inline bool ha_function_has_code(const struct ha_function *function)
{
    return function->symbol->bytes || function->symbol->listed;
}

/* Equal for a function and its counterpart in another run, however a JIT numbered its versions. */
static inline uint64_t ha_title_key(const struct ha_function *function)
{
    return ha_mix_text(ha_mix_text(ha_mix_text(0, function->name), function->symbol->tier),
                       function->image->kind == HA_IMAGE_JIT ? NULL : function->symbol->variant);
}
