/*
 * The lines of a compiled method. Each of its positions describes the code up to an offset, and
 * leads to a scope: a method, a bytecode in it, and the scope that it was inlined into.
 */
#include "base/limits.h"
#include "runtime/java/hotspot.h"

enum { POSITION_BYTES = 16, HAS_LINES = 1, MAX_LINES = 1 << 16 };

static const char *const source_folders[] = {
    ".", "./src", "./src/main/java", "./src/test/java", "./src/jmh/java", "./src/main/kotlin",
    NULL};

struct reading {
    struct ha_jvm jvm;
    const struct ha_hotspot_tables *tables;
    struct ha_arena *arena;
    struct ha_map index;                      /* of scopes by offset, and of methods by address */
    HA_VEC(const struct ha_source *) sources; /* a method's has its name and file */
    HA_VEC(struct ha_line) lines;
};

static void reading_deinit(struct reading *reading)
{
    ha_map_deinit(&reading->index);
    ha_vec_free(&reading->sources);
    ha_vec_free(&reading->lines);
}

static int32_t read_signed(struct ha_jvm jvm, uint64_t *address)
{
    uint32_t value = ha_jvm_read_number(jvm, address);
    return (int32_t)(value >> 1 ^ -(value & 1));
}

/*
 * A method's table follows its bytecodes. A byte holds the steps to the next bytecode and line,
 * unless it announces longer ones. It is not sorted.
 */
static uint32_t line_of(struct ha_jvm jvm, uint64_t method, uint32_t wanted)
{
    enum { LONG_STEPS = 0xff };
    uint64_t constants = ha_jvm_pointer(jvm, method, HA_JVM_METHOD_CONSTANTS);
    uint64_t next = constants + jvm.layout->of[HA_JVM_CONSTANTS_SIZE] +
                    ha_jvm_number(jvm, constants, HA_JVM_BYTECODE_SIZE, 2);
    if (!(ha_jvm_number(jvm, constants, HA_JVM_CONSTANTS_FLAGS, 2) & HAS_LINES))
        return 0;
    uint32_t bytecode = 0, line = 0, best_bytecode = 0, best_line = 0, steps;
    for (unsigned i = 0; i < MAX_LINES && (steps = (uint32_t)ha_peek(jvm.memory, next++, 1)); i++) {
        bytecode += steps == LONG_STEPS ? (uint32_t)read_signed(jvm, &next) : steps >> 3;
        line += steps == LONG_STEPS ? (uint32_t)read_signed(jvm, &next) : steps & 7;
        if (bytecode == wanted)
            return line;
        if (bytecode < wanted && bytecode >= best_bytecode) {
            best_bytecode = bytecode;
            best_line = line;
        }
    }
    return best_line;
}

/* "java/util/HashMap.java", or nothing. */
static void put_file(struct ha_buffer *out, struct ha_jvm jvm, uint64_t method)
{
    char room[2][HA_JVM_MAX_TEXT];
    uint64_t pool = ha_jvm_pool_of_method(jvm, method);
    uint64_t index = ha_jvm_number(jvm, pool, HA_JVM_SOURCE_FILE_INDEX, 2);
    uint64_t holder = ha_jvm_pointer(jvm, pool, HA_JVM_POOL_HOLDER);
    ha_str class = ha_jvm_symbol(jvm, ha_jvm_pointer(jvm, holder, HA_JVM_CLASS_NAME), room[0]);
    if (!index)
        return;
    ha_put_str(out, ha_str_slice(class, 0, class.size - ha_str_basename(class).size));
    ha_put_str(out,
               ha_str_basename(ha_jvm_symbol(jvm, ha_jvm_pool_entry(jvm, pool, index), room[1])));
}

static ha_error *keep(struct reading *reading, uint64_t key, struct ha_source source,
                      const struct ha_source **kept)
{
    uint32_t *at = ha_map_place(&reading->index, key, 0);
    NEED(at && (*kept = ha_arena_copy(reading->arena, &source, 1, sizeof source)) &&
         ha_vec_push(&reading->sources, *kept));
    *at = (uint32_t)reading->sources.count - 1;
    return NULL;
}

static const struct ha_source *kept_source(const struct reading *reading, uint64_t key)
{
    uint32_t at = ha_map_get(&reading->index, key, 0);
    return at < reading->sources.count ? reading->sources.items[at] : NULL;
}

/* `found` is NULL if there is no valid method. */
static ha_error *describe_method(struct reading *reading, uint64_t method,
                                 const struct ha_source **found)
{
    HA_AUTO_FREE struct ha_buffer name = {0}, file = {0};
    if ((*found = kept_source(reading, method)) || !ha_jvm_put_method(&name, reading->jvm, method))
        return NULL;
    put_file(&file, reading->jvm, method);
    struct ha_source source = {.inlined = ha_arena_str(reading->arena, ha_buffer_str(&name))};
    NEED(!name.failed && !file.failed && source.inlined &&
         (!file.size || (source.file = ha_arena_str(reading->arena, ha_buffer_str(&file)))));
    return keep(reading, method, source, found);
}

/* `found` is NULL if the scope or one of its callers cannot be read. */
static ha_error *describe_scope(struct reading *reading, uint32_t offset, unsigned depth,
                                const struct ha_source **found)
{
    const struct ha_hotspot_tables *tables = reading->tables;
    if ((*found = kept_source(reading, offset)) || depth >= HA_MAX_INLINE_DEPTH)
        return NULL;
    uint64_t next = tables->scopes + offset;
    uint32_t caller = ha_jvm_read_number(reading->jvm, &next);
    uint64_t slot = 8 * (uint64_t)(ha_jvm_read_number(reading->jvm, &next) - 1);
    /* It is stored one too high, and 0 stands for the method's entry. */
    uint32_t bytecode = ha_jvm_read_number(reading->jvm, &next);
    uint64_t method = slot < tables->metadata.end - tables->metadata.start
                          ? ha_peek_word(reading->jvm.memory, tables->metadata.start + slot)
                          : 0;
    const struct ha_source *own, *outer = NULL;
    TRY(describe_method(reading, method, &own));
    if (own && caller)
        TRY(describe_scope(reading, caller, depth + 1, &outer));
    if (!own || (caller && (!outer || ha_source_depth(outer) + 1 >= HA_MAX_INLINE_DEPTH)))
        return NULL;
    uint32_t line = own->file ? line_of(reading->jvm, method, bytecode - (bytecode > 0)) : 0;
    struct ha_source source = {line ? own->file : NULL, line, NULL, outer ? own->inlined : NULL,
                               outer};
    return keep(reading, offset, source, found);
}

/* Where the call starts that ends at `end`; else `end`. */
static uint32_t start_of_call(const struct reading *reading, uint32_t end)
{
    enum { X86_CALL = 0xe8, X86_CALL_BYTES = 5, AARCH64_CALL = 0x25, AARCH64_CALL_BYTES = 4 };
    const struct ha_memory *memory = reading->jvm.memory;
    uint64_t address = reading->tables->code + end;
    if (memory->arch == HA_ARCH_X86_64)
        return ha_peek(memory, address - X86_CALL_BYTES, 1) == X86_CALL ? end - X86_CALL_BYTES
                                                                        : end;
    return ha_peek(memory, address - 1, 1) >> 2 == AARCH64_CALL ? end - AARCH64_CALL_BYTES : end;
}

/* Without a position for every instruction, those that are there tell only of calls. */
static ha_error *read_positions(struct reading *reading, uint64_t size, bool has_all)
{
    const struct ha_memory *memory = reading->jvm.memory;
    uint32_t start = 0;
    for (uint64_t at = reading->tables->positions.start;
         at + POSITION_BYTES <= reading->tables->positions.end; at += POSITION_BYTES) {
        uint32_t end = ha_peek_u32(memory, at), scope = ha_peek_u32(memory, at + 4);
        const struct ha_source *source = NULL;
        if (end > size || end <= start)
            continue;
        if (scope)
            TRY(describe_scope(reading, scope, 0, &source));
        start = has_all ? start : HA_MAX(start, start_of_call(reading, end));
        if (source && reading->lines.count && ha_vec_last(&reading->lines).offset == start)
            reading->lines.count--;
        NEED(!source || (ha_vec_push(&reading->lines, (struct ha_line){start, 0, *source}) &&
                         ha_vec_push(&reading->lines, (struct ha_line){end})));
        start = end;
    }
    return NULL;
}

static bool is_of_jdk(const char *name)
{
    ha_str text = ha_str_of(name);
    return ha_str_starts(text, "java.") || ha_str_starts(text, "javax.") ||
           ha_str_starts(text, "jdk.") || ha_str_starts(text, "sun.") ||
           ha_str_starts(text, "com.sun.");
}

ha_error *ha_hotspot_read_lines(struct ha_jvm jvm, const struct ha_hotspot_blob *blob,
                                const struct ha_hotspot_tables *tables, struct ha_arena *arena,
                                struct ha_line_table *table)
{
    HA_SCOPED(reading_deinit) struct reading reading = {jvm, tables, arena};
    const struct ha_source *own;
    bool has_all = ha_jvm_flag(jvm, HA_JVM_HAS_ALL_POSITIONS);
    TRY(describe_method(&reading, ha_jvm_pointer(jvm, blob->header, HA_JVM_METHOD), &own));
    TRY(read_positions(&reading, blob->end - blob->start, has_all));
    *table = (struct ha_line_table){ha_arena_vec(arena, &reading.lines), reading.lines.count,
                                    .folders = source_folders,
                                    .is_of_runtime = own && is_of_jdk(own->inlined)};
    NEED(table->lines);
    if (!has_all)
        table->problem = "in Java's code only calls have source lines; for the rest, start it with "
                         "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints";
    else if (own && !own->file && !table->is_of_runtime)
        table->problem = "some Java classes have no source lines; compile them without -g:none";
    return NULL;
}
