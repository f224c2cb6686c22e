"""Code from a debuginfod server that the test starts, and from a kernel's file."""

import http.server
import os
import re
import threading

import pytest

from perf_file import KERNEL, PerfFile, padded
from sampled import Program, counts, reasons
from support import compile_c, function, hotasm, report, tool

SOURCE = "int tally(int n) { return n * 77; }\nint main(int n, char **v) { return tally(n); }\n"


def build_id(path):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))[1]


def address_of(path, name):
    return int(re.search(rf"(\w+) \w {name}$", tool("nm", path), re.MULTILINE)[1], 16)


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.replace("%2F", "/").replace("%2f", "/")
            self.server.asked.append(path)
            body = self.server.files.get(path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.asked, listener.files = [], {}
        threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
        yield listener
        listener.shutdown()


def test_debuginfod_gives_the_binary_its_names_and_its_source(tmp_path, server):
    (tmp_path / "app.c").write_text(SOURCE)
    program = compile_c(tmp_path / "app", tmp_path / "app.c", "-g", "-no-pie")
    identity, file = build_id(program), PerfFile()
    file.map(program, 0x400000, 0x2000, build_id=bytes.fromhex(identity))
    file.sample(address_of(program, "tally"))
    profile = file.write(tmp_path / "perf.data")
    tool("objcopy", "--only-keep-debug", program, tmp_path / "debug")
    tool("strip", program)
    for name, path in ("executable", program), ("debuginfo", tmp_path / "debug"), (
            f"source{tmp_path}/app.c", tmp_path / "app.c"):
        server.files[f"/buildid/{identity}/{name}"] = path.read_bytes()
        path.unlink()
    env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1",
           "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")}
    assert "--debuginfod" in hotasm("show", "--source", profile, env=env).stdout
    assert server.asked == []
    result = report("show", "--source", "--debuginfod", profile, env=env)
    assert "n * 77" in function(result, "tally")["instructions"][0]["source"]["text"]
    assert sorted(server.asked) == sorted(server.files)
    assert "names no server" in hotasm("show", "--debuginfod", profile,
                                       env={"DEBUGINFOD_URLS": ""}).stderr


def test_a_vmlinux_gives_the_kernels_code_wherever_that_was_loaded(tmp_path):
    kernel = compile_c(tmp_path / "image", "void _stext(void) {}\n" + SOURCE,
                       "-nostdlib", "-static",
                       "-fno-pic", "-mcmodel=kernel", "-Wl,-e,main,-Ttext=0xffffffff81000000")
    slide, file = 0x1a000000, PerfFile()
    start = address_of(kernel, "_stext") + slide
    identity = bytes([20, 0, 0, 0]) + bytes.fromhex(build_id(kernel))
    file.add(10, file.pack("IIQQQ", 2**32 - 1, 0, start, 0x1000, start) + identity
             + file.pack("II", 5, 2) + padded("[kernel.kallsyms]_stext"), misc=KERNEL | 1 << 14)
    file.sample(address_of(kernel, "tally") + slide, mode=KERNEL)
    profile = file.write(tmp_path / "perf.data")
    assert "tally" not in str(report("show", profile))
    first = function(report("show", profile, kernel), "tally")["instructions"][0]
    assert first["samples"] == [1] and "0x4d" in first["text"]


def test_a_binary_that_was_built_after_a_profile_without_build_ids_lends_no_code(tmp_path):
    program = Program(tmp_path / "app", "-Wl,--build-id=none")
    profile = program.profile()
    profile.sample(program.at("main"))
    profile.write(data := tmp_path / "perf.data")
    assert counts(report("show", data)) == {"main": 1}
    os.utime(tmp_path / "app", (0, data.stat().st_mtime + 60))
    assert "newer than the profile" in reasons(report("show", data))["[app]"]
    assert counts(report("show", data, tmp_path / "app")) == {"main": 1}
