/* The table of runtimes. */
#include "runtime/runtime.h"

#include <fnmatch.h>

#define PERF_MAP "/tmp/perf-@.map"

static const struct ha_runtime DOTNET = {
    .name = ".NET",
    .files = {"libcoreclr.so"},
    .switches =
        (const struct ha_switch[]){
            {"DOTNET_PerfMapEnabled", "1", .unless = {"COMPlus_PerfMapEnabled"},
             .leftovers = {{"jit-@.dump", {"PerfMapEnabled="}},
                           {"perf-@.map", {"PerfMapEnabled="}},
                           {"perfinfo-@.map", {"PerfMapEnabled="}},
                           {PERF_MAP, {"PerfMapEnabled="}},
                           {"/tmp/perfinfo-@.map", {"PerfMapEnabled="}}}},
            {"DOTNET_PerfMapJitDumpPath", "", HA_WITH_FOLDER,
             .unless = {"COMPlus_PerfMapJitDumpPath", "DOTNET_PerfMapEnabled",
                        "COMPlus_PerfMapEnabled"}},
            /* With the default, .NET 10 cuts its dump off. */
            {"DOTNET_PerfMapStubGranularity", "2", .unless = {"COMPlus_PerfMapStubGranularity"}},
            {0},
        },
    .advice = "start it with DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2",
};

/*
 * V8 takes underscores for hyphens, which tells our option from the user's. It also opens a log in
 * the working folder, and writes to the program's standard output if it cannot.
 */
static const struct ha_runtime NODE = {
    .name = "Node",
    .files = {"node", "nodejs", "node[0-9]*", "libnode.so*"},
    .switches =
        (const struct ha_switch[]){
            {"NODE_OPTIONS", "--perf_prof", HA_IN_WRITABLE_PLACE, .is_list = true,
             .leftovers = {{"jit-@.dump", {"--perf-prof", "--perf_prof"}},
                           {"isolate-*-@-v8.log",
                            {"--perf-prof", "--perf-basic-prof", "--prof", "--log-"}}}},
            {"NODE_OPTIONS", "--interpreted-frames-native-stack", HA_WITH_STACKS, .is_list = true},
            {0},
        },
    .advice = "start it with NODE_OPTIONS=--perf-prof, in a folder that it can write to",
};

/* Versions before 16 do not know DumpPerfMapAtExit, and would refuse to start. */
static const struct ha_runtime JAVA = {
    .name = "Java",
    .files = {"libjvm.so"},
    .switches =
        (const struct ha_switch[]){
            {"JAVA_TOOL_OPTIONS",
             "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
             "-XX:+DumpPerfMapAtExit",
             .is_list = true, .leftovers = {{PERF_MAP, {"+DumpPerfMapAtExit"}}}},
            {"JAVA_TOOL_OPTIONS", "-XX:+PreserveFramePointer", HA_WITH_STACKS, .is_list = true},
            {0},
        },
    .advice = "run `jcmd PID Compiler.perfmap` before the recording ends",
};

static const struct ha_runtime MONO = {
    .name = "Mono",
    .files = {"mono", "mono-sgen", "mono-boehm", "libmono*-2.0.so*"},
    .switches =
        (const struct ha_switch[]){
            {"MONO_ENV_OPTIONS", "--jitmap", .is_list = true,
             .leftovers = {{PERF_MAP, {"--jitmap"}}}},
            {"MONO_DEBUG", "disable_omit_fp", HA_WITH_STACKS},
            {0},
        },
    .advice = "start it with MONO_ENV_OPTIONS=--jitmap",
};

static const struct ha_runtime PYTHON = {
    .name = "Python",
    .files = {"python", "python3*", "libpython3*"},
    .switches =
        (const struct ha_switch[]){
            {"PYTHONPERFSUPPORT", "1", HA_WITH_STACKS, .unless = {"PYTHON_PERF_JIT_SUPPORT"},
             .leftovers = {{PERF_MAP, {"PYTHONPERFSUPPORT=", "-X perf", "-Xperf"}}}},
            {0},
        },
    .only_in_stacks = true,
    .advice = "start Python 3.12 or later with PYTHONPERFSUPPORT=1",
};

const struct ha_runtime *const ha_runtimes[] = {&DOTNET, &NODE, &JAVA, &MONO, &PYTHON, NULL};

const struct ha_runtime *ha_runtime_of_file(const char *path)
{
    const char *name = ha_basename(path);
    for (const struct ha_runtime *const *runtime = ha_runtimes; *runtime; runtime++)
        for (const char *const *glob = (*runtime)->files; *glob; glob++)
            if (fnmatch(*glob, name, 0) == 0)
                return *runtime;
    return NULL;
}
