/* Telling addresses from other numbers. */
#include "analysis/steps.h"
#include "runtime/addresses.h"
#include "runtime/runtime.h"

/* Linux maps nothing lower. A board's code may start at 0, where most numbers are just numbers. */
enum { LOWEST_ADDRESS = 0x10000 };

/* A live process answers for every address, so its silence means that a number is none. */
static bool may_guess(const struct ha_analysis *analysis)
{
    const struct ha_facts *facts = analysis->symbol->facts;
    return analysis->image->kind == HA_IMAGE_LISTING ||
           (analysis->image->kind == HA_IMAGE_JIT && !(facts && facts->names.count));
}

ha_error *ha_describe_number(struct ha_analysis *analysis, uint64_t number,
                             struct ha_reference *reference)
{
    *reference = (struct ha_reference){0};
    if (number < LOWEST_ADDRESS || analysis->image->position_independent ||
        analysis->image->relocatable)
        return NULL;
    TRY(ha_describe(analysis, number, HA_USE_VALUE, NULL, reference));
    /* A number that falls into the middle of a function does so by chance. */
    if (analysis->image->kind == HA_IMAGE_ELF && reference->to.kind == HA_REFERENT_CODE &&
        reference->to.offset > 1)
        reference->to = (struct ha_referent){0};
    const struct ha_runtime *runtime = analysis->symbol->runtime;
    if (!reference->to.kind &&
        ((may_guess(analysis) && ha_looks_like_a_pointer(number)) ||
         (runtime && runtime->is_address && runtime->is_address(analysis->symbol, number))))
        reference->to.kind = HA_REFERENT_UNNAMED;
    return NULL;
}

/* Masks and multipliers are never addresses, whatever they happen to equal. */
static bool may_take_an_address(const struct ha_instruction *row)
{
    static const char *const stems[] = {"mov", "push", "cmp",   "add",
                                        "sub", "lea",  ".quad", ".long"};
    for (size_t i = 0; i < HA_COUNT(stems); i++) {
        if (ha_str_starts(ha_str_of(row->mnemonic), stems[i]))
            return true;
    }
    return false;
}

static ha_error *describe_token(struct ha_analysis *analysis, const struct ha_instruction *row,
                                const struct ha_token *token, struct ha_reference *reference)
{
    uint64_t number = row->arch == HA_ARCH_X86 ? (uint32_t)token->value : token->value;
    *reference = (struct ha_reference){0};
    if (token->kind == HA_TOKEN_IMMEDIATE && !token->in_memory)
        return may_take_an_address(row) ? ha_describe_number(analysis, number, reference) : NULL;
    struct ha_effect effect;
    ha_effect_of(analysis->code->syntax, row, &effect);
    const struct ha_memory_operand *memory = &effect.memory;
    if (memory->present && !memory->is_opaque && memory->base == HA_NO_REGISTER &&
        memory->index == HA_NO_REGISTER)
        return ha_describe(analysis, number, row->indirect ? HA_USE_CELL : HA_USE_MEMORY, memory,
                           reference);
    return ha_describe_number(analysis, number, reference);
}

static ha_error *find_in_row(struct ha_analysis *analysis, struct ha_instruction *row)
{
    for (struct ha_token *token = row->tokens; token < row->tokens + row->token_count; token++) {
        if ((token->kind != HA_TOKEN_IMMEDIATE && token->kind != HA_TOKEN_DISPLACEMENT) ||
            token->value < LOWEST_ADDRESS)
            continue;
        struct ha_reference found;
        TRY(describe_token(analysis, row, token, &found));
        if (!found.to.kind)
            continue;
        if (!row->reference.to.kind) {
            row->reference = found;
            token->kind = HA_TOKEN_ADDRESS;
        } else if (!row->reference.has_address || row->reference.address == found.address) {
            token->kind = HA_TOKEN_ADDRESS;
        } else if (found.to.name && !row->note) {
            /* A row has one reference, so a second address stays a number, with its name beside. */
            HA_AUTO_FREE struct ha_buffer name = {0};
            ha_put_referent(&name, &found.to);
            NEED(!name.failed && (row->note = ha_arena_str(analysis->arena, ha_buffer_str(&name))));
            token->named_in_note = true;
        }
    }
    return NULL;
}

ha_error *ha_find_absolute_addresses(struct ha_analysis *analysis)
{
    const struct ha_code *code = analysis->code;
    if (!ha_arch_is_x86(code->arch) || analysis->image->position_independent ||
        analysis->image->relocatable)
        return NULL;
    for (uint32_t row = 0; row < code->row_count; row++)
        TRY(find_in_row(analysis, &code->rows[row]));
    return NULL;
}
