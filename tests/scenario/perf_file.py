"""Writes perf.data files and jitdumps, to test what a real recording here cannot produce."""

import struct

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW = (1 << n for n in range(11))
BRANCHES, IDENTIFIER = 1 << 11, 1 << 16
USUAL = IP | TID | TIME | PERIOD
KERNEL, USER = 1, 2
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
BUILD_IDS, HOSTNAME, RELEASE, ARCH = 2, 3, 4, 6


def padded(text):
    return text.encode() + bytes(8 - len(text.encode()) % 8)


class PerfFile:
    """Events are (type, config) pairs; the id of each is its index plus 100."""

    def __init__(self, fields=USUAL, events=((1, 0),), order="<", attribute_size=128,
                 stamped=True, monotonic=True, branch_kinds=0):
        self.fields, self.events, self.order = fields, events, order
        self.attribute_size, self.stamped, self.monotonic = attribute_size, stamped, monotonic
        self.branch_kinds = branch_kinds
        self.records = []
        self.features = {}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def record(self, kind, body, misc=USER):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def chosen(self, *parts):
        return b"".join(part for field, part in parts if self.fields & field)

    def add(self, kind, body, time=0, misc=USER, event=0):
        """One of the kernel's records, with the fields that end it."""
        identity = self.pack("Q", 100 + event)
        stamp = self.chosen((TID, bytes(8)), (TIME, self.pack("Q", time)), (ID, identity),
                            (STREAM_ID, bytes(8)), (CPU, bytes(8)), (IDENTIFIER, identity))
        self.records.append(self.record(kind, body + (stamp if self.stamped else b""), misc))

    def sample(self, address, pid=1, time=1000, period=1, event=0, stack=(), mode=USER,
               branches=()):
        identity = self.pack("Q", 100 + event)
        self.records.append(self.record(9, self.chosen(
            (IDENTIFIER, identity), (IP, self.pack("Q", address)),
            (TID, self.pack("II", pid, pid + 1)), (TIME, self.pack("Q", time)), (ADDR, b"a" * 8),
            (ID, identity), (STREAM_ID, b"s" * 8), (CPU, b"c" * 8),
            (PERIOD, self.pack("Q", period)),
            (READ, self.pack("Q", 2) + b"r" * 40),
            (CALLCHAIN, self.pack(f"{len(stack) + 1}Q", len(stack), *stack)),
            (RAW, self.pack("I", 4) + b"wwww"),
            (BRANCHES, self.pack("Q", len(branches))
             + b"".join(self.pack("3Q", *branch) for branch in branches))), mode))

    def map(self, path, start, size, offset=0, pid=1, time=0, build_id=None):
        identity = bytes([len(build_id), 0, 0, 0]) + build_id.ljust(20, b"\0") if build_id else b""
        self.add(10, self.pack("IIQQQ", pid, pid, start, size, offset) + identity.ljust(24, b"\0")
                 + self.pack("II", 5, 2) + padded(str(path)), time, USER | bool(build_id) << 14)

    def fork(self, pid, parent, time):
        self.add(7, self.pack("IIIIQ", pid, parent, pid, parent, time), time)

    def exec(self, pid, time):
        self.add(3, self.pack("II", pid, pid) + padded("new"), time, USER | 1 << 13)

    def say(self, feature, text):
        self.features[feature] = self.pack("I", len(padded(text))) + padded(text)

    def attribute(self, kind, config):
        flags = [10] + [18] * self.stamped + [25] * self.monotonic
        bits = sum(1 << (63 - bit if self.order == ">" else bit) for bit in flags)
        times_and_ids_of_a_group = 1 | 4 | 8
        fields = self.pack("IIQQQQQ", kind, self.attribute_size, config, 1000, self.fields,
                           times_and_ids_of_a_group, bits).ljust(72, b"\0")
        fields += self.pack("QQII", self.branch_kinds, 0, 0, 1)
        return fields.ljust(self.attribute_size, b"\0")[:self.attribute_size]

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def as_pipe(self):
        events = [self.record(64, self.attribute(*event) + self.pack("Q", 100 + index))
                  for index, event in enumerate(self.events)]
        features = [self.record(80, self.pack("Q", feature) + body)
                    for feature, body in self.features.items()]
        return b"".join([self.magic(), self.pack("Q", 16), *events, *features, *self.records])

    def as_file(self):
        count = len(self.events)
        ids = self.pack(f"{count}Q", *range(100, 100 + count))
        events = b"".join(self.attribute(*event) + self.pack("QQ", 104 + 8 * index, 8)
                          for index, event in enumerate(self.events))
        records = b"".join(self.records)
        start = 104 + len(ids) + len(events)
        table, sections = b"", b""
        for _, body in sorted(self.features.items()):
            place = start + len(records) + 16 * len(self.features) + len(sections)
            table, sections = table + self.pack("QQ", place, len(body)), sections + body
        header = self.pack("12Q", 104, self.attribute_size + 16, 104 + len(ids), len(events), start,
                           len(records), 0, 0, sum(1 << bit for bit in self.features), 0, 0, 0)
        return b"".join([self.magic(), header, ids, events, records, table, sections])

    def write(self, path):
        path.write_bytes(self.as_file())
        return path


def jitdump(pid, *loads):
    """An x86-64 dump; each load is (name, address, code, time)."""
    dump = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, pid, 0, 0)
    for index, (name, address, code, time) in enumerate(loads):
        body = struct.pack("<2I4Q", pid, pid, address, address, len(code), index)
        body += name.encode() + b"\0" + code
        dump += struct.pack("<2IQ", 0, 16 + len(body), time) + body
    return dump
