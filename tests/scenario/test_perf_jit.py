"""Samples in JIT code: finding the dump or the map, and the right version of the code."""

import os
import struct

import pytest

import perf_file as perf
from perf_file import PerfFile, jitdump
from sampled import BASE, Program, counts, reasons
from support import compile_c, function, report

PID, CODE = 4194999, 0x555400000000
RETURN = b"\x90\x90\x90\xc3"


def jit_profile(*times, backing="//anon", pid=PID, **form):
    profile = PerfFile(**form)
    profile.say(perf.ARCH, "x86_64")
    profile.map(backing, CODE, 0x1000, pid=pid)
    for time in times:
        profile.sample(CODE + 1, pid, time)
    return profile


def write_dump(folder, *loads, pid=PID):
    folder.mkdir(exist_ok=True)
    (folder / f"jit-{pid}.dump").write_bytes(jitdump(pid, *loads))
    return folder / f"jit-{pid}.dump"


@pytest.fixture
def show(tmp_path):
    def read(profile, *arguments):
        return report("show", "--all", profile.write(tmp_path / "perf.data"), *arguments,
                      env={"TMPDIR": str(tmp_path / "temporary")})
    return read


def warned(result, words):
    return any(words in warning for warning in result["warnings"])


@pytest.mark.parametrize("backing", ["//anon", "/memfd:doublemapper (deleted)", "/gone/Core.dll"])
def test_a_reused_address_belongs_to_the_code_of_its_time(show, tmp_path, backing):
    write_dump(tmp_path, ("first", CODE, RETURN, 100), ("second", CODE, RETURN, 200))
    profile = jit_profile(150, 160, 250, backing=backing)
    profile.map(backing, CODE, 0x2000, pid=PID, time=155)
    result = show(profile)
    assert counts(result) == {"first": 2, "second": 1} and not warned(result, "clock")
    assert [row["samples"] for row in function(result, "first")["instructions"]][:2] == [[0], [2]]


def test_another_clock_is_reported(show, tmp_path):
    write_dump(tmp_path, ("first", CODE, RETURN, 100), ("second", CODE, RETURN, 200))
    result = show(jit_profile(150, monotonic=False))
    assert counts(result) == {"second": 1} and warned(result, "-k mono")


def test_a_dump_is_found_by_its_marker_also_from_a_pid_namespace(show, tmp_path):
    profile = jit_profile(150)
    profile.map(write_dump(tmp_path / "far", ("inner", CODE, RETURN, 1), pid=7), 0x1000, 9, pid=PID)
    assert counts(show(profile)) == {"inner": 1}


def test_a_dump_serves_its_own_process_and_its_forks(show, tmp_path):
    dump = write_dump(tmp_path / "temporary", ("mine", CODE, RETURN, 1))
    profile = jit_profile(150)
    profile.fork(PID + 1, PID, time=100)
    profile.sample(CODE, PID + 1)
    profile.sample(CODE, PID + 2)
    assert counts(show(profile)) == {"mine": 2}
    assert counts(show(profile, dump.rename(tmp_path / "given"))) == {"mine": 2}


def test_a_cut_off_dump_falls_back_to_the_map(show, tmp_path):
    dump = write_dump(tmp_path, ("whole", CODE, RETURN, 1), ("lost", CODE + 16, RETURN, 2))
    dump.write_bytes(dump.read_bytes()[:-3])
    (tmp_path / f"perf-{PID}.map").write_text(f"{CODE:x} 4 whole\n{CODE + 16:x} 4 lost\n")
    profile = jit_profile(150)
    profile.sample(CODE + 16, PID)
    for result in show(profile), show(profile, dump), show(profile, tmp_path / f"perf-{PID}.map"):
        assert counts(result) == {"whole": 1, "lost": 1} and warned(result, "cut off")
        assert set(reasons(result)) == {"lost"}


def test_one_process_among_many_finds_its_map(show, tmp_path):
    (tmp_path / f"perf-{PID}.map").write_text(f"{CODE:x} 4 named\n")
    profile = jit_profile(150)
    for pid in range(PID - 200, PID):
        profile.map("//anon", CODE, 0x1000, pid=pid)
        profile.sample(CODE + 1, pid)
    assert counts(show(profile)) == {"named": 1}


def test_a_given_map_of_another_pid_is_used_with_a_warning(show, tmp_path):
    (tmp_path / "perf-1.map").write_text(f"{CODE:x} 4 contained\n")
    result = show(jit_profile(150), tmp_path / "perf-1.map")
    assert counts(result) == {"contained": 1} and warned(result, "by address alone")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's file")
def test_another_users_map_in_a_shared_folder_is_not_trusted(show, tmp_path):
    (tmp_path / "temporary").mkdir()
    (tmp_path / "temporary").chmod(0o1777)
    planted = tmp_path / "temporary" / f"perf-{PID}.map"
    planted.write_text(f"{CODE:x} 4 planted\n")
    os.chown(planted, 65534, 65534)
    result = show(jit_profile(150))
    assert counts(result) == {} and warned(result, "another user")
    assert counts(show(jit_profile(150), planted)) == {"planted": 1}


def test_calls_into_the_binaries_of_the_process_are_named(show, tmp_path):
    program = Program(tmp_path / "host")
    near = BASE - 0x10000
    call = b"\xe8" + struct.pack("<i", program.at("pick") - near - 5) + b"\xc3"
    write_dump(tmp_path, ("caller", near, call, 1))
    profile = PerfFile()
    profile.map(program.path, BASE, 0x10000, pid=PID)
    profile.sample(near, PID)
    assert function(show(profile), "caller")["instructions"][0]["target"] == "pick"


def test_runs_share_a_function_only_if_name_and_size_agree(show, tmp_path):
    write_dump(tmp_path, ("same", CODE, RETURN, 1), ("grown", CODE + 16, RETURN, 1))
    write_dump(tmp_path, ("grown", CODE, b"\x90" + RETURN, 1), ("same", CODE + 16, RETURN, 1),
               pid=PID + 1)
    profiles = [jit_profile(150, pid=pid) for pid in (PID, PID + 1)]
    for pid, profile in enumerate(profiles, PID):
        profile.sample(CODE + 16, pid)
    result = show(profiles[0], profiles[1].write(tmp_path / "second.data"))
    assert sorted((entry["name"], entry["samples"][0]) for entry in result["functions"]) == [
        ("grown", 1), ("grown", 1), ("same", 2)]


def test_injected_files_read_as_the_dump_did(show, tmp_path):
    name = "int32 [app] Ledger::Post(int32)[OptimizedTier1]"
    injected = compile_c(tmp_path / f"jitted-{PID}-0.so",
                         f'__asm__(".text; .type \\"{name}\\", %function; \\"{name}\\": '
                         '.byte 0x90, 0x90, 0x90, 0xc3; .size \\"' + name + '\\", 4");',
                         "-shared", "-nostdlib")
    profile = jit_profile(150)
    profile.map(injected, CODE, 4, offset=0x80, pid=PID, time=100)
    profile.map("/memfd:doublemapper (deleted)", CODE, 0x2000, pid=PID, time=120)
    from_files = show(profile)["functions"]
    write_dump(tmp_path, (name, CODE, RETURN, 100))
    assert from_files == show(profile)["functions"]
    assert (from_files[0]["tier"], from_files[0]["address"]) == ("Tier1", hex(CODE))


@pytest.mark.parametrize("number, is_shown", [(b"\xf0" * 8, False), (bytes(range(8)), True)])
def test_the_template_of_a_write_barrier_is_not_shown_as_code(show, tmp_path, number, is_shown):
    code = bytes.fromhex("488937 4889f8 49ba") + number + b"\xc3"
    write_dump(tmp_path, ("stub Init<JIT_CopiedWriteBarriers>", CODE, code, 1))
    result = show(jit_profile(5))
    assert bool(result["functions"][0].get("instructions")) == is_shown
    assert any("template" in problem["reason"] for problem in result["problems"]) != is_shown


def test_a_table_of_addresses_after_a_call_shows_its_labels(show, tmp_path):
    """As V8 makes for a switch: lea r10, [table]; jmp [r10+r11*8]; ret; ret; call [r13-0x28]."""
    code = bytes.fromhex("4c8d1511000000 43ff24da c3 c3 41ff55d8").ljust(24, b"\x90")
    write_dump(tmp_path, ("f", CODE, code + struct.pack("<2Q", CODE + 11, CODE + 12), 1))
    rows = function(show(jit_profile(5)), "f")["instructions"]
    assert [row["text"] for row in rows[-2:]] == [f".quad {row['label']}" for row in rows[2:4]]


@pytest.mark.parametrize("samples, statuses", [(1, {"not-sampled"}), (50, {"changed"})])
def test_rarely_sampled_parts_of_a_ruby_method_are_not_compared(tmp_path, samples, statuses):
    name, parts = "[JIT] Shop#sum@/app/shop.rb:3", [RETURN, b"\x90\x31\xc0\xc3"]
    for side in (0, 1):
        write_dump(tmp_path / str(side), (name, CODE, parts[side], 1),
                   (name, CODE + 64, parts[1 - side], 2))
        jit_profile(*range(5, 5 + samples)).write(tmp_path / str(side) / "perf.data")
    result = report("diff", "--all", tmp_path / "0/perf.data", tmp_path / "1/perf.data")
    assert {pair["status"] for pair in result["functions"]} == statuses
