"""The model `auto`. Most tests put a formula in place of its trial runs."""

import tomllib

import numpy as np
import pytest

from learned_shader import Trainer, learn
from learned_shader.base.errors import ArgumentError
from learned_shader.encodings.encoding import Preview
from learned_shader.kinds.task import Trial
from learned_shader.metrics.display import Display
from learned_shader.mlp.budget import Budget
from learned_shader.mlp.description import as_model_file, build_model
from learned_shader.mlp.model import TINY
from learned_shader.mlp.options import Options
from learned_shader.mlp.search import Search, _gain_of_a_whole_run
from learned_shader.sampling.holdout import held_out
from learned_shader.signature.axis import STILL
from learned_shader.signature.signature import PICTURE, Signature

from support import SLIDERS

NOISE = np.random.default_rng(0).random((8, 36, 64, 3))
PREVIEW = Preview((64, 36), lambda t: NOISE[int(4 * t + 4)])


class Formula:
    def __init__(self, error_of):
        self.error_of, self.tried = error_of, []

    def announce(self, like, samples, runs):
        assert not self.tried

    def score(self, options, trial):
        self.tried.append(options.model)
        psnr = -10 * np.log10(self.error_of(options.model))
        psnr -= _gain_of_a_whole_run(options.model) if trial is Trial.PART else 0
        return Display(psnr, psnr, 20, 1, 0.1)


def chosen(error_of, signature=PICTURE, max_kib=32, preview=PREVIEW, **limits):
    budget, runner = Budget.of({}, signature, {"max_kib": max_kib, **limits}), Formula(error_of)
    search = Search(budget, runner, preview, lambda m: Options(model=m, total_steps=99))
    description, model = search.best()
    assert all(m.file_size <= 1024 * max_kib and m.cost <= budget.max_cost for m in runner.tried)
    assert build_model(tomllib.loads(as_model_file(description, model)), signature) == model
    return model


def shape(model):
    if not model.trainable:
        return "none", 1, 16
    encoding = model.encodings[0]
    return encoding.name, encoding.depth, encoding.levels[0].grid.codec.keys["bits"]


@pytest.mark.parametrize("best", [2, 16, 61])
def test_it_climbs_to_the_best_count_of_keyframes(best):
    def error(model):
        name, depth, _ = shape(model)
        return 99 * (name != "motion") + 2 ** abs(np.log2(depth / best))

    assert shape(chosen(error)) == ("motion", best, "compressed")


@pytest.mark.parametrize(("gain_db", "is_taken"), [(0.15, False), (0.25, True)])
def test_what_costs_more_to_draw_must_gain_a_fifth_of_a_decibel(gain_db, is_taken):
    def best(has_it, preview=PREVIEW):
        def error(model):
            return 10 ** (-gain_db * has_it(model) / 10) if model.trainable else 9

        return has_it(chosen(error, preview=preview))

    assert best(lambda model: shape(model)[0] == "motion") == is_taken
    unmoving = Preview((64, 36), lambda t: NOISE[0] + t)
    assert best(lambda model: len(model.trainable) > 1, unmoving) == is_taken


@pytest.mark.parametrize(("gain_db", "layers"), [(0.7, 1), (0.8, 2)])
def test_wider_layers_must_gain_more(gain_db, layers):
    model = chosen(lambda m: 10 ** (-gain_db * len(m.hidden) / 10) if m.trainable else 9)
    assert len(model.hidden) == layers


def test_every_candidate_keeps_to_the_limit_on_textures():
    def error(model):
        assert model.gpu_size <= 20 * 1024
        return 1 / (1 + model.gpu_size)

    assert chosen(error, max_gpu_kib=20).gpu_size > 18 * 1024


def test_with_sliders_the_deep_network_is_within_the_usual_cost():
    deep = build_model({"preset": "deep"}, SLIDERS)
    assert chosen(lambda model: 1 + (model != deep), SLIDERS) == deep


def test_a_cost_that_is_given_counts_the_texture_reads():
    def error(model):
        return 1 / model.cost if shape(model)[0] == "motion" else 9

    assert chosen(error).drawing_cost > 1632
    assert 1200 < chosen(error, max_cost=1632).drawing_cost <= 1632
    assert chosen(error, max_cost=700).hidden == (16,)


def test_a_plain_network_can_win_but_only_within_the_cost():
    def error(model):
        return 1.0 if model.trainable else 1 / model.cost

    assert chosen(error) == TINY
    assert chosen(error, max_cost=10_000).hidden == (64, 48, 32)
    assert chosen(error, max_cost=1000).trainable


@pytest.mark.parametrize("bits", [4, 8, "compressed"])
def test_a_still_gets_plain_grids_of_the_best_codec(bits):
    model = chosen(lambda model: 1 + (shape(model)[2] != bits), Signature((STILL,)))
    assert shape(model) == ("grids", 1, bits)


@pytest.mark.parametrize("count", [4, 5])
def test_a_still_gets_stacked_grids_only_if_they_do_better(count):
    def error(model):
        return 1 + model.is_compressed + (len(model.encodings[0].shapes) != count)

    model = chosen(error, Signature((STILL,)))
    sides = [grid.size[0] for grid in model.encodings[0].grids]
    assert len(set(sides)) == count
    assert (sides[3] > 0.7 * sides[0]) == (count == 5)


def test_too_small_a_budget_is_refused_with_the_smallest_that_works():
    with pytest.raises(ArgumentError, match=r"--max-cost .* that works is 192\."):
        Budget.of({}, PICTURE, {"max_cost": 191}).first()
    assert chosen(lambda model: 1.0, max_cost=192).cost == 192
    many = {"inputs": dict.fromkeys("abc", 4), "outputs": 16}
    with pytest.raises(ArgumentError, match=r"--max-kib .* that works is 2\."):
        Budget.of(many, PICTURE, {"max_kib": 1}).first()
    assert Budget.of(many, PICTURE, {"max_kib": 2}).first()


def test_keys_that_auto_chooses_cannot_be_given():
    with pytest.raises(ArgumentError, match="The model auto has no key 'hidden'"):
        Budget.of({"preset": "auto", "hidden": [16]}, PICTURE, {})


def test_the_cost_bounds_other_models_too(device):
    with pytest.raises(ArgumentError, match="needs at least 1,632 multiply-adds"):
        Trainer(device, max_cost=1631)


@pytest.mark.slow
def test_a_real_search_repeats_whatever_the_held_out_pixels_show(tmp_path, capsys):
    pixels, said = NOISE[0].astype(np.float32), []
    for name in "ab":
        pixels[held_out(np.arange(64 * 36)).reshape(36, 64)] += 1
        np.save(tmp_path / f"{name}.npy", pixels)
        options = {"model": "auto", "max_kib": 2, "max_cost": 400, "steps": 240, "batch_size": 256}
        assert (
            learn(tmp_path / f"{name}.npy", tmp_path / name, **options, holdout=True)["bytes"]
            <= 2048
        )
        lines = capsys.readouterr().err.splitlines()
        assert lines[1].startswith("This will take about")
        said.append([line for line in lines if "in a trial of" in line])
    assert len(said[0]) > 1
    assert said[0] == said[1]
    assert len({(tmp_path / name / "weights.f16").read_bytes() for name in "ab"}) == 1
