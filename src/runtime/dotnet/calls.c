/* Follows cells and the runtime's stubs to the method that a call is for. */
#include "runtime/dotnet/clr.h"
#include "runtime/stubs.h"

enum stub_kind {
    PRECODE,  /* the parameter may be the method */
    COUNTER,  /* it counts calls on the way to the target */
    RESOLVER, /* the parameter is a dispatch token */
    CACHE,    /* for one class it goes to the target, and else to the parameter, a resolver */
};

#define ANY4 ".. .. .. .. "
#define ANY8 ANY4 ANY4
#define X64_CLASS_TEST "48 b8 " ANY8 "48 39 07 90 48 b8 " ANY8
#define SLOT(at)                \
    {                           \
        HA_OPERAND_X86_SLOT, at \
    }
#define WORD(at)            \
    {                       \
        HA_OPERAND_WORD, at \
    }
#define LITERAL(at)                \
    {                              \
        HA_OPERAND_A64_LITERAL, at \
    }

static const struct ha_stub_shape shapes[] = {
    /* jmp [target]; mov r10, [method]; jmp [fixup] */
    {HA_ARCH_X86_64, "ff 25 " ANY4 "4c 8b 15 " ANY4 "ff 25", PRECODE, SLOT(2), SLOT(9)},
    /* mov r10, [method]; jmp [target]. The one above ends in this, and starts out leading here. */
    {HA_ARCH_X86_64, "4c 8b 15 " ANY4 "ff 25", PRECODE, SLOT(9), SLOT(3)},
    /* mov rax, [counter]; dec word [rax]; je; jmp [target] */
    {HA_ARCH_X86_64, "48 8b 05 " ANY4 "66 ff 08 74 .. ff 25", COUNTER, .target = SLOT(14)},
    /* nop; mov rax, token; push rax; mov rax, worker; jmp rax */
    {HA_ARCH_X86_64, "90 48 b8 " ANY8 "50 48 b8 " ANY8 "ff e0", RESOLVER, .parameter = WORD(3)},
    /* A search of the global cache, by a hash of the class */
    {HA_ARCH_X86_64,
     "48 8b 07 52 49 ba " ANY8 "48 8b d0 48 c1 e8 0c 48 03 c2 48 35 " ANY4 "48 25 " ANY4
     "4a 8b 04 10 49 ba",
     RESOLVER, .parameter = WORD(42)},
    /* mov rax, counter; add [rax], -1; jge; or r11, 1; push rdx; mov r10, token */
    {HA_ARCH_X86_64, "48 b8 " ANY8 "83 00 ff 7d .. 49 83 cb 01 52 49 ba", RESOLVER,
     .parameter = WORD(22)},
    /* mov rax, class; cmp [rdi], rax; nop; mov rax, target; then a near or a far way to fail */
    {HA_ARCH_X86_64,
     X64_CLASS_TEST "0f 85 " ANY4 "ff e0",
     CACHE,
     WORD(16),
     {HA_OPERAND_X86_BRANCH, 26}},
    {HA_ARCH_X86_64, X64_CLASS_TEST "75 02 ff e0 48 b8", CACHE, WORD(16), WORD(30)},

    /* ldr x11, target; br x11; ldr x12, method; with or without a barrier before that */
    {HA_ARCH_AARCH64, "5800000b d61f0160 5800000c", PRECODE, LITERAL(0), LITERAL(8)},
    {HA_ARCH_AARCH64, "5800000b d61f0160 d50339bf 5800000c", PRECODE, LITERAL(0), LITERAL(12)},
    /* ldr x12, method; ldr x11, fixup; br x11, in which those end */
    {HA_ARCH_AARCH64, "5800000c 5800000b d61f0160", PRECODE, LITERAL(4), LITERAL(0)},
    /* ldr x10, target; ldr x12, method; br x10 */
    {HA_ARCH_AARCH64, "5800000a 5800000c d61f0140", PRECODE, LITERAL(0), LITERAL(4)},
    /* ldr x9, counter; ldrh w10, [x9]; subs; strh; b.eq; ldr x9, target; br x9 */
    {HA_ARCH_AARCH64, "58000009 7940012a 7100054a 7900012a 54000000 58000009 d61f0120", COUNTER,
     .target = LITERAL(20)},
    /* adr x9, data; ldp x10, x12, [x9]; br x10; then the worker and the token */
    {HA_ARCH_AARCH64, "10000009 a940312a d61f0140", RESOLVER, .parameter = WORD(24)},
    /* ldr x12, [x0]; add x9, x12, x12, lsr #12; adr x10, data */
    {HA_ARCH_AARCH64, "f940000c 8b4c3189 1000000a", RESOLVER,
     .parameter = {HA_OPERAND_A64_THIRD, 8}},
    /* adr x10, data; ldr x13, [x10]; ldr w9, [x13]; subs w9, w9, #1 */
    {HA_ARCH_AARCH64, "1000000a f940014d b94001a9 71000529", RESOLVER,
     .parameter = {HA_OPERAND_A64_THIRD, 0}},
    /* ldr x13, [x0]; adr x9, data; ldp; cmp; b.ne; br x12; ldr x9, fail; br x9; class; target */
    {HA_ARCH_AARCH64, "f940000d 10000009 a940312a eb0a01bf 54000001 d61f0180 58000009 d61f0120",
     CACHE, WORD(40), LITERAL(24)},
};

static bool match(const struct ha_dotnet *clr, uint64_t code, struct ha_stub *stub)
{
    return ha_match_stub(&clr->memory, shapes, HA_COUNT(shapes), code, stub);
}

/* An interface call is named after the interface, since what it reaches changes from run to run. */
static bool put_stub(struct ha_dotnet *clr, struct ha_buffer *out, struct ha_stub stub)
{
    out->size = 0;
    if (!clr->layout.generation)
        return false;
    if (stub.kind == CACHE && (!match(clr, stub.parameter, &stub) || stub.kind != RESOLVER))
        return false;
    if (stub.kind == RESOLVER)
        return ha_clr_put_interface_method(clr, out, stub.parameter);
    return stub.kind == PRECODE && ha_clr_put_method(clr, out, stub.parameter);
}

static bool put_final_code(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t code)
{
    out->size = 0;
    if (!clr->layout.generation)
        return false;
    if (ha_clr_put_method(clr, out, ha_clr_method_of_code(clr, code)))
        return true;
    out->size = 0;
    return ha_clr_put_helper(clr, out, code);
}

/* In a file, what starts with a jump is a function of its own. */
static bool may_hold_jump_stubs(const struct ha_dotnet *clr, uint64_t code)
{
    struct ha_mapping mapping;
    return ha_memory_mapping(&clr->memory, code, &mapping) &&
           (!mapping.path[0] || ha_str_starts(ha_str_of(mapping.path), HA_CLR_CODE_FILE));
}

bool ha_clr_put_callee(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t *code)
{
    uint64_t first = *code;
    for (int hop = 0; hop < HA_MAX_STUB_HOPS; hop++) {
        struct ha_stub stub;
        if (match(clr, *code, &stub)) {
            if (put_stub(clr, out, stub))
                return true;
            /* What leads into the runtime is still to be compiled or looked up. */
            if (!stub.target || ha_clr_library_holds(clr->layout.runtime, stub.target))
                break;
            *code = stub.target;
        } else if (put_final_code(clr, out, *code)) {
            return true;
        } else if (!may_hold_jump_stubs(clr, *code) || !ha_follow_jump(&clr->memory, *code, code)) {
            return false;
        }
    }
    *code = first;
    return false;
}

/* Most cells are the target of a precode, which lies one page of stubs before them. */
bool ha_clr_put_cell(struct ha_dotnet *clr, struct ha_buffer *out, uint64_t cell, uint64_t *code)
{
    enum { SMALLEST_PAGE = 0x4000, LARGEST_PAGE = 0x10000 };
    struct ha_stub stub;
    for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 2)
        if (match(clr, cell - page, &stub) && stub.target_slot == cell && put_stub(clr, out, stub))
            return true;
    *code = ha_peek_word(&clr->memory, cell);
    if (ha_memory_is_code(&clr->memory, *code))
        return ha_clr_put_callee(clr, out, code);
    *code = 0;
    return false;
}

bool ha_clr_is_unbound_import(const struct ha_dotnet *clr, uint64_t code)
{
    struct ha_stub stub;
    return match(clr, code, &stub) && stub.kind == PRECODE &&
           ha_clr_method_is_native(clr, stub.parameter);
}
