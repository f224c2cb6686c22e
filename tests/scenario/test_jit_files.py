"""jitdump files and perf maps as inputs of their own."""

import struct

import pytest
from support import function, hotasm, refusal, report, tool


def write_dump(path, name, code, address=0x7f3400001000):
    body = struct.pack("<IIQQQQ", 7, 7, address, address, len(code), 0) + name + b"\0" + code
    path.write_bytes(struct.pack("<6IQQ", 0x4a695444, 1, 40, 62, 0, 7, 0, 0) +
                     struct.pack("<IIQ", 0, 16 + len(body), 1) + body)
    return path


def test_the_literal_after_a_stub_is_data(tmp_path):
    code = bytes.fromhex("488b07 488b80a8000000 ff6010 6a000000")  # ends with its slot's number
    name = b"stub<3> GenerateVTableCallStub<GenerateVTableCallStub>"
    (stub,) = report("show", write_dump(tmp_path / "jit-7.dump", name, code))["functions"]
    words = [row["mnemonic"] for row in stub["instructions"]]
    assert words[:3] == ["mov", "mov", "jmp"] and {word[0] for word in words[3:]} == {"."}


def test_a_cut_off_dump_gives_what_it_holds(tmp_path):
    path = write_dump(tmp_path / "jit-7.dump", b"first", b"\xc3")
    data = path.read_bytes()
    path.write_bytes(data + data[40:-3])
    result = report("show", path)
    assert function(result, "first")["instructions"][0]["text"] == "ret"
    assert "cut off" in result["warnings"][0]
    path.write_bytes(data[:30])
    assert "cut off" in refusal("show", path)


def test_a_map_has_names_and_says_that_it_has_no_code(tmp_path):
    path = tmp_path / "perf-7.map"
    path.write_text("7f3400001000 1 first\n7f3400002000 20 no newline at the end")
    result = report("show", path)
    assert function(result, "no newline at the end")["size"] == 0x20
    assert "no code bytes" in result["problems"][0]["reason"]
    result = report("show", write_dump(tmp_path / "jit-7.dump", b"first", b"\xc3"), path)
    assert function(result, "first")["instructions"] and len(result["problems"]) == 1


@pytest.mark.parametrize("first, second, status", [
    (0x739f355d391, 0x2a81c4e7b19, "equivalent"), (0x500000000, 0x600000000, "changed")])
def test_v8s_tagged_pointers_and_shared_constants(tmp_path, first, second, status):
    def dump(number):
        call, load_it_again = b"\xe8\0\0\0\0", b"\x48\x8b\x05" + struct.pack("<i", -15)
        code = call + b"\x49\xb9" + struct.pack("<Q", number) + load_it_again + b"\xc3"
        return write_dump(tmp_path / f"{number:x}.dump", b"JS:*f /a.js:1:1", code)

    rows = report("show", dump(first))["functions"][0]["instructions"]
    assert [row["mnemonic"] for row in rows] == ["call", "mov", "mov", "ret"]
    assert report("diff", "--all", dump(first), dump(second))["functions"][0]["status"] == status


def test_source_lines_of_a_real_node_program(tmp_path):
    (tmp_path / "sum.js").write_text("""function sum(n) {
        let s = 0;
        for (let i = 0; i < n; i++)
            s = (s + i * 3) | 0;
        return s;
    }
    %PrepareFunctionForOptimization(sum); sum(9); %OptimizeFunctionOnNextCall(sum); sum(9);
    """)
    tool("node", "--perf-prof", "--allow-natives-syntax", "sum.js", cwd=tmp_path)
    text = hotasm("show", "--source", "-f", "sum [turbofan]", *tmp_path.glob("jit-*.dump")).stdout
    assert "sum.js:4  s = (s + i * 3) | 0;" in text


def test_the_addresses_that_end_a_module_are_data(tmp_path):
    def dump(name, base):
        code = bytes.fromhex("ff150a000000c300")  # calls through the second of them
        cells = [base + offset for offset in (0x89ffdbf0, 0x8a092d50, 0x8a02c2b0)]
        return write_dump(tmp_path / name, b"last", code + struct.pack("<3Q", *cells))
    old, new = dump("old.dump", 0x564200000000), dump("new.dump", 0x55a403df2000)
    rows = function(report("show", old), "last")["instructions"]
    assert [row["mnemonic"] for row in rows if row["offset"] >= 8] == [".quad"] * 3
    assert function(report("diff", old, new), "last")["status"] == "unverified"  # without a process
