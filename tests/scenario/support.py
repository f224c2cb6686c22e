"""What the scenario tests share: running hotasm, compiling programs, and finding optional tools."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("HOTASM_BUILD", ROOT / "build")).resolve()
HOTASM = BUILD / "hotasm"
SANITIZED = bool(os.environ.get("HOTASM_SANITIZED"))
SANITIZER_REPORT = re.compile(r"SUMMARY: \w+Sanitizer|\.[ch]:\d+:\d+: runtime error")
SANITIZER_FAILURE = "a sanitizer reported this:"


def missing(what):
    """Skips the test on a user's machine, and fails it in CI."""
    if os.environ.get("HOTASM_TEST_EVERYTHING"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def need(*names):
    """The path of the first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    missing(names[0])


def optional_program(variable, name=None):
    """The program that the environment variable names, or else the installed one of that name."""
    return os.environ.get(variable) or (need(name) if name else missing(f"${variable}"))


def tool(*command, **options):
    """Runs another program, which must succeed, and returns its output."""
    command = [need(str(command[0])), *map(str, command[1:])]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=300,
                          **options)
    assert done.returncode == 0, f"{command}: {done.stderr[-2000:]}"
    return done.stdout


def hotasm(*arguments, status=0, env=None, text=True, **options):
    """Runs hotasm, which must end with `status` unless that is None. `env` adds variables."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([HOTASM, *map(str, arguments)], capture_output=True, text=text,
                          timeout=120, env={**os.environ, "LC_ALL": "C.UTF-8", **(env or {})},
                          **options)
    if SANITIZED and SANITIZER_REPORT.search(str(done.stderr)):
        pytest.fail(f"{SANITIZER_FAILURE}\n{done.stderr}")
    assert status is None or done.returncode == status, done.stderr[-3000:]
    return done


def report(command, *arguments, **options):
    """The JSON that a hotasm command prints."""
    return json.loads(hotasm(command, "--format", "json", *arguments, **options).stdout)


def refusal(*arguments, **options):
    """The message of a hotasm command that must fail with status 2."""
    return hotasm(*arguments, status=2, **options).stderr


def function(result, name):
    """The one function of a report, or pair of a diff, that has this name."""
    found = [entry for entry in result["functions"] if entry["name"] == name]
    assert len(found) == 1, f"{name} among {[entry['name'] for entry in result['functions']][:40]}"
    return found[0]


def compile_c(output, source, *flags, compiler="gcc"):
    """Compiles a file, or C text, into `output` with -O2 and `flags`."""
    if not isinstance(source, Path):
        text, source = source, Path(f"{output}.c")
        source.write_text(text)
    tool(compiler, "-O2", "-o", output, source, *flags)
    return output
