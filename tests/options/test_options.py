import inspect
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from learned_shader import FilterTrainer, Trainer
from learned_shader.base.errors import ArgumentError
from learned_shader.cli import flags
from learned_shader.cli.main import main
from learned_shader.optim.recipes import RECIPES
from learned_shader.options.kinds import FILTER, NETWORK
from learned_shader.options.table import OPTIONS, Group, checked, implied_kind, known, rows

COMMANDS = main.commands | {"filter train": main.commands["filter"].commands["train"]}


def flags_of(command):
    return {spelling for option in COMMANDS[command].params for spelling in option.opts}


@pytest.mark.parametrize("command", ["train", "filter train", "view", "render", "eval"])
def test_every_command_that_opens_a_source_has_its_flags(command):
    assert {"--size", "--range", "--channel", "--uniform", "--adapter"} <= flags_of(command)


def test_a_command_has_the_flags_of_its_own_kind():
    assert flags_of("train") - flags_of("filter train") == {
        "--quality",
        "--loop",
        "--fade",
        "--tile",
        "--max-cost",
        "--max-gpu-kib",
        "--max-kib",
        "--domain",
        "--transform",
        "--recipe",
        "--loss",
        "--vary",
        "--function",
        "--map",
        "--bits-per-texel",
        "--latents",
    }
    assert flags_of("filter train") - flags_of("train") == {"--input", "--scale"}


@pytest.mark.parametrize(("kind", "trainer"), [(NETWORK, Trainer), (FILTER, FilterTrainer)])
def test_a_trainer_takes_each_training_option_with_the_tables_default(kind, trainer):
    parameters = inspect.signature(trainer).parameters
    for row in rows([Group.TRAINING], kind):
        assert parameters[row.name].default == row.default


def test_every_recipe_can_be_chosen():
    assert set(OPTIONS["recipe"].type.choices) == set(RECIPES)


def test_what_a_resumed_run_needs_again_survives_the_command_line():
    given = {
        "size": (33, 19),
        "input": "a b.png",
        "channels": {0: Path("x.png"), 3: Path("-y.png")},
        "uniforms": {"iMouse": [0.1, -2.0], "a": [1e-20]},
        "save_every": 7,
        "adapter": "1",
    }
    found = {}

    @click.command()
    @flags.options(list(Group), FILTER)
    def command(**options):
        found.update(checked(options, FILTER))

    words = flags.unsaved_words(given | {"seed": 3, "steps": 9}, FILTER)
    assert CliRunner().invoke(command, words).exit_code == 0
    assert found == given


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        ({"step": 5}, None, "no option step here. Did you mean steps"),
        ({"range": (0, 1)}, None, "Did you mean parameter_range"),
        ({"no_holdout": True}, None, "Did you mean holdout"),
        ({"zzz": 1}, None, "The options are size, parameter_range"),
        ({"size": "64x36"}, None, "size must be two numbers"),
        ({"size": (64.5, 36)}, None, "whole number"),
        ({"parameter_range": (2, 1)}, None, "from low to high"),
        ({"channels": {10: "a.png"}}, None, "from 0 to 9"),
        ({"channels": ["a.png"]}, None, "must be a Mapping"),
        ({"uniforms": {"a": "1,2"}}, None, "finite"),
        ({"uniforms": {"a": []}}, None, "a number, or several"),
        ({"batch_size": 16}, NETWORK, "32 to 65,536"),
        ({"batch_size": 2048}, FILTER, "1 to 1,024"),
        ({"alpha": "learn"}, FILTER, "one of mask, ignore;"),
        ({"loss": "l1", "max_kib": 9}, FILTER, "--loss and --max-kib are for learned shaders"),
        ({"input": "silk"}, NETWORK, "--input is for filters"),
    ],
)
def test_a_mistake_is_named(given, kind, words):
    with pytest.raises(ArgumentError, match=words):
        checked(given, kind)


def test_none_is_the_same_as_leaving_an_option_out():
    assert known({"seed": None, "holdout": False}) == {"holdout": False}
    assert (implied_kind({"scale": None}), implied_kind({"scale": 2})) == (NETWORK, FILTER)
