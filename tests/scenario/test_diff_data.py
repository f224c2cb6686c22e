"""What a diff says of constant data, numbers that may be addresses, and values in registers."""

import re

import pytest

from support import ROOT, compile_c, function, hotasm, report

TABLE = """
static const int prices[] = {11, 23, 7, %d, 5, 99};
int price(int x) { return prices[x]; }
int main(int count) { for (unsigned i = 0; i < 1u << 27; i++) count = price(count %% 6); return 0; }
"""


def table_programs(folder, *flags):
    return [compile_c(folder / name, TABLE % value, "-w", "-fno-inline", "-fno-ipa-pure-const",
                      *flags)
            for name, value in (("old", 42), ("new", 48))]


def entries_of(pair):
    return [entry for row in pair["rows"] for entry in row.get("data", {}).get("entries", [])]


@pytest.mark.parametrize("flags", ["", "-c", "-S", "-no-pie -fno-pie"])
def test_the_entry_that_differs_is_shown(tmp_path, flags):
    programs = table_programs(tmp_path, *flags.split())
    pair = function(report("diff", *programs), "price")
    assert pair["status"] == "changed"
    assert entries_of(pair) == [{"entry": "[3]", "base": "42", "new": "48"}]
    text = hotasm("diff", *programs).stdout
    assert "[3] = 42" in text and "[3] = 48" in text


def test_captures_keep_the_data_of_their_code(tmp_path):
    for program in table_programs(tmp_path):
        hotasm("record", "-o", f"{program}.hotasm", "--", program)
        program.unlink()
    pair = function(report("diff", tmp_path / "old.hotasm", tmp_path / "new.hotasm"), "price")
    assert entries_of(pair) == [{"entry": "[3]", "base": "42", "new": "48"}]


def test_top_counts_every_changed_function(tmp_path):
    def library(name, step):
        return compile_c(tmp_path / name, "".join(
            f"int f{i}(int x) {{ return x ^ {1000 + i + step * (i % 3 == 0)}; }}\n"
            for i in range(3000)), "-c")
    result = report("diff", "--top", 5, library("old", 0), library("new", 5000))
    assert result["totals"]["changed"] == 1000 and len(result["functions"]) == 5


@pytest.mark.parametrize("flag", ["-fno-reorder-blocks", "-ffixed-rbx", "-fno-jump-tables", "-Os"])
def test_top_spares_work_and_changes_no_answer(tmp_path, flag):
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}/src"]
    sides = [compile_c(tmp_path / name, *sorted(ROOT.glob("src/base/*.c")), *flags, *more)
             for name, more in (("base.so", []), ("new.so", [flag]))]
    whole, top = (report("diff", *choice, *sides) for choice in ([], ["--top", 1]))
    assert top["functions"] == whole["functions"][:1]
    assert {**top["totals"], "left_out": 0} == whole["totals"]


def listings(folder, *bodies, head="f:\n"):
    for name, body in zip("ab", bodies):
        (folder / name).write_text(head + "".join(f"\t{row}\n" for row in body.split("; ")))
    return folder / "a", folder / "b"


@pytest.mark.parametrize("load", ["ldrlo", "ldrhs"])
def test_a_conditional_load_may_leave_the_earlier_value(tmp_path, load):
    files = listings(tmp_path, *(f"mov r2, #1; mov r3, #2; cmp r0, #7; {load} {to}, [r1]; "
                                 f"str {to}, [r0]; bx lr" for to in ("r2", "r3")))
    assert report("diff", *files)["functions"][0]["status"] == "changed"


def test_a_number_that_may_be_an_address_is_unverified(tmp_path):
    files = listings(tmp_path, "mov rax, 0x7F3A58F0DFC0; ret", "mov rax, 0x7F3A58F07A80; ret",
                     head="; Assembly listing for method C:M():long (FullOpts)\nG_M000_IG01:\n")
    [pair] = report("diff", *files)["functions"]
    assert pair["status"] == "unverified" and pair["rows"][0]["unverified"]
    assert re.search(r"^\? +mov", hotasm("diff", "--fail-on", "changed", *files, status=1).stdout,
                     re.M)


@pytest.mark.parametrize("old, new, status", [
    ("vmovdqu ymm0, [rdi]", "vmovdqu32 ymm0, [rdi]", "identical"),
    ("vpxord ymm0, ymm0, ymm1", "vpxor ymm0, ymm0, ymm1", "identical"),
    ("vmovdqu32 ymm0{k1}, [rdi]", "vmovdqu64 ymm0{k1}, [rdi]", "changed"),
    ("vmovdqu ymm0, [rdi]", "vmovdqa ymm0, [rdi]", "changed")])
def test_encodings_of_one_instruction_are_one(tmp_path, old, new, status):
    files = listings(tmp_path, f"{old}; ret", f"{new}; ret")
    assert report("diff", "--all", *files)["functions"][0]["status"] == status


def test_bytes_among_the_instructions_are_compared(tmp_path):
    source = 'void f(void) { __asm__ volatile(".byte 0x0f, 0x01, %s"); }'
    files = [compile_c(tmp_path / f"{byte}.s", source % byte, "-S") for byte in ("0xd0", "0xf9")]
    hotasm("diff", "--fail-on", "changed", *files, status=1)


# The two halves swap their registers, so no one renaming holds for the whole.
HALVES = "mov {0}, [rdi]; mov {1}, [rdi+8]; sub {0}, {1}; mov [rsi], {0}; " \
    "mov {2}, [rdi+16]; mov {3}, [rdi+24]; sub {4}, {5}; mov [rsi+8], {4}; xor eax, eax; ret"


@pytest.mark.parametrize("registers, status", [("r8 r9 r9 r8 r9 r8", "renamed"),
                                               ("r8 r9 r9 r8 r8 r9", "changed")])
def test_values_are_followed_through_other_registers(tmp_path, registers, status):
    files = listings(tmp_path, HALVES.format(*"r8 r9 r8 r9 r8 r9".split()),
                     HALVES.format(*registers.split()))
    assert report("diff", *files)["functions"][0]["status"] == status


def test_the_counts_are_those_of_the_signs(tmp_path):
    source = "int f(int *a, int n, int k) { int s = 0; for (int i = 0; i < n; i++) " \
        "s += a[i] %s k + s * 3; return s; }"
    files = [compile_c(tmp_path / name, source % operator, "-c")
             for name, operator in (("old", "*"), ("new", "/"))]
    text = hotasm("diff", "--context", 1000, *files).stdout
    description = report("diff", *files)["functions"][0]["description"]
    counts = {sign.replace("−", "-"): int(count)
              for sign, count in re.findall(r"([+−~>?])(\d+)(?! bytes|\d)", description)}
    signs = re.findall(r"^([-+~>?]) ", text, re.M)
    assert "+" in counts and counts == {sign: signs.count(sign) for sign in signs}


def test_a_method_that_perfasm_prints_no_region_of_has_its_share(tmp_path):
    path = tmp_path / "perfasm.txt"
    path.write_text("""\
....[Hottest Region 1]..............................................................................
c2, level 4, shop.Cart::total, version 3, compile id 611
  40.00%  0x00007f0000001000:   add    %rsi,%rax
  30.00%  0x00007f0000001003:   ret
....................................................................................................
....[Hottest Methods (after inlining)]..............................................................
  70.00%         c2, level 4  shop.Cart::total, version 3, compile id 611
   8.25%         c2, level 4  shop.Cart::add, version 2, compile id 598
   3.00%           libjvm.so  fileStream::write
  18.75%  <...other 90 warm methods...>
....................................................................................................
""")
    assert {entry["name"]: entry["share"][0] for entry in report("top", path)["functions"]} == {
        "shop.Cart::total": 70, "shop.Cart::add": 8.25, "fileStream::write": 3}


@pytest.mark.parametrize("number, statuses", [("-1", ("identical", "equivalent")),
                                              ("0xffff", ["changed"])])
def test_a_compilers_listing_equals_its_object_file(tmp_path, number, statuses):
    source = "int g(int); int f(char *p, short *q) { *p = -2; *q = -3; return g(%s) + 1; }"
    listing = compile_c(tmp_path / "f.s", source % "-1", "-S", "-fPIC")
    binary = compile_c(tmp_path / "f.o", source % number, "-c", "-fPIC")
    assert function(report("diff", "--all", listing, binary), "f")["status"] in statuses
