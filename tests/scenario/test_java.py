"""Lines, inline chains and names in the code of real JVMs, against the JVM's own printout."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import PROGRAMS, ROOT, SANITIZED, hotasm, optional_program, report, tool

OPTIONS = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Lookups::look", "-Xmn8m"]
SECRET = {"SECRET": "do-not-keep-this"}

pytestmark = pytest.mark.sampling


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    (folder / "src").mkdir()
    shutil.copy(PROGRAMS / "Lookups.java", folder / "src")
    tool("javac", "--release", 17, "-d", folder, folder / "src/Lookups.java")
    return folder


@pytest.fixture(params=["", "21", "25"])
def java(request):
    return optional_program(f"HOTASM_JAVA{request.param}", None if request.param else "java")


def record(classes, capture, *command):
    done = hotasm("record", "-o", capture, "--", *command, *OPTIONS, "Lookups", cwd=classes,
                  env=SECRET, text=False)
    result = report("show", "--source", "-f", "Lookups.look", capture)
    return result, done.stdout.decode(errors="replace")


def chain_of(entry, row):
    """[(method, line)], from the innermost."""
    source = row.get("source")
    frames = [(source.get("inlined", entry["name"]), source.get("line")),
              *((call["function"], call["line"]) for call in source.get("inlined_at", []))
              ] if source else []
    return [(name.partition("(")[0], line) for name, line in frames]


def printed_chains(text):
    """For each four bytes, the chain of the first instruction that ends in them and has one."""
    return {int(address, 16): [(method.replace("::", "."), int(line)) for method, line
                               in re.findall(r" (\S+)@-?\d+ \(line (\d+)\)", frames)]
            for address, frames in re.findall(r"^ +(0x\w+): ;.*\n((?:(?: +;.*)\n)+)", text, re.M)
            if "(line" in frames}


@pytest.mark.parametrize("compiler", ["-XX:-TieredCompilation", "-XX:TieredStopAtLevel=1"])
def test_chains_agree_with_the_jvms_printout(java, classes, tmp_path, compiler):
    result, output = record(classes, tmp_path / "capture", java, compiler,
                            "-XX:-UseOnStackReplacement",
                            "-XX:CompileCommand=print,Lookups::look")
    entry = result["functions"][0]
    start = int(entry["address"], 16)
    agreeing = described = 0
    for address, chain in printed_chains(output).items():
        ending = [chain_of(entry, row) for row in entry["instructions"]
                  if 0 < start + row["offset"] + len(row["bytes"]) // 2 - address <= 4]
        if ending:
            described += 1
            agreeing += chain in ending
            assert chain in ending or not any(ending), hex(address)
    assert described >= 10 and agreeing >= 0.95 * described


@pytest.mark.parametrize("layout", ["-XX:+UseCompressedOops", "-XX:-UseCompressedOops"])
def test_constants_have_names_and_no_secret_is_kept(java, classes, tmp_path, layout):
    result, _ = record(classes, tmp_path / "capture", java, layout)
    rows = next(entry for entry in result["functions"] if entry["tier"] == "C2")["instructions"]
    comments = {row.get("comment", "") for row in rows}
    assert {"Lookups$Square", "Lookups.class", "data for Lookups.total", '"literal"',
            "instance of java.util.HashMap", "instance of java.lang.String", "safepoint poll",
            } <= comments
    assert any(re.fullmatch(r"uncommon trap: [a-z_]+", comment) for comment in comments)
    assert SECRET["SECRET"].encode() not in (tmp_path / "capture").read_bytes()
    assert any("MAP.get" in row.get("source", {}).get("text", "") for row in rows)
    assert "HashMap.getNode(Object) ← java.util.HashMap.get(" in \
        hotasm("show", "--source", "--all", "-f", "Lookups.look", tmp_path / "capture").stdout


def test_java_prints_and_sees_what_it_does_alone(java):
    command = [java, "-XX:+PrintCommandLineFlags", "-version"]
    alone = subprocess.run(command, capture_output=True, text=True)
    done = hotasm("record", "-o", "/dev/null", "--", *command)
    assert done.stdout == alone.stdout and done.stderr.startswith(alone.stderr)


def test_without_positions_only_calls_have_lines(classes, tmp_path):
    result, _ = record(classes, tmp_path / "capture", "java", "-XX:+UnlockDiagnosticVMOptions",
                       "-XX:-DebugNonSafepoints")
    rows = [row for entry in result["functions"] for row in entry["instructions"]
            if "source" in row]
    assert {row["mnemonic"] for row in rows} == {"call"}
    assert any("DebugNonSafepoints" in warning for warning in result["warnings"])


def test_a_tool_of_the_jdk_has_all_its_lines_and_an_interpreter_that_decodes(java, tmp_path):
    javap = Path(shutil.which(java)).resolve().with_name("javap")
    hotasm("record", "-o", tmp_path / "capture", "--", javap, "-c", "-p", "java.lang.String",
           "java.math.BigDecimal", "java.util.Arrays")
    result = report("show", "--source", "-f", "Interpreter", "-f", "java.*", tmp_path / "capture")
    assert not any("DebugNonSafepoints" in text or "decode" in text for text in result["warnings"])
    rows = [row for entry in result["functions"] for row in entry.get("instructions", [])]
    assert len(rows) > 10000 and "add [rax], al" not in {row["text"] for row in rows}
    assert any("source" in row and row["mnemonic"] == "mov" for row in rows)


ARRAY_COPIES = """class Copies { public static void main(String[] words) {
    Object[] from = new Object[999]; String[] to = new String[999];
    java.util.Arrays.fill(from, "");
    for (long end = System.nanoTime() + 500_000_000; System.nanoTime() < end;)
        System.arraycopy(from, 0, to, 0, 999);
} }"""


def test_the_bases_of_classes_and_cards_are_no_change(java, tmp_path):
    (tmp_path / "Copies.java").write_text(ARRAY_COPIES)
    tool("javac", "--release", 17, tmp_path / "Copies.java")
    for name in "ab":
        hotasm("record", "-o", tmp_path / name, "--", java, "-XX:+UseSerialGC", "Copies",
               cwd=tmp_path)
    pairs = report("diff", "--all", "-f", "StubRoutines", tmp_path / "a", tmp_path / "b")
    statuses = {pair["status"] for pair in pairs["functions"] if "base" in pair and "new" in pair}
    assert statuses and statuses <= {"identical", "equivalent"}
    assert "; card table" in hotasm("show", "--all", "-f", "StubRoutines", tmp_path / "a").stdout


@pytest.mark.skipif(SANITIZED, reason="it would lag until the JVM has freed the code")
def test_methods_keep_their_names_when_the_recorder_lags(tmp_path):
    (tmp_path / "Waits.java").write_text("""class Waits {
        public static void main(String[] words) throws Exception {
            Words.main(words); new java.io.File("done").createNewFile(); Thread.sleep(2000);
    } }""")
    tool("javac", "-d", ".", "Waits.java", ROOT / "bench" / "programs" / "Words.java", cwd=tmp_path)
    script = """(while kill -STOP $PPID; do sleep 0.03; kill -CONT $PPID; sleep 0.005
                 [ -e done ] && break; done) & java Waits; touch done; wait"""
    hotasm("record", "-o", "capture", "--", "sh", "-c", script, cwd=tmp_path)
    result = report("top", "--top", 30, tmp_path / "capture")
    names = [entry["name"] for entry in result["functions"]]
    assert any(name.startswith("java.") for name in names)
    assert [name for name in names if name.startswith("jit_")] == []


PATCHED = """class Patched {
    static long sink;
    static int rare(int n) { return n * 3; }
    static int work(int n, boolean all) {
        for (int i = 0; i < 2000; i++) n = n * 0x9e3779b9 + i;
        return all ? rare(n) + Integer.toString(n).hashCode() : n;
    }
    public static void main(String[] words) throws Exception {
        boolean all = words.length > 0;
        sink = rare(1) + Integer.toString(1).hashCode();
        if (all) System.gc();
        for (int i = 0; i < 200_000; i++) sink += work(i, all && i == 9000);
        Thread.sleep(300);
} }"""


def statuses_of_work(java, folder, *runs, options=()):
    for number, (source, *words) in enumerate(runs):
        (folder / "Patched.java").write_text(source)
        tool("javac", "--release", 17, folder / "Patched.java")
        hotasm("record", "-o", folder / str(number), "--", java, "-Xbatch", *options,
               "-XX:TieredStopAtLevel=1", "-XX:-Inline", "Patched", *words, cwd=folder)
    return [report("diff", "--all", "-f", "Patched.work", folder / "0",
                   folder / str(number))["functions"][0]["status"]
            for number in range(1, len(runs))]


def test_linking_and_collecting_are_no_change_but_an_edit_is(java, tmp_path):
    assert statuses_of_work(java, tmp_path, [PATCHED], [PATCHED, "all"],
                            [PATCHED.replace("79b9", "79b1"), "all"]) == ["equivalent", "changed"]
    shown = hotasm("show", "--all", "-f", "Patched.work", tmp_path / "0").stdout
    assert "; not linked yet" in shown


def test_the_phases_of_zgc_are_no_change(tmp_path):
    java = optional_program("HOTASM_JAVA25", None)
    source = PATCHED.replace("static long sink;", "static long sink; static Object a = 1, b;") \
                    .replace("0x9e3779b9 + i;", "0x9e3779b9 + i; b = a;")
    assert statuses_of_work(java, tmp_path, [source], [source, "all"],
                            options=["-XX:+UseZGC"]) == ["equivalent"]
    assert "; GC barrier" in hotasm("show", "--all", "-f", "Patched.work", tmp_path / "0").stdout


def test_code_that_takes_the_place_of_freed_code_lends_it_no_names(tmp_path):
    """A small heap has many collections, and each frees the methods that were superseded."""
    tool("javac", "--release", 17, "-d", tmp_path, ROOT / "bench" / "programs" / "Words.java")
    result = report("run", "--all", "--", optional_program("HOTASM_JAVA25", None), "-Xbatch",
                    "-Xmx100m", "-XX:+UseShenandoahGC", "Words", cwd=tmp_path)
    rows = [row for entry in result["functions"] if entry.get("tier")
            for row in entry.get("instructions", [])]
    assert {row["mnemonic"] for row in rows if row.get("comment") == "base of classes"} <= {"mov"}
    entries = [int(found[1], 16) for row in rows
               if (found := re.fullmatch(r"call java.*\)\+(0x\w+)", row["text"]))]
    assert entries and max(entries) <= 0x60


def test_superseded_methods_start_as_the_others_do(java, tmp_path):
    tool("javac", "--release", 17, "-d", tmp_path, ROOT / "bench" / "programs" / "Words.java")
    result = report("run", "--all", "--", java, "-XX:StackShadowPages=24", "Words", cwd=tmp_path)
    methods = [[row["text"] for row in entry.get("instructions", [])]
               for entry in result["functions"] if entry.get("tier", "").startswith("C1")]
    before_frames = [rows[rows.index("push rbp") - 1] for rows in methods if "push rbp" in rows]
    assert len(before_frames) > 3 and set(before_frames) == {"mov [rsp-0x18000], eax"}


MEGAMORPHIC = """class Kinds {
    interface Kind { int id(); }
    static abstract class Base implements Kind { abstract int size(); }
    static class A extends Base { public int id() { return 1; } int size() { return 4; } }
    static class B extends Base { public int id() { return 2; } int size() { return 5; } }
    static class C extends Base { public int id() { return 3; } int size() { return 6; } }
    static class D implements Kind { public int id() { return 7; } }
    public static void main(String[] words) {
        Base[] bases = {new A(), new B(), new C()};
        Kind[] kinds = {new A(), new B(), new C(), new D()};
        long sum = 0;
        for (int i = 0; i < 100_000_000; i++) sum += bases[i % 3].size() + kinds[i & 3].id();
        System.exit(sum > 0 ? 0 : 1);
} }"""


def test_the_stubs_of_megamorphic_calls_are_told_from_their_headers(java, tmp_path):
    (tmp_path / "Kinds.java").write_text(MEGAMORPHIC)
    tool("javac", "--release", 17, tmp_path / "Kinds.java")
    result = report("run", "--all", "-f", "vtable chunks", "--", java, "Kinds", cwd=tmp_path)
    rows = [row for entry in result["functions"] for row in entry["instructions"]]
    assert sum(row["text"].startswith("jmp [rbx+") and row["samples"][0] > 0 for row in rows) >= 1
    assert [row["text"] for row in rows if row["mnemonic"][0] == "." and row["samples"][0]] == []
    assert {row["mnemonic"] for row in rows if row["mnemonic"][0] not in ".j"} <= {
        "mov", "movsxd", "lea", "add", "sub", "neg", "shl", "shr", "xor", "cmp", "test", "cmove"}
