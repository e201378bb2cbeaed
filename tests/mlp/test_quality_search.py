"""The search for the smallest model that is good enough, with a formula in place of its runs."""

import math

import pytest

from learned_shader.encodings.encoding import Preview
from learned_shader.encodings.spread import Spread
from learned_shader.kinds.task import Trial
from learned_shader.metrics.display import Display
from learned_shader.mlp.budget import Budget
from learned_shader.mlp.model import TINY
from learned_shader.mlp.options import Options
from learned_shader.mlp.quality_search import QualitySearch
from learned_shader.mlp.search import _gain_of_a_whole_run
from learned_shader.signature.signature import PICTURE, Signature

PREVIEW = Preview((640, 360), None)
STEPS = 96


@pytest.fixture(autouse=True)
def _frames_are_not_studied(monkeypatch):
    monkeypatch.setattr(Spread, "fitted", lambda preview: Spread())
    monkeypatch.setattr(Budget, "suiting", lambda budget, preview: budget)
    monkeypatch.setattr(Spread, "sparing", lambda preview: (Spread(), preview.size))
    monkeypatch.setattr("learned_shader.mlp.search.has_backdrop", lambda preview: False)
    monkeypatch.setattr("learned_shader.encodings.grids.survey", lambda *given: given[-1])


class Formula:
    """Grids gain 3 dB from each doubling of their bytes."""

    def __init__(self, plain, in_16_kib, trial_lag=0.0, plain_detail=1.0):
        self.plain, self.in_16_kib, self.lag, self.detail = (
            plain,
            in_16_kib,
            trial_lag,
            plain_detail,
        )
        self.whole_runs, self.shares, self.trials = [], [], []

    def announce(self, like, samples, runs):
        pass

    def score(self, options, trial):
        model = options.model
        doublings = round(math.log2(model.file_size / 16384))
        psnr = self.in_16_kib + 3 * doublings if model.trainable else self.plain
        psnr -= 3 * (trial is Trial.SPARSE)
        psnr -= _gain_of_a_whole_run(model) + self.lag if trial is Trial.PART else 0
        if trial is Trial.WHOLE:
            self.whole_runs.append(kib(model))
            self.shares.append(options.total_steps / STEPS)
            psnr += 0.8 * math.log2(self.shares[-1])
        self.trials += [model] * (trial is Trial.PART)
        return Display(psnr, psnr - 1, 20, 1.0 if model.trainable else self.detail, 0.1)


def kib(model):
    return 2 ** round(math.log2(model.file_size / 1024)) if model.trainable else "plain"


def smallest(runner, quality=40, max_kib=256, **limits):
    budget = Budget.of({}, PICTURE, {"max_kib": max_kib, **limits})
    search = QualitySearch(
        budget, quality, runner, PREVIEW, lambda m, n: Options(model=m, total_steps=STEPS >> n)
    )
    model = search.smallest().options.model
    assert model.file_size <= 1024 * max_kib
    assert model.cost <= budget.max_cost
    return model


def test_tiny_is_kept_if_it_is_good_enough():
    assert smallest(runner := Formula(41, 60)) == TINY
    assert runner.whole_runs == ["plain"]


@pytest.mark.parametrize(
    ("in_16_kib", "size"), [(50, 16), (38, 32), (35, 64), (32, 128), (29, 256)]
)
def test_only_the_smallest_that_will_do_is_trained_to_its_end(in_16_kib, size):
    assert kib(smallest(runner := Formula(22, in_16_kib))) == size
    assert runner.whole_runs == [size]


def test_a_forecast_is_not_believed():
    assert kib(smallest(runner := Formula(39, 35, trial_lag=-6))) == 64
    assert runner.whole_runs == ["plain", 16, 64]


@pytest.mark.parametrize(("in_16_kib", "share"), [(34.5, 1), (35.5, 1 / 2), (36.8, 1 / 8)])
def test_a_run_is_no_longer_than_the_quality_takes(in_16_kib, share):
    assert kib(smallest(runner := Formula(22, in_16_kib))) == 64
    assert runner.shares == [share]


@pytest.mark.parametrize(("in_16_kib", "size", "share"), [(34.5, 128, 1 / 8), (36, 64, 1 / 4)])
def test_twice_the_bytes_are_preferred_to_a_long_run(monkeypatch, in_16_kib, size, share):
    monkeypatch.setattr("learned_shader.mlp.quality_search._BRIEF_SAMPLES", STEPS * 256 // 4)
    assert kib(smallest(runner := Formula(22, in_16_kib))) == size
    assert runner.shares == [share]


def test_a_short_run_that_falls_short_is_made_again_in_full():
    assert kib(smallest(runner := Formula(22, 34.5, trial_lag=-2))) == 64
    assert (runner.whole_runs, runner.shares) == ([64, 64], [1 / 4, 1])
    assert kib(smallest(runner := Formula(22, 20, trial_lag=-10))) == 256
    assert runner.shares[-1] == 1


def test_if_the_largest_falls_short_after_all_other_shapes_are_tried():
    class FewerKeyframes(Formula):
        def score(self, options, trial):
            depth = options.model.encodings[0].depth if options.model.trainable else 0
            return super().score(options, trial).improved(2 * (depth == 9))

    model = smallest(runner := FewerKeyframes(22, 27, trial_lag=-1.5))
    assert (model.encodings[0].depth, runner.whole_runs) == (9, [256, 256])


def test_costlier_and_unlikely_shapes_are_tried_only_when_needed():
    def tried(in_16_kib):
        smallest(runner := Formula(22, in_16_kib))
        return [(each.encodings[0].name, len(each.hidden)) for each in runner.trials]

    assert tried(60) == [("motion", 1)] * 2
    assert set(tried(32)) == {("motion", 1)}
    assert set(tried(20)) == {("motion", 1), ("grids", 1), ("grids", 2)}


def test_a_high_score_is_not_enough_if_it_does_not_look_right():
    assert kib(smallest(Formula(45, 50, plain_detail=0.1))) == 16
    assert smallest(Formula(45, 50, plain_detail=0.1), quality=25) == TINY


def test_if_nothing_will_do_the_best_is_chosen():
    assert kib(smallest(runner := Formula(15, 14))) == 256
    assert runner.whole_runs == [256]
    assert smallest(runner := Formula(38, 14)) == TINY
    assert runner.whole_runs == ["plain"]
    assert smallest(Formula(30, 10)) == TINY


@pytest.mark.parametrize(
    ("keys", "signature"), [({"domain": "direction"}, PICTURE), ({}, Signature(alpha=True))]
)
def test_tiny_comes_first_for_a_sky_and_with_alpha_too(keys, signature):
    assert Budget.of(keys, signature, {}).plain() == [{**keys, "preset": "tiny"}]


def test_a_budget_that_tiny_does_not_fit():
    assert smallest(Formula(50, 50), max_cost=700).trainable
    assert smallest(Formula(50, 50), max_kib=2).trainable
