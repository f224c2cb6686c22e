"""What the tests of binaries share: toolchains, and reading their tools' output."""

import re

from support import PROGRAMS, compile_c, function, need, report, tool

NAMED = PROGRAMS / "named.c"

# The compiler and its flags. Debian has no C library for the last two, so they link without one.
BARE = ["-nostdlib", "-fuse-ld=lld", "-Wl,-e,main"]
TOOLCHAINS = {
    "x86_64": ["gcc"],
    "x86": ["i686-linux-gnu-gcc"],
    "aarch64": ["aarch64-linux-gnu-gcc"],
    "arm": ["arm-linux-gnueabihf-gcc", "-marm"],
    "thumb": ["arm-linux-gnueabihf-gcc", "-mthumb"],
    "riscv64": ["riscv64-linux-gnu-gcc"],
    "riscv32": ["clang", "--target=riscv32-none-elf", "-march=rv32imafdc", "-mno-relax"],
    "cortex-m": ["clang", "--target=thumbv7em-none-eabi", "-mcpu=cortex-m7", "-mfloat-abi=hard"],
}


def cross_compile(arch, output, source, *flags):
    compiler, *own = TOOLCHAINS[arch]
    if compiler == "clang":
        compiler = need("clang", "clang-19")
        own += ["-DFREESTANDING"] + ([] if "-c" in flags else ["-DOWN_LIBRARY", *BARE])
    return compile_c(output, source, *own, *flags, compiler=compiler)


def code_sections(path):
    """The name, address, file offset and size of each executable section."""
    text = tool("readelf", "-SW", path)
    rows = re.findall(r"\] (\S+) +PROGBITS +(\w+) (\w+) (\w+) \w+ +\w*X", text)
    return [(name, *(int(number, 16) for number in numbers)) for name, *numbers in rows]


def function_symbols(path):
    """The address, without any Thumb bit, and the size of each function that has a size."""
    rows = re.findall(r": (\w+) +(\w+) FUNC +\w+ +\w+ +\d+ (\S+)", tool("readelf", "-sW", path))
    thumb_bit = "Machine: ARM" in " ".join(tool("readelf", "-h", path).split())
    return {name: (int(address, 16) & ~int(thumb_bit), int(size, 0))
            for address, size, name in rows if size != "0"}


def names_in(entry):
    """All that a function's rows say about what they refer to."""
    return "\n".join(row.get(key, "") for row in entry["instructions"]
                     for key in ("target", "comment"))


def status_of(name, old, new):
    return function(report("diff", "--all", old, new), name)["status"]


def comments_of(name, program):
    rows = function(report("show", "-f", name, program), name)["instructions"]
    return [row["comment"] for row in rows if row.get("comment")]
