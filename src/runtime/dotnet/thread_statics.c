/*
 * Names the thread-static fields in x86-64 code. It gets the start of a class's fields by a number,
 * which it passes to a helper, at least where its quick way fails. Both ways then go on alike.
 */
#include "runtime/addresses.h"
#include "runtime/dotnet/clr.h"

enum { REACH = 64, MOST_HOLDERS = 8 };
/* From .NET 9 on, a number has a kind in its top byte. Small fields lie in the thread's own block.
 */
enum { NUMBER_MASK = 0xffffff, IN_BLOCK = 2 };
/* .NET 8 numbers the classes in two of its domain's pairs of maps. */
enum { VALUE_MAPS_ON_8 = 1976, REFERENCE_MAPS_ON_8 = 2240 };

/* What a call gives. */
struct base {
    uint64_t table; /* the class; 0 for the thread's own block */
    bool has_references;
};

/* A register or a stack slot that points this far past the base. */
struct holder {
    uint64_t place, distance;
};

struct trail {
    struct holder holders[MOST_HOLDERS];
    size_t count;
};

struct operand {
    enum { OTHER, REGISTER, NUMBER, MEMORY } kind;
    uint64_t value; /* a register's family, also of a base register; or the number */
    uint64_t displacement;
};

static struct operand operand_of(const struct ha_instruction *row, unsigned index)
{
    struct operand operand = {0};
    ha_each (t, row->tokens, row->token_count) {
        if (t->operand != index || t->kind == HA_TOKEN_TEXT)
            continue;
        if (t->kind == HA_TOKEN_DISPLACEMENT)
            operand.displacement = t->value;
        else if (operand.kind || (t->in_memory && t->kind != HA_TOKEN_REGISTER))
            return (struct operand){0};
        else
            operand = (struct operand){t->in_memory                   ? MEMORY
                                       : t->kind == HA_TOKEN_REGISTER ? REGISTER
                                                                      : NUMBER,
                                       t->value};
    }
    return operand;
}

static uint32_t number_of(const struct ha_dotnet *clr, uint64_t table, bool has_references)
{
    uint64_t info =
        ha_clr_word(clr, table, HA_TABLE_AUXILIARY) - clr->layout.at[HA_THREAD_STATICS_SIZE];
    return ha_peek_u32(&clr->memory, info + (has_references ? 4 : 0));
}

/* The argument is a number, or the address of a class's numbers, which end in the class. */
static uint64_t class_of(const struct ha_dotnet *clr, uint64_t argument, bool has_references)
{
    if (clr->layout.generation == HA_CLR_8)
        return ha_clr_numbered_type(
            clr, clr->domain + (has_references ? REFERENCE_MAPS_ON_8 : VALUE_MAPS_ON_8), argument);
    ha_vec_each (table, &clr->statics.per_thread) {
        if (argument == number_of(clr, *table, has_references) ||
            argument + clr->layout.at[HA_THREAD_STATICS_SIZE] ==
                ha_clr_word(clr, *table, HA_TABLE_AUXILIARY))
            return *table;
    }
    return 0;
}

static bool put_field(struct ha_dotnet *clr, struct ha_buffer *out, struct base base,
                      uint64_t offset)
{
    struct ha_clr_type type;
    struct ha_clr_field field;
    uint64_t address;
    for (uint32_t left =
             ha_clr_type_at(clr, base.table, &type) ? ha_clr_fields(clr, &type, &address) : 0;
         left; left--, address += HA_CLR_FIELD_BYTES) {
        if (ha_clr_field_at(clr, &type, address, &field) && field.is_per_thread &&
            field.offset == offset && field.is_reference == base.has_references)
            return ha_clr_put_field(clr, out, base.table, address);
    }
    return false;
}

static bool put_field_in_block(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t offset)
{
    ha_vec_each (table, &clr->statics.per_thread) {
        uint32_t number = number_of(clr, *table, false);
        if (number >> 24 == IN_BLOCK &&
            put_field(clr, out, (struct base){*table}, offset - (number & NUMBER_MASK)))
            return true;
    }
    return false;
}

/* 0 for what cannot hold a pointer for us. A slot's place is above every register's. */
static uint64_t place_of(const struct ha_instruction *row, struct operand operand)
{
    if (operand.kind == REGISTER)
        return operand.value + 1;
    bool is_slot = operand.kind == MEMORY && ha_has_base_register(row, "rbp");
    return is_slot ? operand.displacement << 16 | 0x8000 : 0;
}

static const struct holder *holder_at(const struct trail *trail, uint64_t place)
{
    for (size_t i = 0; place && i < trail->count; i++) {
        if (trail->holders[i].place == place)
            return &trail->holders[i];
    }
    return NULL;
}

static void forget(struct trail *trail, uint64_t lowest, uint64_t highest)
{
    size_t kept = 0;
    for (size_t i = 0; i < trail->count; i++) {
        if (trail->holders[i].place < lowest || trail->holders[i].place > highest)
            trail->holders[kept++] = trail->holders[i];
    }
    trail->count = kept;
}

/* x86 numbers its registers rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8 and so on. */
static void step(struct trail *trail, const struct ha_instruction *row, uint64_t rax)
{
    ha_str mnemonic = ha_str_of(row->mnemonic);
    struct operand to = operand_of(row, 0), from = operand_of(row, 1);
    if (row->flow == HA_FLOW_CALL) {
        forget(trail, rax, rax + 2);
        forget(trail, rax + 6, rax + 11);
    }
    if (row->flow != HA_FLOW_NEXT || ha_str_is(mnemonic, "cmp") || ha_str_is(mnemonic, "test"))
        return;
    const struct holder *source = NULL;
    if (ha_str_is(mnemonic, "mov") && row->bytes[0] >> 3 == 0x48 >> 3)
        source = holder_at(trail, place_of(row, from));
    else if (ha_str_is(mnemonic, "add") && to.kind == REGISTER && from.kind == NUMBER)
        source = holder_at(trail, place_of(row, to));
    struct holder made = {place_of(row, to), source ? source->distance : 0};
    made.distance += from.kind == NUMBER ? from.value : 0;
    forget(trail, made.place, made.place);
    /* These write registers that they do not name, or name second. */
    if (ha_str_has(mnemonic, "div") || ha_str_has(mnemonic, "mul") ||
        ha_str_has(mnemonic, "xchg") || ha_str_has(mnemonic, "xadd") ||
        (!row->token_count && !row->padding))
        forget(trail, 1, 0x7fff);
    if (source && made.place && trail->count < MOST_HOLDERS)
        trail->holders[trail->count++] = made;
}

static ha_error *name_use(struct ha_dotnet *clr, const struct ha_instruction *row,
                          const struct trail *trail, struct base base, struct ha_facts *facts)
{
    struct operand used = operand_of(row, operand_of(row, 0).kind != MEMORY);
    const struct holder *holder = used.kind == MEMORY ? holder_at(trail, used.value + 1) : NULL;
    HA_AUTO_FREE struct ha_buffer name = {0};
    uint64_t offset = holder ? holder->distance + used.displacement : 0;
    if (!holder || !(base.table ? put_field(clr, &name, base, offset)
                                : put_field_in_block(clr, &name, offset)))
        return NULL;
    struct ha_reference reference = {HA_USE_MEMORY,
                                     .to = {HA_REFERENT_DATA, .name = ha_buffer_text(&name)}};
    NEED(!name.failed);
    return ha_facts_add_site(facts, (struct ha_fact_site){row->address, reference});
}

/* Follows jumps, and goes on past branches. */
static ha_error *follow(struct ha_dotnet *clr, const struct ha_code *code, uint32_t call,
                        struct base base, struct holder result, struct ha_facts *facts)
{
    struct trail trail = {{result}, 1};
    for (uint32_t at = call + 1, left = REACH; at < code->row_count && trail.count && left--;) {
        const struct ha_instruction *row = &code->rows[at];
        TRY(name_use(clr, row, &trail, base, facts));
        step(&trail, row, result.place);
        at = ha_flow_goes_on(row->flow)  ? at + 1
             : row->flow == HA_FLOW_JUMP ? row->target
                                         : HA_NONE;
    }
    return NULL;
}

/* The row that sets a call's argument, just before it or before the row that sets its address. */
static const struct ha_instruction *find_argument(const struct ha_code *code, uint32_t call)
{
    for (uint32_t back = 1; back <= 2 && back <= call; back++) {
        const struct ha_instruction *row = &code->rows[call - back];
        bool is_move = strcmp(row->mnemonic, "mov") == 0 && operand_of(row, 1).kind == NUMBER;
        if (is_move && ha_str_ends(ha_token_str(row->tokens), "di"))
            return row;
    }
    return NULL;
}

static ha_error *name_after_call(struct ha_dotnet *clr, const struct ha_code *code, uint32_t call,
                                 struct ha_facts *facts)
{
    enum { RDI_AFTER_RAX = 7 };
    const struct ha_instruction *row = &code->rows[call], *setter = find_argument(code, call);
    const char *callee = row->reference.to.name ? row->reference.to.name : "";
    uint64_t argument = setter ? operand_of(setter, 1).value : 0;
    bool is_helper = strcasestr(callee, "ThreadStaticBase") || strstr(callee, "THREADSTATIC_BASE");
    /* Code finds the thread's block by passing one of the runtime's variables to the loader. */
    bool gives_block = clr->layout.generation != HA_CLR_8 && row->indirect && !is_helper &&
                       ha_clr_library_holds(clr->layout.runtime, argument) &&
                       row->reference.use == HA_USE_BRANCH;
    if (!setter || (!gives_block && !is_helper) ||
        (clr->layout.generation == HA_CLR_8 && !strstr(callee, "_OPTIMIZED")))
        return NULL;
    TRY(ha_dotnet_list_statics(clr));
    struct holder result = {operand_of(setter, 0).value + 1 - RDI_AFTER_RAX};
    struct base base = {.has_references = !strcasestr(callee, "NonGC")};
    if (strstr(callee, "OPTIMIZED2"))
        result.distance = argument;
    else if (!gives_block && !(base.table = class_of(clr, argument, base.has_references)))
        return NULL;
    return follow(clr, code, call, base, result, facts);
}

ha_error *ha_dotnet_name_thread_statics(void *reader, const struct ha_code *code,
                                        struct ha_facts *facts)
{
    struct ha_dotnet *clr = reader;
    for (uint32_t i = 0; clr->domain && code->arch == HA_ARCH_X86_64 && i < code->row_count; i++) {
        if (code->rows[i].flow == HA_FLOW_CALL)
            TRY(name_after_call(clr, code, i, facts));
    }
    return NULL;
}
