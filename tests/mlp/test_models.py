"""Seeded random models against the NumPy reference: steps, drawing, scores and checkpoints."""

from dataclasses import replace

import numpy as np
import pytest

from learned_shader import LearnedShader, Trainer
from learned_shader.encodings import encoding
from learned_shader.gpu.textures import read_texture
from learned_shader.gpu.tuning import TUNINGS
from learned_shader.mlp import reference
from learned_shader.mlp.description import build_model
from learned_shader.mlp.kernels import kernel_sources
from learned_shader.mlp.options import Options
from learned_shader.mlp.plan import make_plan
from learned_shader.optim.adam import EPSILON, adam

from support import first_is_quick, snapshot, state_bytes, train, upload, use_tuning

SIZE = WIDTH, HEIGHT = 23, 11


def random_options(seed):
    """Some choices go by turns, so that a few seeds meet them all."""
    random = np.random.default_rng(seed)
    domain = ["picture", "direction", "inputs"][seed % 3]
    parameters = int(random.integers(1, 5)) if seed % 4 == 2 else 1
    model = {
        "hidden": random.integers(16, 65 if seed % 4 < 2 else 25, seed % 4 + 1).tolist(),
        "activation": ["relu", "sine"][seed // 3 % 2],
        "transform": str(random.choice(["linear", "log"])),
        "outputs": int(random.choice([1, 2, 3, 4, 5, 9, 16] if domain == "inputs" else [1, 3, 4])),
        "grids": [
            {
                "size": [int(random.choice(sides)) for sides in ([1, 5, 40], [2, 33], [1, 3, 7])],
                "channels": int(random.choice([1, 2, 4])),
            }
            for _ in range(random.integers(1, 4) * (seed % 5 != 0))
        ],
    }
    if seed % 2:
        model["bands"] = int(random.integers(0, 4 if domain != "inputs" else 2))
    if domain == "inputs":
        model["inputs"] = {"uv": 2, "normal": 3, "rest": int(random.integers(1, 5))}
    else:
        model["domain"] = domain
    return {
        "model": model,
        "parameter_range": [(0, 2)] * parameters,
        "loss": ("l2", "relative-l2", "l1")[seed // 2 % 3],
        "alpha": "learn" if model["outputs"] == 4 and domain != "inputs" else "mask",
        "batch_size": int(random.integers(32, 300)),
    }


class Frame:
    """Random textures for a model, and the same as the reference takes them."""

    def __init__(self, device, model, seed):
        random = np.random.default_rng(seed)
        count, inputs = -(-model.outputs // 4), model.signature.inputs
        colors = random.random((count, HEIGHT, WIDTH, 4), np.float32) * 2 - 0.2
        if model.outputs % 4:
            colors[-1, ..., 3] = random.random((HEIGHT, WIDTH)) > 0.1
        colors[0, 2, ::3, 0] = np.nan
        given = random.uniform(-1, 1, (len(inputs), HEIGHT, WIDTH, 4)).astype(np.float32)
        given[:, 4, ::5, 0] = np.inf
        self.parameter = random.uniform(0, 2, len(model.signature.parameters)).tolist()
        self.textures = [upload(device, color) for color in colors]
        self.inputs = {name: upload(device, given[at]) for at, (name, *_) in enumerate(inputs)}

        place = [given[at].reshape(-1, 4)[:, :n] for at, (_, n, _) in enumerate(inputs)]
        place = np.hstack(place) if place else reference.pixel_inputs(*SIZE, 0)[:, :2]
        self.fields = np.hstack([place, np.tile(np.array(self.parameter) - 1, (len(place), 1))])
        stacked = np.hstack(list(colors.reshape(count, -1, 4))).astype(np.float64)
        self.targets = stacked[:, : model.outputs]
        self.valid = np.isfinite(self.targets).all(1) & np.isfinite(self.fields).all(1)
        if model.outputs % 4:
            self.valid &= stacked[:, -1] == 1
        self.fields[~np.isfinite(self.fields)] = np.nan

    def drawn(self, device, drawable):
        # By default a pass can write 32 bytes a pixel.
        format = "rgba32float" if len(self.textures) <= 2 else "rgba16float"
        usage = "RENDER_ATTACHMENT|COPY_SRC"
        outputs = [
            device.create_texture(size=(*SIZE, 1), format=format, usage=usage)
            for _ in self.textures
        ]
        encoder = device.create_command_encoder()
        drawable.evaluate(encoder, outputs, self.parameter, inputs=self.inputs)
        device.queue.submit([encoder.finish()])
        return np.hstack([read_texture(device, output).reshape(-1, 4) for output in outputs])


def turns_of(trainer, step):
    """For each of the encodings' values: whether it is due, the turns it has had, and its gain."""
    sweeps = trainer._options.sweeps
    due = [np.arange(each.size) // (4 * each.length) == step % each.period for each in sweeps]
    facts = [(step // each.period, each.gain) for each in sweeps]
    turns, gains = np.repeat(facts, [each.size for each in sweeps], 0).T
    return np.concatenate(due), turns, gains


def check_step(device, trainer, frame, options):
    model, before = trainer._model, snapshot(trainer)
    train(device, trainer, frame.textures, frame.parameter, 1, inputs=frame.inputs)
    after = snapshot(trainer)
    step = before.progress.steps
    pixels = reference.classic_pixels(42, step, options["batch_size"], WIDTH * HEIGHT)
    batch = (frame.fields[pixels], frame.targets[pixels], frame.valid[pixels])
    loss, gradient = reference.backward(model, before.weights.astype("f8"), *batch, options["loss"])
    in_grid = np.arange(model.size) >= model.network_size
    epsilon = np.where(in_grid, encoding.EPSILON, EPSILON)
    turns, gains = np.full(model.size, step), np.ones(model.size)
    if model.trainable:
        # A value takes all that it has gathered, and only when its turn comes.
        is_due, turns[in_grid], gains[in_grid] = turns_of(trainer, step)
        unit = trainer._options.gradient_unit
        gathered = gradient[in_grid] + before.sums * unit
        waiting = np.where(is_due, 0, gathered)
        np.testing.assert_allclose(after.sums * unit, waiting, atol=np.abs(gathered).max() / 5e3)
        gradient[in_grid] = gathered - waiting
    state = (before.weights, before.first_moment, before.second_moment)
    weights, first, second = adam(*state, gradient, turns, 0.001 * gains, epsilon=epsilon)

    untouched = in_grid & (gradient == 0)
    for old, new in zip(
        state, (after.weights, after.first_moment, after.second_moment), strict=True
    ):
        np.testing.assert_array_equal(new[untouched], old[untouched])
    assert not after.weights[model.padding].any()
    for part in (~in_grid, in_grid):
        if part.any():
            sizeable = part & (np.abs(gradient) > 1e-3 * np.abs(gradient[part]).max())
            scale = np.abs(first[part]).max()
            assert sizeable.sum() > 3
            np.testing.assert_allclose(
                after.first_moment[sizeable], first[sizeable], atol=scale / 5e3
            )
            np.testing.assert_allclose(after.second_moment[sizeable], second[sizeable], rtol=0.1)
            np.testing.assert_allclose(after.weights[sizeable], weights[sizeable], atol=5e-5)
            small = part & ~sizeable
            assert (
                np.abs(after.first_moment - before.first_moment * 0.9)[small & ~untouched].max(
                    initial=0
                )
                <= 0.1 * np.abs(before.first_moment[part]).max()
                + 2e-4 * np.abs(gradient[part]).max()
            )
    if step == 0:
        assert after.progress.loss == pytest.approx(loss, rel=1e-4)


@pytest.mark.parametrize("alpha", ["mask", "learn"])
def test_the_display_loss_matches_the_reference(device, alpha):
    options = {"model": {"hidden": [16]}, "loss": "display", "alpha": alpha, "batch_size": 257}
    with Trainer(device, recipe="classic", parameter_range=(0, 2), **options) as trainer:
        for step in range(2):
            check_step(device, trainer, Frame(device, trainer._model, step), options)


OVER_ANGLES = {"domain": "direction", "over": "angles", "grids": [{"size": [5, 4, 3]}]}
SLANTED = [[0.5, 0.25, 0, 0, 0.1, 0, 0.2], [0, 1.5, 0.3, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("model", "tuning"),
    first_is_quick(
        ({**OVER_ANGLES, "angles": True, "hidden": [8]}, "llvmpipe"),
        ({**OVER_ANGLES, "angles": True, "hidden": [5, 4]}, "discrete"),
        ({**OVER_ANGLES, "hidden": []}, "llvmpipe"),
        ({**OVER_ANGLES, "hidden": []}, "discrete"),
        ({"domain": "direction", "angles": True, "hidden": [16], "bands": 1}, "llvmpipe"),
        ({"over": SLANTED, "grids": [{"size": [6, 5], "channels": 2}], "hidden": [4]}, "llvmpipe"),
    ),
)
def test_angles_tables_and_narrow_layers(device, monkeypatch, tmp_path, model, tuning):
    use_tuning(monkeypatch, tuning)
    options = {"model": model, "loss": "l2", "batch_size": 200}
    ranges, sun = {"time": (0, 2), "sun": "direction"}, (0.48, 0.6, -0.64)
    with Trainer(device, recipe="classic", parameter_range=ranges, **options) as trainer:
        for step in range(2):
            frame = Frame(device, trainer._model, step)
            frame.parameter = {"time": frame.parameter[0], "sun": sun}
            frame.fields = np.hstack([frame.fields, np.tile(sun, (len(frame.fields), 1))])
            check_step(device, trainer, frame, options)
        trainer.save(tmp_path)
        published = snapshot(trainer).average.astype(np.float16).astype(float)
        expected = reference.forward(trainer._model, published, frame.fields)
        for drawable in (trainer, LearnedShader.load(device, tmp_path)):
            np.testing.assert_allclose(frame.drawn(device, drawable)[:, :3], expected, atol=2e-3)


def test_a_large_grid_is_updated_a_slice_at_a_time(device):
    grids = [{"size": [21, 15, 3], "channels": 1}, {"size": [3, 3], "channels": 2}]
    options = {"model": {"hidden": [16], "grids": grids}, "loss": "l2", "batch_size": 40}
    with Trainer(device, recipe="classic", parameter_range=(0, 2), **options) as trainer:
        assert [each.period for each in trainer._options.sweeps] == [3, 1]
        for step in range(5):
            check_step(device, trainer, Frame(device, trainer._model, step), options)


@pytest.mark.parametrize("tuning", ["llvmpipe", "discrete"])
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_a_random_model(device, monkeypatch, tmp_path, seed, tuning):
    use_tuning(monkeypatch, tuning)
    options = random_options(seed)
    with Trainer(device, recipe="classic", **options) as trainer:
        model = trainer._model
        # Grids that matter from the start, so that looking them up wrongly would show.
        start = snapshot(trainer)
        weights = start.weights.copy()
        weights[model.network_size :] *= 50
        trainer._restore(replace(start, weights=weights, average=weights))
        for step in range(2):
            frame = Frame(device, model, step)
            check_step(device, trainer, frame, options)

        published = snapshot(trainer).average.astype(np.float16).astype(np.float64)
        expected = reference.forward(model, published, frame.fields[frame.valid])
        trainer.save(tmp_path / "saved")
        for drawable in (trainer, LearnedShader.load(device, tmp_path / "saved")):
            drawn = frame.drawn(device, drawable)[frame.valid]
            np.testing.assert_allclose(drawn[:, : model.outputs], expected, rtol=2e-3, atol=2e-4)
            assert model.outputs % 4 == 0 or (drawn[:, -1] == 1).all()
        error = (expected - frame.targets[frame.valid])[:, : model.signature.colors]
        metrics = trainer.metrics(frame.textures, frame.parameter, inputs=frame.inputs)
        assert metrics.all.mse == pytest.approx(np.mean(error**2), rel=2e-3)


@pytest.mark.parametrize("seed", [2, 7])
@pytest.mark.slow
def test_a_run_repeats_and_resumes_to_the_bit(device, tmp_path, seed):
    def run(trainer, numbers):
        for number in numbers:
            frame = Frame(device, trainer._model, number)
            train(device, trainer, frame.textures, frame.parameter, 5, inputs=frame.inputs)
        return state_bytes(trainer)

    with Trainer(device, **random_options(seed)) as trainer:
        assert trainer._model.trainable
        whole = run(trainer, range(6))
        trainer.reset()
        run(trainer, range(3))
        trainer.save(tmp_path / "half")
    with Trainer.resume(device, tmp_path / "half") as resumed:
        assert run(resumed, range(3, 6)) == whole


@pytest.mark.slow
def test_a_whole_batch_on_one_texel_does_not_overflow(device):
    model = {"hidden": [16], "grids": [{"size": [1, 1, 1], "channels": 4}]}
    with Trainer(
        device, model=model, recipe="classic", batch_size=65536, alpha="ignore"
    ) as trainer:
        train(device, trainer, upload(device, np.full((8, 8, 4), 1e4)), iterations=1)
        moments = snapshot(trainer).first_moment[-4:]
    # Every sample's slope is at its limit, though not all with one sign.
    assert 0.9 < np.abs(moments).max() / (0.1 * encoding.SLOPE_LIMIT / 3) <= 1.001


def test_the_work_of_a_step_is_bounded_by_the_batch():
    runs = (Options(model=build_model({"preset": "grid"}, max_kib=kib)) for kib in (2048, 16384))
    small, large = (sum(each.length for each in options.sweeps) for options in runs)
    assert large == pytest.approx(small, rel=0.05)


@pytest.mark.parametrize("tuning", TUNINGS)
def test_the_largest_network_keeps_to_the_default_limits(tuning):
    inputs = dict.fromkeys("abc", 4) | {"d": 3}
    model = build_model({"hidden": [64] * 4, "inputs": inputs, "bands": 3, "outputs": 16})
    plan = make_plan(model, TUNINGS[tuning], 65536, loss_is_delta_squared=False)
    code = kernel_sources(Options(model=model, batch_size=65536, loss="l1"), TUNINGS[tuning])[
        "gradient"
    ]
    if TUNINGS[tuning].scratch_in_textures:
        assert plan.tiles_down * plan.tile_rows <= 8192
    else:
        assert f"array<vec4f, {plan.tile_rows * plan.sample_groups}>" in code
        assert 0 < 16 * plan.tile_rows * plan.sample_groups <= 16384


def test_a_materials_calls_are_checked(device, frame):
    model = {"hidden": [16], "inputs": {"uv": 2}, "outputs": 5, "bands": 0}
    trainer = Trainer(device, model=model, parameter_range=[(0, 1), (0, 2)])
    narrow = device.create_texture(size=frame.size, format="r16float", usage="TEXTURE_BINDING")
    good = {"texture": [frame, narrow], "parameter": (1, 2), "inputs": {"uv": frame}}
    for change, words in [
        ({"texture": frame}, "5 outputs, four to a texture, so texture must list 2"),
        ({"parameter": 0.5}, "must be 2 numbers"),
        ({"parameter": (0, 3)}, "outside the model's range"),
        ({"inputs": None}, "inputs are uv, but the call gives none"),
        ({"inputs": {"uv": narrow}}, "The input uv has the format r16float"),
        ({"inputs": {"uv": upload(device, np.zeros((8, 8, 4)))}}, "of one size, not 40x24 and 8x8"),
    ]:
        with pytest.raises(ValueError, match=words):
            train(device, trainer, **good | change)
    train(device, trainer, **good)
    assert snapshot(trainer).progress.steps == trainer.steps == 8
