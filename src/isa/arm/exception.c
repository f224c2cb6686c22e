#include "isa/arm/exception.h"

enum {
    PROCESS_STACK = 1 << 2,
    THREAD_MODE = 1 << 3,
    NO_FLOATING_POINT = 1 << 4,
    DEFAULT_STACKING = 1 << 5, /* this and the next are clear only on Armv8-M */
    SECURE_STACK = 1 << 6,
};

bool ha_is_exception_return(uint64_t pc)
{
    bool is_armv7 = (pc & DEFAULT_STACKING) && (pc & SECURE_STACK);
    bool handler_on_process_stack = (pc & PROCESS_STACK) && !(pc & THREAD_MODE);
    return (pc & ~0x7dull) == 0xffffff80 && !(is_armv7 && handler_on_process_stack);
}

ha_error *ha_exception_return_row(const struct ha_site *site, struct ha_instruction *row)
{
    uint64_t pc = site->address;
    /* The stack that the state comes from, and that is then used. Handlers run on the main one. */
    const char *stack = (pc & PROCESS_STACK) && (pc & THREAD_MODE) ? "PSP" : "MSP";
    const char *text = ha_arena_printf(
        site->arena, "to %s mode: %sfloating-point state, %s/%s%s%s",
        pc & THREAD_MODE ? "Thread" : "Handler", pc & NO_FLOATING_POINT ? "non-" : "", stack, stack,
        pc & SECURE_STACK ? "" : ", Non-secure stack",
        pc & DEFAULT_STACKING ? "" : ", callee-saved registers stacked");
    NEED(text);
    NEED(row->tokens = ha_arena_new(site->arena, struct ha_token, 1));
    row->tokens[0] = (struct ha_token){text, .size = (uint32_t)strlen(text)};
    row->token_count = 1;
    row->mnemonic = "Return";
    row->flow = HA_FLOW_RETURN;
    row->size = 4;
    row->bytes = NULL;
    return NULL;
}
