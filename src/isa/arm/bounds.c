/*
 * A function ends where control cannot fall through, and nothing before branches further or loads
 * from there. Only the bits are read, since this sees all of a file's code when it is opened.
 */
#include "isa/arm/bounds.h"

#include "isa/arm/arm.h"
#include "isa/arm/mode.h"

enum kind {
    PLAIN,
    FILLER,
    SAVES,      /* push */
    RESTORES,   /* a pop that does not return */
    ENDS,       /* a return or a trap */
    JUMPS,      /* b */
    BRANCHES,   /* the same under a condition */
    CALLS,      /* bl, blx */
    COMPUTES,   /* a jump to a register's value: a tail call, a switch or a computed goto */
    DISPATCHES, /* a jump through a table at the pc */
    INDEXES,    /* tbb, tbh */
    SKIPS,      /* addls pc: into the branches that follow */
    LOADS,      /* a literal */
    POINTS,     /* adr */
    GUARDS,     /* it */
    COMPARES,   /* with a small number */
};

struct pattern {
    uint32_t mask, bits;
    enum kind kind;
};

static const struct pattern narrow_patterns[] = {
    {0xffff, 0xbf00, FILLER}, {0xffff, 0x46c0, FILLER},   {0xffff, 0x0000, FILLER},
    {0xffff, 0xd4d4, FILLER}, {0xfe00, 0xb400, SAVES},    {0xff00, 0xbc00, RESTORES},
    {0xff00, 0xbd00, ENDS},   {0xffff, 0x4770, ENDS},     {0xff00, 0xde00, ENDS},
    {0xff00, 0xdf00, PLAIN},  {0xf000, 0xd000, BRANCHES}, {0xf500, 0xb100, BRANCHES},
    {0xf800, 0xe000, JUMPS},  {0xff87, 0x4700, COMPUTES}, {0xfd87, 0x4487, DISPATCHES},
    {0xf800, 0x4800, LOADS},  {0xf800, 0xa000, POINTS},   {0xff0f, 0xbf00, PLAIN},
    {0xff00, 0xbf00, GUARDS}, {0xf800, 0x2800, COMPARES}, {0},
};

/* The first halfword is the upper one. */
static const struct pattern wide_patterns[] = {
    {0xffffffff, 0xf3af8000, FILLER},   {0xffff0000, 0xe92d0000, SAVES},
    {0xffff0fff, 0xf84d0d04, SAVES},    {0xffff8000, 0xe8bd8000, ENDS},
    {0xffffffff, 0xf85dfb04, ENDS},     {0xffff0000, 0xe8bd0000, RESTORES},
    {0xffffffff, 0xf85deb04, RESTORES}, {0xf800d000, 0xf0009000, JUMPS},
    {0xfb80d000, 0xf3808000, PLAIN},    {0xf800d000, 0xf0008000, BRANCHES},
    {0xf800d000, 0xf000d000, CALLS},    {0xf800d001, 0xf000c000, CALLS},
    {0xffffffe0, 0xe8dff000, INDEXES},  {0xff70f000, 0xf850f000, DISPATCHES},
    {0xffff0000, 0xf8df0000, LOADS},    {0xffff0000, 0xe9df0000, LOADS},
    {0xffbf0e00, 0xed9f0a00, LOADS},    {0xfbff8000, 0xf20f0000, POINTS},
    {0xfff0ff00, 0xf1b00f00, COMPARES}, {0},
};

static const struct pattern arm_patterns[] = {
    {0xffffffff, 0xe320f000, FILLER},
    {0xffffffff, 0xe1a00000, FILLER},
    {0xffffffff, 0x00000000, FILLER},
    {0xffffffff, 0xd4d4d4d4, FILLER},
    {0xffff0000, 0xe92d0000, SAVES},
    {0xffff0fff, 0xe52d0004, SAVES},
    {0xffff8000, 0xe8bd8000, ENDS},
    {0xffffffff, 0xe49df004, ENDS},
    {0xffffffff, 0xe12fff1e, ENDS},
    {0xffffffff, 0xe1a0f00e, ENDS},
    {0xfff000f0, 0xe7f000f0, ENDS},
    {0xffff0000, 0xe8bd0000, RESTORES},
    {0xffff0fff, 0xe49d0004, RESTORES},
    {0xfe000000, 0xfa000000, CALLS},
    {0xf0000000, 0xf0000000, PLAIN},
    {0xff000000, 0xea000000, JUMPS},
    {0x0f000000, 0x0a000000, BRANCHES},
    {0xff000000, 0xeb000000, CALLS},
    {0xfffffff0, 0xe12fff10, COMPUTES},
    {0x0e50f000, 0x0610f000, DISPATCHES},
    {0xfffffff0, 0x908ff100, SKIPS},
    {0xfff0ff00, 0xe3500000, COMPARES},
    {0x0ffff000, 0x008ff000, DISPATCHES},
    {0xfffffff0, 0xe1a0f000, DISPATCHES},
    {0x0fff0000, 0x059f0000, LOADS},
    {0x0fbf0e00, 0x0d9f0a00, LOADS},
    {0x0fff00f0, 0x01cf00d0, LOADS},
    {0x0fff0000, 0x028f0000, POINTS},
    {0},
};

struct instruction {
    enum kind kind;
    uint32_t bits;
    unsigned size;
    uint64_t target; /* as an offset; of a branch or Thumb's adr */
};

/* No literal lies further ahead than this. */
enum { POOL_WINDOW = 8192 };

struct sweep {
    struct ha_cursor code;
    uint64_t address;
    bool is_thumb;
    size_t at;
    size_t reach;                       /* the function goes on past this offset */
    uint8_t is_datum[POOL_WINDOW / 16]; /* a bit for each halfword ahead, in a ring */
    unsigned guarded;                   /* how many instructions an `it` still covers */
    bool falls, follows_call;
    bool has_frame;
    bool has_restored;  /* since the last jump or return */
    unsigned cases;     /* by the last comparison since then; 0 if unknown */
    uint64_t table;     /* the last adr's target, or 0 */
    bool hides_targets; /* so code that nothing branches to may still be its own */
};

static struct instruction instruction_at(const struct sweep *sweep, size_t offset)
{
    struct ha_cursor bytes = sweep->code;
    ha_skip(&bytes, offset);
    if (bytes.left < (sweep->is_thumb ? 2 : 4))
        return (struct instruction){PLAIN, .size = 2};
    struct ha_site site = {
        .bytes = bytes.next, .size = bytes.left, .address = sweep->address + offset};
    struct ha_encoding encoding = (sweep->is_thumb ? ha_thumb_examine : ha_arm_examine)(&site);
    uint32_t bits = sweep->is_thumb ? ha_read_u16(&bytes) : ha_read_u32(&bytes);
    const struct pattern *pattern = sweep->is_thumb ? narrow_patterns : arm_patterns;
    if (sweep->is_thumb && encoding.size == 4) {
        bits = bits << 16 | ha_read_u16(&bytes);
        pattern = wide_patterns;
    }
    while ((bits & pattern->mask) != pattern->bits)
        pattern++;
    return (struct instruction){pattern->kind, bits, encoding.size,
                                encoding.has_operand ? encoding.operand - sweep->address : 0};
}

static void reach(struct sweep *sweep, uint64_t offset)
{
    if (offset < sweep->code.left)
        sweep->reach = HA_MAX(sweep->reach, offset);
}

static void mark_data(struct sweep *sweep, uint64_t offset, unsigned size)
{
    for (uint64_t at = offset; at < offset + size && at - sweep->at < POOL_WINDOW; at += 2) {
        sweep->is_datum[at % POOL_WINDOW / 16] |= 1 << at / 2 % 8;
        reach(sweep, at);
    }
}

static bool take_datum(struct sweep *sweep)
{
    uint8_t *flags = &sweep->is_datum[sweep->at % POOL_WINDOW / 16], bit = 1 << sweep->at / 2 % 8;
    bool is_datum = *flags & bit;
    *flags &= ~bit;
    return is_datum;
}

static void mark_literal(struct sweep *sweep, const struct instruction *load)
{
    uint32_t bits = load->bits, distance = (bits & 0xff) * 4;
    unsigned size = 4;
    if (load->size == 4 && (bits & 0x0f000e00) == 0x0d000a00) {
        size = bits & 0x100 ? 8 : 4; /* vldr */
    } else if (load->size == 4 && (bits >> 16 & 0xfff) == (sweep->is_thumb ? 0x9df : 0x1cf)) {
        size = 8; /* ldrd */
        distance = sweep->is_thumb ? distance : (bits >> 4 & 0xf0) | (bits & 0xf);
    } else if (load->size == 4) {
        distance = bits & 0xfff;
    }
    uint64_t pc = (sweep->address + sweep->at + (sweep->is_thumb ? 4 : 8)) & ~3ull;
    mark_data(sweep, pc + distance - sweep->address, size);
}

/* The table ends at the nearest case, or sooner. */
static void mark_table(struct sweep *sweep, const struct instruction *jump)
{
    size_t table = sweep->at + 4, end = sweep->code.left, entry = jump->bits & 0x10 ? 2 : 1;
    size_t at = table;
    end = sweep->cases ? HA_MIN(end, table + sweep->cases * entry) : end;
    for (; at + entry <= end && at - table < POOL_WINDOW / 2; at += entry) {
        struct ha_cursor bytes = ha_cursor_at(sweep->code, at, entry);
        size_t target = table + 2 * ha_read_uint(&bytes, entry);
        end = target > at ? HA_MIN(end, target) : end;
        reach(sweep, target);
    }
    mark_data(sweep, table, (unsigned)(at - table));
}

/* A table of addresses or distances, which follows its jump. */
static void mark_words(struct sweep *sweep, const struct instruction *jump)
{
    if (sweep->table - (sweep->at + jump->size) < 4)
        mark_data(sweep, sweep->table, 4 * sweep->cases);
}

/* Thumb loads a 64-bit literal through its address. Any other address may be a table's. */
static void note_pointer(struct sweep *sweep, const struct instruction *adr)
{
    struct instruction next = instruction_at(sweep, sweep->at + adr->size);
    if (sweep->is_thumb && next.size == 4 && (next.bits & 0xfff000ff) == 0xe9d00000)
        mark_data(sweep, adr->target, 8);
    else
        sweep->hides_targets = true;
    sweep->table = adr->target;
}

/* A linker's glue from Arm to Thumb code loads the pc, or ip to jump through. */
static bool is_veneer(const struct sweep *sweep, uint64_t offset)
{
    uint32_t bits = sweep->is_thumb ? 0 : instruction_at(sweep, offset).bits;
    return bits == 0xe51ff004 || (bits & ~4u) == 0xe59fc000;
}

static bool is_tail_call(const struct sweep *sweep, const struct instruction *jump)
{
    enum { NARROW_REACH = 2040, LONGEST_LEAF = 1024, LONGEST_JUMP = 1 << 15 };
    uint64_t distance = jump->target - sweep->at;
    bool is_in_frame = sweep->has_frame && !sweep->has_restored;
    if (distance > LONGEST_JUMP || is_veneer(sweep, jump->target) ||
        (!is_in_frame && instruction_at(sweep, jump->target).kind == SAVES))
        return true;
    /* An assembler makes a wide branch where a narrow one would do only for another symbol. */
    if (sweep->is_thumb && jump->size == 4)
        return !is_in_frame || distance < NARROW_REACH ||
               instruction_at(sweep, jump->target).kind == SAVES;
    return !is_in_frame && !sweep->is_thumb && distance > LONGEST_LEAF;
}

static void follow(struct sweep *sweep, const struct instruction *one)
{
    bool is_guarded = sweep->guarded;
    sweep->guarded -= is_guarded;
    sweep->has_frame |= one->kind == SAVES;
    sweep->has_restored |= one->kind == RESTORES;
    if (one->kind == BRANCHES || (one->kind == JUMPS && !is_tail_call(sweep, one)))
        reach(sweep, one->target);
    else if (one->kind == LOADS)
        mark_literal(sweep, one);
    else if (one->kind == INDEXES)
        mark_table(sweep, one);
    else if (one->kind == SKIPS)
        reach(sweep, sweep->at + 4 + 4 * (uint64_t)sweep->cases);
    else if (one->kind == POINTS)
        note_pointer(sweep, one);
    else if (one->kind == COMPUTES || one->kind == DISPATCHES)
        mark_words(sweep, one);
    else if (one->kind == COMPARES)
        sweep->cases = (one->bits & 0xff) + 1;
    else if (one->kind == GUARDS)
        sweep->guarded = 4 - (unsigned)__builtin_ctz(one->bits);
    sweep->hides_targets |= one->kind == DISPATCHES || (one->kind == SKIPS && !sweep->cases) ||
                            (one->kind == COMPUTES && sweep->has_frame && !sweep->has_restored);
    bool leaves = one->kind == ENDS || one->kind == JUMPS || one->kind == COMPUTES ||
                  one->kind == DISPATCHES || one->kind == INDEXES;
    sweep->falls = !leaves || is_guarded;
    sweep->has_restored &= !leaves;
    sweep->cases = leaves ? 0 : sweep->cases;
    sweep->follows_call = one->kind == CALLS && !is_guarded;
}

/* Whether the next few instructions return through lr without restoring it. */
static bool is_leaf(const struct sweep *sweep)
{
    enum { LONGEST_LEAF = 32 };
    for (size_t at = sweep->at; at - sweep->at < LONGEST_LEAF && at < sweep->code.left;) {
        struct instruction next = instruction_at(sweep, at);
        if (next.kind != PLAIN && next.kind != LOADS && next.kind != COMPARES)
            return next.bits == (sweep->is_thumb ? 0x4770 : 0xe12fff1e);
        at += next.size;
    }
    return false;
}

/* A call that is followed by a prologue or a leaf never returns. */
static bool starts_function(const struct sweep *sweep, const struct instruction *next)
{
    if (sweep->at <= sweep->reach)
        return false;
    if (sweep->falls)
        return sweep->follows_call && sweep->has_frame && (next->kind == SAVES || is_leaf(sweep));
    enum ha_arch mode = sweep->is_thumb ? HA_ARCH_THUMB : HA_ARCH_ARM;
    struct ha_cursor rest = sweep->code;
    ha_skip(&rest, sweep->at);
    return !sweep->hides_targets || next->kind == SAVES ||
           ha_arm_mode_from(rest, sweep->address + sweep->at, mode) != mode;
}

ha_error *ha_arm_measure_function(struct ha_cursor code, uint64_t address, bool is_thumb,
                                  struct ha_arm_extent *extent, struct ha_arm_calls *calls)
{
    enum { SWITCH_BYTES = 4 };
    code.big_endian = false;
    bool switches = is_thumb && ha_arm_starts_with_switch(code, address);
    struct sweep sweep = {code, address, is_thumb && !switches, .at = switches ? SWITCH_BYTES : 0,
                          .falls = true};
    size_t end = 0;
    while (sweep.at < code.left) {
        if (take_datum(&sweep)) {
            end = sweep.at += 2;
            sweep.falls = false;
            continue;
        }
        struct instruction next = instruction_at(&sweep, sweep.at);
        if (next.kind != FILLER && starts_function(&sweep, &next))
            break;
        if (next.kind != FILLER && (!sweep.falls || sweep.follows_call))
            NEED(ha_vec_push(&calls->openings,
                             (struct ha_arm_opening){address + sweep.at, sweep.at - end}));
        if (next.kind == CALLS)
            NEED(ha_vec_push(&calls->targets, address + next.target));
        if (next.kind != FILLER) {
            follow(&sweep, &next);
            end = sweep.at + next.size;
        }
        sweep.at += next.size;
    }
    end = HA_MIN(end, code.left);
    *extent = (struct ha_arm_extent){end, HA_MIN(sweep.at, code.left) - end};
    return NULL;
}
