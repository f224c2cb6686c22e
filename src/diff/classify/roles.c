/* Follows values through a function, to see which registers carry them in or out. */
#include "diff/classify/renaming.h"
#include "isa/effect.h"

/* What is known about one item. */
struct facts {
    ha_register_set reads, writes;
    ha_register_set written; /* may have been written on the way here, since the last call */
    ha_register_set unread;  /* and not read since */
    ha_register_set live;    /* may be read from here on, before it is written */
    uint32_t first_source;   /* its place among `sources` */
    bool uses_stack, reached, queued;
};

struct tracer {
    const struct ha_form *form;
    const struct ha_convention *convention;
    struct facts *facts;
    uint32_t *sources; /* of each item, the items that lead to it */
    uint32_t *queue;
    uint32_t queued;
};

static void tracer_deinit(struct tracer *tracer)
{
    free(tracer->facts);
    free(tracer->sources);
    free(tracer->queue);
}

/* The `index`th item that control can go to from `from`, or HA_NONE past the last. */
static uint32_t successor(const struct ha_form *form, uint32_t from, uint32_t index)
{
    const struct ha_item *item = &form->items[from];
    if (ha_flow_goes_on(item->flow) && index-- == 0)
        return from + 1;
    if (item->flow != HA_FLOW_JUMP && item->flow != HA_FLOW_BRANCH)
        return HA_NONE;
    if (item->target)
        return index ? HA_NONE : (uint32_t)(item->target - form->items);
    uint32_t count;
    const struct ha_case *cases = ha_item_cases(form, item, &count);
    return index < count ? form->item_of_row[cases[index].to] : HA_NONE;
}

#define each_successor(to, form, from) \
    for (uint32_t way_ = 0, to; ((to) = successor(form, from, way_)) != HA_NONE; way_++)

static void enqueue(struct tracer *tracer, uint32_t index)
{
    if (!tracer->facts[index].queued)
        tracer->queue[tracer->queued++] = index;
    tracer->facts[index].queued = true;
}

static uint32_t dequeue(struct tracer *tracer)
{
    uint32_t index = tracer->queue[--tracer->queued];
    tracer->facts[index].queued = false;
    return index;
}

static bool is_call(const struct tracer *tracer, uint32_t index)
{
    const struct ha_form *form = tracer->form;
    return index < form->count && ha_item_row(form, &form->items[index])->flow == HA_FLOW_CALL;
}

/* Gives the registers that the row uses without a choice, or without naming them. */
static ha_register_set read_row(const struct tracer *tracer, uint32_t index)
{
    const struct ha_form *form = tracer->form;
    const struct ha_instruction *row = ha_item_row(form, &form->items[index]);
    struct ha_register_use use;
    ha_register_use_of(form->code->syntax, row, &use);
    ha_register_set named = 0;
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].kind == HA_TOKEN_REGISTER)
            named |= ha_register_bit((unsigned)row->tokens[i].value);
    }
    struct facts *facts = &tracer->facts[index];
    facts->reads = use.reads;
    facts->writes = use.writes;
    facts->uses_stack = form->items[index].slot.base != HA_NO_REGISTER ||
                        use.writes & ha_register_bit(form->stack_pointer);
    return use.fixed | ((use.reads | use.writes) & ~named);
}

static void spread_writes(struct tracer *tracer, uint32_t start, ha_register_set written)
{
    tracer->facts[start].written = written;
    tracer->facts[start].reached = true;
    for (enqueue(tracer, start); tracer->queued;) {
        uint32_t from = dequeue(tracer);
        const struct facts *here = &tracer->facts[from];
        ha_register_set kept =
            is_call(tracer, from) ? tracer->convention->preserved : ~(ha_register_set)0;
        ha_register_set out = (here->written | here->writes) & kept;
        ha_register_set unread = ((here->unread & ~here->reads) | here->writes) & kept;
        each_successor(to, tracer->form, from)
        {
            struct facts *next = &tracer->facts[to];
            if (!next->reached || out & ~next->written || unread & ~next->unread)
                enqueue(tracer, to);
            next->reached = true;
            next->written |= out;
            next->unread |= unread;
        }
    }
}

static ha_error *find_sources(struct tracer *tracer)
{
    const struct ha_form *form = tracer->form;
    size_t total = 0;
    for (uint32_t from = 0; from < form->count; from++) {
        each_successor(to, form, from) tracer->facts[to].first_source++;
    }
    for (uint32_t i = 0; i <= form->count + 1; i++) {
        total += tracer->facts[i].first_source;
        tracer->facts[i].first_source = (uint32_t)total;
    }
    NEED(tracer->sources = calloc(total + 1, sizeof *tracer->sources));
    for (uint32_t from = 0; from < form->count; from++) {
        each_successor(to, form, from) tracer->sources[--tracer->facts[to].first_source] = from;
    }
    return NULL;
}

static void spread_reads(struct tracer *tracer)
{
    for (uint32_t i = 0; i < tracer->form->count; i++) {
        tracer->facts[i].live = tracer->facts[i].reads;
        enqueue(tracer, i);
    }
    while (tracer->queued) {
        const struct facts *here = &tracer->facts[dequeue(tracer)];
        for (uint32_t i = here->first_source; i < here[1].first_source; i++) {
            struct facts *source = &tracer->facts[tracer->sources[i]];
            ha_register_set more = here->live & ~source->writes & ~source->live;
            source->live |= more;
            if (more)
                enqueue(tracer, tracer->sources[i]);
        }
    }
}

static ha_register_set saved_registers(const struct tracer *tracer, ha_register_set among)
{
    return among & tracer->convention->preserved & ~ha_register_bit(tracer->form->stack_pointer);
}

/* A save stores what the caller left in a register, which is no use of that value. */
static void find_saves(struct tracer *tracer, bool *saves)
{
    for (uint32_t i = 0; i < tracer->form->count; i++) {
        struct facts *facts = &tracer->facts[i];
        ha_register_set saved = saved_registers(tracer, facts->reads & ~facts->written);
        saves[i] = facts->uses_stack && saved && !saved_registers(tracer, facts->writes);
        if (saves[i])
            facts->reads &= ~saved;
    }
}

static void find_restores(const struct tracer *tracer, bool *saves)
{
    for (uint32_t i = 0; i < tracer->form->count; i++) {
        const struct facts *facts = &tracer->facts[i];
        ha_register_set restored = saved_registers(tracer, facts->writes & ~facts->reads);
        bool goes_on = ha_flow_goes_on(tracer->form->items[i].flow);
        saves[i] |= facts->uses_stack && restored && !(goes_on && restored & facts[1].live);
    }
}

static ha_register_set lowest(ha_register_set set)
{
    return set & -set;
}

/*
 * The second result register, as rdx, is nearly always scratch. It counts only if the function
 * leaves a value there that it has not used itself.
 */
static ha_register_set results_at(const struct tracer *tracer, const struct facts *facts)
{
    ha_register_set results = tracer->convention->results;
    ha_register_set general = results & (ha_register_bit(HA_FIRST_VECTOR_REGISTER) - 1);
    ha_register_set second = general & ~lowest(general);
    return ((facts->written & ~second) | facts->unread | facts->writes) & results;
}

/* The registers whose values cross the function's border at this item. */
static ha_register_set crossing(const struct tracer *tracer, uint32_t index)
{
    const struct ha_convention *convention = tracer->convention;
    const struct facts *facts = &tracer->facts[index];
    const struct ha_item *item = &tracer->form->items[index];
    ha_register_set passed = (facts->written & convention->arguments) |
                             (facts->unread & ~facts->reads & ~convention->preserved);
    ha_register_set returned = results_at(tracer, facts);
    if (is_call(tracer, index))
        return passed | (ha_flow_goes_on(item->flow) ? facts[1].live & ~convention->preserved : 0);
    if (item->flow == HA_FLOW_RETURN || index == tracer->form->count)
        return returned;
    if (item->target || (item->flow != HA_FLOW_JUMP && item->flow != HA_FLOW_BRANCH) ||
        (item->flow == HA_FLOW_JUMP && successor(tracer->form, index, 0) != HA_NONE))
        return 0;
    /* Another part of the same function may read anything. */
    const struct ha_referent *to = &ha_item_row(tracer->form, item)->reference.to;
    if (to->offset || (to->name && strstr(to->name, ".cold")))
        return facts->written;
    return passed | returned;
}

ha_error *ha_register_roles_of(const struct ha_form *form, struct ha_arena *arena,
                               struct ha_register_roles *roles)
{
    HA_SCOPED(tracer_deinit)
    struct tracer tracer = {.form = form, .convention = ha_convention_of(form->code->arch)};
    NEED(tracer.facts = calloc((size_t)form->count + 2, sizeof *tracer.facts));
    NEED(tracer.queue = calloc((size_t)form->count + 1, sizeof *tracer.queue));
    NEED(roles->saves = ha_arena_new(arena, bool, form->count));
    roles->pinned = ha_register_bit(form->stack_pointer) | ha_register_bit(form->frame_pointer);
    for (uint32_t i = 0; i < form->count; i++)
        roles->pinned |= read_row(&tracer, i);
    /* Nothing is known of the way into a handler, or into a case whose table was not read. */
    for (uint32_t i = 0; i < form->count; i++) {
        if (!tracer.facts[i].reached)
            spread_writes(&tracer, i, i ? ~(ha_register_set)0 : 0);
    }
    find_saves(&tracer, roles->saves);
    TRY(find_sources(&tracer));
    spread_reads(&tracer);
    find_restores(&tracer, roles->saves);
    roles->pinned |= tracer.facts[0].live;
    for (uint32_t i = 0; i <= form->count; i++) {
        const struct facts *facts = &tracer.facts[i];
        roles->pinned |= crossing(&tracer, i);
        if (facts->first_source == facts[1].first_source)
            roles->pinned |= facts->live & ~tracer.convention->preserved;
    }
    return NULL;
}
