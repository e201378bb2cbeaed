"""Opens the sources that a command or a call names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import wgpu

from ..base.console import note
from ..checkpoint.checkpoint import Checkpoint
from ..kinds.kind import Kind
from ..kinds.task import Request
from ..options.kinds import NETWORK
from ..options.table import Given, checked, implied_kind
from ..sampling.source import LINEAR_LIGHT, Settings, Source, was_learned
from ..sources import open_source, refuse_options, source_type


def admitted(kind: Kind, given: Given, saved: Checkpoint[Any] | None = None) -> Given:
    """The options, checked as far as they can be before any source is open."""
    result = checked(given, kind.name)
    kind.check_request(result, saved)
    return result


def open_request(
    device: wgpu.GPUDevice,
    given: Given,
    target: str | None,
    saved: Checkpoint[Any] | None = None,
    parameters: Sequence[float] = (),
    revisits: bool = True,
) -> Request:
    """`parameters` are the only values that the sources will be drawn at, if those are known."""
    names = [target, given.get("input")]
    settings = replace(source_settings(given, saved, parameters), revisits=revisits)
    taken = {option for name in names if name for option in _options_of(name, settings)}
    refuse_options(
        [each for each in settings.options if each not in taken], target or str(names[1])
    )
    opened = [open_and_warn(device, n, settings_for(n, settings)) if n else None for n in names]
    if opened[0] and revisits and not saved and implied_kind(given) == NETWORK:
        given = {**opened[0].implied(), **given}
    return Request(device, given, opened[0], opened[1], saved)


def open_and_warn(device: wgpu.GPUDevice, argument: str, settings: Settings) -> Source:
    source = open_source(device, argument, settings)
    for warning in source.warnings:
        note(f"Warning: {warning}")
    return source


def settings_for(argument: str, settings: Settings) -> Settings:
    """Of two sources, each gets the options that its type takes."""
    own = _options_of(argument, settings)
    return replace(settings, options={k: v for k, v in settings.options.items() if k in own})


def _options_of(argument: str, settings: Settings) -> Sequence[str]:
    return source_type(argument, "function" in settings.options).options


def source_settings(
    given: Given, saved: Checkpoint[Any] | None, parameters: Sequence[float] = ()
) -> Settings:
    """What is not given comes from the checkpoint, so that the probe tries what will be drawn."""
    settings = Settings.of(given)
    size, parameters = settings.size, parameters or settings.parameters or ()
    if saved:
        ends = [end for axis in saved.signature.parameters for end in axis]
        ends = saved.signature.domain.source_ends(ends)
        size, parameters = size or saved.size, parameters or saved.trained_range or ends
    alpha = saved.alpha if saved else settings.alpha
    options = {**checked(saved.signature.source_options if saved else {}), **settings.options}
    # A value for what varies picks a place in its range. The source is the same for all of them.
    if held := options.pop("uniforms", None):
        fixed = {name: value for name, value in held.items() if name not in options.get("vary", ())}
        options |= {"uniforms": fixed} if fixed else {}
    is_filter = saved.format.takes_input if saved else "scale" in given
    return Settings(
        options,
        size,
        parameters or None,
        revisits=True,
        alpha=alpha,
        any_pictures=is_filter and "input" not in given,
        learned_space=_learned_space(saved) if saved else None,
        learned_digest=saved.metadata.get("sourceShaderDigest") if saved else None,
    )


def _learned_space(saved: Checkpoint[Any]) -> str:
    """A filter converts any source to its own colour space, so that tells nothing of them."""
    if saved.format.takes_input:
        return "linear" if was_learned(saved, LINEAR_LIGHT) else "srgb"
    return saved.signature.color_space
