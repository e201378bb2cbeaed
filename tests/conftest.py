import pickle
import subprocess
import sys
from functools import cache

import pytest
from click.testing import CliRunner
from hypothesis import settings

from learned_shader import Trainer
from learned_shader.cli.main import main
from learned_shader.gpu.adapters import find_adapter, list_adapters

from maps import AMBIENT_CG, saved_set
from support import DEFAULT_LIMITS, ROOT, first_is_quick, gradient_image, lacking, train, upload

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def plain_device(adapter):
    """WebGPU's default limits, and no optional features."""
    return adapter.request_device_sync(required_limits=DEFAULT_LIMITS)


@pytest.fixture(scope="session")
def device():
    return plain_device(find_adapter())


@cache
def device_of(backend):
    """One for the whole process, in whatever order the tests come."""
    for adapter in list_adapters():
        if adapter.info["backend_type"] == backend:
            return plain_device(adapter)
    return lacking(f"a {backend} adapter")


@pytest.fixture(scope="session", params=first_is_quick("Vulkan", "OpenGL"))
def backend_device(request):
    return device_of(request.param)


@pytest.fixture(scope="session")
def _shared_trainer(device):
    return Trainer(device)


@pytest.fixture
def trainer(_shared_trainer):
    """A trainer with the default options. It is shared, because compiling one takes seconds."""
    rate = _shared_trainer.learning_rate
    yield _shared_trainer
    _shared_trainer.reset()
    _shared_trainer.learning_rate = rate


@pytest.fixture
def frame(device):
    return upload(device, gradient_image())


@pytest.fixture
def saved(device, trainer, frame, tmp_path):
    """A checkpoint of `trainer`, a few steps in."""
    train(device, trainer, frame, 0.25, 4)
    trainer.save(tmp_path / "saved")
    return tmp_path / "saved"


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process and returns its result, which has any status given."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert status in (None, result.exit_code), result.output
        return result

    return run


@pytest.fixture(scope="session")
def mesa():
    """`Mesa.draw`, in a process of its own."""
    command = [sys.executable, ROOT / "tests" / "mesa_shadertoy.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:

        def draw(*arguments):
            pickle.dump(arguments, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)

        yield draw


@pytest.fixture(scope="session")
def learned_material(cli, tmp_path_factory):
    """A set with every role but opacity, and its checkpoint."""
    folder = tmp_path_factory.mktemp("material")
    source = saved_set(folder / "Rock030", (128, 128), AMBIENT_CG | {"Emission": "emission"})
    cli("train", source, "-o", folder / "rock", "--steps", 1500)
    return source, folder / "rock"
