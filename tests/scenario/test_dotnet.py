"""Names in the code of real .NET 8 and 10, checked against the runtime's own listing."""

import re
import subprocess
import time

import pytest

from dotnet_support import VERSIONS, compile_csharp, csharp_compiler, ledger
from support import PROGRAMS, hotasm, report

WITHOUT_TIERS = {"DOTNET_TieredCompilation": "0"}
NATIVE = {("abs", "Books.Ledger:Magnitude"), ("clock", "Books.Ledger:Microseconds")}

# Helpers that are written in C# are shown as the methods that they are.
MANAGED_HELPERS = {
    "ARRADDR_ST": "CastHelpers:StelemRef", "BOX": "CastHelpers:Box",
    "CHKCASTANY": "CastHelpers:ChkCastAny", "CHKCASTARRAY": "CastHelpers:ChkCastAny",
    "CHKCASTCLASS": "CastHelpers:ChkCastClass",
    "CHKCASTCLASS_SPECIAL": "CastHelpers:ChkCastClassSpecial",
    "CHKCASTINTERFACE": "CastHelpers:ChkCastInterface",
    "GET_GCSTATIC_BASE": "StaticsHelpers:GetGCStaticBase",
    "GET_NONGCSTATIC_BASE": "StaticsHelpers:GetNonGCStaticBase",
    "ISINSTANCEOFANY": "CastHelpers:IsInstanceOfAny",
    "ISINSTANCEOFARRAY": "CastHelpers:IsInstanceOfAny",
    "ISINSTANCEOFCLASS": "CastHelpers:IsInstanceOfClass",
    "ISINSTANCEOFINTERFACE": "CastHelpers:IsInstanceOfInterface",
    "LDELEMA_REF": "CastHelpers:LdelemaRef", "MEMCPY": "SpanHelpers:Memmove",
    "MEMZERO": "SpanHelpers:ClearWithoutReferences",
    "OVERFLOW": "ThrowHelpers:ThrowOverflowException",
    "RNGCHKFAIL": "ThrowHelpers:ThrowIndexOutOfRangeException",
    "RUNTIMEHANDLE_CLASS": "GenericsHelpers:Class",
    "RUNTIMEHANDLE_METHOD": "GenericsHelpers:Method",
    "THROWDIVZERO": "ThrowHelpers:ThrowDivideByZeroException",
    "UNBOX": "CastHelpers:Unbox",
    "VIRTUAL_FUNC_PTR": "VirtualDispatchHelpers:VirtualFunctionPointer",
}

pytestmark = [pytest.mark.parametrize("version", VERSIONS), pytest.mark.sampling]


def run(*command, env=None, status=0, options=("-f", "Books.")):
    return report("run", *options, "--", *command, env=env, status=status)


def versions_of(result, method):
    return [entry for entry in result["functions"]
            if f"::{method}(" in entry["name"] and entry["object"] == "app"]


def remarks(functions):
    """All comments and call targets."""
    return {row[key] for entry in functions for row in entry.get("instructions", [])
            for key in ("comment", "target") if key in row}


def callee_of(row):
    return row.get("target") or row.get("comment", "").removeprefix("code for ")


def read_listing(path):
    """For each method's code, as hex, what the JIT compiler says that each offset calls."""
    methods = {}
    for text in path.read_text().split("; Assembly listing for method ")[1:]:
        code, calls = "", {}
        for encoding, rest in re.findall(r"^ +((?:[0-9A-F]{2})+) +(\w.*)$", text, re.MULTILINE):
            fixed = re.match(r"(?:call|tail\.jmp) +(?:\[r11\]|\[)?(CORINFO_\w+|[A-Z<][^(]*)", rest)
            if fixed:
                calls[len(code) // 2] = fixed[1]
            code += encoding.lower()
        methods[code] = calls
    return methods


def bare(name):
    """A class and method without generic arguments or parameters, however they were spelled."""
    name = re.sub(r"`\d+|\(.*", "", name).replace("::", ":")
    while (shorter := re.sub(r"\[[^][]*\]|(?<=\w)<[^<>]*>", "", name)) != name:
        name = shorter
    return name


def agrees(ours, theirs):
    if ours == "CORINFO_HELP_GETCURRENTMANAGEDTHREADID":  # on 10, this property is that helper
        return theirs in (ours, "System.Environment:get_CurrentManagedThreadId")
    if theirs == "System.String:.ctor":  # the runtime sends it to the static method of this name
        return ours.startswith("System.String::Ctor(") or bare(ours) == bare(theirs)
    if not theirs.startswith("CORINFO_"):
        # A call of native code is named after the function, and not after its declaration.
        return bare(ours) == bare(theirs) or (ours, theirs) in NATIVE
    return theirs in ours.split(" or ") or \
        bare(ours).rpartition(".")[2] == MANAGED_HELPERS.get(theirs.removeprefix("CORINFO_HELP_"))


def check_calls(result, listing):
    """Asserts that no call is named wrongly; returns how many were checked, and the nameless."""
    checked, nameless = 0, []
    for entry in result["functions"]:
        rows = entry.get("instructions", [])
        calls = listing.get("".join(row["bytes"] for row in rows), {})
        # A method that was sampled only as the process ended cannot be read any more.
        for row in rows if entry["samples"][0] >= 10 else []:
            if theirs := calls.get(row["offset"]):
                checked += 1
                ours = callee_of(row)
                if not ours or ours.startswith(("libcoreclr.so+", "stub ")):
                    nameless.append(theirs)
                else:
                    assert agrees(ours, theirs), f"{entry['name']}+{row['offset']}: {ours} {theirs}"
    return checked, nameless


def listing_switches(path, pattern):
    return {"DOTNET_JitDisasm": pattern, "DOTNET_JitStdOutFile": str(path),
            "DOTNET_JitDisasmWithCodeBytes": "1"}


@pytest.fixture(scope="module")
def tiered(tmp_path_factory):
    """For each version, a run of the ledger through all tiers, and the runtime's listing of it."""
    runs = {}

    def of(version):
        if version not in runs:
            path = tmp_path_factory.mktemp("listing") / "listing.txt"
            result = run(*ledger(version), 8000, "fixed", env=listing_switches(path, "Books.*:*"))
            runs[version] = result, read_listing(path)
        return runs[version]
    return of


def test_optimised_code_is_shown_with_nothing_set(version):
    text = hotasm("run", "--", *ledger(version), 300).stdout
    assert re.search(r"Books\.Ledger::Sum\(int32\[\]\) \[(Tier1|FullOpts)\]", text)
    assert "movsxd" in text and "; loop" in text


def test_calls_are_named_as_the_runtime_names_them(version, tiered):
    result, listing = tiered(version)
    checked, nameless = check_calls(result, listing)
    assert checked >= 25 and nameless == []
    assert not [warning for warning in result["warnings"] if ".NET" in warning]


def test_everything_in_the_source_is_named(version, tiered):
    found = remarks(tiered(version)[0]["functions"])
    fields = re.findall(r"^ {8}static (\w+)(?:<.*>)? (s_\w+)", (PROGRAMS / "Ledger.cs").read_text(),
                        re.MULTILINE)
    assert len(fields) == 7
    wanted = {f"{'box' if kind in ('Span3', 'Guid') else 'data'} for Books.Ledger:{name}"
              for kind, name in fields}
    wanted |= {
        "data for Books.Totals:s_grand", "data for Books.Totals:s_last",
        "data for Books.Shelf<Int16>:s_uses",
        "Books.Ledger+Entry", "Books.Ledger+Entry[]", "Books.Shelf+Slot<Int32>",
        "Books.Shelf<Int64>", "System.Collections.Generic.KeyValuePair<String,Int32>",
        "System.Func<Int32,Int32>", "typeof(Books.Steep)",
        '"even entry"', '"odd éntry"', '"never audited"', '"shelved"', "0.5", "1.25",
        "code for Books.Ledger::Twice(int32)", "code for Books.IRate::Apply(int32)",
        "code for Books.Ledger::Audit(string,int64&,float64[0...,0...])",
        "code for Books.Ledger::Refuse(Ledger/Entry,List<int32>[])",
        "code for Books.Shelf<Int64>::Drop(List<!0>)",
        "code for System.Console::WriteLine(float64)",
        "method handle for Books.Ledger::Magnitude(int32)", "code for abs", "jump table",
    }
    assert wanted - found == set()


def test_a_callee_is_named_as_its_own_code_is(version, tiered):
    result = tiered(version)[0]
    callees = {callee_of(row) for entry in versions_of(result, "Round")
               for row in entry["instructions"] if row["mnemonic"] == "call"}
    names = {entry["name"] for method in ("Post", "Make", "Dispatch", "Classify", "Sum")
             for entry in versions_of(result, method)}
    assert len(names) == 5 and names <= callees
    assert "[app] Books.Ledger::Post(int32)" in versions_of(result, "Post")[0]["signature"]


RARE_CALLER = """
using System.Runtime.CompilerServices;
static class Program {
    static long s_rare;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Rare() => s_rare++;
    static void Main() {
        for (long i = 0, x = 1; i < 300_000_000; i++)
            if ((x = x * 3 + i) == 3) Rare();
    }
}
"""


def test_a_callee_without_samples_has_names_too(version):
    result = run(*compile_csharp(version, RARE_CALLER), env=WITHOUT_TIERS,
                 options=("-f", "::Main(", "--depth", 1))
    assert "data for Program:s_rare" in remarks(versions_of(result, "Rare"))


LIBRARY_USER = """
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
struct Pair { public int Key; public string Text; }
class Program {
    static void Main(string[] arguments) {
        for (int round = int.Parse(arguments[0]); round > 0; round--) {
            var pairs = new Dictionary<int, Pair>();
            for (int i = 0; i < 200; i++)
                pairs[i * 7] = new Pair { Key = i, Text = $"{i * 1.5:F2} of {round}" };
            var text = string.Join(";", pairs.Values.OrderBy(p => p.Text).Select(p => p.Text));
            if (Regex.Matches(text, @"\\d+5 of").Count < 0) Console.WriteLine(text);
        }
    }
}
"""


def test_calls_in_the_class_library_are_named(version, tmp_path):
    pattern = "Program:* System.Number*:* System.Text.*:* System.Linq.*:* System.Collections.*:*"
    env = {**listing_switches(tmp_path / "listing.txt", pattern), **WITHOUT_TIERS,
           "DOTNET_ReadyToRun": "0"}
    result = run(*compile_csharp(version, LIBRARY_USER), 5000, env=env, options=("--top", 40))
    checked, nameless = check_calls(result, read_listing(tmp_path / "listing.txt"))
    assert checked >= 100 and len(nameless) <= checked // 20, nameless


def test_precompiled_code_is_shown_with_its_calls(version):
    result = run(*compile_csharp(version, LIBRARY_USER), 5000, env=WITHOUT_TIERS,
                 options=("--top", 40))
    hot = [entry for entry in result["functions"]
           if entry.get("tier") == "ReadyToRun" and entry["samples"][0] >= 10]
    calls = [row for entry in hot for row in entry["instructions"]
             if row["text"].startswith("call [rip")]
    named = [row for row in calls if "comment" in row and "+0x" not in row["comment"]]
    assert len(calls) >= 50 and len(named) >= 0.95 * len(calls)
    assert any("::Throw" in remark for remark in remarks(result["functions"]))


SEARCHES = """
using System;
class Program {
    static void Main(string[] arguments) {
        int[] ints = new int[9999]; long[] longs = new long[9999];
        for (int round = int.Parse(arguments[0]); round > 0; round--)
            if (Array.IndexOf(ints, 1) + Array.IndexOf(longs, 1L) >= 0) Console.WriteLine(round);
    }
}
"""


def test_precompiled_generic_methods_have_their_type_arguments(version):
    result = run(*compile_csharp(version, SEARCHES), 100000, env=WITHOUT_TIERS,
                 options=("--top", 5))
    hottest = {entry["name"] for entry in result["functions"][:2] if entry["tier"] == "ReadyToRun"}
    assert hottest == {f"System.SpanHelpers::NonPackedIndexOfValueType<{name},SpanHelpers+"
                       f"DontNegate<{name}>>(!!0&,!!0,int32)" for name in ("Int32", "Int64")}


def test_a_short_run_over_thousands_of_methods_has_its_names(version, tmp_path):
    """The C# compiler ends in about a second, and few of its methods get two samples."""
    command = csharp_compiler(version, tmp_path / "app.dll", PROGRAMS / "Ledger.cs", "-warn:0")
    result = run(*command, options=("-f", "Microsoft.CodeAnalysis.*", "--top", 1000))
    rows = [row for entry in result["functions"] for row in entry.get("instructions", [])]
    calls = [row for row in rows if row["text"].startswith("call [rip")]
    assert len(calls) >= 100 and sum("comment" in row for row in calls) >= 0.8 * len(calls)
    assert any(re.match(r"offset of Microsoft\.\S+:\w+$", row.get("comment", "")) for row in rows)


def record(path, command):
    hotasm("record", "-o", path, "--", *command, 4000, "fixed", env=WITHOUT_TIERS)
    return path


def test_a_program_that_ends_unread_says_so_and_shows_no_change(version, tmp_path):
    """The program stops its recorder before its hot code is compiled, and lets it go on at exit."""
    script = '(sleep 0.02; kill -STOP $PPID) & "$@"; wait; kill -CONT $PPID'
    late = hotasm("record", "-o", tmp_path / "late", "--", "sh", "-c", script, "sh",
                  *ledger(version), 4000, "fixed", env=WITHOUT_TIERS)
    assert "ended before they were read" in late.stderr
    pairs = report("diff", "-f", "Books.", record(tmp_path / "whole", ledger(version)),
                   tmp_path / "late")["functions"]
    assert "unverified" in {pair["status"] for pair in pairs}
    assert [pair["name"] for pair in pairs if pair["status"] == "changed"] == []


def test_two_recordings_differ_only_by_an_edit(version, tmp_path):
    source = (PROGRAMS / "Ledger.cs").read_text()
    edited = compile_csharp(version, source.replace("s_count += Check(", "s_count += Thrice("))
    first, second = (record(tmp_path / name, ledger(version)) for name in ("a", "b"))
    third = record(tmp_path / "c", edited)

    def changed(base, new):
        pairs = report("diff", "--all", base, new)["functions"]
        assert any("::Post(" in pair["name"] and "base" in pair and "new" in pair for pair in pairs)
        return [pair for pair in pairs
                if pair["status"] not in ("identical", "equivalent", "not-sampled")]

    assert [pair["name"] for pair in changed(first, second)] == []
    [pair] = changed(first, third)
    [row] = [row for row in pair["rows"] if row["change"] not in ("same", "address")]
    assert "::Check(" in row["base"]["comment"] and "::Thrice(" in row["new"]["comment"]


@pytest.mark.parametrize("mode, status", [("child", 0), ("crash", 128 + 9)])
def test_a_short_lived_child_or_a_killed_program_has_names(version, mode, status):
    result = run(*ledger(version), 200, mode, env=WITHOUT_TIERS, status=status)
    assert "data for Books.Ledger:s_count" in remarks(versions_of(result, "Post"))


@pytest.mark.parametrize("switch", ["DOTNET_EnableWriteXorExecute", "DOTNET_TieredCompilation"])
def test_names_do_not_depend_on_settings_or_the_sampler(version, switch):
    result = run(*ledger(version), 400, env={switch: "0"},
                 options=("--sampler", "ptrace", "-f", "Books."))
    found = remarks(versions_of(result, "Post"))
    assert {"data for Books.Totals:s_grand", "code for Books.Ledger::Use(Guid)"} <= found


def test_attaching_names_what_the_map_lists(version, tmp_path):
    """With these settings .NET 10 cuts its dump off, and only the map is left."""
    env = {**WITHOUT_TIERS, "DOTNET_PerfMapEnabled": "1",
           "DOTNET_PerfMapJitDumpPath": str(tmp_path)}
    with subprocess.Popen([*ledger(version), "60000"], env=env) as process:
        try:
            listed = tmp_path / f"perf-{process.pid}.map"
            while not (listed.exists() and "::Sum(" in listed.read_text()):
                assert process.poll() is None
                time.sleep(0.05)
            hotasm("record", "-p", process.pid, "--duration", 0.4, "-o", tmp_path / "capture")
        finally:
            process.kill()
    found = remarks(versions_of(report("show", "--all", tmp_path / "capture"), "Post"))
    assert {'"never audited"', "code for Books.Ledger::Use(Guid)"} <= found


STATIC_DELEGATE = """
using System;
class Program {
    static int Flip(int value) => value ^ 5;
    static void Main() {
        Func<int, int> flip = Flip;
        for (long end = Environment.TickCount64 + 700; Environment.TickCount64 < end;)
            for (int i = 0; i < 100000; i++) flip(i);
    }
}
"""


def test_a_stub_that_the_dump_leaves_out_still_has_code(version):
    """A delegate of a static method calls through a stub that shifts the arguments."""
    result = run(*compile_csharp(version, STATIC_DELEGATE), env=WITHOUT_TIERS, options=("--all",))
    stubs = [entry for entry in result["functions"] if entry["object"] == ".NET"]
    assert {"jmp", "br"} & {row["mnemonic"] for row in stubs[0]["instructions"]}
    assert re.match("stub at 0x|stub .*Shuffle", stubs[0]["name"])


def test_a_nameless_stub_is_one_function_in_all_runs(version):
    command = " ".join(map(str, compile_csharp(version, STATIC_DELEGATE)))
    result = report("compare", "--all", "--runs", 2, command, command, env=WITHOUT_TIERS)
    stubs = [pair for pair in result["functions"] if pair["name"].startswith("stub ")
             and max(pair["cost"].values()) > 0.02]
    assert [("base" in pair, "new" in pair) for pair in stubs] == [(True, True)]


def test_stubs_are_shown_as_they_ran(version):
    """The dump has the write barrier's template, and only the start of an interface's stub."""
    result = run(*ledger(version), 12000, "fixed", env=WITHOUT_TIERS,
                 options=("--all", "-f", "stub", "-f", "ASSIGN"))
    stubs = [entry for entry in result["functions"] if entry["samples"][0] >= 5]
    assert "CORINFO_HELP_ASSIGN_REF" in [stub["name"] for stub in stubs]
    for stub in stubs:
        assert not any("0xf0f0f0f0f0f0f0f0" in row["text"] for row in stub["instructions"])
        code = [row["mnemonic"] for row in stub["instructions"] if row["mnemonic"][0] != "."]
        assert code[-1] in ("jmp", "ret", "br", "b"), stub["name"]
    assert sum("ResolveStub" in stub["name"] and stub["size"] < 64 for stub in stubs) == 0


LATE_IMPORT = """
using System; using System.Runtime.CompilerServices; using System.Runtime.InteropServices;
static class Late {
    [DllImport("libc", EntryPoint = "abs")] static extern int Magnitude(int value);
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Spin(int count, bool calls) {
        int sum = 0;
        for (int i = 0; i < count; i++) { sum = sum * 31 + i; if (calls) sum += Magnitude(i); }
        return sum;
    }
    static void Main() {
        Spin(1, false);
        System.Threading.Thread.Sleep(300);
        for (long end = Environment.TickCount64 + 500; Environment.TickCount64 < end;)
            Spin(100000, true);
    }
}"""


def test_a_native_function_is_named_once_it_is_bound(version):
    result = run(*compile_csharp(version, LATE_IMPORT), env=WITHOUT_TIERS, options=("-f", "Late::"))
    assert "code for abs" in remarks(result["functions"])


CONVERSIONS = """
using System; using System.Collections.Generic; using System.Runtime.CompilerServices;
namespace Shop { struct Price {
    public long cents;
    static readonly List<Guid> none = new();
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    [MethodImpl(Apart)] public static explicit operator int(Price p) => (int)(p.cents / 100);
    [MethodImpl(Apart)] public static explicit operator double(Price p) => p.cents / 100.0;
    [MethodImpl(Apart)] public static implicit operator List<Guid>(Price p) => none;
    static void Main() {
        for (long end = Environment.TickCount64 + 800; Environment.TickCount64 < end;) Spin();
    }
    static void Spin() {
        for (var p = new Price(); p.cents < 100000; p.cents++)
            if ((int)p + (double)p + ((List<Guid>)p).Count + (long)(decimal)p.cents < 0) return;
    }
} }"""


def test_conversions_are_told_apart_by_their_results(version):
    result = run(*compile_csharp(version, CONVERSIONS), env=WITHOUT_TIERS,
                 options=("--all", "-f", "Price::"))
    names = {"Shop.Price::op_Explicit(Price):int32", "Shop.Price::op_Explicit(Price):float64",
             "Shop.Price::op_Implicit(Price):List<Guid>"}
    assert names <= {entry["name"] for entry in result["functions"]}
    assert {f"code for {name}" for name in names} <= set(remarks(result["functions"]))
