/* .NET 11 cannot be installed yet, so these are its structures as its source describes them. */
#include "check.h"
#include "runtime/cache.h"
#include "runtime/dotnet/il_map.h"

#include <stdio.h>

enum { BYTES = 4096, START = 0x10000, POINTERS = 64, TEXT = 128, DOMAIN_VARIABLE = 0x77000 };

static const char types[] =
    "'MethodTable':{'!':64,'MTFlags':0,'BaseSize':4,'MTFlags2':8,'NumVirtuals':12,'Module':24,"
    "'AuxiliaryData':32,'EEClassOrCanonMT':40,'PerInstInfo':48},"
    "'EEClass':{'MethodTable':16,'FieldDescList':24,'MethodDescChunk':32},"
    "'MethodDesc':{'Flags3AndTokenRemainder':0,'ChunkIndex':2,'Slot':4,'Flags':6},"
    "'MethodDescChunk':{'!':24,'MethodTable':0,'Next':8,'Size':16,'FlagsAndTokenRange':18},"
    "'RealCodeHeader':{'MethodDesc':24},"
    "'InstantiatedMethodDesc':{'PerInstInfo':24,'Flags2':32,'NumGenericArgs':34},"
    "'Module':{'Base':200,'Assembly':[216,'pointer'],'TypeDefToMethodTableMap':336,"
    "'AvailableTypeParams':560},'ModuleLookupMap':{'TableData':8,'Count':16},"
    "'EETypeHashTable':{'Buckets':16,'Count':24,'VolatileEntryValue':0,'VolatileEntryNextEntry':8},"
    "'AppDomain':{'AssemblyList':1200},'Assembly':{'Module':8},"
    "'DynamicStaticsInfo':{'!':24,'GCStatics':0,'NonGCStatics':8},'ThreadStaticsInfo':{'!':40}";

static bool mapping_from(void *self, uint64_t address, struct ha_mapping *mapping)
{
    *mapping = (struct ha_mapping){START, START + BYTES, .path = "/libcoreclr.so", .readable = true,
                                   .writable = true};
    return address < mapping->end;
}

static struct ha_clr_layout identify(const char *version)
{
    char bytes[BYTES] = "DNCCDAC", *text = bytes + TEXT;
    uint32_t size =
        (uint32_t)snprintf(text, sizeof bytes - TEXT,
                           "{'types':{%s},'globals':{'AppDomain':[[1],'pointer']},"
                           "'contracts':{'RuntimeTypeSystem':'%s','Loader':'c1','DebugInfo':'c1'}}",
                           types, version);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    uint64_t header[] = {(uint64_t)size << 32, START + TEXT, 2, START + POINTERS};
    memcpy(bytes + 8, header, sizeof header);
    memcpy(bytes + POINTERS + 8, &(uint64_t){DOMAIN_VARIABLE}, 8);
    struct ha_held_memory held = {ha_cursor_of(bytes, sizeof bytes), START};
    struct ha_memory memory = ha_memory_of(&held);
    memory.mapping_from = mapping_from;
    struct ha_clr_layout layout;
    ha_clr_identify(&memory, &layout);
    return layout;
}

static void contract_versions_with_a_letter_are_accepted(void **state)
{
    struct ha_clr_layout layout = identify("c1");
    assert_int_equal(layout.generation, HA_CLR_9_OR_LATER);
    assert_int_equal(layout.map_form, HA_CLR_MAP_OF_CHUNKS);
    assert_int_equal(layout.domain_variable, DOMAIN_VARIABLE);
    assert_int_equal(layout.at[HA_DOMAIN_ASSEMBLIES], 1200);
    assert_int_equal(layout.at[HA_MODULE_ASSEMBLY], 216);
    assert_int_equal(identify("c2").generation, HA_CLR_UNKNOWN);
}

static void a_map_in_chunks_is_read(void **state)
{
    /*
     * Sizes of 7 and 0; three entries with 3 bits of flags, 4 of a step in the code and 4 of IL:
     * the prolog at 0, IL 5 at 9, and a call.
     */
    uint64_t entries =
        (1U << 7) | (9U << 3 | 8U << 7) << 11 | (1U | 2U << 3 | 8U << 7) * (UINT64_C(1) << 22);
    uint8_t bytes[64] = {0x07, 0x33, 0x03};
    memcpy(bytes + 3, &entries, sizeof entries);
    struct ha_held_memory held = {ha_cursor_of(bytes, sizeof bytes), START};
    struct ha_memory memory = ha_memory_of(&held);
    HA_SCOPED(ha_il_map_deinit) struct ha_il_map map = {0};
    assert_ok(ha_il_map_read(&memory, START, HA_CLR_MAP_OF_CHUNKS, &map));
    assert_int_equal(map.own.count, 2);
    assert_int_equal(map.own.items[0].il, HA_IL_PROLOG);
    assert_int_equal(map.own.items[1].offset, 9);
    assert_int_equal(map.own.items[1].il, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contract_versions_with_a_letter_are_accepted),
        cmocka_unit_test(a_map_in_chunks_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
