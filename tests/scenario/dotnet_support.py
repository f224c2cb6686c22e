"""Finding the .NET SDKs, and compiling C# with them without a project or a package feed."""

import atexit
import functools
import json
import os
import shutil
import tempfile
from pathlib import Path

from support import PROGRAMS, missing, tool

VERSIONS = (8, 10)


def host(version):
    """The `dotnet` command of an SDK with this major version."""
    if path := shutil.which(os.environ.get(f"HOTASM_DOTNET{version}", "dotnet")):
        path = Path(path).resolve()
        if any(path.parent.glob(f"sdk/{version}.*")):
            return path
    missing(f"the .NET {version} SDK")


@functools.cache
def compile_csharp(version, source):
    """Compiles C# text, once, and returns the command that runs it. The assembly is app.dll."""
    dotnet = host(version)
    folder = Path(tempfile.mkdtemp(prefix="hotasm-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    compiler = max(dotnet.parent.glob(f"sdk/{version}.*/Roslyn/bincore/csc.dll"))
    references = max(dotnet.parent.glob(f"packs/Microsoft.NETCore.App.Ref/{version}.*/ref/net*"))
    (folder / "app.cs").write_text(source)
    tool(dotnet, compiler, "-nologo", "-optimize", "-unsafe", "-deterministic", "-out:app.dll",
         *(f"-r:{path}" for path in references.glob("System.*.dll")), "app.cs", cwd=folder,
         env={**os.environ, "DOTNET_TieredPGO": "0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"})
    (folder / "app.runtimeconfig.json").write_text(json.dumps({"runtimeOptions": {
        "framework": {"name": "Microsoft.NETCore.App", "version": f"{version}.0.0"},
        "configProperties": {"System.Globalization.Invariant": True}}}))
    return (dotnet, folder / "app.dll")


def ledger(version):
    """The command that runs programs/Ledger.cs; add the milliseconds that it should take."""
    return compile_csharp(version, (PROGRAMS / "Ledger.cs").read_text())
