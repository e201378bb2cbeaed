"""What an export needs to take the place of the shader that was learned."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from ..base import checks
from ..base.errors import ArgumentError, LearnedShaderError

ORIGINAL = "original"  # its key in `weights.json`


@dataclass(frozen=True)
class Control:
    """How a uniform was declared, beyond its type, range and default."""

    is_color: bool = False
    step: float = 0.0
    scope: str = ""  # Godot's instance or global, or built_in for one of the engine's own


@dataclass(frozen=True)
class Original:
    """It comes from a file, so each of its words is checked before it is written into code."""

    host: str
    kind: str = ""  # of Godot's shaders
    version: int = 0
    modes: tuple[str, ...] = ()  # how it blends, culls and so on, in the host's words
    is_on_screen: bool = False  # it goes by places on the screen, and not by UVs
    is_cut_out: bool = False  # a pixel is opaque or discarded
    clock: str = ""  # the uniform that the user's own code sets to the time
    controls: Mapping[str, Control] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        controls = {name: _camel(asdict(each)) for name, each in self.controls.items()}
        return _camel(asdict(self)) | {"modes": list(self.modes), "controls": controls}

    @classmethod
    def of(cls, metadata: Mapping[str, Any], host: str) -> Original | None:
        """If the checkpoint's source was a shader for that host."""
        entry = metadata.get(ORIGINAL)
        if not isinstance(entry, Mapping) or entry.get("host") != host:
            return None
        try:
            controls = {
                _name(name): Control(
                    bool(each["isColor"]),
                    checks.number("step", each["step"]),
                    checks.choice("scope", each["scope"], ("", "instance", "global", "built_in")),
                )
                for name, each in entry["controls"].items()
            }
            return cls(
                host,
                entry["kind"] and _name(entry["kind"]),
                checks.integer("version", entry["version"], 0, 99),
                tuple(map(str, entry["modes"])),
                bool(entry["isOnScreen"]),
                bool(entry["isCutOut"]),
                entry["clock"] and _name(entry["clock"]),
                controls,
            )
        except (ArgumentError, AttributeError, KeyError, TypeError) as error:
            raise LearnedShaderError(
                f"The key {ORIGINAL!r} of weights.json is damaged ({error}). To export without it, "
                "take it out."
            ) from None


def _name(text: Any) -> str:
    if not (isinstance(text, str) and text.isascii() and text.isidentifier()):
        raise ArgumentError(f"{text!r:.40} is not a name")
    return text


def _camel(entry: Mapping[str, Any]) -> dict[str, Any]:
    spelt = (key[0] + key.title().replace("_", "")[1:] for key in entry)
    return dict(zip(spelt, entry.values(), strict=True))
