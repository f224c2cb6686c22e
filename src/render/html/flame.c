/* A flame graph, as data for the page. */
#include "render/html/writer.h"

enum { MAX_FRAMES = 20000 };

struct frame {
    uint32_t node;
    struct ha_cost total[HA_SIDES];
    double weight; /* of all sides */
};

static int heaviest_first(const void *left, const void *right)
{
    const struct frame *a = left, *b = right;
    return a->weight != b->weight ? HA_ORDER(b->weight, a->weight) : HA_ORDER(a->node, b->node);
}

/* One for each node, with its callees' costs added. */
static struct frame *add_up(const struct ha_flame *flame, struct ha_arena *arena)
{
    struct frame *frames = ha_arena_new(arena, struct frame, flame->nodes.count);
    for (uint32_t i = (uint32_t)flame->nodes.count; frames && i-- > 0;) {
        const struct ha_flame_node *node = &flame->nodes.items[i];
        frames[i].node = i;
        for (int side = 0; side < HA_SIDES; side++) {
            ha_cost_add(&frames[i].total[side], node->self[side]);
            if (node->parent != HA_NONE)
                ha_cost_add(&frames[node->parent].total[side], frames[i].total[side]);
        }
    }
    return frames;
}

/* Writes the names that the frames use, and gives each name its number among them, from 1. */
static void put_names(struct ha_html *html, const struct ha_flame *flame,
                      const struct frame *frames, size_t count, uint32_t *numbers)
{
    uint32_t used = 0;
    ha_json_open(html->out, "names", '[');
    for (size_t i = 0; i < count; i++) {
        uint32_t name = flame->nodes.items[frames[i].node].name;
        if (!numbers[name]) {
            numbers[name] = ++used;
            ha_json_open(html->out, NULL, '[');
            ha_html_text(html, NULL, flame->names.items[name].title);
            ha_html_text(html, NULL, flame->names.items[name].object);
            ha_json_close(html->out, ']');
        }
    }
    ha_json_close(html->out, ']');
}

ha_error *ha_html_flame(struct ha_html *html, const struct ha_flame *flame, int sides,
                        ha_frame_writer *put_cost, const void *context)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct frame *frames;
    uint32_t *positions, *name_numbers;
    NEED(frames = add_up(flame, &arena));
    NEED(positions = ha_arena_new(&arena, uint32_t, flame->nodes.count));
    NEED(name_numbers = ha_arena_new(&arena, uint32_t, flame->names.count));
    ha_each (frame, frames, flame->nodes.count) {
        for (int side = 0; side < sides; side++)
            frame->weight += put_cost(&html->scratch, context, side, frame->total[side]);
        html->scratch.size = 0;
    }
    /* No callee outweighs its caller, so parents still come first. */
    ha_sort(frames, flame->nodes.count, sizeof *frames, heaviest_first);
    size_t count =
        HA_FIRST_WHERE(i, HA_MIN(flame->nodes.count, MAX_FRAMES), !(frames[i].weight > 0));
    if (!count)
        return NULL;
    ha_json_open(html->out, "flame", '{');
    put_names(html, flame, frames, count, name_numbers);
    ha_json_open(html->out, "frames", '[');
    for (uint32_t i = 0; i < count; i++) {
        const struct ha_flame_node *node = &flame->nodes.items[frames[i].node];
        positions[frames[i].node] = i;
        ha_json_open(html->out, NULL, '[');
        ha_json_int(html->out, NULL,
                    node->parent == HA_NONE ? -1 : (int64_t)positions[node->parent]);
        ha_json_uint(html->out, NULL, name_numbers[node->name] - 1);
        for (int side = 0; side < sides; side++) {
            struct ha_cost cost = frames[i].total[side];
            ha_json_open(html->out, NULL, '[');
            ha_json_uint(html->out, NULL, cost.samples);
            ha_json_number(html->out, NULL, put_cost(&html->scratch, context, side, cost));
            ha_html_made(html, NULL);
            ha_json_close(html->out, ']');
        }
        ha_json_close(html->out, ']');
    }
    ha_put(html->out, "]}");
    return NULL;
}
