"""`info --check` passes where the kernels are right, and names the one that is not."""

import json

import pytest

from learned_shader.cli import check
from learned_shader.gpu import templates

from support import NEBULA, use_tuning


def test_this_adapter_passes_for_every_preset_and_a_filter(cli, monkeypatch):
    # As on Direct3D, which nothing else runs for all of them.
    use_tuning(monkeypatch, "direct3d")
    lines = cli("info", "--check").stdout.splitlines()
    assert {"learned-shader", "adapter", "driver", "system"} < {
        line.split(" ")[0] for line in lines
    }
    for name in ("tiny", "wide", "grid", "motion", "filter"):
        (line,) = (line for line in lines if line.startswith(name))
        assert line.split()[1] == "ok"
        assert line.endswith("draws live, draws frozen, exports")


@pytest.mark.parametrize(
    ("name", "right", "wrong", "finding"),
    [
        ("tiny", "value > vec4f(0.0));", "value > vec4f(0.1));", "gradient"),
        ("tiny", "- BASIS_RATE * gradient", "+ BASIS_RATE * gradient", "optimizer"),
        ("tiny", ", vec4f(0.0, 0.0, 0.0, 0.0));", ", vec4f(0.1, 0.0, 0.0, 0.0));", "exports"),
        ("grid", "load_table(index) - change", "load_table(index) - 2.0 * change", "optimizer"),
        ("filter", "0.5625 * check_read", "0.5 * check_read", "exports"),
    ],
)
def test_a_wrong_kernel_fails_it(cli, monkeypatch, name, right, wrong, finding):
    use_tuning(monkeypatch, "direct3d")
    monkeypatch.setattr(check, "CHECKS", {name: check.CHECKS[name]})
    render = templates.jinja2.Template.render
    monkeypatch.setattr(
        templates.jinja2.Template, "render", lambda *given: render(*given).replace(right, wrong)
    )
    report = json.loads(cli("info", "--check", "--json", status=1).stdout)
    findings = report["checks"][name]["findings"]
    assert not report["passed"]
    assert not findings[finding]["passed"]
    assert findings["repeats"]["passed"]


def test_a_kernel_that_does_not_compile_is_reported(cli, monkeypatch):
    monkeypatch.setattr(templates.jinja2.Template, "render", lambda *_: "fn")
    output = cli("info", "--check", status=1).stdout
    assert output.count("FAILED") == output.count("Stopped by") == 5
    assert "bug report" in output


def test_it_takes_no_checkpoint(cli):
    assert "Leave out the directory" in cli("info", NEBULA, "--check", status=1).stderr
