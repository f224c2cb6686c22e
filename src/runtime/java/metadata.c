/* The names of HotSpot's classes and methods. */
#include "runtime/java/hotspot.h"
#include "runtime/types.h"

ha_str ha_jvm_symbol(struct ha_jvm jvm, uint64_t symbol, char room[HA_JVM_MAX_TEXT])
{
    size_t size = ha_jvm_number(jvm, symbol, HA_JVM_SYMBOL_LENGTH, 2);
    bool is_read =
        size <= HA_JVM_MAX_TEXT &&
        jvm.memory->read(jvm.memory->self, symbol + jvm.layout->of[HA_JVM_SYMBOL_BODY], room, size);
    return (ha_str){room, is_read ? size : 0};
}

static ha_str read_name(struct ha_jvm jvm, uint64_t symbol, char room[HA_JVM_MAX_TEXT])
{
    ha_str text = ha_jvm_symbol(jvm, symbol, room);
    for (size_t i = 0; i < text.size; i++) {
        if ((uint8_t)text.data[i] < ' ')
            text.size = 0;
    }
    return text;
}

/* A pool's entries follow its fields. */
uint64_t ha_jvm_pool_entry(struct ha_jvm jvm, uint64_t pool, uint64_t index)
{
    return pool ? ha_jvm_pointer(jvm, pool + 8 * index, HA_JVM_POOL_SIZE) : 0;
}

uint64_t ha_jvm_pool_of_method(struct ha_jvm jvm, uint64_t method)
{
    return ha_jvm_pointer(jvm, ha_jvm_pointer(jvm, method, HA_JVM_METHOD_CONSTANTS), HA_JVM_POOL);
}

/* "shop/Ledger" is shop.Ledger, and a hidden class's "Ledger+0x10" is Ledger/0x10. */
static void put_class_name(struct ha_buffer *out, ha_str name)
{
    for (size_t i = 0; i < name.size; i++)
        ha_put_char(out, (char)(name.data[i] == '/'   ? '.'
                                : name.data[i] == '+' ? '/'
                                                      : name.data[i]));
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
        put_class_name(out, ha_str_cut(descriptor, ';'));
    else
        return false;
    while (dimensions--)
        ha_put(out, "[]");
    return true;
}

static bool put_signature(struct ha_buffer *out, ha_str class, ha_str name, ha_str descriptor)
{
    ha_str parameters = ha_str_cut(&descriptor, ')');
    if (!class.size || !name.size || !ha_str_skip(&parameters, "(") || !put_type(out, &descriptor))
        return false;
    ha_put_char(out, ' ');
    put_class_name(out, class);
    ha_putf(out, ".%.*s(", HA_STR_ARGS(name));
    while (parameters.size) {
        if (!put_type(out, &parameters))
            return false;
        ha_put(out, parameters.size ? ", " : "");
    }
    ha_put_char(out, ')');
    return !descriptor.size;
}

bool ha_jvm_put_signature(struct ha_buffer *out, struct ha_jvm jvm, uint64_t method)
{
    uint64_t constants = ha_jvm_pointer(jvm, method, HA_JVM_METHOD_CONSTANTS);
    uint64_t pool = ha_jvm_pool_of_method(jvm, method);
    uint64_t class = ha_jvm_pointer(jvm, pool, HA_JVM_POOL_HOLDER);
    uint64_t name = ha_jvm_number(jvm, constants, HA_JVM_NAME_INDEX, 2);
    uint64_t descriptor = ha_jvm_number(jvm, constants, HA_JVM_SIGNATURE_INDEX, 2);
    char room[3][HA_JVM_MAX_TEXT];
    return put_signature(out,
                         read_name(jvm, ha_jvm_pointer(jvm, class, HA_JVM_CLASS_NAME), room[0]),
                         read_name(jvm, ha_jvm_pool_entry(jvm, pool, name), room[1]),
                         read_name(jvm, ha_jvm_pool_entry(jvm, pool, descriptor), room[2]));
}

bool ha_jvm_shorten(struct ha_buffer *out, ha_str signature)
{
    ha_str type = ha_str_cut(&signature, ' ');
    ha_str method = ha_str_slice(signature, 0, ha_str_find(signature, "("));
    if (!ha_str_ends(signature, ")") || ha_str_has(type, ":") || ha_str_has(type, "(") ||
        !ha_str_has(method, ".") || ha_str_has(method, " ") || ha_str_has(method, ":"))
        return false;
    ha_put_str(out, method);
    ha_put_short_types(out, ha_str_from(signature, method.size));
    return true;
}

bool ha_jvm_put_method(struct ha_buffer *out, struct ha_jvm jvm, uint64_t method)
{
    HA_AUTO_FREE struct ha_buffer signature = {0};
    bool is_valid = ha_jvm_put_signature(&signature, jvm, method);
    out->failed |= signature.failed;
    /* Other languages allow names that Java does not, and their code keeps its whole signature. */
    if (is_valid && !ha_jvm_shorten(out, ha_buffer_str(&signature)))
        ha_put_str(out, ha_buffer_str(&signature));
    return is_valid;
}

/* A class says where a subclass must point to it, and is its own subclass. */
static bool is_class(struct ha_jvm jvm, uint64_t class)
{
    uint64_t offset = ha_jvm_number(jvm, class, HA_JVM_CLASS_CHECK_OFFSET, 4);
    return class && ha_jvm_knows(jvm, HA_JVM_CLASS_CHECK_OFFSET, HA_JVM_CLASS_SHIFT) &&
           (offset == jvm.layout->of[HA_JVM_CLASS_SUPER_CACHE] ||
            ha_peek_word(jvm.memory, class + offset) == class);
}

bool ha_jvm_put_class(struct ha_buffer *out, struct ha_jvm jvm, uint64_t class)
{
    char room[HA_JVM_MAX_TEXT];
    if (!is_class(jvm, class))
        return false;
    ha_str name = read_name(jvm, ha_jvm_pointer(jvm, class, HA_JVM_CLASS_NAME), room);
    if (ha_str_starts(name, "["))
        return put_type(out, &name);
    put_class_name(out, name);
    return name.size;
}

/*
 * A byte from 192 on is followed by another, which counts 64 times as much. From Java 20 on, each
 * is one too high, so that none is 0.
 */
uint32_t ha_jvm_read_number(struct ha_jvm jvm, uint64_t *address)
{
    enum { LONGEST = 5, GOES_ON = 192 };
    uint32_t bias = ha_jvm_version(jvm) >= 20, sum = 0, byte = GOES_ON;
    for (unsigned i = 0; i < LONGEST && byte >= GOES_ON; i++) {
        byte = (uint32_t)ha_peek(jvm.memory, (*address)++, 1);
        sum += (byte - bias) << 6 * i;
    }
    return sum;
}
