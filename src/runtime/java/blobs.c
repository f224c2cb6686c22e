/* Finds and names HotSpot's code while it runs, since its perf map needs an orderly exit. */
#include "runtime/java/hotspot.h"

#include "base/limits.h"
#include "base/map.h"

enum { MAX_HEAPS = 8, MAX_HOPS = 1024, FREE_SEGMENT = 0xff, MAX_SHIFT = 12, MAX_TEXT = 2048 };
enum { MAX_BLOB_NAME = 96 };

struct jvm {
    const struct ha_memory *memory;
    const uint64_t *of;
};

static uint64_t number(const struct jvm *jvm, uint64_t object, enum ha_hotspot_field field,
                       size_t size)
{
    return object ? ha_hotspot_number(jvm->memory, object + jvm->of[field], size) : 0;
}

static uint64_t pointer(const struct jvm *jvm, uint64_t object, enum ha_hotspot_field field)
{
    return number(jvm, object, field, sizeof(uint64_t));
}

/* A heap has a byte for each of its segments, which says how far back to look for the block. */
static uint64_t header_in_heap(const struct jvm *jvm, uint64_t heap, uint64_t address)
{
    uint64_t space = heap + jvm->of[HA_JVM_HEAP_MEMORY];
    uint64_t low = pointer(jvm, space, HA_JVM_SPACE_LOW);
    if (address < low || address >= pointer(jvm, space, HA_JVM_SPACE_HIGH))
        return 0;
    uint64_t shift = number(jvm, heap, HA_JVM_HEAP_SEGMENT_SHIFT, 4);
    uint64_t map = pointer(jvm, heap + jvm->of[HA_JVM_HEAP_SEGMENT_MAP], HA_JVM_SPACE_LOW);
    if (shift > MAX_SHIFT)
        return 0;
    uint64_t segment = (address - low) >> shift, back = 0;
    for (unsigned hop = 0; hop < MAX_HOPS && back != FREE_SEGMENT && back <= segment; hop++) {
        segment -= back;
        back = ha_hotspot_number(jvm->memory, map + segment, 1);
        uint64_t block = low + (segment << shift);
        if (!back)
            return number(jvm, block, HA_JVM_BLOCK_IS_USED, 1) ? block + jvm->of[HA_JVM_BLOCK_SIZE]
                                                               : 0;
    }
    return 0;
}

bool ha_hotspot_find_blob(const struct ha_memory *memory, const struct ha_hotspot_layout *layout,
                          uint64_t address, struct ha_hotspot_blob *blob)
{
    if (!ha_hotspot_knows(layout, HA_JVM_HEAPS, HA_JVM_FIELD_COUNT - 1))
        return false;
    const struct jvm jvm = {memory, layout->of};
    uint64_t array = ha_hotspot_number(memory, jvm.of[HA_JVM_HEAPS], 8), header = 0;
    uint64_t heaps = pointer(&jvm, array, HA_JVM_ARRAY_ITEMS);
    uint64_t count = number(&jvm, array, HA_JVM_ARRAY_LENGTH, 4);
    for (uint64_t i = 0; !header && count <= MAX_HEAPS && i < count; i++)
        header = header_in_heap(&jvm, ha_hotspot_number(memory, heaps + 8 * i, 8), address);
    if (!header)
        return false;
    *blob = ha_hotspot_blob_of(memory, layout, header);
    /* A stub has no method, and whatever lies in that place serves as well. */
    blob->identity = ha_hash_mix(blob->end, pointer(&jvm, header, HA_JVM_METHOD));
    return header < blob->start && blob->start <= address && address < blob->end &&
           blob->end - blob->start <= HA_MAX_FUNCTION_BYTES;
}

static bool is_text(ha_str text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((uint8_t)text.data[i] < ' ')
            return false;
    return text.size;
}

/* Empty if there is no valid symbol. */
static ha_str read_symbol(const struct jvm *jvm, uint64_t symbol, char room[MAX_TEXT])
{
    ha_str text = {room, number(jvm, symbol, HA_JVM_SYMBOL_LENGTH, 2)};
    bool is_valid = text.size <= MAX_TEXT &&
                    jvm->memory->read(jvm->memory->self, symbol + jvm->of[HA_JVM_SYMBOL_BODY], room,
                                      text.size) &&
                    is_text(text);
    return (ha_str){room, is_valid ? text.size : 0};
}

/* "shop/Ledger" is shop.Ledger, and a hidden class's "Ledger+0x10" is Ledger/0x10. */
static void put_class(struct ha_buffer *out, ha_str name)
{
    for (const char *c = name.data; c < name.data + name.size; c++)
        ha_put_char(out, (char)(*c == '/' ? '.' : *c == '+' ? '/' : *c));
}

/* Removes one type from a descriptor such as "I[Ljava/lang/String;". */
static bool put_type(struct ha_buffer *out, ha_str *descriptor)
{
    static const char *const primitives[][2] = {{"Z", "boolean"}, {"B", "byte"},   {"C", "char"},
                                                {"S", "short"},   {"I", "int"},    {"J", "long"},
                                                {"F", "float"},   {"D", "double"}, {"V", "void"}};
    size_t dimensions = 0, kind = 0;
    while (ha_str_skip(descriptor, "["))
        dimensions++;
    while (kind < HA_COUNT(primitives) && !ha_str_skip(descriptor, primitives[kind][0]))
        kind++;
    if (kind < HA_COUNT(primitives))
        ha_put(out, primitives[kind][1]);
    else if (ha_str_skip(descriptor, "L"))
        put_class(out, ha_str_cut(descriptor, ';'));
    else
        return false;
    while (dimensions--)
        ha_put(out, "[]");
    return true;
}

/* "long shop.Ledger.post(int, java.lang.String)" */
static bool put_signature(struct ha_buffer *out, ha_str class, ha_str name, ha_str descriptor)
{
    ha_str parameters = ha_str_cut(&descriptor, ')');
    if (!class.size || !name.size || !ha_str_skip(&parameters, "(") || !put_type(out, &descriptor))
        return false;
    ha_put_char(out, ' ');
    put_class(out, class);
    ha_putf(out, ".%.*s(", HA_STR_ARGS(name));
    while (parameters.size) {
        if (!put_type(out, &parameters))
            return false;
        ha_put(out, parameters.size ? ", " : "");
    }
    ha_put_char(out, ')');
    return !descriptor.size;
}

static bool put_method(struct ha_buffer *out, const struct jvm *jvm, uint64_t method)
{
    uint64_t constants = pointer(jvm, method, HA_JVM_METHOD_CONSTANTS);
    uint64_t pool = pointer(jvm, constants, HA_JVM_POOL);
    uint64_t class = pointer(jvm, pointer(jvm, pool, HA_JVM_POOL_HOLDER), HA_JVM_CLASS_NAME);
    /* A pool's entries follow its fields. */
    uint64_t name =
        pointer(jvm, pool + 8 * number(jvm, constants, HA_JVM_NAME_INDEX, 2), HA_JVM_POOL_SIZE);
    uint64_t descriptor = pointer(jvm, pool + 8 * number(jvm, constants, HA_JVM_SIGNATURE_INDEX, 2),
                                  HA_JVM_POOL_SIZE);
    char room[3][MAX_TEXT];
    return put_signature(out, read_symbol(jvm, class, room[0]), read_symbol(jvm, name, room[1]),
                         read_symbol(jvm, descriptor, room[2]));
}

bool ha_hotspot_put_name(struct ha_buffer *out, const struct ha_memory *memory,
                         const struct ha_hotspot_layout *layout, const struct ha_hotspot_blob *blob)
{
    const struct jvm jvm = {memory, layout->of};
    char room[MAX_BLOB_NAME];
    if (!memory->read(memory->self, pointer(&jvm, blob->header, HA_JVM_BLOB_NAME), room,
                      sizeof room))
        return false;
    ha_str name = {room, strnlen(room, sizeof room)};
    if (ha_str_ends(name, "nmethod"))
        return put_method(out, &jvm, pointer(&jvm, blob->header, HA_JVM_METHOD));
    ha_put_str(out, name);
    return name.size < sizeof room && is_text(name);
}
