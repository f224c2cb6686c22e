/* The .NET reader against a made-up process: stubs of both instruction sets, and damaged memory. */
#include "base/buffer.h"
#include "check.h"
#include "runtime/dotnet/dotnet.h"

#define BASE UINT64_C(0x7f0000000000)

/* Offsets from BASE. Data lies one page of stubs after the code, as in the runtime. */
enum {
    RUNTIME = 0x0000,
    RUNTIME_CODE = 0x0800,
    ASSEMBLY_FILE = 0x1000,
    CODE = 0x2000,
    STUB = CODE + 0x100,
    SECOND_STUB = CODE + 0x200,
    COMPILED = CODE + 0x300,
    NAMELESS = CODE + 0x400,
    DATA = 0x6000,
    SLOTS = STUB + 0x4000,
    CELL = DATA + 0x200,
    CODE_HEADER = DATA + 0x240,
    FILE_CHAIN = DATA + 0x280,
    ASSEMBLY = DATA + 0x340,
    TYPE_MAP = DATA + 0x380,
    TABLE = DATA + 0x400,
    CLASS = DATA + 0x480,
    FIELD = DATA + 0x4c0,
    CHUNK = DATA + 0x500,
    METHOD = CHUNK + 24,
    STATICS = DATA + 0x540,
    OWNER = DATA + 0x5c0,
    MODULE = DATA + 0x600,
    DOMAIN = DATA + 0x1000,
    BUCKETS = DATA + 0x1c00,
    SIZE = DATA + 0x2000,
};

#define POST "code for Shop.Ledger::Post(int32,string[])"

struct fake {
    uint8_t bytes[SIZE];
    enum ha_arch arch;
    size_t next; /* where emit() writes */
};

static bool read_fake(void *self, uint64_t address, void *bytes, size_t size)
{
    const struct fake *fake = self;
    if (address - BASE > SIZE || size > SIZE - (address - BASE))
        return false;
    memcpy(bytes, fake->bytes + (address - BASE), size);
    return true;
}

static bool mapping_from(void *self, uint64_t address, struct ha_mapping *mapping)
{
    static const struct ha_mapping all[] = {
        {BASE + RUNTIME, BASE + RUNTIME_CODE, 0, "/dotnet/libcoreclr.so", true, true, false},
        {BASE + RUNTIME_CODE, BASE + ASSEMBLY_FILE, 0, "/dotnet/libcoreclr.so", true, false, true},
        {BASE + ASSEMBLY_FILE, BASE + CODE, 0, "/shop/app.dll", true, false, false},
        {BASE + CODE, BASE + DATA, 0, "", true, false, true},
        {BASE + DATA, BASE + SIZE, 0, "", true, true, false},
    };
    size_t at = HA_FIRST_WHERE(i, HA_COUNT(all), all[i].end > address);
    if (at < HA_COUNT(all))
        *mapping = all[at];
    return at < HA_COUNT(all);
}

static void emit_bytes(struct fake *fake, const void *bytes, size_t size)
{
    memcpy(fake->bytes + fake->next, bytes, size);
    fake->next += size;
}

#define EMIT_TEXT(fake, text) emit_bytes(fake, text, sizeof(text) - 1)

static void emit(struct fake *fake, uint64_t value, size_t size)
{
    emit_bytes(fake, &value, size);
}

static void set(struct fake *fake, size_t at, uint64_t value, size_t size)
{
    memcpy(fake->bytes + at, &value, size);
}

static void point(struct fake *fake, size_t at, size_t to)
{
    set(fake, at, BASE + to, 8);
}

/* A PE image with the class Shop.Ledger, its field s_total and its method Post. */
static void write_assembly(struct fake *fake)
{
    enum { PE = ASSEMBLY_FILE + 0x80, CLI = 0x200, ROOT = 0x300 };
    set(fake, ASSEMBLY_FILE, 0x5a4d, 2);
    set(fake, ASSEMBLY_FILE + 0x3c, PE - ASSEMBLY_FILE, 4);
    set(fake, PE, 0x4550, 4);
    set(fake, PE + 24 + 56, 0x1000, 4);
    set(fake, PE + 24 + 96 + 14 * 8, CLI, 4);
    set(fake, ASSEMBLY_FILE + CLI, 72, 4);
    set(fake, ASSEMBLY_FILE + CLI + 8, ROOT | UINT64_C(0x300) << 32, 8);
    fake->next = ASSEMBLY_FILE + ROOT;
    EMIT_TEXT(fake, "BSJB\1\0\1\0\0\0\0\0\4\0\0\0v4\0\0\0\0\3\0");
    EMIT_TEXT(fake, "\x00\x01\0\0\x00\x01\0\0#~\0\0");
    EMIT_TEXT(fake, "\x00\x02\0\0\x40\x00\0\0#Strings\0\0\0\0");
    EMIT_TEXT(fake, "\x40\x02\0\0\x40\x00\0\0#Blob\0\0\0");
    fake->next = ASSEMBLY_FILE + ROOT + 0x108;
    emit(fake, 1 << 2 | 1 << 4 | 1 << 6, 8); /* TypeDef, Field and MethodDef have one row each */
    emit(fake, 0, 8);
    EMIT_TEXT(fake, "\1\0\0\0\1\0\0\0\1\0\0\0");
    EMIT_TEXT(fake, "\0\0\0\0\x06\0\x01\0\0\0\1\0\1\0");
    EMIT_TEXT(fake, "\x10\0\x0d\0\0\0");
    EMIT_TEXT(fake, "\0\0\0\0\0\0\0\0\x15\0\1\0\1\0");
    fake->next = ASSEMBLY_FILE + ROOT + 0x200;
    EMIT_TEXT(fake, "\0Shop\0Ledger\0s_total\0Post\0");
    fake->next = ASSEMBLY_FILE + ROOT + 0x240;
    EMIT_TEXT(fake, "\0\x06\x00\x02\x01\x08\x1d\x0e");
}

/* The structures of .NET 8 around that class. */
static void write_class(struct fake *fake)
{
    static const struct {
        size_t at, to;
    } pointers[] = {
        {RUNTIME + 0x100, DOMAIN},
        {DOMAIN + 2544 + 24, OWNER},
        {OWNER, ASSEMBLY},
        {OWNER + 24, MODULE},
        {ASSEMBLY, DOMAIN},
        {ASSEMBLY + 24, MODULE},
        {MODULE + 296, ASSEMBLY},
        {MODULE + 272, FILE_CHAIN},
        {FILE_CHAIN + 8, FILE_CHAIN + 16},
        {FILE_CHAIN + 16 + 120, FILE_CHAIN + 32},
        {FILE_CHAIN + 32 + 8, ASSEMBLY_FILE},
        {MODULE + 760, TYPE_MAP},
        {MODULE + 1224, STATICS},
        {STATICS, OWNER},
        {TYPE_MAP + 8, TABLE},
        {TABLE + 24, MODULE},
        {TABLE + 40, CLASS},
        {CLASS + 16, TABLE},
        {CLASS + 24, FIELD},
        {CLASS + 32, CHUNK},
        {FIELD, TABLE},
        {CHUNK, TABLE},
        {COMPILED - 8, CODE_HEADER},
        {CODE_HEADER + 24, METHOD},
        {DOMAIN + 800, BUCKETS},
        {DOMAIN + 856, BUCKETS + 128},
        {BUCKETS + 192, TABLE},
    };
    for (size_t i = 0; i < HA_COUNT(pointers); i++)
        point(fake, pointers[i].at, pointers[i].to);
    set(fake, DOMAIN + 2544, 1, 4);
    set(fake, DOMAIN + 2544 + 16, 5, 4);
    set(fake, MODULE + 768, 2, 4);
    set(fake, TABLE, 0xc0000, 4); /* an interface */
    set(fake, TABLE + 10, 1, 2);
    set(fake, FIELD + 8, 1 << 24 | 1, 4);
    set(fake, FIELD + 12, 0x0au << 27 | 0x40, 4);
    set(fake, METHOD, 1, 2);
    set(fake, METHOD + 4, 3, 2);
    /* It is interface number 2, and the method is in slot 3. */
    set(fake, BUCKETS, 1, 8);
    set(fake, BUCKETS + 64, 2, 8);
    set(fake, BUCKETS + 96, (BASE + TABLE) >> 1, 8);
    set(fake, BUCKETS + 128, 1, 8);
    set(fake, BUCKETS + 224, 2, 8);
}

#define TOKEN (UINT64_C(2) << 32 | 3)

static struct fake *make_fake(enum ha_arch arch)
{
    struct fake *fake = calloc(1, sizeof *fake);
    assert_non_null(fake);
    fake->arch = arch;
    EMIT_TEXT(fake, "@(#)Version 8.0.1");
    write_assembly(fake);
    write_class(fake);
    fake->next = STUB;
    return fake;
}

static struct ha_dotnet *open_fake(struct fake *fake, struct ha_warnings *warnings)
{
    struct ha_dotnet *clr =
        ha_dotnet_attach((struct ha_memory){fake, fake->arch, read_fake, mapping_from}, warnings);
    assert_non_null(clr);
    ha_dotnet_refresh(clr);
    return clr;
}

/* The comment for an address, or where its stubs lead, or "". */
static void describe(struct ha_dotnet *clr, size_t at, enum ha_use use, struct ha_buffer *out)
{
    HA_AUTO_ARENA struct ha_arena arena = {0};
    struct ha_referent referent;
    struct ha_clue clue;
    assert_ok(ha_dotnet_list_statics(clr));
    assert_ok(ha_dotnet_name(clr, BASE + at, use, &arena, &referent, &clue));
    out->size = 0;
    ha_put_referent(out, &referent);
    if (clue.code)
        ha_put(out, clue.code == BASE + NAMELESS ? "nameless" : "elsewhere");
}

static void assert_named(struct fake *fake, size_t at, enum ha_use use, const char *wanted)
{
    HA_AUTO_FREE struct ha_buffer text = {0};
    struct ha_dotnet *clr = open_fake(fake, NULL);
    describe(clr, at, use, &text);
    ha_dotnet_detach(clr);
    assert_string_equal(ha_buffer_text(&text), wanted);
}

static void handles_and_statics_are_named(void **state)
{
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_X86_64);
    assert_named(fake, TABLE, HA_USE_VALUE, "Shop.Ledger");
    assert_named(fake, METHOD, HA_USE_VALUE, "method handle for Shop.Ledger::Post(int32,string[])");
    assert_named(fake, FIELD, HA_USE_VALUE, "field handle for Shop.Ledger:s_total");
    assert_named(fake, COMPILED, HA_USE_BRANCH, POST);
    assert_named(fake, STATICS + 0x44, HA_USE_MEMORY, "data for Shop.Ledger:s_total+0x4");
    assert_named(fake, STATICS + 0x48, HA_USE_MEMORY, "");
    assert_named(fake, CHUNK, HA_USE_VALUE, "");
    point(fake, CLASS + 16, TABLE + 8);
    assert_named(fake, TABLE, HA_USE_VALUE, "");
    assert_named(fake, METHOD, HA_USE_VALUE, "");
}

/* An x86 instruction that ends in its distance from `to`. */
#define RELATIVE(fake, text, to) (EMIT_TEXT(fake, text), emit(fake, (to) - ((fake)->next + 4), 4))

static void x86_stubs_are_followed(void **state)
{
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_X86_64);
    RELATIVE(fake, "\xff\x25", SLOTS);
    RELATIVE(fake, "\x4c\x8b\x15", SLOTS + 8);
    RELATIVE(fake, "\xff\x25", SLOTS + 16);
    point(fake, SLOTS, STUB + 6);
    point(fake, SLOTS + 8, METHOD);
    point(fake, SLOTS + 16, RUNTIME_CODE);
    point(fake, CELL, STUB + 6);
    assert_named(fake, STUB, HA_USE_VALUE, POST);
    assert_named(fake, SLOTS, HA_USE_CELL, POST);
    assert_named(fake, CELL, HA_USE_CELL, POST);

    set(fake, SLOTS + 8, 0, 8);
    assert_named(fake, STUB, HA_USE_BRANCH, "");
    point(fake, SLOTS, SECOND_STUB);
    fake->next = SECOND_STUB;
    RELATIVE(fake, "\x48\x8b\x05", SLOTS + 24);
    RELATIVE(fake, "\x66\xff\x08\x74\x06\xff\x25", SLOTS + 32);
    point(fake, SLOTS + 32, NAMELESS);
    assert_named(fake, STUB, HA_USE_BRANCH, "nameless");
    point(fake, SLOTS + 32, STUB);
    assert_named(fake, STUB, HA_USE_BRANCH, "");
}

static void emit_br(struct fake *fake, uint32_t reg)
{
    emit(fake, 0xd61f0000 | reg << 5, 4);
}

/* An ldr of a literal, or an adr. */
static void emit_relative(struct fake *fake, uint32_t opcode, uint32_t reg, size_t to)
{
    emit(fake, opcode | ((to - fake->next) / 4 & 0x7ffff) << 5 | reg, 4);
}

static void emit_ldr(struct fake *fake, uint32_t reg, size_t to)
{
    emit_relative(fake, 0x58000000, reg, to);
}

static void start_stub(struct fake *fake, size_t at, bool barrier)
{
    memset(fake->bytes + at, 0, 0x80);
    fake->next = at;
    if (barrier)
        emit(fake, 0xd50339bf, 4);
}

static void check_aarch64_precodes(bool barrier)
{
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_AARCH64);
    start_stub(fake, STUB, barrier);
    emit_ldr(fake, 11, SLOTS);
    emit_br(fake, 11);
    point(fake, SLOTS, fake->next);
    point(fake, CELL, fake->next);
    emit_ldr(fake, 12, SLOTS + 8);
    emit_ldr(fake, 11, SLOTS + 16);
    emit_br(fake, 11);
    point(fake, SLOTS + 8, METHOD);
    assert_named(fake, STUB, HA_USE_BRANCH, POST);
    assert_named(fake, SLOTS, HA_USE_CELL, POST);
    assert_named(fake, CELL, HA_USE_CELL, POST);

    start_stub(fake, STUB, barrier);
    emit_ldr(fake, 10, SLOTS);
    emit_ldr(fake, 12, SLOTS + 8);
    emit_br(fake, 10);
    assert_named(fake, STUB, HA_USE_BRANCH, POST);

    start_stub(fake, STUB, barrier);
    emit_ldr(fake, 9, SLOTS + 24);
    EMIT_TEXT(fake, "\x2a\x01\x40\x79\x4a\x05\x00\x71\x2a\x01\x00\x79\x60\x00\x00\x54");
    emit_ldr(fake, 9, SLOTS + 32);
    emit_br(fake, 9);
    point(fake, SLOTS + 32, SECOND_STUB);
    start_stub(fake, SECOND_STUB, false);
    emit(fake, 0x14000000 | (COMPILED - SECOND_STUB) / 4, 4);
    assert_named(fake, STUB, HA_USE_BRANCH, POST);
}

static void aarch64_precodes_are_followed(void **state)
{
    check_aarch64_precodes(false);
    check_aarch64_precodes(true);
}

static void aarch64_interface_calls_are_named(void **state)
{
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_AARCH64);
    emit_relative(fake, 0x10000000, 9, STUB + 16);
    emit(fake, 0xa940312a, 4);
    emit_br(fake, 10);
    set(fake, STUB + 24, TOKEN, 8);
    assert_named(fake, STUB, HA_USE_BRANCH, POST);

    start_stub(fake, STUB, false);
    emit(fake, 0xf940000d, 4);
    emit_relative(fake, 0x10000000, 9, STUB + 32);
    EMIT_TEXT(fake, "\x2a\x31\x40\xa9\xbf\x01\x0a\xeb\x41\x00\x00\x54");
    emit_br(fake, 12);
    emit_ldr(fake, 9, STUB + 48);
    emit_br(fake, 9);
    point(fake, STUB + 40, NAMELESS);
    point(fake, STUB + 48, SECOND_STUB);
    assert_named(fake, STUB, HA_USE_BRANCH, "nameless");
    start_stub(fake, SECOND_STUB, false);
    emit_relative(fake, 0x10000000, 10, SECOND_STUB + 32);
    EMIT_TEXT(fake, "\x4d\x01\x40\xf9\xa9\x01\x40\xb9\x29\x05\x00\x71");
    set(fake, SECOND_STUB + 48, TOKEN, 8);
    assert_named(fake, STUB, HA_USE_BRANCH, POST);
}

static void a_class_that_is_loaded_during_a_look_has_its_statics(void **state)
{
    enum { MAP_ON_ANOTHER_PAGE = CODE + 0x2000 };
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_X86_64);
    HA_AUTO_FREE struct ha_buffer text = {0};
    point(fake, MODULE + 760, MAP_ON_ANOTHER_PAGE);
    set(fake, FIELD + 8, 0, 4);
    struct ha_dotnet *clr = open_fake(fake, NULL); /* reads the page that holds the field */
    set(fake, FIELD + 8, 1 << 24 | 1, 4);
    point(fake, MAP_ON_ANOTHER_PAGE + 8, TABLE);
    describe(clr, STATICS + 0x40, HA_USE_MEMORY, &text);
    ha_dotnet_detach(clr);
    assert_string_equal(ha_buffer_text(&text), "data for Shop.Ledger:s_total");
}

static void an_unknown_version_gives_one_warning_and_no_handles(void **state)
{
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_X86_64);
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    RELATIVE(fake, "\x4c\x8b\x15", SLOTS + 8);
    RELATIVE(fake, "\xff\x25", SLOTS);
    point(fake, SLOTS, NAMELESS);
    point(fake, SLOTS + 8, METHOD);
    fake->bytes[strlen("@(#)Version ")] = '7';
    struct ha_dotnet *clr = open_fake(fake, &warnings);
    ha_dotnet_refresh(clr);
    ha_dotnet_detach(clr);
    assert_int_equal(warnings.list.count, 1);
    assert_non_null(strstr(warnings.list.items[0], ".NET 7.0"));
    assert_named(fake, TABLE, HA_USE_VALUE, "");
    assert_named(fake, STATICS + 0x40, HA_USE_MEMORY, "");
    assert_named(fake, STUB, HA_USE_BRANCH, "nameless");
}

static void a_runtime_with_other_structures_is_warned_of(void **state)
{
    HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_X86_64);
    HA_AUTO_WARNINGS struct ha_warnings warnings = {0};
    set(fake, MODULE + 760, 0, 8);
    struct ha_dotnet *clr = open_fake(fake, &warnings);
    for (int i = 0; i < 100; i++)
        assert_ok(ha_dotnet_read_method(
            clr, NULL, &(struct ha_symbol){"Post", .tier = "Tier1", .address = BASE + COMPILED}));
    ha_dotnet_detach(clr);
    assert_int_equal(warnings.list.count, 1);
}

/* Damage to the runtime's structures may lose a name, but never changes it. */
static void damaged_structures_give_no_wrong_name(void **state)
{
    static const struct {
        size_t at;
        const char *name;
    } questions[] = {
        {TABLE, "Shop.Ledger"},
        {FIELD, "field handle for Shop.Ledger:s_total"},
        {COMPILED, POST},
    };
    HA_AUTO_FREE struct ha_buffer text = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        HA_AUTO_FREE struct fake *fake = make_fake(HA_ARCH_X86_64);
        bool in_file = round % 2;
        for (int i = 0; i < 12; i++)
            if (in_file)
                fake->bytes[ASSEMBLY_FILE + random_below(&seed, 0x560)] =
                    (uint8_t)random_below(&seed, 256);
            else
                point(fake, CODE_HEADER + 8 * random_below(&seed, 320),
                      CELL + 8 * random_below(&seed, 320));
        struct ha_dotnet *clr = open_fake(fake, NULL);
        describe(clr, STATICS + 0x40, HA_USE_VALUE, &text);
        for (size_t i = 0; i < HA_COUNT(questions); i++) {
            describe(clr, questions[i].at, HA_USE_VALUE, &text);
            if (text.size && !in_file)
                assert_string_equal(ha_buffer_text(&text), questions[i].name);
        }
        ha_dotnet_detach(clr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_and_statics_are_named),
        cmocka_unit_test(x86_stubs_are_followed),
        cmocka_unit_test(aarch64_precodes_are_followed),
        cmocka_unit_test(aarch64_interface_calls_are_named),
        cmocka_unit_test(a_class_that_is_loaded_during_a_look_has_its_statics),
        cmocka_unit_test(an_unknown_version_gives_one_warning_and_no_handles),
        cmocka_unit_test(a_runtime_with_other_structures_is_warned_of),
        cmocka_unit_test(damaged_structures_give_no_wrong_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
