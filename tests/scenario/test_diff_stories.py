"""`hotasm diff` on reports of JIT code: what it tells of rewrites, and what it leaves unsaid."""

import re
import struct

import pytest

import reported
from support import compile_c, function, hotasm, report


def sides(folder, *contents):
    for name, content in zip(("old", "new"), contents):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "old", folder / "new"


def statuses(result):
    return sorted(pair["status"] for pair in result["functions"])


def benchmark(version, methods):
    return f"## .NET {version} ({version}), X64 RyuJIT AVX2\n" + "".join(
        f"```assembly\n; {name}\n" + "".join(f"       {row}\n" for row in rows) +
        f"; Total bytes of code {4 * len(rows)}\n```\n" for name, rows in methods.items())


@pytest.mark.parametrize("name, length, expected", [
    ("Shop.Helper.GetKeysByName(Int32)", 450, ["changed"]),
    ("Shop.Store.SetTypeOfName(Int32)", 450, ["added", "removed"]),
    ("Shop.Helper.GetKeysByName(Int32)", 50, ["added", "removed"])])
def test_a_long_method_that_was_moved_and_rewritten_pairs(tmp_path, name, length, expected):
    old = [f"add eax,{n}" for n in range(length)] + ["call Linq.Query.Where[[T]](T)"] * 2
    new = [f"xor ecx,[rdx+{n}]" for n in range(length)] + ["call Shop.Keys.Next(Int32)"]
    paths = sides(tmp_path, benchmark("8.0.1", {"Shop.Store.GetTypeKeysByName(Int32)": old,
                                                "Shop.Run()": ["ret"]}),
                  benchmark("9.0.2", {name: new, "Shop.Run()": ["ret"]}))
    assert statuses(report("diff", *paths)) == expected
    text = hotasm("diff", *paths).stdout
    assert "old · .NET 8.0.1" in text and "new · .NET 9.0.2" in text
    if expected == ["changed"]:
        assert "only base calls Query.Where ×2\n" in text and "only new calls Keys.Next\n" in text


def perfasm(score, methods):
    text = (f'Result "shop.Bench.run":\n  {score} ±(99.9%) 0.5 ops/s [Average]\n\n'
            " Column 1: cycles (5000 events)\n")
    for number, (name, rows) in enumerate(methods.items(), 1):
        text += f"....[Hottest Region {number}]....\nC2, level 4, {name}, version 4 (9 bytes)\n\n"
        text += "".join(f" 10.00%   {0x7f0000001000 + 4 * i:#018x}: {row}\n"
                        for i, row in enumerate(rows)) + "........\n"
    return text


def test_perfasm_tells_the_scores_the_inlined_loops_and_the_unpaired_shares(tmp_path):
    loop = ["add %esi,%eax ;*iadd\n ; - shop.Coin::fold@3 (line 7)\n ; - shop.Till::sum@9 (line 2)",
            "jne 0x00007f0000001000"]
    text = hotasm("diff", *sides(
        tmp_path, perfasm("10.5", {"shop.Till::sum": [*loop, "retq"], "shop.A::a": ["retq"]}),
        perfasm("52.5", {"shop.Till::sum": ["retq"]}))).stdout
    assert "10.0% of base is in functions that the other side does not list" in text
    assert "run scored 10.5 ± 0.5 ops/s" in text and "run scored 52.5 ± 0.5 ops/s" in text
    assert "of inlined shop.Coin::fold" in text


@pytest.mark.parametrize("old, new, status", [
    ("{metadata('Till')}", "{metadata('Till')}", "equivalent"),
    ("{metadata('Till')}", "{metadata('Coin')}", "changed"),
    ("{oop(a 'Till'{0x1000})}", "{oop(a 'Till'{0x2000})}", "equivalent"),
    ("*iadd", "*iadd", "changed")])
def test_perfasm_compares_classes_by_name(tmp_path, old, new, status):
    paths = sides(tmp_path, *(
        perfasm(1, {"shop.Till::sum": [f"cmp ${value},%r8d ; {note}", "retq"]})
        for value, note in (("0xf8002f22", old), ("0xf8003f44", new))))
    assert statuses(report("diff", "--all", *paths)) == [status]


def jitdump(name, code):
    load = struct.pack("<IIQQQQ", 1, 1, 0x7f0000001000, 0x7f0000001000, len(code), 0)
    load += name.encode() + b"\0" + code
    return (struct.pack("<IIIIIIQQ", 0x4A695444, 1, 40, 62, 0, 1, 0, 0) +
            struct.pack("<IIQ", 0, 16 + len(load), 1) + load)


@pytest.mark.parametrize("name, code, status", [
    ("JS:*sum /a.js:1:1", "498d9d{}c3", "equivalent"),  # lea rbx, [r13+N]
    ("JS:*sum /a.js:1:1", "498d9e{}c3", "changed"),  # lea rbx, [r14+N]
    ("sum", "498d9d{}c3", "changed"),
    ("RegExp:a+", "48b9{}00000000c3", "equivalent"),  # mov rcx, N
    ("RegExp:a+", "81fa{}c3", "changed"),  # cmp edx, N
    ("Interpreter", "b9{}c3", "not-sampled")])
def test_what_a_runtime_makes_anew_in_each_run_is_no_change(tmp_path, name, code, status):
    paths = sides(tmp_path, *(jitdump(name, bytes.fromhex(code.format(number)))
                              for number in ("302dd2e9", "304d53de")))
    assert statuses(report("diff", "--all", *paths)) == [status]


@pytest.mark.parametrize("use, status", [
    ("lea (%r12,%rcx,8),%rdi", "equivalent"), ("lea (%rbx,%rcx,8),%rdi", "changed"),
    ("imul %ecx,%eax", "changed")])
def test_a_compressed_pointer_is_known_by_its_use(tmp_path, use, status):
    paths = sides(tmp_path, *(
        perfasm(1, {"shop.Till::sum": [f"mov ${value},%ecx", use, f"cmp ${value},%edx", "retq"]})
        for value in ("0xd3480013", "0xd3500056")))
    assert statuses(report("diff", "--all", *paths)) == [status]


def test_json_lists_a_changed_function_however_cold(tmp_path):
    paths = sides(tmp_path, *(
        perfasm(1, {"shop.Till::sum": [row, "retq"]}).replace("10.00%", "0.10%")
        for row in ("inc %eax", "dec %eax")))
    assert function(report("diff", *paths), "shop.Till::sum")["status"] == "changed"
    assert report("diff", "--min-percent", 2, *paths)["functions"] == []
    assert "1 more function differs" in hotasm("diff", *paths).stdout


@pytest.mark.parametrize("second, shown", [(250, ["first"]), (950, ["first", "second"])])
def test_code_beyond_a_screen_is_shown_only_if_it_explains_the_verdict(tmp_path, second, shown):
    sides = []
    for step, samples in (1, {"first": 600, "second": 600}), (2, {"first": 1000, "second": second}):
        body = f'asm(".rept 25; add ${step}, %eax; inc %ecx; dec %edx; .endr");'
        program = compile_c(tmp_path / f"app{step}", f"void first(void) {{ {body} }} void second"
                            f"(void) {{ {body} }} int main(void) {{}}", "-O0", "-no-pie")
        sides.append([reported.profile(tmp_path / f"{step}-{run}.data", program,
                                       {name: count + run for name, count in samples.items()}, {})
                      for run in range(3)])
    text = hotasm("diff", *sides[0], "--vs", *sides[1]).stdout
    assert re.findall(r"^(first|second) · ", text, re.M) == shown
    assert ("-f NAME shows the code of any" in text) == (shown == ["first"])


@pytest.mark.parametrize("scale", [1, 100])
def test_cost_that_moves_from_a_callee_to_its_unchanged_caller_is_no_inlining(tmp_path, scale):
    work = 'asm(".rept 9; inc %ecx; .endr");'
    program = compile_c(tmp_path / "app", f"void callee(void) {{ {work} }} void caller(int x) {{"
                        f"if (x) callee(); {work} }} int main(void) {{}}", "-O0", "-no-pie")
    old, new = (reported.profile(tmp_path / name, program, samples, {}) for name, samples in [
        ("old", {"callee": 3 * scale, "caller": scale}), ("new", {"caller": 4 * scale})])
    result = report("diff", "--all", "--fail-on", "changed", old, new)
    assert {function(result, name)["status"] for name in ("caller", "callee")} == {"identical"}
