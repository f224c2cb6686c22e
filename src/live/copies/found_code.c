#include "live/copies/found_code.h"

#include "live/program.h"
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
         ha_vec_push(&found->functions, (struct ha_found_function){symbol.address, symbol.size}));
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

static ha_error *find_callees(struct ha_program *program, const struct ha_decode_request *request,
                              uint64_t now, struct ha_arena *arena)
{
    struct ha_code code = {0};
    TRY(ha_warn_instead(NULL, ha_decode(program->live->decoder, request, arena, &code)));
    for (uint32_t row = 0, index; row < code.row_count; row++) {
        const struct ha_reference *reference = &code.rows[row].reference;
        if (reference->use == HA_USE_BRANCH &&
            reference->address - request->address >= request->size)
            TRY(find_function(program, reference->address, now, &index));
    }
    return NULL;
}

/* A runtime links a call when it is first made, and again when the callee is recompiled. */
static ha_error *search_calls(struct ha_program *program, struct ha_found_function *function)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    uint8_t *bytes = ha_arena_new(&arena, uint8_t, function->size);
    NEED(bytes);
    if (!ha_process_read(&program->process, function->address, bytes, function->size))
        return NULL;
    uint64_t hash = ha_hash_str((ha_str){(const char *)bytes, function->size});
    if (hash == function->searched_hash)
        return NULL;
    function->searched_hash = hash;
    struct ha_decode_request request = {ha_arch_host(), .bytes = bytes, function->size,
                                        function->address};
    return find_callees(program, &request, function->searched_at, &arena);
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
    return search_calls(program, function);
}
