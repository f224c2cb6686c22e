/* Which registers each row reads and writes, and which carry values out of the function. */
#include "diff/values/paths.h"

#include "isa/descriptor.h"

void ha_paths_deinit(struct ha_paths *paths)
{
    free(paths->items);
    free(paths->sources);
    free(paths->queue);
    free(paths->values);
    ha_vec_free(&paths->slots);
    ha_vec_free(&paths->objects);
}

uint32_t ha_item_successor(const struct ha_form *form, uint32_t from, uint32_t index)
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

static void enqueue(struct ha_paths *paths, uint32_t index)
{
    if (!paths->items[index].queued)
        paths->queue[paths->queued++] = index;
    paths->items[index].queued = true;
}

static uint32_t dequeue(struct ha_paths *paths)
{
    uint32_t index = paths->queue[--paths->queued];
    paths->items[index].queued = false;
    return index;
}

static bool is_call(const struct ha_paths *paths, uint32_t index)
{
    const struct ha_form *form = paths->form;
    return index < form->count && ha_item_row(form, &form->items[index])->flow == HA_FLOW_CALL;
}

/* The stack and frame pointers stand for places, and hold no values. */
static void read_row(struct ha_paths *paths, uint32_t index)
{
    const struct ha_form *form = paths->form;
    const struct ha_instruction *row = ha_item_row(form, &form->items[index]);
    struct ha_item_use *item = &paths->items[index];
    struct ha_register_use own;
    ha_register_use_of(form->code->syntax, row, &own);
    ha_register_set named = 0;
    for (unsigned i = 0; i < row->token_count; i++) {
        if (row->tokens[i].kind == HA_TOKEN_REGISTER)
            named |= ha_register_bit((unsigned)row->tokens[i].value);
    }
    ha_register_set followed = HA_FOLLOWED_REGISTERS & ~ha_register_bit(form->stack_pointer) &
                               ~ha_register_bit(form->frame_pointer);
    item->reads = item->live = own.reads & followed;
    item->writes = own.writes & followed;
    item->hidden = item->reads & (own.fixed | ~named);
    paths->used |= item->reads | item->writes;
    ha_read_stack_use(paths, index);
    item->is_copy = ha_has_role(row, HA_ROLE_COPY) && !item->reads_memory &&
                    ha_count_registers(item->writes) + item->stores == 1 &&
                    ha_count_registers(item->reads) + item->loads == 1 &&
                    (item->reads != item->writes || !item->reads);
}

static void spread_writes(struct ha_paths *paths, uint32_t start, ha_register_set written)
{
    paths->items[start].written = written;
    paths->items[start].reached = true;
    for (enqueue(paths, start); paths->queued;) {
        uint32_t from = dequeue(paths);
        const struct ha_item_use *here = &paths->items[from];
        ha_register_set kept =
            is_call(paths, from) ? paths->convention->preserved : ~(ha_register_set)0;
        ha_register_set out = (here->written | here->writes) & kept;
        ha_register_set unread = ((here->unread & ~here->reads) | here->writes) & kept;
        ha_each_successor (to, paths->form, from) {
            struct ha_item_use *next = &paths->items[to];
            if (!next->reached || out & ~next->written || unread & ~next->unread)
                enqueue(paths, to);
            next->reached = true;
            next->written |= out;
            next->unread |= unread;
        }
    }
}

static ha_error *find_sources(struct ha_paths *paths)
{
    const struct ha_form *form = paths->form;
    size_t total = 0;
    for (uint32_t from = 0; from < form->count; from++) {
        ha_each_successor (to, form, from)
            paths->items[to].first_source++;
    }
    for (uint32_t i = 0; i <= form->count + 1; i++) {
        total += paths->items[i].first_source;
        paths->items[i].first_source = (uint32_t)total;
    }
    NEED(paths->sources = calloc(total + 1, sizeof *paths->sources));
    for (uint32_t from = 0; from < form->count; from++) {
        ha_each_successor (to, form, from)
            paths->sources[--paths->items[to].first_source] = from;
    }
    return NULL;
}

/* Carries one of the items' sets back, up to the items that write its registers. */
static void spread_back(struct ha_paths *paths, size_t field, ha_register_set lost_in_calls)
{
#define SET_OF(item) (*(ha_register_set *)((char *)(item) + field))
    for (uint32_t i = 0; i <= paths->form->count; i++) {
        if (SET_OF(&paths->items[i]))
            enqueue(paths, i);
    }
    while (paths->queued) {
        struct ha_item_use *here = &paths->items[dequeue(paths)];
        for (uint32_t i = here->first_source; i < here[1].first_source; i++) {
            struct ha_item_use *source = &paths->items[paths->sources[i]];
            ha_register_set more = SET_OF(here) & ~source->writes & ~SET_OF(source) &
                                   ~(is_call(paths, paths->sources[i]) ? lost_in_calls : 0);
            SET_OF(source) |= more;
            if (more)
                enqueue(paths, paths->sources[i]);
        }
    }
#undef SET_OF
}

/* A save stores what the caller left in a register, which is no use of that value. */
static void find_saves(struct ha_paths *paths)
{
    for (uint32_t i = 0; i < paths->form->count; i++) {
        struct ha_item_use *item = &paths->items[i];
        ha_register_set saved = item->reads & ~item->written & paths->convention->preserved;
        item->is_save = saved && !item->writes && (item->stores || item->stack_move);
        paths->saved |= item->is_save ? saved : 0;
    }
}

ha_error *ha_paths_init(struct ha_paths *paths, const struct ha_form *form)
{
    *paths = (struct ha_paths){.form = form, .convention = ha_convention_of(form->code->arch)};
    NEED(paths->items = calloc((size_t)form->count + 2, sizeof *paths->items));
    NEED(paths->queue = calloc((size_t)form->count + 1, sizeof *paths->queue));
    for (uint32_t i = 0; i < form->count; i++)
        read_row(paths, i);
    /* Nothing is known of the way into a handler, or into a case whose table was not read. */
    for (uint32_t i = 0; i < form->count; i++) {
        if (!paths->items[i].reached)
            spread_writes(paths, i, i ? paths->convention->arguments : 0);
    }
    find_saves(paths);
    TRY(find_sources(paths));
    spread_back(paths, offsetof(struct ha_item_use, live), paths->convention->results);
    return ha_lay_out_frame(paths);
}

/* The second result register, as rdx, is nearly always scratch. */
static ha_register_set results_at(const struct ha_paths *paths, const struct ha_item_use *item,
                                  bool in_doubt)
{
    ha_register_set results = paths->convention->results;
    ha_register_set general = results & (ha_register_bit(HA_FIRST_VECTOR_REGISTER) - 1);
    ha_register_set second = general & (general - 1);
    return ((in_doubt ? item->written & ~second : 0) | item->unread) & results;
}

static ha_register_set arguments_at(const struct ha_paths *paths, const struct ha_item_use *item,
                                    bool in_doubt)
{
    const struct ha_convention *convention = paths->convention;
    ha_register_set unused = item->unread & ~(in_doubt ? item->reads : item->live);
    if (!in_doubt)
        return unused & convention->arguments;
    return (item->written & convention->arguments) | (unused & ~convention->preserved);
}

/* Another part of the same function may read anything. */
static bool leads_to_part(const struct ha_instruction *row)
{
    const struct ha_referent *to = &row->reference.to;
    return to->offset || (to->name && strstr(to->name, ".cold"));
}

ha_register_set ha_registers_passed(const struct ha_paths *paths, uint32_t index, bool in_doubt)
{
    const struct ha_form *form = paths->form;
    const struct ha_item_use *use = &paths->items[index];
    const struct ha_item *item = &form->items[index];
    if (is_call(paths, index))
        return arguments_at(paths, use, in_doubt);
    if (item->flow == HA_FLOW_RETURN || index == form->count)
        return results_at(paths, use, in_doubt);
    if (item->target || (item->flow != HA_FLOW_JUMP && item->flow != HA_FLOW_BRANCH) ||
        (item->flow == HA_FLOW_JUMP && ha_item_successor(form, index, 0) != HA_NONE))
        return 0;
    if (leads_to_part(ha_item_row(form, item)))
        return in_doubt ? use->written : 0;
    if (!in_doubt)
        return item->flow == HA_FLOW_JUMP ? arguments_at(paths, use, false) : 0;
    return arguments_at(paths, use, true) | results_at(paths, use, true);
}

void ha_spread_disputes(struct ha_paths *paths)
{
    spread_back(paths, offsetof(struct ha_item_use, disputed), ~paths->convention->preserved);
}

ha_register_set ha_disputed_writes(const struct ha_paths *paths, uint32_t index)
{
    ha_register_set disputed = 0;
    ha_each_successor (to, paths->form, index)
        disputed |= paths->items[to].disputed;
    return disputed & paths->items[index].writes;
}
