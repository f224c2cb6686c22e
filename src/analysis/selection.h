/* Some functions of a subject, each with what keeps its code from being shown. */
#pragma once

#include "analysis/lister.h"
#include "model/report.h"

struct ha_named_symbol {
    const struct ha_image *image;
    const struct ha_symbol *symbol;
    uint32_t next; /* with the same name, or HA_NONE */
};

/* All of a subject's symbols by their readable names. It is filled on first need. */
struct ha_symbol_names {
    HA_VEC(struct ha_named_symbol) symbols;
    struct ha_text_map first_of_name;
};

struct ha_selection {
    const ha_subject *subject;
    struct ha_lister *lister;
    uint32_t event;  /* decides among functions of one name; HA_NONE without costs */
    bool skips_code; /* only placeholders get their problem, so no decoder is needed */
    ha_entry_list entries;
    struct ha_map entry_of_symbol;
    struct ha_map unsampled_of_symbol;
    HA_VEC(const struct ha_function *) unsampled;
    struct ha_symbol_names names;
    struct ha_arena arena;
};

/* Call ha_selection_deinit() also when this fails. */
HA_CHECKED ha_error *ha_selection_init(struct ha_selection *selection, const ha_options *options,
                                       const ha_subject *subject);
void ha_selection_deinit(struct ha_selection *selection);

/* Adds an entry unless the function has one. */
HA_CHECKED ha_error *ha_select(struct ha_selection *selection, const struct ha_function *function,
                               unsigned depth);
bool ha_is_selected(const struct ha_selection *selection, const struct ha_function *function);

/* The function of a symbol. One that was never sampled has no cost, and lives in the selection. */
HA_CHECKED ha_error *ha_selection_function(struct ha_selection *selection,
                                           const struct ha_image *image,
                                           const struct ha_symbol *symbol,
                                           const struct ha_function **function);
