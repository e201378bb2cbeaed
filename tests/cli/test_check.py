"""`info --check` passes where the kernels are right, and names the one that is not."""

import json
import re

import pytest
from wgpu.backends.wgpu_native import GPUDevice

from learned_shader.cli import check
from learned_shader.gpu import templates
from learned_shader.gpu.tuning import TUNINGS

from support import NEBULA, first_is_quick

# A sampler as coarse as a GPU's may be. Its fractions and weights are cut to eight bits, and its
# result to the precision of a texel.
SAMPLER = """
fn coarse_NAME(real: sampler, place: vecNf, level: f32) -> vec4f {
    let size = vecNi(textureDimensions(NAME));
    let at = floor((place * vecNf(size) - 0.5 + SHIFT) * 256.0) / 256.0;
    var sum = vec4f();
    var weights = 0.0;
    for (var corner = 0; corner < 1 << Nu; corner++) {
        let side = (vec3i(corner, corner >> 1u, corner >> 2u) & vec3i(1)).AXES;
        let shares = select(1.0 - fract(at), fract(at), side == vecNi(1));
        let weight = round(shares.x * shares.y * select(1.0, shares[N - 1], N == 3) * 256.0);
        sum += weight * textureLoad(NAME, clamp(vecNi(floor(at)) + side, vecNi(), size - 1), 0);
        weights += weight;
    }
    let half = bitcast<vec4f>(bitcast<vec4u>(sum / weights) & vec4u(0xffffe000u));
    let byte = floor(sum / weights * 255.0 + 0.01) / 255.0;
    return select(half, byte, IS_BYTES) + 0.0 * textureSampleLevel(NAME, real, place, level);
}
"""


@pytest.fixture(autouse=True)
def _networks_as_on_direct3d(monkeypatch):
    """Nothing else runs that tuning for all of them."""
    monkeypatch.setattr("learned_shader.mlp.trainer.tuning_for", lambda _: TUNINGS["direct3d"])


@pytest.mark.slow
def test_this_adapter_passes_for_every_preset_and_a_filter(cli):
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
    first_is_quick(
        ("tiny", "value > vec4f(0.0));", "value > vec4f(0.1));", "gradient"),
        ("tiny", "- BASIS_RATE * gradient", "+ BASIS_RATE * gradient", "optimizer"),
        ("tiny", ", vec4f(0.0, 0.0, 0.0, 0.0));", ", vec4f(0.1, 0.0, 0.0, 0.0));", "exports"),
        ("grid", "value - change", "value - 2.0 * change", "optimizer"),
        ("filter", "0.5625 * check_read", "0.5 * check_read", "exports"),
    ),
)
def test_a_wrong_kernel_fails_it(cli, monkeypatch, name, right, wrong, finding):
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


def findings_with_a_coarse_sampler(device, monkeypatch, name, shift):
    """`shift` is how many texels from the right place it reads."""
    create = GPUDevice.create_shader_module

    def coarsely(device, code):
        for grid, dimensions in re.findall(r"var (\w+_grid\d): texture_(\d)d", code):
            words = {
                "NAME": grid,
                "SHIFT": str(shift),
                "AXES": "xyz"[: int(dimensions)],
                "IS_BYTES": str(f"_codes = textureSampleLevel({grid}," in code).lower(),
                "N": dimensions,
            }
            code = code.replace(f"textureSampleLevel({grid}, ", f"coarse_{grid}(")
            code += re.sub("|".join(words), lambda found, words=words: words[found[0]], SAMPLER)
        return create(device, code=code)

    monkeypatch.setattr(GPUDevice, "create_shader_module", coarsely)
    return {each.name: each for each in check.CHECKS[name](device)}


@pytest.mark.parametrize("name", ["grid", "motion"])
@pytest.mark.slow
def test_a_sampler_of_eight_bits_passes_with_room_to_spare(device, monkeypatch, name):
    findings = findings_with_a_coarse_sampler(device, monkeypatch, name, 0.0)
    for stage in ("draws frozen", "exports"):
        assert 0.001 < findings[stage].error < findings[stage].limit / 2


@pytest.mark.slow
def test_a_read_that_is_an_eighth_of_a_texel_out_fails(device, monkeypatch):
    findings = findings_with_a_coarse_sampler(device, monkeypatch, "motion", 0.125)
    wrong = [name for name, each in findings.items() if not each.passed]
    assert wrong == ["draws frozen", "exports"]


def test_a_kernel_that_does_not_compile_is_reported(cli, monkeypatch):
    monkeypatch.setattr(templates.jinja2.Template, "render", lambda *_: "fn")
    output = cli("info", "--check", status=1).stdout
    assert output.count("FAILED") == output.count("Stopped by") == 5
    assert "bug report" in output


def test_it_takes_no_checkpoint(cli):
    assert "Leave out the directory" in cli("info", NEBULA, "--check", status=1).stderr
