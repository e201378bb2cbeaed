"""What may change when a run is resumed, and the command that does it."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..cli.output import note
from ..core.checkpoint import UNKNOWN_DIGEST, Stored
from ..core.optimizer import Snapshot
from ..core.resume import AnyOptions
from ..core.source import Settings, Source
from ..sources.scene import built_in_scenes
from .running import Destination

_FLAGS = {"parameter_range": "--range", "holdout": "--no-holdout"}


def resumed(
    directory: Path,
    saved: Stored,
    state: tuple[AnyOptions, Snapshot],
    source: Source,
    given: dict[str, Any],
    size: Size | None,
    steps: int | None,
) -> tuple[AnyOptions, Snapshot]:
    options, snapshot = state
    if saved.is_of_another_source(source.digest):
        raise ArgumentError(
            f"{directory} was learned from another source than {source.name}, or it was edited "
            "since, or has other channels, uniforms or input. "
            "Resume with the original, or start anew."
        )
    if saved.facts.get("sourceShaderDigest") == UNKNOWN_DIGEST:
        note(f"Warning: {directory} does not say what it was learned from; assuming {source.name}.")
    options = replace(options, learning_rate=given.pop("learning_rate", options.learning_rate))
    before = {name: getattr(options, name) for name in given} | {"size": snapshot.progress.size}
    for name, value in (given | {"size": size}).items():
        if value is not None and value != before[name]:
            flag = _FLAGS.get(name, "--" + name.replace("_", "-"))
            raise ArgumentError(
                f"{flag} cannot change when resuming, and {directory} was trained with "
                f"{name.replace('_', ' ')} {before[name]}. Leave the flag out."
            )
    total_steps = steps or options.total_steps
    if total_steps is None or total_steps < snapshot.progress.steps:
        raise ArgumentError(
            f"{directory} has had {snapshot.progress.steps:,} steps. "
            "Give --steps a larger number: it counts from the start of the run."
        )
    return replace(options, total_steps=total_steps), snapshot


def source_word(source: str) -> str:
    """As a command must spell it now that the run's directory exists."""
    # A checkpoint that has the scene's name would otherwise be taken for the source.
    if source in built_in_scenes() and Path(source).is_dir():
        return f"builtin:{source}"
    return os.path.join(os.curdir, source) if source.startswith("-") else source


def resume_command(
    start: list[str], inputs: Settings, destination: Destination, adapter: str | None
) -> str:
    output, save_every = destination.path, destination.save_every
    started_as_module = Path(sys.argv[0]).name == "__main__.py"
    program = [sys.executable, "-m", "learned_shader"] if started_as_module else [sys.argv[0]]
    words = [*program, *start, "-o", str(output), "--resume", str(output)]
    for number, path in inputs.channels.items():
        words += ["--channel", str(number), str(path)]
    for name, numbers in inputs.uniforms.items():
        words += ["--uniform", name, ",".join(map(repr, numbers))]
    if save_every:
        words += ["--save-every", str(save_every)]
    if adapter:
        words += ["--adapter", adapter]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
