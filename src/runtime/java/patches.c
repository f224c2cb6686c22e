/*
 * What HotSpot rewrites in x86-64 code while the program runs. How far that has got differs from
 * run to run, and says nothing about what was compiled.
 */
#include "runtime/java/hotspot.h"
#include "runtime/java/java.h"

enum { JUMP_OPCODE = 0xe9, JUMP_BYTES = 5, FIRST_INSTRUCTION_BYTES = 7, WORD_BYTES = 8 };

static bool starts_with(const struct ha_instruction *row, size_t size, const char *opcode)
{
    return row->bytes && row->size == size && memcmp(row->bytes, opcode, strlen(opcode)) == 0;
}

/* cmp dword [r15+disp8], imm32, whose number changes with each collection. */
static bool is_entry_barrier(const struct ha_instruction *row)
{
    return starts_with(row, 8, "\x41\x81\x7f");
}

/* mov rbx, method; jmp adapter. Until it is needed, it jumps to itself. */
static bool is_interpreter_stub(const struct ha_code *code, uint32_t index)
{
    const struct ha_instruction *move = &code->rows[index], *jump = move + 1;
    return index + 1 < code->row_count && starts_with(move, 10, "\x48\xbb") &&
           starts_with(jump, JUMP_BYTES, "\xe9") &&
           (jump->target == HA_NONE || jump->target == index + 1);
}

/* What a call reaches for now, if that does not tell which method it calls; else NULL. */
static const char *way_of_call(const struct ha_code *code, const struct ha_instruction *call)
{
    ha_str callee = ha_str_of(call->reference.to.name ? call->reference.to.name : "");
    if (call->target != HA_NONE ? is_interpreter_stub(code, call->target)
                                : ha_str_starts(callee, "I2C/C2I adapters"))
        return "to an interpreted method";
    if (ha_str_is(callee, "InlineCacheBuffer"))
        return "being linked";
    ha_str_skip(&callee, "Shared Runtime ");
    if (ha_str_starts(callee, "wrong_method"))
        return "to superseded code";
    return ha_str_starts(callee, "resolve_") ? "not linked yet" : NULL;
}

static void label_call(const struct ha_code *code, struct ha_instruction *call)
{
    const char *way = way_of_call(code, call);
    if (way) {
        call->note = way;
        call->is_transient = true;
    }
    /* No argument is passed in rax. A virtual call has its inline cache there. */
    if (call > code->rows && starts_with(call - 1, 10, "\x48\xb8"))
        call[-1].is_transient = true;
}

void ha_java_label_patches(const struct ha_symbol *symbol, struct ha_code *code)
{
    for (uint32_t i = 0; symbol->tier && code->arch == HA_ARCH_X86_64 && i < code->row_count; i++) {
        struct ha_instruction *row = &code->rows[i];
        if (starts_with(row, JUMP_BYTES, "\xe8")) {
            label_call(code, row);
        } else if (is_interpreter_stub(code, i)) {
            row[0].is_transient = row->reference.to.kind != HA_REFERENT_METHOD;
            row[1].is_transient = true;
        } else if (is_entry_barrier(row)) {
            row->note = "entry barrier";
            row->is_transient = true;
        } else if (row->reference.to.kind == HA_REFERENT_NOTE) {
            row->is_transient |= ha_compare_text(row->reference.to.name, HA_JVM_BARRIER_NOTE) == 0;
        }
    }
}

/* sub rsp, imm32 is followed by mov [rsp+disp], rbp, which fills the frame's last word; else 0. */
static uint32_t frame_size_before(struct ha_cursor next)
{
    enum { SAVE_NEAR = 0x246c8948, SAVE_FAR = 0x24ac8948 };
    uint32_t opcode = ha_read_u32(&next);
    if (opcode != SAVE_NEAR && opcode != SAVE_FAR)
        return 0;
    return (uint32_t)ha_read_uint(&next, opcode == SAVE_NEAR ? 1 : 4) + WORD_BYTES;
}

static void restore_at(uint8_t *entry, size_t size, uint32_t shadow_bytes)
{
    if (size < FIRST_INSTRUCTION_BYTES || entry[0] != JUMP_OPCODE)
        return;
    uint32_t frame = frame_size_before(
        ha_cursor_of(entry + FIRST_INSTRUCTION_BYTES, size - FIRST_INSTRUCTION_BYTES));
    uint32_t number = frame ? frame : -shadow_bytes;
    /* sub rsp, frame; or the stack probe, mov [rsp-shadow], eax */
    uint8_t first[FIRST_INSTRUCTION_BYTES] = {0x48, 0x81, 0xec};
    if (!frame)
        memcpy(first, (uint8_t[]){0x89, 0x84, 0x24}, 3);
    for (size_t i = 0; i < sizeof number; i++)
        first[3 + i] = (uint8_t)(number >> 8 * i);
    if (number && memcmp(entry + JUMP_BYTES, first + JUMP_BYTES, sizeof first - JUMP_BYTES) == 0)
        memcpy(entry, first, JUMP_BYTES);
}

/* The entry is aligned, and only the check of an inline cache comes before it. */
void ha_hotspot_restore_entry(struct ha_symbol *symbol, uint32_t shadow_bytes)
{
    enum { LATEST_ENTRY = 96 };
    for (size_t at = 0; at <= LATEST_ENTRY && at < symbol->size; at += WORD_BYTES)
        restore_at((uint8_t *)symbol->bytes + at, symbol->size - at, shadow_bytes);
}
