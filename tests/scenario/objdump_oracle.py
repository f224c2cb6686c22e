"""Compares hotasm's rows with objdump's: where instructions start, and where branches go."""

import re
from collections import namedtuple

from support import report, tool

Row = namedtuple("Row", "size mnemonic targets text")
LINE = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f ]+?) *\t(.+)$", re.M)
TARGET = re.compile(r"(?:^|[\s,])([0-9a-f]+) <")
BRANCH = re.compile(r"(j|call|loop|xbegin|cbn?z|tbn?z|le(tp)?$|wls|b(l|lx)?(\.|$)"
                    r"|b(l)?(eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le))")


def objdump_rows(objdump, path, *flags):
    """Its rows by address."""
    listing = tool(objdump, "-d", "-z", "-w", "--insn-width=16", *flags, path)
    rows = {}
    for address, digits, text in LINE.findall(listing):
        code = re.split(r"\s[#@;]\s|//", text)[0]
        words = [word for word in code.split() if word not in ("bnd", "data16", "rex.W", "addr16")]
        found = BRANCH.match(words[0] if words else "") and TARGET.search(code)
        rows[int(address, 16)] = Row(len(digits.replace(" ", "")) // 2, text.split()[0],
                                     {int(found[1], 16)} if found else set(), text)
    return rows


def resolve(operand, labels, starts):
    """The addresses that a branch's last operand may mean; static functions can share a name."""
    if operand in labels:
        return {labels[operand]}
    name, _, offset = operand.partition("+")
    if name.startswith("0x"):
        return {int(name, 16)}
    return {start + int(offset or "0", 16) for start in starts.get(name, [])}


def hotasm_rows(path, **options):
    """Its rows by address. Labels and names are turned back into addresses."""
    functions = report("show", "--all", path, **options)["functions"]
    starts = {}
    for function in functions:
        starts.setdefault(function["name"], []).append(int(function["address"], 16))
    rows = {}
    for function in functions:
        listed = function["instructions"]
        labels = {row["label"]: int(row["address"], 16) for row in listed if "label" in row}
        for row in listed:
            mnemonic, text = row["mnemonic"], row["text"]
            targets = BRANCH.match(mnemonic) and resolve(text.rpartition(" ")[2], labels, starts)
            rows[int(row["address"], 16)] = Row(row["size"], mnemonic, targets or set(), text)
    return rows


def agree(our, their):
    """A target may also be a symbol inside a function, which both must then name."""
    same_name = their.text.endswith(f"<{our.text.rpartition(' ')[2]}>")
    same_target = their.targets <= our.targets if their.targets else not our.targets
    return our.size == their.size and (same_target or same_name)


def is_data(row):
    return row.mnemonic.startswith(".")


def differences(ours, theirs):
    """Where objdump has an instruction and hotasm not the same one, or the other way round."""
    found = []
    for address, their in theirs.items():
        our = ours.get(address)
        if not is_data(their) and (not our or is_data(our) or not agree(our, their)):
            found.append((address, our, their))
    for address, our in ours.items():
        their = theirs.get(address)
        if not is_data(our) and (not their or is_data(their)):
            found.append((address, our, their))
    return found
