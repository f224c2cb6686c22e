/* .NET 8 and later. */
#include "runtime/dotnet/dotnet.h"
#include "runtime/dotnet/library.h"
#include "runtime/dotnet/names.h"

static const struct ha_switch switches[] = {
    /* The map says nothing that the dump does not, but is left if the runtime gives the dump up. */
    {"DOTNET_PerfMapEnabled", "1", .unless = {"COMPlus_PerfMapEnabled"},
     .leftovers = {{"jit-@.dump", {"PerfMapEnabled="}},
                   {"perf-@.map", {"PerfMapEnabled="}},
                   {"perfinfo-@.map", {"PerfMapEnabled="}},
                   {HA_PERF_MAP_PATTERN, {"PerfMapEnabled="}},
                   {"/tmp/perfinfo-@.map", {"PerfMapEnabled="}}}},
    {"DOTNET_PerfMapJitDumpPath", "", HA_WITH_FOLDER,
     .unless = {"COMPlus_PerfMapJitDumpPath", "DOTNET_PerfMapEnabled", "COMPlus_PerfMapEnabled"}},
    /* With the default, .NET 10 cuts its dump off. Without stubs, their samples have no name. */
    {"DOTNET_PerfMapStubGranularity", "2", .unless = {"COMPlus_PerfMapStubGranularity"}},
    /* The compiler then keeps what it inlined where. Its code stays the same. */
    {"DOTNET_RichDebugInfo", "1", .unless = {"COMPlus_RichDebugInfo"}},
    {0},
};

/* The dump gets the write barrier before the runtime has chosen one and filled in its numbers. */
static const char *problem_of(const struct ha_symbol *symbol)
{
    /* mov [rdi], rsi; mov rax, rdi; mov r10, 0xf0f0f0f0f0f0f0f0 */
    static const char start[] = "\x48\x89\x37\x48\x89\xf8\x49\xba\xf0\xf0\xf0\xf0\xf0\xf0\xf0\xf0";
    if (!symbol->is_stub || !memmem(symbol->bytes, symbol->size, start, sizeof start - 1))
        return NULL;
    return "the jitdump has only the template of the write barrier; record with `hotasm run`";
}

const struct ha_runtime ha_runtime_dotnet = {
    .name = ".NET",
    /* A single-file program has the runtime linked in, but maps its code in the same way. */
    .files = {HA_CLR_RUNTIME_FILE, HA_CLR_CODE_NAME "*"},
    .switches = switches,
    .advice = "start it with DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
    .manual_switch = "DOTNET_PerfMapEnabled=1",
    .lines_advice = "they are read from the running program, so record with `hotasm run`; for "
                    "precompiled methods, also set DOTNET_ReadyToRun=0",
    .assemblies = {".dll", ".exe"},
    .assembly_problem = "precompiled .NET code that no JIT dump names; record with `hotasm run`, "
                        "or set DOTNET_PerfMapEnabled=1",
    .dump_omits_stubs = true,
    .parse_name = ha_dotnet_parse_name,
    .recognise = ha_dotnet_recognise,
    .warm_up_tiers = (const char *const[]){"Tier0", "Instrumented", NULL},
    .is_same_tier = ha_dotnet_is_same_tier,
    .precedes_counter = ha_dotnet_precedes_counter,
    .helper_prefix = HA_CLR_HELPER_PREFIX,
    .throw_prefix = "CORINFO_HELP_RNGCHKFAIL",
    .problem_of = problem_of,
    .label_rows = ha_dotnet_label_cookies,
    .attach = ha_dotnet_attach,
    .detach = ha_dotnet_detach,
    .refresh = ha_dotnet_refresh,
    .complete_name = ha_dotnet_complete_name,
    .read_function = ha_dotnet_read_method,
    .name_address = ha_dotnet_name,
    .search = ha_dotnet_list_statics,
    .name_rows = ha_dotnet_name_thread_statics,
    .list_helpers = ha_dotnet_list_helpers,
};
