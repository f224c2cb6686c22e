/* Walks stacks. */
#include "sampler/unwind.h"

#include "runtime/runtimes.h"
#include "sampler/clock.h"

#ifdef __aarch64__
/* The bits above may hold a return address's signature. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)
/* A frame record may lie anywhere in its frame, so it does not tell where that ends. */
enum { RECORD_ENDS_FRAME = false };
#else
#define ADDRESS_MASK UINT64_MAX
enum { RECORD_ENDS_FRAME = true };
#endif

/* How often an address outside all known code is a reason to look at the mappings again. */
#define REFRESH_TIME (10 * HA_MILLISECOND)
/* How long a rule for generated code is trusted, since other code may take its place. */
#define GENERATED_RULES_TIME HA_SECOND

/*
 * An interpreter's trampolines keep no frame pointer. They end, after their call, in add rsp, 8;
 * ret.
 */
static const uint8_t TRAMPOLINE_END[] = {0x48, 0x83, 0xc4, 0x08, 0xc3};

struct ha_unwound_process {
    struct ha_process process;
    bool is_open;
    uint64_t refreshed;
    struct ha_map file_of_mapping;    /* by start address: the rules' number plus one, or 0 */
    const struct ha_runtime *runtime; /* one that knows the frames of its code, or NULL */
    void *reader;
    HA_VEC(struct ha_frame_rule) generated_rules;
    struct ha_map generated_rule_of; /* by address, and whether it is innermost */
    uint64_t generated_since;
};

struct walk {
    struct ha_unwinder *unwinder;
    struct ha_unwound_process *owner;
    const struct ha_stack_source *source;
    struct ha_thread_position at;
    bool stack_is_vague; /* its stack pointer is only known to be no lower */
    bool left_copy;
    uint64_t *callers;
    size_t count;
};

static void close_process(struct ha_unwound_process *owner)
{
    if (owner->reader)
        owner->runtime->detach(owner->reader);
    ha_process_deinit(&owner->process);
    ha_map_deinit(&owner->file_of_mapping);
    ha_vec_free(&owner->generated_rules);
    ha_map_deinit(&owner->generated_rule_of);
    *owner = (struct ha_unwound_process){HA_PROCESS_INIT};
}

void ha_unwinder_deinit(struct ha_unwinder *unwinder)
{
    ha_vec_each (owner, &unwinder->processes) {
        close_process(*owner);
        free(*owner);
    }
    ha_vec_free(&unwinder->processes);
    ha_map_deinit(&unwinder->process_of_pid);
    ha_frame_rules_deinit(&unwinder->rules);
}

void ha_unwinder_notice(struct ha_unwinder *unwinder, const struct ha_notice *notice)
{
    uint32_t index = ha_map_get(&unwinder->process_of_pid, notice->pid, 0);
    if (index == HA_NONE)
        return;
    if (notice->kind == HA_NOTICE_MAPPING)
        unwinder->processes.items[index]->process.remapped = true;
    else if (notice->kind == HA_NOTICE_EXEC ||
             (notice->kind == HA_NOTICE_EXIT && notice->tid == notice->pid))
        close_process(unwinder->processes.items[index]);
}

static ha_error *refresh(struct ha_unwound_process *owner)
{
    owner->refreshed = ha_now();
    ha_map_deinit(&owner->file_of_mapping);
    TRY(ha_process_refresh(&owner->process));
    ha_vec_each (mapping, &owner->process.mappings) {
        const struct ha_runtime *runtime =
            owner->runtime || !mapping->executable ? NULL : ha_runtime_of_file(mapping->path);
        if (runtime && runtime->frame_at) {
            owner->runtime = runtime;
            NEED(owner->reader = runtime->attach(ha_process_memory(&owner->process), NULL));
        }
    }
    return NULL;
}

static ha_error *open_process(struct walk *walk, uint32_t pid)
{
    struct ha_unwinder *unwinder = walk->unwinder;
    uint32_t *index = ha_map_place(&unwinder->process_of_pid, pid, 0);
    NEED(index);
    if (*index == HA_NONE) {
        HA_AUTO_FREE struct ha_unwound_process *made = malloc(sizeof *made);
        NEED(made && ha_vec_push(&unwinder->processes, made));
        *HA_TAKE(made) = (struct ha_unwound_process){HA_PROCESS_INIT};
        *index = (uint32_t)unwinder->processes.count - 1;
    }
    struct ha_unwound_process *owner = walk->owner = unwinder->processes.items[*index];
    if (!owner->is_open)
        ha_process_init(&owner->process, pid);
    owner->is_open = true;
    bool is_lost = !ha_process_code_at(&owner->process, walk->at.pc) &&
                   ha_now() - owner->refreshed > REFRESH_TIME;
    return owner->process.remapped || is_lost ? refresh(owner) : NULL;
}

static ha_error *rule_in_file(struct walk *walk, const struct ha_mapping *mapping, uint64_t address,
                              struct ha_frame_rule *rule)
{
    struct ha_frame_rules *rules = &walk->unwinder->rules;
    uint32_t *known = ha_map_place(&walk->owner->file_of_mapping, mapping->start, 0), file;
    NEED(known);
    if (*known == HA_NONE) {
        TRY(ha_frame_rules_open(rules, &walk->owner->process, mapping->path, &file));
        *known = file + 1;
    }
    uint64_t file_offset = address - mapping->start + mapping->file_offset;
    return *known ? ha_frame_rules_find(rules, *known - 1, file_offset, rule) : NULL;
}

static struct ha_frame_rule read_generated_rule(const struct walk *walk)
{
    const struct ha_unwound_process *owner = walk->owner;
    struct ha_frame_rule rule = {HA_RULE_UNKNOWN};
    uint8_t code[sizeof TRAMPOLINE_END];
    if (owner->reader)
        owner->runtime->frame_at(owner->reader, walk->at.pc, !walk->count, &rule);
    if (!rule.kind && ha_process_read(&owner->process, walk->at.pc, code, sizeof code) &&
        memcmp(code, TRAMPOLINE_END, sizeof code) == 0)
        rule = (struct ha_frame_rule){HA_RULE_FROM_STACK, 16, .saved_return = -8};
    return rule;
}

static ha_error *rule_in_memory(struct walk *walk, struct ha_frame_rule *rule)
{
    struct ha_unwound_process *owner = walk->owner;
    if (owner->reader && !walk->count && ha_now() - owner->generated_since > GENERATED_RULES_TIME) {
        owner->generated_since = ha_now();
        owner->generated_rules.count = 0;
        ha_map_deinit(&owner->generated_rule_of);
    }
    uint32_t *known = ha_map_place(&owner->generated_rule_of, walk->at.pc, !walk->count);
    NEED(known);
    if (*known == HA_NONE) {
        NEED(ha_vec_push(&owner->generated_rules, read_generated_rule(walk)));
        *known = (uint32_t)owner->generated_rules.count - 1;
    }
    *rule = owner->generated_rules.items[*known];
    return NULL;
}

static ha_error *find_rule(struct walk *walk, struct ha_frame_rule *rule)
{
    /* A call may be the last instruction of its function. */
    uint64_t address = walk->at.pc - (walk->count > 0);
    const struct ha_mapping *mapping = ha_process_code_at(&walk->owner->process, address);
    *rule = (struct ha_frame_rule){HA_RULE_UNKNOWN};
    if (!mapping)
        return NULL;
    return ha_mapping_is_file(mapping) ? rule_in_file(walk, mapping, address, rule)
                                       : rule_in_memory(walk, rule);
}

static bool read_word(struct walk *walk, uint64_t address, uint64_t *value)
{
    const struct ha_stack_source *source = walk->source;
    size_t size = walk->at.word_size;
    *value = 0;
    if (source->is_stopped)
        return ha_process_read(&walk->owner->process, address, value, size);
    struct ha_cursor word = ha_cursor_at(source->copy, address - source->position.stack, size);
    *value = ha_read_uint(&word, size);
    walk->left_copy |= word.failed && source->is_partial;
    return !word.failed;
}

/* Code without a rule is taken to keep a record of the frame pointer and the return address. */
static struct ha_frame_rule usable_rule(struct walk *walk, struct ha_frame_rule rule)
{
    int32_t word = (int32_t)walk->at.word_size;
    bool was_vague = walk->stack_is_vague;
    walk->stack_is_vague = !RECORD_ENDS_FRAME && !rule.kind;
    if (!rule.kind)
        return (struct ha_frame_rule){HA_RULE_FROM_FRAME, 2 * word, -2 * word, -word};
    if (was_vague && rule.kind == HA_RULE_FROM_STACK && rule.saved_frame) {
        rule.kind = HA_RULE_FROM_FRAME;
        rule.offset = -rule.saved_frame;
    }
    return rule;
}

static bool step_out(struct walk *walk, struct ha_frame_rule rule)
{
    struct ha_thread_position next = walk->at;
    uint64_t end =
        (rule.kind == HA_RULE_FROM_STACK ? next.stack : next.frame) + (uint64_t)rule.offset;
    next.stack = end;
    next.pc = next.link;
    next.link = 0;
    if (end < walk->at.stack + (rule.saved_return != 0) ||
        (rule.saved_return && !read_word(walk, end + (uint64_t)rule.saved_return, &next.pc)))
        return false;
    /* After it was popped, the rule still names the old place of the frame pointer. */
    uint64_t saved_at = end + (uint64_t)rule.saved_frame;
    if ((rule.saved_frame && saved_at >= walk->at.stack &&
         !read_word(walk, saved_at, &next.frame)) ||
        (rule.saved_stack && !read_word(walk, end + (uint64_t)rule.saved_stack, &next.stack)))
        return false;
    next.pc &= ADDRESS_MASK;
    next.stack = HA_MAX(next.stack, end);
    walk->at = next;
    return next.pc;
}

/* Without mappings, of a process that is gone, nothing can be ruled out. */
static bool add_caller(struct walk *walk, uint64_t address)
{
    walk->unwinder->went_astray =
        walk->owner->process.mappings.count && !ha_process_code_at(&walk->owner->process, address);
    if (walk->count == HA_MAX_CALLERS || walk->unwinder->went_astray)
        return false;
    walk->callers[walk->count++] = address;
    return true;
}

/* Goes on with the kernel's chain, if the frame that was reached is one of its links. */
static void join_chain(struct walk *walk)
{
    const struct ha_stack_source *source = walk->source;
    size_t link = 0;
    for (uint64_t frame = source->position.frame; frame != walk->at.frame; link++)
        if (link == source->chain_count || !read_word(walk, frame, &frame))
            return;
    while (link < source->chain_count && add_caller(walk, source->chain[link]))
        link++;
}

ha_error *ha_unwind(struct ha_unwinder *unwinder, uint32_t pid,
                    const struct ha_stack_source *source, uint64_t *callers, size_t *count)
{
    struct walk walk = {unwinder, NULL, source, source->position, .callers = callers};
    unwinder->went_astray = false;
    TRY(open_process(&walk, pid));
    for (struct ha_frame_rule rule;;) {
        TRY(find_rule(&walk, &rule));
        if (rule.kind == HA_RULE_OUTERMOST)
            break;
        rule = usable_rule(&walk, rule);
        if (!step_out(&walk, rule)) {
            size_t found = walk.count;
            if (rule.kind == HA_RULE_FROM_FRAME || !walk.count ||
                (!RECORD_ENDS_FRAME && rule.saved_frame))
                join_chain(&walk);
            unwinder->cut_walks += walk.left_copy && walk.count == found;
            break;
        }
        if (!add_caller(&walk, walk.at.pc))
            break;
    }
    unwinder->walks++;
    *count = walk.count;
    return NULL;
}
