#include "input/listing/passages.h"

#include "input/listing/rows/style.h"

enum { LINES_AFTER_CLAIM = 300 }; /* are searched for a claim that weighs more */

static const struct ha_dialect *const dialects[] = {HA_DIALECTS};

/* Claims in the order of the table, then suspicions. */
enum { RANKS = 2 * HA_COUNT(dialects) };

/* The first rank before `limit` that the line has, or `limit`. */
static size_t rank_of(ha_str line, size_t limit)
{
    for (size_t rank = 0; line.size && rank < limit; rank++) {
        const struct ha_dialect *dialect = dialects[rank % HA_COUNT(dialects)];
        bool (*test)(ha_str) = rank < HA_COUNT(dialects) ? dialect->claims : dialect->suspects;
        if (test && test(line))
            return rank;
    }
    return limit;
}

bool ha_is_listing_line(ha_str line)
{
    ha_str code = line, label;
    ha_cut_assembly_label(&code, &label);
    return rank_of(line, RANKS) < RANKS || ha_may_be_instruction(code);
}

/* NULL if no dialect claims a line. */
static const struct ha_dialect *detect(const ha_line_list *lines, size_t first, size_t last)
{
    size_t best = RANKS, end = last;
    for (size_t i = first; i < end; i++) {
        size_t found = rank_of(ha_skip_space(lines->items[i]), best);
        if (found < best)
            end = HA_MIN(last, i + LINES_AFTER_CLAIM);
        best = found;
    }
    return best < RANKS ? dialects[best % HA_COUNT(dialects)] : NULL;
}

static bool has_line(const ha_line_list *lines, struct ha_listing_passage block,
                     bool (*test)(ha_str line))
{
    for (size_t i = block.first; test && i < block.end; i++) {
        if (lines->items[i].size && test(ha_skip_space(lines->items[i])))
            return true;
    }
    return false;
}

/* A block without code stays with the document's `usual` dialect, which may have use for it. */
static const struct ha_dialect *dialect_of(const ha_line_list *lines,
                                           struct ha_listing_passage block,
                                           const struct ha_dialect *usual)
{
    bool is_vague = usual == &ha_dialect_objdump || usual == &ha_dialect_assembly;
    if (block.end - block.first == lines->count ||
        (!is_vague &&
         (has_line(lines, block, usual->claims) || has_line(lines, block, usual->suspects))))
        return usual;
    const struct ha_dialect *own = detect(lines, block.first, block.end);
    if (own)
        return own;
    return has_line(lines, block, ha_is_surely_instruction) ? &ha_dialect_assembly : usual;
}

static ha_error *add_block(const ha_line_list *lines, struct ha_listing_passage block,
                           const struct ha_dialect *usual, ha_passage_list *parts)
{
    if (block.first == block.end)
        return NULL;
    if (!block.dialect)
        block.dialect = dialect_of(lines, block, usual);
    if (parts->count && ha_vec_last(parts).dialect == block.dialect)
        ha_vec_last(parts).end = block.end;
    else
        NEED(ha_vec_push(parts, block));
    return NULL;
}

static const struct ha_dialect *begun_by(ha_str line)
{
    for (size_t i = 0; i < HA_COUNT(dialects); i++) {
        if (dialects[i]->begins && dialects[i]->begins(line))
            return dialects[i];
    }
    return NULL;
}

/* A block ends at a fence, or where a paragraph starts with a tool's first line, or its command. */
static ha_error *split(const ha_line_list *lines, const struct ha_dialect *usual,
                       ha_passage_list *parts)
{
    struct ha_listing_passage block = {0};
    for (size_t i = 0, in_paragraph = 0; i < lines->count; i++) {
        ha_str line = lines->items[i];
        bool is_fence = line.size == 3 && ha_str_is(line, HA_FENCE_LINE);
        in_paragraph = line.size && !is_fence ? in_paragraph + 1 : 0;
        const struct ha_dialect *begun = in_paragraph && in_paragraph <= 2 && !usual->quotes_others
                                             ? begun_by(ha_skip_space(line))
                                             : NULL;
        if (!is_fence && (!begun || begun == block.dialect))
            continue;
        block.end = i;
        TRY(add_block(lines, block, usual, parts));
        block = (struct ha_listing_passage){begun, i};
    }
    block.end = lines->count;
    return add_block(lines, block, usual, parts);
}

ha_error *ha_find_dialects(const ha_line_list *lines, const char *name, ha_passage_list *parts)
{
    if (!name) {
        const struct ha_dialect *usual = detect(lines, 0, lines->count);
        return split(lines, usual ? usual : &ha_dialect_assembly, parts);
    }
    HA_AUTO_FREE struct ha_buffer known = {0};
    for (size_t i = 0; i < HA_COUNT(dialects); i++) {
        if (strcmp(dialects[i]->name, name) == 0)
            return add_block(lines, (struct ha_listing_passage){dialects[i], 0, lines->count}, NULL,
                             parts);
        ha_putf(&known, "%s%s", i ? ", " : "", dialects[i]->name);
    }
    return ha_fail("there is no dialect \"%s\"; choose from %s", name, ha_buffer_text(&known));
}
