"""Pairs of C programs with one edit, built in many ways, and whether `--fail-on changed` sees it.

Each source defines `long f(int x)`. `«a|b»` is a in the base and b in the new program, and each `#`
is a seeded number.
"""

import json
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ARCHES = {"x86_64": "", "aarch64": "aarch64-linux-gnu", "arm": "arm-linux-gnueabihf"}
TARGETS = list(product(("gcc", "clang"), ARCHES))
FORMS = (".s", ".o", ".linked", ".stripped")

HEAD = """
#define APART __attribute__((noinline))
typedef unsigned long word;
long bytes(const void *, int), text(const char *), g0(int), g1(int), g2(int), g3(int);
void use(void *);
extern int first, second;
"""
OTHERS = """
int first = 3, second = 5;
long text(const char *s) { return *s ? *s + 3 * text(s + 1) : 1; }
long bytes(const void *p, int n) {
    return n ? *(const char *)p + 3 * bytes((const char *)p + 1, n - 1) : 1;
}
long g0(int x) { return x + 1; }
long g1(int x) { return x * 3; }
long g2(int x) { return x - 7; }
long g3(int x) { return x ^ 9; }
void use(void *p) { *(int *)p += 1; }
long f(int);
int printf(const char *, ...);
int main(void) { for (int x = -2; x < 130; x++) printf("%ld\\n", f(x)); }
"""
CASES = "case 2: return g2(x) + 2; case 3: return g3(x) * 3; case 4: return g0(7) - 4; " \
    "case 5: return g1(9) ^ 5; case 6: return g2(1) | 6; case 7: return g3(2) + 7;"
COLD = "__attribute__((cold, noinline)) "
INTS = "{#, #, #, #, #, «41|42», #, #}"

# `…|||…` has what stands before f, and then its body.
CODE = {
    "immediate": "return x + «41|42»;",
    "large immediate": "return x ^ «0x12345678|0x12345679»;",
    "immediate like a pointer": "return (x * «0x758F0DFC0LL|0x758F07A80LL») >> 20;",
    "returned number like a pointer":
        "APART long long n(int x) { return x ? «0x7f1234567890LL|0x7f1234567990LL» : g0(x); }|||"
        "return n(x) >> 8;",
    "operator": "return x «+|-» first;",
    "bitwise operator": "return x «&|^» first;",
    "shift count": "return (word)x << «3|4»;",
    "signed shift": "return («int|unsigned»)x >> 3;",
    "division": "return x «/|%» second;",
    "divisor": "return x / «7|9»;",
    "operand order": "return «first - x|x - first»;",
    "condition": "return x «<|<=» 5 ? g0(x) : g1(x);",
    "inverted condition": "if (x «==|!=» 5) return g0(x) + 1; return g1(x) + 1;",
    "unsigned condition": "return («int|unsigned»)x < first ? g0(x) : 7;",
    "swapped arms": "return x > 3 ? «g0(x) + 1 : g1(x) + 1|g1(x) + 1 : g0(x) + 1»;",
    "loop bound": "long s = 0; for (int i = 0; i < «50|51»; i++) s += g0(i + x); return s;",
    "loop step": "long s = 0; for (int i = 0; i < x; i += «2|3») s += g1(i); return s;",
    "value before or after a step": "int i = x; while (g0(i) & 3) i++; return g1(«i++|++i») * i;",
    "callee": "return «g0|g1»(x) + 1;",
    "tail callee": "return «g2|g3»(x);",
    "local callee": "APART long a(int x) { return g0(x) + 1; } "
        "APART long b(int x) { return g1(x) + 1; }|||return «a|b»(x) + 2;",
    "callee of a twin": "APART long a(int x) { return «g0|g1»(x) + 1; } "
        "APART long b(int x) { return g2(x) + 1; }|||return a(x) - b(x);",
    "argument order": "APART long d(int a, int b) { return g0(a) - b; }|||"
        "return d(«x, first|first, x»);",
    "call order": "long a = «g0|g1»(x); return a - «g1|g0»(x);",
    "function pointer": "APART long by(long (*h)(int), int x) { return h(x) + h(1); } "
        "long (*volatile k)(int);|||k = «g0|g1»; return by(k, x);",
    "dropped store": "«first = x;|» return g0(x) + first;",
    "extension": "return («signed|unsigned» char)(x * 5);",
    "width of a load": "static volatile union { short s; char c; int i; } u;|||"
        "u.i = x * 999; return u.«s|c»;",
    "external variable": "return x + «first|second»;",
    "own variable": "int a = 1, b = 2;|||return x + «a|b»;",
    "static variable": "static int a, b; void set(int x) { a = x; b = -x; }|||"
        "use(&first); set(x); g0(x); return «a|b»;",
    "field": "struct { int a, b, c; } s = {1, 2, 3};|||return s.«b|c»;",
    "field that is also written": "struct { int a, b, c; } s; "
        "APART void set(int x) { s.b = x; s.c = x + 1; }|||set(x); return s.«b|c»;",
    "swapped fields": "struct { int a, b, c; } s = {1, 2, 3};|||"
        "use(&s); return «s.b - 3 * s.c|s.c - 3 * s.b»;",
    "element": "int v[8] = {1, 2, 3, 4};|||return v[«1|2»];",
    "address of a variable": "int a, b;|||use(&«a|b»); return a;",
    "array": "int v[8] = {1}, w[8] = {2};|||return «v|w»[x & 7];",
    "field of a local": "struct { int a, b; } s = {x, x}; use(&s); return s.«a|b»;",
    "local that is passed": "int a = x, b = -x; use(&a); use(&b); use(&«a|b»); return a;",
    "static local": "APART int n(int x) { if (x & 1) { static int c = 1; return «c++|c += 2»; } "
        "static int c = 9; return c++; }|||return n(x);",
    "thread-local": "__thread int a = 1, b = 2;|||return a + 3 * «a|b»;",
    "swapped cases": f"switch (x) {{ case «0|1»: return g0(x) + 9; case «1|0»: return g1(x) + 8; "
        f"{CASES} }} return 0;",
    "case that joins another": f"switch (x) {{ case 0: «case 8:|» return g0(x) + 9; "
        f"case 1: «|case 8:» return g1(x) + 8; {CASES} case 9: return g0(0) * 5; }} return 0;",
    "cold cases": f"{COLD}long c(int x) {{ return g0(x); }}|||switch (x) {{ "
        f"case «0|1»: return c(1) + 9; case «1|0»: return c(2) + 7; {CASES} }} return 0;",
    "cold branches": f"{COLD}long c(int x) {{ return g0(x); }}|||"
        "if (x == 3) «return c(1) * 5|return c(2) * 7»; if (g0(x) == 9) "
        "«return c(2) * 7|return c(1) * 5»; return g1(x) + 1;",
    "table of labels": "static void *const to[] = {«&&a, &&b|&&b, &&a», &&c, &&c}; goto *to[x & 3];"
        " a: return g0(x) + 1; b: return g1(x) + 2; c: return g2(x) + 3;",
}
DATA = {
    "value of a switch":
        "switch (x) { case 0: return #; case 1: return «42|43»; case 2: return #; "
        "case 3: return #; case 4: return #; } return 0;",
    "last value of a switch": "switch (x) { case 0: return #; case 1: return #; case 2: return #; "
        "case 3: return #; case 4: return #; case 5: return «1000|0»; } return 1;",
    "string of a switch": 'const char *s; switch (x) { case 0: s = "zero"; break; case 1: '
        's = "«allow|block»"; break; case 2: s = "two"; break; case 3: s = "three"; break; '
        'default: return 0; } return text(s);',
    "returned string of a switch":
        'APART const char *n(int x) { switch (x) { case 0: return "zero"; '
        'case 1: return "«allow|block»"; case 2: return "two"; case 3: return "three"; } '
        'return "none"; }|||return text(n(x));',
    "string": 'return text("«hello|hellp»");',
    "longer string": 'return text("hello«|!»");',
    "empty string": 'return text("«|x»");',
    "string of control characters": 'return text("\\1\\2«\\3|\\4»");',
    "end of a long string": f'return text("{"long " * 60}«a|b»");',
    "named string": 'static const char m[] = "«hello|world»";|||return text(m);',
    "wide string": 'return bytes(L"«hello|hellp»", 24);',
    "16-bit string": 'return bytes(u"«hello|hellp»", 12);',
    "text after a NUL": 'return bytes("ab\\0«cd|ce»", 5);',
    "indexed string": 'return "0123456789abcde«f|F»"[x & 15];',
    "second of two strings": 'return text("one") - text("«two|too»");',
    "swapped strings": 'return text("«one|two»") - text("«two|one»");',
    "static table": f"static const int t[] = {INTS};|||return t[x & 7];",
    "exported table": f"const int t[] = {INTS};|||return t[x & 7];",
    "local table": f"const int t[] = {INTS}; return t[x & 7];",
    "copied table": "int t[] = {" + "#, " * 30 + "«1|2», #}; use(t); return t[x & 31];",
    "table of bytes": "static const char t[] = {1, 2, 3, «4|5»};|||return t[x & 3];",
    "table of shorts": f"static const short t[] = {INTS};|||return t[x & 7];",
    "table of doubles": "static const double t[] = {0.5, 1.5, «2.5|3.5», 4};|||return t[x & 3];",
    "end of a large table": "static const int t[5000] = {1, [4999] = «2|3»};|||"
        "return t[4999 - (x & 7)];",
    "zero in a table": "static const int t[8] = {1, 2, [7] = «0|3»};|||return t[x & 7];",
    "second table": f"static const int s[] = {{#, #, #, #}}, t[] = {INTS};|||"
        "return s[x & 3] * t[x & 7];",
    "other table": "const int s[] = {1, 2, 3, 4}, t[] = {5, 6, 7, 8};|||return «s|t»[x & 3];",
    "table with a lower bound": "static const int t[] = {#, #, «1|2», #}; "
        "APART long at(word i) { return t[i - 97]; }|||return x > 96 && x < 101 ? at(x) : 0;",
    "table in a loop": f"static const int t[] = {INTS};|||"
        "long s = 0; for (int i = 0; i < 8; i++) s = s * 3 + g0(t[i]); return s;",
    "long table in a loop": "static const int t[100] = {1, [60] = «2|3», [99] = 4};|||"
        "long s = 0; for (int i = 0; i < 100; i++) s = s * 3 + g0(t[i]); return s & 0xffff;",
    "table read backwards": "static const int t[100] = {«1|2», [99] = 4};|||"
        "long s = 0; for (int i = 99; i >= 0; i--) s = s * 3 + g0(t[i]); return s & 0xffff;",
    "table of two dimensions": "static const int t[2][4] = {{#, #, #, #}, {#, «1|2», #, #}};|||"
        "return t[x >> 2 & 1][x & 3];",
    "table of structures": "static const struct { char c; long n; } t[] = {{1, #}, {2, «3|4»}};|||"
        "return t[x & 1].n + t[x >> 1 & 1].c;",
    "table of strings": 'static const char *const t[] = {"a", "bb", "«cc|cd»", "d"};|||'
        "return text(t[x & 3]);",
    "order of strings": 'static const char *const t[] = {"a", «"bb", "cc"|"cc", "bb"», "d"};|||'
        "return text(t[x & 3]);",
    "table of functions": "static long (*const t[])(int) = {g0, «g1|g2», g3, g2, g1};|||"
        "return t[x & 3](x);",
    "table of own functions": "static long a(int x) { return x + 70; } "
        "static long b(int x) { return x * 90; } "
        "static long (*const t[])(int) = {a, b, «a|b», g0};|||return t[x & 3](x);",
    "table of variables": "static int *const t[] = {&first, &«first|second», &second, &first};|||"
        "return *t[x & 3];",
    "table behind a pointer": f"static const int s[] = {{#, #, #, #, #, #, #, #}}, t[] = {INTS}; "
        "static const int *const u[] = {s, t};|||return u[x >> 3 & 1][x & 7];",
    "constant that is passed": "static const struct { int a, b; } c = {#, «1|2»};|||"
        "return bytes(&c, 8);",
    "double": "return x * «2.51|3.51»;",
    "float": "return x * «2.51f|3.51f»;",
    "long double": "return (long)(x * «2.51L|3.51L») + 1;",
    "vector": "typedef int v4 __attribute__((vector_size(16))); "
        "v4 v = (v4){x, x, x, x} * (v4){#, #, «3|5», #}; return bytes(&v, 16);",
}
KINDS = {**CODE, **DATA}


def sources(kind, seed):
    """The base's and the new side's."""
    chance = random.Random(f"{kind} {seed}")
    before, _, body = re.sub("#", lambda _: str(chance.randrange(1, 120)),
                             KINDS[kind]).rpartition("|||")
    whole = f"{HEAD}{before}\nAPART long f(int x) {{ {body} }}\n"
    return [re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", whole) for side in (1, 2)]


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def behaves_differently(folder, kind, seed):
    """By running both on this machine."""
    (folder / "others.c").write_text(OTHERS)
    outputs = set()
    for source in sources(kind, seed):
        (folder / "run.c").write_text(source)
        run("gcc", "-w", "-o", folder / "run", folder / "run.c", folder / "others.c")
        outputs.add(run(folder / "run"))
    return len(outputs) == 2


def build(stem, source, compiler, arch, flags):
    """Makes each of FORMS beside `stem`."""
    prefix = ARCHES[arch] and ARCHES[arch] + "-"
    gcc = [prefix + "gcc", *flags]
    target = [f"--target={prefix[:-1]}"] * bool(prefix)
    own = gcc if compiler == "gcc" else ["clang", *flags, *target]
    others = stem.parent / f"others-{arch}.o"
    if not others.exists():
        others.with_suffix(".c").write_text(OTHERS)
        run(gcc[0], "-O1", "-fPIC", "-w", "-c", "-o", others, others.with_suffix(".c"))
    stem.with_suffix(".c").write_text(source)
    run(*own, "-w", "-S", "-o", f"{stem}.s", f"{stem}.c")
    run(*own, "-w", "-c", "-o", f"{stem}.o", f"{stem}.s")
    run(*gcc, *["-no-pie"] * ("-fno-pie" in flags), "-o", f"{stem}.linked", f"{stem}.o", others)
    run(prefix + "strip", "-o", f"{stem}.stripped", f"{stem}.linked")


def flags_for(kind, compiler, arch, seed):
    chance = random.Random(f"{kind} {compiler} {arch} {seed}")
    return [chance.choice(["-O1", "-O2", "-O2", "-O3", "-Os"]),
            chance.choice(["-fPIE", "-fPIE", "-fPIC", "-fno-pie"]),
            *[chance.choice(["-marm", "-mthumb"])] * (arch == "arm")]


def hidden_forms(hotasm, folder, kind, compiler, arch, seed):
    """Descriptions of the builds in which the edit does not trip the gate."""
    flags = flags_for(kind, compiler, arch, seed)
    for side, source in zip(("base", "new"), sources(kind, seed)):
        build(folder / side, source, compiler, arch, flags)
    return [f"{kind}: {compiler} {arch} {' '.join(flags)} {form}" for form in FORMS
            if subprocess.run([hotasm, "diff", "--fail-on", "changed", folder / f"base{form}",
                               folder / f"new{form}"], capture_output=True).returncode != 1]


def try_in_new_folder(job):
    with tempfile.TemporaryDirectory() as folder:
        return hidden_forms(sys.argv[1], Path(folder), *job)


if __name__ == "__main__":
    # mutations.py HOTASM SEED...: tries every kind on every target.
    jobs = [(kind, *target, int(seed))
            for seed in sys.argv[2:] for kind in KINDS for target in TARGETS]
    with multiprocessing.Pool() as pool:
        hidden = [form for forms in pool.imap(try_in_new_folder, jobs) for form in forms]
    print(json.dumps({"kinds": len(KINDS), "pairs": len(jobs) * len(FORMS), "hidden": hidden}))
