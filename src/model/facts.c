#include "model/facts.h"

/* The second half of a key in the index: a question, and above it a size or a use. */
enum question { BYTES, NAME, SITE, SOURCE };

static uint64_t key(enum question question, uint64_t detail)
{
    return detail << 2 | question;
}

void ha_facts_deinit(struct ha_facts *facts)
{
    ha_vec_free(&facts->bytes);
    ha_vec_free(&facts->names);
    ha_vec_free(&facts->sites);
    ha_vec_free(&facts->sources);
    ha_map_deinit(&facts->index);
    ha_arena_deinit(&facts->arena);
}

static bool keep_text(struct ha_facts *facts, const char **text)
{
    return !*text || (*text = ha_arena_text(&facts->arena, *text));
}

#define STORE(facts, vec, fact, detail)                                       \
    do {                                                                      \
        uint32_t *at = ha_map_place(&(facts)->index, (fact).address, detail); \
        NEED(at &&ha_vec_reserve(vec, (vec)->count + 1));                     \
        if (*at == HA_NONE)                                                   \
            *at = (uint32_t)(vec)->count++;                                   \
        (vec)->items[*at] = (fact);                                           \
    } while (0)

ha_error *ha_facts_add_bytes(struct ha_facts *facts, struct ha_fact_bytes fact)
{
    NEED(fact.bytes = ha_arena_copy(&facts->arena, fact.bytes, fact.size, 1));
    STORE(facts, &facts->bytes, fact, key(BYTES, fact.size));
    return NULL;
}

ha_error *ha_facts_add_name(struct ha_facts *facts, struct ha_fact_name fact)
{
    NEED(keep_text(facts, &fact.referent.name));
    STORE(facts, &facts->names, fact, key(NAME, fact.use));
    return NULL;
}

ha_error *ha_facts_add_site(struct ha_facts *facts, struct ha_fact_site fact)
{
    NEED(keep_text(facts, &fact.reference.to.name));
    STORE(facts, &facts->sites, fact, key(SITE, 0));
    return NULL;
}

static bool keep_source(struct ha_facts *facts, struct ha_source *source)
{
    struct ha_source *caller = NULL;
    if (source->caller && !(source->caller = caller =
                                ha_arena_copy(&facts->arena, source->caller, 1, sizeof *caller)))
        return false;
    return keep_text(facts, &source->file) && keep_text(facts, &source->text) &&
           keep_text(facts, &source->inlined) && (!caller || keep_source(facts, caller));
}

ha_error *ha_facts_add_source(struct ha_facts *facts, struct ha_fact_source fact)
{
    if (facts->sources.count && ha_source_same(&ha_vec_last(&facts->sources).source, &fact.source))
        fact.source = ha_vec_last(&facts->sources).source;
    else
        NEED(keep_source(facts, &fact.source));
    STORE(facts, &facts->sources, fact, key(SOURCE, 0));
    return NULL;
}

static bool recall_bytes(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_facts *facts = view->self;
    uint32_t at = ha_map_get(&facts->index, address, key(BYTES, size));
    if (at != HA_NONE)
        memcpy(bytes, facts->bytes.items[at].bytes, size);
    return at != HA_NONE;
}

static ha_error *recall_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                             struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_facts *facts = view->self;
    uint32_t at = ha_map_get(&facts->index, address, key(NAME, use));
    if (at != HA_NONE)
        *referent = facts->names.items[at].referent;
    return NULL;
}

static ha_error *recall_site(const struct ha_view *view, uint64_t address, size_t size,
                             struct ha_arena *arena, struct ha_reference *reference)
{
    const struct ha_facts *facts = view->self;
    uint32_t at = ha_map_get(&facts->index, address, key(SITE, 0));
    if (at != HA_NONE)
        *reference = facts->sites.items[at].reference;
    return NULL;
}

static ha_error *recall_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                               struct ha_warnings *warnings, struct ha_source *source)
{
    const struct ha_facts *facts = view->self;
    uint32_t at = ha_map_get(&facts->index, address, key(SOURCE, 0));
    if (at != HA_NONE)
        *source = facts->sources.items[at].source;
    return NULL;
}

struct ha_view ha_facts_view(const struct ha_facts *facts, const struct ha_symbol *symbol,
                             const struct ha_view *next)
{
    static const struct ha_view_ops ops = {recall_bytes, recall_name, recall_site, recall_source};
    return (struct ha_view){facts ? &ops : NULL, (void *)facts, symbol, next};
}

static bool log_bytes(const struct ha_view *view, uint64_t address, void *bytes, size_t size)
{
    const struct ha_fact_logger *logger = view->self;
    if (!ha_view_read(logger->from, address, bytes, size))
        return false;
    ha_error *error =
        ha_facts_add_bytes(logger->facts, (struct ha_fact_bytes){address, size, bytes});
    logger->facts->failed |= error != NULL;
    ha_error_destroy(error);
    return true;
}

static ha_error *log_name(const struct ha_view *view, uint64_t address, enum ha_use use,
                          struct ha_arena *arena, struct ha_referent *referent)
{
    const struct ha_fact_logger *logger = view->self;
    TRY(ha_view_name(logger->from, address, use, arena, referent));
    if (!referent->kind)
        return NULL;
    return ha_facts_add_name(logger->facts, (struct ha_fact_name){address, use, *referent});
}

static ha_error *log_site(const struct ha_view *view, uint64_t address, size_t size,
                          struct ha_arena *arena, struct ha_reference *reference)
{
    const struct ha_fact_logger *logger = view->self;
    TRY(ha_view_site(logger->from, address, size, arena, reference));
    if (!reference->to.kind)
        return NULL;
    return ha_facts_add_site(logger->facts, (struct ha_fact_site){address, *reference});
}

static ha_error *log_source(const struct ha_view *view, uint64_t address, struct ha_arena *arena,
                            struct ha_warnings *warnings, struct ha_source *source)
{
    const struct ha_fact_logger *logger = view->self;
    TRY(ha_view_source(logger->from, address, arena, warnings, source));
    if (!ha_source_is_known(source))
        return NULL;
    return ha_facts_add_source(logger->facts, (struct ha_fact_source){address, *source});
}

struct ha_view ha_logging_view(struct ha_fact_logger *logger)
{
    static const struct ha_view_ops ops = {log_bytes, log_name, log_site, log_source};
    return (struct ha_view){&ops, logger, logger->from->symbol, NULL};
}
