/* A dump may hold a stub before the runtime has filled it in, only its first bytes, or none. */
#include "live/flow.h"
#include "live/naming/naming.h"
#include "runtime/runtimes.h"

enum { LONGEST_GROWTH = 512 };

/* Up to the next symbol, and within the mapping. */
static struct ha_code_span room_of(const struct ha_program *program, const struct ha_symbol *stub)
{
    const struct ha_image *image = program->image;
    const struct ha_extent *extents = image->extents.items;
    const struct ha_mapping *mapping = ha_process_code_at(&program->process, stub->address);
    uint64_t end = stub->address + stub->size;
    size_t next = HA_FIRST_WHERE(i, image->extents.count, extents[i].start > stub->address);
    uint64_t limit = HA_MIN(end + LONGEST_GROWTH, mapping ? mapping->end : 0);
    if (next < image->extents.count)
        limit = HA_MIN(limit, extents[next].start);
    return (struct ha_code_span){stub->address, HA_MAX(end, limit)};
}

ha_error *ha_read_stub(struct ha_program *program, struct ha_symbol *stub, struct ha_arena *scratch)
{
    struct ha_image *image = program->image;
    struct ha_code_span room = room_of(program, stub), span = {stub->address, stub->address + 1};
    size_t size = room.end - room.start;
    uint8_t *bytes = ha_arena_new(scratch, uint8_t, size);
    NEED(bytes);
    if (ha_image_symbol_at(image, stub->address, HA_LATEST) != stub ||
        !ha_process_read_mapped(&program->process, stub->address, bytes, size))
        return NULL;
    struct ha_decode_request request = {
        .arch = stub->arch, .bytes = bytes, .size = size, .address = stub->address};
    struct ha_code code = {0};
    if (size > stub->size)
        TRY(ha_warn_instead(NULL, ha_decode(program->live->decoder, &request, scratch, &code)));
    bool grows = ha_follow_flow(&code, room, &span) && span.end - stub->address > stub->size;
    if (grows)
        ha_image_grow_symbol(image, stub, span.end - stub->address);
    if (grows || memcmp(bytes, stub->bytes, stub->size) != 0)
        NEED(stub->bytes = ha_arena_copy(&image->arena, bytes, stub->size, 1));
    return NULL;
}

ha_error *ha_add_stub(struct ha_program *program, const struct ha_named_address *helper)
{
    struct ha_image *image = program->image;
    const struct ha_symbol *block = ha_image_symbol_at(image, helper->address, HA_LATEST);
    uint8_t first;
    if ((block && strcmp(block->name, helper->name) == 0) ||
        !ha_process_read_mapped(&program->process, helper->address, &first, 1))
        return NULL;
    struct ha_symbol stub = {.address = helper->address,
                             .size = 1,
                             .born = block ? block->born : 0,
                             .arch = ha_arch_host(),
                             .has_address = true,
                             .has_size = true};
    TRY(ha_name_jit_symbol(&image->arena, ha_str_of(helper->name), &stub));
    NEED((stub.bytes = ha_arena_copy(&image->arena, &first, 1, 1)) &&
         ha_vec_push(&image->symbols, stub));
    TRY(ha_image_index_from(image, image->symbols.count - 1));
    HA_AUTO_ARENA struct ha_arena scratch = {0};
    return ha_read_stub(program, &ha_vec_last(&image->symbols), &scratch);
}
