import pytest

from learned_shader import FilterTrainer


@pytest.fixture(scope="session")
def _shared_filter_trainers():
    return {}


@pytest.fixture
def filter_trainer(device, _shared_filter_trainers):
    """Gives a fresh trainer for some options. They are kept, because compiling takes seconds."""

    def get(scale=1, **options):
        key = repr((scale, options))
        if key not in _shared_filter_trainers:
            _shared_filter_trainers[key] = FilterTrainer(device, scale=scale, **options)
        _shared_filter_trainers[key].reset()
        return _shared_filter_trainers[key]

    return get
