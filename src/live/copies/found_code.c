#include "live/copies/found_code.h"

#include "live/program.h"
#include "model/facts.h"
#include "runtime/runtimes.h"
#include "sampler/clock.h"

void ha_found_code_deinit(struct ha_found_code *found)
{
    ha_vec_free(&found->functions);
    ha_map_deinit(&found->function_of_start);
}

static ha_error *add_function(struct ha_program *program, struct ha_symbol symbol)
{
    struct ha_found_code *found = &program->copies.found;
    TRY(ha_program_need_image(program, "anonymous"));
    TRY(ha_name_jit_symbol(&program->image->arena, ha_str_of(symbol.name), &symbol));
    uint32_t *index = ha_map_place(&found->function_of_start, symbol.address, 0);
    NEED(index && ha_vec_push(&program->image->symbols, symbol) &&
         ha_vec_push(&found->functions,
                     (struct ha_found_function){(uint32_t)program->image->symbols.count - 1}));
    *index = (uint32_t)found->functions.count - 1;
    return NULL;
}

/* `index` is HA_NONE if no runtime has a function there. */
static ha_error *find_function(struct ha_program *program, uint64_t address, uint64_t now,
                               uint32_t *index)
{
    struct ha_found_code *found = &program->copies.found;
    struct ha_symbol symbol = {.problem = "its code could not be copied while it ran",
                               .arch = ha_arch_host(),
                               .has_address = true,
                               .has_size = true};
    ha_vec_each (hosted, &program->runtimes) {
        if (hosted->runtime->find_code && !symbol.size)
            TRY(hosted->runtime->find_code(hosted->reader, address, now, &program->live->arena,
                                           &symbol));
    }
    if (symbol.name) {
        /* Any earlier copy, even of this look, may hold what was there before. */
        symbol.born = ha_now();
        TRY(add_function(program, symbol));
        TRY(ha_snapshots_copy(&program->copies.snapshots, symbol.address, symbol.size,
                              symbol.born));
    }
    *index = symbol.size ? ha_map_get(&found->function_of_start, symbol.address, 0) : HA_NONE;
    return NULL;
}

static struct ha_symbol *symbol_of(struct ha_program *program, uint32_t function)
{
    return &program->image->symbols.items[program->copies.found.functions.items[function].symbol];
}

/* A method has its name noted now, since other code may have been there, or come there later. */
static ha_error *find_callee(struct ha_program *program, uint32_t caller, uint64_t address,
                             uint64_t now)
{
    uint32_t index;
    TRY(find_function(program, address, now, &index));
    if (index == HA_NONE || !symbol_of(program, caller)->tier)
        return NULL;
    const struct ha_symbol *callee = symbol_of(program, index);
    struct ha_facts *facts = ha_image_facts(program->image, symbol_of(program, caller));
    NEED(facts);
    struct ha_referent referent = {HA_REFERENT_CODE, .name = callee->name,
                                   .offset = (int64_t)(address - callee->address)};
    return ha_facts_add_name(facts, (struct ha_fact_name){address, HA_USE_BRANCH, referent});
}

/* A runtime links a call when it is first made, and again when the callee is recompiled. */
static ha_error *search_calls(struct ha_program *program, uint32_t index, uint64_t now)
{
    struct ha_found_function *function = &program->copies.found.functions.items[index];
    const struct ha_symbol *symbol = symbol_of(program, index);
    HA_AUTO_ARENA struct ha_arena arena = {0};
    uint8_t *bytes = ha_arena_new(&arena, uint8_t, symbol->size);
    NEED(bytes);
    if (!ha_process_read(&program->process, symbol->address, bytes, symbol->size))
        return NULL;
    uint64_t hash = ha_hash_str((ha_str){(const char *)bytes, symbol->size});
    if (hash == function->searched_hash)
        return NULL;
    function->searched_hash = hash;
    struct ha_decode_request request = {ha_arch_host(), .bytes = bytes, symbol->size,
                                        symbol->address};
    struct ha_code code = {0};
    TRY(ha_warn_instead(NULL, ha_decode(program->live->decoder, &request, &arena, &code)));
    ha_each (row, code.rows, code.row_count) {
        const struct ha_reference *reference = &row->reference;
        if (reference->use == HA_USE_BRANCH && reference->address - request.address >= request.size)
            TRY(find_callee(program, index, reference->address, now));
    }
    return NULL;
}

ha_error *ha_find_sampled_code(struct ha_program *program, uint64_t address, uint64_t now)
{
    uint32_t index;
    TRY(find_function(program, address, now, &index));
    struct ha_found_function *function =
        index == HA_NONE ? NULL : &program->copies.found.functions.items[index];
    if (!function || function->searched_at == now)
        return NULL;
    function->searched_at = now;
    return search_calls(program, index, now);
}
