import re
import subprocess
import sys

import pytest

from learned_shader.checkpoint.format import read_checkpoint

from support import ROOT


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.name)
def test_an_example_learns_and_saves(example, tmp_path):
    command = [sys.executable, example, tmp_path / "run"]
    printed = subprocess.run(
        command, cwd=tmp_path, check=True, capture_output=True, text=True
    ).stdout
    assert float(re.findall(r"([\d.]+) dB", printed)[-1]) > (35 if "brdf" in example.name else 30)
    assert read_checkpoint(tmp_path / "run").facts["steps"] > 1000
