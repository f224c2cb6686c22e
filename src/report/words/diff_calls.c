/* Which calls rewritten code lost and gained. They tell what it does where its rows are folded. */
#include "base/brackets.h"
#include "base/map.h"
#include "report/words/diff.h"
#include "runtime/runtimes.h"

enum { CALLEES_SHOWN = 6, NAME_PARTS = 2 };

/* "List`1.Add" for "System.Collections.Generic.List`1[[T]].Add(T)". */
static const char *short_name(const char *name, struct ha_arena *arena)
{
    ha_str whole = ha_str_of(name);
    char *text = ha_arena_str(arena, whole);
    size_t size = 0;
    ha_each_part (part, whole, "([") {
        if (text && !part.bracket) {
            memcpy(text + size, part.text.data, part.text.size);
            size += part.text.size;
        }
    }
    if (!text || !size || strstr(name, "operator"))
        return text ? name : NULL;
    text[size] = '\0';
    unsigned parts = 0;
    while (size && !(text[size - 1] == '.' && text[size] >= 'A' && text[size] <= 'Z' &&
                     ++parts == NAME_PARTS))
        size--;
    return text + size;
}

struct callee {
    const char *name;
    uint32_t order, calls[HA_SIDES];
};

struct callees {
    struct ha_arena arena;
    struct ha_text_map index;
    HA_VEC(struct callee) all;
};

static void callees_deinit(struct callees *callees)
{
    ha_arena_deinit(&callees->arena);
    ha_text_map_deinit(&callees->index);
    ha_vec_free(&callees->all);
}

static bool count_calls(struct callees *callees, const struct ha_code *code, int side)
{
    ha_each (row, code->rows, code->row_count) {
        const struct ha_referent *to = &row->reference.to;
        if (row->flow != HA_FLOW_CALL || to->kind != HA_REFERENT_CODE || to->positional)
            continue;
        const char *name = short_name(to->name, &callees->arena);
        uint32_t *place = name ? ha_text_map_place(&callees->index, ha_str_of(name)) : NULL;
        uint32_t next = (uint32_t)callees->all.count;
        if (!place ||
            (*place == HA_NONE && !ha_vec_push(&callees->all, (struct callee){name, next})))
            return false;
        *place = HA_MIN(*place, next);
        callees->all.items[*place].calls[side]++;
    }
    return true;
}

/* A runtime's helpers say less about the source than its own calls do. */
static uint32_t weight_of(const struct callee *callee)
{
    bool is_helper = ha_is_runtime_helper(ha_str_of(callee->name));
    return is_helper ? 0 : callee->calls[HA_BASE] + callee->calls[HA_NEW];
}

static int most_called_first(const void *left, const void *right)
{
    const struct callee *a = left, *b = right;
    uint32_t x = weight_of(a), y = weight_of(b);
    return x != y ? HA_ORDER(y, x) : HA_ORDER(a->order, b->order);
}

static void put_only_in(struct ha_buffer *out, const struct callees *callees, int side)
{
    static const char *const titles[] = {"only base calls ", "only new calls "};
    uint32_t count = 0;
    ha_vec_each (callee, &callees->all) {
        if (callee->calls[!side] || count++ >= CALLEES_SHOWN)
            continue;
        ha_putf(out, "%s%s", count == 1 ? titles[side] : ", ", callee->name);
        if (callee->calls[side] > 1)
            ha_putf(out, " ×%u", callee->calls[side]);
    }
    if (count > CALLEES_SHOWN)
        ha_putf(out, " and %u more", count - CALLEES_SHOWN);
    ha_put(out, count ? "\n" : "");
}

void ha_put_changed_calls(struct ha_buffer *out, const struct ha_pair_code *code)
{
    HA_SCOPED(callees_deinit) struct callees callees = {0};
    for (int side = 0; side < HA_SIDES; side++)
        out->failed |= !count_calls(&callees, &code->code[side], side);
    ha_vec_sort(&callees.all, most_called_first);
    for (int side = 0; side < HA_SIDES; side++)
        put_only_in(out, &callees, side);
}
