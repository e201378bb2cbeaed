import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learned_shader import LearnedShader, LearnedShaderError, Trainer
from learned_shader.checkpoint.directory import SavedFiles
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.gpu.adapters import describe, open_device
from learned_shader.kinds.run_options import read_resume
from learned_shader.mlp.options import Options

from support import SCHEMA_1, noise_image, snapshot, state_bytes, train, upload


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recipe": "classic", "seed": 7, "holdout": False},
        {"total_steps": 60, "parameter_range": (-2, 9), "color_space": "srgb", "alpha": "ignore"},
        {"model": {"hidden": [16], "grids": [{"size": [61, 45, 3], "channels": 1}]}},
    ],
    ids=str,
)
def test_a_resumed_trainer_goes_on_exactly(device, tmp_path, options):
    def go_on(trainer, values):
        for index, parameter in enumerate(values):
            train(device, trainer, upload(device, noise_image(20, 12, index)), parameter, 11)

    with Trainer(device, **options) as first:
        first.learning_rate = 0.004
        go_on(first, [0.9, -1, 0.9])
        first.save(tmp_path)
        with Trainer.resume(device, tmp_path) as second:
            assert (second.steps, second.learning_rate) == (33, 0.004)
            assert second.color_space == first.color_space
            for trainer in (first, second):
                go_on(trainer, [0.2, 0.9])
            assert state_bytes(first) == state_bytes(second)


def test_a_resume_state_from_before_the_preconditioner_starts_with_plain_bases():
    _, state = read_resume(SavedFiles(SCHEMA_1, True), read_checkpoint(SCHEMA_1), Options)
    np.testing.assert_array_equal(state.bases, [np.eye(33)] * 3)


def test_drawing_does_not_need_the_resume_state(device, saved):
    (saved / "resume.npz").unlink()
    assert LearnedShader.load(device, saved).parameter_range == (-1, 1)
    with pytest.raises(LearnedShaderError, match=r"no resume\.npz"):
        Trainer.resume(device, saved)


def test_another_runs_resume_state_is_refused(device, saved):
    shutil.copy(SCHEMA_1 / "resume.npz", saved)
    with pytest.raises(LearnedShaderError, match="other weights"):
        Trainer.resume(device, saved)


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 4}, {}, "newer version"),
        ({}, {"bases": np.zeros((3, 2, 2), np.float32)}, "bases has the wrong"),
        ({"options": {"batch_size": 1}}, {}, "batch_size"),
        ({"buckets": [[64, 0]]}, {"bucket_64": np.zeros((1, 7), np.float32)}, "index"),
        ({}, {"sums": np.zeros(5, np.int32)}, "sums has the wrong"),
        ({}, {"weights": np.zeros(5, np.float32)}, "weights has the wrong"),
        ({}, {"average": np.array([print], object)}, "damaged"),
    ],
)
def test_an_edited_resume_state_is_refused(device, saved, header, arrays, message):
    stored = dict(np.load(saved / "resume.npz")) | arrays
    text = json.dumps(json.loads(stored["header"].tobytes()) | header)
    np.savez(saved / "resume.npz", **stored | {"header": np.frombuffer(text.encode(), np.uint8)})
    with pytest.raises(LearnedShaderError, match=message):
        Trainer.resume(device, saved)


@given(st.data())
def test_damage_to_any_byte_is_noticed_or_harmless(tmp_path_factory, data):
    original = (SCHEMA_1 / "resume.npz").read_bytes()
    damaged = bytearray(original)
    place = data.draw(st.integers(0, len(original) - 1) | st.integers(-700, -1))
    if data.draw(st.booleans()):
        del damaged[place:]
    else:
        damaged[place] ^= data.draw(st.integers(1, 255))
    directory = tmp_path_factory.mktemp("damaged")
    (directory / "resume.npz").write_bytes(damaged)
    try:
        _, state = read_resume(SavedFiles(directory, True), read_checkpoint(SCHEMA_1), Options)
    except LearnedShaderError as error:
        assert "resume.npz is truncated or damaged" in str(error)  # noqa: PT017
    else:
        np.testing.assert_array_equal(state.weights, np.load(io.BytesIO(original))["weights"])


@pytest.mark.slow
def test_a_resumed_trainer_remembers_what_it_learned_from(device, tmp_path):
    Trainer.resume(device, SCHEMA_1).save(tmp_path)
    for key in ("sourceShaderDigest", "fixedState"):
        assert read_checkpoint(tmp_path).metadata[key] == read_checkpoint(SCHEMA_1).metadata[key]


@pytest.mark.slow
def test_a_save_from_another_thread_is_of_one_moment(device, frame, tmp_path):
    model = {"preset": "grid", "grids": [{"size": [8, 8, 2], "channels": 2}]}
    with Trainer(device, model=model) as trainer, ThreadPoolExecutor(1) as other:

        def step():
            train(device, trainer, frame, trainer.steps % 3 - 1, 1)

        step()
        saving = other.submit(lambda: [trainer.save(tmp_path / str(n)) for n in range(4)])
        while not saving.done():
            step()
        saving.result()
        saves = sorted(tmp_path.glob("?"))
        steps = [read_checkpoint(save).metadata["steps"] for save in saves]
        assert len(set(steps)) > 1
        trainer.reset()
        for count, save in zip(steps, saves, strict=True):
            while trainer.steps < count:
                step()
            trainer.save(tmp_path / "alone", overwrite=True)
            alone, shared = (np.load(each / "resume.npz") for each in (tmp_path / "alone", save))
            assert [name for name in alone if not np.array_equal(alone[name], shared[name])] == []


def test_waiting_gradients_mean_the_same_with_and_without_long_atomics(device):
    saved, results = SCHEMA_1.with_name("gathering"), []
    for each in (device, open_device(describe(device.adapter))):
        with Trainer.resume(each, saved) as trainer:
            assert (snapshot(trainer).sums < 0).sum() > 50
            train(each, trainer, upload(each, noise_image(20, 12, 0)), 0.5, 11)
            results.append(state_bytes(trainer))
    assert results[0] == results[1]
