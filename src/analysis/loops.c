/*
 * Loops are the strongly connected parts of the block graph. Cutting the edges into a loop's
 * entries lays bare the loops inside it, so this also serves code with several entries to a loop.
 */
#include "analysis/steps.h"

enum { DEEPEST_LOOP = 12 };

struct node {
    uint32_t order, low; /* Tarjan's; order is 0 until the block is visited */
    uint32_t parent, next_edge;
    uint32_t below;     /* on the stack of open blocks */
    uint32_t component; /* its root block, once it is closed; else HA_NONE */
    uint32_t loop;      /* on a component's root: the loop made of it */
    bool cyclic;        /* on a component's root */
    bool entered;       /* on a component's root: an entry was found */
    bool is_entry;      /* edges to it are cut */
};

struct search {
    struct ha_code *code;
    struct node *nodes;
    uint32_t visited, top;
    HA_VEC(struct ha_loop) loops;
};

static void search_deinit(struct search *search)
{
    ha_vec_free(&search->loops);
}

static bool edge_counts(const struct search *search, uint32_t from, uint32_t to)
{
    return !search->nodes[to].is_entry &&
           search->code->blocks[from].loop == search->code->blocks[to].loop;
}

static void open_block(struct search *search, uint32_t block, uint32_t parent)
{
    struct node *node = &search->nodes[block];
    node->order = node->low = ++search->visited;
    node->parent = parent;
    node->below = search->top;
    search->top = block;
}

static void close_component(struct search *search, uint32_t root)
{
    search->nodes[root].cyclic |= search->top != root;
    for (uint32_t block = HA_NONE; block != root; search->top = search->nodes[block].below) {
        block = search->top;
        search->nodes[block].component = root;
    }
}

/* Takes one step of the depth-first search at `block`, and returns where it goes on. */
static uint32_t step(struct search *search, uint32_t block)
{
    struct node *nodes = search->nodes, *node = &nodes[block];
    const struct ha_block *about = &search->code->blocks[block];
    while (node->next_edge < about->successor_count) {
        uint32_t next = about->successors[node->next_edge++];
        if (!edge_counts(search, block, next))
            continue;
        if (!nodes[next].order) {
            open_block(search, next, block);
            return next;
        }
        node->cyclic |= next == block;
        if (nodes[next].component == HA_NONE)
            node->low = HA_MIN(node->low, nodes[next].order);
    }
    if (node->low == node->order)
        close_component(search, block);
    if (node->parent != HA_NONE)
        nodes[node->parent].low = HA_MIN(nodes[node->parent].low, node->low);
    return node->parent;
}

/* Among the blocks that lie in a loop of this depth; for 0, among all. */
static void find_components(struct search *search, uint32_t depth)
{
    const struct ha_code *code = search->code;
    for (uint32_t i = 0; i < code->block_count; i++)
        search->nodes[i] = (struct node){
            .component = HA_NONE, .loop = HA_NONE, .is_entry = search->nodes[i].is_entry};
    for (uint32_t root = 0; root < code->block_count; root++) {
        uint32_t loop = code->blocks[root].loop;
        if (search->nodes[root].order ||
            (loop < search->loops.count ? search->loops.items[loop].depth : 0) != depth)
            continue;
        open_block(search, root, HA_NONE);
        for (uint32_t block = root; block != HA_NONE;)
            block = step(search, block);
    }
}

static struct node *cycle_of(const struct search *search, uint32_t block)
{
    uint32_t root = search->nodes[block].component;
    return root != HA_NONE && search->nodes[root].cyclic ? &search->nodes[root] : NULL;
}

static void mark_entry(struct search *search, uint32_t block)
{
    struct node *cycle = cycle_of(search, block);
    if (cycle)
        search->nodes[block].is_entry = cycle->entered = true;
}

static void mark_entries(struct search *search)
{
    const struct ha_code *code = search->code;
    mark_entry(search, 0);
    for (uint32_t block = 0; block < code->block_count; block++) {
        const struct ha_block *about = &code->blocks[block];
        /* Filler that nothing reaches falls into a loop without entering it. */
        if (code->rows[about->first].padding && !code->rows[about->first].label && block &&
            !ha_flow_goes_on(code->rows[about->first - 1].flow))
            continue;
        for (uint32_t i = 0; i < about->successor_count; i++) {
            if (search->nodes[about->successors[i]].component != search->nodes[block].component)
                mark_entry(search, about->successors[i]);
        }
    }
}

static ha_error *make_loops(struct search *search, uint32_t depth)
{
    for (uint32_t index = 0; index < search->code->block_count; index++) {
        struct ha_block *block = &search->code->blocks[index];
        struct node *cycle = cycle_of(search, index);
        if (!cycle)
            continue;
        if (cycle->loop == HA_NONE) {
            cycle->loop = (uint32_t)search->loops.count;
            search->nodes[index].is_entry |= !cycle->entered;
            NEED(ha_vec_push(
                &search->loops,
                (struct ha_loop){.head = block->first, .parent = block->loop, .depth = depth}));
        }
        block->loop = cycle->loop;
        search->loops.items[cycle->loop].last = block->first + block->count - 1;
        search->loops.items[cycle->loop].row_count += block->count;
    }
    return NULL;
}

static bool jumps_back(const struct ha_code *code)
{
    for (uint32_t block = 0; block < code->block_count; block++) {
        for (uint32_t i = 0; i < code->blocks[block].successor_count; i++) {
            if (code->blocks[block].successors[i] <= block)
                return true;
        }
    }
    return false;
}

ha_error *ha_find_loops(struct ha_code *code, struct ha_arena *arena)
{
    if (!jumps_back(code))
        return NULL;
    HA_SCOPED(search_deinit) struct search search = {.code = code, .top = HA_NONE};
    NEED(search.nodes = ha_arena_new(arena, struct node, code->block_count));
    for (uint32_t depth = 0; depth < DEEPEST_LOOP; depth++) {
        size_t before = search.loops.count;
        find_components(&search, depth);
        mark_entries(&search);
        TRY(make_loops(&search, depth + 1));
        if (search.loops.count == before)
            break;
    }
    NEED(code->loops = ha_arena_vec(arena, &search.loops));
    code->loop_count = (uint32_t)search.loops.count;
    return NULL;
}
