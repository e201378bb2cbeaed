"""The runner behind `make gpu-report`, on parts that stand in for the benchmarks."""

import json
from importlib import import_module

import pytest

from support import ROOT

ROW = f"import sys; sys.path.insert(0, {str(ROOT / 'benchmarks')!r}); from harness import report; "
ROW += "report('a | b', '2.00x', '3x', False, 2.0); "


@pytest.fixture
def gpu_report(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("gpu_report")


def test_a_part_that_crashes_or_lacks_a_package_loses_no_other_rows(gpu_report, tmp_path):
    parts = [
        gpu_report.Part("crashes", ["-c", ROW + "sys.exit('no driver')"], 1),
        gpu_report.Part("lacks", ["-c", ROW], 1, ("no_such_package",)),
        gpu_report.Part("finishes", ["-c", ROW], 1),
    ]
    assert not gpu_report.report(parts, None, tmp_path, 200)
    found = json.loads((tmp_path / "report.json").read_text())
    row = {"what": "a | b", "result": "2.00x", "figure": 2.0, "target": "3x", "met": False}
    assert [each["rows"] for each in found.values()] == [[row], [], [row]]
    assert [each["ending"] for each in found.values()] == [
        "failed (1): no driver",
        "left out, as it needs no_such_package",
        "finished",
    ]
    assert "| a / b | 2.00x | 3x: missed |" in (tmp_path / "report.md").read_text()


def test_a_part_that_hangs_is_stopped(gpu_report, tmp_path):
    hangs = gpu_report.Part("hangs", ["-c", "import time; time.sleep(1000)"], 1)
    gpu_report.report([hangs], None, tmp_path, 0.2)
    assert json.loads((tmp_path / "report.json").read_text())["hangs"]["ending"] == "out of time"
