"""Every form of perf.data, and which code each sample is given to."""

import os
import random
import shutil
from collections import Counter

import pytest

import perf_file as perf
from perf_file import CALLCHAIN, IN_KERNEL, IN_USER, USUAL, PerfFile
from sampled import BASE, SOURCE, Program, counts, reasons
from support import function, hotasm, need, refusal, report, tool

EVERY_FIELD = (1 << 11) - 1


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("program") / "app")


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("other") / "app", source=SOURCE.replace("add_", "sum_"))


@pytest.fixture
def top(tmp_path):
    def read(profile, *arguments, **options):
        data = tmp_path / "perf.data"
        data.write_bytes(profile if isinstance(profile, bytes) else profile.as_file())
        return report("show", "--all", data, *arguments, **options)
    return read


def folded(profile, folder, *arguments):
    lines = hotasm("show", "--format", "folded", profile.write(folder / "perf.data"), *arguments)
    return {line.rsplit(" ", 1)[0] for line in lines.stdout.splitlines()}


@pytest.mark.parametrize("as_pipe", [False, True])
@pytest.mark.parametrize("form", [
    {"fields": USUAL | perf.ID},
    {"fields": EVERY_FIELD, "attribute_size": 64},
    {"fields": EVERY_FIELD | perf.IDENTIFIER, "attribute_size": 400},
    {"fields": EVERY_FIELD, "order": ">"},
    {"fields": perf.IP | perf.IDENTIFIER | perf.PERIOD, "stamped": False},
])
def test_every_layout_gives_the_same_counts(program, top, form, as_pipe):
    profile = program.profile(events=[(0, 0), (0, 5), (1, 9)], **form)
    profile.records.append(profile.record(200, b"unknown!"))
    profile.records.append(profile.record(71, profile.pack("Q", 16) + bytes(32)) + b"\x09\0" * 8)
    profile.features[60] = b"unknown!"
    for name, event, period in [("add_up", 0, 7), ("add_up", 0, 5), ("pick", 1, 3)]:
        profile.sample(program.at(name), event=event, period=period)
    profile.add(2, profile.pack("QQ", 101, 42), event=1)
    result = top(profile.as_pipe() + b"[ perf record: Woken up 1 times ]\n" if as_pipe else profile)
    assert [(event["name"], event["samples"], event["period"], event["lost"])
            for event in result["events"]] == [("cycles", 2, 12, 0), ("branch-misses", 1, 3, 42)]
    assert (counts(result), counts(result, 1)) == ({"add_up": 2}, {"pick": 1})
    assert not [warning for warning in result["warnings"] if "perf.data" in warning]


@pytest.mark.parametrize("kind", [81, 83])
def test_records_may_straddle_compressed_records(program, top, kind):
    profile = program.profile()
    for _ in range(50):
        profile.sample(program.at("pick"))
    plain = b"".join(profile.records)
    frame_of_one_raw_block = b"\x28\xb5\x2f\xfd\0\x58" + (len(plain) << 3).to_bytes(3, "little")
    packed = frame_of_one_raw_block + plain
    pieces = [packed[at:at + 61] for at in range(0, len(packed), 61)]
    profile.records = [profile.record(kind, piece if kind == 81 else
                                      profile.pack("Q", len(piece)) + piece + b"pad")
                       for piece in pieces]
    assert counts(top(profile)) == {"pick": 50}


def test_losses_that_perf_states_twice_count_once(program, top):
    profile = program.profile()
    profile.sample(program.at("pick"))
    profile.add(2, profile.pack("QQ", 100, 30), time=5)
    profile.add(13, profile.pack("Q", 30))
    profile.add(13, profile.pack("Q", 2), time=6)
    assert top(profile)["events"][0]["lost"] == 32


def test_a_cut_off_file_gives_its_samples_or_says_why_not(program, top, tmp_path):
    profile = program.profile()
    for _ in range(10):
        profile.sample(program.at("pick"))
    whole = profile.as_file()
    for damaged, samples in [(whole[:-20], 9), (whole[:48] + bytes(8) + whole[56:], 10),
                             (whole[:-34] + bytes(2) + whole[-32:], 9)]:
        result = top(damaged)
        assert counts(result) == {"pick": samples}
        assert any("only the samples before" in warning for warning in result["warnings"])
    for size in [8, 20, 110, 260, len(whole) - 390]:
        (tmp_path / "short.data").write_bytes(whole[:size])
        message = refusal("top", tmp_path / "short.data")
        assert "short.data" in message and "cut off" in message


def test_mappings_follow_forks_and_execs_in_any_order_of_records(program, other, top):
    profile = program.profile()
    address = program.at("add_up")
    profile.fork(2, 1, time=100)
    profile.fork(3, 2, time=110)
    profile.map(other.path, BASE, 0x10000, time=200, build_id=other.build_id)
    profile.exec(2, time=300)
    for pid, time in [(1, 150), (2, 250), (3, 400), (1, 250), (2, 350), (4, 50)]:
        profile.sample(address, pid, time)
    for seed in range(3):
        random.Random(seed).shuffle(profile.records)
        result = top(profile)
        assert counts(result) == {"add_up": 3, "sum_up": 1}
        assert result["events"][0]["unattributed"] == 2


def test_without_times_the_order_of_records_decides(program, other, top):
    profile = program.profile(stamped=False)
    profile.sample(program.at("add_up"))
    profile.map(other.path, BASE, 0x10000)
    profile.sample(program.at("add_up"))
    assert counts(top(profile)) == {"add_up": 1, "sum_up": 1}


def test_a_binary_is_found_wherever_it_may_be(program, top, tmp_path):
    profile = program.profile("/nowhere/bin/app")
    profile.sample(program.at("pick"))
    reason = reasons(top(profile))["[app]"]
    assert "missing" in reason and "/nowhere/bin/app" in reason and "--symfs" in reason
    hex_id = program.build_id.hex()
    for place, arguments in [("renamed", [tmp_path / "renamed"]), ("app", []),
                             ("root/nowhere/bin/app", ["--symfs", tmp_path / "root"]),
                             (f".debug/.build-id/{hex_id[:2]}/{hex_id[2:]}/elf", [])]:
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(program.path, tmp_path / place)
        assert counts(top(profile, *arguments, env={"HOME": str(tmp_path)})) == {"pick": 1}
        (tmp_path / place).unlink()


def test_another_build_is_never_annotated(program, other, top):
    profile = PerfFile()
    profile.map(other.path, BASE, 0x10000)
    profile.features[perf.BUILD_IDS] = profile.record(
        0, bytes(4) + program.build_id.ljust(24, b"\0") + perf.padded(str(other.path)))
    profile.sample(program.at("pick"))
    for result in top(profile), top(profile, other.path):
        assert counts(result) == {} and "build id differs" in reasons(result)["[app]"]
    assert counts(top(profile, other.path, program.path)) == {"pick": 1}


def test_paths_of_another_machine_need_a_build_id(program, top):
    profile = PerfFile()
    profile.map(program.path, BASE, 0x10000)
    profile.sample(program.at("pick"))
    profile.say(perf.HOSTNAME, "elsewhere")
    profile.say(perf.RELEASE, "0.1")
    assert counts(top(profile)) == {}
    assert counts(top(profile, program.path)) == {"pick": 1}
    profile.say(perf.ARCH, "riscv64")
    assert "another instruction set" in reasons(top(profile, program.path))["[app]"]


def test_a_path_that_is_no_regular_file_is_not_read(top, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    profile = PerfFile()
    for pid, path in enumerate([tmp_path / "pipe", tmp_path], 1):
        profile.map(path, BASE, 0x1000, pid=pid)
        profile.sample(BASE, pid)
    found = reasons(top(profile))
    assert len(found) == 2 and all("not a regular file" in reason for reason in found.values())


def test_samples_without_code_are_counted_under_their_reason(top):
    profile = PerfFile()
    profile.map("//anon", BASE, 0x1000)
    profile.sample(BASE)
    profile.sample(5)
    for _ in range(300):
        profile.sample(0xffffffff81000100, mode=perf.KERNEL)
    result = top(profile)
    assert result["events"][0]["unattributed"] == 302
    assert "DOTNET_PerfMapEnabled" in reasons(result)["[anonymous]"]
    assert "another kernel" in reasons(result)["[kernel]"]
    assert "no mapping" in reasons(result)["[unknown]"]


@pytest.mark.parametrize("flags", [[], ["-fuse-ld=lld"]])
def test_an_objdump_listing_stands_in_for_the_binary(top, tmp_path, flags):
    need("ld.lld" if flags else "ld")
    built = Program(tmp_path / "app", *flags)
    listing = tmp_path / "listing.txt"
    listing.write_text(tool("objdump", "-d", built.path))
    rows = function(report("show", "-f", "add_up", built.path), "add_up")["instructions"]
    in_file = built.path.read_bytes().index(bytes.fromhex("".join(row["bytes"] for row in rows)))
    profile = built.profile()
    for row in rows:
        profile.sample(BASE + in_file + row["offset"])
    built.path.unlink()
    shown = function(top(profile, listing), "add_up")["instructions"]
    assert [row["address"] for row in shown if row["samples"] == [1]] == [
        row["address"] for row in rows]


def test_stacks_name_the_call_and_drop_rubbish(program, tmp_path):
    profile = program.profile(fields=USUAL | CALLCHAIN | perf.READ)
    leaf, kernel = program.at("add_up"), 0xffffffff81000100
    after_main = function(report("top", program.path), "main")["size"]
    profile.sample(leaf, stack=[IN_USER, leaf, program.at("main", after_main), 7, 8])
    profile.sample(leaf, stack=[IN_USER, leaf, 7, 8, program.at("pick", 1)])
    profile.sample(kernel, mode=perf.KERNEL, stack=[IN_KERNEL, kernel, IN_USER, program.at("pick")])
    assert folded(profile, tmp_path) == {"main;add_up", "pick;[unknown];add_up", "pick;[kernel]"}


def test_deferred_call_chains_join_their_samples(program, tmp_path):
    profile = program.profile(fields=USUAL | CALLCHAIN)
    leaf, kernel, deferred = program.at("add_up"), 0xffffffff81000100, 2**64 - 640
    profile.sample(leaf, stack=[deferred, 1])
    profile.sample(kernel, mode=perf.KERNEL, stack=[IN_KERNEL, kernel, deferred, 2])
    profile.sample(program.at("report"), stack=[deferred, 3])
    profile.add(22, profile.pack("4Q", 2, 2, program.at("pick"), program.at("main", 1)))
    profile.add(22, profile.pack("6Q", 1, 4, leaf, program.at("main", 1), deferred, 1))
    assert folded(profile, tmp_path) == {"main;add_up", "main;pick;[kernel]", "report"}


def test_several_profiles_are_runs_of_the_same_functions(program, top, tmp_path):
    profile = program.profile()
    profile.sample(program.at("pick"))
    profile.sample(5)
    result = top(profile, profile.write(tmp_path / "second.data"))
    assert function(result, "pick")["samples"] == [2] and len(result["problems"]) == 1


def test_any_number_of_threads_gives_the_same_report(program, tmp_path):
    profile = program.profile(fields=USUAL | CALLCHAIN)
    chance, wanted = random.Random(1), Counter()
    names = ["main", "pick", "add_up", "report"]
    for _ in range(40):
        for _ in range(50):
            name = chance.choice(names)
            callers = [program.at(chance.choice(names), 1) for _ in range(chance.randrange(12))]
            profile.sample(program.at(name), stack=[IN_USER, program.at(name), *callers])
            wanted[name] += 70
        profile.records += profile.records[-50:] * 69
    data = profile.write(tmp_path / "perf.data")
    assert counts(report("top", "--all", data)) == wanted
    for form in "json", "pprof":
        assert len({hotasm("show", "--format", form, "--threads", threads, data, text=False).stdout
                    for threads in (1, 2, 3)}) == 1


def test_an_interrupt_that_lands_on_a_call_is_not_its_callee(program, tmp_path):
    def calls(*inputs):
        rows = function(report("show", "--all", *inputs), "add_up")["instructions"]
        return [row for row in rows if row.get("target") == "report"]

    call = program.at("add_up", calls(program.path)[0]["offset"])
    handler, callee = 0xffffffff81000000, program.at("report")
    profile = program.profile(fields=USUAL | CALLCHAIN)
    profile.sample(handler, stack=[IN_KERNEL, handler, IN_USER, call], mode=perf.KERNEL)
    profile.sample(callee, stack=[IN_USER, callee, call + 1])
    seen = calls(profile.write(tmp_path / "perf.data"))[0]["callees"]
    assert [entry["name"] for entry in seen] == ["report"]
