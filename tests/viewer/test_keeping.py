"""No key and no edit loses a fit, and the viewer says when a fit falls short."""

import tempfile
import time
from pathlib import Path

import pytest

from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.mlp import task
from learned_shader.mlp.search import Search

from support import HEAD
from viewing import on_canvas, open_app, run

GRADIENT = f"{HEAD} return vec4f(0.3 + 0.1 * xy, 0.4 + 0.1 * parameter, 1.0); }}"
ISF = """/*{"INPUTS": [{"NAME": "level", "TYPE": "float", "MIN": 0, "MAX": %s, "DEFAULT": 0.2}]}*/
void main() { gl_FragColor = vec4(vec3(level * isf_FragNormCoord.x), 1.); }"""


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))


@pytest.fixture
def app(device):
    Path("a.wgsl").write_text(GRADIENT)
    app = open_app(device, "a.wgsl")
    run(app, 3)
    run(app, 1, [" "])
    return app


def settle(app):
    deadline = time.monotonic() + 120
    run(app)
    while app.reloader.busy or app.switcher.busy:
        assert time.monotonic() < deadline
        time.sleep(0.02)
        run(app)


def kept_steps(folder="."):
    found = sorted(Path(folder).glob("**/a-unsaved-*"))
    return [read_checkpoint(each).metadata["steps"] for each in found]


def test_closing_saves_the_fit_unless_it_is_saved_already(app):
    app.close()
    app.close()
    assert kept_steps() == [48]
    run(app, 1, [" "])
    run(app, 1, [" ", "s"])
    app.close()
    assert kept_steps() == [48]


def test_a_reset_and_a_new_model_save_the_fit_that_they_drop(app):
    run(app, 1, ["r"])
    assert (app.session.steps, kept_steps()) == (0, [48])
    assert str(Path("a-unsaved-1").absolute()) in app.message
    run(app, 2, [" "])
    app.switcher.replace(app.session)
    settle(app)
    assert kept_steps() == [48, 32]


def test_a_fit_that_cannot_be_saved_is_not_dropped(app, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("learned_shader.checkpoint.directory.write_durably", refuse)
    run(app, 1, ["r"])
    assert app.session.steps == 48
    assert "The fit stays" in app.message


def test_an_edit_restarts_the_fit_only_if_it_changes_the_picture(app):
    digest = app.session.source.digest
    Path("a.wgsl").write_text(f"// A comment.\n{GRADIENT}\n")
    settle(app)
    assert (app.session.steps, kept_steps()) == (48, [])
    assert app.session.source.digest != digest
    Path("a.wgsl").write_text(GRADIENT.replace("0.4", "0.5"))
    settle(app)
    assert (app.session.steps, kept_steps("temporary")) == (16, [48])


@pytest.mark.slow
def test_an_edit_may_change_a_range_or_bring_in_time(device):
    Path("a.fs").write_text(ISF % 1)
    app = open_app(device, "a.fs", vary=["level"])
    run(app, 2)
    assert app.session.range.still
    Path("a.fs").write_text((ISF % 0.5).replace("level *", "level * TIME *"))
    settle(app)
    assert not app.source_error
    assert (app.session.controls[0].high, app.session.range.still) == (0.5, False)
    assert len(kept_steps("temporary")) == 1
    on_canvas(app)[1]()


def test_a_model_that_falls_short_is_told_and_one_key_steps_up(device, monkeypatch):
    monkeypatch.setattr(task, "default_length", lambda *_: (240, 256))
    # The search has tests of its own, and each of its trials has kernels to compile.
    monkeypatch.setattr(Search, "best", lambda search: search.candidate(search.likeliest))
    Path("a.wgsl").write_text(
        f"{HEAD} return vec4f(vec3f(0.5 + 0.3 * sin(19 * xy.x * xy.y)), 1); }}"
    )
    app = open_app(device, "a.wgsl", size=(48, 48), max_kib=4)
    run(app, 4)
    assert app.quality_check.message.startswith("This model falls short: it reaches")
    assert app.quality_check.message.endswith("Press U for the best model in 256 KiB.")
    on_canvas(app)[1]()
    run(app, 1, ["u"])
    settle(app)
    assert app.session.options.model.trainable
    assert kept_steps() == [80]


@pytest.mark.slow
def test_a_model_that_will_do_is_not_said_to_fall_short(device, monkeypatch):
    monkeypatch.setattr(task, "default_length", lambda *_: (8000, 256))
    Path("a.wgsl").write_text(f"{HEAD} return vec4f(0.3 + 0.1 * xy, 0.4, 1.0); }}")
    app = open_app(device, "a.wgsl")
    run(app, 25)
    assert app.quality_check.display.psnr > 33
    assert not app.quality_check.message
