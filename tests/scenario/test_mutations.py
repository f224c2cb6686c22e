"""No edit that changes behaviour passes `--fail-on changed`. `make bench` tries every target."""

import random

import pytest

from mutations import ARCHES, KINDS, TARGETS, behaves_differently, hidden_forms
from support import HOTASM, need

SEED = 7


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_trips_the_gate(tmp_path, kind):
    need("clang")
    assert behaves_differently(tmp_path, kind, SEED)
    for compiler, arch in random.Random(f"{kind} {SEED}").sample(TARGETS, 2):
        need(f"{ARCHES[arch]}-gcc".lstrip("-"))
        assert hidden_forms(HOTASM, tmp_path, kind, compiler, arch, SEED) == []
