import json
from typing import NamedTuple

import numpy as np
import pytest
from traced import CLOUD, SIZE

from shaders import write


class Learned(NamedTuple):
    source: object
    saved: object
    report: dict


@pytest.fixture(scope="session")
def learn(cli, tmp_path_factory):
    def train(name, text, function, *flags, steps=400):
        folder = tmp_path_factory.mktemp("traced")
        source, saved = folder / name, folder / "saved"
        source.write_bytes(text) if isinstance(text, bytes) else write(source, text)
        flags = ["--function", function, "--size", SIZE, "--max-kib", 16, "--steps", steps, *flags]
        report = json.loads(cli("train", source, "-o", saved, "--json", *flags).stdout)
        return Learned(source, saved, report)

    return train


@pytest.fixture(scope="session")
def cloud(learn):
    return learn("cloud.glsl", CLOUD, "density")


@pytest.fixture
def picture(cli, tmp_path):
    def render(subject, time=1, *flags):
        path = tmp_path / "picture.npy"
        cli("render", subject, "--size", SIZE, "--parameter", time, "-o", path, *flags)
        return np.load(path)

    return render
