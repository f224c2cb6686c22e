/* The public decoder, and walks through random bytes of every instruction set. */
#include "check.h"
#include "hotasm.h"
#include "isa/arm/mode.h"
#include "isa/decoder.h"
#include "isa/effect.h"
#include "model/options.h"

static hotasm_decoder *decoder_for(enum ha_arch arch)
{
    ha_options options = HA_OPTIONS_INIT;
    hotasm_decoder *decoder = NULL;
    options.arch = arch;
    ha_error *error = hotasm_decoder_create(&options, &decoder);
    ha_error_destroy(error);
    if (error && !getenv("HOTASM_TEST_EVERYTHING"))
        skip();
    assert_non_null(decoder);
    return decoder;
}

static void one_instruction_at_a_time(void **state)
{
    hotasm_decoder *decoder = decoder_for(HA_ARCH_X86_64);
    const hotasm_instruction *found;
    assert_ok(hotasm_decode(decoder, 0x400000, "\xe8\x0b\x00\x00\x00\xc3", 6, &found));
    assert_int_equal(found->size, 5);
    assert_true(found->known && found->has_target);
    assert_int_equal(found->target, 0x400010);
    assert_string_equal(found->opcode, "e80b000000");
    assert_string_equal(found->mnemonic, "call");
    assert_string_equal(found->text, "call 0x400010");
    assert_ok(hotasm_decode(decoder, 0x400000, "\xe8\x0b", 2, &found));
    assert_true(!found->known && !found->has_target && found->size == 1);
    assert_fails(hotasm_decode(decoder, 0, NULL, 0, &found), "no bytes");
    hotasm_decoder_destroy(decoder);
    assert_fails(hotasm_decoder_create(&HA_OPTIONS_INIT, &decoder), "arch");
}

static void an_it_block_ends_at_a_jump(void **state)
{
    hotasm_decoder *decoder = decoder_for(HA_ARCH_CORTEX_M);
    const hotasm_instruction *found;
    assert_ok(hotasm_decode(decoder, 0x100, "\x04\xbf", 2, &found));
    assert_string_equal(found->text, "itt eq");
    assert_ok(hotasm_decode(decoder, 0x102, "\x08\x46", 2, &found));
    assert_string_equal(found->text, "moveq r0, r1");
    assert_ok(hotasm_decode(decoder, 0x200, "\x08\x46", 2, &found));
    assert_string_equal(found->text, "mov r0, r1");
    assert_ok(hotasm_decode(decoder, 0xfffffffd, NULL, 0, &found));
    assert_string_equal(found->text, "Return to Thread mode: non-floating-point state, PSP/PSP");
    assert_int_equal(found->size, 4);
    hotasm_decoder_destroy(decoder);
}

static void assert_rows_cover(const struct ha_decode_request *request, const struct ha_code *code)
{
    uint32_t offset = 0, next_region = 0;
    for (const struct ha_instruction *row = code->rows; row < code->rows + code->row_count; row++) {
        struct ha_effect effect;
        struct ha_register_use use;
        assert_int_equal(row->offset, offset);
        assert_true(row->size && row->mnemonic && row->bytes == request->bytes + offset);
        if (next_region < request->region_count && request->regions[next_region].offset <= offset)
            assert_int_equal(request->regions[next_region++].offset, offset);
        if (row->reference.use == HA_USE_BRANCH)
            assert_true(row->reference.has_address);
        ha_effect_of(code->syntax, row, &effect);
        ha_register_use_of(code->syntax, row, &use);
        assert_int_equal(effect.clobbers, (uint32_t)use.writes);
        offset += row->size;
    }
    assert_int_equal(offset, request->size);
}

static void rows_cover_any_bytes(void **state)
{
    hotasm_decoder_destroy(decoder_for(HA_ARCH_AARCH64));
    struct ha_decoder *decoder = ha_decoder_create();
    uint64_t random = 5;
    for (unsigned i = 0; i < 1600; i++) {
        HA_AUTO_ARENA struct ha_arena arena = {0};
        size_t size = 1 + random_below(&random, 400);
        uint8_t *bytes = ha_arena_zeroed(&arena, size, 1);
        for (size_t at = 0; at < size; at++)
            bytes[at] = random_below(&random, 5) ? (uint8_t)random_below(&random, 256) : 0;
        enum ha_arch arch = 1 + i % (HA_ARCH_COUNT - 1);
        uint32_t data = (uint32_t)random_below(&random, size);
        struct ha_region regions[] = {{data, HA_ARCH_UNKNOWN}, {data + 7, arch}};
        struct ha_decode_request request = {arch, i / 800, NULL,    bytes,
                                            size, 0x8000,  regions, i % 3};
        struct ha_code code;
        assert_ok(ha_decode(decoder, &request, &arena, &code));
        assert_rows_cover(&request, &code);
    }
    ha_decoder_destroy(decoder);
}

static void arm_is_told_from_thumb(void **state)
{
    /* push {r4, lr}; ldr r0, [r0]; add r0, r0, #1; pop {r4, pc}, and in Thumb twice over */
    static const uint32_t arm[] = {0xe92d4010, 0xe5900000, 0xe2800001, 0xe8bd8010};
    static const uint16_t thumb[] = {0xb510, 0x6800, 0x3001, 0xbd10,
                                     0xb510, 0x6800, 0x3001, 0xbd10};
    assert_int_equal(ha_arm_guess_mode((const uint8_t *)arm, sizeof arm, 0, HA_ARCH_THUMB),
                     HA_ARCH_ARM);
    assert_int_equal(ha_arm_guess_mode((const uint8_t *)thumb, sizeof thumb, 0, HA_ARCH_ARM),
                     HA_ARCH_THUMB);
    assert_int_equal(ha_arm_guess_mode((const uint8_t *)arm, sizeof arm, 2, HA_ARCH_ARM),
                     HA_ARCH_THUMB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_instruction_at_a_time),
        cmocka_unit_test(an_it_block_ends_at_a_jump),
        cmocka_unit_test(rows_cover_any_bytes),
        cmocka_unit_test(arm_is_told_from_thumb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
