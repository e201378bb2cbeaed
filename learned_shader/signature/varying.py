"""Matches `--vary` with the uniforms or arguments that a source declares."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..base.errors import ArgumentError
from .uniforms import DIRECTION, LIGHT, PARAMETER, Uniform, within_limit


class NoRangeError(ArgumentError):
    """An argument of a function has no --vary."""


class Declared(NamedTuple):
    type: str = "float"  # as a `Uniform` has
    size: int = 1
    default: Sequence[float] | None = None
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


def choose(
    declared: Mapping[str, Declared], vary: Mapping[str, Any], owner: str, noun: str = "uniform"
) -> tuple[Uniform, ...]:
    """In the order of `vary`."""
    for name in vary:
        if name not in declared:
            others = f"It has {', '.join(declared)}." if declared else "It has none."
            raise ArgumentError(f"{owner} has no {noun} {name!r} to vary. {others}")
        if name == PARAMETER:
            raise ArgumentError(f"Every model has a {PARAMETER} already. Rename that of {owner}.")
    chosen = (_chosen(name, declared[name], vary[name], owner) for name in vary)
    return within_limit([each.starting_at(declared[each.name].default) for each in chosen])


def choose_arguments(
    arguments: Mapping[str, Declared],
    uniforms: Mapping[str, Declared],
    vary: Mapping[str, Any],
    function: str,
) -> tuple[Uniform, ...]:
    """A function's own come first, in its order. Any uniforms follow."""
    declared = {**arguments, **{k: v for k, v in uniforms.items() if k not in arguments}}
    chosen = {each.name: each for each in choose(declared, vary, function, "argument or uniform")}
    if missing := [name for name in arguments if name not in vary]:
        flags = " ".join(f"--vary {name}={_example(arguments[name])}" for name in missing)
        raise NoRangeError(f"Each argument of {function} needs a range, as in: {flags}")
    if not chosen:
        raise ArgumentError(f"{function} has no arguments, so there is nothing to learn.")
    return tuple(chosen[name] for name in {**arguments, **vary})


def left_at_zero(path: object, names: Collection[str]) -> str:
    they = "they are" if len(names) > 1 else "it is"
    return (
        f"{path} reads {', '.join(names)}, and {they} left at zero. "
        "--uniform NAME VALUE sets a uniform, and --vary NAME=A:B keeps it adjustable."
    )


def _chosen(name: str, own: Declared, limits: Any, owner: str) -> Uniform:
    if limits == DIRECTION or (limits is None and (own.type == DIRECTION or name == LIGHT)):
        if own.type not in ("float", DIRECTION) or own.size != 3:
            raise ArgumentError(f"{name} is not a vector of three floats, so it is no direction.")
        return Uniform.checked(name, DIRECTION)
    if limits is None and own.type == "bool":
        limits = [0], [1]
    elif limits is None and own.low and own.high and own.low != own.high:
        limits = list(map(min, own.low, own.high)), list(map(max, own.low, own.high))
    elif limits is None:
        raise ArgumentError(
            f"{owner} declares no range for {name}. Give one, as in --vary {name}={_example(own)}"
        )
    count = max(map(len, limits))
    if count > own.size:
        raise ArgumentError(f"{name} has {own.size} of the {count} numbers that its range gives.")
    count = own.size if count == 1 else count
    held = [*(own.default or ()), *[0] * own.size][count : own.size]
    ends = [[*(end * count if len(end) == 1 else end), *held] for end in limits]
    return Uniform.checked(name, ends, "float" if own.type == DIRECTION else own.type)


def _example(own: Declared) -> str:
    return ":".join(",".join(end * own.size) for end in "01")
