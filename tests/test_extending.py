"""The page on extending, followed to the letter on a copy of the package."""

import json
import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest

from support import COMMAND, ROOT

PAGE = (ROOT / "docs" / "extending.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def apply(diff, root):
    name, changes = diff.split("\n", 1)
    path = root / name.strip()
    for old, new in re.findall(r"^-(.*)\n((?:\+.*\n)+)", changes, re.MULTILINE):
        text = path.read_text("utf-8")
        assert text.count(old) == 1, old
        path.write_text(text.replace(old, re.sub(r"(?m)^\+", "", new).rstrip("\n")), "utf-8")


@pytest.mark.slow
def test_an_encoding_a_source_an_option_and_a_format(tmp_path):
    for folder in ("learned_shader", "wgsl", "scenes"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for text in blocks("python"):
        (tmp_path / text.partition("\n")[0].removeprefix("# ")).write_text(text)
    for diff in blocks("diff"):
        apply(diff, tmp_path)
    (tmp_path / "grey.rgb").write_text("0.1 0.2 0.3")
    (tmp_path / "model.toml").write_text("radius = true")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    for line in "".join(blocks("sh")).splitlines():
        subprocess.run(
            [*COMMAND, *shlex.split(line)[1:]], cwd=tmp_path, env=environment, check=True
        )

    assert json.loads((tmp_path / "out/grey/weights.json").read_text())["requires"] == ["radius"]
    assert np.abs(np.load(tmp_path / "grey.npy") - (0.2, 0.4, 0.6, 1)).mean() < 0.005
    assert re.match(r"export default .*x \* x \+ y \* y", (tmp_path / "grey.mjs").read_text())
