"""A trained model as plain code: the one form that every kind writes and every target reads.

Expressions are text in GLSL's spelling, with two more functions: `atan2`, and `parity`, which is a
pixel's place modulo 2. `Language.expression` parses one, and prints it in that language.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .mipmaps import Mipmaps
from .textures import Texture

# Each is a size from 1 to 4, and a name.
Named = Sequence[tuple[int, str]]
# Each is a label and its text, for the comment at the top of the code. `Backticks` in the text
# mark an expression.
Notes = Sequence[tuple[str, str]]


class Result(NamedTuple):
    """What a function gives: one vector, or a struct if it has over four numbers or names them."""

    struct: str
    size: int
    members: Named = ()

    @property
    def is_vector(self) -> bool:
        return self.size <= 4 and not self.members

    @property
    def parts(self) -> Named:
        if self.is_vector:
            return [(self.size, "color")]
        fours = [(min(4, self.size - at), f"part{at // 4}") for at in range(0, self.size, 4)]
        return self.members or fours

    def split(self, values: Sequence[str]) -> dict[str, list[str]]:
        """By the part that they belong to."""
        rest = iter(values)
        return {name: [next(rest) for _ in range(size)] for size, name in self.parts}


class Let(NamedTuple):
    size: int
    name: str
    value: str


class Var(NamedTuple):
    size: int
    name: str
    value: str


class Units(NamedTuple):
    """A variable for a layer's inputs or sums, which the language may keep in FP16.

    To use it with other numbers, pass it through a constructor such as `vec4`.
    """

    size: int
    name: str
    value: str


class Rectify(NamedTuple):
    """Sets the negative ones among some `Units` to zero."""

    size: int
    name: str


class Sample(NamedTuple):
    """Defines `name` as a filtered read of one of the program's textures."""

    name: str
    texture: int
    place: str
    level: str | None = "0.0"  # With None, the sampler chooses one, and adds `bias` to it.
    bias: float = 0.0


class Accumulate(NamedTuple):
    """Adds each component of `vector` times its column of weights to `total`. Both are `Units`."""

    total: str
    vector: str
    columns: Sequence[Sequence[str]]


class When(NamedTuple):
    condition: str
    statement: str


class Return(NamedTuple):
    result: Result
    values: Sequence[str]


class Call(NamedTuple):
    """Calls another of the program's functions, and returns what that gives.

    With a `name`, it defines NAME_color instead, or NAME_part0 and so on, as `Result.parts` says.
    """

    function: str
    arguments: Sequence[str]
    result: Result
    name: str | None = None


# Plain text is an assignment, without its semicolon. Empty text is a blank line.
Statement = Let | Var | Units | Rectify | Sample | Accumulate | When | Return | Call | str


@dataclass(frozen=True)
class Function:
    name: str
    arguments: Named
    result: Result
    body: Sequence[Statement]
    # "int", "uint" or "bool", for each argument that is not made of floats.
    types: Mapping[str, str] = field(default_factory=dict)

    @property
    def variables(self) -> set[str]:
        """The names that its body declares."""
        own = {each.name for each in self.body if isinstance(each, Let | Var | Units | Sample)}
        return own | {part for _, part in self.result.parts}


@dataclass(frozen=True)
class Pass:
    """A fragment shader for the pixel `at`, which may read the targets of the pass before."""

    number: int
    body: Sequence[Statement]
    results: Sequence[str]  # a vec4 for each target, made of the `Units` sum0, sum1 and so on
    margin: int = 0  # the pixels by which its targets overhang the input on every side

    def only(self, target: int) -> list[Statement]:
        """What one of several targets needs of the body."""
        others = {f"sum{at}" for at in range(len(self.results)) if at != target}
        return [
            each
            for each in self.body
            if not (isinstance(each, Units) and each.name in others)
            and not (isinstance(each, Accumulate) and each.total in others)
        ]


@dataclass(frozen=True)
class Program:
    """Either functions, of which the host calls the last, or passes over an input picture."""

    name: str  # prefixes every global
    title: str
    notes: Notes
    functions: Sequence[Function] = ()
    textures: Sequence[Texture] = ()
    passes: Sequence[Pass] = ()
    scale: int = 1  # the size of the last pass's target over the input's
    base: str = "input"  # how the input is enlarged, before the last pass adds to it
    mipmaps: Sequence[Mipmaps] = ()  # in place of `textures`

    def filtered(self) -> Program:
        """With the sampler choosing every mip level. It then runs only in a fragment shader."""

        def body(function: Function) -> list[Statement]:
            return [s._replace(level=None) if isinstance(s, Sample) else s for s in function.body]

        return replace(self, functions=[replace(each, body=body(each)) for each in self.functions])


def components(named: Named) -> list[str]:
    return [
        name if size == 1 else f"{name}.{axis}" for size, name in named for axis in "xyzw"[:size]
    ]
