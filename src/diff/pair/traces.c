#include "diff/pair/traces.h"

#include "analysis/analysis.h"
#include "base/brackets.h"
#include "diff/names.h"
#include "isa/descriptor.h"

enum { BUCKETS = 256 };

/* "sum" of "shop::Cart<int>::sum(int) const [clone .isra.0]" */
static ha_str last_word(const char *name)
{
    ha_str word = {0};
    ha_each_part (part, ha_str_of(name), "<([") {
        if (part.bracket == '(' && word.size)
            break;
        word = part.bracket ? word : part.text;
    }
    size_t start = word.size;
    while (start && !strchr(": ", word.data[start - 1]))
        start--;
    word = ha_str_from(word, start);
    return ha_str_cut(&word, '.');
}

/* Debug information may give a static function only its own short name. */
static bool is_same_function(const char *inlined, const char *name)
{
    return ha_stem_key(inlined, false) == ha_stem_key(name, false) ||
           (!strpbrk(inlined, "(:.") && ha_str_same(last_word(inlined), last_word(name)));
}

double ha_inlined_share(const struct ha_code *code, uint32_t event, const char *name)
{
    double all = 0, found = 0;
    for (uint32_t row = 0; row < code->row_count; row++) {
        double samples = (double)ha_row_cost(code, row)[event].samples;
        const struct ha_source *source = samples > 0 ? code->rows[row].source : NULL;
        while (source && !(source->inlined && is_same_function(source->inlined, name)))
            source = source->caller;
        all += samples;
        found += source ? samples : 0;
    }
    return all > 0 ? found / all : 0;
}

bool ha_tells_of_inlining(const struct ha_code *code)
{
    for (uint32_t row = 0; row < code->row_count; row++) {
        if (code->rows[row].source && code->rows[row].source->caller)
            return true;
    }
    return false;
}

uint32_t ha_find_warm_call(const struct ha_code *code, uint32_t event, const char *name)
{
    uint32_t call = ha_find_call(code, name);
    bool is_warm =
        call != HA_NONE && code->blocks[ha_code_block_of(code, call)].cost[event].samples;
    return is_warm ? call : HA_NONE;
}

static bool is_operation(const struct ha_instruction *row)
{
    return row->flow == HA_FLOW_NEXT && !row->padding && !ha_has_role(row, HA_ROLE_COPY) &&
           !ha_has_role(row, HA_ROLE_PUSH) && !ha_has_role(row, HA_ROLE_POP);
}

static unsigned bucket_of(const struct ha_instruction *row)
{
    return ha_hash_str(ha_str_of(row->mnemonic)) % BUCKETS;
}

bool ha_gained_instructions_of(const struct ha_code *now, const struct ha_code *before,
                               const struct ha_code *callee, uint32_t event)
{
    int gained[BUCKETS] = {0};
    unsigned wanted = 0, found = 0;
    for (uint32_t row = 0; row < now->row_count; row++)
        gained[bucket_of(&now->rows[row])]++;
    for (uint32_t row = 0; row < before->row_count; row++)
        gained[bucket_of(&before->rows[row])]--;
    for (uint32_t row = 0; row < callee->row_count; row++) {
        if (!is_operation(&callee->rows[row]) ||
            !callee->blocks[ha_code_block_of(callee, row)].cost[event].samples)
            continue;
        wanted++;
        found += gained[bucket_of(&callee->rows[row])]-- > 0;
    }
    return wanted && 5 * found >= 3 * wanted;
}

bool ha_has_same_operations(const struct ha_code *a, const struct ha_code *b)
{
    for (uint32_t i = 0, j = 0;; i++, j++) {
        while (i < a->row_count && a->rows[i].padding)
            i++;
        while (j < b->row_count && b->rows[j].padding)
            j++;
        if (i == a->row_count || j == b->row_count)
            return i == a->row_count && j == b->row_count;
        if (strcmp(a->rows[i].mnemonic, b->rows[j].mnemonic) != 0)
            return false;
    }
}
