/* The objects that compiled code refers to, and the static fields in those of classes. */
#include "runtime/java/hotspot.h"

enum { IS_STATIC = 0x8, ARRAY_OF_BYTES_DATA = 4, MAX_FIELDS = 1 << 16 };

uint64_t ha_jvm_widen_class(struct ha_jvm jvm, uint32_t narrow)
{
    return ha_jvm_static(jvm, HA_JVM_CLASS_BASE, 8) +
           ((uint64_t)narrow << ha_jvm_static(jvm, HA_JVM_CLASS_SHIFT, 4) % 32);
}

uint64_t ha_jvm_widen_object(struct ha_jvm jvm, uint32_t narrow)
{
    return ha_jvm_static(jvm, HA_JVM_OBJECT_BASE, 8) +
           ((uint64_t)narrow << ha_jvm_static(jvm, HA_JVM_OBJECT_SHIFT, 4) % 32);
}

/* A compact header is one word, with the class in its top bits; else the class follows that. */
static uint64_t class_of(struct ha_jvm jvm, uint64_t object)
{
    enum { COMPACT_SHIFT = 42 };
    if (ha_jvm_flag(jvm, HA_JVM_HAS_COMPACT_HEADERS))
        return ha_jvm_widen_class(jvm,
                                  (uint32_t)(ha_peek_word(jvm.memory, object) >> COMPACT_SHIFT));
    return ha_jvm_flag(jvm, HA_JVM_HAS_NARROW_CLASSES)
               ? ha_jvm_widen_class(jvm, ha_peek_u32(jvm.memory, object + 8))
               : ha_peek_word(jvm.memory, object + 8);
}

static bool is_called(struct ha_jvm jvm, uint64_t symbol, const char *name)
{
    char room[HA_JVM_MAX_TEXT];
    return ha_str_is(ha_jvm_symbol(jvm, symbol, room), name);
}

static bool is_instance(struct ha_jvm jvm, uint64_t object, const char *class)
{
    return is_called(jvm, ha_jvm_pointer(jvm, class_of(jvm, object), HA_JVM_CLASS_NAME), class);
}

uint64_t ha_jvm_mirrored_class(struct ha_jvm jvm, uint64_t object)
{
    return is_instance(jvm, object, "java/lang/Class")
               ? ha_peek_word(jvm.memory, object + ha_jvm_static(jvm, HA_JVM_MIRROR_CLASS, 4))
               : 0;
}

struct field_walk {
    uint64_t pool, next, left;
    uint64_t name; /* a symbol */
    uint32_t offset, access;
};

static struct field_walk first_field(struct ha_jvm jvm, uint64_t class)
{
    /* An array's class has no fields, and says so by the sign of this number. */
    if ((int32_t)ha_jvm_number(jvm, class, HA_JVM_CLASS_LAYOUT, 4) < 0)
        return (struct field_walk){0};
    struct field_walk walk = {ha_jvm_pointer(jvm, class, HA_JVM_CLASS_POOL),
                              ha_jvm_pointer(jvm, class, HA_JVM_CLASS_FIELDS) +
                                  ARRAY_OF_BYTES_DATA};
    if (jvm.layout->is_known[HA_JVM_CLASS_FIELD_COUNT]) {
        walk.left = ha_jvm_number(jvm, class, HA_JVM_CLASS_FIELD_COUNT, 2);
    } else {
        walk.left = ha_jvm_read_number(jvm, &walk.next) % MAX_FIELDS;
        ha_jvm_read_number(jvm, &walk.next); /* how many the JVM has added after those */
    }
    return walk;
}

/* Six halves of a word: access, name, type, first value, and the offset above a tag of two bits. */
static uint32_t read_plain_field(struct ha_jvm jvm, struct field_walk *walk)
{
    uint64_t field = walk->next;
    walk->next += 6 * sizeof(uint16_t);
    walk->access = ha_peek_u16(jvm.memory, field);
    walk->offset = ha_peek_u32(jvm.memory, field + 8) >> 2;
    return ha_peek_u16(jvm.memory, field + 2);
}

/* Name, type, offset, access, and flags, of which three each bring one more number. */
static uint32_t read_compressed_field(struct ha_jvm jvm, struct field_walk *walk)
{
    enum { OPTIONAL_PARTS = 0x15 };
    uint32_t name = ha_jvm_read_number(jvm, &walk->next);
    ha_jvm_read_number(jvm, &walk->next);
    walk->offset = ha_jvm_read_number(jvm, &walk->next);
    walk->access = ha_jvm_read_number(jvm, &walk->next);
    for (int left = __builtin_popcount(ha_jvm_read_number(jvm, &walk->next) & OPTIONAL_PARTS);
         left--;)
        ha_jvm_read_number(jvm, &walk->next);
    return name;
}

static bool next_field(struct ha_jvm jvm, struct field_walk *walk)
{
    if (!walk->left)
        return false;
    walk->left--;
    uint32_t name = jvm.layout->is_known[HA_JVM_CLASS_FIELD_COUNT]
                        ? read_plain_field(jvm, walk)
                        : read_compressed_field(jvm, walk);
    walk->name = ha_jvm_pool_entry(jvm, walk->pool, name);
    return true;
}

bool ha_jvm_put_static(struct ha_buffer *out, struct ha_jvm jvm, uint64_t class, uint64_t offset)
{
    char room[HA_JVM_MAX_TEXT];
    for (struct field_walk walk = first_field(jvm, class); next_field(jvm, &walk);) {
        if (walk.offset != offset || !(walk.access & IS_STATIC))
            continue;
        ha_str name = ha_jvm_symbol(jvm, walk.name, room);
        bool is_valid = name.size && ha_jvm_put_class(out, jvm, class);
        ha_putf(out, ".%.*s", HA_STR_ARGS(name));
        return is_valid;
    }
    return false;
}

/* Its address, or 0. */
static uint64_t field_of(struct ha_jvm jvm, uint64_t object, const char *name)
{
    for (struct field_walk walk = first_field(jvm, class_of(jvm, object));
         next_field(jvm, &walk);) {
        if (is_called(jvm, walk.name, name))
            return object + walk.offset;
    }
    return 0;
}

/* In the form of a class file, where half of a surrogate pair is a character of its own. */
static bool put_characters(struct ha_buffer *out, struct ha_jvm jvm, uint64_t string)
{
    uint64_t field = field_of(jvm, string, "value");
    uint64_t array = ha_jvm_flag(jvm, HA_JVM_HAS_NARROW_OBJECTS)
                         ? ha_jvm_widen_object(jvm, ha_peek_u32(jvm.memory, field))
                         : ha_peek_word(jvm.memory, field);
    uint64_t header = ha_jvm_flag(jvm, HA_JVM_HAS_COMPACT_HEADERS)  ? 8
                      : ha_jvm_flag(jvm, HA_JVM_HAS_NARROW_CLASSES) ? 12
                                                                    : 16;
    uint64_t size = ha_peek_u32(jvm.memory, array + header), data = array + header + 4;
    size_t width = ha_peek(jvm.memory, field_of(jvm, string, "coder"), 1) ? 2 : 1;
    data += ha_jvm_version(jvm) < 23 ? data % 8 : 0;
    if (size > HA_JVM_MAX_TEXT || !is_instance(jvm, array, "[B"))
        return false;
    for (uint64_t i = 0; i < size; i += width)
        ha_put_utf8(out, (uint32_t)ha_peek(jvm.memory, data + i, width));
    return true;
}

static bool has_literal(struct ha_jvm jvm, uint64_t pool, ha_str text)
{
    enum { STRING = 8 };
    uint64_t tags = ha_jvm_pointer(jvm, pool, HA_JVM_POOL_TAGS) + ARRAY_OF_BYTES_DATA;
    uint64_t count = ha_jvm_number(jvm, pool, HA_JVM_POOL_LENGTH, 4);
    char room[HA_JVM_MAX_TEXT];
    for (uint64_t i = 1; i < count && count <= UINT16_MAX; i++) {
        if (ha_peek(jvm.memory, tags + i, 1) == STRING &&
            ha_str_same(ha_jvm_symbol(jvm, ha_jvm_pool_entry(jvm, pool, i), room), text))
            return true;
    }
    return false;
}

static bool put_literal(struct ha_buffer *out, struct ha_jvm jvm, uint64_t string,
                        struct ha_hotspot_range methods)
{
    if (!put_characters(out, jvm, string))
        return false;
    uint64_t last = 0;
    for (uint64_t at = methods.start; at < methods.end; at += sizeof at) {
        uint64_t pool = ha_jvm_pool_of_method(jvm, ha_peek_word(jvm.memory, at));
        if (pool != last && has_literal(jvm, last = pool, ha_buffer_str(out)))
            return true;
    }
    return false;
}

enum ha_referent_kind ha_jvm_put_object(struct ha_buffer *out, struct ha_jvm jvm, uint64_t object,
                                        struct ha_hotspot_range methods)
{
    if (ha_jvm_put_class(out, jvm, ha_jvm_mirrored_class(jvm, object))) {
        ha_put(out, ".class");
        return HA_REFERENT_CLASS;
    }
    out->size = 0;
    if (is_instance(jvm, object, "java/lang/String") && put_literal(out, jvm, object, methods))
        return HA_REFERENT_STRING;
    out->size = 0;
    ha_put(out, "instance of ");
    return ha_jvm_put_class(out, jvm, class_of(jvm, object)) ? HA_REFERENT_NOTE : HA_REFERENT_NONE;
}
