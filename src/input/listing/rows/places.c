/* Works out the addresses, offsets and sizes that follow from those which a listing prints. */
#include "base/limits.h"
#include "input/listing/rows/rows.h"

enum { LONGEST_INSTRUCTION = 15 };

/* A cold part counts on from the end of the rest. */
static void offsets_from_addresses(const struct ha_rows *rows, struct ha_symbol *symbol)
{
    const struct ha_code *code = rows->code;
    uint64_t start = symbol->address;
    ha_each (row, code->rows, code->row_count) {
        if (row > code->rows && row == code->rows + rows->first_of_part && row[-1].has_offset) {
            symbol->part_offset = row[-1].offset + HA_MAX(row[-1].size, 1);
            symbol->part_address = row->address;
            start = row->address - symbol->part_offset;
        }
        if (row->has_address && row->address - start <= UINT32_MAX) {
            row->has_offset = true;
            row->offset = (uint32_t)(row->address - start);
        }
    }
}

static uint32_t known_size(const struct ha_rows *rows, uint32_t index)
{
    const struct ha_code *code = rows->code;
    const struct ha_instruction *row = &code->rows[index];
    if (row->size)
        return row->size;
    unsigned fixed_size = ha_traits_of(code->arch)->fixed_size;
    if (fixed_size && code->syntax != HA_SYNTAX_GO && !ha_instruction_is_data(row))
        return fixed_size;
    if (index + 1 == code->row_count || rows->extras[index + 1].after_gap || !row->has_address ||
        !row[1].has_address || row[1].address - row->address > LONGEST_INSTRUCTION)
        return 0;
    return (uint32_t)(row[1].address - row->address);
}

/* Counts on from each known offset. False if that contradicts the listing; else stores if asked. */
static bool count_offsets(struct ha_rows *rows, bool store)
{
    const struct ha_draft *draft = &rows->builder->draft;
    struct ha_code *code = rows->code;
    bool known = draft->from_start && known_size(rows, 0);
    uint64_t next = 0;
    for (uint32_t i = 0; i < code->row_count; i++) {
        struct ha_instruction *row = &code->rows[i];
        known &= !rows->extras[i].after_gap && next <= UINT32_MAX;
        if (known && row->has_offset && row->offset != next)
            return false;
        if (row->has_offset)
            next = row->offset;
        known |= row->has_offset;
        uint32_t size = known_size(rows, i);
        if (store && known) {
            row->has_offset = true;
            row->offset = (uint32_t)next;
            row->size = size;
        }
        known &= size > 0;
        next += size;
    }
    return !known || !draft->closed || !draft->symbol.has_size || next == draft->symbol.size;
}

/* Offsets never go down, even where they are unknown, so that rows can be searched by them. */
static void complete_places(struct ha_code *code, const struct ha_symbol *symbol)
{
    uint32_t highest = 0;
    ha_each (row, code->rows, code->row_count) {
        row->has_offset &= row->offset >= highest;
        highest = row->offset = row->has_offset ? row->offset : highest;
        if (row->has_offset && symbol->has_address && !row->has_address) {
            row->has_address = true;
            row->address = symbol->address + row->offset;
        }
    }
}

static bool has_all_bytes(const struct ha_code *code, uint64_t size)
{
    uint64_t next = 0;
    ha_each (row, code->rows, code->row_count) {
        if (!row->bytes || !row->has_offset || row->offset != next)
            return false;
        next += row->size;
    }
    return next == size && size <= HA_MAX_FUNCTION_BYTES;
}

static ha_error *join_bytes(struct ha_rows *rows, struct ha_symbol *symbol)
{
    const struct ha_code *code = rows->code;
    HA_AUTO_FREE HA_VEC(struct ha_region) regions = {0};
    uint8_t *bytes = ha_arena_new(rows->arena, uint8_t, symbol->size);
    NEED(bytes);
    enum ha_arch arch = code->arch;
    ha_each (row, code->rows, code->row_count) {
        memcpy(bytes + row->offset, row->bytes, row->size);
        bool is_data = row->flow == HA_FLOW_STOP &&
                       ha_is_one_of(ha_str_of(row->mnemonic), ".word .short .byte");
        struct ha_region region = {row->offset, is_data ? HA_ARCH_UNKNOWN : code->arch};
        if (region.arch != arch)
            NEED(ha_vec_push(&regions, region));
        arch = region.arch;
    }
    symbol->bytes = bytes;
    symbol->region_count = (uint32_t)regions.count;
    NEED(!regions.count || (symbol->regions = ha_arena_vec(rows->arena, &regions)));
    return NULL;
}

ha_error *ha_place_rows(struct ha_rows *rows)
{
    struct ha_draft *draft = &rows->builder->draft;
    struct ha_symbol *symbol = &draft->symbol;
    struct ha_code *code = rows->code;
    if (!rows->has_places && !ha_traits_of(code->arch)->fixed_size)
        return NULL;
    if (!symbol->has_address && draft->from_start && code->rows[0].has_address) {
        symbol->has_address = true;
        symbol->address = code->rows[0].address;
    }
    if (symbol->has_address)
        offsets_from_addresses(rows, symbol);
    if (count_offsets(rows, false))
        count_offsets(rows, true);
    complete_places(code, symbol);

    const struct ha_instruction *last = &code->rows[code->row_count - 1];
    if (!symbol->has_size && last->has_offset && symbol->has_address) {
        /* Without the last row's bytes this only says how far the rows reach. */
        symbol->size = (uint64_t)last->offset + HA_MAX(last->size, 1);
        symbol->has_size = last->bytes != NULL;
    }
    /* The sections of an object file all start at 0, so its parts cannot be decoded together. */
    if (symbol->part_offset && rows->builder->listing->image->position_independent)
        symbol->part_offset = 0;
    else if (rows->builder->habits.final_bytes && has_all_bytes(code, symbol->size))
        return join_bytes(rows, symbol);
    return NULL;
}
