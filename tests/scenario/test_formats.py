"""Markdown, the page's data, folded stacks, pprof and JSON, judged by real readers of each."""

import json
import re
import shlex
import subprocess
import xml.etree.ElementTree as ElementTree
from collections import Counter

import pytest

import reported
from reported import HOSTILE, PERIOD, SAMPLES, SPELLED, page_data
from support import HOTASM, ROOT, compile_c, function, hotasm, missing, refusal, report, tool

TOTAL = sum(SAMPLES.values())
XML = "{http://commonmark.org/xml/1.0}"


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    return reported.comparison(tmp_path_factory.mktemp("formats") / reported.HOSTILE_FOLDER)


@pytest.fixture(scope="module")
def profile(sides):
    return sides[0]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Sixty functions, of which the first is long."""
    steps = "".join(f"x = x * {3 + 2 * i} + v;" for i in range(400))
    source = f"volatile int v; int first(int x) {{ {steps} return x; }}\n" + "".join(
        f"int other{i}(int x) {{ while (v) x += v * {i}; return x; }}\n" for i in range(59))
    return compile_c(tmp_path_factory.mktemp("library") / "many.o", source, "-c", "-O1")


def written(form, *arguments, command="show"):
    return hotasm(command, "--format", form, *arguments).stdout


def parse_markdown(text):
    """The document's tree, as GitHub's own parser sees it."""
    return ElementTree.fromstring(
        tool("cmark-gfm", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-t", "xml",
             input=text))


def blocks_of(tree, language):
    return [block.text for block in tree.iter(f"{XML}code_block") if block.get("info") == language]


def text_of(node):
    return "".join(part.text for part in node.iter() if part.tag in (f"{XML}text", f"{XML}code"))


def table_of(tree):
    rows = [*tree.iter(f"{XML}table_header"), *tree.iter(f"{XML}table_row")]
    return [[text_of(cell) for cell in row] for row in rows]


def test_markdown_has_a_table_and_blocks_in_the_form_of_benchmarkdotnet(profile):
    tree = parse_markdown(written("markdown", profile))
    table = table_of(tree)
    assert table[0] == ["Self", "Time", "Total", "page-faults", "Function", "Object"]
    assert table[1] == ["60.0%", "150 ms", "60.0%", "", "checksum", "old"]
    blocks = blocks_of(tree, "assembly")
    assert [block.splitlines()[0] for block in blocks] == ["; checksum", "; tally", f"; {SPELLED}"]
    size = function(report("show", profile), "tally")["size"]
    assert blocks[1].endswith(f"; Total bytes of code {size}\n")
    assert "\nM01_L00:\n" in blocks[1] and re.search(r"\n {7}j\w+ +M01_L00\b", blocks[1])
    for line in "".join(blocks).splitlines():
        assert re.match(r"; |M\d\d_L\d\d:$| {7}\S", line)


def test_markdown_groups_problems_by_reason(tmp_path):
    program = reported.build(tmp_path, "gone")
    data = reported.profile(tmp_path / "gone.data", program)
    program.unlink()
    reasons = {problem["reason"] for problem in report("show", data)["problems"]}
    tree = parse_markdown(written("markdown", data))
    assert {text_of(bold) for bold in tree.iter(f"{XML}strong")} == reasons
    assert len(reasons) == 2


def costs_in_json(profile, *options):
    """For each function, the samples and the percentage of each instruction that has any."""
    return [[(row["samples"][0], f"{row['percent'][0]:.1f}") for row in entry["instructions"]
             if row["samples"][0]] for entry in report("show", profile, *options)["functions"]]


@pytest.mark.parametrize("basis", ["function", "shown", "total"])
def test_four_formats_give_the_same_numbers(profile, basis):
    options = ["--percent", basis]
    expected = costs_in_json(profile, *options)
    assert [sum(count for count, _ in rows) for rows in expected] == [600, 280, 80]

    text = written("text", profile, *options)
    assert re.findall(r"^ +([\d.]+) +[\d.]+ [mu]s ", text, re.M) == [
        percent for rows in expected for _, percent in rows]

    blocks = blocks_of(parse_markdown(written("markdown", profile, *options)), "assembly")
    cell = re.compile(r"; +([\d.]+)% \((\d+)\)")
    assert [[(int(count), percent) for percent, count in cell.findall(block)]
            for block in blocks] == expected

    data = page_data(written("html", profile, *options))
    column = 3 + data["page"]["settings"]["basis"]
    for item, rows in enumerate(expected):
        code = data[f"code-{item}-0"]
        costs = [code["costs"][row[4]["cost"]][0] for row in code["rows"] if "cost" in row[-1]]
        assert [(cost[0], cost[column].rstrip("%")) for cost in costs] == rows


def test_four_formats_give_the_same_function_table(profile):
    first = report("show", profile)["functions"][0]
    assert (first["share"][0], first["seconds"]) == (60, 0.15)
    cells = ["60.0%", "150 ms", "60.0%"]
    assert re.search(" +".join([*cells, "checksum"]), written("text", profile))
    assert table_of(parse_markdown(written("markdown", profile)))[1][:3] == cells
    item = page_data(written("html", profile))["page"]["items"][0]
    assert [text for text, _ in item["cells"][:3]] == cells


def test_four_formats_give_the_same_diff(sides):
    result = report("diff", *sides)
    pair = function(result, "checksum")
    assert (result["verdict"], pair["verdict"]) == ("slower", "slower")
    text = written("text", *sides, command="diff")
    tree = parse_markdown(written("markdown", *sides, command="diff"))
    data = page_data(written("html", *sides, command="diff"))

    verdict = text.splitlines()[0]
    assert text_of(tree.find(f"{XML}heading")) == verdict
    assert data["page"]["headline"] == verdict
    cells = [text for text, _ in data["page"]["items"][0]["cells"]]
    assert cells[:2] == ["152 ms", "302 ms"] and table_of(tree)[1][:3] == cells
    assert re.search(" +".join(map(re.escape, cells)), text)

    changes = [row["change"] for row in pair["rows"]]
    assert [(step + ["same"])[2] for step in data["alignment-0"]["steps"]] == changes
    added = [line for line in blocks_of(tree, "diff")[0].splitlines() if line.startswith("+")]
    assert len(added) == sum(change in ("added", "operand", "replaced") for change in changes)
    assert any("div" in line for line in added)


def test_markdown_is_read_back_with_its_costs(profile, tmp_path):
    def essence(result):
        return [(entry["size"], entry["samples"][0], entry["seconds"],
                 [(row["mnemonic"], row.get("label"), row["samples"][0])
                  for row in entry["instructions"]]) for entry in result["functions"]]

    hotasm("show", profile, "--source", "-o", tmp_path / "report.md")
    original, again = report("show", profile), report("show", tmp_path / "report.md")
    assert essence(again) == essence(original)
    assert [entry["name"] for entry in again["functions"]] == ["checksum", "tally", SPELLED]
    assert again["events"][0]["samples"] == TOTAL


def test_long_parts_of_markdown_fold(library):
    text = written("markdown", library)
    assert "<details><summary><code>first</code>" in text
    assert "<details><summary><code>other0</code>" not in text
    assert "<details><summary>45 more rows</summary>" in text
    assert text.count("<details>") == text.count("</details>")
    assert len(blocks_of(parse_markdown(text), "assembly")) == 60


@pytest.mark.parametrize("limit", [1000, 2000, 5000, 20000, 50000])
def test_max_chars_is_kept_and_says_what_it_dropped(library, limit):
    text = written("markdown", library, "--max-chars", limit)
    assert limit - 1000 < len(text) <= limit
    assert text.count("<details>") == text.count("</details>")
    notice = text.splitlines()[-1]
    assert notice.startswith(f"> To stay within {limit:,} characters")
    dropped = re.search(r"the code of (\d+) function", notice)
    kept = blocks_of(parse_markdown(text), "assembly")
    assert len(kept) + int(dropped[1] if dropped else 0) == 60


def test_max_chars_drops_the_coldest_first_and_nothing_needlessly(profile, sides):
    whole = written("markdown", profile)
    assert written("markdown", profile, "--max-chars", len(whole.encode())) == whole
    short = written("markdown", profile, "--max-chars", len(whole) // 2)
    assert "; checksum\n" in short and f"; {SPELLED}\n" not in short
    assert len(written("markdown", *sides, "--max-chars", 1500, command="diff")) <= 1500


def test_folded_stacks_hold_every_sample(profile):
    lines = dict(line.rsplit(" ", 1) for line in written("folded", profile).splitlines())
    assert lines == {"main;checksum": "600", "main;tally": "280", "main": "10", "[unknown]": "30",
                     f"main;{SPELLED.replace(';', ':')}": "80"}
    assert written("folded", profile, "-f", "tally") == "main;tally 280\n"
    assert written("folded", profile, "--event", "page-faults") == "main;tally 40\n"


def test_pprof_reads_the_same_numbers(profile, tmp_path):
    path = tmp_path / "profile.pb.gz"
    hotasm("show", profile, "--format", "pprof", "-o", path)

    def top(*options):
        text = tool("go", "tool", "pprof", "-top", "-symbolize=none", *options, path,
                    env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"})
        rows = re.findall(r"^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+%  (.*)$", text, re.M)
        return {name: (int(flat), int(total)) for flat, total, name in rows}

    assert top("-sample_index=samples") == {
        "checksum": (600, 600), "tally": (280, 280), SPELLED: (80, 80), "main": (10, 970),
        "[unknown]": (30, 30)}
    assert top("-unit=ns")["checksum"][0] == 600 * PERIOD
    assert top("-sample_index=page-faults") == {"tally": (40, 40), "main": (0, 40)}


@pytest.mark.parametrize("form", ["folded", "pprof"])
def test_formats_of_samples_refuse_an_input_without_any(library, tmp_path, form):
    assert "has no samples" in refusal("show", library, "--format", form, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["show", "diff"])
@pytest.mark.parametrize("form", ["text", "markdown", "html", "json"])
def test_hostile_text_stays_text(sides, command, form):
    inputs = sides[:1] if command == "show" else [*sides, "--strict"]
    output = hotasm(command, "--format", form, "--source", "--all", *inputs,
                    text=False).stdout.decode()
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f]", output)
    if form == "json":
        assert HOSTILE.decode(errors="replace") in [
            entry["name"] for entry in json.loads(output)["functions"]]
    elif form == "html":
        assert SPELLED in [item["name"] for item in page_data(output)["page"]["items"]]
        assert output.count("<script") == output.count("</script>") == len(page_data(output)) + 1
        assert "<img" not in output
    elif form == "markdown":
        tree = parse_markdown(output)
        assert any(SPELLED in row for row in table_of(tree))
        kinds = Counter(node.tag.removeprefix(XML) for node in tree.iter())
        assert not kinds.keys() & {"html_inline", "link", "image", "emph", "strikethrough"}
        for block in tree.iter(f"{XML}html_block"):
            assert "<" not in re.sub(r"</?(details|summary|code)>", "", block.text)
    else:
        assert SPELLED in output


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_output_is_the_same_at_any_thread_count(library, form):
    assert written(form, library, "--threads", 1) == written(form, library, "--threads", 5)


def test_jobs_become_columns_and_keep_their_headings(tmp_path):
    jobs = {"Old | <b>": ["A.F()", "A.F()"], "New": ["A.G()", "A.F()"], "Newest": ["A.F()"]}
    listing = tmp_path / "bench-asm.md"
    listing.write_text("".join(
        f"## {job}\n```assembly\n; {name}\n" + "       nop\n" * size + "       ret\n"
        f"; Total bytes of code {size + 1}\n```\n"
        for size, (job, name) in enumerate((job, name) for job in jobs for name in jobs[job])))
    page = page_data(written("html", listing, "--columns"))["page"]
    assert [side["name"] for side in page["sides"]] == list(jobs)
    assert [(item["name"], [size for _, size in item["cells"]]) for item in page["items"]] == [
        ("A.F()", [1, 4, 5]), ("A.G()", [None, 3, None]), ("A.F()", [2, None, None])]
    headings = parse_markdown(written("markdown", listing)).iter(f"{XML}heading")
    assert [text_of(heading) for heading in headings if heading.get("level") == "2"] == list(jobs)


def closed(schema):
    """The schema, with fields that it does not describe forbidden."""
    if isinstance(schema, list):
        return [closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return {**extra, **{key: closed(part) for key, part in schema.items()}}


def test_json_follows_its_schema(sides, library, tmp_path):
    try:
        from jsonschema import Draft202012Validator as Validator
    except ImportError:
        missing("python3-jsonschema")
    schema = json.loads((ROOT / "docs" / "hotasm.schema.json").read_text())
    Validator.check_schema(schema)
    programs = [sides[0].with_name(name) for name in ("old", "new")]
    listing = tmp_path / "annotated.txt"
    listing.write_text(" Percent | Source code & Disassembly of a for cycles (9 samples)\n"
                       "         : 0000000000001000 <f>:\n"
                       "  100.00 :   1000:   add    $0x1,%eax\n    0.00 :   1003:   ret\n")
    for arguments in (["show", sides[0], "--source", "--all", "--depth", 1], ["top", sides[0]],
                      ["show", programs[0]], ["show", listing], ["diff", listing, listing, "--all"],
                      ["decode", "--arch", "x86_64", "48 89 e5 06"], ["diff", *sides, "--all"],
                      ["diff", *programs, "--source"], ["diff", programs[0], library],
                      ["diff", sides[0], sides[-1], "--per", "share"]):
        result = report(*arguments)
        Validator(closed(schema)).validate(result)
    assert Validator(schema).is_valid({**result, "added_later": 1})
    assert not Validator(schema).is_valid({**result, "verdict": "quicker"})


def test_the_recipe_for_ci_comments_and_fails_on_a_slowdown(tmp_path):
    source = "int main(void) { for (volatile int i = 0; i < N * 4000000; i++); }"
    for side, work in (("base", 1), ("new", 40)):
        (tmp_path / side).mkdir()
        compile_c(tmp_path / side / "bench", source, f"-DN={work}")
    commands = re.findall(r"(?:^ +|run: )(hotasm .*)", (ROOT / "docs" / "ci.md").read_text(), re.M)
    statuses = [subprocess.run(command.replace("hotasm", shlex.quote(str(HOTASM)), 1), shell=True,
                               cwd=tmp_path, timeout=120).returncode for command in commands]
    assert statuses == [0, 0, 1]
    assert "slower" in (tmp_path / "comment.md").read_text().splitlines()[0]
    assert "slower" in page_data((tmp_path / "diff.html").read_text())["page"]["headline"]


def test_markdown_keeps_a_quoted_command_whole(tmp_path):
    (tmp_path / "loop.s").write_text("f:\n.L1:\n\tadd eax, ecx\n\tdec edi\n\tjne .L1\n\tret\n")
    text = hotasm("show", "--estimate", "--format", "markdown", tmp_path / "loop.s",
                  env={"PATH": "/none"}).stdout
    assert "`apt install llvm`" in text
