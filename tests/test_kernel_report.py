"""How `make kernel-report` reads the compilers."""

from importlib import import_module

import pytest

from support import ROOT

APPLE = """CS shader: 900 instrs, 9 gprs, 7:7 spills:fills
<<< tiny: drawing
VS shader: 15 instrs, 6 alu, 12 gprs, 20 uniforms, 0:0 spills:fills, 0 preamble inst
FS shader: 1361 instrs, 134 alu, 255 gprs, 512 uniforms, 34:38 spills:fills, 722 preamble inst
>>>
"""
AMD = """<<< tiny: gradient
SGPRs: 108
VGPRs: 168
Spilled SGPRs: 3
Spilled VGPRs: 0
Instructions: 3231
Pre-Sched VGPRs: 94
>>>
"""


@pytest.fixture
def report(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("kernel_report")


@pytest.mark.parametrize(
    ("card", "printed", "counts", "miss"),
    [
        ("apple", APPLE, {"tiny: drawing": (128, 34, 1361)}, "spills"),
        ("amd", AMD, {"tiny: gradient": (168, 0, 3231)}, "over 128 registers"),
    ],
)
def test_it_finds_each_kernels_figures_and_misses(report, card, printed, counts, miss):
    found = dict(report.counts_in(printed, report.CARDS[card]))
    assert found == counts
    (line,) = report.misses(report.CARDS[card], found)
    assert miss in line


def test_a_compiler_that_prints_nothing_is_not_taken_for_a_pass(report):
    with pytest.raises(SystemExit, match="no figures for tiny: gradient"):
        dict(report.counts_in(AMD, report.CARDS["nvidia"]))
