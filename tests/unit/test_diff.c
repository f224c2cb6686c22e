/* The diff's judgement of chosen cases, and its names. */
#include "diff_support.h"

#include <math.h>

struct example {
    enum ha_status status;
    const char *base, *changed;
};

static void check_examples(enum ha_arch arch, const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        HA_AUTO_ARENA struct ha_arena arena = {0};
        enum ha_status forth = compare_texts(&arena, arch, example->base, example->changed).status;
        enum ha_status back = compare_texts(&arena, arch, example->changed, example->base).status;
        if (forth != example->status || back != example->status)
            fail_msg("%s and %s, not %s: %s", ha_status_name(forth), ha_status_name(back),
                     ha_status_name(example->status), example->changed);
    }
}

static void only_private_registers_are_renamed(void **state)
{
    static const struct example examples[] = {
        {HA_STATUS_RENAMED, "mov r10, rdi; add r10, 1; mov rax, r10; ret",
         "mov r11, rdi; add r11, 1; mov rax, r11; ret"},
        {HA_STATUS_RENAMED, "push rbx; mov rbx, rdi; call g; add rax, rbx; pop rbx; ret",
         "push r12; mov r12, rdi; call g; add rax, r12; pop r12; ret"},
        /* Two saved registers swap roles, while their saves stay. */
        {HA_STATUS_RENAMED,
         "push rbx; push r12; mov rbx, rdi; mov r12, rsi; call g; add rax, rbx; sub rax, r12; "
         "pop r12; pop rbx; ret",
         "push rbx; push r12; mov r12, rdi; mov rbx, rsi; call g; add rax, r12; sub rax, rbx; "
         "pop r12; pop rbx; ret"},
        /* rdx is scratch, unless a value is left in it. */
        {HA_STATUS_RENAMED, "mov rdx, rdi; add rdx, 1; mov rax, rdx; ret",
         "mov rcx, rdi; add rcx, 1; mov rax, rcx; ret"},
        {HA_STATUS_CHANGED, "mov rax, rdi; mov rdx, rdi; add rdx, 1; ret",
         "mov rax, rdi; mov rcx, rdi; add rcx, 1; ret"},
        /* The new register is not saved. */
        {HA_STATUS_CHANGED, "push rbx; mov rbx, rdi; call g; add rax, rbx; pop rbx; ret",
         "push rbx; mov r12, rdi; call g; add rax, r12; pop rbx; ret"},
        {HA_STATUS_CHANGED, "mov r10, rdi; add r10, 1; mov rax, r10; ret",
         "mov r11, rdi; add r11, 1; mov rax, r10; ret"},
        {HA_STATUS_CHANGED, "mov rax, rdi; add rax, rdi; ret", "mov rax, rsi; add rax, rsi; ret"},
        {HA_STATUS_CHANGED, "mov eax, 1; add eax, edi; ret", "mov ecx, 1; add ecx, edi; ret"},
        {HA_STATUS_CHANGED, "mov edi, 1; inc edi; call g; ret", "mov esi, 1; inc esi; call g; ret"},
        {HA_STATUS_CHANGED, "mov edi, 1; inc edi; jmp g", "mov esi, 1; inc esi; jmp g"},
        {HA_STATUS_CHANGED, "call g; mov [rbx], rax; mov [rbx+8], rax; ud2",
         "call g; mov [rbx], rdx; mov [rbx+8], rdx; ud2"},
        {HA_STATUS_CHANGED, "mov ecx, 8; add ecx, 1; rep stosb; ret",
         "mov r8d, 8; add r8d, 1; rep stosb; ret"},
        {HA_STATUS_CHANGED, "mov rbx, rdi; call g; add rax, rbx; ret",
         "mov r10, rdi; call g; add rax, r10; ret"},
    };
    check_examples(HA_ARCH_X86_64, examples, HA_COUNT(examples));
    static const struct example on_aarch64[] = {
        {HA_STATUS_RENAMED, "ldr x9, [x0]; add x0, x9, #1; ret",
         "ldr x10, [x0]; add x0, x10, #1; ret"},
        {HA_STATUS_CHANGED, "ldr x9, [x1]; add x0, x9, x1; ret",
         "ldr x9, [x2]; add x0, x9, x2; ret"},
    };
    check_examples(HA_ARCH_AARCH64, on_aarch64, HA_COUNT(on_aarch64));
}

static void only_private_stack_slots_are_renamed(void **state)
{
    static const struct example examples[] = {
        {HA_STATUS_RENAMED, "mov [rsp+8], rdi; call g; add rax, [rsp+8]; ret",
         "mov [rsp+16], rdi; call g; add rax, [rsp+16]; ret"},
        {HA_STATUS_RENAMED,
         "push rbp; mov rbp, rsp; mov [rbp-8], rdi; mov rax, [rbp-8]; pop rbp; ret",
         "push rbp; mov rbp, rsp; mov [rbp-24], rdi; mov rax, [rbp-24]; pop rbp; ret"},
        /* A field, not a slot. */
        {HA_STATUS_CHANGED, "mov rbp, rdi; mov [rbp+8], rsi; mov rax, [rbp+8]; ret",
         "mov rbp, rdi; mov [rbp+16], rsi; mov rax, [rbp+16]; ret"},
        {HA_STATUS_CHANGED, "mov rax, [rsp+8]; add rax, [rsp+8]; ret",
         "mov rax, [rsp+16]; add rax, [rsp+16]; ret"},
        {HA_STATUS_CHANGED, "mov [rsp+8], rdi; lea rdi, [rsp]; call g; mov rax, [rsp+8]; ret",
         "mov [rsp+16], rdi; lea rdi, [rsp]; call g; mov rax, [rsp+16]; ret"},
        {HA_STATUS_CHANGED, "mov [rsp+8], rdi; mov [rsp+16], rsi; mov rax, [rsp+8]; ret",
         "mov [rsp+12], rdi; mov [rsp+16], rsi; mov rax, [rsp+12]; ret"},
    };
    check_examples(HA_ARCH_X86_64, examples, HA_COUNT(examples));
}

static void order_and_padding_are_understood(void **state)
{
    static const struct example examples[] = {
        {HA_STATUS_REORDERED, "test edi, edi; je b; mov eax, 1; ret; b: mov eax, 2; ret",
         "test edi, edi; jne a; mov eax, 2; ret; a: mov eax, 1; ret"},
        {HA_STATUS_CHANGED, "test edi, edi; je b; mov eax, 1; ret; b: mov eax, 2; ret",
         "test edi, edi; je a; mov eax, 2; ret; a: mov eax, 1; ret"},
        {HA_STATUS_CHANGED, "test edi, edi; je b; mov eax, 1; ret; b: mov eax, 2; ret",
         "test edi, edi; jne b; mov eax, 1; ret; b: mov eax, 2; ret"},
        {HA_STATUS_CHANGED, "mov eax, 1; add eax, edi; shl eax, 2; ret",
         "mov eax, 1; shl eax, 2; add eax, edi; ret"},
        {HA_STATUS_EQUIVALENT, "xor eax, eax; top: inc eax; jne top; ret",
         "xor eax, eax; nop; top: inc eax; jnz top; ret; nop"},
        {HA_STATUS_CHANGED, "xor eax, eax; inc eax; ret", "xor eax, eax; nop; inc eax; ret"},
    };
    check_examples(HA_ARCH_X86_64, examples, HA_COUNT(examples));
}

static void long_repetitive_code_still_shows_few_rows(void **state)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    HA_AUTO_FREE struct ha_buffer base = {0}, changed = {0};
    for (unsigned i = 0; i < 6000; i++) {
        const char *line = i % 3 ? "add eax, 1;" : "xor ecx, edx;";
        ha_put(&base, line);
        ha_put(&changed, line);
        ha_put(&changed, i % 1000 == 500 ? "imul eax, ecx;" : "");
    }
    struct ha_pair_code code =
        compare_texts(&arena, HA_ARCH_X86_64, ha_buffer_text(&base), ha_buffer_text(&changed));
    assert_int_equal(count_differing_rows(&code), 6);
}

static void compiler_made_parts_of_names_are_left_out(void **state)
{
    static const char *const same[][2] = {
        {"f", "f.constprop.0.isra.12"},
        {"g(int)", "g(int) [clone .isra.0]"},
        {"h.llvm.123456789", "h.llvm.42"},
        {"a::b::h0123456789abcdef", "a::b::hfedcba9876543210"},
        {"main::{lambda(int)#1}::operator()", "main::{lambda(int)#12}::operator()"},
        {"main::$_0::operator()", "main::$_3::operator()"},
        {"P+<>c::<Main>b__0_1(int)", "P+<>c::<Main>b__4_0(int)"},
        {"main.run.func1", "main.run.func2"},
        {"f.cold", "f.cold.1"},
    };
    static const char *const different[][2] = {
        {"f1", "f2"}, {"f", "f.cold"}, {"a.partition", "a"}, {"A<1>::f", "A<2>::f"}};
    for (size_t i = 0; i < HA_COUNT(same); i++)
        assert_true(ha_stem_key(same[i][0], true) == ha_stem_key(same[i][1], true));
    for (size_t i = 0; i < HA_COUNT(different); i++)
        assert_true(ha_stem_key(different[i][0], true) != ha_stem_key(different[i][1], true));
    assert_true(ha_stem_key("f.part.0", false) == ha_stem_key("f", false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_private_registers_are_renamed),
        cmocka_unit_test(only_private_stack_slots_are_renamed),
        cmocka_unit_test(order_and_padding_are_understood),
        cmocka_unit_test(long_repetitive_code_still_shows_few_rows),
        cmocka_unit_test(compiler_made_parts_of_names_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
