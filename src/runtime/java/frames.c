/* Unwinds HotSpot's code, which keeps no frame pointer but records the size of each frame. */
#include "runtime/java/hotspot.h"

enum { WORD = 8, RECORD = 2 * WORD, LARGEST_FRAME = 1 << 20 };

/* Before a frame is made, and after it is gone. */
static struct ha_frame_rule frameless(enum ha_arch arch)
{
    return arch == HA_ARCH_X86_64
               ? (struct ha_frame_rule){HA_RULE_FROM_STACK, WORD, .saved_return = -WORD}
               : (struct ha_frame_rule){HA_RULE_FROM_STACK};
}

static struct ha_frame_rule of_size(int32_t size)
{
    return (struct ha_frame_rule){HA_RULE_FROM_STACK, size, -RECORD, -WORD};
}

/*
 * A method starts with a stack probe, push rbp and sub rsp; or with sub rsp alone. It ends with
 * add rsp, pop rbp, a poll of cmp rsp and ja, and ret.
 */
static struct ha_frame_rule rule_on_x86(const struct ha_memory *memory, uint64_t pc,
                                        bool is_incomplete, int32_t size)
{
    uint8_t around[9] = {0};
    memory->read(memory->self, pc - 1, around, sizeof around);
    const uint8_t *code = around + 1;
    bool allocates = code[0] == 0x48 && (code[1] == 0x81 || code[1] == 0x83) && code[2] == 0xec;
    if (code[0] == 0x5d || (is_incomplete && allocates && around[0] == 0x55))
        return of_size(RECORD);
    bool polls = memcmp(code, "\x49\x3b\xa7", 3) == 0 || memcmp(code, "\x49\x3b\x67", 3) == 0 ||
                 (memcmp(code, "\x0f\x87", 2) == 0 && code[6] == 0xc3);
    bool saves_frame =
        memcmp(code, "\x48\x89\x6c\x24", 4) == 0 || memcmp(code, "\x48\x89\xac\x24", 4) == 0;
    if (is_incomplete && saves_frame)
        return (struct ha_frame_rule){HA_RULE_FROM_STACK, size, .saved_return = -WORD};
    return is_incomplete || polls || code[0] == 0xc3 ? frameless(HA_ARCH_X86_64) : of_size(size);
}

void ha_hotspot_frame_at(struct ha_jvm jvm, uint64_t pc, bool is_innermost,
                         struct ha_frame_rule *rule)
{
    const struct ha_memory *memory = jvm.memory;
    struct ha_hotspot_blob blob;
    if (!ha_jvm_knows(jvm, HA_JVM_FRAME_WORDS, HA_JVM_FRAME_COMPLETE) ||
        !ha_hotspot_find_blob(jvm, pc - !is_innermost, &blob))
        return;
    int32_t words = (int32_t)ha_jvm_number(jvm, blob.header, HA_JVM_FRAME_WORDS, 4);
    int16_t complete = (int16_t)ha_jvm_number(jvm, blob.header, HA_JVM_FRAME_COMPLETE, 2);
    bool is_incomplete = complete > 0 && pc < blob.start + (uint64_t)complete;
    if (words > 0 && words < LARGEST_FRAME) {
        if (is_innermost && memory->arch == HA_ARCH_X86_64)
            *rule = rule_on_x86(memory, pc, is_incomplete, words * WORD);
        else
            *rule = is_innermost && is_incomplete ? frameless(memory->arch) : of_size(words * WORD);
    } else if (ha_hotspot_blob_is(jvm, &blob, "Interpreter")) {
        /* An adapter may have grown a compiled caller's frame, so its own size is kept here. */
        *rule = (struct ha_frame_rule){HA_RULE_FROM_FRAME, RECORD, -RECORD, -WORD, -RECORD - WORD};
    } else if (is_innermost && !ha_hotspot_blob_is(jvm, &blob, "StubRoutines")) {
        /* Those keep a frame pointer; adapters and the stubs of virtual calls make no frame. */
        *rule = frameless(memory->arch);
    }
}
