"""The kernels against the NumPy reference."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from learned_shader import Trainer
from learned_shader.base.resources import KERNELS
from learned_shader.gpu.adapters import describe, open_device
from learned_shader.gpu.tuning import TUNINGS, tuning_for
from learned_shader.mlp import reference
from learned_shader.mlp.description import build_model
from learned_shader.mlp.kernels import kernel_sources
from learned_shader.mlp.model import TINY
from learned_shader.mlp.options import Options
from learned_shader.mlp.plan import make_plan
from learned_shader.optim.adam import adam

from support import (
    DEFAULT_LIMITS,
    MOTION,
    assert_drawn,
    drawn,
    expected_image,
    first_is_quick,
    noise_image,
    snapshot,
    state_bytes,
    train,
    upload,
    use_tuning,
)


def classic_gradient(model, weights, image, t, step, batch_size):
    height, width, _ = image.shape
    pixels = reference.classic_pixels(42, step, batch_size, width * height)
    colors = image.reshape(-1, 4)[pixels].astype(np.float64)
    valid = np.isfinite(colors).all(1) & (np.abs(colors[:, 3] - 1) <= 0.001)
    inputs = reference.pixel_inputs(width, height, t)[pixels]
    return reference.backward(model, weights.astype(np.float64), inputs, colors[:, :3], valid)


def check_steps(device, trainer, image, batch_size, model=TINY, format="rgba32float"):
    """Three steps, each compared with the reference's step from the same state."""
    trainer.reset()
    texture = upload(device, image, format)
    for step, t in enumerate([0.173, -1.0, 0.6]):
        before = snapshot(trainer)
        train(device, trainer, texture, t, 1)
        after = snapshot(trainer)
        loss, gradient = classic_gradient(model, before.weights, image, t, step, batch_size)
        weights, first, second = adam(
            before.weights, before.first_moment, before.second_moment, gradient, step, 0.001
        )
        np.testing.assert_allclose(after.first_moment, first, rtol=1e-3, atol=2e-6)
        np.testing.assert_allclose(after.second_moment, second, rtol=1e-3, atol=1e-8)
        # Adam divides by the gradient's size, which magnifies the rounding of tiny ones.
        sizeable = (second > 1e-10) | (second == 0)
        np.testing.assert_allclose(after.weights[sizeable], weights[sizeable], atol=5e-6)
        if step == 0:
            assert after.progress.loss == pytest.approx(loss, rel=1e-4)
    return after


def flawed_image(width, height):
    image = noise_image(width, height)
    pixels = image.reshape(-1, 4)
    pixels[1::11, 0] = np.nan
    pixels[2::13, 2] = -np.inf
    pixels[3::7, 3] = 0.99
    pixels[4::17, 3] = np.nan
    return image


STEPS = first_is_quick(*dict.fromkeys([("llvmpipe", 257), *product(TUNINGS, [33, 257])]))


@pytest.mark.parametrize("backend_device", ["Vulkan", "OpenGL"], indirect=True)  # both are quick
@pytest.mark.parametrize(("tuning", "batch_size"), STEPS)
def test_steps_match_the_reference(backend_device, monkeypatch, tuning, batch_size):
    use_tuning(monkeypatch, tuning)
    with Trainer(backend_device, recipe="classic", batch_size=batch_size) as trainer:
        check_steps(backend_device, trainer, flawed_image(1, 64), batch_size)
        check_steps(backend_device, trainer, flawed_image(4096, 8), batch_size)
        half = flawed_image(37, 21).astype(np.float16)
        state = check_steps(backend_device, trainer, half, batch_size, format="rgba16float")
        live = drawn(backend_device, trainer, 0.4)
        assert_drawn(backend_device, live, expected_image(state.average, 0.4))


@pytest.mark.parametrize("tuning", TUNINGS)
@pytest.mark.slow
def test_workgroups_that_take_several_tiles(device, monkeypatch, tuning):
    batch_size = 16_901
    plan = make_plan(TINY, TUNINGS[tuning], batch_size)
    assert plan.chunks > plan.workgroups
    use_tuning(monkeypatch, tuning)
    with Trainer(device, recipe="classic", batch_size=batch_size) as trainer:
        check_steps(device, trainer, flawed_image(64, 48), batch_size)


@pytest.mark.slow
def test_the_commands_device_gives_the_same_bytes_as_a_plain_one(backend_device):
    richer = open_device(describe(backend_device.adapter))
    assert tuning_for(richer).wide_texels == tuning_for(backend_device).in_textures
    results = []
    for device in (backend_device, richer):
        with Trainer(device, recipe="classic", batch_size=257) as trainer:
            check_steps(device, trainer, flawed_image(37, 21), 257)
            results.append(state_bytes(trainer))
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("model", "loss", "batch_size"),
    first_is_quick(
        ({"hidden": [16]}, "display", 300),
        ({}, "l2", 4099),
        ({"hidden": [18, 16, 27], "activation": "sine", "bands": [1, 1]}, "relative-l2", 33),
        ({"hidden": [20], "outputs": 4, "transform": "log"}, "l1", 300),
        ({"hidden": [16, 32], "outputs": 1, "domain": "direction"}, "l2", 256),
        ({"preset": "grid", "hidden": [20, 16]}, "l2", 300),
        (MOTION, "l2", 1030),
    ),
)
def test_a_network_in_registers_gives_the_tiled_kernels_bytes(device, model, loss, batch_size):
    richer = open_device(describe(device.adapter))
    if not tuning_for(richer).shuffles:
        pytest.skip("this adapter keeps no network in registers")
    results = []
    for each in (device, richer):
        recipe = "tuned" if loss == "l2" else "classic"
        with Trainer(each, model=model, loss=loss, batch_size=batch_size, recipe=recipe) as trainer:
            assert trainer._kernels._plan.resident == (each is richer)
            for t, steps in [(0.5, 7), (-0.25, 16), (0.5, 35)]:
                train(each, trainer, upload(each, flawed_image(37, 21)), t, steps)
            results.append((state_bytes(trainer), trainer.loss))
    assert results[0] == results[1]


@pytest.mark.slow
@pytest.mark.parametrize(("batch_size", "steps_at_once"), [(256, 16), (1024, 4)])
def test_the_longest_fused_dispatch_is_not_cut_short_by_a_loop_limit(batch_size, steps_at_once):
    device, results = open_device(), []
    if not tuning_for(device).shuffles:
        pytest.skip("this adapter fuses no steps")
    frame = upload(device, noise_image(64, 48))
    model = {"hidden": [32, 32, 32], "bands": [3, 1]}
    with Trainer(device, model=model, batch_size=batch_size) as trainer:
        assert trainer._kernels._plan.steps_at_once == steps_at_once
        # 260 steps are also more than one dispatch of the sampler makes.
        for calls in ([260], [2] * 130):
            trainer.reset()
            for steps in calls:
                train(device, trainer, frame, 0.0, steps)
            results.append(state_bytes(trainer))
    assert results[0][0] == 260
    assert results[0] == results[1]


@pytest.mark.slow
def test_the_largest_batch_is_not_cut_short_by_a_loop_limit(device):
    with Trainer(device, recipe="classic", batch_size=65536) as trainer:
        check_steps(device, trainer, noise_image(64, 48), 65536)


@pytest.mark.parametrize("batch_size", [256, 1024, 65536])
def test_direct3d_shares_out_a_batch_as_vulkan_does(batch_size):
    plans = [make_plan(TINY, TUNINGS[name], batch_size) for name in ("direct3d", "discrete")]
    assert plans[0].workgroups == plans[1].workgroups == min(batch_size // 32, 128)


@pytest.mark.parametrize("tuning", ["discrete", "direct3d"])
@pytest.mark.slow
def test_a_gpus_adam_repeats_to_the_bit_however_the_steps_are_divided(device, monkeypatch, tuning):
    use_tuning(monkeypatch, tuning)
    frames, results = (
        [upload(device, image) for image in (flawed_image(37, 21), np.zeros((8, 8, 4)))],
        [],
    )
    with Trainer(device, model={"hidden": [36, 18]}, batch_size=1500) as trainer:
        for calls in ([21], [3] * 7):
            trainer.reset()
            for steps in calls:
                train(device, trainer, frames[0], 0.5, steps)
            results.append(state_bytes(trainer))
        # A blank frame changes nothing, even on a step that would improve the bases.
        before = snapshot(trainer)
        train(device, trainer, frames[1], 0.5, 8)
        np.testing.assert_array_equal(snapshot(trainer).tensors, before.tensors)
        np.testing.assert_array_equal(snapshot(trainer).bases, before.bases)
    assert results[0] == results[1]


def test_huge_values_clamp_and_overflowing_gradients_count_as_zero(device):
    image = noise_image(16, 9)
    with Trainer(device, recipe="classic") as trainer:
        train(device, trainer, upload(device, image * (1e6, 1e6, 1e6, 1)), iterations=1)
        assert np.abs(snapshot(trainer).first_moment).max() == pytest.approx(0.1 * 10)
        trainer.reset()
        train(device, trainer, upload(device, image * (3e38, 3e38, 3e38, 1)), iterations=1)
        state = snapshot(trainer)
        assert np.isfinite(state.weights).all()
        assert not TINY.layers[-1].bias(state.first_moment).any()


def test_published_weights_round_to_fp16_as_numpy_does(device, trainer, frame):
    ties = np.array([1 + 2**-11, 1 + 3 * 2**-11, 2**-25, 3 * 2**-25, 2**-14 - 2**-26, 65504])
    random = np.random.default_rng(0)
    values = random.normal(size=TINY.size) * 10.0 ** random.integers(-9, 4, TINY.size)
    values[:12] = [*ties, *-ties]
    values[TINY.padding] = 0
    values = values.astype(np.float32)
    trainer._restore(replace(snapshot(trainer), weights=values, average=values))
    trainer._kernels.state.published.write(np.zeros(TINY.size))
    # No valid pixel, so no gradient: the step only publishes.
    train(device, trainer, upload(device, np.zeros((8, 8, 4))), iterations=1)
    expected = snapshot(trainer).average.astype(np.float16)
    np.testing.assert_array_equal(trainer._kernels.state.published.read(), expected)


@pytest.mark.parametrize("hidden", [[32, 32], [64, 64]], ids=str)
@pytest.mark.parametrize("tuning", TUNINGS)
def test_workgroup_memory_is_within_the_default_limit(tuning, hidden):
    # wgpu enforces every other limit of the tests' devices, but not this one.
    options = Options(model=build_model({"hidden": hidden}))
    sources = kernel_sources(options, TUNINGS[tuning])
    assert {"gradient", "adam"} <= set(sources)
    for name, code in sources.items():
        arrays = re.findall(r"var<workgroup> \w+: array<(vec4f|f32), (\d+)>", code)
        assert len(arrays) == code.count("var<workgroup>")
        has_scratch = name in ("gradient", "adam")
        assert bool(arrays) == (has_scratch and not TUNINGS[tuning].scratch_in_textures)
        size = sum((4 if kind == "f32" else 16) * int(length) for kind, length in arrays)
        assert size <= DEFAULT_LIMITS["max-compute-workgroup-storage-size"]


def test_threads_share_only_workgroup_memory_where_storage_may_not_be_coherent():
    files = "".join(path.read_text("utf-8") for path in KERNELS.rglob("*.wgsl"))
    assert "Barrier" in files
    assert "storageBarrier" not in files
    for name, tuning in TUNINGS.items():
        code = "".join(
            kernel_sources(Options(model=build_model({"preset": "grid"})), tuning).values()
        )
        assert set(re.findall(r"(\w+)Barrier", code)) == {
            "texture" if name in ("llvmpipe", "direct3d") else "workgroup"
        }
