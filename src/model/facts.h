/*
 * A view's answers, written down, so that they can be given again when the process or the binary
 * is gone. Analysis run through a logging view gathers exactly the facts that it needs.
 */
#pragma once

#include "base/map.h"
#include "model/view.h"

struct ha_fact_bytes {
    uint64_t address;
    size_t size;
    const uint8_t *bytes;
};

struct ha_fact_name {
    uint64_t address;
    enum ha_use use;
    struct ha_referent referent;
};

struct ha_fact_site {
    uint64_t address;
    struct ha_reference reference;
};

struct ha_fact_source {
    uint64_t address;
    struct ha_source source;
};

/* The facts of one function. Zero is empty. Adding copies; a repeated question is overwritten. */
struct ha_facts {
    HA_VEC(struct ha_fact_bytes) bytes;
    HA_VEC(struct ha_fact_name) names;
    HA_VEC(struct ha_fact_site) sites;
    HA_VEC(struct ha_fact_source) sources;
    struct ha_map index;
    struct ha_arena arena;
    bool failed; /* memory ran out while logging a read */
};

void ha_facts_deinit(struct ha_facts *facts);
HA_CHECKED ha_error *ha_facts_add_bytes(struct ha_facts *facts, struct ha_fact_bytes fact);
HA_CHECKED ha_error *ha_facts_add_name(struct ha_facts *facts, struct ha_fact_name fact);
HA_CHECKED ha_error *ha_facts_add_site(struct ha_facts *facts, struct ha_fact_site fact);
HA_CHECKED ha_error *ha_facts_add_source(struct ha_facts *facts, struct ha_fact_source fact);

/* Answers from `facts`, which may be NULL, and otherwise from `next`. */
struct ha_view ha_facts_view(const struct ha_facts *facts, const struct ha_symbol *symbol,
                             const struct ha_view *next);

struct ha_fact_logger {
    struct ha_facts *facts;
    const struct ha_view *from;
};

/* Answers as `logger->from` does, and adds each answer to `logger->facts`. For one thread. */
struct ha_view ha_logging_view(struct ha_fact_logger *logger);
