/* One function's code, as data for the page. */
#include "analysis/callees.h"
#include "render/html/writer.h"
#include "report/words/causes.h"
#include "report/words/units.h"

/* JSON values that rows refer to by number, each kept once. */
struct pool {
    struct ha_buffer list;
    struct ha_text_map numbers;
};

struct writer {
    struct ha_html *html;
    const struct ha_function *function;
    const struct ha_code *code;
    const struct ha_html_costs *costs;
    struct pool words, files, sources, figures;
    struct ha_buffer value;    /* the next one for a pool */
    struct ha_html value_html; /* writes it */
    struct ha_arena arena;
    uint64_t start;
};

static void pool_deinit(struct pool *pool)
{
    ha_buffer_deinit(&pool->list);
    ha_text_map_deinit(&pool->numbers);
}

static void writer_deinit(struct writer *writer)
{
    ha_html_deinit(&writer->value_html);
    ha_buffer_deinit(&writer->value);
    pool_deinit(&writer->words);
    pool_deinit(&writer->files);
    pool_deinit(&writer->sources);
    pool_deinit(&writer->figures);
    ha_arena_deinit(&writer->arena);
}

static ha_error *move_to_pool(struct writer *writer, struct pool *pool, uint32_t *number)
{
    ha_str value = ha_buffer_str(&writer->value);
    *number = ha_text_map_get(&pool->numbers, value);
    if (*number == HA_NONE) {
        uint32_t *place;
        *number = (uint32_t)pool->numbers.map.count;
        NEED(value.data = ha_arena_str(&writer->arena, value));
        NEED(place = ha_text_map_place(&pool->numbers, value));
        *place = *number;
        ha_json_key(&pool->list, NULL);
        ha_put_str(&pool->list, value);
    }
    NEED(!writer->value.failed && !pool->list.failed && !writer->value_html.safe.failed &&
         !writer->value_html.scratch.failed);
    writer->value.size = 0;
    return NULL;
}

static void put_pool(struct ha_buffer *out, const char *key, const struct pool *pool)
{
    ha_json_open(out, key, '[');
    ha_put_str(out, ha_buffer_str(&pool->list));
    ha_json_close(out, ']');
}

/* A token of the row, or for NULL its mnemonic. */
static ha_error *put_word(struct writer *writer, const struct ha_instruction *row,
                          const struct ha_token *token)
{
    static const char *const kinds[] = {
        [HA_TOKEN_TEXT] = "text",           [HA_TOKEN_REGISTER] = "register",
        [HA_TOKEN_IMMEDIATE] = "immediate", [HA_TOKEN_DISPLACEMENT] = "displacement",
        [HA_TOKEN_ADDRESS] = "address",     [HA_TOKEN_SYMBOL] = "symbol",
        [HA_TOKEN_LABEL] = "label",
    };
    if (token)
        ha_put_token(&writer->value_html.scratch, writer->code, token);
    else
        ha_put_mnemonic(&writer->value_html.scratch, row);
    ha_json_open(&writer->value, NULL, '[');
    ha_html_made(&writer->value_html, NULL);
    ha_json_text(&writer->value, NULL, token ? kinds[token->kind] : "mnemonic");
    if (token && token->kind == HA_TOKEN_REGISTER)
        ha_json_uint(&writer->value, NULL, token->value);
    ha_json_close(&writer->value, ']');
    uint32_t number;
    TRY(move_to_pool(writer, &writer->words, &number));
    ha_json_uint(writer->html->out, NULL, number);
    return NULL;
}

/* Gives HA_NONE if the costs are all zero. */
static ha_error *pool_cost(struct writer *writer, const struct ha_cost *cost, uint32_t *number)
{
    *number = HA_NONE;
    if (writer->code->event_count)
        writer->costs->put(&writer->value_html, NULL, writer->costs->context, cost);
    return writer->value.size ? move_to_pool(writer, &writer->figures, number) : NULL;
}

static ha_error *put_cost(struct writer *writer, const struct ha_cost *cost)
{
    uint32_t number;
    TRY(pool_cost(writer, cost, &number));
    if (number != HA_NONE)
        ha_json_uint(writer->html->out, "cost", number);
    return NULL;
}

/* "getNode, Map.java:570 ← get, Map.java:564": innermost first, without the function's own line. */
static void put_chain(struct ha_buffer *out, const struct ha_source *inner)
{
    for (const struct ha_source *at = inner; at && at->inlined; at = at->caller) {
        ha_putf(out, "%s%s", at == inner ? "" : " ← ", at->inlined);
        if (at->caller && at->file)
            ha_putf(out, ", %s:%u", ha_basename(at->file), at->line);
    }
}

static ha_error *pool_source(struct writer *writer, uint32_t row, uint32_t *number)
{
    const struct ha_source *inner = writer->code->rows[row].source, *source = ha_own_source(inner);
    struct ha_html *html = &writer->value_html;
    uint32_t file, cost = HA_NONE;
    if (writer->code->line_costs)
        TRY(pool_cost(writer, writer->code->own_line_costs[row], &cost));
    ha_html_text(html, NULL, source->file ? source->file : "");
    TRY(move_to_pool(writer, &writer->files, &file));
    ha_json_open(html->out, NULL, '{');
    ha_json_uint(html->out, "file", file);
    ha_json_uint(html->out, "line", source->line);
    ha_put_str(&html->scratch, ha_str_trim(ha_str_of(source->text ? source->text : "")));
    ha_html_made_lines(html, "text");
    if (inner->inlined) {
        put_chain(&html->scratch, inner);
        ha_html_made(html, "inlined");
    }
    if (cost != HA_NONE)
        ha_json_uint(html->out, "cost", cost);
    ha_json_close(html->out, '}');
    return move_to_pool(writer, &writer->sources, number);
}

/* Only where it changes; -1 for none. */
static ha_error *put_source(struct writer *writer, uint32_t index)
{
    const struct ha_instruction *row = &writer->code->rows[index];
    uint32_t number = HA_NONE;
    if (ha_source_same(row->source, index ? row[-1].source : NULL))
        return NULL;
    if (row->source)
        TRY(pool_source(writer, index, &number));
    ha_json_int(writer->html->out, "source", number == HA_NONE ? -1 : (int64_t)number);
    return NULL;
}

static void put_made_if_any(struct ha_html *html, const char *key)
{
    if (html->scratch.size)
        ha_html_made(html, key);
}

/* Where the row leads: to a row, to the function that it names, or to those seen in stacks. */
static void put_ways(struct writer *writer, uint32_t index)
{
    struct ha_html *html = writer->html;
    const struct ha_instruction *row = &writer->code->rows[index];
    const struct ha_referent *referent = &row->reference.to;
    if (row->target != HA_NONE)
        ha_json_uint(html->out, "target", row->target);
    else if (referent->kind == HA_REFERENT_CODE && !row->address_part)
        ha_html_text(html, "callee", referent->name);
    const struct ha_symbol *direct =
        row->target == HA_NONE ? ha_direct_callee(writer->function, row) : NULL;
    if (direct)
        ha_json_address(html->out, "calleeAt", direct->address);
    uint32_t count;
    const struct ha_callee *callees = ha_code_callees(writer->code, index, &count);
    if (!count)
        return;
    ha_json_open(html->out, "reached", '[');
    for (uint32_t i = 0; i < count; i++) {
        ha_json_open(html->out, NULL, '[');
        ha_html_text(html, NULL, callees[i].function->title);
        ha_html_text(html, NULL, ha_function_object(callees[i].function));
        ha_json_close(html->out, ']');
    }
    ha_json_close(html->out, ']');
}

static ha_error *put_extra(struct writer *writer, uint32_t index)
{
    struct ha_html *html = writer->html;
    const struct ha_instruction *row = &writer->code->rows[index];
    if (row->has_address && !(row->has_offset && row->address == writer->start + row->offset))
        ha_json_address(html->out, "address", row->address);
    if (row->label)
        ha_put_label(&html->scratch, row);
    put_made_if_any(html, "label");
    if (row->padding)
        ha_json_bool(html->out, "padding", true);
    put_ways(writer, index);
    if (writer->code->counts && writer->code->counts[index].executions)
        ha_put_quantity(&html->scratch, (double)writer->code->counts[index].executions);
    put_made_if_any(html, "count");
    writer->costs->put_remarks(&html->scratch, writer->costs->context, writer->code, index);
    put_made_if_any(html, "comment");
    TRY(put_source(writer, index));
    return put_cost(writer, ha_row_cost(writer->code, index));
}

static ha_error *put_row(struct writer *writer, uint32_t index)
{
    struct ha_buffer *out = writer->html->out;
    const struct ha_instruction *row = &writer->code->rows[index];
    ha_json_open(out, NULL, '[');
    if (row->has_offset)
        ha_json_uint(out, NULL, row->offset);
    else
        ha_json_text(out, NULL, NULL);
    ha_put_hex_bytes(&writer->html->scratch, row->bytes, row->bytes ? row->size : 0);
    ha_html_made(writer->html, NULL);
    TRY(put_word(writer, row, NULL));
    ha_json_open(out, NULL, '[');
    for (uint16_t i = 0; i < row->token_count; i++)
        TRY(put_word(writer, row, &row->tokens[i]));
    ha_json_close(out, ']');

    size_t without_extra = out->size;
    ha_json_open(out, NULL, '{');
    size_t empty_extra = out->size;
    TRY(put_extra(writer, index));
    if (out->size == empty_extra)
        out->size = without_extra;
    else
        ha_json_close(out, '}');
    ha_json_close(out, ']');
    return NULL;
}

static ha_error *put_blocks(struct writer *writer)
{
    struct ha_buffer *out = writer->html->out;
    ha_json_open(out, "blocks", '[');
    for (uint32_t i = 0; i < writer->code->block_count; i++) {
        const struct ha_block *block = &writer->code->blocks[i];
        ha_json_open(out, NULL, '{');
        ha_json_uint(out, "first", block->first);
        ha_json_open(out, "next", '[');
        for (uint32_t way = 0; way < block->successor_count; way++)
            ha_json_uint(out, NULL, block->successors[way]);
        ha_json_close(out, ']');
        TRY(put_cost(writer, block->cost));
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
    return NULL;
}

static ha_error *put_loops(struct writer *writer)
{
    struct ha_buffer *out = writer->html->out;
    ha_json_open(out, "loops", '[');
    for (uint32_t i = 0; i < writer->code->loop_count; i++) {
        const struct ha_loop *loop = &writer->code->loops[i];
        ha_json_open(out, NULL, '{');
        ha_json_uint(out, "head", loop->head);
        ha_json_uint(out, "depth", loop->depth);
        ha_json_uint(out, "rows", loop->row_count);
        ha_put_loop_counts(&writer->html->scratch, loop);
        put_made_if_any(writer->html, "counts");
        TRY(put_cost(writer, loop->cost));
        ha_json_close(out, '}');
    }
    ha_json_close(out, ']');
    return NULL;
}

static void put_cases(struct ha_buffer *out, const struct ha_code *code)
{
    ha_json_open(out, "cases", '[');
    for (uint32_t i = 0; i < code->case_count; i++)
        ha_putf(out, "%s[%u,%u]", i ? "," : "", code->cases[i].from, code->cases[i].to);
    ha_json_close(out, ']');
}

ha_error *ha_html_code(struct ha_html *html, size_t item, size_t side,
                       const struct ha_function *function, const struct ha_code *code,
                       const struct ha_html_costs *costs)
{
    if (!code->row_count)
        return NULL;
    HA_SCOPED(writer_deinit) struct writer writer = {html, function, code, costs};
    writer.value_html.out = &writer.value;
    ha_html_open_data(html, "code-%zu-%zu", item, side);
    if (code->rows->has_address) {
        writer.start = code->rows->address - (code->rows->has_offset ? code->rows->offset : 0);
        ha_json_address(html->out, "start", writer.start);
    }
    if (code->count_kinds & (HA_HAS_EXACT_COUNTS | HA_HAS_SAMPLED_COUNTS))
        ha_json_bool(html->out, "hasCounts", true);
    ha_json_open(html->out, "rows", '[');
    for (uint32_t row = 0; row < code->row_count; row++)
        TRY(put_row(&writer, row));
    ha_json_close(html->out, ']');
    put_pool(html->out, "words", &writer.words);
    put_pool(html->out, "files", &writer.files);
    put_pool(html->out, "sources", &writer.sources);
    TRY(put_blocks(&writer));
    TRY(put_loops(&writer));
    put_pool(html->out, "costs", &writer.figures);
    put_cases(html->out, code);
    ha_html_close_data(html);
    return NULL;
}
