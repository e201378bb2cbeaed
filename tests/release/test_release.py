"""What has been released keeps working. A later version may add to it, but take nothing away."""

import hashlib
import json

import numpy as np
import pytest

import learned_shader

import observing
from observing import CHECKPOINTS, HERE, NAMES, RUNS

RELEASED = json.loads((HERE / "surface.json").read_text("utf-8"))


def missing(released, found):
    return sorted(set(released) - set(found))


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(command):
    released, found = RELEASED["flags"][command], observing.flags()[command]
    assert not missing(released["offers"], found["offers"])
    assert found["requires"] <= released["requires"]


@pytest.mark.parametrize("name", RELEASED["python"])
def test_names_and_arguments(name):
    assert name in learned_shader.__all__
    found = observing.members(getattr(learned_shader, name))
    for member, released in RELEASED["python"][name].items():
        assert not missing(released, found[member]), member
        added = missing(found[member], released)
        assert not [line for line in added if line.endswith("required")], member


def test_what_metrics_and_gradients_have(device):
    with learned_shader.FilterTrainer.resume(device, CHECKPOINTS / "blur") as trainer:
        metrics = trainer.metrics(*[observing.texture(device, (64, 36), n) for n in (1, 2)])
    layer = learned_shader.GlobalMeanPool(device)
    gradients = layer.backward(np.ones_like(layer.forward(np.ones((1, 2, 2)))))
    for name, value in {"metrics": metrics, "errors": metrics.all, "gradients": gradients}.items():
        assert not missing(RELEASED["attributes"][name], dir(value))


def test_the_json_about_the_machine():
    found = observing.keys(json.loads(observing.command("info", "--json")))
    assert not missing(RELEASED["info"], {key.partition(":")[0] for key in found})


@pytest.mark.parametrize("name", NAMES)
def test_a_checkpoint_draws_as_it_did(device, name):
    expected = np.load(CHECKPOINTS / f"{name}.npz")["drawn"]
    found = observing.picture(device, name, CHECKPOINTS / name)
    np.testing.assert_allclose(found, expected, rtol=0.005, atol=0.002)


@pytest.mark.parametrize("name", NAMES)
def test_a_run_resumes_as_it_did_and_prints_the_same_keys(device, tmp_path, name):
    if name in RUNS:
        found = observing.reports(name, tmp_path / "run")
        for source, released in RELEASED["reports"][name].items():
            assert not missing(released, found[source]), source
    else:
        observing.resume(device, name, tmp_path / "run")
    # Adapters round differently, and `tuned` may improve. Lost moments or samples would show.
    pictures = np.load(CHECKPOINTS / f"{name}.npz")
    before, after = (pictures[key].astype(float) for key in ("drawn", "resumed"))
    found = observing.picture(device, name, tmp_path / "run")
    assert np.linalg.norm(found - after) < 0.2 * np.linalg.norm(after - before)


@pytest.mark.parametrize(
    ("name", "format"), [(name, format) for name in NAMES for format in RELEASED["exports"][name]]
)
def test_an_export_keeps_its_declarations_and_side_files(tmp_path, name, format):
    released = RELEASED["exports"][name][format]
    found = observing.export(name, format, tmp_path / "exported")
    assert not missing(released["lines"], found["lines"])
    assert released["beside"].items() <= found["beside"].items()


@pytest.mark.parametrize("name", RELEASED["examples"])
def test_an_example_that_is_run_is_still_the_released_one(name):
    """To change one, first copy the released file into `examples/` here, where it is run too."""
    kept = HERE / "examples" / name
    path = kept if kept.exists() else HERE.parent.parent / "examples" / name
    assert hashlib.sha256(path.read_bytes()).hexdigest() == RELEASED["examples"][name]
