from types import SimpleNamespace

import pytest

from viewing import CLOCK


@pytest.fixture(autouse=True)
def _own_directory_and_clock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clock = SimpleNamespace(perf_counter=lambda: 0.3 * next(CLOCK))
    monkeypatch.setattr("learned_shader.viewer.window.time", clock)
