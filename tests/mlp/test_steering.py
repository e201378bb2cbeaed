"""Training with compressed grids: the penalty, and how it is steered to the budget."""

import json

import numpy as np
import pytest

from learned_shader import LearnedShader, Trainer, learn
from learned_shader.base.errors import ArgumentError
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.encodings.encoding import Preview
from learned_shader.encodings.pyramids import codec_for, has_backdrop
from learned_shader.encodings.spread import Spread
from learned_shader.mlp.description import build_model
from learned_shader.mlp.options import Options

from support import drawn, noise_image, snapshot, state_bytes, train, upload

KEYS = {"hidden": [16], "bands": 0, "grids": [{"size": [96, 64], "channels": 2}]}
KEYS |= {"bits": "compressed"}


def half_busy():
    image = noise_image(96, 64)
    image[:, 48:, :3] = 0.5
    return image


def trainer_for(device, **more):
    still = {"parameter_range": None, "holdout": False, "batch_size": 1024}
    return Trainer(device, model=KEYS, max_kib=3, **still, **more)


def test_it_lands_under_the_budget_spends_it_on_detail_and_resumes_to_the_bit(device, tmp_path):
    frame = upload(device, half_busy())

    def run(trainer, calls):
        for steps in calls:
            train(device, trainer, frame, (), steps)
        return state_bytes(trainer), snapshot(trainer).progress.steering

    with trainer_for(device, total_steps=1200) as trainer:
        run(trainer, [50] * 11)
        trainer.save(tmp_path / "half")
        whole = run(trainer, [50] * 13)
        trainer.save(tmp_path / "whole")
    saved = read_checkpoint(tmp_path / "whole")
    assert 0.93 * 3072 < len(saved.data) <= 3072
    grid = saved.model.tensors(saved.weights)[-1].values[0]
    assert np.count_nonzero(grid[:, :47]) > 20 * np.count_nonzero(grid[:, 49:])
    picture = drawn(device, LearnedShader.load(device, tmp_path / "whole"), (), (96, 64))
    assert np.mean((picture - half_busy())[..., :3] ** 2) < 0.4 * half_busy()[..., :3].var()
    with Trainer.resume(device, tmp_path / "half") as resumed:
        assert run(resumed, [13] * 50) == whole


@pytest.mark.slow
def test_a_run_that_is_too_short_to_steer_still_fits_and_is_scored_as_saved(cli, tmp_path):
    np.save(tmp_path / "noise.npy", noise_image(96, 64).astype(np.float32))
    options = {"model": KEYS, "max_kib": 2, "steps": 30, "batch_size": 4096}
    result = learn(tmp_path / "noise.npy", tmp_path / "run", **options)
    assert result["bytes"] == (tmp_path / "run" / "weights.f16").stat().st_size <= 2048
    scored = cli("eval", tmp_path / "run", tmp_path / "noise.npy", "--no-verdict", "--json").stdout
    saved = read_checkpoint(tmp_path / "run").metadata["metrics"]["mse"]
    assert json.loads(scored)["mse"] == pytest.approx(saved, rel=0.01)


@pytest.mark.parametrize("preset", ["grid", "motion"])
@pytest.mark.parametrize(("max_gpu_kib", "limit"), [(None, 1024), (200, 200), (4000, 4000)])
def test_the_textures_fill_their_own_budget(preset, max_gpu_kib, limit):
    keys = {"preset": preset, "bits": "compressed"}
    model = build_model(keys, max_kib=64, max_gpu_kib=max_gpu_kib)
    assert model.file_size == 64 * 1024
    assert 0.9 * limit < model.gpu_size / 1024 <= limit


def test_textures_that_cannot_fit_are_refused(device):
    with pytest.raises(ArgumentError, match=r"textures need at least 1\d KiB, and the limit is 4"):
        Trainer(device, model=KEYS, max_gpu_kib=4)


def test_keyframes_have_a_texel_for_each_pixel_or_else_spare_the_flat_parts():
    keys = {"preset": "motion", "bits": "compressed"}
    preview = Preview((96, 64), lambda t: half_busy()[..., :3])
    roomy, tight = (
        build_model(keys, max_kib=16, preview=preview, max_gpu_kib=n) for n in (256, 90)
    )
    assert roomy.encodings[0].keyframes[0].size == (96, 64, 9)
    assert roomy.encodings[0].spread == Spread()
    columns = tight.encodings[0].spread.densities[0]
    assert columns[0] == 8 * columns[-1]


def test_only_detail_that_stays_gets_a_backdrop():
    noise = noise_image(96, 64)
    assert has_backdrop(Preview((96, 64), lambda t: noise + t))
    assert not has_backdrop(Preview((96, 64), lambda t: np.roll(noise, round(32 * t), 1)))


def test_a_trial_on_a_quarter_of_the_picture_gets_a_quarter_of_the_bytes():
    model = build_model({"preset": "motion", "bits": "compressed", "hidden": [16]})
    assert Options(model=model).for_part(1 / 4).model.file_size == pytest.approx(2**16, rel=0.1)
    assert Options().for_part(1 / 4) == Options()


def test_a_smooth_source_gets_textures_that_no_sampler_rounds():
    noise = noise_image(96, 64)
    smooth, rough = (codec_for(Preview((96, 64), lambda t, n=n: n * noise)) for n in (0.003, 0.03))
    assert (smooth.texel_bytes, rough.texel_bytes) == (2, 1)
    model = build_model({"preset": "motion", "grids": "backdrop", **smooth.keys})
    assert {codec.texel_bytes for codec in model.codecs.values()} == {2}
