import numpy as np
import pytest

from learned_shader.mlp.lengths import played_cycle
from learned_shader.mlp.model import TINY
from learned_shader.mlp.options import Options
from learned_shader.mlp.replay import bucket_for
from learned_shader.optim.recipes import BUCKETS
from learned_shader.sampling.sweep import nth_frame, nth_played
from learned_shader.signature.axis import DEFAULT_RANGE, STILL, Axis
from learned_shader.signature.space import unseen_parameters


def test_classic_frames_are_the_published_ones():
    frames = [nth_frame("classic", index) for index in range(30)]
    assert [frame.t for frame in frames] == [index % 13 / 6 - 1 for index in range(30)]
    assert {frame.jitter for frame in frames} == {(0, 0)}
    assert Options(recipe="classic").steps_per_frame(4001, (8, 8), None) == 8


def test_each_tuned_sweep_visits_every_bucket_and_spreads_its_jitter():
    for sweep in range(9):
        frames = [nth_frame("tuned", sweep * BUCKETS + place) for place in range(BUCKETS)]
        assert sorted(bucket_for(TINY, frame.t, 0) for frame in frames) == list(range(BUCKETS))
        cells, _ = np.histogramdd(np.array([f.jitter for f in frames]), 4, [(-0.5, 0.5)] * 2)
        assert cells.sum() == BUCKETS
        assert cells.min() >= 2


@pytest.mark.parametrize("recipe", ["tuned", "classic"])
def test_scores_are_taken_at_values_never_trained_on(recipe):
    trained = np.array([nth_frame(recipe, index).t for index in range(1000)])
    assert np.abs(trained[:, None] - unseen_parameters(DEFAULT_RANGE)).min() > 1e-5


def test_a_cycle_has_each_played_frame_and_a_quarter_between_frames_and_pixels():
    played, cycle = played_cycle(Axis(1, 3))
    frames = [nth_played(played, cycle - played, index) for index in range(4 * 121)]
    centred = sorted({frame.t for frame in frames if frame.jitter == (0, 0)})
    np.testing.assert_allclose(centred, np.linspace(-1, 1, 121), atol=1e-12)
    between = np.array([60 * (frame.t + 1) for frame in frames if frame.jitter != (0, 0)])
    assert len(between) == len(frames) / 4
    assert set(between // 1) == set(range(120))
    assert np.abs(between % 1 - 0.5).max() <= 0.3 + 1e-9


@pytest.mark.parametrize("axis", [STILL, Axis(0, 1e-3), Axis(0, 30), Axis(0, 1e4)])
def test_any_range_has_a_cycle_of_modest_length(axis):
    played, cycle = played_cycle(axis)
    assert 1 <= played < cycle <= 512
