/* What holds for the diff of any two functions, tried on seeded random ones. */
#include "diff_support.h"

#include <stdio.h>

enum { MOST = 400, REGISTERS = 10, CALLEES = 4, CONDITIONS = 4 };

enum kind { BINARY, CONSTANT, LOAD, STORE, SPILL, CALL, BRANCH, JUMP, RETURN, KINDS };

struct line {
    enum kind kind;
    unsigned opcode, first, second, number;
    unsigned id, target; /* ids stay with their lines through edits */
};

struct program {
    struct line lines[2 * MOST];
    unsigned count;
};

static const struct language {
    enum ha_arch arch;
    const char *registers[REGISTERS];
    const char *opcodes[3], *branches[CONDITIONS]; /* opposite conditions are neighbours */
    const char *forms[KINDS]; /* O: opcode; A, B: registers; N: number; J: branch; T: target */
} languages[] = {
    {HA_ARCH_X86_64,
     {"rax", "rcx", "rdx", "rsi", "rdi", "r8", "r10", "r11", "rbx", "r12"},
     {"add", "sub", "xor"},
     {"je", "jne", "jl", "jge"},
     {"O A, B", "mov A, N", "mov A, [B+N]", "mov [B+N], A", "mov [rsp+N], A", "call fN", "J T",
      "jmp T", "ret"}},
    {HA_ARCH_AARCH64,
     {"x0", "x1", "x2", "x3", "x9", "x10", "x11", "x12", "x19", "x20"},
     {"add", "sub", "eor"},
     {"b.eq", "b.ne", "b.lt", "b.ge"},
     {"O A, B, x4", "mov A, #N", "ldr A, [B, #N]", "str A, [B, #N]", "str A, [sp, #N]", "bl fN",
      "J T", "b T", "ret"}},
    {HA_ARCH_RISCV64,
     {"a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "s1", "s2"},
     {"add", "sub", "xor"},
     {"beq", "bne", "blt", "bge"},
     {"O A, B, a4", "li A, N", "ld A, N(B)", "sd A, N(B)", "sd A, N(sp)", "jal fN", "J A, B, T",
      "j T", "ret"}},
};

static unsigned pick(uint64_t *seed, unsigned bound)
{
    return (unsigned)random_below(seed, bound);
}

static unsigned pick_another(uint64_t *seed, unsigned value, unsigned bound)
{
    return (value + 1 + pick(seed, bound - 1)) % bound;
}

static struct line random_line(uint64_t *seed, unsigned id, unsigned targets)
{
    static const enum kind kinds[] = {BINARY, BINARY, BINARY, BINARY, CONSTANT, CONSTANT,
                                      LOAD,   LOAD,   LOAD,   STORE,  SPILL,    CALL,
                                      BRANCH, BRANCH, JUMP,   RETURN};
    struct line line = {.kind = kinds[pick(seed, HA_COUNT(kinds))], .id = id};
    line.opcode = pick(seed, line.kind == BRANCH ? CONDITIONS : 3);
    line.first = pick(seed, REGISTERS);
    line.second = pick_another(seed, line.first, REGISTERS);
    line.number = pick(seed, CALLEES);
    line.target = pick(seed, targets);
    return line;
}

static void generate(uint64_t *seed, struct program *program)
{
    program->count = 4 + pick(seed, pick(seed, 10) ? 60 : MOST - 4);
    for (unsigned i = 0; i < program->count; i++)
        program->lines[i] = random_line(seed, i, program->count);
    program->lines[program->count - 1].kind = RETURN;
}

static const char *print(struct ha_arena *arena, const struct language *language,
                         const struct program *program)
{
    HA_AUTO_FREE struct ha_buffer out = {0};
    for (const struct line *line = program->lines; line < program->lines + program->count; line++) {
        ha_putf(&out, "at%u: ", line->id);
        for (const char *at = language->forms[line->kind]; *at; at++) {
            if (*at == 'O' || *at == 'J')
                ha_put(&out, (*at == 'O' ? language->opcodes : language->branches)[line->opcode]);
            else if (*at == 'A' || *at == 'B')
                ha_put(&out, language->registers[*at == 'A' ? line->first : line->second]);
            else if (*at == 'N' || *at == 'T')
                ha_putf(&out, *at == 'N' ? "%u" : "at%u",
                        *at == 'N' ? 8 * line->number : line->target);
            else
                ha_put_char(&out, *at);
        }
        ha_put_char(&out, ';');
    }
    return ha_arena_str(arena, ha_buffer_str(&out));
}

/* One edit that changes the text of exactly one line. */
static void edit(uint64_t *seed, struct program *program, unsigned targets)
{
    for (;;) {
        struct line *line = &program->lines[pick(seed, program->count)];
        enum kind kind = line->kind;
        unsigned first = line->first, how = pick(seed, 5);
        if (how == 0 && (kind == BINARY || kind == BRANCH)) {
            line->opcode = pick_another(seed, line->opcode, kind == BRANCH ? CONDITIONS : 3);
        } else if (how == 1 && (kind == BINARY || kind == LOAD) && first != line->second) {
            line->first = line->second;
            line->second = first;
        } else if (how == 2 && kind <= SPILL) {
            line->first = pick_another(seed, first, REGISTERS);
        } else if (how == 3 && kind >= CONSTANT && kind <= CALL) {
            line->number = pick_another(seed, line->number, CALLEES + 2);
        } else if (how == 4 && (kind == BRANCH || kind == JUMP)) {
            line->target = pick_another(seed, line->target, targets);
        } else {
            continue;
        }
        return;
    }
}

static bool can_be_edited(const struct program *program)
{
    for (unsigned i = 0; i < program->count; i++) {
        if (program->lines[i].kind != RETURN)
            return true;
    }
    return false;
}

static void insert(struct program *program, unsigned at, struct line line)
{
    memmove(&program->lines[at + 1], &program->lines[at], (program->count++ - at) * sizeof line);
    program->lines[at] = line;
}

/* Moves a stretch to the end, with the jumps that keep the flow, and inverts a branch to it. */
static void move_stretch(uint64_t *seed, struct program *program, unsigned id)
{
    unsigned first = 1 + pick(seed, program->count - 2);
    unsigned size = 1 + pick(seed, program->count - 1 - first);
    struct line *before = &program->lines[first - 1];
    struct line there = {.kind = JUMP, .id = id, .target = program->lines[first].id};
    struct line back = {.kind = JUMP, .id = id + 1, .target = program->lines[first + size].id};
    if (before->kind == BRANCH) {
        before->opcode ^= 1;
        there.target = before->target;
        before->target = program->lines[first].id;
    }
    for (unsigned i = 0; i < size; i++) {
        struct line moved = program->lines[first];
        memmove(&program->lines[first], &program->lines[first + 1],
                (program->count - first - 1) * sizeof moved);
        program->lines[program->count - 1] = moved;
    }
    if (program->lines[program->count - 1].kind < JUMP)
        insert(program, program->count, back);
    if (before->kind < JUMP)
        insert(program, first, there);
}

struct trial {
    uint64_t seed;
    const struct language *language;
    struct program base, changed;
    struct ha_arena arena;
};

static struct ha_pair_code compare(struct trial *trial, const struct program *base,
                                   const struct program *changed)
{
    return compare_texts(&trial->arena, trial->language->arch,
                         print(&trial->arena, trial->language, base),
                         print(&trial->arena, trial->language, changed));
}

static void run_trials(unsigned count, void (*check)(struct trial *trial))
{
    static struct trial trial;
    for (unsigned i = 0; i < count; i++) {
        trial.seed = i + 1;
        trial.language = &languages[i % HA_COUNT(languages)];
        do
            generate(&trial.seed, &trial.base);
        while (!can_be_edited(&trial.base));
        trial.changed = trial.base;
        check(&trial);
        ha_arena_deinit(&trial.arena);
    }
}

static void expect(struct trial *trial, bool holds)
{
    if (!holds)
        fprintf(stderr, "base: %s\nnew: %s\n", print(&trial->arena, trial->language, &trial->base),
                print(&trial->arena, trial->language, &trial->changed));
    assert_true(holds);
}

static void check_identical(struct trial *trial)
{
    struct ha_pair_code code = compare(trial, &trial->base, &trial->base);
    expect(trial, code.status == HA_STATUS_IDENTICAL && code.row_count == trial->base.count &&
                      code.tally.rows[HA_CHANGE_SAME] == code.row_count);
}

static void check_edit(struct trial *trial)
{
    edit(&trial->seed, &trial->changed, trial->base.count);
    struct ha_pair_code code = compare(trial, &trial->base, &trial->changed);
    expect(trial, code.status == HA_STATUS_CHANGED && count_differing_rows(&code) > 0);
}

static void check_insertion(struct trial *trial)
{
    unsigned count = trial->base.count, at = pick(&trial->seed, count);
    struct line line = random_line(&trial->seed, count, count);
    if (pick(&trial->seed, 3) == 0) /* a twin of its neighbour is the hardest to place */
        line = trial->base.lines[at];
    line.id = count;
    line.kind = line.kind >= JUMP ? BINARY : line.kind;
    line.opcode %= 3;
    if (pick(&trial->seed, 2)) { /* after the label, not before it */
        line.id = at;
        trial->changed.lines[at].id = count;
    }
    insert(&trial->changed, at, line);
    struct ha_pair_code code = compare(trial, &trial->base, &trial->changed);
    expect(trial, count_differing_rows(&code) == 1 && code.tally.rows[HA_CHANGE_ADDED] == 1);
}

static void check_sides_come_back(struct trial *trial, const struct ha_pair_code *code)
{
    uint32_t next[HA_SIDES] = {0}, covered = 0;
    for (const struct ha_diff_row *row = code->rows; row < code->rows + code->row_count; row++) {
        for (int side = 0; side < HA_SIDES; side++)
            expect(trial, row->row[side] == HA_NONE || row->row[side] == next[side]++);
        expect(trial, row->twin == HA_NONE || code->rows[row->twin].twin == row - code->rows);
    }
    expect(trial, next[HA_BASE] == trial->base.count && next[HA_NEW] == trial->changed.count);
    for (uint32_t i = 0; i < code->stretch_count; covered += code->stretches[i++].count)
        expect(trial, code->stretches[i].first == covered);
    expect(trial, covered == code->row_count);
}

static void check_many_changes(struct trial *trial)
{
    unsigned count = trial->base.count, id = count;
    for (unsigned steps = pick(&trial->seed, 12); steps; steps--, id += 2) {
        unsigned how = pick(&trial->seed, 4);
        if (how == 0)
            move_stretch(&trial->seed, &trial->changed, id);
        else if (how == 1)
            insert(&trial->changed, pick(&trial->seed, count),
                   random_line(&trial->seed, id, count));
        else
            edit(&trial->seed, &trial->changed, count);
    }
    if (pick(&trial->seed, 8) == 0)
        generate(&trial->seed, &trial->changed);
    struct ha_pair_code forth = compare(trial, &trial->base, &trial->changed);
    struct ha_pair_code back = compare(trial, &trial->changed, &trial->base);
    check_sides_come_back(trial, &forth);
    expect(trial, forth.status == back.status && forth.row_count == back.row_count);
    for (int change = 0; change < HA_CHANGE_COUNT; change++) {
        int mirrored =
            change < HA_CHANGE_ADDED ? change : HA_CHANGE_ADDED + HA_CHANGE_REMOVED - change;
        expect(trial, forth.tally.rows[change] == back.tally.rows[mirrored]);
    }
}

/* Code that nothing reaches has no flow to tell where it went, so here everything is reached. */
static void make_all_reachable(struct program *program)
{
    for (unsigned i = 0; i + 1 < program->count; i++) {
        if (program->lines[i].kind >= JUMP)
            program->lines[i].kind = BRANCH;
        if (program->lines[i].target == i + 1)
            program->lines[i].target = 0;
    }
}

static void check_move(struct trial *trial)
{
    make_all_reachable(&trial->base);
    trial->changed = trial->base;
    move_stretch(&trial->seed, &trial->changed, trial->base.count);
    struct ha_pair_code code = compare(trial, &trial->base, &trial->changed);
    expect(trial, code.status == HA_STATUS_REORDERED);
    check_sides_come_back(trial, &code);
    for (enum kind kind = BINARY; kind == BINARY;) {
        struct line *line = &trial->changed.lines[pick(&trial->seed, trial->changed.count)];
        if (line->kind > CALL && line->kind != RETURN)
            continue;
        *line = (struct line){.kind = kind = CALL, .id = line->id, .number = CALLEES};
    }
    expect(trial, compare(trial, &trial->base, &trial->changed).status == HA_STATUS_CHANGED);
}

static void a_side_against_itself_is_identical(void **state)
{
    run_trials(150, check_identical);
}

static void no_single_edit_is_hidden(void **state)
{
    run_trials(3000, check_edit);
}

static void one_insertion_is_one_row(void **state)
{
    run_trials(1500, check_insertion);
}

static void rows_give_back_the_sides_and_swapping_mirrors_them(void **state)
{
    run_trials(600, check_many_changes);
}

static void a_moved_stretch_is_reordered_unless_it_was_edited_too(void **state)
{
    run_trials(600, check_move);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_side_against_itself_is_identical),
        cmocka_unit_test(no_single_edit_is_hidden),
        cmocka_unit_test(one_insertion_is_one_row),
        cmocka_unit_test(rows_give_back_the_sides_and_swapping_mirrors_them),
        cmocka_unit_test(a_moved_stretch_is_reordered_unless_it_was_edited_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
