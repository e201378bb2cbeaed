"""The exceptions that the package raises on purpose."""

from collections.abc import Mapping, Sequence
from pathlib import Path


class LearnedShaderError(Exception):
    """Something went wrong that the caller can fix. The message names the cause."""

    # Where a source could not be opened: what it read or looked for, which the viewer then watches.
    _files: Sequence[Path] = ()


class ArgumentError(LearnedShaderError, ValueError):
    """An argument has the wrong type or lies outside its limits."""


class SourceError(LearnedShaderError):
    """A source could not give a frame. Training so far is unharmed."""


class DriverSettingError(LearnedShaderError):
    """It would work in a process that starts with these environment variables."""

    def __init__(self, cause: str, variables: Mapping[str, str], effect: str) -> None:
        setting = " ".join(f"{name}={value}" for name, value in variables.items())
        super().__init__(f"{cause} The way round is {setting} in the environment, which {effect}.")
        self.variables = variables


def own_failure(action: str, detail: object) -> LearnedShaderError:
    """For a fault of this package or of its installation, which the user's input did not cause."""
    return LearnedShaderError(
        f"learned-shader failed to {action} ({detail}). The fault is in the program or in a "
        "package that it uses, not in your file. Please report it, with what `pip list` prints."
    )
