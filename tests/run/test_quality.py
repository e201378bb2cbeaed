"""Quick versions of the checks in benchmarks/quality.py.

`stripe` varies slowly from top to bottom, so few rows stand in for the whole picture.
"""

import json

import numpy as np
import pytest

from learned_shader.gpu.textures import create_frame
from learned_shader.run.evaluation import fill
from learned_shader.sources import open_source

from support import train


def score(cli, directory):
    arguments = ("--size", "1920x60", "--parameter", 0.173, "--no-verdict", "--json")
    return json.loads(cli("eval", directory, "stripe", *arguments).stdout)["all"]


def test_classic_reproduces_the_published_error(cli, tmp_path):
    cli("train", "stripe", "-o", tmp_path, "--recipe", "classic", "--size", "1920x27")
    assert 0.001 < score(cli, tmp_path)["mse"] < 0.003


def test_tuned_learns_far_more_from_the_same_samples(cli, tmp_path):
    cli(
        "train", "stripe", "-o", tmp_path, "--steps", 4001, "--batch-size", 256, "--size", "1920x27"
    )
    assert score(cli, tmp_path)["psnr"] > 41


def test_one_slow_open_ended_sweep(device, trainer):
    source, frame = open_source(device, "stripe"), create_frame(device, (640, 18))
    for parameter in np.linspace(-1, 1, 500):
        fill(device, source.render, frame, parameter)
        train(device, trainer, frame, parameter)
    for parameter in (-0.8, 0.173, 0.8):
        fill(device, source.render, frame, parameter)
        assert trainer.metrics(frame, parameter).all.psnr > 33


@pytest.mark.parametrize(
    ("scene", "least"), [("silk", 30), ("nebula", 30), ("sculpture", 20), ("sunset", 33)]
)
def test_the_other_scenes_are_learned_too(cli, tmp_path, scene, least):
    arguments = ("--steps", 1000, "--batch-size", 256, "--size", "96x54", "--json")
    assert json.loads(cli("train", scene, "-o", tmp_path, *arguments).stdout)["psnr"] > least
