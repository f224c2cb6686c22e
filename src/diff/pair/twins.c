/*
 * Stripped functions of the same code differ only in what they refer to. They are told apart as the
 * nodes of two graphs are: by their constants, by what they call, and by what is paired already.
 */
#include "diff/align/sequence.h"
#include "diff/pair/likeness.h"

enum { COLOUR_ROUNDS = 4, MOST_TRIED = 4096, DEEPEST_TABLE = 2 };

/* A function or a variable. Both sides' are in one list. */
struct node {
    struct ha_unit *unit; /* NULL for a variable */
    int side;
    uint32_t partner;
    uint64_t colour;      /* of its own code and constants */
    uint64_t deep_colour; /* and of those that it reaches */
    uint32_t first_edge, edge_count;
    uint32_t last_use; /* among the edges, or HA_NONE */
};

struct edge {
    uint32_t from, to;
    uint32_t earlier_use; /* of the same node */
};

struct graph {
    struct ha_diff_state *state;
    HA_VEC(struct node) nodes;
    HA_VEC(struct edge) edges;
    struct ha_map node_of_address;
    HA_VEC(uint32_t) paired; /* the base's nodes, in the order in which they found partners */
    size_t followed;         /* of those */
    struct ha_arena scratch;
};

static void graph_deinit(struct graph *graph)
{
    ha_vec_free(&graph->nodes);
    ha_vec_free(&graph->edges);
    ha_map_deinit(&graph->node_of_address);
    ha_vec_free(&graph->paired);
    ha_arena_deinit(&graph->scratch);
}

static ha_error *node_at(struct graph *graph, int side, const struct ha_image *image,
                         uint64_t address, uint32_t *index)
{
    uint32_t *place =
        ha_map_place(&graph->node_of_address, (uintptr_t)image + (unsigned)side, address);
    NEED(place);
    if (*place == HA_NONE) {
        NEED(ha_vec_push(&graph->nodes,
                         (struct node){.side = side, .partner = HA_NONE, .last_use = HA_NONE}));
        *place = (uint32_t)graph->nodes.count - 1;
    }
    *index = *place;
    return NULL;
}

static ha_error *add_edge(struct graph *graph, uint32_t from, uint64_t address, bool is_code)
{
    const struct ha_image *image = graph->nodes.items[from].unit->function->image;
    const struct ha_symbol *callee = is_code ? ha_image_symbol_at(image, address, HA_LATEST) : NULL;
    uint32_t to;
    TRY(node_at(graph, graph->nodes.items[from].side, image, callee ? callee->address : address,
                &to));
    NEED(ha_vec_push(&graph->edges, (struct edge){from, to, graph->nodes.items[to].last_use}));
    graph->nodes.items[to].last_use = (uint32_t)graph->edges.count - 1;
    graph->nodes.items[from].edge_count++;
    return NULL;
}

/* Of the bytes that are neither zeros nor pointers. */
static uint64_t hash_of_bytes(const struct ha_data *data)
{
    uint64_t hash = 0;
    for (uint64_t at = 0, link = 0; data->bytes && at < data->size; at++) {
        if (link < data->link_count && data->links[link].offset <= at)
            at += HA_MAX(data->links[link].size, 1) - 1, link++;
        else if (data->bytes[at])
            hash = ha_hash_mix(hash, at << 8 | data->bytes[at]);
    }
    return hash;
}

/* A constant becomes part of the function's colour, and what it points to of its edges. */
static ha_error *add_data(struct graph *graph, uint32_t from, struct ha_data_use use,
                          unsigned depth)
{
    enum { MOST_LINKS = 64, MOST_BYTES = 4096 };
    const struct ha_function *function = graph->nodes.items[from].unit->function;
    struct ha_data data;
    TRY(ha_find_data(&graph->state->inquiry.finder,
                     (struct ha_data_user){function->image, function->symbol}, use, &graph->scratch,
                     &data));
    data.size = HA_MIN(data.size, MOST_BYTES);
    uint64_t colour = hash_of_bytes(&data);
    if (!data.is_constant)
        TRY(add_edge(graph, from, use.address, false));
    for (uint32_t i = 0; data.is_constant && i < HA_MIN(data.link_count, MOST_LINKS); i++) {
        const struct ha_reference *to = &data.links[i].to;
        if (to->to.name && !to->to.positional)
            colour = ha_mix_text(colour, to->to.name);
        else if (to->to.kind == HA_REFERENT_CODE && to->has_address)
            TRY(add_edge(graph, from, to->address, true));
        else if (ha_may_be_to_data(to) && depth < DEEPEST_TABLE && (!depth || !i))
            TRY(add_data(graph, from, ha_use_of_whole(to), depth + 1));
    }
    graph->nodes.items[from].colour = ha_hash_mix(graph->nodes.items[from].colour, colour);
    return NULL;
}

static ha_error *add_unit(struct graph *graph, int side, struct ha_unit *unit)
{
    const struct ha_fingerprint *print = unit->fingerprint;
    uint32_t index = 0;
    TRY(node_at(graph, side, unit->function->image, unit->function->symbol->address, &index));
    struct node *node = &graph->nodes.items[index];
    if (node->unit)
        return NULL;
    node->unit = unit;
    node->colour = ha_hash_mix(print->exact_digest, unit->binary_key);
    node->first_edge = (uint32_t)graph->edges.count;
    ha_arena_reset(&graph->scratch);
    ha_each (one, print->nameless, print->nameless_count)
        TRY(one->is_code ? add_edge(graph, index, one->use.address, true)
                         : add_data(graph, index, one->use, 0));
    return NULL;
}

static struct node *target_of(const struct graph *graph, const struct node *node, uint32_t edge)
{
    return &graph->nodes.items[graph->edges.items[node->first_edge + edge].to];
}

static ha_error *deepen_colours(struct graph *graph)
{
    HA_AUTO_FREE uint64_t *next = calloc(graph->nodes.count + 1, sizeof *next);
    NEED(next);
    for (unsigned round = 0; round <= COLOUR_ROUNDS; round++) {
        ha_vec_each (node, &graph->nodes) {
            uint64_t colour = node->colour;
            for (uint32_t i = 0; round && i < node->edge_count; i++)
                colour = ha_hash_mix(colour, target_of(graph, node, i)->deep_colour);
            next[node - graph->nodes.items] = colour;
        }
        ha_vec_each (node, &graph->nodes)
            node->deep_colour = next[node - graph->nodes.items];
    }
    return NULL;
}

/* Does nothing unless both are alone and alike. Units may be partners already. */
static ha_error *pair(struct graph *graph, struct node *a, struct node *b)
{
    bool are_partners = a->unit && b->unit && a->unit->partner == b->unit;
    bool is_taken = (a->unit && a->unit->partner) || (b->unit && b->unit->partner);
    if (a->partner != HA_NONE || b->partner != HA_NONE ||
        (!are_partners && (is_taken || a->colour != b->colour)))
        return NULL;
    a->partner = (uint32_t)(b - graph->nodes.items);
    b->partner = (uint32_t)(a - graph->nodes.items);
    if (a->unit && b->unit)
        ha_pair_up(a->unit, b->unit);
    NEED(ha_vec_push(&graph->paired, b->partner));
    return NULL;
}

static ha_error *pair_unique(struct graph *graph, const struct ha_unique *unique)
{
    ha_vec_each (holders, &unique->keys) {
        if (ha_is_unique(holders))
            TRY(pair(graph, &graph->nodes.items[holders->at[HA_BASE]],
                     &graph->nodes.items[holders->at[HA_NEW]]));
    }
    return NULL;
}

/* Pairs the functions that are each side's only one of their kind to use the node so. */
static ha_error *pair_users(struct graph *graph, const struct node *base)
{
    HA_AUTO_UNIQUE struct ha_unique unique = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        const struct node *node = side == HA_BASE ? base : &graph->nodes.items[base->partner];
        for (uint32_t at = node->last_use; at != HA_NONE; at = graph->edges.items[at].earlier_use) {
            const struct node *user = &graph->nodes.items[graph->edges.items[at].from];
            if (!user->unit->partner)
                TRY(ha_unique_add(&unique, ha_hash_mix(user->deep_colour, at - user->first_edge),
                                  side, graph->edges.items[at].from));
        }
    }
    return pair_unique(graph, &unique);
}

static ha_error *follow_pairs(struct graph *graph)
{
    while (graph->followed < graph->paired.count) {
        const struct node *a = &graph->nodes.items[graph->paired.items[graph->followed++]];
        const struct node *b = &graph->nodes.items[a->partner];
        for (uint32_t i = 0; a->colour == b->colour && i < HA_MIN(a->edge_count, b->edge_count);
             i++)
            TRY(pair(graph, target_of(graph, a, i), target_of(graph, b, i)));
        TRY(pair_users(graph, a));
    }
    return NULL;
}

static bool is_open(const struct node *node)
{
    return node->unit && !node->unit->partner && ha_is_nameless(node->unit);
}

static ha_error *pair_by_colour(struct graph *graph, bool is_deep)
{
    HA_AUTO_UNIQUE struct ha_unique unique = {0};
    ha_vec_each (node, &graph->nodes) {
        if (is_open(node))
            TRY(ha_unique_add(&unique, is_deep ? node->deep_colour : node->colour, node->side,
                              (uint32_t)(node - graph->nodes.items)));
    }
    return pair_unique(graph, &unique);
}

/* Whether what is paired of the things that the two refer to is paired with each other. */
static bool agree(const struct graph *graph, const struct node *a, const struct node *b)
{
    bool agrees = a->edge_count == b->edge_count;
    for (uint32_t i = 0; agrees && i < a->edge_count; i++) {
        const struct node *x = target_of(graph, a, i), *y = target_of(graph, b, i);
        agrees =
            x->partner == HA_NONE ? y->partner == HA_NONE : &graph->nodes.items[x->partner] == y;
    }
    return agrees;
}

static int by_colour_and_place(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->deep_colour != b->deep_colour)
        return HA_ORDER(a->deep_colour, b->deep_colour);
    return a->side != b->side ? HA_ORDER(a->side, b->side) : HA_ORDER(a->unit, b->unit);
}

/* Nothing tells the rest apart, so any choice will do that the later ones keep to. */
static ha_error *break_ties(struct graph *graph)
{
    HA_AUTO_FREE HA_VEC(struct node *) open = {0};
    ha_vec_each (node, &graph->nodes)
        NEED(!is_open(node) || ha_vec_push(&open, node));
    ha_vec_sort(&open, by_colour_and_place);
    for (size_t i = 0, first = 0; i < open.count; i++) {
        struct node *a = open.items[i];
        first = HA_MAX(first, i);
        while (first < open.count && open.items[first]->deep_colour == a->deep_colour &&
               (open.items[first]->side == HA_BASE || !is_open(open.items[first])))
            first++;
        for (size_t k = first;
             a->side == HA_BASE && is_open(a) && k < HA_MIN(open.count, first + MOST_TRIED) &&
             open.items[k]->deep_colour == a->deep_colour;
             k++) {
            if (agree(graph, a, open.items[k]))
                TRY(pair(graph, a, open.items[k]));
        }
        TRY(follow_pairs(graph));
    }
    return NULL;
}

static bool is_linked(const struct ha_unit *unit)
{
    return unit->function->image->kind == HA_IMAGE_ELF && !unit->function->image->relocatable &&
           !unit->problem;
}

/* Those that were paired by name lead to the others too. */
static ha_error *build(struct graph *graph)
{
    struct ha_side_state *sides = graph->state->sides;
    HA_AUTO_FREE ha_unit_list base = {0}, changed = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &sides[side].units)
            NEED(unit->fingerprint || !unit->partner || !is_linked(unit) ||
                 ha_vec_push(side ? &changed : &base, unit));
    }
    TRY(ha_take_fingerprints(graph->state, (ha_unit_list[]){base, changed}));
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &sides[side].units) {
            if (is_linked(unit) && unit->fingerprint)
                TRY(add_unit(graph, side, unit));
        }
    }
    return deepen_colours(graph);
}

static bool has_twins(const struct ha_diff_state *state)
{
    unsigned counts[HA_SIDES] = {0};
    for (int side = 0; side < HA_SIDES; side++) {
        ha_vec_each (unit, &state->sides[side].units)
            counts[side] +=
                !unit->partner && ha_is_nameless(unit) && is_linked(unit) && unit->fingerprint;
    }
    return counts[HA_BASE] && counts[HA_NEW] && counts[HA_BASE] + counts[HA_NEW] > 2;
}

ha_error *ha_pair_twins(struct ha_diff_state *state)
{
    if (!has_twins(state))
        return NULL;
    HA_SCOPED(graph_deinit) struct graph graph = {state};
    TRY(build(&graph));
    for (uint32_t i = 0; i < graph.nodes.count; i++) {
        const struct ha_unit *unit = graph.nodes.items[i].unit,
                             *other = unit ? unit->partner : NULL;
        uint32_t at =
            other && graph.nodes.items[i].side == HA_BASE
                ? ha_map_get(&graph.node_of_address, (uintptr_t)other->function->image + HA_NEW,
                             other->function->symbol->address)
                : HA_NONE;
        if (at != HA_NONE)
            TRY(pair(&graph, &graph.nodes.items[i], &graph.nodes.items[at]));
    }
    TRY(pair_by_colour(&graph, true));
    TRY(follow_pairs(&graph));
    TRY(pair_by_colour(&graph, false));
    TRY(follow_pairs(&graph));
    return break_ties(&graph);
}
