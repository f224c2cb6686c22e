"""Real recordings, read by hotasm and by perf itself."""

import re
from collections import Counter

import pytest

from recording import perf_record
from sampled import counts
from support import PROGRAMS, compile_c, function, hotasm, need, report, tool

LINKS = {
    "pie": ["-fPIE", "-pie"],
    "fixed": ["-fno-pie", "-no-pie"],
    "lld": ["-fPIE", "-pie", "-fuse-ld=lld"],
}


def build(folder, link):
    source = PROGRAMS / "busy_library.c"
    flags = ["-fno-omit-frame-pointer", "-Wl,--build-id"]
    linker = [flag for flag in LINKS[link] if flag.startswith("-fuse-ld") and need("ld.lld")]
    library = compile_c(folder / "libbusy.so", source, "-DLIBRARY", "-shared", "-fPIC", *flags,
                        *linker)
    return compile_c(folder / "busy", source, library, "-pthread", *flags, *LINKS[link])


def perf_counts(data):
    """Samples by event, function and offset, in the program's own two files."""
    script = tool("perf", "script", "-G", "-i", data, "-F", "event,ip,sym,symoff,dso")
    rows = re.findall(r"(\S+):\s+\w+ (\w+)\+0x(\w+) \(.*/(?:busy|libbusy.so)\)", script)
    return Counter((event, name, int(offset, 16)) for event, name, offset in rows), script


def own_counts(result):
    found = Counter()
    for index, event in enumerate(result["events"]):
        total = event["unattributed"]
        for entry in result["functions"]:
            rows = entry.get("instructions", [])
            total += entry["samples"][index]
            assert not rows or sum(row["samples"][index] for row in rows) == entry["samples"][index]
            if entry["object"] in ("busy", "libbusy.so") and re.fullmatch(r"\w+", entry["name"]):
                found += {(event["name"], entry["name"], row["offset"]): row["samples"][index]
                          for row in rows}
        assert total == event["samples"]
    return found


def assert_agrees(data, *arguments, **options):
    wanted, script = perf_counts(data)
    result = report("show", "--all", *(arguments or [data]), **options)
    seen = own_counts(result)
    hot = {"churn", "scramble"}
    assert {name for _, name, _ in wanted} >= hot
    assert ({key: count for key, count in seen.items() if key[1] in hot}
            == {key: count for key, count in wanted.items() if key[1] in hot})
    assert sum(event["samples"] for event in result["events"]) == len(script.splitlines())
    return result


@pytest.mark.parametrize("link", LINKS)
def test_counts_per_instruction_equal_those_of_perf_script(tmp_path, link):
    data = tmp_path / "perf.data"
    perf_record(data, "-e", "cpu-clock", "--", build(tmp_path, link))
    assert_agrees(data)


def test_a_pipe_of_two_events_with_stacks(tmp_path):
    data = tmp_path / "perf.data"
    data.write_bytes(perf_record("-", "-g", "--user-callchains", "-e", "cpu-clock:u,task-clock:u",
                                 "--", build(tmp_path, "pie")))
    with open(data, "rb") as stream:
        assert len(assert_agrees(data, "-", stdin=stream)["events"]) == 2
    stacks = hotasm("show", "--format", "folded", data).stdout
    assert re.search(r"^(\S+;)?(churn|start_thread|sub_\w+);scramble \d+$", stacks, re.M)


def test_a_compressed_recording_in_one_file_for_each_thread(tmp_path):
    data = tmp_path / "perf.data"
    perf_record(data, "-e", "cpu-clock", "-z", "--threads", "--", build(tmp_path, "pie"))
    assert_agrees(data, data / "data")
    assert "skipped" not in str(assert_agrees(data)["warnings"])


@pytest.mark.sampling
def test_the_members_of_a_sampled_group_get_what_they_gained(tmp_path):
    data = tmp_path / "perf.data"
    perf_record(data, "-e", "{cpu-clock,task-clock,page-faults}:S", "--", "sh", "-c",
                "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done")
    rows = [line.split() for line in
            tool("perf", "script", "-i", data, "-F", "period,event").splitlines()]
    for event in report("top", data)["events"][1:]:
        periods = [int(period) for period, name in rows if name == event["name"] + ":"]
        assert (event["samples"], event["period"]) == (len(periods), sum(periods))
        assert periods or "faults" in event["name"]


@pytest.mark.sampling
def test_kernel_functions_are_named_as_perf_names_them(tmp_path):
    data = tmp_path / "perf.data"
    perf_record(data, "-e", "cpu-clock", "--", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M",
                "count=4", "status=none")
    script = tool("perf", "script", "-i", data, "-F", "ip,sym,dso")
    named = Counter(re.findall(r" (\w+) \(\[kernel.kallsyms\]\)", script))
    if sum(named.values()) < 5:
        pytest.skip("this user cannot sample and name the kernel")
    name, samples = named.most_common(1)[0]
    hotasm("save", "-o", tmp_path / "capture", data)
    for arguments in (["--all", data], [data], [tmp_path / "capture"]):
        result = report("top", *arguments)
        assert counts(result)[name] == samples and function(result, name)["object"] == "kernel"
    assert f" {name} " in hotasm("top", data).stdout


@pytest.mark.sampling
def test_a_table_is_the_same_whether_or_not_the_kernel_was_looked_up(tmp_path):
    data, capture = tmp_path / "perf.data", tmp_path / "capture"
    perf_record(data, "-e", "cpu-clock", "--", "sh", "-c",
                "dd if=/dev/urandom bs=1M count=16 status=none | gzip >/dev/null")
    hotasm("save", "-o", capture, data)
    for choice in (["--top", 1], ["--top", 4], ["--top", 40], ["--min-percent", 0.5]):
        read, saved = (re.findall(r"^ +[\d.]+%.*", hotasm("top", *choice, path).stdout, re.M)
                       for path in (data, capture))
        assert read == saved and read
