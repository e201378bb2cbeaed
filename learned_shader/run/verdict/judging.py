"""From the measurements to one sentence."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...metrics.display import Display
from ...metrics.report import MAX_PSNR
from .playback import Playback

# A smaller gain is within the noise of timing, and not worth any loss of quality.
WORTHWHILE = 1.25
_SAME_QUALITY_DB = 0.5
_SAME_SIZE = 1.05


@dataclass(frozen=True)
class Candidate:
    ms: float | None  # None for what is decoded and not drawn
    psnr: float  # of the source's own numbers, over all pixels
    bytes: int
    display: Display | None = None  # None for the source
    playback: Playback | None = None

    @property
    def db(self) -> float:
        """The displayed PSNR."""
        return self.display.psnr if self.display else MAX_PSNR

    @property
    def flaws(self) -> list[str]:
        return self.display.flaws if self.display else []

    def as_json(self) -> dict[str, Any]:
        played = self.playback
        scores = played and {
            "psnr": played.psnr,
            "worstFrame": played.worst_frame,
            "flicker": played.flicker,
        }
        shown = self.display.as_json() if self.display else {}
        return {"ms": self.ms, **shown, "psnr": self.psnr, "bytes": self.bytes, "playback": scores}


@dataclass(frozen=True)
class Verdict:
    source: Candidate
    learned: Candidate
    texture: Candidate
    texture_size: tuple[int, ...]
    adapter: str
    is_software: bool
    clock: str
    video: Candidate | None = None
    frames: int = 0  # that were played
    suggestion: str | None = None
    rival: str = "texture"  # or "table", for a model with sliders or arguments
    noun: str = "shader"

    @property
    def best(self) -> str:
        """The name of one of the candidates."""
        return "video" if self._video_wins else self._best_drawn

    @property
    def advice(self) -> str | None:
        """If it is the network's quality that falls short."""
        is_poor = self.learned.flaws or self._video_wins
        return self.suggestion if is_poor and self._gain(self.learned) >= WORTHWHILE else None

    @property
    def _video_wins(self) -> bool:
        """A video needs more of its host, so it must look better than all that is drawn."""
        video = self.video
        if not video or video.flaws or video.bytes > _SAME_SIZE * self.learned.bytes:
            return False
        drawn = (each.db for each in (self.learned, self.texture) if not each.flaws)
        is_worth_replacing = self._gain(self.learned) >= WORTHWHILE
        return is_worth_replacing and video.db > max(drawn, default=0) + _SAME_QUALITY_DB

    @property
    def _best_drawn(self) -> str:
        matches = self.texture.db > self.learned.db - _SAME_QUALITY_DB
        # The network has to beat the simpler thing, in quality or else in speed.
        is_outdone = matches and self._gain(self.learned) < WORTHWHILE * self._gain(self.texture)
        if self._pays(self.learned) and not (is_outdone and self._pays(self.texture)):
            return "learned"
        return "texture" if self._pays(self.texture) else "source"

    @property
    def sentence(self) -> str:
        learned, texture = self.learned, self.texture
        is_shader = self.source.ms is not None
        kind = self.noun if is_shader else "picture"
        here = f"on this {'software driver' if self.is_software else 'GPU'} " if is_shader else ""
        video = self.video
        if video and self.best == "video":
            return (
                f"No, play a video if your host can decode one: H.264 of the same size reaches "
                f"{video.db:.1f} dB to the network's {learned.db:.1f}, though the network needs "
                f"no decoder and {here}{self._advantage(learned)}."
            )
        if self.best == "learned":
            is_alike = video and video.bytes <= _SAME_SIZE * learned.bytes
            as_video = f" and H.264 {video.db:.1f} dB" if video and is_alike else ""
            return (
                f"Yes: it looks right, at {learned.db:.1f} dB, and {here}the network "
                f"{self._advantage(learned)}; a plain {self.rival} of its size reaches "
                f"{texture.db:.1f} dB{as_video}."
            )
        if self._pays(learned):
            return (
                f"No, bake it instead: a plain {self.rival} of the same size reaches "
                f"{texture.db:.1f} dB to the network's {learned.db:.1f}, "
                f"and {here}{self._advantage(texture)}."
            )
        if self._gain(learned) >= WORTHWHILE:
            flaws = ", and ".join(learned.flaws)
            reason = f"{here}the network {self._advantage(learned)}, but {flaws}"
        elif is_shader:
            lead = 1 / self._gain(learned)
            reason = (
                f"{here}the {kind} is cheap already, {lead:.1f} times as fast as the network"
                if lead >= WORTHWHILE
                else f"{here}the network draws about as fast as the {kind}"
            )
        else:
            reason = f"the network saves {'little' if self._gain(learned) > 1 else 'no'} space"
        if self.best == "texture":
            offer = f"a plain {self.rival}, at {texture.db:.1f} dB, {self._advantage(texture)}"
            return f"No: {reason}; {offer}."
        return f"No, keep the {kind}: {reason}."

    def as_json(self) -> dict[str, Any]:
        return {
            "replace": self.best == "learned",
            "best": self.best,
            "sentence": self.sentence,
            "advice": self.advice,
            "source": self.source.as_json(),
            "learned": self.learned.as_json(),
            "texture": self.texture.as_json() | {"size": list(self.texture_size)},
            "video": self.video and self.video.as_json(),
            "frames": self.frames,
            "adapter": self.adapter,
            "clock": self.clock,
        }

    def _gain(self, candidate: Candidate) -> float:
        """In time for a shader, and in space for a picture."""
        if self.source.ms is None or candidate.ms is None:
            return self.source.bytes / candidate.bytes
        return self.source.ms / max(candidate.ms, 1e-6)

    def _pays(self, candidate: Candidate) -> bool:
        return self._gain(candidate) >= WORTHWHILE and not candidate.flaws

    def _advantage(self, candidate: Candidate) -> str:
        if self.source.ms is None:
            return f"takes {1 / self._gain(candidate):.2%} of the picture's bytes"
        return f"draws {self._gain(candidate):.1f} times as fast as the {self.noun}"
