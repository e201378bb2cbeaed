"""The table of options. Flags, Python keywords, checks and the rules of resuming all come from it.

Nothing here imports NumPy or wgpu, so that `--help` need not wait for them.
"""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from ..base import checks
from ..base.errors import ArgumentError
from ..signature.domains import PICTURE_DOMAINS
from . import value_types as types
from .kinds import FILTER, KINDS, NETWORK

# The options that a user gave, by name, once they are checked.
Given = Mapping[str, Any]


class Group(Enum):
    """A command takes all the options of some groups."""

    FRAMES = auto()  # which of a source's frames are used
    SOURCE = auto()  # each type of source lists those that it takes
    INPUT = auto()
    MODEL = auto()
    MODEL_KEY = auto()  # takes the place of the model file's key of the same name
    TRAINING = auto()  # a field of the trainer's options, and so saved with the run
    RUN = auto()
    CREDIT = auto()  # saved beside the weights, on which it has no effect
    DEVICE = auto()


# Whether a material takes an option.
NEVER, ALSO, ONLY = "never", "also", "only"


@dataclass(frozen=True)
class Option:
    name: str  # the Python keyword
    group: Group
    type: types.Value
    help: str
    metavar: str | None = None
    default: Any = None  # None leaves it to the source, the model or the recipe
    spelling: str | None = None  # of the flag, unless that is the name
    has_negation: bool = False  # there is a flag --no-NAME too
    may_change: bool = False  # when a run is resumed
    is_saved: bool = True  # or else the command that resumes a run must give it again
    kinds: Sequence[str] = tuple(KINDS)
    for_materials: str = ALSO
    # Fields that differ for a kind of model.
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def flag(self) -> str:
        return self.spelling or "--" + self.name.replace("_", "-")

    def flag_for(self, value: Any) -> str:
        return f"--no-{self.flag[2:]}" if self.has_negation and not value else self.flag

    def of_kind(self, kind: str | None) -> Option:
        return replace(self, **self.variants[kind]) if kind and kind in self.variants else self

    def check(self, value: Any) -> Any:
        return self.type.check(self.name, value)


_STEPS = types.Integer(1, checks.MAX_STEPS)
_ROWS = (
    Option(
        "size",
        Group.FRAMES,
        types.PictureSize(),
        "Default: 960x540, an image's own, or the size that a checkpoint was trained at.",
        "WxH",
        # The size before an odd row is cut off is not the one that a checkpoint records.
        variants={
            FILTER: {
                "help": "The target's. Default: 960x540, or an image's own.",
                "is_saved": False,
            }
        },
    ),
    Option(
        "parameter_range",
        Group.FRAMES,
        types.Interval(),
        "The parameter's values. Default: -1 1; 0 2 for GLSL; all of a video or checkpoint.",
        "A B",
        spelling="--range",
        for_materials=NEVER,
    ),
    Option(
        "loop",
        Group.FRAMES,
        types.Switch(),
        "The range is one period. A source that does not repeat fades into its start.",
        default=False,
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "fade",
        Group.FRAMES,
        types.Share(),
        "The share of a loop that fades. Default: 0.25.",
        "X",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "tile",
        Group.FRAMES,
        types.Switch(),
        "The picture repeats along x and y.",
        default=False,
        kinds=[NETWORK],
    ),
    Option(
        "input",
        Group.INPUT,
        types.SourceName(),
        "What a filter is given, to turn into the other source.",
        "SOURCE",
        is_saved=False,
        kinds=[FILTER],
    ),
    Option(
        "scale",
        Group.MODEL,
        types.Integer(1, 2),
        "Learn an upscaler. Without --input, it restores the source from half its size.",
        "2",
        kinds=[FILTER],
    ),
    Option(
        "model",
        Group.MODEL,
        types.Value(),
        "auto (the best fit), tiny, deep, wide, grid, motion, or a JSON or TOML file. Default: "
        "tiny (deep with --vary), and then the smallest model that reaches --quality.",
        "NAME|FILE",
        variants={
            FILTER: {
                "help": "tiny, wide, linear or luma. Default: tiny, or linear if that fits.",
                "metavar": "NAME",
            }
        },
        for_materials=NEVER,
    ),
    Option(
        "quality",
        Group.MODEL,
        types.Decibels(),
        "The displayed PSNR to reach, with the smallest model that can. Default: 40.",
        "DB",
        default=40.0,
        may_change=True,
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "max_kib",
        Group.MODEL,
        types.Integer(1, checks.MAX_KIB),
        "The most that the weights may take, which grids fill. Default: 256.",
        "N",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "max_gpu_kib",
        Group.MODEL,
        types.Integer(1, checks.GPU_PER_FILE * checks.MAX_KIB),
        "The most that the grids' textures may take. Default: 16 times --max-kib.",
        "N",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "bits_per_texel",
        Group.MODEL,
        types.Number(*checks.BITS_PER_TEXEL),
        "What a material may take on the GPU, with its mips and its network. Default: 8.",
        "N",
        default=8.0,
        kinds=[NETWORK],
        for_materials=ONLY,
    ),
    Option(
        "latents",
        Group.MODEL,
        types.Choice("bc5", "rgba4"),
        "The format of a material's textures: bc5 for desktops (the default), rgba4 for phones.",
        default="bc5",
        kinds=[NETWORK],
        for_materials=ONLY,
    ),
    Option(
        "max_cost",
        Group.MODEL,
        types.Integer(1, checks.MAX_COST),
        "The most multiply-adds that a pixel may take. A search counts texture reads against it. "
        "Default: 1,632 for the layers, unless a model is named; 1,000 for a material.",
        "N",
        kinds=[NETWORK],
    ),
    Option(
        "domain",
        Group.MODEL_KEY,
        types.Choice(*PICTURE_DOMAINS),
        "direction learns an equirectangular source as a sky. Default: picture.",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "transform",
        Group.MODEL_KEY,
        types.Choice("linear", "log"),
        "log learns the logarithm of an HDR source. Default: linear, unless the model is searched "
        "for and the source is very bright.",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "recipe",
        Group.TRAINING,
        types.Choice("tuned", "classic"),
        "Default: tuned.",
        default="tuned",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "batch_size",
        Group.TRAINING,
        types.Integer(checks.MIN_BATCH_SIZE, checks.MAX_BATCH_SIZE),
        "Pixels in a step. Default: by the model and recipe.",
        "N",
        default=256,
        variants={
            FILTER: {
                "type": types.Integer(1, 1024),
                "help": "Patches in a step. Default: 16.",
                "default": 16,
            }
        },
    ),
    Option(
        "learning_rate",
        Group.TRAINING,
        types.LearningRate(),
        "Default: the recipe's.",
        "X",
        may_change=True,
        variants={FILTER: {"help": "Default: 0.02."}},
    ),
    Option(
        "seed", Group.TRAINING, types.Integer(0, checks.MAX_SEED), "Default: 42.", "N", default=42
    ),
    Option(
        "loss",
        Group.TRAINING,
        types.Choice("display", "l2", "relative-l2", "l1"),
        "Default: display, which weighs errors as a screen shows them; l2 for the recipe classic.",
        default="l2",
        kinds=[NETWORK],
        for_materials=NEVER,
    ),
    Option(
        "alpha",
        Group.TRAINING,
        types.Choice("mask", "ignore", "learn"),
        "Skip pixels whose alpha is not 1 (mask, the default), ignore alpha, or learn it.",
        default="mask",
        variants={
            FILTER: {
                "type": types.Choice("mask", "ignore"),
                "help": "Skip pixels whose alpha is not 1 (mask, the default), or ignore alpha.",
            }
        },
        for_materials=NEVER,
    ),
    Option(
        "holdout",
        Group.TRAINING,
        types.Switch(),
        "Keep one pixel in eight out of training, to score on. Default: yes, but not for a model "
        "with grids.",
        default=True,
        has_negation=True,
        variants={FILTER: {"help": "Keep one tile in eight out of training. Default: yes."}},
    ),
    Option(
        "steps",
        Group.RUN,
        _STEPS,
        "Default: by the model and recipe.",
        "N",
        may_change=True,
        variants={FILTER: {"help": "Default: 8,000."}},
    ),
    Option(
        "resume",
        Group.RUN,
        types.FilePath(),
        "Continue this run, with its settings.",
        "DIR",
        may_change=True,
    ),
    Option(
        "credit",
        Group.CREDIT,
        types.Credit(),
        "Author and licence, kept in the checkpoint and every export. Default: what the source "
        "declares.",
        "TEXT",
        may_change=True,
    ),
    Option(
        "channels",
        Group.SOURCE,
        types.Channels(),
        "The image for a shader's iChannelN, or for its own Nth one; repeatable.",
        "N FILE",
        default={},
        spelling="--channel",
        is_saved=False,
    ),
    Option(
        "maps",
        Group.SOURCE,
        types.Maps(),
        "Say what a file in a material's folder is: normal=bumps.png; repeatable.",
        "ROLE=FILE",
        default={},
        spelling="--map",
        is_saved=False,
        kinds=[NETWORK],
    ),
    Option(
        "uniforms",
        Group.SOURCE,
        types.Uniforms(),
        "Set a uniform, or one of a checkpoint's sliders: --uniform iMouse 320,180; repeatable.",
        "NAME VALUE",
        default={},
        spelling="--uniform",
        is_saved=False,
    ),
    Option(
        "vary",
        Group.SOURCE,
        types.Ranges(),
        "Keep a uniform adjustable: sun=0:1.2, light=direction, or a bare name; repeatable.",
        "NAME[=A:B]",
        default={},
        kinds=[NETWORK],
    ),
    Option(
        "function",
        Group.SOURCE,
        types.Text(),
        "Take this one function of a GLSL or WGSL file. Each argument needs a --vary, unless it "
        "gives a material's maps.",
        "NAME",
        kinds=[NETWORK],
    ),
    Option(
        "color_space",
        Group.SOURCE,
        types.Choice(*checks.COLOR_SPACES),
        "What a GLSL shader's numbers are: srgb, clamped to 1 (the default), or linear light, "
        "unclamped (the default with --transform log).",
    ),
    Option(
        "include_folders",
        Group.SOURCE,
        types.Folders(),
        "Another folder where a shader's includes and images may be; repeatable.",
        "DIR",
        default=(),
        spelling="-I",
        is_saved=False,
    ),
    Option(
        "save_every",
        Group.RUN,
        _STEPS,
        "Also save after every N steps.",
        "N",
        may_change=True,
        is_saved=False,
    ),
    Option(
        "adapter",
        Group.DEVICE,
        types.Text(),
        "The GPU: its number in `info`, or part of its description.",
        "NAME",
        may_change=True,
        is_saved=False,
    ),
)
OPTIONS = {row.name: row for row in _ROWS}


def rows(groups: Collection[Group], kind: str | None = None) -> list[Option]:
    """Without a kind, those of every kind."""
    chosen = (row for row in _ROWS if row.group in groups)
    return [row.of_kind(kind) for row in chosen if kind is None or kind in row.kinds]


def in_groups(given: Given, *groups: Group) -> dict[str, Any]:
    return {name: value for name, value in given.items() if OPTIONS[name].group in groups}


def known(given: Mapping[str, Any], names: Collection[str] = OPTIONS) -> dict[str, Any]:
    """Refuses any other name, and leaves out the options that are None."""
    for name in given:
        if name not in names:
            spelt = {OPTIONS[each].flag[2:].replace("-", "_"): each for each in names}
            close = difflib.get_close_matches(name, [*spelt, *names], 1)
            suggestion = f"The options are {', '.join(names)}."
            suggestion = f"Did you mean {spelt.get(close[0], close[0])}?" if close else suggestion
            raise ArgumentError(f"There is no option {name} here. {suggestion}")
    return {name: value for name, value in given.items() if value is not None}


def checked(given: Mapping[str, Any], kind: str | None = None) -> dict[str, Any]:
    """With a kind, its own limits hold, and the options of other kinds are refused."""
    given = known(given)
    if kind and (foreign := [name for name in given if kind not in OPTIONS[name].kinds]):
        owner, own = (KINDS[each].noun for each in (OPTIONS[foreign[0]].kinds[0], kind))
        verb = "are" if foreign[1:] else "is"
        raise ArgumentError(f"{flags_of(foreign)} {verb} for {owner}s, and this is a {own}.")
    return {name: OPTIONS[name].of_kind(kind).check(value) for name, value in given.items()}


def implied_kind(given: Mapping[str, Any]) -> str:
    """A network, unless some option is only for another kind."""
    owners = (OPTIONS[name].kinds for name in known(given))
    return next((kinds[0] for kinds in owners if NETWORK not in kinds), NETWORK)


def flags_of(names: Collection[str]) -> str:
    *first, last = (OPTIONS[name].flag for name in names)
    return f"{', '.join(first)} and {last}" if first else last
