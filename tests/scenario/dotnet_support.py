"""Finding the .NET SDKs, and compiling C# with them without a project or a package feed."""

import atexit
import functools
import hashlib
import json
import os
import shutil
import struct
import tempfile
from pathlib import Path

from support import PROGRAMS, missing, tool

VERSIONS = (8, 10)
EVERY_VERSION = (8, 9, 10)


def host(version):
    """The `dotnet` command of an SDK with this major version."""
    if path := shutil.which(os.environ.get(f"HOTASM_DOTNET{version}", "dotnet")):
        path = Path(path).resolve()
        if any(path.parent.glob(f"sdk/{version}.*")):
            return path
    missing(f"the .NET {version} SDK")


def csharp_compiler(version, output, source, *flags):
    """The command that compiles a file."""
    dotnet = host(version)
    compiler = max(dotnet.parent.glob(f"sdk/{version}.*/Roslyn/bincore/csc.dll"))
    references = max(dotnet.parent.glob(f"packs/Microsoft.NETCore.App.Ref/{version}.*/ref/net*"))
    return (dotnet, compiler, "-nologo", "-optimize", "-unsafe", "-deterministic", f"-out:{output}",
            *flags, *(f"-r:{path}" for path in references.glob("System.*.dll")), source)


@functools.cache
def compile_csharp(version, source, *flags):
    """Compiles C# text, once, and returns the command that runs it. The assembly is app.dll."""
    dotnet = host(version)
    folder = Path(tempfile.mkdtemp(prefix="hotasm-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "app.cs").write_text(source)
    tool(*csharp_compiler(version, "app.dll", "app.cs", *flags), cwd=folder,
         env={**os.environ, "DOTNET_TieredPGO": "0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"})
    (folder / "app.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{version}.0.0"},
        "configProperties": {"System.Globalization.Invariant": True}}}))
    return (dotnet, folder / "app.dll")


def ledger(version):
    """The command that runs programs/Ledger.cs; add the milliseconds that it should take."""
    return compile_csharp(version, (PROGRAMS / "Ledger.cs").read_text())


def as_single_file(version, assembly, output):
    """Bundles the assembly with the runtime, as `dotnet publish` would with a package feed."""
    root = host(version).parent
    program = bytearray(max(root.glob(
        f"packs/Microsoft.NETCore.App.Host.*/{version}.*/runtimes/*/native/singlefilehost"
    )).read_bytes())
    at = program.index(hashlib.sha256(b"foobar").hexdigest().encode())  # the assembly's name
    program[at:at + 64] = b"app.dll".ljust(64, b"\0")
    place_for_list = program.index(bytes.fromhex("8b1202b96a612038727b930214d7a032")) - 8
    library = max(root.glob(f"shared/Microsoft.NETCore.App/{version}.*"))
    files = {path.name: path.read_bytes() for path in (assembly, *library.glob("*.dll"))}
    files["app.runtimeconfig.json"] = json.dumps({"runtimeOptions": {
        "includedFrameworks": [{"name": "Microsoft.NETCore.App", "version": library.name}],
        "configProperties": {"System.Globalization.Invariant": True}}}).encode()
    entries = b""
    for name, data in files.items():
        program += bytes(-len(program) % 4096)
        last = struct.pack("<qq", len(program), len(data))
        entries += last + struct.pack("<qBB", 0, 1 if name.endswith(".dll") else 4, len(name))
        entries += name.encode()
        program += data
    struct.pack_into("<q", program, place_for_list, len(program))
    program += struct.pack("<IIiB", 6, 0, len(files), 1) + b"x" + bytes(16) + last + bytes(8)
    output.write_bytes(program + entries)
    output.chmod(0o755)
    return output
