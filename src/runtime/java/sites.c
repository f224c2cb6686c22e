/*
 * Names what HotSpot's relocations mark in x86-64 code. The collector moves objects and rewrites
 * the code that holds their addresses, so names belong to instructions, and not to addresses.
 */
#include "runtime/java/hotspot.h"

enum relocation_type {
    OBJECT = 1,
    POLL = 10,
    POLL_ON_RETURN = 11,
    METADATA = 12,
    DATA_PREFIX = 15,
    BARRIER = 18, /* a number that ZGC rewrites in each of its phases */
};

enum { WIDE_MOVE_BYTES = 10, LARGEST_MIRROR = 1 << 20 };

/* mov r64, imm64 */
static bool is_wide_move(const struct ha_memory *memory, uint64_t address)
{
    return (ha_peek_u16(memory, address) & 0xf8fe) == 0xb848;
}

static ha_error *note_mirror(struct ha_jvm jvm, uint64_t address, struct ha_hotspot_sites *sites)
{
    struct ha_hotspot_mirror mirror = {ha_peek_word(jvm.memory, address + 2)};
    if (is_wide_move(jvm.memory, address) &&
        (mirror.class = ha_jvm_mirrored_class(jvm, mirror.object)))
        NEED(ha_vec_push(&sites->mirrors, mirror));
    return NULL;
}

/*
 * An entry has 16 bits: a type, a format, and the distance from the one before. A prefix has a flag
 * and the length of its data instead. Java 20 gave the type a fifth bit, and 21 the format a third.
 */
ha_error *ha_hotspot_read_sites(struct ha_jvm jvm, const struct ha_hotspot_tables *tables,
                                struct ha_hotspot_sites *sites)
{
    unsigned version = ha_jvm_version(jvm), type_shift = version >= 20 ? 11 : 12;
    uint32_t has_length = 1u << (type_shift - 1);
    uint32_t distances = (1u << (type_shift - (version >= 21 ? 3 : 2))) - 1;
    uint64_t address = tables->content;
    sites->metadata = tables->metadata;
    bool is_known = jvm.memory->arch == HA_ARCH_X86_64 && (version == 17 || version >= 21);
    for (uint64_t at = tables->relocations.start; is_known && at < tables->relocations.end;
         at += 2) {
        uint32_t entry = ha_peek_u16(jvm.memory, at), type = entry >> type_shift;
        if (type == DATA_PREFIX) {
            at += entry & has_length ? 2 * (entry & (has_length - 1)) : 0;
            continue;
        }
        address += entry & distances;
        /* In all formats but the first, a barrier is marked at the end of its instruction. */
        bool is_after = type == BARRIER && entry & ((1u << type_shift) - 1) & ~distances;
        if (type == OBJECT || type == METADATA || type == POLL || type == POLL_ON_RETURN ||
            type == BARRIER)
            NEED(ha_vec_push(&sites->all,
                             (struct ha_hotspot_site){address - is_after, (uint8_t)type}));
        if (type == OBJECT)
            TRY(note_mirror(jvm, address, sites));
    }
    return NULL;
}

bool ha_hotspot_put_static_at(struct ha_buffer *out, struct ha_jvm jvm,
                              const struct ha_hotspot_sites *sites, uint64_t address)
{
    const struct ha_hotspot_mirror *nearest = NULL;
    ha_vec_each (mirror, &sites->mirrors) {
        if (address - mirror->object < LARGEST_MIRROR &&
            (!nearest || mirror->object > nearest->object))
            nearest = mirror;
    }
    return nearest && ha_jvm_put_static(out, jvm, nearest->class, address - nearest->object);
}

/* A method's profile starts with that method, where a method has its constants. */
static enum ha_referent_kind put_metadata(struct ha_buffer *out, struct ha_jvm jvm,
                                          uint64_t address)
{
    if (ha_jvm_put_class(out, jvm, address))
        return HA_REFERENT_CLASS;
    out->size = 0;
    if (ha_jvm_put_method(out, jvm, address))
        return HA_REFERENT_METHOD;
    out->size = 0;
    ha_put(out, "profile of ");
    return ha_jvm_put_method(out, jvm, ha_jvm_pointer(jvm, address, HA_JVM_METHOD_CONSTANTS))
               ? HA_REFERENT_NOTE
               : HA_REFERENT_NONE;
}

/* The operand is the end of the instruction. One that is 0 is still to be filled in. */
static struct ha_reference name_operand(struct ha_buffer *out, struct ha_jvm jvm,
                                        const struct ha_hotspot_sites *sites,
                                        const struct ha_instruction *row, bool is_object)
{
    size_t size = is_wide_move(jvm.memory, row->address) ? 8 : 4;
    struct ha_cursor operand =
        ha_cursor_at(ha_cursor_of(row->bytes, row->size), row->size - size, size);
    uint64_t address = ha_read_uint(&operand, size);
    if (!address)
        return (struct ha_reference){0};
    if (size == 4)
        address = (is_object ? ha_jvm_widen_object : ha_jvm_widen_class)(jvm, (uint32_t)address);
    enum ha_referent_kind kind = is_object ? ha_jvm_put_object(out, jvm, address, sites->metadata)
                                           : put_metadata(out, jvm, address);
    /* It may be a literal after all, which the collector has just moved. */
    bool is_unsure =
        kind != HA_REFERENT_STRING && ha_str_is(ha_buffer_str(out), "instance of java.lang.String");
    return (struct ha_reference){
        HA_USE_VALUE, true, .address = address, {kind ? kind : HA_REFERENT_UNNAMED, is_unsure}};
}

static bool is_unchanged(const struct ha_memory *live, const struct ha_instruction *row)
{
    uint8_t now[16];
    return row->size <= sizeof now && live->read(live->self, row->address, now, row->size) &&
           memcmp(now, row->bytes, row->size) == 0;
}

static ha_error *add_site(struct ha_facts *facts, const struct ha_instruction *row,
                          struct ha_reference reference, struct ha_buffer *name)
{
    if (reference.to.kind > HA_REFERENT_UNNAMED)
        reference.to.name = ha_buffer_text(name);
    NEED(!name->failed);
    return reference.to.kind
               ? ha_facts_add_site(facts, (struct ha_fact_site){row->address, reference})
               : NULL;
}

static ha_error *name_marked_row(struct ha_jvm jvm, const struct ha_memory *live,
                                 const struct ha_hotspot_sites *sites, enum relocation_type type,
                                 const struct ha_instruction *row, struct ha_facts *facts)
{
    HA_AUTO_FREE struct ha_buffer name = {0};
    struct ha_reference reference = {.to.kind = HA_REFERENT_NOTE};
    if (row->reference.to.name && row->reference.to.kind != HA_REFERENT_CONSTANT)
        return NULL;
    if (type == POLL || type == POLL_ON_RETURN)
        ha_put(&name, "safepoint poll");
    else if (type == BARRIER)
        ha_put(&name, HA_JVM_BARRIER_NOTE);
    else
        reference = name_operand(&name, jvm, sites, row, type == OBJECT);
    /* If an object moved meanwhile, something else may have been read in its place. */
    return type == BARRIER || is_unchanged(live, row) ? add_site(facts, row, reference, &name)
                                                      : NULL;
}

/* The row before a call that sets its request, with mov esi, imm32; or NULL. */
static const struct ha_instruction *find_request(const struct ha_code *code,
                                                 const struct ha_instruction *call)
{
    enum { MOVE_TO_ESI = 0xbe, MOVE_BYTES = 5 };
    for (const struct ha_instruction *row = call; row > code->rows && !row->label;) {
        if ((--row)->flow != HA_FLOW_NEXT)
            break;
        if (row->size == MOVE_BYTES && row->bytes[0] == MOVE_TO_ESI)
            return row;
    }
    return NULL;
}

/* A request is the complement of a reason and an action, or else the index of an unloaded class. */
static ha_error *name_trap(struct ha_jvm jvm, const struct ha_code *code,
                           const struct ha_instruction *call, struct ha_facts *facts)
{
    enum { ACTION_BITS = 3 };
    const struct ha_instruction *row = find_request(code, call);
    struct ha_hotspot_blob blob;
    if (!row || !ha_hotspot_find_blob(jvm, call->reference.address, &blob) ||
        !ha_hotspot_blob_is(jvm, &blob, "UncommonTrapBlob"))
        return NULL;
    struct ha_cursor operand = ha_cursor_of(row->bytes + 1, 4);
    uint32_t request = ha_read_u32(&operand);
    HA_AUTO_FREE struct ha_buffer name = {0};
    ha_putf(&name, "uncommon trap: %s",
            request >> 31 ? jvm.layout->reasons[(~request >> ACTION_BITS) % HA_JVM_REASONS]
                          : "unloaded");
    return add_site(facts, row, (struct ha_reference){.to.kind = HA_REFERENT_NOTE}, &name);
}

/* Analysis has followed a class's object to the rows that use its fields. */
static ha_error *keep_static(const struct ha_instruction *row, struct ha_facts *facts)
{
    struct ha_reference reference = {HA_USE_MEMORY, .to = row->reference.to};
    return ha_facts_add_site(facts, (struct ha_fact_site){row->address, reference});
}

/* What a move sets its register to; else 0. */
static uint64_t number_moved(const struct ha_instruction *row)
{
    ha_each (token, row->tokens, row->token_count) {
        if ((token->kind == HA_TOKEN_IMMEDIATE || token->kind == HA_TOKEN_ADDRESS) &&
            !token->in_memory && ha_str_is(ha_str_of(row->mnemonic), "mov"))
            return token->value;
    }
    return 0;
}

static bool adds(const struct ha_instruction *row)
{
    ha_str mnemonic = ha_str_of(row->mnemonic);
    return ha_str_is(mnemonic, "add") || ha_str_is(mnemonic, "sub") || ha_str_is(mnemonic, "lea");
}

/*
 * No relocation marks the card table's base, which may lie outside all memory, nor that of
 * compressed classes. The latter may be a round number of 32 bits, but it is added at once.
 */
static ha_error *name_bases(struct ha_jvm jvm, const struct ha_code *code, struct ha_facts *facts)
{
    uint64_t barriers = ha_jvm_static(jvm, HA_JVM_BARRIERS, 8);
    uint64_t cards =
        ha_jvm_pointer(jvm, ha_jvm_pointer(jvm, barriers, HA_JVM_CARD_TABLE), HA_JVM_CARD_BASE);
    uint64_t classes = ha_jvm_widen_class(jvm, 0);
    for (uint32_t i = 0; code->arch == HA_ARCH_X86_64 && i + 1 < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        uint64_t number = number_moved(row);
        bool is_of_cards = number == cards && number > UINT32_MAX;
        bool is_of_classes = number && (number == classes || number == -classes) && adds(row + 1);
        struct ha_reference reference = {
            HA_USE_VALUE,
            true,
            .address = number,
            {HA_REFERENT_CLASS, .name = is_of_cards ? "card table" : "base of classes"}};
        if (is_of_cards || is_of_classes)
            TRY(ha_facts_add_site(facts, (struct ha_fact_site){row->address, reference}));
    }
    return NULL;
}

ha_error *ha_hotspot_name_rows(struct ha_jvm jvm, const struct ha_memory *live,
                               const struct ha_hotspot_sites *sites, const struct ha_code *code,
                               struct ha_facts *facts)
{
    size_t next = 0;
    for (uint32_t i = 0;
         sites->metadata.start && code->arch == HA_ARCH_X86_64 && i < code->row_count; i++) {
        const struct ha_instruction *row = &code->rows[i];
        const struct ha_reference *reference = &row->reference;
        for (; next < sites->all.count && sites->all.items[next].address < row->address + row->size;
             next++) {
            const struct ha_hotspot_site *site = &sites->all.items[next];
            if ((site->address == row->address || site->type == BARRIER) && !row->undecoded)
                TRY(name_marked_row(jvm, live, sites, site->type, row, facts));
        }
        if (row->flow == HA_FLOW_CALL && reference->use == HA_USE_BRANCH)
            TRY(name_trap(jvm, code, row, facts));
        if (reference->use == HA_USE_MEMORY && reference->to.kind == HA_REFERENT_DATA &&
            reference->has_address && sites->mirrors.count && !reference->to.positional)
            TRY(keep_static(row, facts));
    }
    return name_bases(jvm, code, facts);
}
